//! The hash by which GitHub's code scanning follows a result from commit to commit.
//!
//! `upload-sarif` adds it where it is missing, and the REST API does not. It must be the very same
//! number, or a project that changes between the two would have all its alerts reopened.

use std::collections::HashMap;
use std::iter;

/// A line's hash covers this many UTF-16 units from its start, not counting spaces and tabs.
const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = 0xffff;

/// For each line, its hash and the number of lines so far that have it.
pub fn of_lines(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units = Vec::from_iter(text.encode_utf16().chain([END_OF_FILE]));
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut seen = HashMap::<u64, usize>::new();
    let hashes = starts.map(|start| {
        let window = units[start..].iter().copied().chain(iter::repeat(0)).take(WINDOW);
        let hash =
            window.fold(0u64, |hash, unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        let occurrence = seen.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash:x}:{occurrence}")
    });
    hashes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_numbers_that_github_gives() {
        assert_eq!(of_lines(""), ["c129715d7a2bc9a3:1"]);
        assert_eq!(
            of_lines(" a\r\nb\n  \t\tc\r d")[..2],
            ["271789c17abda88f:1", "54703d4cd895b18:1"]
        );
    }
}
