//! Lets programs that start alike, and edits of one program, share the work on their headers.

use std::sync::Arc;

use cllint_base::program::Program;
use cllint_base::source::Loader;
use cllint_base::token::TokenId;

use super::include::{self, folder_of};
use super::macros::Mark;
use super::{Output, Preprocessor, State};

/// The state at a pause.
pub struct Checkpoint {
    state: Option<State>,
    size: Size,
}

macro_rules! size_of_lists {
    ($($list:ident),*) => {
        /// How much an [`Output`] holds.
        #[derive(Default)]
        struct Size {
            $($list: usize,)*
            macros: Mark,
            reliable_until: Option<TokenId>,
        }

        impl Output {
            fn size(&self) -> Size {
                // The pattern makes a list that is missing here a compile error.
                let Self { $($list,)* macros, reliable_until } = self;
                Size { $($list: $list.len(),)* macros: macros.mark(), reliable_until: *reliable_until }
            }

            fn rewind(&mut self, size: &Size) {
                $(self.$list.truncate(size.$list);)*
                self.macros.rewind(size.macros);
                self.reliable_until = size.reliable_until;
            }
        }
    };
}

size_of_lists! {
    tokens, files, diagnostics, missing_includes, uses, includes, skipped, extension_pragmas, packings,
    tested_externals, external, expansions, mentions, regions, groups, tested, guesses, sought,
    muting_pragmas, switched_off
}

impl Output {
    /// Empties the output, but keeps its memory.
    pub(super) fn clear(&mut self) {
        self.rewind(&Size::default());
        self.macros.forget_bindings();
    }
}

impl Preprocessor {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: self.job.as_ref().map(|job| job.state.clone()),
            size: self.output.size(),
        }
    }

    /// Whether `program` would reach the same state. The caller has compared options and target;
    /// this compares the main file's text so far, its folder, and every file read or sought.
    pub fn can_resume(&self, at: &Checkpoint, program: &Program, loader: &dyn Loader) -> bool {
        let (Some(state), Some(job)) = (&at.state, &self.job) else { return false };
        let (old, new) = (&state.file.source, &program.main);
        let has_begun = state.file.position > 0;
        // The byte after a directive shows that its line ends there.
        let seen = state.main_seen.max(state.file.position + usize::from(has_begun));
        let [old_text, new_text] =
            [old, new].map(|file| &file.code().as_bytes()[..seen.min(file.text().len())]);
        let is_unchanged = |(path, before): &(std::path::PathBuf, Result<_, _>)| match (
            before,
            include::load(path, program, loader),
        ) {
            (Ok(before), Ok(now)) if Arc::ptr_eq(&now, new) => Arc::ptr_eq(before, old),
            (Ok(before), Ok(now)) => Arc::ptr_eq(before, &now) || before.text() == now.text(),
            (Err(before), Err(now)) => *before == now.kind(),
            _ => false,
        };
        old_text == new_text
            && (!has_begun || folder_of(old) == folder_of(new))
            && (!state.uses_main_path || old.path() == new.path())
            && job.program.external == program.external
            && job.program.stored.stripped == program.stored.stripped
            && job.program.working_folder == program.working_folder
            && self
                .output
                .sought
                .get(..at.size.sought)
                .is_some_and(|it| it.iter().all(is_unchanged))
    }

    /// Returns to a checkpoint of the current output, with `program`'s main file from there on.
    /// Later checkpoints are then void.
    pub fn resume(&mut self, at: &Checkpoint, program: &Program) {
        let (Some(state), Some(job)) = (&at.state, &mut self.job) else { return };
        self.output.rewind(&at.size);
        self.output.files[0] = program.main.clone();
        job.state.clone_from(state);
        job.state.file.source = program.main.clone();
        job.program = program.clone();
    }
}
