//! Runs the phases over a program, and keeps what the next check can use again.
//!
//! The preprocessor pauses after each of the main file's first includes. The tokens up to a pause
//! are parsed and typed, and a snapshot is taken. The next program, or the next edit, goes on from
//! the last snapshot that still holds for it.

mod declarations;
mod report;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use declarations::is_worth_threads;
use declarations::{Declarations, Mark};
pub use report::Report;

use crate::lint::Lints;
use crate::options::BuildOptions;
use crate::preprocess::{Checkpoint, Preprocessor, Progress};
use crate::sema::{Dialect, Environment};
use crate::source::{Loader, SourceFile};
use crate::symbol::Symbols;
use crate::target::Target;
use crate::unit::{Source, Unit};

/// A snapshot holds a copy of all program-scope names, so their number is bounded.
const MOST_SNAPSHOTS: usize = 32;

/// Spellings pile up over edits and files. Past this many, a session starts afresh.
const MOST_SYMBOLS: usize = 1 << 20;

/// One source, built one way for one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    pub main: Arc<SourceFile>,
    /// Relative paths in them start at `working_folder`. Their `version` is not read: the target's is.
    pub options: BuildOptions,
    pub target: Arc<Target>,
    /// Names that the host defines at run time. `*` stands for any run of characters.
    pub external: Vec<String>,
    /// Where includes are sought last. Empty for the process's own.
    pub working_folder: PathBuf,
}

impl Program {
    pub fn new(main: Arc<SourceFile>, options: BuildOptions, target: Arc<Target>) -> Self {
        Self { main, options, target, external: Vec::new(), working_folder: PathBuf::new() }
    }
}

/// Checks programs one after another. Those that start alike share the work on their headers.
#[derive(Default)]
pub struct Session {
    last: Option<Box<Analysis>>,
}

/// Everything that is known about the program last checked.
struct Analysis {
    options: BuildOptions,
    target: Arc<Target>,
    dialect: Dialect,
    symbols: Symbols,
    preprocessor: Preprocessor,
    declarations: Declarations,
    lints: Lints,
    snapshots: Vec<(Checkpoint, Mark)>,
}

impl Session {
    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        // Taken out, so that a panic leaves no half-updated state behind.
        let last = self.last.take().filter(|last| last.can_serve(program));
        let mut analysis = last.unwrap_or_else(|| Box::new(Analysis::new(program)));
        analysis.update(program, loader);
        let analysis = self.last.insert(analysis);
        Report::new(analysis.unit(), &analysis.lints)
    }

    /// The typed program of the last check.
    pub(crate) fn unit(&self) -> Option<Unit<'_>> {
        self.last.as_deref().map(Analysis::unit)
    }
}

impl Analysis {
    fn new(program: &Program) -> Self {
        Self {
            options: program.options.clone(),
            target: program.target.clone(),
            dialect: Dialect::new(program.target.clone()),
            symbols: Symbols::default(),
            preprocessor: Preprocessor::default(),
            declarations: Declarations::default(),
            lints: Lints::default(),
            snapshots: Vec::new(),
        }
    }

    fn can_serve(&self, program: &Program) -> bool {
        self.options == program.options
            && self.target == program.target
            && self.symbols.len() < MOST_SYMBOLS
    }

    fn source(&self) -> Source<'_> {
        let Self { symbols, preprocessor, target, options, .. } = self;
        Source { symbols, preprocessed: &preprocessor.output, target, options }
    }

    fn unit(&self) -> Unit<'_> {
        self.declarations.unit(self.source())
    }

    fn update(&mut self, program: &Program, loader: &dyn Loader) {
        self.rewind(program, loader);
        let mut declarations = std::mem::take(&mut self.declarations);
        loop {
            let is_final =
                self.preprocessor.advance(&mut self.symbols, loader) == Progress::Finished;
            if !is_final && self.snapshots.len() == MOST_SNAPSHOTS {
                continue;
            }
            self.dialect.make_room(&self.symbols);
            declarations
                .extend(Environment { source: self.source(), dialect: &self.dialect }, is_final);
            if is_final {
                break;
            }
            self.snapshots.push((self.preprocessor.checkpoint(), declarations.mark()));
        }
        self.declarations = declarations;
        let mut lints = std::mem::take(&mut self.lints);
        lints.update(self.unit());
        self.lints = lints;
    }

    /// Goes back to the last snapshot that holds for `program`, or else to its start.
    fn rewind(&mut self, program: &Program, loader: &dyn Loader) {
        while let Some((checkpoint, mark)) = self.snapshots.last_mut() {
            if self.preprocessor.can_resume(checkpoint, program, loader) {
                self.preprocessor.resume(checkpoint, program);
                return self.declarations.rewind(mark, &mut self.lints);
            }
            self.snapshots.pop();
        }
        self.preprocessor.start(program, &mut self.symbols);
        self.declarations.rewind(&mut Mark::default(), &mut self.lints);
    }
}
