//! The C99 preprocessor, with the extensions that drivers' compilers share.
//!
//! It reads each file once, front to back, and appends to an [`Output`]. Nothing in the output
//! changes afterwards, so a [`Checkpoint`] is little more than the lengths of its lists.

mod arguments;
mod checkpoint;
mod conditional;
mod define;
mod digest;
mod directive;
mod dynamic;
mod errors;
mod evaluate;
mod expand;
#[cfg(feature = "fuzzing")]
pub mod fuzz;
mod include;
mod locate;
mod macros;
mod near_miss;
mod nesting;
mod output;
mod pragma;
mod scan;
mod source;
mod stray;
mod substitute;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::limits;
use cllint_base::program::Program;
use cllint_base::rules::PREPROCESSOR;
use cllint_base::source::{FileId, Loader, NoFiles, SourceFile, Span};
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::token::{Token, TokenKind};
use rustc_hash::FxHashMap;

use crate::limit::Limit;
pub use checkpoint::Checkpoint;
use conditional::Conditional;
pub use digest::Digester;
use expand::Rescan;
pub use macros::{Macro, MacroId};
pub use output::{MacroUse, Output, spell};
use scan::Spellings;
pub use source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// At a point where a checkpoint may be taken.
    Paused,
    /// At the offset that was asked for, where one may be taken too.
    Arrived,
    Finished,
}

#[derive(Default)]
pub struct Preprocessor {
    pub output: Output,
    job: Option<Job>,
}

struct Job {
    program: Program,
    spellings: Spellings,
    state: State,
}

/// Where preprocessing stands. A checkpoint holds a copy.
#[derive(Clone)]
struct State {
    file: OpenFile,
    /// The files that wait for `file` to end, outermost first.
    includers: Vec<OpenFile>,
    conditionals: Vec<Conditional>,
    /// How many of the `-include` files have been opened.
    prepended: usize,
    /// The files with `#pragma once`.
    once: Vec<FileId>,
    /// What `#pragma pack(push)` has saved.
    saved_packings: Vec<Option<u64>>,
    /// What `#pragma push_macro` has saved.
    saved_macros: FxHashMap<Symbol, Vec<macros::Binding>>,
    counter: u32,
    /// Whether the main file has had a token outside a directive.
    has_main_code: bool,
    /// How much of the main file has had an effect, where that is more than has been read.
    main_seen: usize,
    /// Whether the main file's name has had an effect.
    uses_main_path: bool,
    bytes_included: usize,
    directive_tokens: usize,
    expansion_steps: usize,
    errors: usize,
    /// A limit was exceeded, so nothing more is read.
    is_halted: bool,
}

#[derive(Clone)]
struct OpenFile {
    id: FileId,
    source: Arc<SourceFile>,
    position: usize,
    /// An index into `Output::includes`.
    include: Option<u32>,
    /// How many conditionals were open when this file was.
    outer_conditionals: usize,
    /// What `#line` adds to line numbers, and the string literal that it gave as the name.
    line_shift: i64,
    presumed_name: Option<Symbol>,
    /// The `-I` folder at which `#include_next` goes on.
    next_folder: usize,
}

impl OpenFile {
    fn new(id: FileId, source: Arc<SourceFile>) -> Self {
        Self {
            id,
            source,
            position: 0,
            include: None,
            outer_conditionals: 0,
            line_shift: 0,
            presumed_name: None,
            next_folder: 0,
        }
    }
}

impl State {
    fn new(main: Arc<SourceFile>) -> Self {
        Self {
            file: OpenFile::new(FileId::MAIN, main),
            includers: Vec::new(),
            conditionals: Vec::new(),
            prepended: 0,
            once: Vec::new(),
            saved_packings: Vec::new(),
            saved_macros: FxHashMap::default(),
            counter: 0,
            has_main_code: false,
            main_seen: 0,
            uses_main_path: false,
            bytes_included: 0,
            directive_tokens: 0,
            expansion_steps: 0,
            errors: 0,
            is_halted: false,
        }
    }
}

impl Preprocessor {
    /// Forgets the previous program and defines the macros of the build options.
    pub fn start(&mut self, program: &Program, symbols: &mut Symbols) {
        self.output.clear();
        self.output.files.push(program.main.clone());
        self.output.external.clone_from(&program.external);
        let job = self.job.insert(Job {
            program: program.clone(),
            spellings: Spellings::new(symbols),
            state: State::new(program.main.clone()),
        });
        Run::new(job, &mut self.output, symbols, &NoFiles).apply_macro_options();
    }

