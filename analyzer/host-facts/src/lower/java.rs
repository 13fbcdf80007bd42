//! Java.

use std::rc::Rc;

use tree_sitter::Node;

use super::{Head, Lowering, field, fields, parts};
use crate::ir::{Case, Class, Function, Kind, Name, Type, Variable};
use crate::literal::{self, Dialect};
use crate::text::Quoting;

impl Lowering<'_> {
    pub(super) fn java_items(&mut self, list: Node<'_>) {
        self.java_members(list, &mut Class::default());
    }

    fn java_members(&mut self, list: Node<'_>, class: &mut Class) {
        for node in parts(list) {
            match node.kind() {
                "field_declaration" | "constant_declaration" => {
                    let is_static =
                        self.java_has(node, "static") || node.kind() == "constant_declaration";
                    for mut variable in self.java_variables(node) {
                        variable.owner.clone_from(&self.owner);
                        variable.is_static = self.java_has(node, "private");
                        if is_static { &mut self.module.globals } else { &mut class.fields }
                            .push(variable);
                    }
                    if node.has_error() {
                        self.module.broken.push(self.span(node));
                    }
                }
                "method_declaration" | "constructor_declaration"
                    if field(node, "body").is_none() => {}
                "method_declaration"
                | "constructor_declaration"
                | "static_initializer"
                | "block" => {
                    let function = self.java_function(node);
                    self.module.functions.push(function);
                }
                "enum_body_declarations" => self.java_members(node, class),
                "import_declaration" | "package_declaration" | "enum_constant" => {}
                kind if kind.ends_with("_declaration") && field(node, "body").is_some() => {
                    self.java_class(node, self.name(node, "name").unwrap_or_default());
                }
                _ => self.stray(node),
            }
        }
    }

    fn java_class(&mut self, node: Node<'_>, name: Name) {
        let mut class =
            Class { names: vec![name.clone()], span: self.span(node), ..Class::default() };
        let base = field(node, "superclass").and_then(|it| it.named_child(0));
        if let Some(Type::Named(base, _)) = base.map(|it| self.java_type(it)) {
            class.bases.push(base);
        }
        let body = field(node, "body").unwrap_or(node);
        self.nested(node, |this| {
            this.within(Some(name), |this| this.java_members(body, &mut class));
            Some(())
        });
        self.module.classes.push(class);
    }

    fn java_has(&self, node: Node<'_>, modifier: &str) -> bool {
        let modifiers = node.named_child(0).filter(|it| it.kind() == "modifiers");
        modifiers.is_some_and(|it| self.spelling(it).split_whitespace().any(|it| it == modifier))
    }

    fn java_function(&mut self, node: Node<'_>) -> Rc<Function> {
        let mut head = Head {
            name: self.name(node, "name").unwrap_or_default(),
            owner: self.owner.clone(),
            result: field(node, "type").map(|it| self.java_type(it)),
            ..Head::default()
        };
        let list = field(node, "parameters");
        let list = list.map(|it| if it.kind() == "identifier" { vec![it] } else { parts(it) });
        for parameter in list.unwrap_or_default() {
            match parts(parameter).pop().filter(|_| parameter.kind() == "spread_parameter") {
                Some(declarator) => head.rest = self.name(declarator, "name"),
                None => head.parameters.push(self.java_variable(parameter, parameter)),
            }
        }
        self.function(node, head, |this| match this.part(node, "body") {
            Some(body) if matches!(body.kind, Kind::Block(_)) => body.kind,
            Some(value) => Kind::Return(value),
            None => Kind::Block(this.all(node)),
        })
    }

    fn java_variables(&mut self, node: Node<'_>) -> Vec<Variable> {
        fields(node, "declarator").into_iter().map(|it| self.java_variable(node, it)).collect()
    }

    fn java_variable(&mut self, node: Node<'_>, declarator: Node<'_>) -> Variable {
        let mut ty = field(node, "type").map(|it| self.java_type(it));
        if field(declarator, "dimensions").is_some() {
            ty = ty.map(|element| Type::Array(Box::new(element), None));
        }
        let name = field(declarator, "name").unwrap_or(declarator);
        let has_value = node.kind() != "enhanced_for_statement";
        Variable {
            name: self.spelling(name).into(),
            // A `final` array's items may change.
            is_constant: self.java_has(node, "final") && matches!(ty, Some(Type::Named(..))),
            ty,
            value: if has_value { self.part(declarator, "value").map(|it| *it) } else { None },
            span: self.span(name),
            ..Variable::default()
        }
    }

    fn java_type(&mut self, node: Node<'_>) -> Type {
        match field(node, "element") {
            Some(element) => Type::Array(Box::new(self.java_type(element)), None),
            None => Type::named(self.spelling(node).split('<').next().unwrap_or_default().trim()),
        }
    }

    pub(super) fn java(&mut self, node: Node<'_>) -> Option<Kind> {
        Some(match node.kind() {
            "identifier" | "this" | "super" => Kind::Name(self.spelling(node).into()),
            kind if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => {
                self.number(node)
            }
            "true" | "false" => Kind::Integer((node.kind() == "true").into(), Some("bool")),
            "null_literal" => Kind::Null,
            "string_literal" | "character_literal" => {
                let is_multiline = self.spelling(node).starts_with("\"\"\"");
                let quotes = if is_multiline { 3 } else { 1 };
                let inside = node.start_byte() + quotes..node.end_byte().checked_sub(quotes)?;
                let quote = if node.kind() == "string_literal" { b'"' } else { 0 };
                let quoting =
                    Quoting { quote, has_escapes: true, is_multiline, ..Quoting::default() };
                let text = literal::read(self.source, self.span_of(inside), quoting, Dialect::Java);
                self.literal(text, self.span(node))
            }
            "parenthesized_expression"
            | "expression_statement"
            | "synchronized_statement"
            | "labeled_statement"
            | "finally_clause" => self.last(node)?.kind,
            "block" | "constructor_body" => Kind::Block(self.all(node)),
            "resource_specification" => Kind::Sequence(self.all(node)),
            "binary_expression" => self.chain(node)?,
            "unary_expression" => self.unary(node)?,
            "update_expression" => self.step(node)?,
            "assignment_expression" => self.assignment(node)?,
            "ternary_expression" | "if_statement" => self.conditional(node)?,
            "cast_expression" => {
                Kind::Cast(self.java_type(field(node, "type")?), self.part(node, "value")?)
            }
            "field_access" => Kind::Field(self.part(node, "object")?, self.name(node, "field")?),
            "array_access" => Kind::Index(self.part(node, "array")?, self.part(node, "index")?),
            "array_initializer" => Kind::List(self.arguments(node)),
            "array_creation_expression" => {
                let element = Box::new(self.java_type(field(node, "type")?));
                match self.part(node, "value") {
                    Some(items) => Kind::Cast(Type::Array(element, None), items),
                    None => {
                        let length = self.last(field(node, "dimensions")?).map(Rc::from);
                        Kind::New(Type::Array(element, length), Vec::new())
                    }
                }
            }
            "method_invocation" => {
                let name = self.name(node, "name")?;
                let callee = match self.part(node, "object") {
                    Some(object) => Kind::Field(object, name),
                    None => Kind::Name(name),
                };
                let arguments = self.arguments(field(node, "arguments")?);
                self.call(self.at(node, callee), Vec::new(), arguments)
            }
            "explicit_constructor_invocation" => Kind::Initialize(
                self.name(node, "constructor")?,
                self.arguments(field(node, "arguments")?),
            ),
            "object_creation_expression" => {
                // The methods of an anonymous class count as those of the class around it.
                if let Some(body) = parts(node).pop().filter(|it| it.kind() == "class_body") {
                    self.within(self.owner.clone(), |this| this.java_items(body));
                }
                let (ty, arguments) = (
                    self.java_type(field(node, "type")?),
                    self.arguments(field(node, "arguments")?),
                );
                self.new_object(ty, arguments)
            }
            "lambda_expression" => Kind::Lambda(self.java_function(node)),
            "local_variable_declaration" => {
                let variables = self.java_variables(node).into_iter();
                Kind::Sequence(
                    variables.map(|it| self.at(node, Kind::Declare(Box::new(it)))).collect(),
                )
            }
            "resource" => Kind::Declare(Box::new(self.java_variable(node, node))),
            "class_declaration" => {
                self.java_class(node, self.name(node, "name")?);
                Kind::Sequence(Vec::new())
            }
            "while_statement" => self.while_loop(node, false)?,
            "do_statement" => self.while_loop(node, true)?,
            "for_statement" => self.for_loop(node, "init")?,
            "enhanced_for_statement" => {
                let target = Kind::Declare(Box::new(self.java_variable(node, node)));
                let target = Box::new(self.at(node, target));
                let each = Kind::Each {
                    target,
                    items: self.part(node, "value")?,
                    body: self.part(node, "body")?,
                };
                Kind::Block(vec![self.at(node, each)])
            }
            "switch_expression" => {
                let subject = self.part(node, "condition")?;
                let cases = parts(field(node, "body")?).into_iter().map(|it| self.java_case(it));
                Kind::Switch(subject, cases.collect())
            }
            "try_statement" | "try_with_resources_statement" => {
                let mut block = vec![*self.optional(node, "resources")];
                let body = self.part(node, "body")?;
                let clauses = |kind| parts(node).into_iter().filter(move |it| it.kind() == kind);
                let handlers =
                    clauses("catch_clause").map(|it| *self.optional(it, "body")).collect();
                block.push(self.at(node, Kind::Try { body, handlers, is_probe: false }));
                block.extend(clauses("finally_clause").map(|it| self.expr(it)));
                Kind::Block(block)
            }
            "return_statement" => {
                Kind::Return(self.last(node).unwrap_or_else(|| self.nothing(node)))
            }
            "break_statement" => Kind::Break,
            "continue_statement" => Kind::Continue,
            "throw_statement" => Kind::Leave,
            _ => return None,
        })
    }

    fn java_case(&mut self, node: Node<'_>) -> Case {
        let (labels, body): (Vec<_>, Vec<_>) =
            parts(node).into_iter().partition(|it| it.kind() == "switch_label");
        let labels = labels.into_iter().flat_map(parts).map(|it| self.expr(it)).collect();
        let mut body = Vec::from_iter(body.into_iter().map(|it| self.expr(it)));
        if node.kind() == "switch_rule" {
            body.push(self.at(node, Kind::Break));
        }
        Case { labels, body: self.at(node, Kind::Sequence(body)) }
    }
}
