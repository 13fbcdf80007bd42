//! What the type checker learns, as side tables. Rules and editor queries read these.

use std::sync::Arc;

use cllint_base::define_id;
use cllint_base::id::IndexVec;
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use rustc_hash::FxHashMap;

use super::expr_table::ExprTable;
use crate::builtins::Overload;
use crate::syntax::ast::{ExprId, Name, Storage};
use crate::types::{Access, Scalar, Tag, TagId, Type};

/// The facts about one top-level declaration.
#[derive(Debug, Default)]
pub struct Model {
    pub exprs: ExprTable,
    /// Parameters first, then everything declared in the body.
    pub locals: IndexVec<LocalId, Decl>,
    /// Structs, unions and enums declared in a body.
    pub tags: FxHashMap<TagId, Arc<Tag>>,
    /// By `Meaning::Builtin`.
    pub builtin_calls: Vec<Overload>,
    /// Every name that is not an expression: declarators, typedef names, tags and labels.
    pub mentions: FxHashMap<TokenId, Mention>,
    /// The function that this item defines.
    pub function: Option<GlobalId>,
    /// Each call to a function that the program declares.
    pub calls: Vec<(ExprId, GlobalId)>,
    /// Each use of a name that nothing declares, and whether the name is `external`.
    pub unresolved: Vec<(Name, bool)>,
    /// Each constant whose value an implicit conversion changes, and the type that it gets.
    pub changed_constants: Vec<(ExprId, Scalar)>,
    /// Whether there is an error here, or a computed `goto`. Either makes flow facts unreliable.
    pub has_errors: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ExprFacts {
    /// Before any conversion: an lvalue keeps its qualifiers and address space, an array its length.
    pub ty: Type,
    pub is_lvalue: bool,
    pub meaning: Meaning,
    /// The value, if this is a scalar constant. It includes `const` variables with such a value.
    pub constant: Option<Constant>,
}

impl ExprFacts {
    pub const UNKNOWN: Self = Self::value(Type::UNKNOWN);

    pub const fn value(ty: Type) -> Self {
        Self { ty, is_lvalue: false, meaning: Meaning::None, constant: None }
    }

    pub const fn object(ty: Type) -> Self {
        Self { is_lvalue: true, ..Self::value(ty) }
    }

    pub const fn folded(ty: Type, constant: Option<Constant>) -> Self {
        Self { constant, ..Self::value(ty) }
    }

    pub const fn meaning(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// Wrapped to the expression's type. A `ulong` keeps its bit pattern.
    Int(i64),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    None,
    /// On a `Name`; and on a `Call`, the function or block variable called.
    Decl(DeclId),
    /// On a `Call` to a builtin and on its callee: an index into `Model::builtin_calls`.
    Builtin(u32),
    /// On a `Name`: `true`, `false`, `memory_order_relaxed` and the like.
    BuiltinConstant,
    /// On a `Member` or `FieldDesignator`: the record that declares it, and its index there.
    Field(TagId, u16),
    /// On a `Member` of a vector: bit `n` is set if lane `n` is selected.
    Swizzle(u16),
    /// On an arithmetic, bitwise or comparing `Binary` or `Assign`: the type (for vectors, the
    /// element type) that the operands are converted to.
    Operands(Scalar),
    /// On a `Generic`: the expression chosen.
    Selected(ExprId),
}

define_id!(pub GlobalId);

define_id!(pub LocalId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeclId {
    Global(GlobalId),
    Local(LocalId),
}

define_id!(
/// An index into the program's top-level declarations.
pub ItemId);

/// A variable, parameter, function, typedef or enumerator. Redeclarations share one.
#[derive(Clone, Debug)]
pub struct Decl {
    /// At the first declaration.
    pub name: Name,
    pub kind: DeclKind,
    pub ty: Type,
    pub storage: Option<Storage>,
    /// The item that defines it: the one with the body or the initializer.
    pub defined_in: Option<ItemId>,
    /// An expression of the item `defined_in`.
    pub initializer: Option<ExprId>,
    /// The value of an enumerator, or of a `const` or `constant` scalar or sampler.
    pub constant: Option<Constant>,
    /// Marked `__attribute__((unused))`.
    pub may_be_unused: bool,
    /// How constant its value is.
    pub constancy: Constancy,
    /// For a typedef, what its `aligned` attribute asks for.
    pub alignment: Option<u64>,
    /// For a typedef, its access qualifier.
    pub access: Option<(Access, TokenId)>,
}

impl Decl {
    pub fn new(name: Name, kind: DeclKind, ty: Type) -> Self {
        Self {
            name,
            kind,
            ty,
            storage: None,
            defined_in: None,
            initializer: None,
            constant: None,
            may_be_unused: false,
            constancy: Constancy::Runtime,
            alignment: None,
            access: None,
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            DeclKind::Function(function) => Some(function),
            _ => None,
        }
    }
}

/// When a value is known. An unknown name may stand for anything, so it counts as `Integer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constancy {
    /// An integer constant expression (C99 6.6), as an array's length must be.
    Integer,
    /// Anything else that a compiler can work out, addresses included.
    Folded,
    Runtime,
}

#[derive(Clone, Debug)]
pub enum DeclKind {
    Variable,
    /// With its position. A parameter of a block literal is one too.
    Parameter(u16),
    Function(Arc<Function>),
    Typedef,
    Enumerator,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub is_kernel: bool,
    pub is_overloadable: bool,
    /// Every declaration says `inline` and none `extern` or `static` (C99 6.7.4).
    pub is_inline_only: bool,
    pub is_always_inline: bool,
    /// Some declaration says `_Noreturn`, or has the `noreturn` or `analyzer_noreturn` attribute.
    pub never_returns: bool,
    /// From `reqd_work_group_size`, with the attribute's name.
    pub work_group_size: Option<([u32; 3], TokenId)>,
    /// From `intel_reqd_sub_group_size`.
    pub sub_group_size: Option<u32>,
    /// From the definition, or else the latest declaration.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Option<Name>,
    /// Arrays are already pointers.
    pub ty: Type,
    pub range: TokenRange,
    /// The first token of the type specifier.
    pub type_token: TokenId,
    /// The access qualifier, written here or in the typedef, and where.
    pub written_access: Option<(Access, TokenId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub entity: Entity,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Decl(DeclId),
    Tag(TagId),
    Field(TagId, u16),
    /// By the token at which the label is defined.
    Label(TokenId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Definition,
    Use,
}

/// The program-scope declarations seen so far.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub decls: IndexVec<GlobalId, Decl>,
    pub tags: FxHashMap<TagId, Arc<Tag>>,
    /// The latest declaration of each ordinary name.
    pub names: FxHashMap<Symbol, GlobalId>,
    /// The declaration of the same name before it: an overload, or one that it conflicts with.
    pub previous: FxHashMap<GlobalId, GlobalId>,
    pub tag_names: FxHashMap<Symbol, TagId>,
}
