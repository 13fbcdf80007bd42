//! What happens when many work-items run a function. `docs/flow-analysis.md` has the method.
//!
//! `walk` turns a function into a [`Trace`]: its memory accesses and collectives, with addresses and
//! conditions as terms over the ids. `symbolic` reads those as polynomials, for `solve`. A rule asks
//! the solver for a proof or a witness through an `inquiry`, and confirms a witness with a `replay`.
//! `cfg` answers what needs no work-items: which code is reached. `facts` publishes what is known of values.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

pub mod algebra;
pub mod arithmetic;
pub mod budgets;
mod builtin_effects;
pub mod cfg;
pub mod copies;
pub mod dependencies;
pub mod facts;
pub mod group_run;
pub mod inquiry;
mod known_launch;
mod layout;
pub mod linear;
mod listing;
pub mod replay;
pub mod scenario;
mod solve;
mod summary;
pub mod symbolic;
pub mod term;
pub mod trace;
pub mod uniformity;
mod variable_uses;
mod walk;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use cllint_base::launch::Launch;
use cllint_front::unit::Context;

use self::budgets::Allowance;
pub use self::facts::{AccessFacts, Facts, Stride, Uniformity};
use self::known_launch::KnownLaunch;
pub use self::summary::Summary;
use self::summary::{Effects, has_loop, has_subscript};
use self::trace::Trace;
pub use self::trace::{AccessKind, Origin, Site};

/// One function under one launch, with its helpers expanded.
pub struct Flow {
    pub launch: Option<Launch>,
    /// `None` for a helper that can only be wrong through its callers.
    pub trace: Option<Trace>,
    results: RefCell<Vec<Rc<dyn Any>>>,
}

impl Flow {
    /// One for each launch, or one if none is known. None unless the item is a function without errors.
    pub fn of_each(
        cx: &Context<'_>,
        summaries: &[Summary],
        launches: &[Launch],
        allowance: Allowance,
    ) -> Vec<Self> {
        let known = launches.iter().take(budgets::LAUNCHES).map(Some);
        let each = known.chain(launches.is_empty().then_some(None));
        each.filter_map(|it| Self::of(cx, summaries, it, allowance)).collect()
    }

    fn of(
        cx: &Context<'_>,
        summaries: &[Summary],
        launch: Option<&Launch>,
        allowance: Allowance,
    ) -> Option<Self> {
        let (_, function) =
            cx.function().filter(|_| !cx.model.has_errors && cx.body().is_some())?;
        let trace = match function.is_kernel || has_faults_of_its_own(cx) {
            true => walk::trace_with(cx, summaries, KnownLaunch::new(cx, launch), allowance, None),
            false => None,
        };
        Some(Self { launch: launch.cloned(), trace, results: RefCell::default() })
    }

    pub fn kernel(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|it| it.is_kernel)
    }

    /// What the analysis has taken so far, in steps of the solver.
    pub fn work(&self) -> usize {
        self.trace.as_ref().map_or(0, |it| it.work.get())
    }

    /// The result of a search that several rules need. It runs once, and is kept by its type.
    pub fn shared<T: Any>(&self, search: impl FnOnce() -> T) -> Rc<T> {
        let known = self.results.borrow().iter().find_map(|it| it.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let result = Rc::new(search());
            self.results.borrow_mut().push(result.clone());
            result
        })
    }
}

/// Whether a helper can be wrong whoever calls it. Most cannot, and get no trace.
fn has_faults_of_its_own(cx: &Context<'_>) -> bool {
    let (effects, has_loop) = (Effects::of_builtins(cx), has_loop(cx));
    (effects.has_collective && (effects.asks_id || effects.has_atomic))
        || (effects.has_atomic && has_loop)
        || has_subscript(cx, |index, length| {
            index.map_or(effects.asks_id || has_loop, |it| it as u64 >= length)
        })
}
