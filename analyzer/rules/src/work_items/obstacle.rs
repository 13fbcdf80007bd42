//! Why a kernel is not shown to be free of races and divergent barriers.

use cllint_base::token::TokenId;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::Condition;
use cllint_flow::trace::{Site, Trace, Unfollowed};

/// The first thing that stood in the way of a proof.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Obstacle {
    Unfollowed(Unfollowed, Site),
    Budget,
    /// The kernels before it have used up the program's budget.
    ProgramBudget,
    /// There are more launches than are checked.
    Launches,
    /// There is a fault in the launches that break this.
    Condition(Condition),
    /// Two accesses to the object that is declared there may meet.
    Accesses(TokenId, [Site; 2], Lack),
    /// Not all work-items may reach this call.
    Collective(Site, Lack),
}

/// What would have to be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lack {
    Data,
    Launch,
    /// All is known, but the arithmetic is beyond the solver.
    Nothing,
}

impl Lack {
    /// For a question about terms with these dependencies.
    pub(crate) fn of(trace: &Trace, dependencies: Dependencies) -> Self {
        use Dependencies as D;
        let has_sizes = trace.launch.global.iter().all(Option::is_some)
            && (trace.launch.has_group_size() || !trace.has_groups);
        if dependencies.intersects(D::DATA | D::OPAQUE | D::HIDDEN) {
            Self::Data
        } else if dependencies.intersects(D::ARGUMENT) || !has_sizes {
            Self::Launch
        } else {
            Self::Nothing
        }
    }
}
