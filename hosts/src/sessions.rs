//! A session for each of the last few ways to build, which makes the next check incremental.

use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::{Loader, Program, Report, Session};

/// A large program's session takes tens of megabytes, and is soon rebuilt.
const MOST_IDLE: usize = 4;
/// A file's targets and variants alternate, and `init` proposes up to eight.
const MOST_SHARED: usize = 8;
const MOST_REPORTS: usize = 32;

/// A session remembers every spelling that it has met, so it is replaced now and then.
const MOST_CHECKS: u32 = 1000;

struct Slot {
    program: Program,
    session: Session,
    /// No file has changed since the session's last check.
    is_current: bool,
    checks: u32,
}

/// By default each main file has its own sessions, as an editor needs.
#[derive(Default)]
pub struct Sessions {
    /// The most recently used come last.
    slots: Vec<Slot>,
    is_shared: bool,
    /// What [`Self::check_for`] may give again.
    reports: Vec<(Program, Report)>,
}

impl Sessions {
    /// For a run over many files: those with the same options share the work on their headers.
    pub fn shared() -> Self {
        Self { is_shared: true, ..Self::default() }
    }

    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        let slot = self.slot(program);
        if slot.checks == MOST_CHECKS {
            (slot.session, slot.checks) = Default::default();
        }
        (slot.is_current, slot.checks) = (true, slot.checks + 1);
        slot.session.check(program, loader)
    }

    /// Checks a program on behalf of `file`. Another file's program is checked only once until
    /// [`Self::invalidate`], since each of its fragments and callers asks for it.
    pub fn check_for(&mut self, file: &Path, program: &Program, loader: &dyn Loader) -> Report {
        if program.main.path() == file {
            return self.check(program, loader);
        }
        if let Some((_, report)) = self.reports.iter().find(|(known, _)| is_same(known, program)) {
            return report.clone();
        }
        let report = self.check(program, loader);
        if self.reports.len() == MOST_REPORTS {
            self.reports.remove(0);
        }
        self.reports.push((program.clone(), report.clone()));
        report
    }

    /// A session whose last check was of `program` as it is now.
    pub fn current(&mut self, program: &Program, loader: &dyn Loader) -> &Session {
        if !self.slot(program).is_current {
            self.check(program, loader);
        }
        &self.slot(program).session
    }

    /// For when a file has changed.
    pub fn invalidate(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.is_current = false);
        self.reports.clear();
    }

    pub fn forget(&mut self, main: &Path) {
        self.slots.retain(|slot| slot.program.main.path() != main);
    }

    /// Drops the oldest, but none of the last `busy`.
    pub fn trim(&mut self, busy: usize) {
        self.slots.drain(..self.slots.len().saturating_sub(busy + MOST_IDLE));
    }

    fn slot(&mut self, program: &Program) -> &mut Slot {
        let serves = |slot: &Slot| {
            (self.is_shared || slot.program.main.path() == program.main.path())
                && slot.program.options == program.options
                && slot.program.target == program.target
        };
        let is_full = self.is_shared && self.slots.len() == MOST_SHARED;
        let taken = self.slots.iter().position(serves).or(is_full.then_some(0));
        let (session, is_current, checks) = match taken.map(|index| self.slots.remove(index)) {
            // The strings of one host file share a session.
            Some(slot) => {
                (slot.session, slot.is_current && is_same(&slot.program, program), slot.checks)
            }
            None => Default::default(),
        };
        let last = self.slots.len();
        self.slots.push(Slot { program: program.clone(), session, is_current, checks });
        &mut self.slots[last]
    }
}

fn is_same(one: &Program, other: &Program) -> bool {
    let (a, b) = (&one.main, &other.main);
    (Arc::ptr_eq(a, b) || a.path() == b.path() && a.text() == b.text())
        && one.options == other.options
        && one.target == other.target
        && one.external == other.external
        && one.working_folder == other.working_folder
        && one.rules_off == other.rules_off
        && one.launches == other.launches
        && one.stored == other.stored
}
