//! The form that every host language is lowered to. All that it cannot say is `Opaque`.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use cllint_base::source::SourceFile;

use crate::languages::Family;
pub use crate::text::Span;
use crate::text::Text;

pub type Name = Rc<str>;

/// The type of a Python number that is not NumPy's.
pub const PLAIN: &str = "Python number";

/// One host file.
pub struct Module {
    pub file: Arc<SourceFile>,
    pub family: Family,
    /// Whether it was asked for, and not only included or imported.
    pub is_given: bool,
    pub functions: Vec<Rc<Function>>,
    pub classes: Vec<Class>,
    pub globals: Vec<Variable>,
    pub aliases: Vec<(Name, Type)>,
    /// Python's statements outside any function.
    pub body: Option<Rc<Function>>,
    pub imports: Vec<Import>,
    /// The modules that it includes, directly or not.
    pub included: Vec<usize>,
    /// In the order of their places.
    pub literals: Vec<Rc<Literal>>,
    /// Where one branch of an `#if` was taken, though its condition is not known.
    pub guesses: Vec<Span>,
    /// The code that does not parse.
    pub broken: Vec<Span>,
    /// Why nothing of it is here.
    pub unparsed: Option<String>,
    /// Whether `cl::Program(text, true)` builds with `-cl-std=CL2.0`.
    pub builds_as_2_0: bool,
}

impl Module {
    pub fn new(file: Arc<SourceFile>, family: Family, is_given: bool) -> Self {
        Self {
            file,
            family,
            is_given,
            functions: Vec::new(),
            classes: Vec::new(),
            globals: Vec::new(),
            aliases: Vec::new(),
            body: None,
            imports: Vec::new(),
            included: Vec::new(),
            literals: Vec::new(),
            guesses: Vec::new(),
            broken: Vec::new(),
            unparsed: None,
            builds_as_2_0: false,
        }
    }

    pub fn give_up(&mut self) {
        self.unparsed = Some("the file is too large or too broken to parse".to_owned());
    }
}

pub struct Import {
    /// `*` for all of a module's names.
    pub alias: Name,
    /// Such as `a.b`, of `import a.b as c` or `from a import b`.
    pub path: Name,
    /// The module of the project that `path` names, or that holds `member`.
    pub module: Option<usize>,
    pub member: Option<Name>,
}

pub struct Function {
    pub name: Name,
    /// The class or namespace.
    pub owner: Option<Name>,
    pub parameters: Vec<Variable>,
    /// The parameters that take the other arguments, by position and by keyword.
    pub rest: Option<Name>,
    pub other_keywords: Option<Name>,
    pub generics: Vec<Name>,
    /// How many of them belong to the class or function around it, so that no call sets them.
    pub outer_generics: usize,
    pub result: Option<Type>,
    pub body: Expr,
    pub traits: Traits,
    /// The names that it calls, and the variables and fields that it assigns.
    pub calls: Vec<Name>,
    pub writes: Vec<Name>,
    /// The number of its expressions.
    pub size: usize,
    /// Whether one of its strings may hold a kernel.
    pub has_marks: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// Whether other files cannot name it.
    pub is_private: bool,
    /// Whether its first parameter is the object, as in Python and Rust.
    pub names_self: bool,
    /// Whether it is called by reading it.
    pub is_property: bool,
    pub is_broken: bool,
    /// Whether its caller may assign to the result.
    pub returns_reference: bool,
    /// Whether it is a lambda that captures by value.
    pub copies: bool,
}

#[derive(Default)]
pub struct Class {
    /// The tag, and the `typedef` names that come with it.
    pub names: Vec<Name>,
    pub bases: Vec<Name>,
    pub fields: Vec<Variable>,
    /// `None` if its layout is not that of a plain C struct.
    pub packing: Option<Packing>,
    pub span: Span,
}

#[derive(Clone, Copy, Default)]
pub struct Packing {
    /// The most that a member is aligned to.
    pub limit: Option<u64>,
    /// The least that the whole is aligned to.
    pub alignment: Option<u64>,
}

#[derive(Default)]
pub struct Variable {
    pub name: Name,
    /// The class or namespace of a global.
    pub owner: Option<Name>,
    pub ty: Option<Type>,
    pub value: Option<Expr>,
    pub is_constant: bool,
    pub is_reference: bool,
    /// For a global, that other files cannot name it. For a local, that it outlives the call.
    pub is_static: bool,
    pub alignment: Option<u64>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Type {
    /// With the arguments of a template.
    Named(Name, Vec<Type>),
    Pointer {
        to: Box<Type>,
        is_constant: bool,
    },
    Array(Box<Type>, Option<Rc<Expr>>),
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into(), Vec::new())
    }
}

pub struct Literal {
    pub text: Text,
    pub span: Span,
    /// The places of the word `kernel` in it, which tell it from others through any rewriting.
    pub marks: Vec<Span>,
    /// The options of the `cllint: opencl` comment that stands before it.
    pub marker: OnceCell<String>,
}

