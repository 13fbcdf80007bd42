//! What is left of a reading that the limit of work cut short.
//!
//! A run that relied on a global's value is wrong if unread code gives it another. Such a run must
//! give no finding, and each file that more work might have told more about must be named.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entries;
use crate::index::FunctionId;
use crate::ir::Name;
use crate::seen::Seen;

impl Entries<'_> {
    pub(super) fn give_up(&mut self) {
        let index = self.machine.index;
        // Each run that read a name, and whether it allowed for any value.
        let mut readers = FxHashMap::<Name, Vec<(FunctionId, bool)>>::default();
        let missing = (0..index.functions.len()).filter(|&id| self.is_missing(id));
        let mut pending = Vec::from_iter(missing.map(|id| (id, false)));
        for (&id, entry) in &self.done {
            for (key, answer) in &entry.answers {
                readers.entry(key.name.clone()).or_default().push((id, answer.is_open()));
                if self.machine.summary.has_changed_since(entry.time, &key.name) {
                    pending.push((id, answer.is_open()));
                }
            }
        }
        let (mut incomplete, mut distrusted) = Default::default();
        let mut unsettled = FxHashSet::default();
        while let Some((id, is_sound)) = pending.pop() {
            let reached = index.reach(id, if is_sound { &mut incomplete } else { &mut distrusted });
            for name in reached.into_iter().flat_map(|it| &index.functions[it].function.writes) {
                // What a sound run may still write adds to what its readers saw, and belies none.
                let others = readers.get(name).filter(|_| unsettled.insert((name, is_sound)));
                let others = others.into_iter().flatten();
                pending.extend(others.map(|&(id, is_open)| (id, is_open || is_sound)));
            }
            if let Some(entry) = self.done.get_mut(&id).filter(|_| !is_sound) {
                entry.seen = std::mem::take(&mut entry.seen).doubts();
            }
        }
        let unfinished = incomplete.into_iter().chain(distrusted);
        for id in unfinished.filter(|&id| self.machine.is_relevant[id]) {
            let reason = || "the project's host code is past the limit of work".to_owned();
            self.unread.entry(index.functions[id].module).or_insert_with(reason);
        }
    }
}

impl Seen {
    /// Only what speaks against findings elsewhere.
    fn doubts(self) -> Self {
        let Self { escaped, blind, typed, probed, .. } = self;
        Self { escaped, blind, typed, probed, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use cllint_base::source::{NoFiles, SourceFile};

    use crate::facts::{Fact, HostFacts};
    use crate::index::Index;
    use crate::languages::Family;
    use crate::run::entries::read_within;
    use crate::{assemble, load};

    /// `index` is 0 until `shift` and then `choose` have been read.
    const HOST: &str = r#"
        static int index = 0, next = 0;
        void run(cl_program program, cl_mem buffer) {
            cl_kernel kernel = clCreateKernel(program, "scale", 0);
            clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
        }
        void shift(void) { index = next; }
        void choose(void) { next = rand(); }
    "#;

    fn facts_within(most_steps: usize) -> HostFacts {
        let file = Arc::new(SourceFile::new("a.c", HOST));
        let modules = load::modules(&[(file, Family::C)], &NoFiles);
        assemble::facts(&modules, read_within(&Index::new(&modules), most_steps))
    }

    #[test]
    fn wherever_the_limit_falls_no_fact_is_wrong_and_none_is_lost_in_silence() {
        let all = Vec::from_iter((0..300).map(facts_within));
        for (most_steps, facts) in all.iter().enumerate() {
            let indices = Vec::from_iter(facts.arguments.iter().map(|it| &it.index));
            assert!(indices.iter().all(|it| **it == Fact::Unknown), "{most_steps}: {indices:?}");
            assert!(indices.len() == 1 || facts.unread.len() == 1, "{most_steps}");
        }
        assert!(all[0].unread[0].reason.contains("past the limit of work"));
        assert!(all[299].unread.is_empty());
    }
}
