//! Which wait finishes which asynchronous copy.

use rustc_hash::FxHashMap;

use crate::term::Term;
use crate::trace::{Action, AsyncCopy, CollectiveKind, Trace, Wait};

/// The copies of a trace, each with the event that stands for it, if that is known.
pub struct Copies<'a> {
    all: Vec<(usize, &'a AsyncCopy)>,
    /// A copy that joins an earlier one shares its event.
    shared_event: FxHashMap<Term, Option<Term>>,
}

impl<'a> Copies<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let mut copies = Self { all: Vec::new(), shared_event: FxHashMap::default() };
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

    /// The indices of their events.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.all.iter().map(|it| it.0)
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

    pub fn may_finish(&self, action: &Action, copy: &AsyncCopy) -> bool {
        let Action::Collective(collective) = action else { return false };
        match &collective.kind {
            CollectiveKind::Wait(wait) => self.may_list(wait, wait.count, copy),
            kind => matches!(kind, CollectiveKind::Hidden),
        }
    }
}
