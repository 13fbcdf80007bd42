//! Spreads work over the cores once it proves worth it.

use std::time::{Duration, Instant};

use cllint_base::token::TokenRange;
use rayon::prelude::*;

/// Below this many tokens, starting threads costs the front end more than it saves.
const TOKENS_FOR_THREADS: usize = 20_000;
/// The same for waking them.
const TOKENS_FOR_POOL: usize = 2_000;
/// Starting the threads takes about a third of this.
const TIME_ALONE: Duration = Duration::from_micros(600);

pub(crate) fn is_worth_threads(ranges: impl Iterator<Item = TokenRange>) -> bool {
    ranges.map(length).sum::<usize>()
        > if is_in_pool() { TOKENS_FOR_POOL } else { TOKENS_FOR_THREADS }
}

pub(crate) fn length(range: TokenRange) -> usize {
    range.last.index() - range.first.index()
}

/// Whether this thread belongs to a pool, so that sharing work starts no thread and blocks none.
fn is_in_pool() -> bool {
    rayon::current_thread_index().is_some()
}

pub(crate) fn join<R: Send>(a: impl FnOnce() -> R + Send, b: impl FnOnce() -> R + Send) -> (R, R) {
    if is_in_pool() { rayon::join(a, b) } else { (a(), b()) }
}

/// The items are begun in order, and the results are in order. A few tokens may keep the solver
/// busy for long, so the size of the items does not tell whether threads would pay.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (start, mut results) = (Instant::now(), Vec::with_capacity(items.len()));
    for item in items {
        if items.len() - results.len() > 1 && (is_in_pool() || start.elapsed() > TIME_ALONE) {
            break;
        }
        results.push(work(item));
    }
    if results.len() < items.len() {
        let rest = items[results.len()..].iter().enumerate().par_bridge();
        let mut rest: Vec<_> = rest.map(|(index, item)| (index, work(item))).collect();
        rest.sort_by_cached_key(|it| it.0);
        results.extend(rest.into_iter().map(|it| it.1));
    }
    results
}
