//! Declarators and parameters.

use cllint_base::token::{TokenId, TokenRange};

use super::declaration::{is_specifier, names_type};
use crate::syntax::ast::{
    Declaration, DeclarationId, Declarator, Derived, DerivedKind, ExprKind, Name, Specifier,
    SpecifierKind, TypeWord,
};
use crate::syntax::fragment::Node;
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::Kind;
use crate::syntax::words::{Word, WordKind, mark};
use crate::types::Space;

impl Declarator {
    pub(super) fn empty(range: TokenRange) -> Self {
        let (derived, attributes) = (Vec::new(), Vec::new());
        Self { name: None, derived, attributes, bit_width: None, initializer: None, range }
    }
}

impl Parser<'_> {
    /// With `declared_by`, the name comes into scope, and does so before its initializer.
    pub(super) fn declarator(
        &mut self,
        node: Node<'_>,
        declared_by: Option<&Vec<Specifier>>,
    ) -> Declarator {
        let is_initialized = node.kind() == Kind::InitDeclarator;
        let outermost = if is_initialized { node.first_child() } else { node };
        let mut declarator = Declarator::empty(outermost.range());
        let mut next = Some(outermost);
        while let Some(layer) = next {
            next = self.layer(layer, &mut declarator);
        }
        if let Some(specifiers) = declared_by {
            self.declare(&declarator, specifiers);
        }
        declarator.initializer = is_initialized.then(|| self.expression(outermost.sibling()));
        declarator
    }

    /// Adds what the outermost layer of `node` says, and returns the declarator inside it.
    fn layer<'f>(&mut self, node: Node<'f>, declarator: &mut Declarator) -> Option<Node<'f>> {
        let inner = match node.kind() {
            Kind::PointerDeclarator | Kind::WrappedDeclarator => {
                node.children().find(|&child| !is_specifier(child))
            }
            Kind::ArrayDeclarator | Kind::FunctionDeclarator => {
                let first = node.children().next();
                first.filter(|it| {
                    it.first_token() == node.first_token() && it.kind() != Kind::Parameters
                })
            }
            _ => None,
        };
        let suffix = inner.map_or(node.first_token(), |inner| inner.range().last.next());
        match node.kind() {
            Kind::Identifier => declarator.name = self.written_name(node),
            Kind::BitWidth => self.bit_width(node, declarator),
            Kind::PointerDeclarator => self.pointer(node, declarator),
            Kind::ArrayDeclarator => {
                let kind = self.array(node, usize::from(inner.is_some()), suffix);
                declarator.derived.push(Derived { kind, token: suffix });
            }
            Kind::FunctionDeclarator => {
                declarator.derived.push(self.function(node.child(Kind::Parameters), suffix));
            }
            _ => self.trailing_attributes(node, declarator),
        }
        inner
    }

    pub(super) fn written_name(&self, node: Node<'_>) -> Option<Name> {
        (!node.is_supplied()).then(|| self.name(node.first_token()))
    }

    fn trailing_attributes(&mut self, node: Node<'_>, declarator: &mut Declarator) {
        for child in node.children().filter(|child| child.kind() == Kind::Attributes) {
            self.attributes(child, &mut declarator.attributes);
        }
    }

    pub(super) fn bit_width(&mut self, node: Node<'_>, declarator: &mut Declarator) {
        declarator.bit_width = Some(self.expression(node.first_child()));
        self.trailing_attributes(node, declarator);
    }

    fn pointer(&mut self, node: Node<'_>, declarator: &mut Declarator) {
        let mut qualifiers = Vec::new();
        for child in node.children().filter(|&it| is_specifier(it) && it.kind() != Kind::Attributes)
        {
            self.specifier(child, &mut qualifiers);
        }
        self.trailing_attributes(node, declarator);
        let kind = match node.marks()[0] {
            b'^' => DerivedKind::Block(qualifiers),
            _ => DerivedKind::Pointer(qualifiers),
        };
        declarator.derived.push(Derived { kind, token: node.first_token() });
    }

    fn array(&mut self, node: Node<'_>, skipped: usize, bracket: TokenId) -> DerivedKind {
        let (mut length, mut qualifiers) = (None, Vec::new());
        for child in node.children().skip(skipped) {
            if is_specifier(child) {
                self.specifier(child, &mut qualifiers);
            } else {
                length = Some(self.expression(child));
            }
        }
        if node.marks().ends_with(b"*]") {
            length = Some(self.add_expr(ExprKind::Error, bracket.next().into()));
        }
        DerivedKind::Array { length, qualifiers }
    }

    fn function(&mut self, list: Option<Node<'_>>, token: TokenId) -> Derived {
        let variadic = list.is_some_and(|list| list.child(Kind::Variadic).is_some());
        let parameters = self.in_scope(|parser| {
            let nodes = list.into_iter().flat_map(Node::children);
            let declared = nodes.filter(|node| node.kind() == Kind::Parameter);
            declared.map(|node| parser.parameter(node)).collect()
        });
        Derived { kind: DerivedKind::Function { parameters, variadic }, token }
    }

    fn parameter(&mut self, node: Node<'_>) -> DeclarationId {
        let mut parameter = self.unlisted_declaration(node);
        self.take_name_as_type(&mut parameter);
        self.take_keyword_as_parameter(&mut parameter, node);
        self.add_declaration(parameter)
    }

    /// In `f(const T)`, an undeclared `T` is the type.
    fn take_name_as_type(&self, parameter: &mut Declaration) {
        let declarator = &mut parameter.declarators[0];
        if !parameter.specifiers.iter().any(names_type)
            && declarator.derived.is_empty()
            && let Some(Name { symbol, token }) = declarator.name.take()
        {
            parameter.specifiers.push(Specifier { kind: SpecifierKind::Name(symbol), token });
        }
    }

    /// `f(float kernel)` fits the grammar as a parameter with no name, but is not meant so.
    fn take_keyword_as_parameter(&mut self, parameter: &mut Declaration, node: Node<'_>) {
        let token = parameter.range.last;
        let declarator = &mut parameter.declarators[0];
        let is_misplaced = match self.word(token) {
            Some(Word::Space(space)) => space != Space::Private,
            Some(Word::Kernel | Word::Type(TypeWord::Half)) => true,
            _ => false,
        };
        let before = &node.marks()[..node.marks().len() - 1];
        let follows_type = before.iter().any(|it| matches!(*it, mark::TYPE | mark::NAME));
        if !is_misplaced || !follows_type || declarator.name.is_some() {
            return;
        }
        match declarator.derived.last_mut().map(|derived| &mut derived.kind) {
            Some(DerivedKind::Pointer(qualifiers)) => qualifiers.pop(),
            _ => parameter.specifiers.pop(),
        };
        declarator.name = Some(self.name(token));
        self.report_reserved(token);
    }

    /// The header of `^int (int x) { ... }`, with a parameter list even if none is written.
    pub(super) fn block_signature(&mut self, node: Node<'_>) -> DeclarationId {
        let caret = node.first_token();
        let mut signature = match node.child(Kind::TypeName) {
            Some(written) => self.unlisted_declaration(written),
            None => Declaration {
                specifiers: Vec::new(),
                declarators: vec![Declarator::empty(caret.into())],
                range: caret.into(),
            },
        };
        let derived = &mut signature.declarators[0].derived;
        if !matches!(derived.last(), Some(Derived { kind: DerivedKind::Function { .. }, .. })) {
            derived.push(self.function(node.child(Kind::Parameters), caret));
        }
        self.add_declaration(signature)
    }

    /// Brings the parameters of a function or block into scope for its body.
    pub(super) fn declare_parameters(&mut self, header: DeclarationId) {
        let outermost = self.ast[header].declarators.first().and_then(|it| it.derived.last());
        let Some(DerivedKind::Function { parameters, .. }) = outermost.map(|it| &it.kind) else {
            return;
        };
        for name in parameters.iter().filter_map(|&it| self.ast[it].declarators[0].name) {
            self.scopes.declare(name.symbol, WordKind::Value);
        }
    }
}
