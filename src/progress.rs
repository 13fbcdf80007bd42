//! A bar on standard error, if that is a terminal and the run is long.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

const DELAY: Duration = Duration::from_secs(1);

/// The bar is wiped when this is dropped.
pub struct Progress {
    start: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { start: Instant::now(), bar: OnceLock::new() }
    }
}

impl Progress {
    pub fn show(&self, done: usize, total: usize) {
        if done < total && self.start.elapsed() >= DELAY {
            let new_bar = || ProgressBar::new(total as u64).with_finish(ProgressFinish::AndClear);
            let bar = self.bar.get_or_init(new_bar);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(age: Duration, done: usize) -> Option<(u64, Option<u64>)> {
        let progress = Progress { start: Instant::now() - age, bar: OnceLock::new() };
        progress.show(done, 40);
        progress.bar.get().map(|bar| (bar.position(), bar.length()))
    }

    #[test]
    fn a_long_run_gets_a_bar() {
        assert_eq!(shown(DELAY, 10), Some((10, Some(40))));
    }

    #[test]
    fn a_short_or_finished_run_gets_none() {
        assert_eq!(shown(Duration::ZERO, 10), None);
        assert_eq!(shown(DELAY, 40), None);
    }
}
