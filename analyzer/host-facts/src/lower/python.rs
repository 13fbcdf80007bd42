//! Python.

use std::rc::Rc;

use tree_sitter::Node;

use super::{Head, Lowering, field, fields, parts};
use crate::ir::{Argument, Class, Expr, Function, Import, Kind, Name, Operator, PLAIN, Variable};
use crate::literal::{self, Dialect};
use crate::template::{self, Syntax};
use crate::text::Quoting;

impl Lowering<'_> {
    pub(super) fn python_module(&mut self, root: Node<'_>) {
        let body = self.function(root, Head::default(), |this| {
            this.is_in_function = false;
            Kind::Sequence(this.all(root))
        });
        self.module.body = Some(body);
    }

    pub(super) fn python(&mut self, node: Node<'_>) -> Option<Kind> {
        let done = Kind::Sequence(Vec::new());
        Some(match node.kind() {
            "identifier" => Kind::Name(self.spelling(node).into()),
            "integer" => Kind::Integer(literal::integer(self.spelling(node))?, Some(PLAIN)),
            "float" => Kind::Float(self.spelling(node).parse().ok()?, Some(PLAIN)),
            "true" | "false" => Kind::Integer((node.kind() == "true").into(), Some("bool")),
            "none" => Kind::Null,
            "string" => self.python_string(node)?,
            "concatenated_string" => Kind::Concat(self.all(node)),
            "parenthesized_expression" | "await" | "as_pattern_target" => self.last(node)?.kind,
            "expression_statement" if node.named_child(0)?.kind() == "string" => done,
            "block" | "expression_statement" | "print_statement" => Kind::Sequence(self.all(node)),
            "else_clause" | "finally_clause" => self.last(node)?.kind,
            "list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
                Kind::List(self.python_arguments(node))
            }
            "tuple" | "expression_list" => Kind::Tuple(self.python_arguments(node)),
            "dictionary" => {
                let entry = |pair: Node<'_>| match pair.kind() {
                    "pair" => (*self.optional(pair, "key"), *self.optional(pair, "value")),
                    _ => (*self.nothing(pair), self.expr(pair)),
                };
                Kind::Map(parts(node).into_iter().map(entry).collect())
            }
            "list_comprehension" | "generator_expression" => {
                let item = self.part(node, "body")?;
                Kind::Collect(Box::new(self.python_clauses(node, Kind::Yield(item))?))
            }
            "dictionary_comprehension" => {
                let pair = field(node, "body")?;
                let name = |this: &Self| Box::new(this.at(node, Kind::Name("<dict>".into())));
                let slot = Kind::Index(name(self), self.part(pair, "key")?);
                let set =
                    Kind::Assign(Box::new(self.at(pair, slot)), None, self.part(pair, "value")?);
                let empty = Box::new(self.at(node, Kind::Map(Vec::new())));
                let start = self.at(node, Kind::Assign(name(self), None, empty));
                Kind::Sequence(vec![start, self.python_clauses(node, set)?, *name(self)])
            }
            "binary_operator" | "boolean_operator" => self.chain(node)?,
            "comparison_operator" => match parts(node)[..] {
                [left, right] => {
                    let sign = self.text.get(left.end_byte()..right.start_byte())?.trim();
                    let left = Box::new(self.expr(left));
                    Kind::Chain(left, vec![(Operator::spelled(sign), self.expr(right))])
                }
                _ => return None,
            },
            "unary_operator" | "not_operator" => self.unary(node)?,
            "conditional_expression" => {
                let [then, test, otherwise] = <[Expr; 3]>::try_from(self.all(node)).ok()?;
                Kind::If(Box::new(test), Box::new(then), Box::new(otherwise))
            }
            "attribute" => Kind::Field(self.part(node, "object")?, self.name(node, "attribute")?),
            "subscript" if fields(node, "subscript").len() == 1 => {
                Kind::Index(self.part(node, "value")?, self.part(node, "subscript")?)
            }
            "slice" => Kind::Null,
            "call" => {
                let (callee, list) = (self.part(node, "function")?, field(node, "arguments")?);
                let arguments = match list.kind() {
                    "argument_list" => self.python_arguments(list),
                    _ => vec![self.expr(list).into()],
                };
                self.call(*callee, Vec::new(), arguments)
            }
            "assignment" | "augmented_assignment" => self.assignment(node).unwrap_or(done),
            "named_expression" => {
                Kind::Assign(self.part(node, "name")?, None, self.part(node, "value")?)
            }
            "as_pattern" => {
                let value = Box::new(self.expr(node.named_child(0)?));
                Kind::Assign(self.part(node, "alias")?, None, value)
            }
            "with_statement" if self.expects_failure(node) => {
                let inner = Kind::Sequence(self.all(node));
                Kind::Doubtful(Box::new(self.at(node, inner)))
            }
            "delete_statement" => self.python_delete(node.named_child(0)?),
            "with_statement" | "with_clause" | "with_item" => Kind::Sequence(self.all(node)),
            "if_statement" => {
                let mut rest = self.nothing(node);
                for clause in
                    fields(node, "alternative").into_iter().rev().take(crate::limits::NESTING)
                {
                    let kind = match self.part(clause, "condition") {
                        Some(test) => Kind::If(test, self.optional(clause, "consequence"), rest),
                        None => self.expr(clause).kind,
                    };
                    rest = Box::new(self.at(clause, kind));
                }
                Kind::If(self.part(node, "condition")?, self.optional(node, "consequence"), rest)
            }
            "for_statement" | "while_statement" => {
                let repeat = match self.part(node, "left") {
                    Some(target) => Kind::Each {
                        target,
                        items: self.part(node, "right")?,
                        body: self.part(node, "body")?,
                    },
                    None => self.while_loop(node, false)?,
                };
                let otherwise =
                    Kind::Either(vec![*self.optional(node, "alternative"), *self.nothing(node)]);
                Kind::Sequence(vec![self.at(node, repeat), self.at(node, otherwise)])
            }
            "try_statement" => self.python_try(node)?,
            "match_statement" => {
                let cases = parts(field(node, "body")?)
                    .into_iter()
                    .map(|it| *self.optional(it, "consequence"));
                let mut cases = Vec::from_iter(cases);
                cases.push(*self.nothing(node));
                Kind::Either(cases)
            }
            "return_statement" => {
                Kind::Return(self.last(node).unwrap_or_else(|| self.nothing(node)))
            }
            "break_statement" => Kind::Break,
            "continue_statement" => Kind::Continue,
            "raise_statement" => Kind::Leave,
            "pass_statement" | "assert_statement" | "nonlocal_statement" => done,
            "global_statement" => {
                Kind::Global(parts(node).into_iter().map(|it| self.spelling(it).into()).collect())
            }
            "import_statement" | "import_from_statement" => {
                self.python_import(node);
                done
            }
            "lambda" => Kind::Lambda(self.python_function(node, "")),
            "function_definition" | "class_definition" | "decorated_definition" => {
                self.python_definition(node)?
            }
            _ => return None,
        })
    }

    /// As in `with pytest.raises(...)`.
    fn expects_failure(&self, statement: Node<'_>) -> bool {
        let clause = statement.named_child(0).map_or("", |it| self.spelling(it));
        regex!(r"\b(raises|assertRaises\w*|suppress)\(").is_match(clause.as_bytes())
    }

    /// `del items[key]` does what `items.pop()` may.
    fn python_delete(&mut self, targets: Node<'_>) -> Kind {
        let all = if targets.kind() == "subscript" { vec![targets] } else { parts(targets) };
        let each = all.into_iter().filter_map(|target| {
            let pop = Kind::Field(self.part(target, "value")?, "pop".into());
            let call = self.call(self.at(target, pop), Vec::new(), Vec::new());
            Some(self.at(target, call))
        });
        Kind::Sequence(each.collect())
    }

    fn python_string(&mut self, node: Node<'_>) -> Option<Kind> {
        let (open, close) = (node.child(0)?, node.children(&mut node.walk()).last()?);
        let opening = self.spelling(open).to_ascii_lowercase();
        let quoting = Quoting {
            quote: *opening.as_bytes().last()?,
            has_escapes: !opening.contains('r'),
            is_multiline: opening.ends_with("\"\"\"") || opening.ends_with("'''"),
            ..Quoting::default()
        };
        let end = close.end_byte().checked_sub(if quoting.is_multiline { 3 } else { 1 })?;
        let (mut pieces, mut start) = (Vec::new(), open.end_byte());
        let holes = parts(node).into_iter().filter(|it| it.kind() == "interpolation");
        for hole in holes.map(Some).chain([None]) {
            let span = self.span_of(start..hole.map_or(end, |it| it.start_byte()).max(start));
            let mut text = literal::read(self.source, span, quoting, Dialect::Python);
            if opening.contains('f') {
                template::apply(&mut text, Syntax::Braces);
            }
            let kind = self.literal(text, span);
            pieces.push(Expr { kind, span });
            let Some(hole) = hole else { break };
            let value = self.part(hole, "expression")?;
            let format = field(hole, "format_specifier").map(|it| self.spelling(it));
            let is_plain = matches!(format, None | Some(":d" | ":s"))
                && field(hole, "type_conversion").is_none();
            let shown =
                if is_plain { Kind::Sequence(vec![*value]) } else { Kind::Opaque(vec![*value]) };
            pieces.push(self.at(hole, shown));
            start = hole.end_byte();
        }
        Some(if pieces.len() == 1 { pieces.pop()?.kind } else { Kind::Concat(pieces) })
    }

    fn python_arguments(&mut self, list: Node<'_>) -> Vec<Argument> {
        let argument = |node: Node<'_>| {
            let (keyword, is_spread) = match node.kind() {
                "keyword_argument" => (self.name(node, "name"), false),
                "list_splat" | "list_splat_pattern" => (None, true),
                "dictionary_splat" => (Some("".into()), true),
                _ => return self.expr(node).into(),
            };
            Argument {
                keyword,
                is_spread,
                value: *self.last(node).unwrap_or_else(|| self.nothing(node)),
            }
        };
        parts(list).into_iter().map(argument).collect()
    }

    /// The loops and tests of a comprehension, around `inner`.
    fn python_clauses(&mut self, node: Node<'_>, inner: Kind) -> Option<Expr> {
        let mut inner = self.at(node, inner);
        for clause in parts(node).into_iter().skip(1).take(crate::limits::DEPTH).rev() {
            let body = Box::new(inner);
            let kind = match self.part(clause, "left") {
                Some(mut target) => {
                    declare_all(&mut target);
                    let each = Kind::Each { target, items: self.part(clause, "right")?, body };
                    Kind::Block(vec![self.at(clause, each)])
                }
                None => Kind::If(self.last(clause)?, body, self.nothing(clause)),
            };
            inner = self.at(clause, kind);
        }
        Some(inner)
    }

    fn python_try(&mut self, node: Node<'_>) -> Option<Kind> {
        let (mut body, mut handlers, mut last) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_probe = false;
        for part in parts(node) {
            match part.kind() {
                "block" | "else_clause" => body.push(self.expr(part)),
                "finally_clause" => last.push(self.expr(part)),
                _ => {
                    let caught = self.spelling(part).split(':').next().unwrap_or_default();
                    let is_short = field(node, "body")?.named_child_count() == 1;
                    is_probe |= caught.contains("AttributeError")
                        || is_short && !self.spelling(part).contains("raise");
                    handlers.push(*self.last(part)?);
                }
            }
        }
        let body = Box::new(self.at(node, Kind::Sequence(body)));
        last.insert(0, self.at(node, Kind::Try { body, handlers, is_probe }));
        Some(Kind::Sequence(last))
    }

    fn python_import(&mut self, node: Node<'_>) {
        let from = self.name(node, "module_name");
        let import = |alias: &str, path: &str, member: Option<&str>| Import {
            alias: alias.into(),
            path: path.into(),
            module: None,
            member: member.map(Name::from),
        };
        for name in fields(node, "name") {
            let (path, alias) =
                (self.spelling(field(name, "name").unwrap_or(name)), self.name(name, "alias"));
            let first = path.split('.').next().unwrap_or(path);
            self.module.imports.push(match (&from, alias) {
                (Some(from), alias) => import(alias.as_deref().unwrap_or(path), from, Some(path)),
                (None, Some(alias)) => import(&alias, path, None),
                (None, None) => import(first, first, None),
            });
        }
        if let Some(from) = from.filter(|_| self.spelling(node).ends_with('*')) {
            self.module.imports.push(import("*", &from, None));
        }
    }

    fn python_definition(&mut self, whole: Node<'_>) -> Option<Kind> {
        let node = field(whole, "definition").unwrap_or(whole);
        let decorators = self.text.get(whole.start_byte()..node.start_byte())?;
        let name = self.name(node, "name")?;
        if node.kind() == "class_definition" {
            self.python_class(node, name);
        } else if self.is_in_function {
            let function = self.python_function(node, decorators);
            let (target, value) =
                (self.at(node, Kind::Name(name)), self.at(node, Kind::Lambda(function)));
            return Some(Kind::Assign(Box::new(target), None, Box::new(value)));
        } else {
            let function = self.python_function(node, decorators);
            self.module.functions.push(function);
        }
        Some(Kind::Sequence(Vec::new()))
    }

    fn python_class(&mut self, node: Node<'_>, name: Name) {
        let bases = field(node, "superclasses").map(parts).unwrap_or_default();
        let bases = bases.into_iter().map(|it| self.spelling(it).into()).collect();
        let mut class =
            Class { names: vec![name.clone()], bases, span: self.span(node), ..Class::default() };
        self.within(Some(name), |this| {
            for statement in field(node, "body").map(parts).unwrap_or_default() {
                let assignment = statement.named_child(0).filter(|it| it.kind() == "assignment");
                if let Some(assignment) =
                    assignment.or(Some(statement).filter(|it| it.kind() == "assignment"))
                {
                    class.fields.push(Variable {
                        name: this.name(assignment, "left").unwrap_or_default(),
                        value: this.part(assignment, "right").map(|it| *it),
                        span: this.span(assignment),
                        ..Variable::default()
                    });
                } else {
                    this.expr(statement);
                }
            }
        });
        self.module.classes.push(class);
    }

    fn python_function(&mut self, node: Node<'_>, decorators: &str) -> Rc<Function> {
        let owner = self.owner.clone().filter(|_| !self.is_in_function && node.kind() != "lambda");
        let mut head =
            Head { name: self.name(node, "name").unwrap_or_default(), ..Head::default() };
        head.traits.names_self = owner.is_some() && !decorators.contains("staticmethod");
        head.traits.is_property = decorators.contains("property");
        if decorators.contains(".setter") {
            head.name = "".into();
        }
        head.owner = owner;
        for parameter in field(node, "parameters").map(parts).unwrap_or_default() {
            let name = field(parameter, "name").or(parameter.named_child(0)).unwrap_or(parameter);
            let name = Name::from(self.spelling(name).trim_start_matches('*'));
            match self.spelling(parameter) {
                "*" | "/" => {}
                text if text.starts_with("**") => head.other_keywords = Some(name),
                text if text.starts_with('*') => head.rest = Some(name),
                _ => {
                    let value = self.part(parameter, "value").map(|it| *it);
                    head.parameters.push(Variable {
                        name,
                        value,
                        span: self.span(parameter),
                        ..Variable::default()
                    });
                }
            }
        }
        self.function(node, head, |this| match node.kind() {
            "lambda" => Kind::Return(this.optional(node, "body")),
            _ => this.optional(node, "body").kind,
        })
    }
}

/// Makes the names of a pattern new variables, as those of a comprehension are.
fn declare_all(pattern: &mut Expr) {
    match &mut pattern.kind {
        Kind::Name(name) => {
            let variable =
                Variable { name: name.clone(), span: pattern.span, ..Variable::default() };
            pattern.kind = Kind::Declare(Box::new(variable));
        }
        Kind::List(parts) => parts.iter_mut().for_each(|it| declare_all(&mut it.value)),
        _ => {}
    }
}
