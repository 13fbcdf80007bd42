//! The statements and expressions of C and C++.

use tree_sitter::Node;

use super::{Head, Lowering, field, parts};
use crate::ir::{Argument, Case, Expr, Kind, Type, Variable};

impl Lowering<'_> {
    pub(super) fn c(&mut self, node: Node<'_>) -> Option<Kind> {
        Some(match node.kind() {
            "identifier"
            | "qualified_identifier"
            | "template_function"
            | "type_identifier"
            | "this" => Kind::Name(self.c_path(node).0.into()),
            "number_literal" => self.number(node),
            "true" | "false" => Kind::Integer((node.kind() == "true").into(), Some("bool")),
            "null" | "nullptr" => Kind::Null,
            "char_literal" => match self.spelling(node) {
                "'\\0'" => Kind::Integer(0, None),
                "' '" => self.c_blank(node, " "),
                "'\\n'" => self.c_blank(node, "\n"),
                _ => Kind::Opaque(Vec::new()),
            },
            "string_literal" => {
                let string = self.expanded.as_mut()?.strings.remove(&node.start_byte())?;
                if let Kind::Text(literal) = &string {
                    self.module.literals.push(literal.clone());
                }
                string
            }
            "concatenated_string" => Kind::Concat(self.all(node)),
            "parenthesized_expression" | "else_clause" | "init_statement" => self.last(node)?.kind,
            "expression_statement" | "comma_expression" | "condition_clause" => {
                Kind::Sequence(self.all(node))
            }
            "compound_statement" => Kind::Block(self.all(node)),
            "binary_expression" => self.chain(node)?,
            "unary_expression" | "pointer_expression" => self.unary(node)?,
            "update_expression" => self.step(node)?,
            "assignment_expression" => self.assignment(node)?,
            "conditional_expression" | "if_statement" => self.conditional(node)?,
            "cast_expression" => {
                Kind::Cast(self.c_descriptor(field(node, "type")?), self.part(node, "value")?)
            }
            "sizeof_expression" => match field(node, "type") {
                Some(ty) => Kind::SizeOfType(self.c_descriptor(ty)),
                None => Kind::SizeOf(self.part(node, "value")?),
            },
            "field_expression" => {
                let name = self.c_path(field(node, "field")?).0;
                Kind::Field(self.part(node, "argument")?, name.into())
            }
            "subscript_expression" => {
                let index = field(node, "index").or_else(|| field(node, "indices")?.named_child(0));
                Kind::Index(self.part(node, "argument")?, Box::new(self.expr(index?)))
            }
            "call_expression" => self.c_call(node)?,
            "new_expression" => {
                let mut ty = self.c_type(field(node, "type")?);
                if let Some(array) = field(node, "declarator") {
                    ty = Type::Array(Box::new(ty), self.part(array, "length").map(Into::into));
                }
                let arguments = field(node, "arguments").map(|it| self.c_items_of(it));
                self.new_object(ty, arguments.unwrap_or_default())
            }
            "compound_literal_expression" => {
                let ty = self.c_descriptor(field(node, "type")?);
                Kind::Cast(ty, self.part(node, "value")?)
            }
            "initializer_list" => Kind::List(self.c_items_of(node)),
            "lambda_expression" => self.c_lambda(node),
            "generic_expression" => {
                let choices = Kind::Opaque(self.all(node));
                Kind::Doubtful(Box::new(self.at(node, choices)))
            }
            "declaration" => Kind::Sequence(self.c_locals(node)?),
            "type_definition"
            | "alias_declaration"
            | "struct_specifier"
            | "class_specifier"
            | "enum_specifier"
            | "function_definition"
            | "using_declaration" => {
                self.c_item(node);
                Kind::Sequence(Vec::new())
            }
            "while_statement" => self.while_loop(node, false)?,
            "do_statement" => self.while_loop(node, true)?,
            "for_statement" => self.for_loop(node, "initializer")?,
            "for_range_loop" => {
                let variable = self.c_variable(node, field(node, "declarator")?);
                let target = Box::new(self.at(node, Kind::Declare(Box::new(variable))));
                let (items, body) = (self.part(node, "right")?, self.part(node, "body")?);
                Kind::Block(vec![self.at(node, Kind::Each { target, items, body })])
            }
            "switch_statement" => {
                let subject = self.part(node, "condition")?;
                let cases = parts(field(node, "body")?).into_iter().map(|it| self.c_case(it));
                Kind::Switch(subject, cases.collect())
            }
            "try_statement" => {
                let body = self.part(node, "body")?;
                let clauses = parts(node).into_iter().filter(|it| it.kind() == "catch_clause");
                let handlers = clauses.map(|it| *self.optional(it, "body")).collect();
                Kind::Try { body, handlers, is_probe: false }
            }
            "preproc_if" | "preproc_elif" | "preproc_else" => {
                let others = [field(node, "condition"), field(node, "alternative")];
                let own = parts(node).into_iter().filter(|it| !others.contains(&Some(*it)));
                let own = Kind::Sequence(own.map(|it| self.expr(it)).collect());
                match node.kind() {
                    "preproc_else" => own,
                    _ => {
                        Kind::Either(vec![self.at(node, own), *self.optional(node, "alternative")])
                    }
                }
            }
            "return_statement" => {
                Kind::Return(self.last(node).unwrap_or_else(|| self.nothing(node)))
            }
            "break_statement" => Kind::Break,
            "continue_statement" => Kind::Continue,
            "throw_statement" | "goto_statement" => Kind::Leave,
            "labeled_statement" => {
                Kind::Sequence(vec![self.at(node, Kind::Label), *self.last(node)?])
            }
            "delete_expression" => Kind::Sequence(Vec::new()),
            _ => return None,
        })
    }

    /// A capture such as `[count = size]` declares a variable around the lambda.
    fn c_lambda(&mut self, node: Node<'_>) -> Kind {
        let mut block = Vec::new();
        let mut head = Head { outer_generics: self.generics.len(), ..Head::default() };
        for capture in field(node, "captures").map(parts).unwrap_or_default() {
            let Some(name) = self.name(capture, "left") else {
                let is_reference = capture.prev_sibling().is_some_and(|it| it.kind() == "&");
                head.traits.copies |=
                    !is_reference && !matches!(self.spelling(capture), "&" | "this");
                continue;
            };
            let variable = Variable {
                name,
                value: self.part(capture, "right").map(|it| *it),
                is_reference: self.spelling(capture).starts_with('&'),
                span: self.span(capture),
                ..Variable::default()
            };
            block.push(self.at(capture, Kind::Declare(Box::new(variable))));
        }
        if let Some(declarator) = field(node, "declarator") {
            self.c_parameters(declarator, &mut head);
        }
        let function = self.function(node, head, |this| this.optional(node, "body").kind);
        block.push(self.at(node, Kind::Lambda(function)));
        Kind::Block(block)
    }

    fn c_blank(&mut self, node: Node<'_>, blank: &str) -> Kind {
        let span = self.span(node);
        self.literal(crate::text::Text::computed(blank, span), span)
    }

    fn c_case(&mut self, node: Node<'_>) -> Case {
        if node.kind() != "case_statement" {
            return Case { labels: vec![*self.nothing(node)], body: self.expr(node) };
        }
        let label = field(node, "value");
        let body = parts(node).into_iter().filter(|it| Some(*it) != label);
        let body = Kind::Sequence(body.map(|it| self.expr(it)).collect());
        Case { labels: Vec::from_iter(label.map(|it| self.expr(it))), body: self.at(node, body) }
    }

    fn c_call(&mut self, node: Node<'_>) -> Option<Kind> {
        let function = field(node, "function")?;
        let mut arguments = self.c_items_of(field(node, "arguments")?);
        if function.kind() == "primitive_type" {
            return Some(Kind::New(self.c_type(function), arguments));
        }
        let (name, mut types) = self.c_path(field(function, "field").unwrap_or(function));
        if name.ends_with("_cast") && types.len() == 1 && arguments.len() == 1 {
            return Some(Kind::Cast(types.pop()?, Box::new(arguments.pop()?.value)));
        }
        let callee = self.expr(function);
        Some(self.call(callee, types, arguments))
    }

    /// The arguments of a call, or the items between braces.
    pub(super) fn c_items_of(&mut self, list: Node<'_>) -> Vec<Argument> {
        let item = |node: Node<'_>| match node.kind() {
            "initializer_pair" => {
                let name = field(node, "designator").map_or("", |it| self.spelling(it));
                let keyword = Some(name.trim_start_matches(['.', ' ']).into());
                Argument { keyword, is_spread: false, value: *self.optional(node, "value") }
            }
            "parameter_pack_expansion" => {
                Argument { keyword: None, is_spread: true, value: *self.optional(node, "pattern") }
            }
            _ => self.expr(node).into(),
        };
        parts(list).into_iter().map(item).collect()
    }

    /// A name with its qualifiers, and the template arguments of its last part.
    pub(super) fn c_path(&mut self, mut node: Node<'_>) -> (String, Vec<Type>) {
        let mut path = String::new();
        while node.kind() == "qualified_identifier"
            && let Some(name) = field(node, "name")
        {
            if let Some(scope) = field(node, "scope") {
                path += self.spelling(field(scope, "name").unwrap_or(scope));
            }
            path += "::";
            node = name;
        }
        if node.kind() == "dependent_name" {
            node = node.named_child(0).unwrap_or(node);
        }
        if !node.kind().starts_with("template_") {
            let is_name = node.child_count() == 0 || node.kind().ends_with("_name");
            return (path + if is_name { self.spelling(node) } else { "" }, Vec::new());
        }
        path += field(node, "name").map_or("", |it| self.spelling(it));
        let arguments = field(node, "arguments").map(parts).unwrap_or_default();
        (path, arguments.into_iter().map(|it| self.c_descriptor(it)).collect())
    }

    /// What the grammar took for a parameter in `cl::Program program(context, text);`.
    pub(super) fn c_misread_argument(&mut self, node: Node<'_>) -> Expr {
        let (Some(ty), declarator) = (field(node, "type"), field(node, "declarator")) else {
            return self.expr(node);
        };
        let (name, types) = self.c_path(ty);
        let first = self.at(ty, Kind::Name(name.into()));
        let Some(declarator) = declarator else { return first };
        let list =
            field(declarator, "parameters").filter(|_| field(declarator, "declarator").is_none());
        let kind = match (declarator.kind(), list) {
            ("abstract_function_declarator", Some(list)) => {
                let arguments = self.nested(node, |this| {
                    Some(
                        parts(list)
                            .into_iter()
                            .map(|it| this.c_misread_argument(it).into())
                            .collect(),
                    )
                });
                self.call(first, types, arguments.unwrap_or_default())
            }
            ("parenthesized_declarator", _) => {
                let arguments = self.arguments(declarator);
                self.call(first, types, arguments)
            }
            ("abstract_array_declarator", _) => {
                Kind::Index(Box::new(first), self.optional(declarator, "size"))
            }
            ("pointer_declarator", _) => {
                let factor = *self.optional(declarator, "declarator");
                Kind::Chain(Box::new(first), vec![(crate::ir::Operator::Multiply, factor)])
            }
            _ => Kind::Opaque(vec![first, self.expr(declarator)]),
        };
        self.at(node, kind)
    }
}
