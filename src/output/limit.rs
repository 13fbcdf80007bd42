//! Keeps a file's share of the output readable, and well below a megabyte, whatever is in it.

use std::cmp::Reverse;

use cllint_analyzer::Finding;
use cllint_base::rules::LIMIT;

const MOST_FINDINGS: usize = 500;
const MOST_BYTES: usize = 700_000;
const MOST_RELATED: usize = 12;
const LONGEST_MESSAGE: usize = 600;
/// A note may hold a driver's whole log.
const LONGEST_NOTE: usize = 50_000;
/// Roughly the most that one location adds in any format.
const LOCATION_BYTES: usize = 600;

/// `findings` are sorted by file. Those of lower severity go first.
pub fn apply(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.iter_mut().for_each(shorten);
    let files = findings.chunk_by(|a, b| a.location.file.path() == b.location.file.path());
    files.flat_map(of_file).collect()
}

fn of_file(findings: &[Finding]) -> Vec<Finding> {
    let mut ranked = Vec::from_iter(findings);
    ranked.sort_by_key(|finding| Reverse(finding.severity));
    let mut bytes = 0;
    let fitting = ranked.iter().take(MOST_FINDINGS).take_while(|finding| {
        let fits = bytes < MOST_BYTES;
        bytes += size(finding);
        fits
    });
    let (shown, omitted) = ranked.split_at(fitting.count());
    let mut shown = Vec::from_iter(shown.iter().copied().cloned());
    if let Some(first) = omitted.first() {
        let message = format!(
            "the limit of findings per file is reached: {} more are not shown",
            omitted.len()
        );
        let mut notice = Finding::new(&LIMIT, first.location.clone(), message);
        notice.severity = first.severity;
        shown.push(notice);
    }
    shown.sort_by_key(super::order_in_file);
    shown
}

fn size(finding: &Finding) -> usize {
    let edits = || finding.fix.iter().flat_map(|fix| &fix.edits);
    let locations = 1 + finding.related.len() + finding.included_from.len() + edits().count();
    let related = finding.related.iter().map(|related| &related.message);
    let texts = [&finding.message].into_iter().chain(&finding.notes).chain(related);
    let texts = texts.chain(&finding.label).chain(&finding.help).chain(edits().map(|it| &it.text));
    locations * LOCATION_BYTES + texts.map(|text| text.escape_default().count()).sum::<usize>()
}

fn shorten(finding: &mut Finding) {
    finding.related.truncate(MOST_RELATED);
    finding.included_from.truncate(MOST_RELATED);
    let related = finding.related.iter_mut().map(|related| &mut related.message);
    let title = finding.fix.iter_mut().map(|fix| &mut fix.title);
    let lines = related.chain(title).chain(&mut finding.label).chain(&mut finding.help);
    lines.chain([&mut finding.message]).for_each(|text| cut(text, LONGEST_MESSAGE));
    for note in &mut finding.notes {
        cut(note, if note.contains('\n') { LONGEST_NOTE } else { LONGEST_MESSAGE });
    }
}

/// Takes out the middle, where a huge name would stand.
fn cut(text: &mut String, most_chars: usize) {
    let offsets = || text.char_indices().map(|(offset, _)| offset);
    let (start, end) = (offsets().nth(most_chars / 2), offsets().nth_back(most_chars / 2));
    if let Some((start, end)) = start.zip(end).filter(|(start, end)| start < end) {
        text.replace_range(start..end, "...");
    }
}
