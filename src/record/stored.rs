//! `--print-stored` and `--unpack-stored`: the text that a record holds, and no file does.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cllint_analyzer::Finding;
use cllint_analyzer::project::Project;
use cllint_analyzer::project::recorded::{RECORD_FILE, Recording};

use super::UseArgs;
use crate::output::PathStyle;
use crate::terminal::{self, count, printable_but};
use crate::{Status, atomic};

/// `None` if neither option is given.
pub fn run(args: &UseArgs) -> Option<Result<Status>> {
    let project = Project::default().with_record(args.choice());
    let done = match &args.print_stored {
        Some(path) => print(path, &project),
        None if args.unpack_stored => project
            .recording(Path::new(RECORD_FILE))
            .map_err(Into::into)
            .and_then(|found| unpack(found.as_deref().context("there is no record here")?)),
        None => return None,
    };
    Some(done.map(|()| Status::Clean))
}

/// Says how to see a file that is on no disk.
pub fn advice(findings: &[Finding], project: &Project, paths: &PathStyle) -> Option<String> {
    let is_stored =
        |path: &&Path| matches!(project.stored_file(path), Ok(Some(_))) && !path.exists();
    let path = paths.show(findings.iter().map(|it| it.location.file.path()).find(is_stored)?);
    Some(format!(
        "The record holds {path}. `--print-stored PATH` prints such text, and `--unpack-stored` writes it all."
    ))
}

fn print(path: &Path, project: &Project) -> Result<()> {
    let file = project.stored_file(path)?;
    let file = file.with_context(|| format!("no record stores {}", path.display()))?;
    let text = match io::stdout().is_terminal() {
        true => printable_but(file.text(), &['\t', '\n']),
        false => file.text().into(),
    };
    terminal::print(|out| out.write_all(text.as_bytes()))
}

fn unpack(recording: &Recording) -> Result<()> {
    let folder = recording.stored_folder();
    let files =
        Vec::from_iter(recording.stored_files().filter(|it| it.path().starts_with(&folder)));
    let write = |path: &Path, text: &str| {
        let mut steps = path.ancestors().take_while(|step| step.starts_with(&folder));
        ensure!(!steps.any(Path::is_symlink), "a symbolic link leads to it");
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let write = if path.exists() { atomic::replace } else { atomic::create };
        write(path, text.as_bytes())
    };
    let ignore_all = (&*folder.join(".gitignore"), "*\n");
    for (path, text) in
        [ignore_all].into_iter().chain(files.iter().map(|it| (it.path(), it.text())))
    {
        write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let folder = PathStyle::for_arguments(&[]).show(&folder);
    terminal::note(format_args!("Wrote {} to {folder}.", count(files.len(), "file")));
    Ok(())
}
