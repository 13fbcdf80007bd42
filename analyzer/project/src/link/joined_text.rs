//! The main file that stands for a program of several parts: each string as it is, and an
//! `#include` line for each file. So a conditional may begin in one part and end in another.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cllint_base::finding::{Finding, Location};
use cllint_base::paths::portable;
use cllint_base::source::SourceFile;
use cllint_host_facts::facts::{Part, ProgramId};
use cllint_host_facts::regex;
use cllint_rules::session::Report;

use super::Join;

pub(super) struct JoinedText {
    pub main: Arc<SourceFile>,
    /// Where each string lies in `main`, and where the host spells it.
    strings: Vec<(Range<u32>, Location)>,
}

impl JoinedText {
    /// With `branch`, each conditional that a string leaves open is taken, or not, whatever it tests.
    pub fn new(join: &Join, id: ProgramId, branch: Option<bool>) -> Self {
        let program = &join.facts.programs[id];
        let (mut text, mut strings) = (String::new(), Vec::new());
        for (part, file) in program.parts.iter().zip(join.files_of(id)) {
            let start = text.len() as u32;
            match (part, file) {
                (Part::Text { text: string, place }, _) => {
                    text += &branch.map_or_else(|| string.clone(), |it| forced(string, it));
                    strings
                        .extend(place.location().map(|at| (start..text.len() as u32, at.clone())));
                }
                (_, Some(path)) => text += &format!("\n#include \"{}\"\n", portable(path)),
                _ => text.push('\n'),
            }
        }
        let host = program.place.location().map(|at| at.file.path().to_owned());
        let mut path = host.or_else(|| join.files_of(id).iter().flatten().next().cloned());
        let path = path.get_or_insert_with(PathBuf::new).as_mut_os_string();
        path.push(" (joined text)");
        Self { main: Arc::new(SourceFile::new(&*path, text)), strings }
    }

    /// Takes this text out of a report, since the user has no such file.
    pub fn hide_in(&self, report: &mut Report) {
        let is_own = |location: &Location| location.file.path() == self.main.path();
        report.findings.retain(|finding| !is_own(&finding.location));
        for Finding { included_from, related, fix, help, .. } in &mut report.findings {
            included_from.retain(|line| !is_own(line));
            related.retain_mut(|related| {
                !is_own(&related.location)
                    || self.in_host(&related.location).map(|at| related.location = at).is_some()
            });
            if let Some(fix) = fix.take_if(|fix| fix.edits.iter().any(|it| is_own(&it.location))) {
                help.get_or_insert(fix.title);
            }
        }
        for interface in report.interfaces.iter_mut().filter(|it| is_own(&it.location)) {
            if let Some(string) = self.in_host(&interface.location) {
                Arc::make_mut(interface).relocate(&|at| {
                    if is_own(at) { string.clone() } else { at.clone() }
                });
            }
        }
        report.files.retain(|file| file.path() != self.main.path());
    }

    fn in_host(&self, location: &Location) -> Option<Location> {
        let string = self.strings.iter().find(|(range, _)| range.contains(&location.range.start));
        string.map(|(_, at)| at.clone())
    }
}

fn forced(string: &str, is_taken: bool) -> String {
    let mut open = Vec::new();
    for line in regex!(r"(?m)^[ \t]*#[ \t]*(?:if|endif)[^\n]*").find_iter(string.as_bytes()) {
        if string[line.range()].trim_start_matches([' ', '\t', '#']).starts_with("if") {
            open.push(line.range());
        } else {
            open.pop();
        }
    }
    let mut string = string.to_owned();
    for range in open.into_iter().rev() {
        string.replace_range(range, if is_taken { "#if 1" } else { "#if 0" });
    }
    string
}
