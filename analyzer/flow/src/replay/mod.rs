//! Runs a trace for the work-items of a made-up launch, to find a witness for a fault.
//!
//! Only the events that an [`Observer`] wants are run, and only the terms that they need are
//! computed. Long loops are cut to their first and last iterations, and a budget ends the rest.

mod evaluate;
mod inputs;
mod lanes;
mod loops;

use std::cell::OnceCell;
use std::ops::Range;

pub(crate) use self::lanes::{Lanes, UNKNOWN, is_true};
use crate::dependencies::Dependencies;
use crate::launch::Launch;
use crate::term::{Node, Term};
use crate::trace::{Action, CollectiveKind, Event, Loop, Trace};

/// How many values, one for each lane and term, a replay may compute.
const FUEL: isize = 400_000;

pub(crate) trait Observer {
    /// Sees one execution of a wanted event. `reached` may be false in every lane.
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes);

    /// Learns that some iterations of a loop were left out.
    fn skip(&mut self, _trace: &Trace, _skipped: &Loop) {}
}

pub(crate) struct Replay<'a> {
    pub trace: &'a Trace,
    pub launch: &'a Launch,
    /// By event.
    is_wanted: Vec<bool>,
    /// By term.
    needs: Vec<Need>,
    /// By term: its value, and when that was computed.
    values: Vec<Option<(Lanes, u32)>>,
    /// The ids, by `Query` and dimension.
    ids: [[OnceCell<Lanes>; 3]; 3],
    /// Counts iterations.
    clock: u32,
    /// By depth: when the current iteration began.
    began: [u32; Dependencies::DEEPEST_LOOP],
    /// The number of open loops that are past their first iteration.
    repeating: usize,
    fuel: isize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    None,
    Value,
    /// It is part of an address.
    Address,
}

/// Shows `observer` the events with the indices `wanted`. Yields false if the budget ran out.
pub(crate) fn replay(
    trace: &Trace,
    launch: &Launch,
    wanted: &[usize],
    observer: &mut impl Observer,
) -> bool {
    let mut replay = Replay {
        trace,
        launch,
        is_wanted: vec![false; trace.events.len()],
        needs: vec![Need::None; trace.terms.len()],
        values: vec![None; trace.terms.len()],
        ids: Default::default(),
        clock: 0,
        began: [0; Dependencies::DEEPEST_LOOP],
        repeating: 0,
        fuel: FUEL,
    };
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
    replay.fuel > 0
}

impl Replay<'_> {
    /// Whether every open loop is in its first iteration.
    pub fn is_first_pass(&self) -> bool {
        self.repeating == 0
    }

    /// Charges an observer's own work to the budget.
    pub fn spend(&mut self, work: usize) {
        self.fuel -= work as isize;
    }

    fn need_terms_of(&mut self, event: &Event) {
        self.need(self.trace.reached(event), Need::Value);
        match &event.action {
            Action::Access(access) => self.need(access.address, Need::Address),
            Action::Subscript(subscript) => self.need(subscript.position, Need::Address),
            Action::Collective(collective) => {
                let is_copy = matches!(collective.kind, CollectiveKind::Copy(_));
                let need = if is_copy { Need::Address } else { Need::Value };
                collective.uniform.iter().for_each(|&(argument, _)| self.need(argument, need));
            }
            Action::Loop(_) | Action::Return | Action::Image { .. } => {}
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
        while index < events.end && self.fuel > 0 {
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
