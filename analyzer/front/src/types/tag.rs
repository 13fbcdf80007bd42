//! What is known about a struct, union or enum.

use cllint_base::symbol::Symbol;
use cllint_base::token::{Name, TokenId};
use rustc_hash::FxHashMap;

use super::{Layout, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub kind: TagKind,
    /// The tag, or for an anonymous type the first typedef name given to it.
    pub name: Option<Name>,
    pub is_anonymous: bool,
    /// The closing brace. Code before it sees an incomplete type.
    pub completed_at: Option<TokenId>,
    pub fields: Vec<Field>,
    /// For each member's name, its token and the index of the field that is or holds the member.
    pub members: FxHashMap<Symbol, (TokenId, u16)>,
    /// Some member failed to parse, so a missing one is no fault of its user.
    pub has_unknown_fields: bool,
    /// `None` while incomplete, or if a member's size is unknown.
    pub layout: Option<Layout>,
    /// For an enum, its integer type.
    pub underlying: Option<Scalar>,
    /// At any depth.
    pub has_const_member: bool,
}

impl Tag {
    pub fn incomplete(kind: TagKind, name: Option<Name>) -> Self {
        Self {
            kind,
            name,
            is_anonymous: name.is_none(),
            completed_at: None,
            fields: Vec::new(),
            members: FxHashMap::default(),
            has_unknown_fields: false,
            layout: None,
            underlying: None,
            has_const_member: false,
        }
    }

    pub fn is_union(&self) -> bool {
        self.kind == TagKind::Union
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: Type,
    /// In bytes; meaningful only if the record has a layout.
    pub offset: u64,
}
