//! Tokens to trees.
//!
//! The tokens are cut into fragments of about a statement (`scan`), printed as one byte each with
//! the names of types marked, parsed by tree-sitter unless the same bytes were seen before
//! (`tree_sitter`), mended if the grammar refuses them (`repair`), and lowered into `ast` (`lower`).

pub mod ast;
mod brackets;
mod cpp;
pub mod errors;
mod fragment;
mod lower;
mod names;
mod parser;
mod reclassify;
mod repair;
mod scan;
#[cfg(test)]
mod tests;
mod tree_sitter;
mod words;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::limits;
use cllint_base::symbol::Symbols;
use cllint_base::target::Target;
use cllint_base::token::{Token, TokenId, TokenRange};

use crate::limit::Limit;
use crate::preprocess::Output;
use ast::{Ast, Root, StmtId};
use fragment::{Fragment, Purpose};
pub use names::Names;
use parser::Parser;
pub use words::is_keyword;
pub(crate) use words::is_qualifier;

/// One top-level declaration.
#[derive(Debug)]
pub struct Parsed {
    pub ast: Ast,
    pub root: Root,
    pub range: TokenRange,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the tree is a guess at faulty code. What later phases find there is not reported.
    pub repaired: Vec<TokenRange>,
}

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub tokens: &'a [Token],
    /// Where the tokens came from, which tells a missing `;` from other slips.
    pub output: &'a Output,
    pub symbols: &'a Symbols,
    pub target: &'a Target,
}

impl Input<'_> {
    /// Whether the user sees the token on another line than the one before it.
    pub fn starts_line(&self, token: TokenId) -> bool {
        let line = |token: TokenId| {
            let span = self.output.span(token.into());
            (span.file, self.output.files[usize::from(span.file.0)].line(span.start))
        };
        token.index() >= self.tokens.len() || line(token.previous()) != line(token)
    }
}

/// Parses the declarations from `start` on, but not function bodies. Unless `is_final`, more tokens
/// will follow, so a declaration that they might continue is left for the next call.
pub fn parse_top_level(
    input: Input<'_>,
    names: &mut Names,
    start: TokenId,
    is_final: bool,
) -> Vec<Parsed> {
    names.learn_words(input, start);
    let end = TokenId(input.tokens.len() as u32);
    let mut declarations = Vec::new();
    let (mut at, mut faults) = (start, 0);
    while at < end {
        let mut parser = Parser::new(input, names, at, end);
        let mut fragment = Fragment::new(Purpose::TopLevel, at);
        parser.scan(&mut fragment);
        fragment.mark_parenthesized_names();
        if !is_final && fragment.may_continue(end) {
            break;
        }
        if faults > limits::SYNTAX_ERRORS {
            parser.give_up(errors::too_many_errors(at.into()));
        } else if names.declaration_count >= limits::DECLARATIONS {
            parser.give_up(Limit::Declarations.exceeded(at));
        }
        let root = parser.top_level(&mut fragment);
        let next = if parser.has_given_up { end } else { parser.at };
        let Parser { ast, scopes, diagnostics, repaired, .. } = parser;
        names.declare_all(&scopes, at);
        faults += usize::from(fragment.is_unbalanced) + diagnostics.len().max(repaired.len());
        let range = TokenRange { first: at, last: next.previous() };
        declarations.push(Parsed { ast, root, range, diagnostics, repaired });
        at = next;
    }
    declarations
}

/// Parses a function's body into its tree, and sets `Root::Function::body`. It may run on any thread.
pub fn parse_body(input: Input<'_>, names: &Names, function: &mut Parsed) -> Option<StmtId> {
    let Root::Function { header, braces, body } = &mut function.root else { return None };
    let mut parser = Parser::new(input, names, braces.first, braces.last.next());
    parser.ast = std::mem::take(&mut function.ast);
    parser.ast.exprs.reserve((braces.last.index() - braces.first.index()) * 2 / 3);
    parser.diagnostics = std::mem::take(&mut function.diagnostics);
    *body = Some(parser.function_body(*header));
    function.ast = parser.ast;
    function.diagnostics = parser.diagnostics;
    function.repaired.append(&mut parser.repaired);
    *body
}
