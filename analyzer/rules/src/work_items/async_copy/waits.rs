//! Asynchronous copies that are not waited for properly.

use cllint_flow::Flow;
use cllint_flow::budgets;
use cllint_flow::copies::Copies;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::trace::{Action, CollectiveKind, Site, Trace};

use crate::work_items::races::{self, EarlyUse};

#[derive(Debug)]
pub(super) enum CopyFault {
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

pub(super) fn find(flow: &Flow) -> Vec<CopyFault> {
    const MOST_COPIES: usize = 256;
    let Some(trace) = &flow.trace else { return Vec::new() };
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
    if trace.is_kernel && trace.is_complete && copies.indices().len() <= MOST_COPIES {
        faults.extend(
            copies.indices().filter_map(|it| unfinished(trace, &copies, it)).take(budgets::FAULTS),
        );
    }
    if !copies.is_empty() {
        faults.extend(early_uses(trace, &copies, &races::find(flow).early_uses));
    }
    faults
}

/// One wait would mend the uses of all running copies, so there is one for each barrier interval.
fn early_uses(trace: &Trace, copies: &Copies<'_>, uses: &[EarlyUse]) -> Vec<CopyFault> {
    let (mut faults, mut intervals) = (Vec::new(), Vec::new());
    for &EarlyUse { copy, sites: [started, access], is_destination, interval } in uses {
        if !intervals.contains(&interval) && unfinished(trace, copies, copy).is_none() {
            faults.push(CopyFault::UsedEarly { copy: started, access, is_destination });
            intervals.push(interval);
        }
    }
    faults
}

fn unfinished(trace: &Trace, copies: &Copies<'_>, index: usize) -> Option<CopyFault> {
    let copy = copies.at(index)?;
    let own = &trace.events[index];
    let later = &trace.events[trace.outermost_loop(index).map_or(index, |events| events.start)..];
    if later.iter().any(|event| copies.may_finish(&event.action, copy)) {
        let mut before_wait =
            trace.events[index..].iter().take_while(|it| !copies.may_finish(&it.action, copy));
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
