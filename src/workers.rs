//! Spreads files over the cores, and shows progress.
//!
//! A session reuses its work on the headers of consecutive programs, so each worker keeps its own
//! and takes runs of neighbouring files.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub use cllint_hosts::Sessions;
use rayon::prelude::*;

use crate::progress::Progress;

const LONGEST_RUN: usize = 32;
/// Enough for the workers to finish at about the same time.
const RUNS_PER_THREAD: usize = 8;

/// The results are in the order of `items`. A single item starts no thread.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, &mut Sessions) -> R + Sync) -> Vec<R> {
    let (done, progress) = (AtomicUsize::new(0), Progress::default());
    let pool = Mutex::new(Vec::<Sessions>::new());
    let idle = || pool.lock().unwrap_or_else(PoisonError::into_inner);
    let run = |neighbours: &[T]| {
        let mut sessions = idle().pop().unwrap_or_else(Sessions::shared);
        let results = Vec::from_iter(neighbours.iter().map(|item| {
            let result = work(item, &mut sessions);
            progress.show(done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            result
        }));
        idle().push(sessions);
        results
    };
    let results = if items.len() <= 1 {
        run(items)
    } else {
        let length = items.len().div_ceil(RUNS_PER_THREAD * rayon::current_num_threads());
        items.par_chunks(length.min(LONGEST_RUN)).flat_map_iter(run).collect()
    };
    // Freeing would take a good part of a short run, and the process ends soon.
    std::mem::forget(pool);
    results
}
