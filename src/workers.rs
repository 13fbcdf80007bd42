//! Spreads files over the cores, and shows progress.
//!
//! A session reuses its work on the headers of consecutive programs, so each worker keeps its own
//! and takes runs of neighbouring files.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub use cllint_hosts::Sessions;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::progress::Progress;

const LONGEST_RUN: usize = 32;
/// Enough for the workers to finish at about the same time.
const RUNS_PER_THREAD: usize = 8;
/// Each takes time to start, which a small file does not win back.
const MOST_THREADS_FOR_A_FILE: usize = 8;

/// The results are in the order of `items`.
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
        if !items.is_empty() {
            join_a_pool();
        }
        run(items)
    } else {
        let length = items.len().div_ceil(RUNS_PER_THREAD * rayon::current_num_threads());
        items.par_chunks(length.min(LONGEST_RUN)).flat_map_iter(run).collect()
    };
    // Freeing would take a good part of a short run, and the process ends soon.
    std::mem::forget(pool);
    results
}

/// The check of one file is too short to hand over to other threads and wait. So this one works
/// among them, and they start while it reads the file.
fn join_a_pool() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Zero leaves the number to rayon, which reads that variable.
    let is_chosen = std::env::var_os("RAYON_NUM_THREADS").is_some();
    let count = if is_chosen { 0 } else { cores.min(MOST_THREADS_FOR_A_FILE) };
    // It fails if this thread has joined one before.
    std::mem::forget(ThreadPoolBuilder::new().num_threads(count).use_current_thread().build());
}
