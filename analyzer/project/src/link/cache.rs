//! Keeps what was learnt of a project's hosts, and tells when it must be read again.

use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use cllint_base::paths::absolute;
use cllint_base::source::{DiskLoader, Loader, SourceFile};
use cllint_host_facts::is_host_path;
use rustc_hash::FxHashMap;

use super::Join;
use super::listing::Listing;
use super::scan::{Scanned, may_matter};
use crate::includers::Area;
use crate::{Project, ProjectError, lock};

/// Each value has a lock of its own, so that slow work on one does not hold up the others.
type Table<K, V> = Mutex<FxHashMap<K, Arc<V>>>;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// The folders whose host files were all read, each with its absolute path.
    pub(super) surveys: Mutex<Vec<(PathBuf, Arc<Join>)>>,
    /// By the path of a `compile_commands.json`.
    pub(super) commands: Table<PathBuf, OnceLock<Result<Arc<Join>, ProjectError>>>,
    files: Table<PathBuf, OnceLock<Option<Arc<Scanned>>>>,
    areas: Table<Area, OnceLock<Arc<[Arc<Scanned>]>>>,
    listings: Table<PathBuf, OnceLock<Arc<Listing>>>,
    selections: Table<Vec<PathBuf>, Selection>,
}

#[derive(Debug)]
struct Selection {
    join: Arc<Join>,
    /// What the reader found at each path that it tried.
    reads: FxHashMap<PathBuf, Option<Arc<SourceFile>>>,
}

impl Cache {
    /// Makes the next search look at the disk again.
    pub fn forget(&self) {
        lock(&self.surveys).clear();
        lock(&self.files).clear();
        lock(&self.areas).clear();
        lock(&self.listings).clear();
        lock(&self.selections).clear();
    }
}

pub(super) fn slot<K: Hash + Eq, V: Default>(table: &Table<K, V>, key: K) -> Arc<V> {
    lock(table).entry(key).or_default().clone()
}

impl Project {
    /// The host files in the area that may matter, as they are on disk, sorted.
    pub(super) fn hosts_in(&self, area: &Area) -> Arc<[Arc<Scanned>]> {
        let scan = |path: PathBuf| {
            let read = || {
                let file = DiskLoader::read(&path).ok().filter(may_matter)?;
                Some(Arc::new(Scanned::new(Arc::new(file))))
            };
            slot(&self.hosts.files, path.clone()).get_or_init(read).clone()
        };
        let search = || {
            let paths = self.walk_where(&area.folder, area.depth, is_host_path).flatten();
            let is_searched =
                |path: &PathBuf| self.settings(path).is_ok_and(|it| !it.skips_host_files);
            let mut hosts = Vec::from_iter(paths.filter(is_searched).filter_map(scan));
            hosts.sort_by(|a, b| a.path.cmp(&b.path));
            hosts.into()
        };
        slot(&self.hosts.areas, area.clone()).get_or_init(search).clone()
    }

    pub(super) fn listing(&self, root: &Path) -> Arc<Listing> {
        let list = || Arc::new(Listing::of(self, root));
        slot(&self.hosts.listings, root.to_owned()).get_or_init(list).clone()
    }

    /// Reads the files, unless none has changed since the last time. `own` stands for its path.
    pub(super) fn join_of(
        &self,
        paths: Vec<PathBuf>,
        own: Option<&Arc<SourceFile>>,
        loader: &dyn Loader,
    ) -> Arc<Join> {
        let own = own.map(|file| (absolute(file.path()), file));
        let recorder = Recorder { loader, own, reads: Mutex::default() };
        // No lock is held while reading, since a thread that waits for others takes on other files.
        let known = lock(&self.hosts.selections).get(&paths).cloned();
        if let Some(known) = known.filter(|it| recorder.would_repeat(it)) {
            return known.join.clone();
        }
        let files = Vec::from_iter(paths.iter().filter_map(|path| recorder.load(path).ok()));
        let root = paths.first().map(|path| self.root_of(path)).unwrap_or_default();
        let join = Arc::new(Join::read(self, root, &files, &recorder));
        let reads = std::mem::take(&mut *lock(&recorder.reads));
        lock(&self.hosts.selections)
            .insert(paths, Arc::new(Selection { join: join.clone(), reads }));
        join
    }
}

struct Recorder<'a> {
    loader: &'a dyn Loader,
    own: Option<(PathBuf, &'a Arc<SourceFile>)>,
    reads: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

impl Recorder<'_> {
    fn would_repeat(&self, selection: &Selection) -> bool {
        selection.reads.iter().all(|(path, then)| match (then, self.load(path)) {
            (Some(then), Ok(now)) => Arc::ptr_eq(then, &now) || then.text() == now.text(),
            (then, now) => then.is_none() && now.is_err(),
        })
    }
}

impl Loader for Recorder<'_> {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let loaded = match &self.own {
            Some((own, file)) if *own == absolute(path) => Ok(Arc::clone(file)),
            _ => self.loader.load(path),
        };
        lock(&self.reads).insert(path.to_owned(), loaded.as_ref().ok().cloned());
        loaded
    }
}
