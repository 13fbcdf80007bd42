//! Keeps fixes away from files that are not the project's own.

use std::path::Path;

use cllint_base::finding::Finding;
use cllint_base::paths::identity;
use cllint_host_facts::record::STORED_FOLDER;
use rustc_hash::FxHashMap;

use crate::Checked;

/// Turns each fix that would edit an excluded file, or one outside the project, into advice.
pub(crate) fn withhold_fixes(checked: &Checked, findings: &mut [Finding]) {
    let mut reasons = FxHashMap::default();
    for finding in findings {
        let mut edits = finding.fix.iter().flat_map(|fix| &fix.edits);
        let reason = edits.find_map(|edit| {
            let path = edit.location.file.path();
            *reasons.entry(path.to_owned()).or_insert_with(|| reason(checked, path))
        });
        if let Some(reason) = reason {
            let advice = finding.fix.take().map(|fix| fix.title);
            finding.help = finding.help.take().or(advice);
            finding.notes.push(format!("there is no fix, as the file is {reason}"));
        }
    }
}

/// A link counts as the file that it leads to, since that is what would change.
fn reason(checked: &Checked, path: &Path) -> Option<&'static str> {
    if path.iter().any(|step| step == STORED_FOLDER) {
        return Some("stored in the record");
    }
    let root = checked.settings.root(checked.file.path());
    // Standard input and an unsaved buffer have no file, and so no links to resolve.
    let base = if path.exists() { identity(&root) } else { root.clone() };
    let real = identity(path);
    let Ok(inner) = real.strip_prefix(base) else { return Some("outside the project") };
    if checked.settings.excludes(path) || checked.settings.excludes(&root.join(inner)) {
        return Some("excluded");
    }
    None
}
