//! Picks the host files to read for the check of one file, so that the others are never parsed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::paths::absolute;
use cllint_base::source::SourceFile;

use super::scan::{Scanned, has_word, possible_kernels, stem};
use super::{distance, nearest};
use crate::Project;
use crate::includers::{Area, is_header};

/// Those of the first area that name the kernel file. Failing that, the nearest that name a kernel.
pub(super) fn builders(project: &Project, file: &SourceFile, areas: &[Area]) -> Vec<Arc<Scanned>> {
    let path = absolute(file.path());
    for area in areas {
        let hosts = project.hosts_in(area);
        let naming = Vec::from_iter(hosts.iter().filter(|host| names_file(host, &path)).cloned());
        if !naming.is_empty() {
            return naming;
        }
    }
    for area in areas.iter().filter(|area| area.depth.is_some()) {
        let hosts = project.hosts_in(area);
        if hosts.is_empty() {
            continue;
        }
        let names = Vec::from_iter(possible_kernels(file.code()).chain([stem(&path)]));
        let calling = hosts.iter().filter(|host| {
            names.iter().any(|name| host.quotes(name)) && !has_namesake_beside(host, &path)
        });
        let calling = nearest(calling.cloned(), |host| distance(&host.path, &path));
        if !calling.is_empty() {
            return calling;
        }
    }
    Vec::new()
}

/// The host files that name the kernel file or one of its kernels. A renamed kernel is only found
/// by the file's name, which a build may have made a symbol such as `blur_cl`.
pub(super) fn callers(project: &Project, file: &SourceFile, area: &Area) -> Vec<PathBuf> {
    let path = absolute(file.path());
    let names = Vec::from_iter(possible_kernels(file.code()));
    let symbol = format!("{}_{}", stem(&path), path.extension().unwrap_or_default().display());
    let hosts = project.hosts_in(area);
    let seeds = hosts.iter().filter(|host| {
        let text = host.file.text();
        let calls = || {
            host.quotes(stem(&path))
                || text.contains(&symbol)
                || names.iter().any(|name| has_word(text, name))
        };
        names_file(host, &path) || calls() && !has_namesake_beside(host, &path)
    });
    // The arguments may be set in a file that names neither.
    let groups = seeds.map(|seed| with_companions(project, vec![seed.clone()]));
    let mut paths = Vec::from_iter(groups.flatten());
    paths.sort();
    paths.dedup();
    paths
}

fn names_file(host: &Scanned, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    host.quotes(&name) && !has_namesake_beside(host, path)
}

/// In a collection of examples, each host means its own `kernel.cl`.
fn has_namesake_beside(host: &Scanned, path: &Path) -> bool {
    let beside = host.path.with_file_name(path.file_name().unwrap_or_default());
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let spelled = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
    beside != path && beside.is_file() && !host.file.text().contains(&spelled)
}

/// The sorted paths of the seeds, the files that use them, and all that those use in turn.
/// The reader follows Python's and Rust's imports by itself.
pub(super) fn with_companions(project: &Project, seeds: Vec<Arc<Scanned>>) -> Vec<PathBuf> {
    let around =
        |host: &Scanned| project.hosts_in(&Area::around(&host.path, &project.root_of(&host.path)));
    let mut pending = Vec::new();
    for seed in &seeds {
        if is_header(&seed.path) || is_java(seed) || seed.headers().contains(stem(&seed.path)) {
            let hosts = around(seed);
            let is_meant = |user: &Scanned| used_by(user, &hosts).any(|it| it.path == seed.path);
            pending.extend(hosts.iter().filter(|it| uses(it, seed) && is_meant(it)).cloned());
        }
    }
    pending.extend(seeds);
    let mut chosen = BTreeSet::new();
    while let Some(host) = pending.pop() {
        let may_use = !host.headers().is_empty() || is_java(&host);
        if chosen.insert(host.path.clone()) && may_use {
            pending.extend(used_by(&host, &around(&host)));
        }
    }
    chosen.into_iter().collect()
}

/// Of several files that `user` may mean by one name, it means the nearest.
fn used_by(user: &Scanned, hosts: &[Arc<Scanned>]) -> impl Iterator<Item = Arc<Scanned>> + use<> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for host in hosts.iter().filter(|host| uses(user, host)) {
        by_name.entry(host.path.file_name()).or_default().push(host.clone());
    }
    let nearest_of = |same| nearest(same, |it: &Arc<Scanned>| distance(&it.path, &user.path));
    Vec::from_iter(by_name.into_values().flat_map(nearest_of)).into_iter()
}

/// `#include "gpu.h"` uses `gpu.h` and `gpu.cpp`, and Java uses a class by its name alone.
fn uses(user: &Scanned, other: &Scanned) -> bool {
    let name = stem(&other.path);
    user.headers().contains(name)
        || is_java(user) && is_java(other) && has_word(user.file.text(), name)
}

fn is_java(host: &Scanned) -> bool {
    host.path.extension().is_some_and(|it| it == "java")
}
