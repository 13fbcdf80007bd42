//! Applies the edits of fixes to text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use cllint_analyzer::project::identity;
use cllint_analyzer::{Edit, Finding, SourceFile};

pub struct Change {
    pub before: Arc<SourceFile>,
    pub text: String,
}

pub fn of(finding: &Finding) -> &[Edit] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.edits)
}

/// Leaves out each fix that overlaps or touches an earlier one. If it is still needed, the next
/// check finds it again.
pub fn compatible(mut findings: Vec<Finding>) -> Vec<Finding> {
    // The end of each range that is taken, by its file and start.
    let mut taken = BTreeMap::<(PathBuf, u32), u32>::new();
    findings.retain(|finding| {
        let ranges =
            of(finding).iter().map(|it| (identity(it.location.file.path()), &it.location.range));
        let ranges = Vec::from_iter(ranges);
        let is_free = ranges.iter().all(|(file, range)| {
            let last = taken.range((file.clone(), 0)..=(file.clone(), range.end)).next_back();
            last.is_none_or(|(_, &end)| end < range.start)
        });
        if is_free {
            taken.extend(ranges.into_iter().map(|(file, range)| ((file, range.start), range.end)));
        }
        is_free
    });
    findings
}

/// The new text of each file that the fixes edit.
pub fn apply(findings: &[Finding]) -> Vec<Change> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for edit in findings.iter().flat_map(of) {
        by_file.entry(identity(edit.location.file.path())).or_default().push(edit);
    }
    by_file.into_values().map(apply_to_file).collect()
}

fn apply_to_file(mut edits: Vec<&Edit>) -> Change {
    edits.sort_by_key(|edit| (edit.location.range.start, edit.location.range.end));
    // A macro's argument may be used twice, and then be edited twice.
    edits.dedup_by(|a, b| a.location.range == b.location.range && a.text == b.text);
    let before = edits[0].location.file.clone();
    let old = before.text();
    let first_line = &old[..before.line_starts().get(1).map_or(0, |&end| end as usize)];
    let line_end = ["\r\n", "\r"].into_iter().find(|end| first_line.ends_with(end)).unwrap_or("\n");
    let (mut text, mut copied) = (String::new(), 0);
    for edit in edits {
        let range = &edit.location.range;
        if let Some(kept) = old.get(copied..range.start as usize) {
            text += kept;
            text += &edit.text.replace("\r\n", "\n").replace('\n', line_end);
            copied = range.end as usize;
        }
    }
    text += &old[copied..];
    Change { before, text }
}
