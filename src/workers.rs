//! Spreads files over the cores, and shows progress.
//!
//! A session reuses its work on the headers of consecutive programs, so each worker keeps its own
//! and takes runs of neighbouring files.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use cllint_analyzer::{BuildOptions, Loader, Program, Report, Session, Target};

use crate::progress::Progress;

const LONGEST_RUN: usize = 32;
const MOST_SESSIONS: usize = 6;
const STACK_BYTES: usize = 8 << 20;

/// A session for each of the last few ways to build, since a file's targets and variants alternate.
#[derive(Default)]
pub struct Sessions {
    /// The least recently used comes first.
    recent: Vec<((BuildOptions, Arc<Target>), Session)>,
}

impl Sessions {
    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        let key = (program.options.clone(), program.target.clone());
        let known = self.recent.iter().position(|(other, _)| *other == key);
        let index = known.or((self.recent.len() == MOST_SESSIONS).then_some(0));
        let mut session = index.map(|index| self.recent.remove(index).1).unwrap_or_default();
        let report = session.check(program, loader);
        self.recent.push((key, session));
        report
    }
}

/// The results are in the order of `items`. A single item starts no thread.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, &mut Sessions) -> R + Sync) -> Vec<R> {
    let (queue, done) = (Mutex::new(0), AtomicUsize::new(0));
    let threads = if items.len() > 1 { thread_count().min(items.len()) } else { 1 };
    let progress = Progress::default();
    // Runs get shorter towards the end, so that the workers finish together.
    let next_run = || {
        let mut next = queue.lock().unwrap_or_else(PoisonError::into_inner);
        let start = *next;
        *next += (items.len() - start).div_ceil(threads * 4).min(LONGEST_RUN);
        (start < *next).then_some(start..*next)
    };
    let worker = || {
        let mut sessions = Sessions::default();
        let indices = std::iter::from_fn(next_run).flatten();
        let results = Vec::from_iter(indices.map(|index| {
            let result = work(&items[index], &mut sessions);
            progress.show(done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            (index, result)
        }));
        // Freeing would take a good part of a short run, and the process ends soon.
        std::mem::forget(sessions);
        results
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = worker();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Heeds the variable that also limits the analyzer's own threads.
fn thread_count() -> usize {
    let wanted = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    wanted.or_else(|| thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
}
