//! The lowered tree of one top-level declaration: arenas of nodes that refer to each other by id.
//!
//! A child's id is always lower than its parent's. What failed to parse is an `Error` node, and has
//! been reported.

use std::ops::Index;

use cllint_base::define_id;
use cllint_base::id::IndexVec;
use cllint_base::symbol::Symbol;
pub use cllint_base::token::Name;
use cllint_base::token::{TokenId, TokenRange};
use smallvec::{SmallVec, smallvec};

use crate::types::{Access, Qualifiers, Space};

#[derive(Debug, Default)]
pub struct Ast {
    pub exprs: IndexVec<ExprId, Expr>,
    pub stmts: IndexVec<StmtId, Stmt>,
    pub declarations: IndexVec<DeclarationId, Declaration>,
    pub expr_lists: Vec<ExprId>,
    pub stmt_lists: Vec<StmtId>,
}

macro_rules! arena_id {
    ($id:ident, $arena:ident, $node:ty) => {
        define_id!(pub $id);

        impl Index<$id> for Ast {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }
    };
}
arena_id!(ExprId, exprs, Expr);
arena_id!(StmtId, stmts, Stmt);
arena_id!(DeclarationId, declarations, Declaration);

macro_rules! arena_list {
    ($list:ident, $arena:ident, $id:ty) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $list {
            pub start: u32,
            pub len: u32,
        }

        impl Index<$list> for Ast {
            type Output = [$id];

            fn index(&self, list: $list) -> &[$id] {
                &self.$arena[list.start as usize..][..list.len as usize]
            }
        }
    };
}
arena_list!(ExprList, expr_lists, ExprId);
arena_list!(StmtList, stmt_lists, StmtId);

impl Ast {
    /// Every expression, children before parents.
    pub fn all_exprs(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        self.exprs.iter_enumerated()
    }

    pub fn without_parens(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }
}

/// The expressions directly in one, without those in type names.
pub fn operands(ast: &Ast, expr: ExprId) -> SmallVec<[ExprId; 4]> {
    use ExprKind::*;
    match ast[expr].kind {
        Paren(a)
        | Unary(_, a)
        | Member { base: a, .. }
        | Cast(_, a)
        | CompoundLiteral(_, a)
        | Designated(_, a)
        | Query(_, a) => smallvec![a],
        Binary(_, a, b) | Assign(_, a, b) | Comma(a, b) | Index(a, b) => smallvec![a, b],
        Conditional { condition, then, otherwise } if condition == then => {
            smallvec![then, otherwise]
        }
        Conditional { condition, then, otherwise } => smallvec![condition, then, otherwise],
        Call(first, list) | Generic(first, list) => {
            [first].iter().chain(&ast[list]).copied().collect()
        }
        VectorLiteral(_, list) | InitList(list) => ast[list].into(),
        _ => SmallVec::new(),
    }
}

/// What stands at program scope.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    /// A declaration, a static assertion, an `asm`, a stray `;` or an error.
    Statement(StmtId),
    /// A function definition. `header` has one declarator. `braces` is parsed later, into `body`.
    Function { header: DeclarationId, braces: TokenRange, body: Option<StmtId> },
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: TokenRange,
}

