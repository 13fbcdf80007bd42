//! Tokens to trees.

pub(crate) mod ast;

use crate::diagnostic::Diagnostic;
use crate::symbol::Symbols;
use crate::target::Target;
use crate::token::{Token, TokenId, TokenRange};
use ast::{Ast, Root, StmtId};

/// One top-level declaration.
#[derive(Debug)]
pub(crate) struct Parsed {
    pub ast: Ast,
    pub root: Root,
    pub range: TokenRange,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub tokens: &'a [Token],
    pub symbols: &'a Symbols,
    pub target: &'a Target,
}

/// Which program-scope names are types and which are values, and from which token on.
#[derive(Clone, Default)]
pub(crate) struct Names {}

/// Parses the declarations from `start` on, but not function bodies. Unless `is_final`, more tokens
/// will follow, so a declaration that they might continue is left for the next call.
pub(crate) fn parse_top_level(
    _input: Input<'_>,
    _names: &mut Names,
    _start: TokenId,
    _is_final: bool,
) -> Vec<Parsed> {
    Vec::new()
}

/// Parses a function's body into its tree, and sets `Root::Function::body`. It may run on any thread.
pub(crate) fn parse_body(
    _input: Input<'_>,
    _names: &Names,
    _function: &mut Parsed,
) -> Option<StmtId> {
    None
}
