//! A session for each program in recent use, which makes its next check incremental.

use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::{Loader, Program, Report, Session};

/// A large program's session takes tens of megabytes, and is soon rebuilt.
const MOST_IDLE: usize = 4;

/// A session remembers every spelling that it has met, so it is replaced now and then.
const MOST_CHECKS: u32 = 1000;

struct Slot {
    program: Program,
    session: Session,
    /// No file has changed since the session's last check.
    is_current: bool,
    checks: u32,
}

/// The most recently used come last.
#[derive(Default)]
pub(super) struct Sessions(Vec<Slot>);

impl Sessions {
    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        let slot = self.slot(program);
        if slot.checks == MOST_CHECKS {
            (slot.session, slot.checks) = Default::default();
        }
        (slot.is_current, slot.checks) = (true, slot.checks + 1);
        slot.session.check(program, loader)
    }

    /// A session whose last check was of `program` as it is now.
    pub fn current(&mut self, program: &Program, loader: &dyn Loader) -> &Session {
        if !self.slot(program).is_current {
            self.check(program, loader);
        }
        &self.slot(program).session
    }

    pub fn invalidate(&mut self) {
        self.0.iter_mut().for_each(|slot| slot.is_current = false);
    }

    pub fn forget(&mut self, main: &Path) {
        self.0.retain(|slot| slot.program.main.path() != main);
    }

    /// Drops the oldest, but none of the last `busy`.
    pub fn trim(&mut self, busy: usize) {
        self.0.drain(..self.0.len().saturating_sub(busy + MOST_IDLE));
    }

    fn slot(&mut self, program: &Program) -> &mut Slot {
        let known = self.0.iter().position(|slot| is_same_build(&slot.program, program));
        let (session, is_current, checks) =
            known.map(|index| self.0.remove(index)).map_or_else(Default::default, |slot| {
                // The strings of one host file share a session.
                (
                    slot.session,
                    slot.is_current && Arc::ptr_eq(&slot.program.main, &program.main),
                    slot.checks,
                )
            });
        let last = self.0.len();
        self.0.push(Slot { program: program.clone(), session, is_current, checks });
        &mut self.0[last]
    }
}

fn is_same_build(one: &Program, other: &Program) -> bool {
    one.main.path() == other.main.path()
        && one.options == other.options
        && one.target == other.target
}
