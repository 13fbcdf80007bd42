//! Turns the paths on the command line into files to check.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cllint_analyzer::project::recorded::{RECORD_FILE, Recording};
use cllint_analyzer::project::{Project, ProjectError, absolute};
use cllint_analyzer::{DiskLoader, FILE_BYTES, SourceFile};

use crate::args::CheckArgs;
use crate::output::Failure;

pub struct Input {
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The user asked for this very file.
    Named,
    /// A folder's walk or a hook came upon it, so it may not be OpenCL C at all.
    Found,
    /// A search came upon a host file, which may hold kernels in strings or call some.
    Searched,
    /// It may include one of the named files.
    Includer,
    Stdin,
    /// Standard input for an excluded file. It is not checked, but `--fix` must hand it back.
    ExcludedStdin,
}

/// What was piped in, and the file that it stands for.
pub struct Stdin {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Stdin {
    pub fn text(&self) -> String {
        SourceFile::decode(&self.path, &self.bytes).text().to_owned()
    }
}

pub fn means_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files, each once, and why others could not be reached.
pub fn collect(args: &CheckArgs, project: &Project) -> (Vec<Input>, Vec<Failure>) {
    let mut seen = HashSet::new();
    let (mut inputs, mut failures) = (Vec::new(), Vec::new());
    let (mut found, mut includers) = (Vec::new(), Vec::new());
    for path in &args.paths {
        if path.is_dir() && !means_stdin(path) {
            found.extend(in_folder(path, project));
            continue;
        }
        found.extend(named(path, args, project).transpose());
        if args.includers && !means_stdin(path) {
            includers.extend(includers_of(path, project));
        }
    }
    let changed = found.iter().chain(&includers).flatten().filter(|_| args.includers);
    let callers = Vec::from_iter(changed.flat_map(|input| callers_of(input, project)));
    for input in found.into_iter().chain(includers).chain(callers.into_iter().map(Ok)) {
        match input {
            Ok(input) if seen.insert(absolute(&input.path)) => inputs.push(input),
            Ok(_) => {}
            Err(error) => failures.push(error.into()),
        }
    }
    (inputs, failures)
}

fn named(path: &Path, args: &CheckArgs, project: &Project) -> Result<Option<Input>, ProjectError> {
    let input = if means_stdin(path) {
        let path = args.stdin_filename.clone().unwrap_or_else(|| "<stdin>".into());
        Input { path, origin: Origin::Stdin }
    } else {
        let origin = if args.force_exclude { Origin::Found } else { Origin::Named };
        Input { path: path.to_owned(), origin }
    };
    let is_excluded = args.force_exclude && project.is_excluded(&input.path)?;
    if input.origin == Origin::Stdin {
        let origin = if is_excluded { Origin::ExcludedStdin } else { Origin::Stdin };
        return Ok(Some(Input { origin, ..input }));
    }
    // Most changed headers are the host's. One that is a kernel's is checked through its includers.
    let is_wanted = !is_excluded && (!args.includers || project.settings(path)?.is_kernel(path));
    Ok(is_wanted.then_some(input))
}

fn includers_of(path: &Path, project: &Project) -> Vec<Result<Input, ProjectError>> {
    let input = |path| Ok(Input { path, origin: Origin::Includer });
    match project.includers_of(path) {
        Ok(paths) => paths.into_iter().map(input).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// A change to a kernel's signature shows where the host calls it.
fn callers_of(kernel: &Input, project: &Project) -> Vec<Input> {
    let file = DiskLoader::read(&kernel.path).ok().filter(|_| kernel.origin != Origin::Searched);
    let paths = file.map(|file| project.callers_of(&file)).unwrap_or_default();
    paths.into_iter().map(|path| Input { path, origin: Origin::Searched }).collect()
}

/// Sorted, since neighbours tend to share their headers.
fn in_folder(folder: &Path, project: &Project) -> Vec<Result<Input, ProjectError>> {
    let mut paths = Vec::from_iter(project.walk(folder));
    let own = folder.join(RECORD_FILE);
    let records = paths.iter().flatten().filter(|path| path.ends_with(RECORD_FILE)).chain([&own]);
    let recordings = Vec::from_iter(records.filter_map(|path| project.recording(path).transpose()));
    for recording in &recordings {
        match recording {
            Ok(recording) => paths.extend(stored_in(folder, recording, project).map(Ok)),
            Err(error) => paths.push(Err(error.clone())),
        }
    }
    let wanted = |path: PathBuf| {
        let settings = project.settings(&path)?;
        let is_searched = !settings.skips_host_files && cllint_hosts::is_host_path(&path);
        let is_recorded = recordings.iter().flatten().any(|it| it.is_source(&path));
        let found = (settings.is_kernel(&path) || is_recorded).then_some(Origin::Found);
        let origin = found.or(is_searched.then_some(Origin::Searched));
        Ok(origin.map(|origin| Input { path, origin }))
    };
    // Faulty settings are a failure even if the folder holds no file.
    let mut found = Vec::from_iter(project.settings_in(folder).err().map(Err));
    found.extend(paths.into_iter().filter_map(|path| path.and_then(wanted).transpose()));
    found.sort_by(|a: &Result<Input, _>, b| {
        a.as_ref().ok().map(|it| &it.path).cmp(&b.as_ref().ok().map(|it| &it.path))
    });
    let is_host = |input: &Input| input.origin == Origin::Searched;
    let hosts = found.iter().flatten().filter(|input| is_host(input)).map(|input| &*input.path);
    let mut needs_check = project.survey(folder, &Vec::from_iter(hosts)).into_iter();
    found.retain(|input| !input.as_ref().is_ok_and(is_host) || needs_check.next() != Some(false));
    found
}

/// The paths of the record's stored text that a walk of the folder would come upon, were they files.
fn stored_in(
    folder: &Path,
    recording: &Recording,
    project: &Project,
) -> impl Iterator<Item = PathBuf> {
    let inner =
        recording.stored_sources().filter_map(|path| path.strip_prefix(absolute(folder)).ok());
    inner.map(|path| folder.join(path)).filter(|path| project.is_excluded(path) == Ok(false))
}

pub fn read_stdin(inputs: &[Input]) -> Result<Option<Stdin>> {
    let is_stdin = |input: &&Input| matches!(input.origin, Origin::Stdin | Origin::ExcludedStdin);
    let Some(input) = inputs.iter().find(is_stdin) else { return Ok(None) };
    let mut bytes = Vec::new();
    let mut bounded = io::stdin().take(FILE_BYTES as u64 + 1);
    bounded.read_to_end(&mut bytes).context("cannot read standard input")?;
    let most = FILE_BYTES >> 20;
    ensure!(bytes.len() <= FILE_BYTES, "standard input exceeds the file size limit of {most} MiB");
    Ok(Some(Stdin { path: input.path.clone(), bytes }))
}