impl Literal {
    pub fn new(text: Text, span: Span) -> Rc<Self> {
        let outline = text.outline();
        let marks = regex!(r"kernel\b|KERNEL\b|cllint:").find_iter(&outline);
        let marks = marks.map(|word| text.units[word.start()].span()).collect();
        Rc::new(Self { text, span, marks, marker: OnceCell::new() })
    }

    pub fn may_be_kernel(&self) -> bool {
        !self.marks.is_empty() || self.marker.get().is_some()
    }
}

pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

pub struct Argument {
    pub keyword: Option<Name>,
    /// Whether it stands for all its items, as `*items` and `**keywords` do.
    pub is_spread: bool,
    pub value: Expr,
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Self {
        Self { keyword: None, is_spread: false, value }
    }
}

pub struct Case {
    /// None for `default`.
    pub labels: Vec<Expr>,
    pub body: Expr,
}

/// Statements are expressions too.
pub enum Kind {
    /// Has an unknown value, and may do anything with those of its parts.
    Opaque(Vec<Expr>),
    Null,
    /// With the name of the literal's type.
    Integer(i64, Option<&'static str>),
    Float(f64, Option<&'static str>),
    Text(Rc<Literal>),
    /// The text of a file, as in `#include` within an expression.
    File(Name),
    /// The texts of its parts, joined.
    Concat(Vec<Expr>),
    /// May be qualified, as `a::b`.
    Name(Name),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Type>, Vec<Argument>),
    New(Type, Vec<Argument>),
    /// An array, a tuple or the initializer of a struct.
    List(Vec<Argument>),
    /// Python's tuple, which never changes.
    Tuple(Vec<Argument>),
    Map(Vec<(Expr, Expr)>),
    /// The list of what `Yield` gives within it.
    Collect(Box<Expr>),
    Yield(Box<Expr>),
    Not(Box<Expr>),
    /// Operators applied from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Address(Box<Expr>),
    Dereference(Box<Expr>),
    Cast(Type, Box<Expr>),
    SizeOfType(Type),
    SizeOf(Box<Expr>),
    Assign(Box<Expr>, Option<Operator>, Box<Expr>),
    Step {
        target: Box<Expr>,
        by: i64,
        is_postfix: bool,
    },
    Declare(Box<Variable>),
    /// A member or base in the list before a C++ constructor's body.
    Initialize(Name, Vec<Argument>),
    /// Python's `global` statement.
    Global(Vec<Name>),
    /// Has the value of its last part. Names that it declares end with it.
    Block(Vec<Expr>),
    /// The same, with no scope of its own.
    Sequence(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A case runs on into the next.
    Switch(Box<Expr>, Vec<Case>),
    /// Any one of them.
    Either(Vec<Expr>),
    Loop {
        test: Box<Expr>,
        body: Box<Expr>,
        step: Box<Expr>,
        tests_last: bool,
    },
    Each {
        target: Box<Expr>,
        items: Box<Expr>,
        body: Box<Expr>,
    },
    /// `is_probe` says that a handler goes on without what the body failed to find.
    Try {
        body: Box<Expr>,
        handlers: Vec<Expr>,
        is_probe: bool,
    },
    /// Code that may not run as it is read, or is meant to fail. It gives no finding.
    Doubtful(Box<Expr>),
    Return(Box<Expr>),
    Break,
    Continue,
    /// `throw` and `goto`.
    Leave,
    Label,
    Lambda(Rc<Function>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Operator {
    Add, Subtract, Multiply, Divide, FloorDivide, Remainder, Power,
    ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor, And, Or,
    Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
    Other,
}

impl Operator {
    pub fn spelled(spelling: &str) -> Self {
        match spelling {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "//" => Self::FloorDivide,
            "%" => Self::Remainder,
            "**" => Self::Power,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&&" | "and" => Self::And,
            "||" | "or" => Self::Or,
            "==" | "is" => Self::Equal,
            "!=" | "is not" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => Self::Other,
        }
    }

    /// `None` where the languages differ, as they do in dividing negative numbers.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        let are_natural = left >= 0 && right > 0;
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::FloorDivide if are_natural => Some(left / right),
            Self::Remainder if are_natural => Some(left % right),
            Self::Power => left.checked_pow(right.try_into().ok()?),
            Self::ShiftLeft => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
            Self::ShiftRight => left.checked_shr(right.try_into().ok()?),
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::And => Some((left != 0 && right != 0).into()),
            Self::Or => Some((left != 0 || right != 0).into()),
            Self::Equal => Some((left == right).into()),
            Self::NotEqual => Some((left != right).into()),
            Self::Less => Some((left < right).into()),
            Self::LessOrEqual => Some((left <= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::GreaterOrEqual => Some((left >= right).into()),
            Self::Divide | Self::FloorDivide | Self::Remainder | Self::Other => None,
        }
    }
}

/// The last part of `a::b` or `a.b`.
pub fn last_name(path: &str) -> &str {
    &path[path.bytes().rposition(|it| matches!(it, b':' | b'.')).map_or(0, |at| at + 1)..]
}

/// The part before the last, if there is one.
pub fn qualifier(path: &str) -> Option<&str> {
    path.rsplit([':', '.']).filter(|part| !part.is_empty()).nth(1)
}
