//! From a language's syntax tree to the common form. This file has what the languages share.

mod c;
mod c_declarations;
mod java;
mod python;
mod rust;

use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use cllint_base::limits::with_stack;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::ir::{
    Argument, Expr, Function, Kind, Literal, Module, Name, Operator, Span, Traits, Type, Variable,
    last_name,
};
use crate::languages::Family;
use crate::limits::{BYTES_PER_STEP, NESTING, PARSER_STEPS, RECOVERY_STEP};
use crate::preprocess::Expanded;
use crate::text::Text;
use crate::{literal, markers};

/// Fills in the module. C and C++ come with their preprocessed text.
pub fn lower(module: &mut Module, index: usize, mut expanded: Option<Expanded>) {
    let file = module.file.clone();
    let text = match &mut expanded {
        Some(expanded) => std::mem::take(&mut expanded.text),
        None if module.family == Family::Rust => rust::with_macros_as_calls(file.text()),
        None => file.text().to_owned(),
    };
    let language = match module.family {
        Family::C => tree_sitter_c::LANGUAGE,
        Family::Cpp => tree_sitter_cpp::LANGUAGE,
        Family::Python => tree_sitter_python::LANGUAGE,
        Family::Rust => tree_sitter_rust::LANGUAGE,
        Family::Java => tree_sitter_java::LANGUAGE,
    };
    let Some(tree) = parse(language.into(), text.as_bytes()) else {
        return module.give_up();
    };
    let mut lowering = Lowering {
        text: &text,
        source: file.text(),
        file: index as u32,
        expanded,
        module,
        owner: None,
        generics: Vec::new(),
        class_generics: 0,
        is_in_function: false,
        calls: Vec::new(),
        writes: Vec::new(),
        size: 0,
        depth: 0,
    };
    let root = tree.root_node();
    match lowering.module.family {
        Family::C | Family::Cpp => lowering.c_items(root),
        Family::Python => lowering.python_module(root),
        Family::Rust => lowering.rust_items(root),
        Family::Java => lowering.java_items(root),
    }
    if let Some(expanded) = lowering.expanded {
        (module.included, module.guesses) = (expanded.included, expanded.guesses);
        module.builds_as_2_0 = expanded.builds_as_2_0;
    }
    module.literals.sort_by_key(|literal| literal.span);
    markers::attach(module, index as u32);
}

/// `None` if that takes too long.
fn parse(language: tree_sitter::Language, source: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language).ok()?;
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

struct Lowering<'a> {
    /// What was parsed.
    text: &'a str,
    /// The host file.
    source: &'a str,
    file: u32,
    expanded: Option<Expanded>,
    module: &'a mut Module,
    /// The class or namespace around this node, and the type parameters.
    owner: Option<Name>,
    generics: Vec<Name>,
    /// How many of those are the class's.
    class_generics: usize,
    is_in_function: bool,
    /// For the function that is being lowered.
    calls: Vec<Name>,
    writes: Vec<Name>,
    size: usize,
    depth: usize,
}

/// A function but for its body.
#[derive(Default)]
struct Head {
    name: Name,
    owner: Option<Name>,
    parameters: Vec<Variable>,
    rest: Option<Name>,
    other_keywords: Option<Name>,
    outer_generics: usize,
    result: Option<Type>,
    traits: Traits,
}

