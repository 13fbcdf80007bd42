//! Lists in braces: initializers, enumerators and members. Each entry is a fragment of its own.

use cllint_base::token::{TokenKind, TokenRange};

use crate::syntax::ast::{ExprId, ExprKind, ExprList, Name, StmtKind, StmtList};
use crate::syntax::errors::{self, Expected};
use crate::syntax::fragment::{Fragment, Node, Purpose};
use crate::syntax::parser::Parser;
use crate::syntax::tree_sitter::{self, Kind};
use crate::syntax::words::WordKind;

impl Parser<'_> {
    /// Calls `entry` until the braces are used up.
    fn entries(&mut self, braces: TokenRange, mut entry: impl FnMut(&mut Self)) {
        self.depth += 1;
        self.within(braces, |parser| {
            let reported = parser.diagnostics.len();
            parser.at = parser.at.next();
            while !parser.is_done() {
                entry(parser);
            }
            if !parser.eat(TokenKind::RightBrace) && parser.diagnostics.len() == reported {
                parser.report(errors::unclosed_list(parser.input, braces));
            }
        });
        self.depth -= 1;
    }

    /// Steps over the comma after an entry, or reports what stands in its place.
    fn separator(&mut self) {
        if self.is(self.at, TokenKind::Semicolon) {
            if !self.follows_fault() {
                self.report(errors::mistyped(self.input, Expected::Comma, self.at));
            }
            self.at = self.at.next();
        } else {
            self.eat(TokenKind::Comma);
        }
    }

    pub(super) fn initializers(&mut self, braces: TokenRange) -> ExprList {
        let mut elements = Vec::new();
        self.entries(braces, |parser| {
            elements.push(parser.initializer());
            parser.separator();
        });
        self.add_exprs(&elements)
    }

    pub(super) fn initializer(&mut self) -> ExprId {
        let first = self.at;
        // Tables are most of some programs, and a number needs no grammar.
        if self.is(first, TokenKind::Number) && self.is(first.next(), TokenKind::Comma) {
            self.at = first.next();
            return self.add_expr(self.literal(first), first.into());
        }
        let parsed = self.parse(Purpose::Initializer, Self::expression);
        parsed.unwrap_or_else(|| self.add_expr(ExprKind::Error, self.since(first)))
    }

    pub(super) fn enumerators(&mut self, braces: TokenRange) -> Vec<(Name, Option<ExprId>)> {
        if self.is(braces.first.next(), TokenKind::RightBrace) {
            self.report(self.expected(Expected::Name, braces.last));
        }
        let mut enumerators = Vec::new();
        self.entries(braces, |parser| {
            enumerators.extend(parser.parse(Purpose::Enumerator, Self::enumerator).flatten());
            parser.separator();
        });
        enumerators
    }

    fn enumerator(&mut self, node: Node<'_>) -> Option<(Name, Option<ExprId>)> {
        let value = node.children().find(|child| child.mark_before() == Some(b'='));
        let value = value.map(|value| self.expression(value));
        let name = (!node.is_supplied()).then(|| self.name(node.first_token()))?;
        self.scopes.declare(name.symbol, WordKind::Value);
        Some((name, value))
    }

    pub(super) fn members(&mut self, braces: TokenRange) -> StmtList {
        let mut members = Vec::new();
        self.entries(braces, |parser| {
            let first = parser.at;
            let kind = parser.member_declaration();
            members.push(parser.add_stmt(kind, parser.since(first)));
        });
        self.add_stmts(&members)
    }

    fn member_declaration(&mut self) -> StmtKind {
        if self.eat(TokenKind::Semicolon) {
            return StmtKind::Empty;
        }
        let mut fragment = Fragment::new(Purpose::Member, self.at);
        self.scan(&mut fragment);
        self.take_macro_as_members(&mut fragment);
        if fragment.marks.last() != Some(&b';') && self.is(fragment.end, TokenKind::RightBrace) {
            self.forgive_last_semicolon(&mut fragment);
        }
        let lowered = self.parse_scanned(&mut fragment, |parser, node| match node.kind() {
            Kind::StaticAssert => parser.static_assertion(node),
            _ => StmtKind::Declaration(parser.declaration(node)),
        });
        lowered.unwrap_or(StmtKind::Error)
    }

    /// clang only warns of `struct { int a }`.
    fn forgive_last_semicolon(&mut self, fragment: &mut Fragment) {
        fragment.supply(fragment.len(), b';');
        if tree_sitter::parse(&fragment.marks).is_some() {
            self.report(self.expected(Expected::Semicolon, fragment.end).compiler_warning());
        }
    }
}
