//! `cllint init`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use cllint_analyzer::project::{SETTINGS_FILE, init, normalize};
use cllint_analyzer::{DiskLoader, Finding, coverage};

use crate::output::PathStyle;
use crate::progress::Progress;
use crate::terminal::{self, count, printable};
use crate::workers::Sessions;
use crate::{Status, atomic, check};

const MOST_ERRORS_LISTED: usize = 10;

#[derive(Args)]
pub struct InitArgs {
    /// The root of the project
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(args: &InitArgs) -> Result<Status> {
    let path = normalize(&args.folder.join(SETTINGS_FILE));
    ensure!(args.folder.is_dir(), "{} is not a folder", args.folder.display());
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists already; remove it to start again",
        path.display()
    );

    let (mut sessions, loader, progress) =
        (Sessions::shared(), DiskLoader::default(), Progress::default());
    let mut check = |program: &_| sessions.check(program, &loader);
    let proposal =
        init::propose(&args.folder, &mut check, &|done, total| progress.show(done, total));
    drop(progress);
    atomic::create(&path, proposal.text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;

    let mut lines = vec![format!("Wrote {}, with these guesses:", path.display())];
    lines.extend(proposal.guesses.iter().map(|guess| format!("  {guess}")));
    let (errors, kernels) = check::errors_in(&args.folder);
    let checked = kernels.iter().filter(|it| it.status() == coverage::Status::Checked).count();
    lines.push(match kernels.len() {
        0 => "Found no kernel in this folder.".to_owned(),
        all => format!("Checked in full: {checked} of {}.", count(all, "kernel")),
    });
    lines.extend(unresolved(&errors));
    terminal::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
    Ok(Status::Clean)
}

/// The first error of each file, since later ones often share its cause.
fn unresolved(errors: &[Finding]) -> Vec<String> {
    if errors.is_empty() {
        return vec!["No error is left.".to_owned()];
    }
    let paths = PathStyle::for_arguments(&[]);
    let files =
        Vec::from_iter(errors.chunk_by(|a, b| a.location.file.path() == b.location.file.path()));
    let (errors, in_files) = (count(errors.len(), "error"), count(files.len(), "file"));
    let mut lines = vec![format!(
        "Could not resolve {errors} in {in_files}. Each is a fault, or needs a setting:"
    )];
    let firsts = files.iter().take(MOST_ERRORS_LISTED).map(|errors| &errors[0]);
    lines.extend(
        firsts.map(|error| format!("  {}: {}", paths.place(&error.location), error.message)),
    );
    lines.push("Run `cllint` to see them all.".to_owned());
    lines
}