impl<'a> Lowering<'a> {
    fn spelling(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn name(&self, node: Node<'_>, name: &str) -> Option<Name> {
        Some(self.spelling(field(node, name)?).into())
    }

    fn span(&self, node: Node<'_>) -> Span {
        self.span_of(node.byte_range())
    }

    fn span_of(&self, range: Range<usize>) -> Span {
        match &self.expanded {
            Some(expanded) => expanded.span(range),
            None => Span { file: self.file, start: range.start as u32, end: range.end as u32 },
        }
    }

    fn at(&self, node: Node<'_>, kind: Kind) -> Expr {
        Expr { kind, span: self.span(node) }
    }

    /// Runs `work` one level deeper, unless that is too deep.
    fn nested<T>(
        &mut self,
        node: Node<'_>,
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.depth >= NESTING {
            self.module.broken.push(self.span(node));
            return None;
        }
        self.depth += 1;
        let result = with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    fn expr(&mut self, node: Node<'_>) -> Expr {
        self.size += 1;
        let kind = self.nested(node, |this| {
            let kind = match this.module.family {
                Family::C | Family::Cpp => this.c(node),
                Family::Python => this.python(node),
                Family::Rust => this.rust(node),
                Family::Java => this.java(node),
            };
            Some(kind.unwrap_or_else(|| Kind::Opaque(this.all(node))))
        });
        self.at(node, kind.unwrap_or(Kind::Opaque(Vec::new())))
    }

    fn all(&mut self, node: Node<'_>) -> Vec<Expr> {
        parts(node).into_iter().map(|part| self.expr(part)).collect()
    }

    fn part(&mut self, node: Node<'_>, name: &str) -> Option<Box<Expr>> {
        Some(Box::new(self.expr(field(node, name)?)))
    }

    /// The part, or an expression that does nothing.
    fn optional(&mut self, node: Node<'_>, name: &str) -> Box<Expr> {
        self.part(node, name).unwrap_or_else(|| self.nothing(node))
    }

    fn nothing(&self, node: Node<'_>) -> Box<Expr> {
        Box::new(self.at(node, Kind::Opaque(Vec::new())))
    }

    fn last(&mut self, node: Node<'_>) -> Option<Box<Expr>> {
        Some(Box::new(self.expr(*parts(node).last()?)))
    }

    fn arguments(&mut self, list: Node<'_>) -> Vec<Argument> {
        self.all(list).into_iter().map(Argument::from).collect()
    }

    fn call(&mut self, callee: Expr, types: Vec<Type>, arguments: Vec<Argument>) -> Kind {
        if let Kind::Name(name) | Kind::Field(_, name) = &callee.kind {
            self.calls.push(last_name(name).into());
            // Methods and functions that change a string or a list in place.
            let changes = regex!(r"^(append|push|emplace|insert|extend|update|assign|add|put)");
            match (&callee.kind, arguments.first()) {
                (Kind::Field(object, _), _) if changes.is_match(name.as_bytes()) => {
                    self.note_write(object)
                }
                (_, Some(first))
                    if regex!("printf|cat$|cpy$|read|gets").is_match(name.as_bytes()) =>
                {
                    self.note_write(&first.value)
                }
                _ => {}
            }
        }
        Kind::Call(Box::new(callee), types, arguments)
    }

    fn new_object(&mut self, ty: Type, arguments: Vec<Argument>) -> Kind {
        if let Type::Named(name, _) = &ty {
            self.calls.push(last_name(name).into());
        }
        Kind::New(ty, arguments)
    }

    fn note_write(&mut self, mut target: &Expr) {
        while let Kind::Index(inner, _) = &target.kind {
            target = inner;
        }
        if let Kind::Name(name) | Kind::Field(_, name) = &target.kind {
            self.writes.push(last_name(name).into());
        }
    }

    /// `left = right`, or `left += right` and the like.
    fn assignment(&mut self, node: Node<'_>) -> Option<Kind> {
        let operator = field(node, "operator").map(|it| self.spelling(it).trim_end_matches('='));
        let operator = operator.filter(|it| !it.is_empty()).map(Operator::spelled);
        let (value, target) = (self.part(node, "right")?, self.part(node, "left")?);
        self.note_write(&target);
        Some(Kind::Assign(target, operator, value))
    }

    /// `++x` or `x--`.
    fn step(&mut self, node: Node<'_>) -> Option<Kind> {
        let (text, target) = (self.spelling(node), self.last(node)?);
        let is_postfix = text.ends_with("++") || text.ends_with("--");
        let by = if text.ends_with("++") || text.starts_with("++") { 1 } else { -1 };
        self.note_write(&target);
        Some(Kind::Step { target, by, is_postfix })
    }

    /// Generated code has sums of thousands of terms, so this does not recurse to the left.
    fn chain(&mut self, whole: Node<'_>) -> Option<Kind> {
        let (mut node, mut rest) = (whole, Vec::new());
        while node.kind_id() == whole.kind_id() {
            rest.push((self.spelling(field(node, "operator")?), field(node, "right")?));
            node = field(node, "left")?;
        }
        let first = Box::new(self.expr(node));
        let rest =
            rest.into_iter().rev().map(|(sign, it)| (Operator::spelled(sign), self.expr(it)));
        let rest = Vec::from_iter(rest);
        // Streams: `text << part` and `input >> variable`.
        for (operator, operand) in &rest {
            match operator {
                Operator::ShiftLeft => self.note_write(&first),
                Operator::ShiftRight => self.note_write(operand),
                _ => {}
            }
        }
        Some(Kind::Chain(first, rest))
    }

    fn unary(&mut self, node: Node<'_>) -> Option<Kind> {
        let operand = self.last(node)?;
        Some(match (self.spelling(node.child(0)?), &operand.kind) {
            ("!" | "not", _) => Kind::Not(operand),
            ("*", _) => Kind::Dereference(operand),
            ("&", _) => {
                self.note_write(&operand);
                Kind::Address(operand)
            }
            ("-", &Kind::Integer(value, ty)) => Kind::Integer(value.wrapping_neg(), ty),
            ("-", &Kind::Float(value, ty)) => Kind::Float(-value, ty),
            _ => Kind::Opaque(vec![*operand]),
        })
    }

    fn conditional(&mut self, node: Node<'_>) -> Option<Kind> {
        let test = self.part(node, "condition")?;
        Some(Kind::If(test, self.optional(node, "consequence"), self.optional(node, "alternative")))
    }

    fn while_loop(&mut self, node: Node<'_>, tests_last: bool) -> Option<Kind> {
        let (test, body) = (self.optional(node, "condition"), self.part(node, "body")?);
        Some(Kind::Loop { test, body, step: self.nothing(node), tests_last })
    }

    fn for_loop(&mut self, node: Node<'_>, start: &str) -> Option<Kind> {
        let mut all = |name| Vec::from_iter(fields(node, name).into_iter().map(|it| self.expr(it)));
        let (mut block, step) = (all(start), Kind::Sequence(all("update")));
        let (test, body) = (self.optional(node, "condition"), self.part(node, "body")?);
        let step = Box::new(self.at(node, step));
        block.push(self.at(node, Kind::Loop { test, body, step, tests_last: false }));
        Some(Kind::Block(block))
    }

    /// A number of C, C++ or Java, whose suffix gives its type.
    fn number(&self, node: Node<'_>) -> Kind {
        let text = self.spelling(node).to_ascii_lowercase().replace(' ', "");
        let (sign, digits) = text.strip_prefix('-').map_or((1, &*text), |rest| (-1, rest));
        if let Some(value) = literal::integer(digits) {
            let ty = match (text.contains('u'), text.matches('l').count()) {
                _ if text.contains('z') => None,
                (false, 0) if i32::try_from(value).is_ok() => Some("int"),
                (true, 0) if u32::try_from(value).is_ok() => Some("unsigned"),
                (_, 0) => None,
                (_, 1) => Some("long"),
                _ => Some("long long"),
            };
            return Kind::Integer(sign * value, ty);
        }
        let ty = if text.ends_with('f') { "float" } else { "double" };
        let value = text.trim_end_matches(['f', 'd']).parse();
        value.map_or(Kind::Opaque(Vec::new()), |value| Kind::Float(value, Some(ty)))
    }

    fn literal(&mut self, text: Text, span: Span) -> Kind {
        let literal = Literal::new(text, span);
        self.module.literals.push(literal.clone());
        Kind::Text(literal)
    }

    fn function(
        &mut self,
        node: Node<'_>,
        mut head: Head,
        body: impl FnOnce(&mut Self) -> Kind,
    ) -> Rc<Function> {
        let (calls, writes, size) = (self.calls.len(), self.writes.len(), self.size);
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        let (broken, literals) = (self.module.broken.len(), self.module.literals.len());
        let body = body(self);
        self.is_in_function = was_in_function;
        if field(node, "body").unwrap_or(node).has_error() {
            self.module.broken.push(self.span(node));
        }
        head.traits.is_broken = self.module.broken.len() > broken;
        let distinct = |names: &[Name]| {
            let mut names = names.to_vec();
            names.sort_unstable();
            names.dedup();
            names
        };
        Rc::new(Function {
            name: head.name,
            owner: head.owner,
            parameters: head.parameters,
            rest: head.rest,
            other_keywords: head.other_keywords,
            generics: self.generics.clone(),
            outer_generics: head.outer_generics,
            result: head.result,
            body: self.at(node, body),
            traits: head.traits,
            calls: distinct(&self.calls[calls..]),
            writes: distinct(&self.writes[writes..]),
            size: self.size - size,
            has_marks: self.module.literals[literals..].iter().any(|it| !it.marks.is_empty()),
        })
    }

    /// Keeps code that stands where none should, for its strings and the handles that it names.
    fn stray(&mut self, node: Node<'_>) {
        let mut function = self.function(node, Head::default(), |this| this.expr(node).kind);
        if let Some(function) = Rc::get_mut(&mut function) {
            function.traits.is_broken = true;
        }
        self.module.functions.push(function);
    }

    /// Lowers the members of a class or namespace.
    fn within<T>(&mut self, owner: Option<Name>, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, generics) = (std::mem::replace(&mut self.owner, owner), self.generics.len());
        let was_in_function = std::mem::take(&mut self.is_in_function);
        let result = work(self);
        (self.owner, self.is_in_function) = (outer, was_in_function);
        self.generics.truncate(generics);
        result
    }
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The named children, without comments.
fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    let is_code = |child: &Node<'_>| !child.is_extra() || child.is_error();
    node.named_children(&mut node.walk()).filter(is_code).collect()
}
