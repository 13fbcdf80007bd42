//! Program scope: declarations, and functions whose bodies are parsed apart from their headers.

use cllint_base::token::{TokenId, TokenKind, TokenRange};

use crate::syntax::ast::{DeclarationId, DerivedKind, Root, StmtId, StmtKind};
use crate::syntax::errors::{self, Expected};
use crate::syntax::fragment::{Fragment, Node};
use crate::syntax::parser::Parser;
use crate::syntax::repair::unclosed;
use crate::syntax::tree_sitter::{self, Kind};
use crate::syntax::words::{Word, mark};
use crate::types::Space;

impl Parser<'_> {
    pub(in crate::syntax) fn top_level(&mut self, fragment: &mut Fragment) -> Root {
        let first = fragment.start;
        self.take_external_as_declarations(fragment);
        if !self.has_given_up && tree_sitter::parse(&fragment.marks).is_none() {
            let fault = tree_sitter::first_fault(&fragment.marks);
            if fault > 0 && fragment.marks[fault - 1] == b')' {
                if let Some(function) = self.old_style_definition(fragment, fault) {
                    return function;
                }
                self.supply_opening_brace(fragment, fault);
            }
            self.close_header(fragment, fault);
        }
        let root = self.parse_scanned(fragment, Self::root);
        root.unwrap_or_else(|| Root::Statement(self.add_stmt(StmtKind::Error, self.since(first))))
    }

    fn root(&mut self, node: Node<'_>) -> Root {
        let is_asm_or_empty = || node.children().all(|child| child.kind() == Kind::Asm);
        let kind = match node.kind() {
            Kind::Function => return self.function_definition(node),
            Kind::Declaration | Kind::StaticAssert => self.simple_statement(node),
            Kind::ExpressionStatement if is_asm_or_empty() => self.simple_statement(node),
            _ => {
                self.report(errors::outside_function(node.first_token()));
                StmtKind::Error
            }
        };
        Root::Statement(self.add_stmt(kind, node.range()))
    }

    fn function_definition(&mut self, node: Node<'_>) -> Root {
        let header = self.declaration(node);
        let mut braces = node.child(Kind::Compound).unwrap_or(node).range();
        let derived = self.ast[header].declarators[0].derived.last().map(|derived| &derived.kind);
        if !matches!(derived, Some(DerivedKind::Function { .. })) {
            if self.repaired.is_empty() {
                self.report_in(node.range(), errors::body_without_parameters(braces.first));
            }
            return Root::Statement(self.add_stmt(StmtKind::Declaration(header), node.range()));
        }
        if !self.belongs_at_program_scope(self.at)
            && let Some(stray) = self.stray_brace(self.at)
        {
            braces.last = stray;
            self.at = stray.next();
        }
        Root::Function { header, braces, body: None }
    }

    fn belongs_at_program_scope(&self, token: TokenId) -> bool {
        use Word::{Inline, Kernel, Storage, Struct};
        let word = self.word(token);
        matches!(word, Some(Storage(_) | Inline | Kernel | Struct | Word::Space(Space::Constant)))
            || self.is_function_header(token, self.end)
    }

    /// Makes a function of a header, statements and a `}` that nothing opened.
    fn supply_opening_brace(&mut self, fragment: &mut Fragment, fault: usize) {
        let found = fragment.token_from(fault);
        let mut header = fragment.clone();
        header.truncate(fault);
        if let Some(function) = self.with_unopened_body(header, found) {
            let expected =
                if self.starts_declaration(found) { Expected::Body } else { Expected::LeftBrace };
            self.report(self.expected(expected, found));
            *fragment = function;
        }
    }

    /// The same where the header lacks its `)` too. The body then starts a line.
    fn close_header(&mut self, fragment: &mut Fragment, fault: usize) {
        let starts_line = |&index: &usize| self.input.starts_line(fragment.token_from(index));
        let Some(end) = (1..=fault).rfind(starts_line) else { return };
        if unclosed(&fragment.marks)[..] != *b")" {
            return;
        }
        let found = fragment.token_from(end);
        let mut header = fragment.clone();
        header.truncate(end - usize::from(fragment.marks[end - 1] == b','));
        header.supply(header.len(), b')');
        if let Some(function) = self.with_unopened_body(header, found) {
            self.report(self.expected(Expected::RestOfHeader, found));
            *fragment = function;
        }
    }

    /// The function whose statements run from `first` to a `}` that nothing opened.
    fn with_unopened_body(&self, mut header: Fragment, first: TokenId) -> Option<Fragment> {
        let last = self.stray_brace(first)?;
        header.push(mark::BRACES, TokenRange { first: first.previous(), last });
        header.end = last.next();
        tree_sitter::parse(&header.marks).map(|_| header)
    }

    /// Parses all the tokens as the body of the function with this header.
    pub(in crate::syntax) fn function_body(&mut self, header: DeclarationId) -> StmtId {
        let open = self.at;
        self.declare_parameters(header);
        self.at = open.next();
        self.depth = 1;
        let mut items = Vec::new();
        loop {
            self.block_items(&mut items);
            let close = self.at;
            let is_closed = !self.has_given_up && self.eat(TokenKind::RightBrace);
            // After another fault, the braces are likely off because of it.
            if self.diagnostics.is_empty() && !is_closed {
                self.report(errors::unclosed_body(self.input, open, self.end));
            } else if self.diagnostics.is_empty() && self.at < self.end {
                self.report(errors::closed_early(self.input, close));
            }
            if !is_closed || self.at == self.end {
                break;
            }
        }
        if self.has_given_up {
            items.push(self.add_stmt(StmtKind::Error, self.end.previous().into()));
        }
        let items = self.add_stmts(&items);
        self.add_stmt(
            StmtKind::Compound(items),
            TokenRange { first: open, last: self.end.previous() },
        )
    }
}
