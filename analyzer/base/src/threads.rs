//! Says when work on tokens is worth spreading over the cores.

use crate::token::TokenRange;

/// Below this many tokens, starting threads costs more than it saves.
const TOKENS_FOR_THREADS: usize = 20_000;

pub fn is_worth_threads(ranges: impl Iterator<Item = TokenRange>) -> bool {
    ranges.map(length).sum::<usize>() > TOKENS_FOR_THREADS
}

pub fn length(range: TokenRange) -> usize {
    range.last.index() - range.first.index()
}
