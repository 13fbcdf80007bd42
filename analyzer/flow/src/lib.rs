//! What happens when many work-items run a function. `docs/flow-analysis.md` has the method.
//!
//! `walk` turns a function into a [`Trace`]: its memory accesses and collectives, with addresses and
//! conditions as terms over the ids. `symbolic` reads those as polynomials, for `solve`. The modules
//! in `faults` ask the solver for a proof or a witness, and confirm a witness with a `replay`.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

mod algebra;
mod arithmetic;
pub mod budgets;
mod builtin_effects;
mod dependencies;
mod facts;
mod faults;
mod inquiry;
mod known_launch;
mod layout;
mod linear;
mod noreturn;
mod reachability;
mod replay;
mod scenario;
mod solve;
mod summary;
mod symbolic;
mod term;
mod trace;
mod variable_uses;
mod verdict;
mod walk;

use cllint_base::launch::Launch;
use cllint_front::unit::Context;

pub use self::algebra::Interval;
pub use self::facts::{AccessFacts, Facts, Stride, Uniformity};
pub use self::faults::bounds::{Overrun, Proof};
pub use self::faults::copies::CopyFault;
pub use self::faults::divergence::{Cause, Divergence};
pub use self::faults::fences::WeakFence;
pub use self::faults::global_ids::MixedIds;
pub use self::faults::polling::SpinWait;
pub use self::faults::races::{Race, Side};
pub use self::faults::unset_memory::{Hole, UnsetMemory};
use self::faults::{bounds, copies, divergence, fences, global_ids, polling, races, unset_memory};
use self::inquiry::Inquiry;
pub use self::inquiry::{Assumed, Condition, Input};
use self::known_launch::KnownLaunch;
pub use self::noreturn::is_halt;
pub use self::reachability::can_complete;
pub use self::scenario::WorkItem;
pub use self::summary::Summary;
use self::summary::{Effects, has_loop, has_subscript};
use self::trace::Trace;
pub use self::trace::{AccessKind, Origin, Scope, Site, Unfollowed};
pub use self::verdict::{Lack, Obstacle, Premises, Verdict};

/// The faults of one function under one launch, with those that it causes in its helpers.
#[derive(Debug, Default)]
pub struct Flow {
    pub launch: Option<Launch>,
    /// How many dimensions the launch is known or taken to have.
    pub dimensions: usize,
    /// `None` for a helper.
    pub verdict: Option<Verdict>,
    pub divergences: Vec<Divergence>,
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
    pub copy_faults: Vec<CopyFault>,
    pub spin_waits: Vec<SpinWait>,
    pub overruns: Vec<Overrun>,
    pub mixed_ids: Vec<MixedIds>,
    pub unset_memory: Vec<UnsetMemory>,
}

impl Flow {
    /// One for each launch, or one if none is known. None unless the item is a function without errors.
    pub fn of_each(cx: &Context<'_>, summaries: &[Summary], launches: &[Launch]) -> Vec<Self> {
        let known = launches.iter().take(budgets::LAUNCHES).map(Some);
        let each = known.chain(launches.is_empty().then_some(None));
        let mut flows = Vec::from_iter(each.filter_map(|it| Self::of(cx, summaries, it)));
        if let Some(last) = flows.last_mut().filter(|_| launches.len() > budgets::LAUNCHES) {
            last.verdict =
                last.verdict.take().map(|it| it.and(Verdict::Unknown(Obstacle::Launches)));
        }
        flows
    }

    fn of(cx: &Context<'_>, summaries: &[Summary], launch: Option<&Launch>) -> Option<Self> {
        let (_, function) =
            cx.function().filter(|_| !cx.model.has_errors && cx.body().is_some())?;
        let mut flow = Self { launch: launch.cloned(), ..Self::default() };
        if function.is_kernel || has_faults_of_its_own(cx, summaries) {
            flow.search(&walk::trace(cx, summaries, KnownLaunch::new(cx, launch))?);
        }
        Some(flow)
    }

    fn search(&mut self, trace: &Trace) {
        self.dimensions = trace.assumed_dimensions();
        let mut inquiry = Inquiry::new(trace);
        let parted = divergence::find(inquiry.refilled());
        let (starts, spin_waits): (Vec<_>, _) = polling::find(trace).into_iter().unzip();
        (self.divergences, self.spin_waits) = (parted.faults, spin_waits);
        self.overruns = bounds::find(inquiry.refilled());
        self.copy_faults = copies::find(trace);
        if !trace.is_kernel {
            return;
        }
        if self.overruns.is_empty() && (0..3).any(|it| trace.launch.groups(it) != Some(1)) {
            self.mixed_ids = global_ids::find(trace);
        }
        // A spin-wait orders what follows it in a way that a replay knows nothing of.
        let end = starts.first().copied().unwrap_or(usize::MAX);
        let found = races::find(inquiry.refilled(), end, &parted.divergent);
        (self.races, self.weak_fences) = (found.races, found.weak_fences);
        if self.weak_fences.iter().all(|it| it.space.is_some()) {
            self.weak_fences.extend(fences::find_for_images(trace));
        }
        let has_early_use = !found.early_uses.is_empty();
        self.copy_faults.extend(found.early_uses);
        self.verdict = Some(self.judge(trace, has_early_use, found.obstacle.or(parted.obstacle)));
        if trace.is_complete {
            let is_excused = |object| {
                !self.overruns.is_empty() || self.races.iter().any(|it| it.object == object)
            };
            self.unset_memory.extend(unset_memory::find(inquiry.refilled(), is_excused));
        }
    }

    fn judge(&self, trace: &Trace, has_early_use: bool, obstacle: Option<Obstacle>) -> Verdict {
        let races = self.races.iter().map(|it| it.assumed.condition);
        let mut conditions = races.chain(self.divergences.iter().map(|it| it.assumed.condition));
        if has_early_use
            || !self.weak_fences.is_empty()
            || conditions.clone().any(|it| it.is_none())
        {
            return Verdict::Found;
        }
        let obstacle = conditions.next().flatten().map(Obstacle::Condition).or(obstacle);
        obstacle.map_or(Verdict::Free(Premises::of(trace)), Verdict::Unknown)
    }
}

/// Whether a helper can be wrong whoever calls it. Most cannot, and get no trace.
fn has_faults_of_its_own(cx: &Context<'_>, summaries: &[Summary]) -> bool {
    let (effects, has_loop) = (Effects::of(cx, summaries), has_loop(cx));
    (effects.has_collective && (effects.asks_id || effects.has_atomic))
        || (effects.has_atomic && has_loop)
        || has_subscript(cx, |index, length| {
            index.map_or(effects.asks_id || has_loop, |it| it as u64 >= length)
        })
}
