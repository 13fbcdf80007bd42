//! What happens when many work-items run a function. `docs/flow-analysis.md` has the method.
//!
//! [`walk`] turns a function into a trace: its memory accesses and collectives, with addresses and
//! conditions as terms over the ids. The modules in [`faults`] pick suspects from the trace, and
//! most [`replay`] it for a made-up launch, so that a fault is reported with a witness.

mod arithmetic;
mod exits;
mod faults;
mod halts;
mod launch;
mod layout;
mod linear;
mod mentions;
mod outline;
mod replay;
mod roles;
mod sources;
mod term;
#[cfg(test)]
mod tests;
mod trace;
mod walk;

pub(crate) use self::exits::can_complete;
pub(crate) use self::faults::bounds::{Overrun, Proof};
pub(crate) use self::faults::copies::CopyFault;
pub(crate) use self::faults::divergence::{Cause, Divergence};
pub(crate) use self::faults::fences::WeakFence;
pub(crate) use self::faults::global_ids::MixedIds;
pub(crate) use self::faults::polling::SpinWait;
pub(crate) use self::faults::races::{Race, Side};
pub(crate) use self::faults::unset_memory::{Hole, UnsetMemory};
pub(crate) use self::faults::unset_private::{Gap, UnsetPrivate};
use self::faults::{
    bounds, copies, divergence, fences, global_ids, polling, races, unset_memory, unset_private,
};
pub(crate) use self::halts::is_halt;
use self::launch::Launch;
pub(crate) use self::launch::WorkItem;
pub(crate) use self::outline::Outline;
use self::outline::{Effects, has_loop, has_subscript};
use self::trace::Trace;
pub(crate) use self::trace::{AccessKind, Origin, Scope, Site};

use crate::unit::Context;

/// The faults of one function, with those that it causes in its helpers.
#[derive(Debug, Default)]
pub(crate) struct Flow {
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
    pub fn of(cx: &Context<'_>) -> Option<Self> {
        let (_, function) =
            cx.function().filter(|_| !cx.model.has_errors && cx.body().is_some())?;
        let mut flow = Self { unset_privates: unset_private::find(cx), ..Self::default() };
        if function.is_kernel || has_faults_of_its_own(cx) {
            flow.search(&walk::trace(cx)?);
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
fn has_faults_of_its_own(cx: &Context<'_>) -> bool {
    let (effects, has_loop) = (Effects::of(cx), has_loop(cx));
    (effects.has_collective && (effects.asks_id || effects.has_atomic))
        || (effects.has_atomic && has_loop)
        || has_subscript(cx, |index, length| {
            index.map_or(effects.asks_id || has_loop, |it| it as u64 >= length)
        })
}
