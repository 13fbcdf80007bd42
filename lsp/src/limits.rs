//! Keeps answers to a size that an editor can use, whatever the document holds.

use tower_lsp_server::ls_types::{Diagnostic, NumberOrString};

/// The references, symbols, hints and so on in one answer. Each takes kilobytes on its way out.
pub(crate) const MOST_ITEMS: usize = 50_000;
/// The best matches among all of the workspace's symbols. An editor asks again as the user types.
pub(crate) const MOST_SYMBOLS: usize = 256;
pub(crate) const MOST_TOKENS: usize = 1_000_000;
/// Part of a rename or a fix is of no use, so a larger one is not offered.
pub(crate) const MOST_EDITS: usize = 200_000;
/// The findings in a range for which actions are offered.
pub(crate) const MOST_ACTED_ON: usize = 32;
pub(crate) const MOST_RELATED: usize = 16;

/// A note may hold a driver's log.
const LONGEST_MESSAGE: usize = 8_000;
const MOST_DIAGNOSTIC_BYTES: usize = 900_000;

pub(crate) fn capped<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().take(MOST_ITEMS).collect()
}

pub(crate) fn shortened(message: &str) -> String {
    match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message.to_owned(),
    }
}

/// Those of a file's diagnostics that fit into one message, in order. The least severe go first.
pub(crate) fn fitting(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let mut bytes = 0;
    let first_omitted = diagnostics.iter().position(|diagnostic| {
        bytes += serde_json::to_vec(diagnostic).map_or(0, |json| json.len());
        bytes > MOST_DIAGNOSTIC_BYTES
    });
    if let Some(first) = first_omitted {
        let count = diagnostics.len() - first;
        diagnostics[first] = Diagnostic {
            code: Some(NumberOrString::String("limit".to_owned())),
            message: format!(
                "{count} more findings are past the limit of what is sent for one file"
            ),
            related_information: None,
            tags: None,
            ..diagnostics[first].clone()
        };
        diagnostics.truncate(first + 1);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
    diagnostics
}
