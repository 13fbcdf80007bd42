//! Declarations and their specifiers.

use cllint_base::limits;

use crate::syntax::ast::{
    Attribute, Declaration, DeclarationId, Declarator, EnumSpecifier, RecordSpecifier, Specifier,
    SpecifierKind, Storage,
};
use crate::syntax::errors::Expected;
use crate::syntax::fragment::Node;
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::Kind;
use crate::syntax::words::{Word, WordKind, mark};

pub(super) fn is_specifier(node: Node<'_>) -> bool {
    use Kind::*;
    matches!(
        node.kind(),
        SimpleSpecifier | TypeIdentifier | Record | Enum | Typeof | Alignas | Attributes
    )
}

pub(super) fn names_type(specifier: &Specifier) -> bool {
    use SpecifierKind::*;
    matches!(specifier.kind, Word(_) | Name(_) | Record(_) | Enum(_) | Typeof(_) | Error)
}

impl Parser<'_> {
    /// Lowers a declaration, a function's header, a parameter or a type name.
    pub(super) fn declaration(&mut self, node: Node<'_>) -> DeclarationId {
        let declaration = limits::with_stack(|| self.unlisted_declaration(node));
        self.add_declaration(declaration)
    }

    pub(super) fn unlisted_declaration(&mut self, node: Node<'_>) -> Declaration {
        let mut range = node.range();
        // A program has thousands of these lists, and most hold no more than this.
        let (mut specifiers, mut declarators) =
            (Vec::with_capacity(2), Vec::<Declarator>::with_capacity(1));
        let mut specifiers_end = range.first;
        let mut children = node.children().peekable();
        while let Some(child) = children.next_if(|&child| is_specifier(child)) {
            self.specifier(child, &mut specifiers);
            specifiers_end = child.range().last;
        }
        self.check_tag_is_ended(&specifiers);
        let is_member = node.mark_before() == Some(mark::MEMBER);
        let declares = !is_member && node.kind() != Kind::TypeName;
        let mut leading = Vec::new();
        for child in children {
            match (child.kind(), declarators.last_mut()) {
                (Kind::Compound, _) => range.last = child.first_token().previous().max(range.first),
                (Kind::Attributes, Some(last)) if node.kind() != Kind::Declaration => {
                    self.attributes(child, &mut last.attributes)
                }
                (Kind::Attributes, _) => self.attributes(child, &mut leading),
                (Kind::BitWidth, Some(last)) if child.mark_before() != Some(b',') => {
                    self.bit_width(child, last);
                }
                _ => {
                    let mut declarator = self.declarator(child, declares.then_some(&specifiers));
                    declarator.attributes.append(&mut leading);
                    declarators.push(declarator);
                }
            }
        }
        if declarators.is_empty() && node.kind() != Kind::Declaration {
            declarators.push(Declarator::empty(specifiers_end.into()));
        }
        Declaration { specifiers, declarators, range }
    }

    /// In `struct s { ... } int f();` the fault is a missing `;`, not two types.
    fn check_tag_is_ended(&mut self, specifiers: &[Specifier]) {
        let body = specifiers.iter().enumerate().find_map(|(index, it)| match &it.kind {
            SpecifierKind::Record(record) if record.members.is_some() => {
                Some((index, record.range))
            }
            SpecifierKind::Enum(list) if list.enumerators.is_some() => Some((index, list.range)),
            _ => None,
        });
        let Some((index, range)) = body else { return };
        let is_known_type = |it: &&Specifier| {
            names_type(it)
                && !matches!(it.kind, SpecifierKind::Name(_) if self.meaning(it.token).is_none())
        };
        if let Some(second) = specifiers[index + 1..].iter().find(is_known_type) {
            let diagnostic = self.expected(Expected::Semicolon, range.last.next());
            self.report_in(range.to(second.token), diagnostic);
        }
    }

    pub(super) fn specifier(&mut self, node: Node<'_>, specifiers: &mut Vec<Specifier>) {
        let token = node.first_token();
        let kind = match node.kind() {
            _ if node.is_supplied() => SpecifierKind::Error,
            Kind::Record => SpecifierKind::Record(Box::new(self.record(node))),
            Kind::Enum => SpecifierKind::Enum(Box::new(self.enumeration(node))),
            Kind::Typeof if self.word(token) != Some(Word::BitInt) => {
                SpecifierKind::Typeof(self.expression(node.first_child()))
            }
            Kind::Alignas => SpecifierKind::Alignas(self.expression(node.first_child())),
            Kind::Attributes => {
                for attribute in node.children() {
                    let kind = SpecifierKind::Attribute(self.attribute(attribute));
                    specifiers.push(Specifier { kind, token });
                }
                return;
            }
            _ => {
                let keyword = self.word(token).and_then(Word::as_specifier);
                keyword.unwrap_or(SpecifierKind::Name(self.symbol(token)))
            }
        };
        specifiers.push(Specifier { kind, token });
    }

    pub(super) fn attributes(&mut self, node: Node<'_>, attributes: &mut Vec<Attribute>) {
        attributes.extend(node.children().map(|attribute| self.attribute(attribute)));
    }

    fn attribute(&mut self, node: Node<'_>) -> Attribute {
        let arguments = node.child(Kind::Arguments).into_iter().flat_map(Node::children);
        Attribute { name: self.name(node.first_token()), arguments: self.expressions(arguments) }
    }

    fn record(&mut self, node: Node<'_>) -> RecordSpecifier {
        let is_union = node.marks()[0] == mark::UNION;
        let name = node.child(Kind::TypeIdentifier).and_then(|name| self.written_name(name));
        let members = node.child(Kind::Entries).map(|braces| self.members(braces.range()));
        let attributes = self.tag_attributes(node);
        RecordSpecifier { is_union, name, members, attributes, range: node.range() }
    }

    fn enumeration(&mut self, node: Node<'_>) -> EnumSpecifier {
        EnumSpecifier {
            name: node.child(Kind::TypeIdentifier).and_then(|name| self.written_name(name)),
            underlying: node.child(Kind::TypeName).map(|name| self.declaration(name)),
            enumerators: node.child(Kind::Entries).map(|braces| self.enumerators(braces.range())),
            attributes: self.tag_attributes(node),
            range: node.range(),
        }
    }

    fn tag_attributes(&mut self, node: Node<'_>) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        for child in node.children().filter(|child| child.kind() == Kind::Attributes) {
            self.attributes(child, &mut attributes);
        }
        attributes
    }

    /// Brings a declarator's name into scope.
    pub(super) fn declare(&mut self, declarator: &Declarator, specifiers: &[Specifier]) {
        let Some(name) = declarator.name else { return };
        let is_typedef =
            specifiers.iter().any(|it| matches!(it.kind, SpecifierKind::Storage(Storage::Typedef)));
        let meaning = if !is_typedef {
            WordKind::Value
        } else if declarator.derived.is_empty() && self.is_vector(declarator, specifiers) {
            WordKind::VectorType
        } else {
            WordKind::Type
        };
        self.scopes.declare(name.symbol, meaning);
    }

    fn is_vector(&self, declarator: &Declarator, specifiers: &[Specifier]) -> bool {
        let makes_vector = |attribute: &Attribute| {
            let name = self.input.symbols.text(attribute.name.symbol);
            matches!(name.trim_matches('_'), "ext_vector_type" | "vector_size")
        };
        declarator.attributes.iter().any(makes_vector)
            || specifiers.iter().any(|specifier| match &specifier.kind {
                SpecifierKind::Attribute(attribute) => makes_vector(attribute),
                SpecifierKind::Name(_) => {
                    self.meaning(specifier.token) == Some(WordKind::VectorType)
                }
                _ => false,
            })
    }
}
