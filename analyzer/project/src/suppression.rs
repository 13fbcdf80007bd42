//! Comments of the forms `// cllint: ignore[rule, rule] reason` and `// cllint: ignore-file[rule]`.
//!
//! They are found in the text, not among tokens, so that they work in host files too.

use std::ops::Range;
use std::sync::Arc;

use cllint_base::finding::{Finding, Location};
use cllint_base::paths::is_same_file;
use cllint_base::rules::{self, Rule, UNUSED_SUPPRESSION};
use cllint_base::rules::{LIMIT, SYNTAX};
use cllint_base::source::SourceFile;
use rustc_hash::FxHashMap;

use crate::Checked;
use crate::settings::rule_named;
use crate::unused_suppression::{self, Unused};

const MARKER: &str = "cllint:";
/// `#` is for Python host files.
const COMMENT_OPENERS: [&str; 3] = ["//", "/*", "#"];

struct Suppression {
    comment: Range<usize>,
    /// The line that it applies to, or `None` for the whole file.
    line: Option<u32>,
    /// Where each rule is named. Empty if the list is missing.
    names: Vec<Range<usize>>,
}

/// The suppressions of one file.
struct Suppressions {
    file: Arc<SourceFile>,
    comments: Vec<Suppression>,
    /// For each line and rule name, whether it hid a finding.
    used: FxHashMap<(Option<u32>, String), bool>,
}

/// Drops the suppressed findings, and reports the checked file's suppressions that hid nothing.
/// Those of a header may be there for another includer.
pub(crate) fn apply(checked: &Checked, findings: &mut Vec<Finding>) {
    let is_complete = is_complete(checked, findings);
    let mut own = Suppressions::of(&checked.file);
    let mut others = FxHashMap::default();
    findings.retain(|finding| {
        let file = &finding.location.file;
        let suppressions = if is_same_file(file.path(), checked.file.path()) {
            &mut own
        } else {
            others.entry(Arc::as_ptr(file)).or_insert_with(|| Suppressions::of(file))
        };
        !suppressions.hide(finding)
    });
    let unused = own.unused(|comment, rule| {
        let is_off = checked.builds.iter().any(|build| build.program.rules_off.contains(&rule));
        is_complete
            && !is_off
            && !rules::driver::RULES.contains(&rule)
            && !comment.is_skipped(checked)
    });
    findings.extend(unused.into_iter().filter(|finding| !own.hide(finding)));
}

/// Whether the rules saw all of the code.
fn is_complete(checked: &Checked, findings: &[Finding]) -> bool {
    checked.builds.iter().all(|build| build.report.missing_includes.is_empty())
        && !findings.iter().any(|finding| [&SYNTAX, &LIMIT].contains(&finding.rule))
}

impl Suppression {
    /// Whether conditionals leave out code that it covers, in every build.
    fn is_skipped(&self, checked: &Checked) -> bool {
        let is_covered = |skipped: &Location| {
            (self.line.is_none() || skipped.range.contains(&(self.comment.start as u32)))
                && is_same_file(skipped.file.path(), checked.file.path())
        };
        checked.builds.iter().all(|build| build.report.skipped.iter().any(is_covered))
    }
}

impl Suppressions {
    fn of(file: &Arc<SourceFile>) -> Self {
        let markers = memchr::memmem::find_iter(file.text().as_bytes(), MARKER);
        let mut comments: Vec<Suppression> = Vec::new();
        for at in markers {
            if comments.last().is_none_or(|last| last.comment.end <= at) {
                comments.extend(parse(file, at));
            }
        }
        let used = comments.iter().flat_map(|comment| {
            let names = comment.names.iter().map(|name| file.text()[name.clone()].to_owned());
            names.map(|name| ((comment.line, name), false))
        });
        Self { file: file.clone(), used: used.collect(), comments }
    }

    fn hide(&mut self, finding: &Finding) -> bool {
        !self.used.is_empty()
            && [Some(self.file.line(finding.location.range.start)), None].into_iter().any(|line| {
                let used = self.used.get_mut(&(line, finding.rule.name.to_owned()));
                used.map(|used| *used = true).is_some()
            })
    }

