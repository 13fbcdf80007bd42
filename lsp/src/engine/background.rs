//! Watches the workspace's files, and checks those that are not open, on a thread of its own.
//!
//! It polls, since not every editor watches files. It waits while the user types.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use cllint_analyzer::project::Opening;

use super::Notice;
use super::explorer::Explorer;
use super::index::Round;
use crate::scheduler::STACK_BYTES;

/// Work goes on when no message has come for so long.
const QUIET: Duration = Duration::from_millis(300);
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// The time between two walks, in multiples of what one takes.
const REST_FACTOR: u32 = 50;

pub(super) enum Message {
    /// The editor's state, and whether the files are to be checked or only watched.
    Update(Explorer, bool),
    /// Its findings were withdrawn with the document.
    Closed(PathBuf),
    /// The editor has seen files change.
    Rescan,
}

/// The thread ends with the sender. Without a thread, only open files are checked.
pub(super) fn start(explorer: Explorer, is_checking: bool) -> Sender<Message> {
    let (sender, messages) = mpsc::channel();
    // In a pool of one, the phases of a check leave the other cores to the user's edits.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
    if let Ok(pool) = pool.thread_name(|_| "workspace".to_owned()).build() {
        let (next_walk, last_walk) = (Instant::now(), Duration::ZERO);
        let mut worker = Worker { messages, explorer, is_checking, next_walk, last_walk };
        pool.spawn(move || worker.run());
    }
    sender
}

struct Worker {
    messages: Receiver<Message>,
    explorer: Explorer,
    is_checking: bool,
    next_walk: Instant,
    last_walk: Duration,
}

/// The engine has gone.
struct Ended;

impl Worker {
    fn run(&mut self) {
        let mut patience = QUIET;
        while self.listen(patience).is_ok() {
            patience = match catch_unwind(AssertUnwindSafe(|| self.round())) {
                Ok(Ok(true)) => Duration::ZERO,
                Ok(Err(Ended)) => return,
                _ => self.next_walk.saturating_duration_since(Instant::now()).max(QUIET),
            };
        }
    }

    /// Waits so long for a message, and after one until it is quiet. Says whether one came.
    fn listen(&mut self, patience: Duration) -> Result<bool, Ended> {
        let mut has_news = false;
        loop {
            match self.messages.recv_timeout(if has_news { QUIET } else { patience }) {
                Ok(Message::Update(explorer, is_checking)) => {
                    if is_checking && !self.is_checking {
                        explorer.index.forget(None);
                    }
                    (self.explorer, self.is_checking) = (explorer, is_checking);
                }
                Ok(Message::Closed(path)) => self.explorer.index.forget(Some(&path)),
                Ok(Message::Rescan) => self.next_walk = Instant::now(),
                Err(RecvTimeoutError::Timeout) => return Ok(has_news),
                Err(RecvTimeoutError::Disconnected) => return Err(Ended),
            }
            has_news = true;
        }
    }

    /// Says whether something has changed meanwhile, so that the next round is due.
    fn round(&mut self) -> Result<bool, Ended> {
        let (index, start) = (self.explorer.index.clone(), Instant::now());
        let walks = self.next_walk <= start;
        let mut round =
            index.begin_round(self.explorer.workspace.setup(), &self.explorer.files, walks);
        if walks {
            // One slow walk may have read many files, or waited for a search.
            let took = start.elapsed();
            let usual = took.min(std::mem::replace(&mut self.last_walk, took));
            self.next_walk = Instant::now() + SHORTEST_INTERVAL.max(usual * REST_FACTOR);
        }
        let listing = round.listing.clone();
        let closed = listing.files().filter(|path| !self.explorer.open.contains_key(*path));
        let mut due = Vec::from_iter(closed.filter(|path| self.is_checking && !round.has(path)));
        if due.is_empty() {
            return Ok(false);
        }
        due.sort_by_cached_key(|path| (listing.hosts.contains(*path), Opening::on_disk(path)));
        self.check(&due, round)?;
        Ok(true)
    }

    fn check(&mut self, paths: &[&PathBuf], mut round: Round<'_>) -> Result<(), Ended> {
        let setup = self.explorer.workspace.setup().clone();
        let progress = self.explorer.progress("Checking the workspace", paths.len());
        round.expect(paths.len());
        for (done, path) in paths.iter().enumerate() {
            progress.report(done, paths.len());
            if self.listen(Duration::ZERO)? {
                if !self.is_checking || *self.explorer.workspace.setup() != setup {
                    break;
                }
                round.update(&self.explorer.files);
            }
            if !self.explorer.open.contains_key(*path) && !round.has(path) {
                // A file that cannot be checked is entered too, and the engine is told why.
                let _ = round.check(path);
            }
        }
        round.finish();
        cllint_device::release_free_memory();
        // The engine ends the display, once it has published the last findings.
        self.explorer.send(Notice::Checked(progress));
        Ok(())
    }
}
