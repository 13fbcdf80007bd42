//! Asynchronous copies that are not waited for properly.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::MOST_FAULTS;
use crate::dependencies::Dependencies;
use crate::launch::Launch;
use crate::replay::{Lanes, Observer, Replay, UNKNOWN, is_true, replay};
use crate::term::Term;
use crate::trace::{Action, AsyncCopy, CollectiveKind, Loop, Site, Trace, Wait};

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
struct Copies<'a> {
    trace: &'a Trace,
    all: Vec<(usize, &'a AsyncCopy)>,
    /// A copy that joins an earlier one shares its event.
    shared_event: FxHashMap<Term, Option<Term>>,
}

pub(crate) fn find(trace: &Trace, launch: &Launch) -> Vec<CopyFault> {
    const MOST_COPIES: usize = 256;
    let mut copies = Copies { trace, all: Vec::new(), shared_event: FxHashMap::default() };
    let mut faults = Vec::new();
    for (index, event, collective) in trace.collectives() {
        match &collective.kind {
            CollectiveKind::Copy(copy) => copies.add(index, copy),
            CollectiveKind::Wait(wait) => {
                if let (Some(count), Some(list)) = (wait.count, &wait.list)
                    && count > list.len() as i64
                {
                    faults.push(CopyFault::WrongCount {
                        wait: event.site,
                        count,
                        length: list.len(),
                    });
                }
            }
            _ => {}
        }
    }
    if !trace.is_kernel || !trace.is_complete || !(1..=MOST_COPIES).contains(&copies.all.len()) {
        return faults;
    }
    let mut waited = Vec::new();
    for &(index, copy) in &copies.all {
        match copies.unfinished(index, copy) {
            Some(fault) => faults.push(fault),
            None => waited.push(index),
        }
    }
    let is_copied = |address| {
        let object = trace.terms.object(address);
        copies.all.iter().any(|(_, it)| {
            [it.destination, it.source].map(|it| trace.terms.object(it)).contains(&object)
        })
    };
    let accesses =
        trace.accesses().filter(|(.., it)| is_copied(it.address)).map(|(index, ..)| index);
    let wanted: Vec<_> = accesses.chain(trace.collectives().map(|(index, ..)| index)).collect();
    let mut watcher = Watcher { copies: &copies, unreported: waited, running: Vec::new(), faults };
    replay(trace, &launch.first_group(), &wanted, &mut watcher);
    watcher.faults.truncate(MOST_FAULTS);
    watcher.faults
}

impl<'a> Copies<'a> {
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

    fn unfinished(&self, index: usize, copy: &AsyncCopy) -> Option<CopyFault> {
        let (trace, own) = (self.trace, &self.trace.events[index]);
        let later =
            &trace.events[trace.outermost_loop(index).map_or(index, |events| events.start)..];
        if later.iter().any(|event| self.may_finish(&event.action, copy)) {
            let mut before_wait =
                trace.events[index..].iter().take_while(|it| !self.may_finish(&it.action, copy));
            let exit = before_wait.find(|event| {
                matches!(event.action, Action::Return)
                    && trace.implies(event.guard, own.guard)
                    && !trace.dependencies(trace.reached(event)).any(Dependencies::DIFFERS)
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

/// A copy that may be under way, with the addresses of its two sides.
struct Running<'a> {
    event: usize,
    copy: &'a AsyncCopy,
    destination: Range<i64>,
    source: Range<i64>,
}

struct Watcher<'a> {
    copies: &'a Copies<'a>,
    unreported: Vec<usize>,
    running: Vec<Running<'a>>,
    faults: Vec<CopyFault>,
}

impl Observer for Watcher<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        let trace = self.copies.trace;
        let event = &trace.events[index];
        self.running.retain(|running| !self.copies.may_finish(&event.action, running.copy));
        match &event.action {
            _ if !reached.any(is_true) => {}
            Action::Collective(collective) => {
                if let CollectiveKind::Copy(copy) = &collective.kind
                    && self.unreported.contains(&index)
                {
                    // A length that the host chooses is at least one element.
                    let known =
                        copy.bytes.filter(|&it| !trace.dependencies(it).any(Dependencies::INPUT));
                    let length = known.map_or(1, |bytes| replay.value(bytes).at(0));
                    let [destination, source] = [copy.destination, copy.source].map(|side| {
                        let start = replay.value(side).at(0);
                        if start == UNKNOWN { 0..0 } else { start..start.saturating_add(length) }
                    });
                    self.running.push(Running { event: index, copy, destination, source });
                }
            }
            Action::Access(access) if !self.running.is_empty() => {
                let addresses = reached.select(&replay.value(access.address), &Lanes::UNKNOWN);
                let hits = |range: &Range<i64>| addresses.any(|address| range.contains(&address));
                let is_hit = |it: &&Running<'_>| {
                    hits(&it.destination) || (access.kind.writes() && hits(&it.source))
                };
                if let Some(running) = self.running.iter().find(is_hit) {
                    let (copy, is_destination) =
                        (trace.events[running.event].site, hits(&running.destination));
                    self.faults.push(CopyFault::UsedEarly {
                        copy,
                        access: event.site,
                        is_destination,
                    });
                    // One wait would mend the uses of all running copies.
                    self.unreported
                        .retain(|&it| self.running.iter().all(|running| running.event != it));
                    self.running.clear();
                }
            }
            _ => {}
        }
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        if trace.has_collective(skipped) {
            self.running.clear();
        }
    }
}
