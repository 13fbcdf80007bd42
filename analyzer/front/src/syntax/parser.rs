//! The state of parsing one top-level declaration, and the cursor over its tokens.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::limits;
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenKind, TokenRange};

use super::ast::{Ast, Name};
use super::fragment::{Fragment, Node, Purpose};
use super::names::{Names, Scopes};
use super::words::{Word, WordKind, mark};
use super::{Input, tree_sitter};
use crate::syntax::errors;

pub(super) struct Parser<'a> {
    pub input: Input<'a>,
    pub names: &'a Names,
    pub scopes: Scopes,
    pub ast: Ast,
    pub diagnostics: Vec<Diagnostic>,
    pub repaired: Vec<TokenRange>,
    /// The keywords that have been reported as names.
    pub misused: Vec<Symbol>,
    pub at: TokenId,
    /// The first token that may not be read.
    pub end: TokenId,
    /// How many braces are open.
    pub depth: usize,
    /// How many branches, loops and labels govern the current statement.
    pub chain: usize,
    /// A limit was reached, so the rest of the declaration is skipped.
    pub has_given_up: bool,
}

impl<'a> Parser<'a> {
    pub fn new(input: Input<'a>, names: &'a Names, at: TokenId, end: TokenId) -> Self {
        Self {
            input,
            names,
            scopes: Scopes::default(),
            ast: Ast::default(),
            diagnostics: Vec::new(),
            repaired: Vec::new(),
            misused: Vec::new(),
            at,
            end,
            depth: 0,
            chain: 0,
            has_given_up: false,
        }
    }

    pub fn kind(&self, token: TokenId) -> Option<TokenKind> {
        (token < self.end).then(|| self.input.tokens[token.index()].kind)
    }

    pub fn is(&self, token: TokenId, kind: TokenKind) -> bool {
        self.kind(token) == Some(kind)
    }

    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.is(self.at, kind);
        self.at.0 += u32::from(found);
        found
    }

    /// Whether the cursor is at the end of the innermost braces.
    pub fn is_done(&self) -> bool {
        self.has_given_up || matches!(self.kind(self.at), None | Some(TokenKind::RightBrace))
    }

    pub fn symbol(&self, token: TokenId) -> Symbol {
        self.input.tokens[token.index()].symbol
    }

    pub fn spelling(&self, token: TokenId) -> &'a str {
        self.input.symbols.text(self.symbol(token))
    }

    pub fn name(&self, token: TokenId) -> Name {
        Name { symbol: self.symbol(token), token }
    }

    pub fn word(&self, token: TokenId) -> Option<Word> {
        self.is(token, TokenKind::Identifier).then(|| self.names.word(self.symbol(token)))
    }

    /// What a name means here, if it is declared or a builtin type.
    pub fn meaning(&self, token: TokenId) -> Option<WordKind> {
        let symbol = self.symbol(token);
        self.scopes.get(symbol).or_else(|| self.names.declared(symbol, token)).or_else(|| {
            if let Word::Name(builtin) = self.names.word(symbol) { builtin } else { None }
        })
    }

    pub fn starts_declaration(&self, token: TokenId) -> bool {
        match self.word(token) {
            Some(Word::Name(_)) => match self.meaning(token) {
                Some(meaning) => meaning != WordKind::Value,
                None => {
                    matches!(self.kind(token.next()), Some(TokenKind::Identifier | TokenKind::Star))
                }
            },
            keyword => keyword.is_some_and(|keyword| mark::is_specifier(keyword.mark())),
        }
    }

    /// From `first` to the last token consumed.
    pub fn since(&self, first: TokenId) -> TokenRange {
        let last = self.at.previous();
        TokenRange { first: first.min(last), last }
    }

    /// Whether the cursor is right behind faulty code, so that a fault here is likely the same.
    pub fn follows_fault(&self) -> bool {
        self.repaired.last().is_some_and(|range| range.last.next() == self.at)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.has_given_up {
            return;
        }
        if self.diagnostics.len() < limits::SYNTAX_ERRORS {
            self.diagnostics.push(diagnostic);
        } else {
            self.give_up(errors::too_many_errors(diagnostic.place));
        }
    }

    pub fn give_up(&mut self, limit: Diagnostic) {
        if !std::mem::replace(&mut self.has_given_up, true) {
            self.diagnostics.push(limit);
        }
    }

    pub fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scopes.open();
        let result = work(self);
        self.scopes.close(scope);
        result
    }

    /// Runs `work` on other tokens, such as braces that a fragment has stepped over.
    pub fn within<T>(&mut self, range: TokenRange, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.at, self.end);
        (self.at, self.end) = (range.first, range.last.next());
        let result = limits::with_stack(|| work(self));
        (self.at, self.end) = outer;
        result
    }

    /// Consumes the next fragment and lowers it. `None` if it is beyond repair, which is reported.
    pub fn parse<T>(
        &mut self,
        purpose: Purpose,
        lower: impl FnOnce(&mut Self, Node<'_>) -> T,
    ) -> Option<T> {
        let mut fragment = Fragment::new(purpose, self.at);
        self.scan(&mut fragment);
        self.parse_scanned(&mut fragment, lower)
    }

    pub fn parse_scanned<T>(
        &mut self,
        fragment: &mut Fragment,
        lower: impl FnOnce(&mut Self, Node<'_>) -> T,
    ) -> Option<T> {
        self.at = fragment.end;
        if self.has_given_up {
            return None;
        }
        let shape = tree_sitter::parse(&fragment.marks).or_else(|| self.repair(fragment))?;
        Some(lower(self, fragment.root(&shape)))
    }
}
