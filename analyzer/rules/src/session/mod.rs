//! Runs the phases over a program, and keeps what the next check can use again.
//!
//! The preprocessor pauses after each of the main file's first includes. The tokens up to a pause
//! are parsed and typed, and a snapshot is taken. The next program, or the next edit, goes on from
//! the last snapshot that still holds for it. `edit` keeps most of what follows, too.

mod declarations;
mod dependencies;
mod edit;
mod heads;
mod kernels;
mod races;
mod report;
mod safety;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use cllint_base::launch::Launches;
use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::Loader;
use cllint_base::symbol::Symbols;
use cllint_base::target::Target;
use cllint_front::preprocess::{Checkpoint, Preprocessor, Progress, Source};
use cllint_front::sema::{Dialect, Environment};
use cllint_front::unit::{Item, Unit};

use crate::lint::Lints;
use declarations::{Declarations, Mark, Reuse};
use edit::BodyEdit;
pub use report::Report;

/// A snapshot holds a copy of all program-scope names, so their number is bounded.
#[doc(hidden)]
pub const MOST_SNAPSHOTS: usize = 32;

/// Spellings pile up over edits and files. Past this many, a session starts afresh.
const MOST_SYMBOLS: usize = 1 << 20;

/// Checks programs one after another. Those that start alike share the work on their headers.
#[derive(Default)]
pub struct Session {
    last: Option<Box<Analysis>>,
}

/// Everything that is known about the program last checked.
struct Analysis {
    options: BuildOptions,
    target: Arc<Target>,
    external: Vec<String>,
    dialect: Dialect,
    symbols: Symbols,
    preprocessor: Preprocessor,
    declarations: Declarations,
    lints: Lints,
    snapshots: Vec<(Checkpoint, Mark)>,
    /// At the start of the body that was last edited, where the next edit is likely too.
    last_body: Option<Checkpoint>,
    inactive_kernels: kernels::InHeaders,
}

impl Session {
    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        // Taken out, so that a panic leaves no half-updated state behind.
        let last = self.last.take().filter(|last| last.can_serve(program));
        let mut analysis = last.unwrap_or_else(|| Box::new(Analysis::new(program)));
        analysis.update(program, loader);
        let analysis = self.last.insert(analysis);
        Report::new(analysis.unit(), &analysis.lints, &analysis.inactive_kernels)
    }

    /// The typed program of the last check.
    pub fn unit(&self) -> Option<Unit<'_>> {
        self.last.as_deref().map(Analysis::unit)
    }

    /// Those of the last check's program.
    pub fn launches(&self) -> Option<&Launches> {
        self.last.as_deref().map(|last| last.lints.launches())
    }

    pub fn dialect(&self) -> Option<&Dialect> {
        self.last.as_deref().map(|last| &last.dialect)
    }
}

impl Analysis {
    fn new(program: &Program) -> Self {
        Self {
            options: program.options.clone(),
            target: program.target.clone(),
            external: program.external.clone(),
            dialect: Dialect::new(program.target.clone()),
            symbols: Symbols::default(),
            preprocessor: Preprocessor::default(),
            declarations: Declarations::default(),
            lints: Lints::default(),
            snapshots: Vec::new(),
            last_body: None,
            inactive_kernels: kernels::InHeaders::default(),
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
        let mut declarations = std::mem::take(&mut self.declarations);
        let mut lints = std::mem::take(&mut self.lints);
        let (edit, old_items) = self.rewind(program, loader, &mut declarations, &mut lints);
        let first = declarations.len();
        self.preprocess(edit.as_ref().and_then(|it| it.body_offset), loader, &mut declarations);
        let gap = edit.as_ref().and_then(|edit| edit.make_gap(&mut self.preprocessor.output));
        let edit = edit.filter(|_| gap.as_ref().is_some_and(|gap| gap.keeps_the_rest));
        let items = edit.as_ref().map(|edit| edit.keep(old_items, first)).unwrap_or_default();
        self.extend(&mut declarations, true, Reuse { gap: gap.map(|gap| gap.tokens), items });
        self.declarations = declarations;
        let is_body_edit = edit.is_some();
        match edit {
            Some(edit) => lints.keep(self.unit(), edit.function, |kept| edit.adjust(kept)),
            None => {
                lints.truncate(first);
                self.inactive_kernels.take();
            }
        }
        lints.update(self.unit(), program, is_body_edit);
        self.lints = lints;
    }

    fn preprocess(&mut self, body: Option<usize>, loader: &dyn Loader, parsed: &mut Declarations) {
        loop {
            match self.preprocessor.advance(body, &mut self.symbols, loader) {
                Progress::Paused if self.snapshots.len() < MOST_SNAPSHOTS => {
                    self.extend(parsed, false, Reuse::default());
                    self.snapshots.push((self.preprocessor.checkpoint(), parsed.mark()));
                }
                Progress::Paused => {}
                Progress::Arrived => self.last_body = Some(self.preprocessor.checkpoint()),
                Progress::Finished => return,
            }
        }
    }

    fn extend(&mut self, declarations: &mut Declarations, is_final: bool, reuse: Reuse) {
        self.dialect.make_room(&self.symbols);
        let environment = Environment { source: self.source(), dialect: &self.dialect };
        declarations.extend(environment, is_final, reuse);
    }

    /// Goes back to the last snapshot that holds for `program`, or else to its start. Gives the
    /// items from there on, and the edit if it leaves most of them as they are.
    fn rewind(
        &mut self,
        program: &Program,
        loader: &dyn Loader,
        declarations: &mut Declarations,
        lints: &mut Lints,
    ) -> (Option<BodyEdit>, Vec<Item>) {
        let (preprocessor, count) = (&mut self.preprocessor, self.snapshots.len());
        let is_void = |at: &Checkpoint| !preprocessor.can_resume(at, program, loader);
        self.last_body.take_if(|it| is_void(it));
        // If that holds, so do all before it.
        while self.last_body.is_none() && self.snapshots.pop_if(|it| is_void(&it.0)).is_some() {}
        let is_alike = self.snapshots.len() == count && self.external == program.external;
        self.external.clone_from(&program.external);
        let mut start = Mark::default();
        let (checkpoint, mark) = match self.snapshots.last_mut() {
            Some((checkpoint, mark)) => (Some(&*checkpoint), mark),
            None => (None, &mut start),
        };
        let edit = is_alike.then(|| declarations.edit(mark, &preprocessor.output, &program.main));
        match self.last_body.as_ref().or(checkpoint) {
            Some(checkpoint) => preprocessor.resume(checkpoint, program),
            None => preprocessor.start(program, &mut self.symbols),
        }
        let (items, open) = declarations.rewind(mark);
        lints.forget(&open);
        (edit.flatten(), items)
    }
}
