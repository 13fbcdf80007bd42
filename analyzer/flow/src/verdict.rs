//! Whether a kernel has races or divergent barriers: found, shown to be free, or unknown.

use cllint_base::token::TokenId;

use crate::inquiry::Condition;
use crate::trace::{Site, Trace, Unfollowed};

#[derive(Clone, Debug)]
pub enum Verdict {
    Free(Premises),
    Unknown(Obstacle),
    Found,
}

impl Verdict {
    /// The verdict on a kernel that has both launches.
    pub fn and(self, other: Self) -> Self {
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
            Self::Unknown(Obstacle::Budget | Obstacle::Launches | Obstacle::Condition(_))
            | Self::Free(_)
            | Self::Found => return Vec::new(),
        };
        let ranges = sites.iter_mut().flat_map(|it| it.call.iter_mut().chain([&mut it.range]));
        ranges.flat_map(|it| [&mut it.first, &mut it.last]).chain(object).collect()
    }
}

/// What a proof takes for granted, besides distinct buffers and indices that do not overflow.
#[derive(Clone, Copy, Debug)]
pub struct Premises {
    /// The number of dimensions, unless a launch gives it.
    pub dimensions: Option<usize>,
    /// It holds only for the launches that are known.
    pub has_launch: bool,
    /// Sub-groups are runs of consecutive work-items.
    pub has_sub_groups: bool,
}

impl Premises {
    pub(crate) fn of(trace: &Trace) -> Self {
        Self {
            dimensions: Some(trace.assumed_dimensions())
                .filter(|&it| it < 3 && trace.launch.dimensions.is_none()),
            has_launch: trace.launch.given.is_some(),
            has_sub_groups: trace.has_sub_groups(),
        }
    }
}

/// The first thing that stood in the way of a proof.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Unfollowed(Unfollowed, Site),
    Budget,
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
pub enum Lack {
    Data,
    Launch,
    /// All is known, but the arithmetic is beyond the solver.
    Nothing,
}

impl Lack {
    /// For a question about terms with these dependencies.
    pub(crate) fn of(trace: &Trace, dependencies: crate::dependencies::Dependencies) -> Self {
        use crate::dependencies::Dependencies as D;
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
