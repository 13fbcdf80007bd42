//! What `-v` says of a file.

use cllint_analyzer::project::{Checked, link, normalize};
use cllint_analyzer::{Location, Program};
use cllint_hosts::Subject;

pub fn describe(subject: &Subject) -> Vec<String> {
    match subject {
        Subject::Source(checked) => of_builds(checked),
        Subject::Host(host, calls) => {
            let path = normalize(host.file.path());
            let at = |location: &Location| format!("{}:{}", path.display(), location.start().line);
            let checked = host.kernels.iter().map(|it| at(&it.kernel.location()));
            let mut lines =
                Vec::from_iter(checked.map(|at| format!("{at}: kernel string checked")));
            lines.extend(host.skipped.iter().map(|skipped| {
                format!("{}: kernel string skipped, as {}", at(&skipped.location), skipped.reason)
            }));
            if !host.kernels.is_empty() {
                lines.extend(of_builds(&host.combined()));
            }
            lines.extend_from_slice(&calls.remarks);
            lines
        }
        Subject::Nothing => Vec::new(),
    }
}

fn of_builds(checked: &Checked) -> Vec<String> {
    let settings = match &checked.settings.file {
        Some(file) => format!("settings from {}", file.display()),
        None => "no settings file".to_owned(),
    };
    let mut lines = vec![format!("{}: {settings}", normalize(checked.file.path()).display())];
    let programs = || checked.builds.iter().map(|build| &build.program);
    if let Some(context) = &checked.context
        && !programs().any(|it| it.provenance.is_joined && it.main.path() == context.path())
    {
        lines.push(format!("  as part of {}", context.path().display()));
    }
    lines.extend(programs().flat_map(of_program));
    lines
}

fn of_program(program: &Program) -> Vec<String> {
    let quoted = |word: String| if word.contains(' ') { format!("'{word}'") } else { word };
    let options = Vec::from_iter(program.options.to_words().into_iter().map(quoted)).join(" ");
    let options = if options.is_empty() { "none" } else { &options };
    let mut details = program.provenance.notes.clone();
    if !program.external.is_empty() {
        details.push(format!("external: {}", program.external.join(", ")));
    }
    details.extend(program.launches.own.iter().filter_map(link::describe));
    let details = details.into_iter().map(|line| format!("    {line}"));
    [format!("  target {}, options: {options}", program.target.name)]
        .into_iter()
        .chain(details)
        .collect()
}
