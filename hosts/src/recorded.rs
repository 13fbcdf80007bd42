//! Puts what a recorded run shows of a host's strings in place of what their spelling shows.

use cllint_analyzer::project::{Checked, Project, ProjectError};
use cllint_analyzer::{Loader, Program, Report};
use cllint_host_facts::record::Part;
use cllint_host_facts::record::matching::names;

use crate::{CheckedHost, CheckedKernel, Kernel, calls};

/// `strings` are those that `host` was made from. Gives a sentence for each program that is out of date.
pub(crate) fn replace_strings(
    host: &mut CheckedHost,
    strings: &[Kernel],
    project: &Project,
    loader: &dyn Loader,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Result<Vec<String>, ProjectError> {
    let recorded = project.check_recorded_strings(&host.file, loader, check)?;
    for (string, name) in strings.iter().zip(names(strings)) {
        let is_it = |part: &Part| matches!(part, Part::String { kernel, namesakes, .. } if (kernel, *namesakes) == (&name.0, name.1));
        if recorded.parts.iter().any(is_it) {
            host.kernels.retain(|it| !it.kernel.host_offsets().eq(string.host_offsets()));
            host.skipped.retain(|it| it.location.range != string.whole().range);
        }
    }
    for (kernel, mut checked) in recorded.checked {
        check_calls(&mut checked, project)?;
        host.kernels.push(CheckedKernel { kernel, checked });
    }
    Ok(recorded.outdated)
}

/// Adds what the host rules find in the recorded calls.
pub(crate) fn check_calls(checked: &mut Checked, project: &Project) -> Result<(), ProjectError> {
    if let Some(recording) = project.recording(checked.file.path())? {
        let builds =
            checked.builds.iter_mut().filter(|it| !it.program.provenance.recorded.is_empty());
        builds.for_each(|build| calls::recorded::check(&recording, build));
    }
    Ok(())
}
