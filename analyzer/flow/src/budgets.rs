//! Every limit on the work of the analysis. `docs/limits.md` lists them for users.
//!
//! They count work, not time, so a result is the same on every machine. Where one runs out, a
//! kernel is never called free of races.

/// The work on one program, in steps of the solver. The functions that follow get a scant allowance.
pub const WORK_OF_A_PROGRAM: usize = 12_000_000;
/// So many values of a replay, or pairs of accesses, are as much work as one step.
pub(crate) const VALUES_PER_STEP: usize = 32;

/// The launches under which one kernel is checked.
pub const LAUNCHES: usize = 8;
/// The faults of one kind that are reported for one function.
pub const FAULTS: usize = 32;

/// The objects of one kernel for which a race in only some launches is reported.
pub const DOUBTS: usize = 2;

/// The terms at which the walk gives up.
pub const TERMS: usize = 400_000;
/// The expressions of helpers that are expanded into one kernel, by what a helper can add to it.
pub const EXPANDED_FOR_COLLECTIVES: usize = 60_000;
pub const EXPANDED_FOR_MEMORY: usize = 4_000;
pub const EXPANDED_FOR_VALUES: usize = 1_500;
/// A larger helper that only computes a value will hardly yield an index.
pub const LARGEST_VALUE_HELPER: usize = 200;
/// The functions that one analysis looks into to learn their effects.
pub const SURVEYED_FUNCTIONS: usize = 2_048;
/// A helper's own analysis gets this fraction of those budgets, as its callers go over it again.
pub const HELPER_SHARE: usize = 32;
/// The passes that spread dependencies around loops. Each crosses one back edge.
pub const SETTLING_PASSES: usize = 32;

/// The events and conditions that are read for hints at the size of a group.
pub const HINTS: usize = 512;
/// How deep into a term its polynomial goes. What lies deeper may have any value.
pub const TERM_DEPTH: usize = 48;
/// The terms of one polynomial, and the comparisons of one condition.
pub const POLYNOMIAL_TERMS: usize = 24;
pub const COMPARISONS: usize = 64;
/// The accesses, and the barriers between two, that the search for races goes over in one kernel.
pub const PAIRS: usize = 2_000_000;
/// The conditional barriers between two accesses that the solver hears of.
pub const BARRIERS_ON_A_PATH: usize = 16;

/// The solver's steps for one kernel, launch and kind of fault: so many to prove, and so many to
/// search for witnesses. A step is about one inequality that is derived or copied.
pub const STEPS: usize = 16_000;
/// There are more for each event, up to this many events.
pub const STEPS_PER_EVENT: usize = 100;
pub const EVENTS_WITH_STEPS: usize = 400;
/// For a question that only saves others.
pub const STEPS_OF_A_GLANCE: usize = 1_000;
pub const STEPS_OF_ONE_SEARCH: usize = 4_000;
/// A kernel whose launch is known gets this many times the steps and values.
pub const KNOWN_LAUNCH_FACTOR: usize = 4;
pub const STEPS_OF_ONE_QUESTION: usize = 12_000;
pub const SPLITS_IN_A_ROW: usize = 64;
pub const INEQUALITIES: usize = 300;
pub const VARIABLES: usize = 30_000;
/// A proof tries each value of a variable that has fewer than this.
pub const VALUES_TO_ENUMERATE: i128 = 16;

/// The values, one for each work-item and term, that one replay computes, and all of a kernel's.
pub const VALUES_OF_ONE_REPLAY: usize = 400_000;
/// What it counts as to set up the search for a race between two accesses.
pub const VALUES_FOR_A_PAIR: usize = 300;
pub const VALUES_TO_REPLAY: usize = 300_000;
/// The work-items that are replayed around one: of its group, or of a range whose groups do not matter.
pub const REPLAYED_GROUP: u32 = 1_024;
pub const REPLAYED_BLOCK: u32 = 64;
/// The iterations of a loop that a replay runs one by one: to search, and to reach a witness.
pub const ITERATIONS: usize = 40;
pub const ITERATIONS_TO_A_WITNESS: i128 = 4_096;

/// The work-items and the values of a run that measures a kernel's cost.
pub(crate) const WORK_ITEMS_OF_A_GROUP_RUN: usize = 256;
pub(crate) const VALUES_OF_A_GROUP_RUN: usize = 3_000_000;

/// How much of these budgets a function gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Allowance {
    #[default]
    Full,
    /// A helper's share for the walk, and nothing to solve or replay with.
    Scant,
}

/// What is left of a budget.
#[derive(Clone, Copy)]
pub struct Budget(usize);

impl Budget {
    pub fn new(amount: usize) -> Self {
        Self(amount)
    }

    pub fn spend(&mut self, amount: usize) {
        self.0 = self.0.saturating_sub(amount);
    }

    pub fn left(self) -> usize {
        self.0
    }

    pub fn is_spent(self) -> bool {
        self.0 == 0
    }

    /// Lets `work` spend up to `most`.
    pub fn lend<T>(&mut self, most: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let amount = self.0.min(most);
        let mut lent = Self(amount);
        let result = work(&mut lent);
        self.spend(amount - lent.0);
        result
    }
}
