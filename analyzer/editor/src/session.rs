//! A session that also answers an editor's questions.

use cllint_base::program::Program;
use cllint_base::source::Loader;
use cllint_rules::session::Report;

use crate::View;

/// Checks programs one after another. Those that start alike share the work on their headers.
#[derive(Default)]
pub struct Session(cllint_rules::session::Session);

impl Session {
    pub fn check(&mut self, program: &Program, loader: &dyn Loader) -> Report {
        self.0.check(program, loader)
    }

    /// One for each file of the last program, the main one first.
    pub fn views(&self) -> impl Iterator<Item = View<'_>> {
        let last = self.0.unit().zip(self.0.dialect()).zip(self.0.launches());
        last.into_iter().flat_map(|((unit, dialect), launches)| View::all(unit, dialect, launches))
    }
}
