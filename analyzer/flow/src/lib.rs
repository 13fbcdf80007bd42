//! What happens when many work-items run a function. `docs/flow-analysis.md` has the method.
//!
//! [`walk`] turns a function into a trace: its memory accesses and collectives, with addresses and
//! conditions as terms over the ids. The modules in [`faults`] pick suspects from the trace, and
//! most [`replay`] it for a made-up launch, so that a fault is reported with a witness.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

mod arithmetic;
mod dependencies;
mod faults;
mod launch;
mod layout;
mod linear;
mod noreturn;
mod reachability;
mod replay;
mod roles;
mod summary;
mod term;
mod trace;
mod variable_uses;
mod walk;

use cllint_front::unit::Context;

pub use self::faults::bounds::{Overrun, Proof};
pub use self::faults::copies::CopyFault;
pub use self::faults::divergence::{Cause, Divergence};
pub use self::faults::fences::WeakFence;
pub use self::faults::global_ids::MixedIds;
pub use self::faults::polling::SpinWait;
pub use self::faults::races::{Race, Side};
pub use self::faults::unset_memory::{Hole, UnsetMemory};
pub use self::faults::unset_private::{Gap, UnsetPrivate};
use self::faults::{
    bounds, copies, divergence, fences, global_ids, polling, races, unset_memory, unset_private,
};
use self::launch::Launch;
pub use self::launch::WorkItem;
pub use self::noreturn::is_halt;
pub use self::reachability::can_complete;
pub use self::summary::Summary;
use self::summary::{Effects, has_loop, has_subscript};
use self::trace::Trace;
pub use self::trace::{AccessKind, Origin, Scope, Site};

/// The faults of one function, with those that it causes in its helpers.
#[derive(Debug, Default)]
pub struct Flow {
    pub divergences: Vec<Divergence>,
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
    pub copy_faults: Vec<CopyFault>,
    pub spin_waits: Vec<SpinWait>,
    pub overruns: Vec<Overrun>,
    pub mixed_ids: Vec<MixedIds>,
    pub unset_memory: Vec<UnsetMemory>,
    pub unset_privates: Vec<UnsetPrivate>,
}

impl Flow {
    /// `None` unless the item is a function without errors.
    pub fn of(cx: &Context<'_>, summaries: &[Summary]) -> Option<Self> {
        let (_, function) =
            cx.function().filter(|_| !cx.model.has_errors && cx.body().is_some())?;
        let mut flow =
            Self { unset_privates: unset_private::find(cx, summaries), ..Self::default() };
        if function.is_kernel || has_faults_of_its_own(cx, summaries) {
            flow.search(&walk::trace(cx, summaries)?);
        }
        Some(flow)
    }

    fn search(&mut self, trace: &Trace) {
        let launch = Launch::plausible(trace);
        let (divergences, divergent) = divergence::find(trace, &launch);
        let (starts, spin_waits): (Vec<_>, _) = polling::find(trace).into_iter().unzip();
        (self.divergences, self.spin_waits) = (divergences, spin_waits);
        self.overruns = bounds::find(trace, &launch);
        self.copy_faults = copies::find(trace, &launch);
        self.unset_memory = unset_memory::behind_pointers(trace);
        if !trace.is_kernel {
            return;
        }
        if self.overruns.is_empty() {
            self.mixed_ids = global_ids::find(trace);
        }
        // A spin-wait orders what follows it in a way that a replay knows nothing of.
        let end = starts.first().copied().unwrap_or(usize::MAX);
        let found = races::find(trace, &launch, end, &divergent);
        (self.races, self.weak_fences) = (found.races, found.weak_fences);
        self.weak_fences.extend(fences::find_for_images(trace));
        if trace.is_complete {
            let is_excused = |object| {
                !self.overruns.is_empty() || self.races.iter().any(|it| it.object == object)
            };
            self.unset_memory.extend(unset_memory::find(trace, &launch, is_excused));
        }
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
