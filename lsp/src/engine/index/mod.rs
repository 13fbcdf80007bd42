//! What the checks of the workspace's files have left, and which of that still holds.
//!
//! The background check and the searches fill it, each in a [`Round`] on its own thread. The
//! engine's thread never waits for it: it gets the findings as [`Event`]s.

mod listing;
mod round;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cllint_analyzer::Finding;
use cllint_analyzer::editor::index::{Cache, Names};
use cllint_analyzer::project::ProjectError;

use super::files::Files;
use super::workspace::{Setup, Workspace};
use listing::Disk;
pub(super) use listing::Listing;
pub(super) use round::Round;

pub(super) enum Event {
    /// Files have come, gone or changed in a way that concerns others.
    Listed(Arc<Listing>),
    Checked(Outcome),
}

pub(super) struct Outcome {
    pub path: PathBuf,
    pub findings: Result<Vec<Finding>, ProjectError>,
    /// The identities of the other files that a kernel file reads.
    pub headers: Vec<PathBuf>,
}

pub(super) struct Index {
    state: Mutex<State>,
    names: Mutex<Cache>,
    events: Sender<Event>,
}

#[derive(Default)]
struct State {
    /// Not the engine's, whose edits would then wait for searches that hold its locks.
    workspace: Workspace,
    /// Counts the changes to the settings.
    generation: u64,
    disk: Disk,
    listing: Arc<Listing>,
    entries: BTreeMap<PathBuf, Arc<Entry>>,
    /// Those of all entries, each once.
    reads: HashSet<Arc<Read>>,
}

/// A path that a check tried, and the fingerprint of what it found there.
type Read = (PathBuf, Option<u64>);

/// One for each file of a program.
type ProgramNames = Arc<[Arc<Names>]>;

/// What the check of one file left. It holds no text.
struct Entry {
    basis: Basis,
    /// It sought a context or a kernel in other files, so that new ones could change it.
    heeds_ties: bool,
    reads: Vec<Arc<Read>>,
    /// For each of its builds.
    programs: Vec<ProgramNames>,
}

/// What a check depends on besides the files that it reads.
#[derive(Clone, Copy)]
struct Basis {
    generation: u64,
    ties: u64,
    hosts: u64,
}

impl Entry {
    fn rests_on(&self, now: Basis) -> bool {
        let then = self.basis;
        (then.generation, then.hosts) == (now.generation, now.hosts)
            && (then.ties == now.ties || !self.heeds_ties)
    }
}

impl Disk {
    fn confirms(&mut self, (path, then): &Read, files: &Files) -> bool {
        let open = files.buffer(path).map(|file| file.fingerprint());
        open.or_else(|| Some(self.glance(path)?.fingerprint)) == *then
    }
}

impl Index {
    pub fn new(events: Sender<Event>) -> Self {
        Self { state: Mutex::default(), names: Mutex::default(), events }
    }

    /// Drops the entries that no longer hold. Unless it `walks`, it may miss new files.
    pub fn begin_round(&self, setup: &Setup, files: &Files, walks: bool) -> Round<'_> {
        let state = &mut *lock(&self.state);
        // Like a walk, the search for new settings files takes time for every folder.
        let near = (!walks).then_some(&[][..]);
        let has_new_settings =
            state.workspace.change(|own| own.clone_from(setup)) || state.workspace.refresh(near);
        state.generation += u64::from(has_new_settings);
        if walks || has_new_settings {
            self.list(state);
        }
        let basis = Basis {
            generation: state.generation,
            ties: state.listing.ties_digest,
            hosts: state.listing.hosts_digest,
        };
        let changed = state.reads.iter().filter(|read| !state.disk.confirms(read, files));
        let changed: HashSet<_> = changed.map(Arc::as_ptr).collect();
        state.entries.retain(|_, entry| {
            entry.rests_on(basis)
                && !entry.reads.iter().any(|it| changed.contains(&Arc::as_ptr(it)))
        });
        state.reads.retain(|read| Arc::strong_count(read) > 1);
        Round::new(self, state, basis, files)
    }

    fn list(&self, state: &mut State) {
        // A glob that matched no file may do so now.
        if state.listing.problems.iter().any(|problem| problem.line.is_some()) {
            state.workspace.reload();
        }
        let listing = Listing::of(&state.workspace, &mut state.disk);
        if listing != *state.listing {
            state.workspace.forget_includers();
            state.listing = Arc::new(listing);
            self.tell(Event::Listed(state.listing.clone()));
        }
    }

    /// Makes the next round check the file again, or with none, all files.
    pub fn forget(&self, path: Option<&Path>) {
        lock(&self.state).entries.retain(|known, _| path.is_some_and(|path| path != known));
    }

    fn tell(&self, event: Event) {
        // Nobody listens once the conversation is over.
        let _ = self.events.send(event);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
