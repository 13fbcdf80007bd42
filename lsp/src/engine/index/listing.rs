//! The workspace's files as they are on disk.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cllint_analyzer::project::{ProjectError, Settings, has_kernel_as_code, is_header, link};
use cllint_analyzer::{DiskLoader, SourceFile};
use cllint_hosts::is_host_path;

use crate::engine::files::ties_of;
use crate::engine::subject::FLAGS_FILE;
use crate::engine::workspace::Workspace;

/// What is kept of a file's text.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    pub fingerprint: u64,
    ties: u64,
    /// It may hold, build or call a kernel.
    is_host: bool,
}

impl Glance {
    fn of(file: &SourceFile) -> Self {
        let is_host = is_host_path(file.path())
            && (file.wrapper().is_some() || link::may_matter(file))
            && !(is_header(file.path()) && has_kernel_as_code(file.text()));
        Self { fingerprint: file.fingerprint(), ties: ties_of(file), is_host }
    }
}

/// Reads a file again only when its size or its time has changed.
#[derive(Default)]
pub(super) struct Disk(HashMap<PathBuf, (Stamp, Option<Glance>)>);

type Stamp = (u64, Option<SystemTime>);

impl Disk {
    pub fn glance(&mut self, path: &Path) -> Option<Glance> {
        let stamp = fs::metadata(path).map(|it| (it.len(), it.modified().ok())).ok()?;
        if let Some((_, known)) = self.0.get(path).filter(|(then, _)| *then == stamp) {
            return *known;
        }
        let glance = DiskLoader::read(path).ok().map(|file| Glance::of(&file));
        self.0.insert(path.to_owned(), (stamp, glance));
        glance
    }
}

/// What `cllint` would check in the workspace's folders.
#[derive(Default, PartialEq)]
pub(in crate::engine) struct Listing {
    pub kernels: BTreeSet<PathBuf>,
    pub hosts: BTreeSet<PathBuf>,
    /// The settings that cannot be used. Their files are not listed.
    pub problems: Vec<ProjectError>,
    /// Changes when a kernel file or a header comes, goes or changes its ties to other files.
    pub ties_digest: u64,
    /// Changes with the text of any of the `hosts`.
    pub hosts_digest: u64,
}

impl Listing {
    pub(super) fn of(workspace: &Workspace, disk: &mut Disk) -> Self {
        let (mut listing, mut paths) = (Self::default(), BTreeSet::new());
        for entry in workspace.folders().flat_map(|it| workspace.project(it).walk(it)) {
            match entry {
                Ok(path) => drop(paths.insert(path)),
                Err(problem) if listing.problems.contains(&problem) => {}
                Err(problem) => listing.problems.push(problem),
            }
        }
        // A `compile_flags.txt` may be another language's, in a project with no kernel.
        listing.problems.retain(|problem| {
            !problem.file.ends_with(FLAGS_FILE)
                || problem.file.parent().is_some_and(Settings::finds_kernel_below)
        });
        let (mut ties, mut hosts) = (DefaultHasher::new(), DefaultHasher::new());
        for path in paths {
            let Ok(settings) = workspace.project(&path).settings(&path) else { continue };
            let is_kernel = settings.is_kernel(&path);
            if is_kernel || is_header(&path) {
                (&path, disk.glance(&path).map(|it| it.ties)).hash(&mut ties);
            }
            if is_kernel {
                listing.kernels.insert(path);
            } else if is_host_path(&path)
                && !settings.skips_host_files
                && let Some(glance) = disk.glance(&path).filter(|it| it.is_host)
            {
                (&path, glance.fingerprint).hash(&mut hosts);
                listing.hosts.insert(path);
            }
        }
        Self { ties_digest: ties.finish(), hosts_digest: hosts.finish(), ..listing }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.kernels.iter().chain(&self.hosts)
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.kernels.contains(path) || self.hosts.contains(path)
    }
}