    /// `has_run` tells whether a rule would have reported what there is to report.
    fn unused(&self, has_run: impl Fn(&Suppression, &'static Rule) -> bool) -> Vec<Finding> {
        let locate = |range: &Range<usize>| Location {
            file: self.file.clone(),
            range: range.start as u32..range.end as u32,
        };
        let mut findings = Vec::new();
        for comment in &self.comments {
            let is_unused = |name: &Location| {
                !self.used[&(comment.line, name.text().to_owned())]
                    && Rule::named(name.text())
                        .is_none_or(|rule| has_run(comment, rule) && *rule != UNUSED_SUPPRESSION)
            };
            let names: Vec<_> = comment.names.iter().map(locate).filter(is_unused).collect();
            let is_all = names.len() == comment.names.len();
            let unknown = names.iter().find_map(|it| Some((it, rule_named(it.text()).err()?)));
            if let Some((name, fault)) = unknown {
                findings.push(unused_suppression::unknown_rule(name, &fault));
            } else if is_all || !names.is_empty() {
                let unused = Unused { comment: locate(&comment.comment), names, is_all };
                findings.push(unused_suppression::report(&unused));
            }
        }
        findings
    }
}

/// Reads the suppression whose marker is at `marker`, if that opens a comment.
fn parse(file: &SourceFile, marker: usize) -> Option<Suppression> {
    let text = file.text();
    let before = text[..marker].trim_end_matches([' ', '\t']);
    let opener = COMMENT_OPENERS.into_iter().find(|opener| before.ends_with(opener))?;
    let start = before.len() - opener.len();
    if is_in_string(file, start) {
        return None;
    }
    let directive = text[marker + MARKER.len()..].trim_start_matches([' ', '\t']);
    let list = directive.strip_prefix("ignore")?;
    let (list, is_for_file) = list.strip_prefix("-file").map_or((list, false), |it| (it, true));

    let list_start = text.len() - list.len();
    let list = &list[..memchr::memchr2(b'\r', b'\n', list.as_bytes()).unwrap_or(list.len())];
    let closer = list.find("*/").filter(|_| opener == "/*");
    let list = &list[..closer.map_or(list.len(), |at| at + "*/".len())];
    Some(Suppression {
        comment: start..list_start + list.len(),
        line: (!is_for_file).then(|| line_covered(file, start..list_start + list.len())),
        names: names(list).map(|it| list_start + it.start..list_start + it.end).collect(),
    })
}

/// Whether a string literal that starts on this line holds `offset`. In host code, a literal that
/// is all of its line is a line of a kernel, so it does not count.
fn is_in_string(file: &SourceFile, offset: usize) -> bool {
    let line_start = file.line_starts()[file.line(offset as u32) as usize - 1] as usize;
    let before = file.text()[line_start..offset].trim_start();
    let quotes =
        before.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "").matches('"').count();
    quotes % 2 == 1 && !before.starts_with('"')
}

/// Where the words stand in the `[...]` that `list` begins with.
fn names(list: &str) -> impl Iterator<Item = Range<usize>> {
    let inside = list.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let words = inside.into_iter().flat_map(|(inside, _)| inside.split([',', ' ', '\t']));
    words.filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - list.as_ptr().addr();
        start..start + word.len()
    })
}

/// A comment beside code covers its own line; one alone covers the next line that is no comment.
fn line_covered(file: &SourceFile, comment: Range<usize>) -> u32 {
    const MOST_COMMENT_LINES: u32 = 20;
    let (text, own) = (file.text(), file.line(comment.start as u32));
    let start_of =
        |line: u32| file.line_starts().get(line as usize - 1).map_or(text.len(), |&it| it as usize);
    // In a host file, the comment may be a string's line.
    let is_alone = matches!(text[start_of(own)..comment.start].trim(), "" | "\"")
        && text[comment.end..start_of(own + 1)].trim_start().is_empty();
    if !is_alone {
        return own;
    }
    let is_code =
        |&line: &u32| !text[start_of(line)..start_of(line + 1)].trim_start().starts_with("//");
    (own + 1..=own + MOST_COMMENT_LINES).find(is_code).unwrap_or(own + 1)
}
