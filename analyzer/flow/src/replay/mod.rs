//! Runs a trace for the work-items of a [`Scenario`], to find or confirm a witness for a fault.
//!
//! Only the events that an [`Observer`] wants are run, and only the terms that they need are
//! computed. Long loops are cut to their first and last iterations, and a budget ends the rest.

mod evaluate;
mod hidden;
mod inputs;
mod lanes;
mod loops;

use std::cell::OnceCell;
use std::ops::Range;

pub use self::hidden::Hidden;
pub use self::lanes::{Lanes, UNKNOWN, is_true};
use crate::budgets::{self, Budget};
use crate::dependencies::Dependencies;
use crate::scenario::Scenario;
use crate::term::{Node, Term};
use crate::trace::{Action, CollectiveKind, Event, Loop, Trace};

pub trait Observer {
    /// Sees one execution of a wanted event. `reached` may be false in every lane.
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes);

    /// Learns that some iterations of a loop were left out.
    fn skip(&mut self, _trace: &Trace, _skipped: &Loop) {}

    /// Sees the end of an iteration, while its values still hold.
    fn end_iteration(&mut self, _replay: &mut Replay<'_>, _repeated: &Loop, _is_first: bool) {}

    /// Learns the index of each lane's last iteration. It is `i64::MAX` where a lane has left.
    fn count(&mut self, _trace: &Trace, _repeated: &Loop, _last_iterations: &Lanes) {}
}

pub struct Replay<'a> {
    pub trace: &'a Trace,
    pub scenario: &'a Scenario,
    /// By event.
    is_wanted: Vec<bool>,
    /// By term.
    needs: Vec<Need>,
    /// By term: its value, and when that was computed.
    values: Vec<Option<(Lanes, u32)>>,
    /// The ids, by `Query` and dimension.
    ids: [[OnceCell<Lanes>; 3]; 9],
    /// Counts iterations.
    clock: u32,
    /// By depth: when the current iteration began.
    began: [u32; Dependencies::DEEPEST_LOOP],
    /// The number of open loops that are past their first iteration.
    repeating: usize,
    fuel: isize,
    is_stopped: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    None,
    Value,
    /// It is part of an address.
    Address,
}

/// Shows `observer` the events with the indices `wanted`, until the budget runs out.
pub(crate) fn replay(
    trace: &Trace,
    scenario: &Scenario,
    wanted: &[usize],
    observer: &mut impl Observer,
    budget: &mut Budget,
) {
    if budget.is_spent() {
        return;
    }
    let fuel = budget.left().min(budgets::VALUES_OF_ONE_REPLAY) as isize;
    let mut replay = Replay::new(trace, scenario, fuel);
    for &index in wanted {
        replay.is_wanted[index] = true;
        replay.need_terms_of(&trace.events[index]);
    }
    for repeated in &trace.loops {
        if replay.is_wanted[repeated.events.clone()].contains(&true) {
            replay.need(repeated.running, Need::Value);
        }
    }
    replay.run(0..trace.events.len(), observer);
    budget.spend((fuel - replay.fuel) as usize + trace.terms.count() / 4);
}

/// Runs every loop and shows `observer` every access. It may ask for the value of any guard, of
/// those outside loops from the result.
pub(crate) fn replay_all<'a>(
    trace: &'a Trace,
    scenario: &'a Scenario,
    observer: &mut impl Observer,
) -> Replay<'a> {
    let mut replay = Replay::new(trace, scenario, budgets::VALUES_OF_A_GROUP_RUN as isize);
    for (index, event, _) in trace.accesses() {
        replay.is_wanted[index] = true;
        replay.need_terms_of(event);
    }
    trace.guards.iter().for_each(|guard| replay.need(guard.holds, Need::Value));
    replay.run(0..trace.events.len(), observer);
    replay
}

impl<'a> Replay<'a> {
    fn new(trace: &'a Trace, scenario: &'a Scenario, fuel: isize) -> Self {
        Self {
            trace,
            scenario,
            is_wanted: vec![false; trace.events.len()],
            needs: vec![Need::None; trace.terms.count()],
            values: vec![None; trace.terms.count()],
            ids: Default::default(),
            clock: 0,
            began: [0; Dependencies::DEEPEST_LOOP],
            repeating: 0,
            fuel,
            is_stopped: false,
        }
    }

    /// Whether every open loop is in its first iteration.
    pub fn is_first_pass(&self) -> bool {
        self.repeating == 0
    }

    /// Charges an observer's own work to the budget.
    pub fn spend(&mut self, work: usize) {
        self.fuel -= work as isize;
    }

    /// Ends the replay, as the observer has seen enough.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    fn is_running(&self) -> bool {
        self.fuel > 0 && !self.is_stopped
    }

    fn need_terms_of(&mut self, event: &Event) {
        self.need(self.trace.reached(event), Need::Value);
        match &event.action {
            Action::Access(access) => {
                for term in [access.address, access.rows[0], access.rows[1]] {
                    self.need(term, Need::Address);
                }
                if access.kind.writes()
                    && !self.trace.dependencies(access.value).intersects(Dependencies::INPUT)
                {
                    self.need(access.value, Need::Value);
                }
            }
            Action::Subscript(subscript) => self.need(subscript.position, Need::Address),
            Action::Collective(collective) => {
                let is_copy = matches!(collective.kind, CollectiveKind::Copy(_));
                let need = if is_copy { Need::Address } else { Need::Value };
                collective.uniform.iter().for_each(|&(argument, _)| self.need(argument, need));
            }
            Action::Loop(_) | Action::Return | Action::Sample(_) => {}
        }
    }

    fn need(&mut self, term: Term, need: Need) {
        let mut pending = smallvec::SmallVec::<[_; 16]>::from_slice(&[(term, need)]);
        while let Some((term, need)) = pending.pop() {
            if self.needs[term.index()] >= need {
                continue;
            }
            self.needs[term.index()] = need;
            match self.trace.terms[term] {
                Node::Opaque(..) | Node::MaybeOpaque(..) | Node::Insert(..) => {}
                Node::Select(condition, a, b) => {
                    pending.extend([(condition, Need::Value), (a, need), (b, need)]);
                }
                Node::Last { value, running, .. } => {
                    pending.extend([(value, need), (running, Need::Value)]);
                }
                node => pending.extend(node.operands().into_iter().map(|it| (it, need))),
            }
        }
    }

    fn is_needed(&self, term: Term) -> bool {
        self.needs[term.index()] != Need::None
    }

    fn run(&mut self, events: Range<usize>, observer: &mut impl Observer) {
        let trace = self.trace;
        let mut index = events.start;
        while index < events.end && self.is_running() {
            self.fuel -= 1;
            let event = &trace.events[index];
            if let Action::Loop(repeated) = event.action {
                let repeated = &trace.loops[repeated];
                if self.is_needed(repeated.running) {
                    self.run_loop(repeated, observer);
                }
                index = repeated.events.end;
                continue;
            }
            if self.is_wanted[index] {
                let reached = self.value(trace.reached(event));
                observer.observe(self, index, &reached);
            }
            index += 1;
        }
    }
}
