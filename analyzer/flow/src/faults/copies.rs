//! Asynchronous copies that are not waited for properly.

use rustc_hash::FxHashMap;

use crate::budgets;
use crate::dependencies::Dependencies;
use crate::term::Term;
use crate::trace::{Action, AsyncCopy, CollectiveKind, Site, Trace, Wait};

#[derive(Debug)]
pub enum CopyFault {
    NeverWaited {
        copy: Site,
    },
    /// The kernel may return at `exit` before it waits.
    LeftRunning {
        copy: Site,
        exit: Site,
    },
    /// The search for races finds these.
    UsedEarly {
        copy: Site,
        access: Site,
        is_destination: bool,
    },
    /// The count exceeds the list, or leaves out an event in it that nothing else waits for.
    WrongCount {
        wait: Site,
        count: i64,
        length: usize,
    },
}

/// The copies of a trace, each with the event that stands for it, if that is known.
pub(super) struct Copies<'a> {
    trace: &'a Trace,
    all: Vec<(usize, &'a AsyncCopy)>,
    /// A copy that joins an earlier one shares its event.
    shared_event: FxHashMap<Term, Option<Term>>,
}

pub(crate) fn find(trace: &Trace) -> Vec<CopyFault> {
    const MOST_COPIES: usize = 256;
    let mut faults = Vec::new();
    for (_, event, collective) in trace.collectives() {
        if let CollectiveKind::Wait(wait) = &collective.kind
            && let (Some(count), Some(list)) = (wait.count, &wait.list)
            && count > list.len() as i64
        {
            faults.push(CopyFault::WrongCount { wait: event.site, count, length: list.len() });
        }
    }
    let copies = Copies::of(trace);
    if trace.is_kernel && trace.is_complete && copies.all.len() <= MOST_COPIES {
        faults.extend(
            copies.all.iter().filter_map(|it| copies.unfinished(it.0)).take(budgets::FAULTS),
        );
    }
    faults
}

impl<'a> Copies<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let mut copies = Self { trace, all: Vec::new(), shared_event: FxHashMap::default() };
        for (index, _, collective) in trace.collectives() {
            if let CollectiveKind::Copy(copy) = &collective.kind {
                copies.add(index, copy);
            }
        }
        copies
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The copy that is the event with this index.
    pub fn at(&self, index: usize) -> Option<&'a AsyncCopy> {
        Some(self.all[self.all.binary_search_by_key(&index, |it| it.0).ok()?].1)
    }

    /// `None` if that cannot be told.
    pub fn is_finished_by(&self, index: usize, wait: &Wait) -> Option<bool> {
        let copy = self.at(index)?;
        if !self.may_list(wait, wait.count, copy) {
            return Some(false);
        }
        let own = self.shared_event[&copy.event]?;
        let mut listed = wait.list.as_ref()?.iter().take(wait.count?.max(0) as usize);
        listed.any(|it| self.shared_event.get(it) == Some(&Some(own))).then_some(true)
    }

    fn add(&mut self, index: usize, copy: &'a AsyncCopy) {
        let shared = match copy.joins {
            Term::ZERO => Some(copy.event),
            earlier => self.shared_event.get(&earlier).copied().flatten(),
        };
        self.shared_event.insert(copy.event, shared);
        self.all.push((index, copy));
    }

    /// Whether the first `count` events of a list may include that of `copy`.
    fn may_list(&self, wait: &Wait, count: Option<i64>, copy: &AsyncCopy) -> bool {
        let (Some(list), Some(own)) = (&wait.list, self.shared_event[&copy.event]) else {
            return true;
        };
        let listed = list.iter().take(count.map_or(usize::MAX, |count| count.max(0) as usize));
        let mut events = listed
            .filter(|&&it| it != Term::ZERO)
            .map(|it| self.shared_event.get(it).copied().flatten());
        events.any(|event| event.is_none_or(|event| event == own))
    }

    fn may_finish(&self, action: &Action, copy: &AsyncCopy) -> bool {
        let Action::Collective(collective) = action else { return false };
        match &collective.kind {
            CollectiveKind::Wait(wait) => self.may_list(wait, wait.count, copy),
            kind => matches!(kind, CollectiveKind::Hidden),
        }
    }

    pub fn unfinished(&self, index: usize) -> Option<CopyFault> {
        let copy = self.at(index)?;
        let (trace, own) = (self.trace, &self.trace.events[index]);
        let later =
            &trace.events[trace.outermost_loop(index).map_or(index, |events| events.start)..];
        if later.iter().any(|event| self.may_finish(&event.action, copy)) {
            let mut before_wait =
                trace.events[index..].iter().take_while(|it| !self.may_finish(&it.action, copy));
            let exit = before_wait.find(|event| {
                matches!(event.action, Action::Return)
                    && trace.implies(event.guard, own.guard)
                    && !trace.dependencies(trace.reached(event)).intersects(Dependencies::DIFFERS)
            })?;
            return Some(CopyFault::LeftRunning { copy: own.site, exit: exit.site });
        }
        let short_wait = later.iter().find_map(|event| {
            let Action::Collective(collective) = &event.action else { return None };
            let CollectiveKind::Wait(wait) = &collective.kind else { return None };
            let list = wait.list.as_ref().filter(|list| list.contains(&copy.event))?;
            Some(CopyFault::WrongCount { wait: event.site, count: wait.count?, length: list.len() })
        });
        short_wait.or(Some(CopyFault::NeverWaited { copy: own.site }))
    }
}
