//! Whether a kernel has races or divergent barriers: found, shown to be free, or unknown.

use cllint_base::token::TokenId;
use cllint_flow::Flow;
use cllint_flow::budgets::{self, Allowance};
use cllint_flow::trace::Trace;

use super::barrier_divergence::search as divergence;
use super::obstacle::Obstacle;
use super::{fence_flags, races};

#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Free(Premises),
    Unknown(Obstacle),
    Found,
}

impl Verdict {
    /// Of a kernel with this many launches, of which `flows` are the first. `None` for a helper.
    pub fn of(flows: &[Flow], launches: usize, allowance: Allowance) -> Option<Self> {
        let verdict = flows.iter().filter_map(Self::under_one_launch).reduce(Self::and)?;
        Some(match verdict {
            Self::Found => verdict,
            _ if allowance == Allowance::Scant => Self::Unknown(Obstacle::ProgramBudget),
            _ if launches > budgets::LAUNCHES => verdict.and(Self::Unknown(Obstacle::Launches)),
            _ => verdict,
        })
    }

    fn under_one_launch(flow: &Flow) -> Option<Self> {
        let trace = flow.kernel()?;
        let (parted, met) = (divergence::find(flow), races::find(flow));
        let races = met.races.iter().map(|it| it.assumed.condition);
        let mut conditions = races.chain(parted.faults.iter().map(|it| it.assumed.condition));
        if !met.early_uses.is_empty()
            || !met.weak_fences.is_empty()
            || fence_flags::of_image(trace).is_some()
            || conditions.clone().any(|it| it.is_none())
        {
            return Some(Self::Found);
        }
        let condition = conditions.next().flatten().map(Obstacle::Condition);
        let obstacle = condition.or(met.obstacle).or(parted.obstacle);
        Some(obstacle.map_or(Self::Free(Premises::of(trace)), Self::Unknown))
    }

    /// The verdict on a kernel that has both launches.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Found, _) | (_, Self::Found) => Self::Found,
            (unknown @ Self::Unknown(_), _) | (_, unknown @ Self::Unknown(_)) => unknown,
            (Self::Free(a), Self::Free(b)) => {
                Self::Free(Premises { dimensions: a.dimensions.or(b.dimensions), ..a })
            }
        }
    }

    /// Each token that it refers to.
    pub fn tokens_mut(&mut self) -> Vec<&mut TokenId> {
        let (object, sites) = match self {
            Self::Unknown(Obstacle::Accesses(object, sites, _)) => (Some(object), &mut sites[..]),
            Self::Unknown(Obstacle::Unfollowed(_, site) | Obstacle::Collective(site, _)) => {
                (None, std::slice::from_mut(site))
            }
            Self::Unknown(
                Obstacle::Budget
                | Obstacle::ProgramBudget
                | Obstacle::Launches
                | Obstacle::Condition(_),
            )
            | Self::Free(_)
            | Self::Found => return Vec::new(),
        };
        let ranges = sites.iter_mut().flat_map(|it| it.call.iter_mut().chain([&mut it.range]));
        ranges.flat_map(|it| [&mut it.first, &mut it.last]).chain(object).collect()
    }
}

/// What a proof takes for granted, besides distinct buffers and indices that do not overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Premises {
    /// The number of dimensions, unless a launch gives it.
    pub dimensions: Option<usize>,
    /// It holds only for the launches that are known.
    pub has_launch: bool,
    /// Sub-groups are runs of consecutive work-items.
    pub has_sub_groups: bool,
}

impl Premises {
    fn of(trace: &Trace) -> Self {
        Self {
            dimensions: Some(trace.assumed_dimensions())
                .filter(|&it| it < 3 && trace.launch.dimensions.is_none()),
            has_launch: trace.launch.given.is_some(),
            has_sub_groups: trace.has_sub_groups(),
        }
    }
}
