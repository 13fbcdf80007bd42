//! Checks many files on all cores.

use std::panic::{self, AssertUnwindSafe};

use cllint_analyzer::project::{Opening, Project};
use cllint_device::Builder;

use super::file::{self, Outcome};
use super::inputs::Input;
use super::overlay::Overlay;
use crate::args::CheckArgs;
use crate::workers::{self, Sessions};

pub struct Batch<'a> {
    pub args: &'a CheckArgs,
    pub project: &'a Project,
    pub inputs: &'a [Input],
    /// Under `--build`, if there is a device.
    pub builder: Option<&'a Builder>,
    /// Only the errors and the kernels' status are wanted.
    pub is_for_errors: bool,
}

impl Batch<'_> {
    /// One outcome for each input.
    pub fn check_all(&self, overlay: &Overlay) -> Vec<Outcome> {
        let mut inputs = Vec::from_iter(self.inputs.iter().enumerate());
        if inputs.len() > 2 {
            inputs.sort_by_cached_key(|(_, input)| Opening::on_disk(&input.path));
        }
        let mut outcomes = workers::map(&inputs, |&(index, input), sessions| {
            (index, self.guarded(input, overlay, sessions))
        });
        outcomes.sort_unstable_by_key(|it| it.0);
        outcomes.into_iter().map(|it| it.1).collect()
    }

    /// Checks one file again, after the overlay has changed.
    pub fn check(&self, input: &Input, overlay: &Overlay, sessions: &mut Sessions) -> Outcome {
        sessions.invalidate();
        self.guarded(input, overlay, sessions)
    }

    /// A fault in cllint costs one file, not the run.
    fn guarded(&self, input: &Input, overlay: &Overlay, sessions: &mut Sessions) -> Outcome {
        let work = AssertUnwindSafe(|| file::check(self, input, overlay, sessions));
        let outcome = panic::catch_unwind(work).unwrap_or_else(|_| {
            *sessions = Sessions::shared();
            let path = input.path.display();
            Err(anyhow::anyhow!(
                "{path}: not checked, because of a bug in cllint; please report it"
            ))
        });
        outcome.unwrap_or_else(|error| Outcome::failed(&error))
    }
}
