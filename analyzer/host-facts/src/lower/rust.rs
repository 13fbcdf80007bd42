//! Rust. A shared reference is lowered as the value that it refers to.

use std::rc::Rc;

use tree_sitter::Node;

use super::{Head, Lowering, field, fields, parts};
use crate::ir::{
    Argument, Class, Expr, Function, Import, Kind, Name, Packing, Type, Variable, last_name,
};
use crate::literal::{self, Dialect};
use crate::text::Quoting;

/// The grammar leaves a macro's arguments unparsed. This gives a copy of the same length in which
/// `format!(...)` is the call `format_(...)`, and `vec![...]` an array.
pub fn with_macros_as_calls(source: &str) -> String {
    let mut text = source.to_owned();
    let known = regex!(r"\bvec!\[|\b(format|formatdoc|concat|indoc|include_str|write|writeln)!\(");
    for found in known.find_iter(source.as_bytes()) {
        match found.as_bytes() {
            b"vec![" => text.replace_range(found.range(), "    ["),
            _ => text.replace_range(found.end() - 2..found.end() - 1, "_"),
        }
    }
    text
}

const NUMBERS: [&str; 12] =
    ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize", "f32", "f64"];

impl Lowering<'_> {
    pub(super) fn rust_items(&mut self, list: Node<'_>) {
        for item in parts(list) {
            if self.nested(item, |this| this.rust_item(item)).is_none() {
                self.stray(item);
            }
        }
    }

    /// `None` if the node is no item.
    fn rust_item(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            "function_item" => {
                let function = self.rust_function(node);
                self.module.functions.push(function);
            }
            "const_item" | "static_item" => {
                let variable = Variable {
                    owner: self.owner.clone(),
                    ..self.rust_variable(node, field(node, "name")?)
                };
                let is_constant = parts(node).iter().all(|it| it.kind() != "mutable_specifier");
                self.module.globals.push(Variable { is_constant, ..variable });
            }
            "mod_item" | "impl_item" | "trait_item" => {
                let owner = match field(node, "type").map(|it| self.rust_type(it)) {
                    Some(Type::Named(name, _)) => Some(last_name(&name).into()),
                    _ => self.name(node, "name"),
                };
                if let Some(name) = owner.clone().filter(|_| field(node, "body").is_none()) {
                    let (alias, path) = (name.clone(), name);
                    self.module.imports.push(Import { alias, path, module: None, member: None });
                }
                self.within(owner, |this| {
                    this.rust_generics(node);
                    field(node, "body").into_iter().for_each(|body| this.rust_items(body));
                });
            }
            "struct_item" => self.rust_struct(node)?,
            "type_item" => {
                let alias = (self.name(node, "name")?, self.rust_type(field(node, "type")?));
                self.module.aliases.push(alias);
            }
            "use_declaration" | "macro_definition" => {}
            kind if kind.ends_with("_item") => {}
            _ => return None,
        }
        Some(())
    }

    fn rust_generics(&mut self, node: Node<'_>) {
        for parameter in field(node, "type_parameters").map(parts).unwrap_or_default() {
            self.generics.extend(self.name(parameter, "name"));
        }
    }

    fn rust_struct(&mut self, node: Node<'_>) -> Option<()> {
        let mut class = Class {
            names: vec![self.name(node, "name")?],
            span: self.span(node),
            ..Class::default()
        };
        let members = field(node, "body").map(parts).unwrap_or_default();
        for member in &members {
            class
                .fields
                .extend(field(*member, "name").map(|name| self.rust_variable(*member, name)));
        }
        let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        let attributes = before.take_while(|it| it.kind() == "attribute_item" || it.is_extra());
        let attributes = String::from_iter(
            attributes.map(|it| self.spelling(it)).filter(|it| it.starts_with("#[repr")),
        );
        let number = |word: &str| {
            attributes.split_once(word)?.1.strip_prefix('(')?.split(')').next()?.parse().ok()
        };
        let is_plain =
            class.fields.len() == members.len() && field(node, "type_parameters").is_none();
        if is_plain && regex!(r"\bC\b").is_match(attributes.as_bytes()) {
            let limit = number("packed").or(attributes.contains("packed").then_some(1));
            class.packing = Some(Packing { limit, alignment: number("align") });
        }
        self.module.classes.push(class);
        Some(())
    }

    fn rust_variable(&mut self, node: Node<'_>, name: Node<'_>) -> Variable {
        Variable {
            name: self.spelling(name).trim_start_matches("mut ").into(),
            ty: field(node, "type").map(|it| self.rust_type(it)),
            value: self.part(node, "value").map(|it| *it),
            span: self.span(name),
            ..Variable::default()
        }
    }

    fn rust_function(&mut self, node: Node<'_>) -> Rc<Function> {
        let generics = self.generics.len();
        self.rust_generics(node);
        let mut head = Head {
            name: self.name(node, "name").unwrap_or_default(),
            owner: self.owner.clone().filter(|_| node.kind() == "function_item"),
            ..Head::default()
        };
        for parameter in field(node, "parameters").map(parts).unwrap_or_default() {
            let mut variable =
                self.rust_variable(parameter, field(parameter, "pattern").unwrap_or(parameter));
            if parameter.kind() == "self_parameter" {
                (variable.name, head.traits.names_self) = ("self".into(), true);
            }
            head.parameters.push(variable);
        }
        let function = self.function(node, head, |this| Kind::Return(this.optional(node, "body")));
        self.generics.truncate(generics);
        function
    }

    fn rust_type(&mut self, node: Node<'_>) -> Type {
        let ty = self.nested(node, |this| {
            Some(match node.kind() {
                "reference_type" => this.rust_type(field(node, "type")?),
                "array_type" => {
                    let element = Box::new(this.rust_type(field(node, "element")?));
                    Type::Array(element, this.part(node, "length").map(Rc::from))
                }
                "generic_type" | "generic_type_with_turbofish" => {
                    Type::Named(this.name(node, "type")?, this.rust_type_arguments(node))
                }
                _ if this.spelling(node) == "Self" => Type::Named(this.owner.clone()?, Vec::new()),
                _ => Type::named(this.spelling(node)),
            })
        });
        ty.unwrap_or_else(|| Type::named(""))
    }

    fn rust_type_arguments(&mut self, node: Node<'_>) -> Vec<Type> {
        let arguments = field(node, "type_arguments").map(parts).unwrap_or_default();
        arguments.into_iter().map(|it| self.rust_type(it)).collect()
    }

    pub(super) fn rust(&mut self, node: Node<'_>) -> Option<Kind> {
        Some(match node.kind() {
            "identifier" if self.spelling(node) == "None" => Kind::Null,
            "identifier" | "self" => Kind::Name(self.spelling(node).into()),
            "scoped_identifier" => {
                let path = field(node, "path").map(|it| self.rust_type(it));
                let path = if let Some(Type::Named(path, _)) = &path { &**path } else { "" };
                Kind::Name(format!("{path}::{}", self.name(node, "name")?).into())
            }
            "integer_literal" | "float_literal" => {
                let text = self.spelling(node);
                let ty =
                    NUMBERS.into_iter().find(|it| text.ends_with(it) && !text.starts_with("0x"));
                let digits = text[..text.len() - ty.map_or(0, str::len)].replace('_', "");
                match literal::integer(&digits).filter(|_| ty.is_none_or(|it| !it.starts_with('f')))
                {
                    Some(value) => Kind::Integer(value, ty),
                    None => Kind::Float(digits.parse().ok()?, ty),
                }
            }
            "boolean_literal" => {
                Kind::Integer((self.spelling(node) == "true").into(), Some("bool"))
            }
            "string_literal" | "raw_string_literal" => {
                let (spelled, start) = (self.spelling(node), node.start_byte());
                let inside = start + spelled.find('"')? + 1..start + spelled.rfind('"')?;
                let has_escapes = node.kind() == "string_literal";
                let quoting =
                    Quoting { quote: b'"', has_escapes, is_multiline: true, ..Quoting::default() };
                let text = literal::read(self.source, self.span_of(inside), quoting, Dialect::Rust);
                self.literal(text, self.span(node))
            }
            "parenthesized_expression"
            | "try_expression"
            | "await_expression"
            | "unsafe_block"
            | "else_clause"
            | "expression_statement" => self.last(node)?.kind,
            "reference_expression" if self.spelling(node).starts_with("&mut ") => {
                Kind::Address(self.last(node)?)
            }
            "reference_expression" => self.last(node)?.kind,
            "unary_expression" => self.unary(node)?,
            "binary_expression" => self.chain(node)?,
            "assignment_expression" | "compound_assignment_expr" => self.assignment(node)?,
            "type_cast_expression" => {
                Kind::Cast(self.rust_type(field(node, "type")?), self.part(node, "value")?)
            }
            "field_expression" => Kind::Field(self.part(node, "value")?, self.name(node, "field")?),
            "index_expression" => {
                Kind::Index(Box::new(self.expr(node.named_child(0)?)), self.last(node)?)
            }
            "array_expression" if field(node, "length").is_some() => return None,
            "array_expression" | "tuple_expression" => Kind::List(self.arguments(node)),
            "range_expression" if self.spelling(node.child(1)?) == ".." => {
                let (range, bounds) =
                    (self.at(node, Kind::Name("range".into())), self.arguments(node));
                self.call(range, Vec::new(), bounds)
            }
            "struct_expression" => {
                let ty = self.rust_type(field(node, "name")?);
                let member = |it: Node<'_>| Argument {
                    keyword: self.name(it, "field").or(Some(self.spelling(it).into())),
                    is_spread: it.kind() == "base_field_initializer",
                    value: *self.last(it).unwrap_or_else(|| self.nothing(it)),
                };
                let members =
                    Kind::List(parts(field(node, "body")?).into_iter().map(member).collect());
                Kind::Cast(ty, Box::new(self.at(node, members)))
            }
            "call_expression" => {
                let function = field(node, "function")?;
                let callee =
                    field(function, "function").filter(|_| function.kind() == "generic_function");
                let callee = callee.unwrap_or(function);
                let mut types = self.rust_type_arguments(function);
                types.extend(
                    field(callee, "path")
                        .map(|it| self.rust_type_arguments(it))
                        .unwrap_or_default(),
                );
                let callee = self.expr(callee);
                let argument = |it: Node<'_>| match it.kind() {
                    "assignment_expression" => Argument {
                        keyword: self.name(it, "left"),
                        is_spread: false,
                        value: *self.optional(it, "right"),
                    },
                    _ => self.expr(it).into(),
                };
                let arguments =
                    parts(field(node, "arguments")?).into_iter().map(argument).collect();
                self.call(callee, types, arguments)
            }
            "macro_invocation"
                if matches!(&*self.name(node, "macro")?, "panic" | "unreachable" | "bail") =>
            {
                Kind::Leave
            }
            "closure_expression" => Kind::Lambda(self.rust_function(node)),
            "block" => Kind::Block(self.all(node)),
            "let_declaration" | "let_condition" => {
                let pattern = field(node, "pattern")?;
                if pattern.kind() == "identifier" {
                    return Some(Kind::Declare(Box::new(self.rust_variable(node, pattern))));
                }
                let bind = Kind::Assign(
                    Box::new(self.rust_pattern(pattern)),
                    None,
                    self.optional(node, "value"),
                );
                Kind::Sequence(vec![self.at(node, bind), *self.nothing(node)])
            }
            "if_expression" => self.conditional(node)?,
            "while_expression" | "loop_expression" => self.while_loop(node, false)?,
            "for_expression" => {
                let target = Box::new(self.rust_pattern(field(node, "pattern")?));
                let each = Kind::Each {
                    target,
                    items: self.part(node, "value")?,
                    body: self.part(node, "body")?,
                };
                Kind::Block(vec![self.at(node, each)])
            }
            "match_expression" => {
                let name: Name = "<subject>".into();
                let subject = Variable { name: name.clone(), ..self.rust_variable(node, node) };
                let arm = |arm: Node<'_>| {
                    let pattern =
                        field(arm, "pattern").and_then(|it| it.named_child(0)).unwrap_or(arm);
                    let value = Box::new(self.at(arm, Kind::Name(name.clone())));
                    let bind = Kind::Assign(Box::new(self.rust_pattern(pattern)), None, value);
                    let block = vec![self.at(arm, bind), *self.optional(arm, "value")];
                    self.at(arm, Kind::Block(block))
                };
                let arms = Kind::Either(parts(field(node, "body")?).into_iter().map(arm).collect());
                Kind::Block(vec![
                    self.at(node, Kind::Declare(Box::new(subject))),
                    self.at(node, arms),
                ])
            }
            "return_expression" => {
                Kind::Return(self.last(node).unwrap_or_else(|| self.nothing(node)))
            }
            "break_expression" => Kind::Break,
            "continue_expression" => Kind::Continue,
            _ => self.rust_item(node).map(|()| Kind::Sequence(Vec::new()))?,
        })
    }

    /// The pattern as the target of an assignment. `Some(x)` and `Ok(x)` are `x`.
    fn rust_pattern(&mut self, node: Node<'_>) -> Expr {
        let kind = self.nested(node, |this| {
            let mut inner = parts(node);
            inner.retain(|it| !fields(node, "type").contains(it));
            let wrapper = this.name(node, "type").unwrap_or_default();
            Some(match (node.kind(), &inner[..]) {
                ("identifier" | "shorthand_field_identifier", _) => {
                    Kind::Declare(Box::new(this.rust_variable(node, node)))
                }
                ("mut_pattern" | "reference_pattern" | "ref_pattern", &[.., only]) => {
                    this.rust_pattern(only).kind
                }
                (_, &[only]) if matches!(&*wrapper, "Some" | "Ok") => this.rust_pattern(only).kind,
                ("tuple_pattern", _) => {
                    Kind::List(inner.iter().map(|it| this.rust_pattern(*it).into()).collect())
                }
                _ => Kind::Opaque(inner.iter().map(|it| this.rust_pattern(*it)).collect()),
            })
        });
        self.at(node, kind.unwrap_or(Kind::Opaque(Vec::new())))
    }
}
