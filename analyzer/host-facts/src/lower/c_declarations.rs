//! The declarations and types of C and C++.

use std::rc::Rc;

use tree_sitter::Node;

use super::{Head, Lowering, field, fields, parts};
use crate::ir::{Class, Expr, Kind, Name, Operator, Packing, Type, Variable, last_name, qualifier};
use crate::languages::Family;
use crate::preprocess::Attribute;

/// What a declarator adds to the type before it.
struct Declarator<'t> {
    name: Option<Node<'t>>,
    ty: Type,
    is_reference: bool,
    /// The `function_declarator` that makes it a function.
    function: Option<Node<'t>>,
    value: Option<Node<'t>>,
}

impl Lowering<'_> {
    pub(super) fn c_items(&mut self, list: Node<'_>) {
        if list.is_error() {
            self.module.broken.push(self.span(list));
        }
        for item in parts(list) {
            self.c_item(item);
        }
    }

    pub(super) fn c_item(&mut self, node: Node<'_>) {
        self.nested(node, |this| this.c_nested_item(node));
    }

    fn c_nested_item(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            "function_definition" => self.c_function(node)?,
            "declaration" => self.c_globals(node)?,
            "namespace_definition" => {
                let name = self.name(node, "name").map(|it| last_name(&it).into());
                let (owner, body) = (name.or(self.owner.clone()), field(node, "body")?);
                self.within(owner, |this| this.c_items(body));
            }
            "linkage_specification" => self.c_item(field(node, "body")?),
            "template_declaration" => self.within(self.owner.clone(), |this| {
                for parameter in field(node, "parameters").map(parts).unwrap_or_default() {
                    let name = field(parameter, "name").or(field(parameter, "declarator"));
                    let name = name.or(parameter.named_child(0));
                    this.generics.extend(name.map(|it| this.spelling(it).into()));
                }
                parts(node).into_iter().skip(1).for_each(|it| this.c_item(it));
            }),
            "declaration_list" | "preproc_if" | "preproc_elif" | "preproc_else" | "ERROR" => {
                self.c_items(node)
            }
            "type_definition" => {
                let (classes, base) = (self.module.classes.len(), field(node, "type")?);
                let ty = self.c_type(base);
                let is_plain = self.c_attributes(node.byte_range()).is_empty();
                let defines_class = self.module.classes.len() > classes;
                for declarator in fields(node, "declarator") {
                    let declared = self.c_declarator(declarator, ty.clone(), false);
                    let name: Name = self.spelling(declared.name?).into();
                    match (self.module.classes.last_mut(), declared.ty) {
                        (Some(class), Type::Named(..)) if defines_class => {
                            class.names.push(name);
                            // An attribute after the name aligns the name, and not the struct.
                            let after = declarator.end_byte()..node.end_byte();
                            if self
                                .expanded
                                .as_ref()
                                .is_some_and(|it| !it.attributes(after).is_empty())
                            {
                                class.packing = None;
                            }
                        }
                        (_, ty) if is_plain => self.module.aliases.push((name, ty)),
                        _ => {}
                    }
                }
            }
            "alias_declaration" => {
                let alias = (self.name(node, "name")?, self.c_descriptor(field(node, "type")?));
                self.module.aliases.push(alias);
            }
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                self.c_type(node);
            }
            "using_declaration" | "identifier" | "namespace_alias_definition" => {}
            _ => self.stray(node),
        }
        Some(())
    }

    fn c_has(&self, node: Node<'_>, words: &[&str]) -> bool {
        let is_specifier =
            |it: &Node<'_>| matches!(it.kind(), "storage_class_specifier" | "type_qualifier");
        parts(node).into_iter().filter(is_specifier).any(|it| words.contains(&self.spelling(it)))
    }

    fn c_attributes(&self, range: std::ops::Range<usize>) -> Vec<Attribute> {
        self.expanded.as_ref().map(|it| it.attributes(range)).unwrap_or_default()
    }

    fn c_function(&mut self, node: Node<'_>) -> Option<()> {
        let base = field(node, "type").map_or(Type::named(""), |it| self.c_type(it));
        let declared = self.c_declarator(field(node, "declarator")?, base, false);
        let path = declared.name.map(|it| self.c_path(it).0).unwrap_or_default();
        let mut head = Head {
            name: last_name(&path).into(),
            owner: qualifier(&path).map(Name::from).or(self.owner.clone()),
            result: Some(declared.ty),
            outer_generics: self.c_class_generics(declared.name),
            ..Head::default()
        };
        head.traits.returns_reference = declared.is_reference && !self.c_has(node, &["const"]);
        head.traits.is_private = self.owner.is_none() && self.c_has(node, &["static"]);
        if let Some(declarator) = declared.function {
            self.c_parameters(declarator, &mut head);
        }
        let body =
            field(node, "body").or(parts(node).pop().filter(|it| it.kind() == "try_statement"))?;
        let function = self.function(node, head, |this| {
            let lists = parts(node).into_iter().filter(|it| it.kind() == "field_initializer_list");
            let mut block =
                Vec::from_iter(lists.flat_map(parts).filter_map(|it| this.c_initializer(it)));
            block.push(this.expr(body));
            Kind::Block(block)
        });
        self.module.functions.push(function);
        Some(())
    }

    /// How many type parameters are the class's: around the function, or as in `Box<T>::name`.
    fn c_class_generics(&self, name: Option<Node<'_>>) -> usize {
        let scope = name.and_then(|it| self.spelling(it).rsplit_once("::")).map_or("", |it| it.0);
        let words = || scope.split(|it: char| !it.is_alphanumeric() && it != '_');
        let named = self.generics.iter().take_while(|it| words().any(|word| word == &***it));
        named.count().max(self.class_generics)
    }

    /// `member(arguments)` before a constructor's body, as a call that the engine knows.
    fn c_initializer(&mut self, node: Node<'_>) -> Option<Expr> {
        let name: Name = last_name(&self.c_path(node.named_child(0)?).0).into();
        let arguments = self.c_items_of(*parts(node).last()?);
        self.writes.push(name.clone());
        self.calls.push(name.clone());
        Some(self.at(node, Kind::Initialize(name, arguments)))
    }

    pub(super) fn c_parameters(&mut self, declarator: Node<'_>, head: &mut Head) {
        let result = parts(declarator).into_iter().find(|it| it.kind() == "trailing_return_type");
        if let Some(ty) = result.and_then(|it| it.named_child(0)) {
            head.result = Some(self.c_descriptor(ty));
        }
        let Some(list) = field(declarator, "parameters") else { return };
        for node in parts(list) {
            let mut variable = match field(node, "declarator") {
                Some(declarator) => self.c_variable(node, declarator),
                None if self.spelling(node) == "void" => continue,
                None => Variable::default(),
            };
            if node.kind().starts_with("variadic") {
                head.rest = Some(variable.name);
                continue;
            }
            // An array parameter is a pointer.
            if let Some(Type::Array(to, _)) = variable.ty {
                variable.ty = Some(Type::Pointer { to, is_constant: variable.is_constant });
            }
            variable.value = self.part(node, "default_value").map(|it| *it);
            head.parameters.push(variable);
        }
        if self.spelling(list).ends_with("...)") && head.rest.is_none() {
            head.rest = Some("".into());
        }
    }

    fn c_globals(&mut self, node: Node<'_>) -> Option<()> {
        let base = self.c_type(field(node, "type")?);
        for declarator in fields(node, "declarator") {
            if let Some(mut variable) = self.c_typed_variable(node, declarator, base.clone()) {
                let is_declaration = self.c_has(node, &["extern"]) && variable.value.is_none();
                variable.owner = variable.owner.or(self.owner.clone());
                if !is_declaration {
                    self.module.globals.push(variable);
                }
            }
        }
        if node.has_error() {
            self.module.broken.push(self.span(node));
            parts(node).into_iter().filter(Node::is_error).for_each(|it| self.stray(it));
        }
        Some(())
    }

    pub(super) fn c_locals(&mut self, node: Node<'_>) -> Option<Vec<Expr>> {
        let base = self.c_type(field(node, "type")?);
        let mut locals = Vec::new();
        for declarator in fields(node, "declarator") {
            let Some(mut variable) = self.c_typed_variable(node, declarator, base.clone()) else {
                continue;
            };
            if variable.value.is_none() {
                variable.value = self.part(node, "value").map(|it| *it);
            }
            if !self.c_has(node, &["extern"]) {
                locals.push(self.at(declarator, Kind::Declare(Box::new(variable))));
            }
        }
        locals.extend(parts(node).into_iter().filter(Node::is_error).map(|it| self.expr(it)));
        Some(locals)
    }

    pub(super) fn c_variable(&mut self, node: Node<'_>, declarator: Node<'_>) -> Variable {
        let base = field(node, "type").map_or(Type::named(""), |it| self.c_type(it));
        self.c_typed_variable(node, declarator, base).unwrap_or_default()
    }

    /// `None` for a function's prototype.
    fn c_typed_variable(
        &mut self,
        node: Node<'_>,
        declarator: Node<'_>,
        base: Type,
    ) -> Option<Variable> {
        let is_constant = self.c_has(node, &["const", "constexpr"]);
        let declared = self.c_declarator(declarator, base, is_constant);
        let path = declared.name.map(|it| self.c_path(it).0).unwrap_or_default();
        let value = match (declared.value, declared.function) {
            (Some(list), _) if list.kind() == "argument_list" => {
                let arguments = self.c_items_of(list);
                let new = self.new_object(declared.ty.clone(), arguments);
                Some(self.at(declarator, new))
            }
            (Some(value), _) => Some(self.expr(value)),
            (None, Some(function)) if self.is_in_function && self.module.family == Family::Cpp => {
                let list = parts(field(function, "parameters")?);
                let arguments =
                    list.into_iter().map(|it| self.c_misread_argument(it).into()).collect();
                let new = self.new_object(declared.ty.clone(), arguments);
                Some(self.at(declarator, new))
            }
            (None, Some(_)) => return None,
            (None, None) => None,
        };
        if let Type::Named(name, _) = &declared.ty {
            self.calls.push(last_name(name).into());
        }
        Some(Variable {
            name: last_name(&path).into(),
            owner: qualifier(&path).map(Name::from),
            is_constant: is_constant && !matches!(declared.ty, Type::Pointer { .. }),
            ty: Some(declared.ty),
            value,
            is_reference: declared.is_reference,
            is_static: self.c_has(node, &["static"]),
            alignment: None,
            span: self.span(declared.name.unwrap_or(declarator)),
        })
    }

    fn c_declarator<'t>(&mut self, outer: Node<'t>, ty: Type, is_constant: bool) -> Declarator<'t> {
        let mut declared =
            Declarator { name: None, ty, is_reference: false, function: None, value: None };
        let nested = |node: &Node<'t>| {
            field(*node, "declarator").or_else(|| {
                let is_bare = regex!("(reference|parenthesized|variadic)_declarator$")
                    .is_match(node.kind().as_bytes());
                parts(*node).pop().filter(|_| is_bare)
            })
        };
        for node in std::iter::successors(Some(outer), nested).take(crate::limits::DEPTH) {
            let inner = || Box::new(declared.ty.clone());
            match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => declared.value = field(node, "value"),
                "pointer_declarator" => {
                    // `(*name)(...)` is a variable.
                    declared.function = None;
                    declared.ty = Type::Pointer { to: inner(), is_constant };
                }
                "array_declarator" => {
                    declared.ty = Type::Array(inner(), self.part(node, "size").map(Rc::from));
                }
                "reference_declarator" => declared.is_reference = true,
                "function_declarator" => declared.function = Some(node),
                kind if kind.ends_with("_declarator") => {}
                _ => declared.name = Some(node),
            }
        }
        declared
    }

    pub(super) fn c_descriptor(&mut self, node: Node<'_>) -> Type {
        let Some(base) = field(node, "type").filter(|_| node.kind() == "type_descriptor") else {
            return self.c_type(node);
        };
        let (ty, is_constant) = (self.c_type(base), self.c_has(node, &["const"]));
        match field(node, "declarator") {
            Some(declarator) => self.c_declarator(declarator, ty, is_constant).ty,
            None => ty,
        }
    }

    pub(super) fn c_type(&mut self, node: Node<'_>) -> Type {
        let ty = self.nested(node, |this| match node.kind() {
            "sized_type_specifier" => {
                Some(Type::named(&Vec::from_iter(this.spelling(node).split_whitespace()).join(" ")))
            }
            "struct_specifier" | "class_specifier" | "union_specifier" => Some(this.c_class(node)),
            "placeholder_type_specifier" => Some(Type::named("auto")),
            "enum_specifier" => this.c_enumerators(node).map(|()| Type::named("")),
            _ => {
                let (name, arguments) = this.c_path(node);
                Some(Type::Named(name.into(), arguments))
            }
        });
        ty.unwrap_or_else(|| Type::named(""))
    }

    fn c_enumerators(&mut self, node: Node<'_>) -> Option<()> {
        let mut previous: Option<Name> = None;
        for enumerator in parts(field(node, "body")?) {
            let name = self.name(enumerator, "name")?;
            let number = |value| self.at(enumerator, Kind::Integer(value, None));
            let next = match previous.replace(name.clone()) {
                Some(previous) => {
                    let previous = Box::new(self.at(enumerator, Kind::Name(previous)));
                    self.at(enumerator, Kind::Chain(previous, vec![(Operator::Add, number(1))]))
                }
                None => number(0),
            };
            let value = Some(self.part(enumerator, "value").map_or(next, |it| *it));
            let (owner, span) = (self.owner.clone(), self.span(enumerator));
            let constant = Variable { is_constant: true, is_static: true, ..Variable::default() };
            self.module.globals.push(Variable { name, owner, value, span, ..constant });
        }
        Some(())
    }

    fn c_class(&mut self, node: Node<'_>) -> Type {
        let tag = field(node, "name").map(|it| Name::from(last_name(&self.c_path(it).0)));
        // No identifier is spelled as the name that a struct without one gets.
        let name = tag.unwrap_or_else(|| format!("{} {}", self.file, node.start_byte()).into());
        let Some(body) = field(node, "body") else { return Type::Named(name, Vec::new()) };
        let mut class =
            Class { names: vec![name.clone()], span: self.span(node), ..Class::default() };
        for base in
            parts(node).into_iter().filter(|it| it.kind() == "base_class_clause").flat_map(parts)
        {
            if base.kind() != "access_specifier" {
                class.bases.push(self.c_path(base).0.into());
            }
        }
        let mut packing = Packing {
            limit: self.expanded.as_ref().and_then(|it| it.packing(node.start_byte())),
            alignment: None,
        };
        let mut is_plain = class.bases.is_empty()
            && node.kind() != "union_specifier"
            && self.generics.is_empty()
            && !node.has_error();
        let mut attributes = self.c_attributes(node.start_byte()..body.start_byte());
        attributes.extend(self.c_attributes(body.end_byte()..body.end_byte() + 1));
        for attribute in attributes {
            match attribute {
                Attribute::Packed => packing.limit = Some(1),
                Attribute::Aligned(bytes) => packing.alignment = Some(bytes),
                Attribute::Unknown => is_plain = false,
            }
        }
        let outer = std::mem::replace(&mut self.class_generics, self.generics.len());
        is_plain &= self.within(Some(name.clone()), |this| this.c_members(body, &mut class));
        self.class_generics = outer;
        class.packing = Some(packing).filter(|_| is_plain);
        self.module.classes.push(class);
        Type::Named(name, Vec::new())
    }

    /// Returns whether the members are laid out one after the other.
    fn c_members(&mut self, list: Node<'_>, class: &mut Class) -> bool {
        let (mut is_plain, mut start) = (true, list.start_byte());
        for node in parts(list) {
            let attributes =
                self.c_attributes(std::mem::replace(&mut start, node.end_byte())..node.end_byte());
            is_plain &= !self.spelling(node).starts_with("virtual");
            if node.kind().starts_with("preproc_") {
                self.nested(node, |this| Some(this.c_members(node, class)));
                is_plain = false;
                continue;
            } else if node.kind() != "field_declaration" {
                if node.kind() != "access_specifier" {
                    self.c_item(node);
                }
                continue;
            }
            let base = field(node, "type").map_or(Type::named(""), |it| self.c_type(it));
            let declarators = fields(node, "declarator");
            is_plain &= !declarators.is_empty()
                && parts(node).iter().all(|it| it.kind() != "bitfield_clause");
            for declarator in declarators {
                let Some(mut variable) = self.c_typed_variable(node, declarator, base.clone())
                else {
                    continue;
                };
                let value = declarator
                    .next_named_sibling()
                    .filter(|it| fields(node, "default_value").contains(it));
                variable.value = value.map(|it| self.expr(it));
                match attributes[..] {
                    [] => {}
                    [Attribute::Aligned(bytes)] => variable.alignment = Some(bytes),
                    _ => is_plain = false,
                }
                if !variable.is_static {
                    class.fields.push(variable);
                } else if variable.value.is_some() {
                    self.module.globals.push(Variable { owner: self.owner.clone(), ..variable });
                }
            }
        }
        is_plain
    }
}
