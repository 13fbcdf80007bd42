//! Calls of the work-item functions.

use cllint_front::syntax::ast::ExprId;

use super::Definitions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IdKind {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    NumGroups,
}

/// What a work-item function yields for one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub kind: IdKind,
    pub dimension: u8,
}

impl IdKind {
    const NAMES: [(Self, &str); 7] = [
        (Self::GlobalId, "get_global_id"),
        (Self::LocalId, "get_local_id"),
        (Self::GroupId, "get_group_id"),
        (Self::GlobalSize, "get_global_size"),
        (Self::LocalSize, "get_local_size"),
        (Self::LocalSize, "get_enqueued_local_size"),
        (Self::NumGroups, "get_num_groups"),
    ];

    /// For an id, the function that says how many values it takes.
    pub fn extent(self) -> Option<Self> {
        match self {
            Self::GlobalId => Some(Self::GlobalSize),
            Self::LocalId => Some(Self::LocalSize),
            Self::GroupId => Some(Self::NumGroups),
            _ => None,
        }
    }

    pub fn of(self, dimension: u8) -> Id {
        Id { kind: self, dimension }
    }
}

impl Id {
    /// Whether it is an id, and not a size.
    pub fn varies(self) -> bool {
        self.kind.extent().is_some()
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = IdKind::NAMES.iter().find(|it| it.0 == self.kind).map_or("", |it| it.1);
        write!(f, "{name}({})", self.dimension)
    }
}

impl Definitions<'_> {
    /// If the expression is itself a call of a work-item function, what it asks for.
    pub fn id(&self, expr: ExprId) -> Option<Id> {
        let call = self.cx.builtin_call(expr).filter(|call| call.name.starts_with("get_"))?;
        let &(kind, _) = IdKind::NAMES.iter().find(|it| it.1 == call.name)?;
        let dimension =
            self.cx.integer(*call.arguments.first()?).filter(|it| (0..3).contains(it))?;
        Some(kind.of(dimension as u8))
    }

    /// The size of a work-group in one dimension, if the kernel requires one.
    pub fn required_size(&self, dimension: u8) -> Option<u32> {
        Some(self.cx.function()?.1.work_group_size?.0[usize::from(dimension)])
    }
}
