//! Joins the parts of a recorded program, as they are today.
//!
//! The main file is made up, and has an `#include` line for each part. Only stored text that opens
//! or closes a conditional of another part stands in it directly.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::paths::absolute;
use cllint_base::program::Stored;
use cllint_base::source::{Loader, SourceFile};
use cllint_host_facts::HostStrings;
use cllint_host_facts::kernel::Kernel;
use cllint_host_facts::languages::Language;
use cllint_host_facts::record::matching::filled_string;
use cllint_host_facts::record::{Part, RECORD_FILE, is_balanced};
use cllint_rules::session::Report;

use super::recording::Recording;

pub(super) struct Assembly {
    pub main: Arc<SourceFile>,
    pub is_joined: bool,
    pub stored: Stored,
    /// The host's string, if one is a part.
    pub string: Option<Kernel>,
    /// Where each text that is not included lies in `main`.
    inlined: Vec<(Range<u32>, Arc<SourceFile>)>,
}

pub(super) fn strings_in(host: &Arc<SourceFile>) -> Vec<Kernel> {
    HostStrings::read(host, Language::of(host.path())).map(|it| it.kernels).unwrap_or_default()
}

impl Assembly {
    /// `own` is the file that is checked, with its strings if it is a host. It stands for its path.
    /// The error names the part that is gone.
    pub fn new(
        recording: &Recording,
        index: usize,
        own: (&Arc<SourceFile>, &[Kernel]),
        loader: &dyn Loader,
    ) -> Result<Self, String> {
        let program = &recording.record.programs[index];
        let is_own = |path: &Path| path == absolute(own.0.path());
        let stored_text = |path: &str, id| match recording.locate(path) {
            path if is_own(&path) => Arc::new(SourceFile::new(path, own.0.text())),
            path => recording.text_at(path, id),
        };
        let mut stored = Stored::default();
        stored.files.extend(program.headers.iter().map(|(path, id)| stored_text(path, id)));
        let (mut text, mut inlined, mut string) = (String::new(), Vec::new(), None);
        let mut last = own.0.clone();
        for part in &program.parts {
            let (name, path) = (part.path(), recording.locate(part.path()));
            let load = || match is_own(&path) {
                true => Ok(own.0.clone()),
                false => loader.load(&path).map_err(|_| format!("{name} is gone")),
            };
            match part {
                Part::File(_) => last = load()?,
                Part::FileWithoutIncludes(_) => {
                    last = load()?;
                    stored.stripped.push(path);
                }
                Part::String { kernel, .. } => {
                    let filled = match is_own(&path) {
                        true => filled_string(part, own.1),
                        false => filled_string(part, &strings_in(&load()?)),
                    };
                    let gone = || {
                        format!("the string of `{kernel}` in {name} is gone, or has other holes")
                    };
                    last = string.insert(filled.ok_or_else(gone)?).source.clone();
                    stored.files.push(last.clone());
                }
                Part::Text(id) => {
                    last = stored_text(&name, id);
                    if !is_balanced(last.text()) {
                        let start = text.len() as u32;
                        text += last.text();
                        inlined.push((start..text.len() as u32, last.clone()));
                        text.push('\n');
                        continue;
                    }
                    stored.files.push(last.clone());
                }
            }
            text += &format!("#include \"{name}\"\n");
        }
        // A header's check always has a made-up main file, so that no search for its context follows.
        let is_joined = program.parts.len() > 1 || !is_own(&absolute(last.path()));
        if !is_joined {
            return Ok(Self { main: last, is_joined, stored, string, inlined: Vec::new() });
        }
        let path = recording.locate(format!("{RECORD_FILE} (program {})", index + 1));
        Ok(Self { main: Arc::new(SourceFile::new(path, text)), is_joined, stored, string, inlined })
    }

    /// Moves what lies in the made-up file to the parts, since the user has no such file.
    pub fn hide_in(&self, report: &mut Report) {
        let is_made_up = |at: &Location| self.is_joined && at.file.path() == self.main.path();
        let last = report.files.last().unwrap_or(&self.main).clone();
        let moved = |at: &Location| {
            if !is_made_up(at) {
                return at.clone();
            }
            let (start, end) = (at.range.start, at.range.end);
            match self.inlined.iter().find(|(range, _)| range.contains(&start)) {
                Some((range, file)) => {
                    let range = start - range.start..end.min(range.end) - range.start;
                    Location { file: file.clone(), range }
                }
                None => {
                    let end = last.text().len() as u32;
                    Location { file: last.clone(), range: end..end }
                }
            }
        };
        for finding in &mut report.findings {
            finding.included_from.retain(|line| !is_made_up(line));
            finding.location = moved(&finding.location);
            finding.related.iter_mut().for_each(|it| it.location = moved(&it.location));
            let edits = finding.fix.iter_mut().flat_map(|fix| &mut fix.edits);
            edits.for_each(|it| it.location = moved(&it.location));
        }
        report.kernels.iter_mut().for_each(|kernel| kernel.relocate(moved));
        for interface in report.interfaces.iter_mut().filter(|it| is_made_up(&it.location)) {
            Arc::make_mut(interface).relocate(&moved);
        }
        report.files.extend(self.inlined.iter().map(|(_, file)| file.clone()));
    }
}
