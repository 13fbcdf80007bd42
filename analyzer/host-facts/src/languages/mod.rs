//! What the search needs to know about each host language's syntax tree.

pub mod c;
mod python;
mod rust;
pub mod stringify;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::limits::{BYTES_PER_STEP, PARSER_STEPS, RECOVERY_STEP};
use crate::template::Syntax;
use crate::text::Text;

#[derive(Clone, Copy)]
pub struct Language {
    pub grammar: &'static dyn Grammar,
    /// Whether files with this extension are also used for OpenCL C.
    pub may_be_opencl: bool,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = &*path.extension()?.to_str()?.to_ascii_lowercase();
        let grammar: &dyn Grammar = match extension {
            "py" | "pyw" => &python::Python,
            "rs" => &rust::Rust,
            "c" => &c::C { is_cpp: false },
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "inl" | "ipp" => {
                &c::C { is_cpp: true }
            }
            _ => return None,
        };
        Some(Self { grammar, may_be_opencl: matches!(extension, "c" | "h") })
    }
}

pub trait Grammar: Sync {
    /// `None` if that takes too long.
    fn parse(&self, source: &str) -> Option<Tree>;

    /// How the node makes a string, if it may.
    fn shape<'t>(&self, node: Node<'t>, source: &str) -> Option<StringForm<'t>>;

    /// The text of a node whose shape is a literal.
    fn literal(&self, node: Node<'_>, source: &str) -> Option<Text>;

    /// What else the node means to the search.
    fn role<'t>(&self, node: Node<'t>, source: &str) -> Option<Construct<'t>>;
}

pub enum StringForm<'t> {
    Literal,
    Name,
    /// The same text as another node: parentheses, a cast, `.c_str()`.
    Same(Node<'t>),
    Sum(Vec<Node<'t>>),
    List(Vec<Node<'t>>),
    /// The separator, and the list.
    Join(Node<'t>, Node<'t>),
    Template(Node<'t>, Syntax),
    /// The text, and what in it is replaced.
    Replace(Node<'t>, Node<'t>),
}

pub enum Construct<'t> {
    /// Names that are bound inside it are not seen outside.
    Scope,
    /// Its strings are no program's text.
    Documentation,
    /// Gives a variable a value or, with none, changes it in an unknown way.
    Binding {
        name: Node<'t>,
        value: Option<Node<'t>>,
    },
    /// Adds an item to a list.
    Addition {
        name: Node<'t>,
        item: Node<'t>,
    },
    /// Makes a program from source text. Without `options`, a later `Build` has them.
    Create {
        sources: Vec<Node<'t>>,
        options: Option<Vec<OptionSource<'t>>>,
    },
    Build(Vec<OptionSource<'t>>),
}

#[derive(Clone, Copy)]
pub enum OptionSource<'t> {
    Words(Node<'t>),
    /// A macro's name and value.
    Define(Node<'t>, Node<'t>),
}

fn parse_with(language: impl Into<tree_sitter::Language>, source: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    let steps = Cell::new(0);
    let can_spend = |count| {
        steps.set(steps.get() + count);
        steps.get() <= PARSER_STEPS
    };
    // The lexer searches anew for the end of each unclosed comment, so reading counts too.
    let mut read = |offset: usize, _| {
        let rest = source.get(offset..).filter(|_| can_spend(1)).unwrap_or_default();
        &rest[..rest.len().min(BYTES_PER_STEP)]
    };
    let mut progress = |state: &ParseState| {
        let cost = if state.has_error() { RECOVERY_STEP } else { 1 };
        if can_spend(cost) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| can_spend(0))
}

pub fn spelling<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

/// The named children, without comments.
fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The terms of `a + b + c`. Generated code has thousands, so this does not recurse.
fn terms<'t>(mut node: Node<'t>, operator: &str) -> Option<StringForm<'t>> {
    let mut terms = Vec::new();
    while field(node, "operator").is_some_and(|it| it.kind() == operator)
        && let (Some(left), Some(right)) = (field(node, "left"), field(node, "right"))
    {
        terms.push(right);
        node = left;
    }
    terms.push(node);
    terms.reverse();
    (terms.len() > 1).then_some(StringForm::Sum(terms))
}

/// A call, taken apart.
struct Call<'t, 's> {
    /// All that stands before the arguments.
    path: &'s str,
    /// The last name in `path`.
    name: &'s str,
    /// The object of a method.
    receiver: Option<Node<'t>>,
    arguments: Vec<Node<'t>>,
}

impl<'t, 's> Call<'t, 's> {
    fn of(node: Node<'t>, source: &'s str) -> Option<Self> {
        let function = field(node, "function")?;
        let path = spelling(function, source);
        let is_method = matches!(function.kind(), "attribute" | "field_expression");
        Some(Self {
            path,
            name: path.rsplit(['.', ':', '>', ' ', '\n']).next()?,
            receiver: function.named_child(0).filter(|_| is_method),
            arguments: parts(field(node, "arguments")?),
        })
    }

    fn argument(&self, index: usize) -> Option<Node<'t>> {
        self.arguments.get(index).copied()
    }
}