    /// Goes on until the next pause: after the `-include` files, and after each `#include` that the
    /// main file makes before its first token outside a directive.
    ///
    /// It also stops at `goal`, the end of a token of the main file, unless a macro's use spans that.
    pub fn advance(
        &mut self,
        goal: Option<usize>,
        symbols: &mut Symbols,
        loader: &dyn Loader,
    ) -> Progress {
        match &mut self.job {
            Some(job) => Run::new(job, &mut self.output, symbols, loader).advance(goal),
            None => Progress::Finished,
        }
    }
}

/// The preprocessor at work, from one pause to the next.
struct Run<'a> {
    program: &'a Program,
    spellings: &'a Spellings,
    state: &'a mut State,
    output: &'a mut Output,
    symbols: &'a mut Symbols,
    loader: &'a dyn Loader,
    rescan: Rescan,
}

impl<'a> Run<'a> {
    fn new(
        job: &'a mut Job,
        output: &'a mut Output,
        symbols: &'a mut Symbols,
        loader: &'a dyn Loader,
    ) -> Self {
        let Job { program, spellings, state } = job;
        Self { program, spellings, state, output, symbols, loader, rescan: Rescan::default() }
    }

    fn advance(&mut self, goal: Option<usize>) -> Progress {
        self.open_next_prepended();
        while !self.state.is_halted {
            let is_in_main = self.state.includers.is_empty();
            let goal = goal.filter(|&goal| is_in_main && self.state.file.position < goal);
            match self.copy_plain_tokens(goal) {
                Some(hash) if scan::starts_directive(hash) => self.directive(hash),
                Some(token) if self.is_odd_blank(token) => {}
                Some(token) => {
                    self.state.has_main_code |= token.file == FileId::MAIN;
                    self.emit_expanded(token);
                }
                None if goal.is_some() => return Progress::Arrived,
                None => {
                    self.close_conditionals();
                    let Some(includer) = self.state.includers.pop() else { break };
                    self.state.file = includer;
                    self.mark_region();
                    self.open_next_prepended();
                    if self.state.includers.is_empty() && !self.state.has_main_code {
                        return Progress::Paused;
                    }
                }
            }
        }
        Progress::Finished
    }

    #[inline]
    fn emit(&mut self, token: Token) {
        if self.output.tokens.len() >= limits::TOKENS {
            self.exceed(Limit::Tokens, self.output.written_span(token));
        } else if token.kind == TokenKind::Invalid {
            self.emit_stray(token);
        } else {
            self.output.tokens.push(token);
        }
    }

    fn text(&self, token: Token) -> &str {
        self.symbols.text(token.symbol)
    }

    /// After a missing include, faults may be mere consequences, so they are not reported.
    fn report(&mut self, diagnostic: Diagnostic) {
        if self.output.reliable_until.is_none() {
            self.report_always(diagnostic);
        }
    }

    fn report_always(&mut self, diagnostic: Diagnostic) {
        if diagnostic.severity == Severity::Error {
            self.state.errors += 1;
            if self.state.errors > limits::PREPROCESSOR_ERRORS {
                return self
                    .exceed(Limit::PreprocessorErrors, self.output.place_span(diagnostic.place));
            }
        } else if self.output.diagnostics.len() >= limits::PREPROCESSOR_ERRORS {
            return;
        }
        self.output.diagnostics.push(diagnostic);
    }

    /// A `preprocessor` error at a token that need not be in the output.
    fn fault(&self, at: Token, message: impl Into<String>) -> Diagnostic {
        let mut message = message.into();
        if at.file == FileId::OPTIONS && at.is_written() {
            message.insert_str(0, "in a `-D` option: ");
        }
        let fault = Diagnostic::new(&PREPROCESSOR, self.output.written_span(at), message);
        self.output.with_macro_trace(fault, at, self.symbols)
    }

    fn error(&mut self, at: Token, message: impl Into<String>) {
        self.report(self.fault(at, message));
    }

    fn warn(&mut self, at: Token, message: impl Into<String>) {
        self.report(self.fault(at, message).compiler_warning());
    }

    fn exceed(&mut self, limit: Limit, at: Span) {
        if !std::mem::replace(&mut self.state.is_halted, true) {
            self.output.diagnostics.push(limit.exceeded(at));
            self.output.end_reliable_part();
        }
    }
}
