//! Spreads work over the cores once it proves worth it.

use std::time::{Duration, Instant};

use cllint_base::token::TokenRange;
use rayon::prelude::*;

/// Below this many tokens, starting threads costs the front end more than it saves.
const TOKENS_FOR_THREADS: usize = 20_000;
/// Starting the threads takes about a third of this.
const TIME_ALONE: Duration = Duration::from_micros(600);

pub(crate) fn is_worth_threads(ranges: impl Iterator<Item = TokenRange>) -> bool {
    ranges.map(length).sum::<usize>() > TOKENS_FOR_THREADS
}

pub(crate) fn length(range: TokenRange) -> usize {
    range.last.index() - range.first.index()
}

/// The results are in order. A few tokens may keep the solver busy for long, so the size of the
/// items does not tell whether threads would pay.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (start, mut results) = (Instant::now(), Vec::with_capacity(items.len()));
    for item in items {
        if items.len() - results.len() > 1 && start.elapsed() > TIME_ALONE {
            break;
        }
        results.push(work(item));
    }
    if results.len() < items.len() {
        results.par_extend(items[results.len()..].par_iter().map(&work));
    }
    results
}