/// An operator's token is the one after its left operand.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    /// Any identifier, `true`, `false` and `__func__` included.
    Name(Symbol),
    Number(Symbol),
    Char(Symbol),
    /// One or more adjacent string tokens.
    String,
    Paren(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// GNU's `a ?: b` has the same id for `condition` and `then`.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Call(ExprId, ExprList),
    Index(ExprId, ExprId),
    /// A member or a swizzle. The name is the range's last token.
    Member {
        base: ExprId,
        name: Symbol,
        arrow: bool,
    },
    /// A type name is a declaration with one nameless declarator.
    Cast(DeclarationId, ExprId),
    /// `(float4)(a, b)`, also with a single operand. It binds as a postfix expression.
    VectorLiteral(DeclarationId, ExprList),
    /// The expression is an `InitList`.
    CompoundLiteral(DeclarationId, ExprId),
    InitList(ExprList),
    /// `.a[2] = value` in an `InitList`. The list holds the `*Designator` nodes.
    Designated(ExprList, ExprId),
    FieldDesignator(Symbol),
    /// `[i]`, or GNU's `[i ... j]`. For the former both ids are the same.
    IndexDesignator(ExprId, ExprId),
    /// The operand is a `Type` node or an expression.
    Query(Query, ExprId),
    /// A type name where an operand may be one: in a `Query`, `typeof`, `_Alignas`, `_Generic`,
    /// an attribute's arguments, and a `Call` of `__builtin_astype` and its kind.
    Type(DeclarationId),
    /// `_Generic(e, ...)`. The list alternates a `Type` (or `Default`) and its expression.
    Generic(ExprId, ExprList),
    Default,
    /// GNU's `&&label`. The name is the range's last token.
    LabelAddress(Symbol),
    /// GNU's `({ ... })`.
    Statements(StmtId),
    /// `^int (int x) { ... }`. The declaration has one nameless declarator, whose last `Derived` is
    /// a `Function` (with no parameters if none were written). Its specifiers may be empty.
    Block(DeclarationId, StmtId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Sizeof,
    Alignof,
    VecStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Deref,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl UnaryOp {
    /// `++` or `--`.
    pub fn is_step(self) -> bool {
        use UnaryOp::*;
        matches!(self, PreIncrement | PreDecrement | PostIncrement | PostDecrement)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// `&&` or `||`.
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    /// `<`, `>`, `<=` or `>=`.
    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
    }

    pub fn is_comparison(self) -> bool {
        self.is_ordering() || matches!(self, Self::Equal | Self::NotEqual)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub range: TokenRange,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Error,
    Empty,
    Expr(ExprId),
    Declaration(DeclarationId),
    Compound(StmtList),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    /// `init` is an `Empty`, `Expr`, `Declaration` or `StaticAssert` statement.
    For {
        init: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    /// `high` is set for GNU's `case low ... high:`. A label before `}` has an `Empty` body.
    Case {
        low: ExprId,
        high: Option<ExprId>,
        body: StmtId,
    },
    Default(StmtId),
    Labeled(Name, StmtId),
    Goto(Name),
    /// GNU's `goto *address;`.
    ComputedGoto(ExprId),
    /// GNU's `__label__ a, b;`. The names are every other token after the first.
    LocalLabels,
    Break,
    Continue,
    Return(Option<ExprId>),
    Asm {
        outputs: ExprList,
        inputs: ExprList,
    },
    /// The range starts at the pragma. The parser has checked that `body` is a loop.
    Unroll {
        count: Option<ExprId>,
        body: StmtId,
    },
    /// The declaration holds only the attributes, as specifiers.
    Attributed(DeclarationId, StmtId),
    StaticAssert {
        condition: ExprId,
        message: Option<ExprId>,
    },
}

impl StmtKind {
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For { .. } | Self::While { .. } | Self::DoWhile { .. })
    }
}

/// Also a parameter or a type name (one declarator each), and a group of struct members.
#[derive(Debug)]
pub struct Declaration {
    /// In source order. The parser does not judge their combination, nor that one names a type.
    pub specifiers: Vec<Specifier>,
    pub declarators: Vec<Declarator>,
    /// Includes the `;`, if there is one.
    pub range: TokenRange,
}

#[derive(Debug)]
pub struct Specifier {
    pub kind: SpecifierKind,
    /// The first token.
    pub token: TokenId,
}

#[derive(Debug)]
pub enum SpecifierKind {
    Storage(Storage),
    Inline,
    Kernel,
    Noreturn,
    Qualifier(Qualifiers),
    Space(Space),
    Access(Access),
    Pipe,
    Word(TypeWord),
    /// A typedef or builtin type (`uint`, `float4`, `image2d_t`), or an undeclared name that
    /// stands where a type must. The type checker reports the last.
    Name(Symbol),
    Record(Box<RecordSpecifier>),
    Enum(Box<EnumSpecifier>),
    /// The operand is a `Type` node or an expression.
    Typeof(ExprId),
    Alignas(ExprId),
    Attribute(Attribute),
    /// A reported fault that leaves the type unknown.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeWord {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    Signed,
    Unsigned,
    /// `_Complex` or `_Imaginary`.
    Complex,
    /// A compiler's own type that cllint does not follow, such as `__auto_type` or `_Float16`.
    Foreign,
}

#[derive(Debug)]
pub struct RecordSpecifier {
    pub is_union: bool,
    pub name: Option<Name>,
    /// `Declaration`, `StaticAssert`, `Empty` and `Error` statements.
    pub members: Option<StmtList>,
    /// Those after the keyword and after the closing brace.
    pub attributes: Vec<Attribute>,
    pub range: TokenRange,
}

#[derive(Debug)]
pub struct EnumSpecifier {
    pub name: Option<Name>,
    /// The type name in `enum e : uchar`.
    pub underlying: Option<DeclarationId>,
    pub enumerators: Option<Vec<(Name, Option<ExprId>)>>,
    pub attributes: Vec<Attribute>,
    pub range: TokenRange,
}

/// One entry of `__attribute__((...))`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Name,
    pub arguments: ExprList,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the specifiers' type: `*a[3]` is pointer, then array.
    pub derived: Vec<Derived>,
    /// Those anywhere inside or after the declarator.
    pub attributes: Vec<Attribute>,
    pub bit_width: Option<ExprId>,
    pub initializer: Option<ExprId>,
    /// Without the initializer. For an empty declarator, the specifiers' last token.
    pub range: TokenRange,
}

#[derive(Debug)]
pub struct Derived {
    pub kind: DerivedKind,
    /// The `*`, `^`, `[` or `(`.
    pub token: TokenId,
}

#[derive(Debug)]
pub enum DerivedKind {
    /// With the qualifiers that follow the `*`.
    Pointer(Vec<Specifier>),
    Block(Vec<Specifier>),
    /// `qualifiers` (and `static`) stand inside the brackets. `[*]` has an `Error` length.
    Array {
        length: Option<ExprId>,
        qualifiers: Vec<Specifier>,
    },
    /// `(void)` is one parameter of type `void`.
    Function {
        parameters: Vec<DeclarationId>,
        variadic: bool,
    },
}
