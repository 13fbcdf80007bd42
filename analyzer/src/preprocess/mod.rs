//! The C99 preprocessor.

mod locate;

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::session::Program;
use crate::source::{Loader, SourceFile, Span};
use crate::symbol::Symbols;
use crate::token::{Token, TokenId, TokenRange};

/// What preprocessing has produced so far.
#[derive(Default)]
pub(crate) struct Output {
    pub tokens: Vec<Token>,
    /// By `FileId`.
    pub files: Vec<Arc<SourceFile>>,
    pub diagnostics: Vec<Diagnostic>,
    /// What each `#include` that failed asked for.
    pub missing_includes: Vec<String>,
    /// The number of tokens before a missing include or an exceeded limit. The rest lacks
    /// declarations or text, so what later phases find there is not reported.
    pub reliable_until: Option<TokenId>,
}

impl Output {
    /// The text that the user sees for these tokens: inside a macro, its outermost use.
    pub fn span(&self, _range: TokenRange) -> Span {
        unimplemented!()
    }

    /// Whether `#pragma OPENCL EXTENSION` has enabled `extension` (or `all`) at this token.
    pub fn is_enabled(&self, _extension: &str, _at: TokenId) -> bool {
        false
    }

    /// Whether the token comes from a macro's body, not from the file or a macro's argument.
    pub fn is_from_macro_body(&self, _token: TokenId) -> bool {
        false
    }

    /// The innermost macro whose body holds the token.
    pub fn macro_of(&self, _token: TokenId) -> Option<crate::symbol::Symbol> {
        None
    }

    /// Whether the token lies in a conditional group whose condition (or, in `#else`, whose negated
    /// condition) tests the macro `name`, directly or through other macros.
    pub fn is_guarded_by(&self, _name: &str, _at: TokenId) -> bool {
        false
    }

    /// Whether `name` is a macro at the end of the output so far.
    pub fn is_macro(&self, _name: crate::symbol::Symbol) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// At a point where a checkpoint may be taken.
    Paused,
    Finished,
}

/// The state at a pause.
pub(crate) struct Checkpoint {}

#[derive(Default)]
pub(crate) struct Preprocessor {
    pub output: Output,
}

impl Preprocessor {
    /// Forgets the previous program, but for the caches, and defines the initial macros.
    pub fn start(&mut self, _program: &Program, _symbols: &mut Symbols) {}

    /// Goes on until the next pause: after the `-include` files, and after each `#include` that the
    /// main file makes before its first token outside a directive.
    pub fn advance(&mut self, _symbols: &mut Symbols, _loader: &dyn Loader) -> Progress {
        Progress::Finished
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {}
    }

    /// Whether `program` would reach the same state. The caller has compared options and target;
    /// this compares the main file's text so far, its folder, and every file read or sought.
    pub fn can_resume(&self, _at: &Checkpoint, _program: &Program, _loader: &dyn Loader) -> bool {
        false
    }

    /// Returns to a checkpoint of the current output, with `program`'s main file from there on.
    pub fn resume(&mut self, _at: &Checkpoint, _program: &Program) {}
}
