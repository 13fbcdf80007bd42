//! A bar on standard error, if that is a terminal and the run is long.
//!
//! indicatif would have every run load the C math library, a thirtieth of a usual check.

use std::io::{self, IsTerminal, Stderr, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const BETWEEN_DRAWS: Duration = Duration::from_millis(50);
const CELLS: usize = 24;

/// The bar is wiped when this is dropped.
pub struct Progress<W: Write = Stderr>(Option<Mutex<Bar<W>>>);

struct Bar<W> {
    out: W,
    next_draw: Instant,
    /// How much of the line has been written to.
    width: usize,
}

impl Default for Progress {
    fn default() -> Self {
        let bar = || Bar { out: io::stderr(), next_draw: Instant::now() + DELAY, width: 0 };
        Self(io::stderr().is_terminal().then(bar).map(Mutex::new))
    }
}

impl<W: Write> Progress<W> {
    pub fn show(&self, done: usize, total: usize) {
        let Some(bar) = &self.0 else { return };
        let (mut bar, now) = (bar.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if done < total && now >= bar.next_draw {
            bar.next_draw = now + BETWEEN_DRAWS;
            bar.draw(&format!("[{:CELLS$}] {done}/{total}", "#".repeat(CELLS * done / total)));
        }
    }
}

impl<W: Write> Drop for Progress<W> {
    fn drop(&mut self) {
        let bar = self.0.as_mut().and_then(|bar| bar.get_mut().ok());
        bar.filter(|bar| bar.width > 0).into_iter().for_each(|bar| bar.draw(""));
    }
}

impl<W: Write> Bar<W> {
    fn draw(&mut self, line: &str) {
        self.width = self.width.max(line.len());
        // There is nowhere to report a failure to.
        _ = self.out.write_all(format!("{line:0$}\r", self.width).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(delay: Duration, done: usize) -> String {
        let mut out = Vec::new();
        let bar = Bar { out: &mut out, next_draw: Instant::now() + delay, width: 0 };
        Progress(Some(Mutex::new(bar))).show(done, 40);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_long_run_gets_a_bar_that_is_wiped_at_the_end() {
        let line = "[######                  ] 10/40";
        assert_eq!(drawn(Duration::ZERO, 10), format!("{line}\r{}\r", " ".repeat(line.len())));
    }

    #[test]
    fn a_short_or_finished_run_writes_nothing() {
        assert_eq!(drawn(Duration::from_secs(3600), 10), "");
        assert_eq!(drawn(Duration::ZERO, 40), "");
    }
}
