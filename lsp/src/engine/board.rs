//! The diagnostics of files that are not open.
//!
//! Each comes from the check of some file, its *source*. A thousand sources may find one fault in
//! a header, so it is kept once, with a count.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Diagnostic;

/// A source's diagnostics, by the file that they lie in.
pub(super) type Shown = BTreeMap<PathBuf, Vec<Diagnostic>>;

#[derive(Default)]
pub(super) struct Board {
    /// By a hash of the range and the message.
    by_file: HashMap<PathBuf, HashMap<u64, (Diagnostic, usize)>>,
    by_source: HashMap<PathBuf, Vec<(PathBuf, Vec<u64>)>>,
    /// The files whose diagnostics the client has not been sent.
    changed: BTreeSet<PathBuf>,
    hasher: RandomState,
}

impl Board {
    pub fn replace(&mut self, source: &Path, shown: Shown) {
        let new = Vec::from_iter(shown.into_iter().map(|(file, all)| {
            let keys = all.into_iter().map(|diagnostic| self.add(&file, diagnostic)).collect();
            (file, keys)
        }));
        for (file, keys) in self.by_source.remove(source).into_iter().flatten() {
            keys.into_iter().for_each(|key| self.remove(&file, key));
        }
        self.by_source.extend((!new.is_empty()).then(|| (source.to_owned(), new)));
    }

    fn add(&mut self, file: &Path, diagnostic: Diagnostic) -> u64 {
        let Diagnostic { range, message, severity, .. } = &diagnostic;
        let key = self.hasher.hash_one((range, message, format!("{severity:?}")));
        let known = self.by_file.entry(file.to_owned()).or_default();
        let (_, count) = known.entry(key).or_insert_with(|| {
            self.changed.insert(file.to_owned());
            (diagnostic, 0)
        });
        *count += 1;
        key
    }

    fn remove(&mut self, file: &Path, key: u64) {
        let Some(known) = self.by_file.get_mut(file) else { return };
        let Some((_, count)) = known.get_mut(&key) else { return };
        *count -= 1;
        if *count == 0 {
            known.remove(&key);
            self.changed.insert(file.to_owned());
        }
    }

    /// Takes down what the other sources have put up.
    pub fn retain(&mut self, is_kept: impl Fn(&Path) -> bool) {
        let gone = Vec::from_iter(self.by_source.keys().filter(|it| !is_kept(it)).cloned());
        gone.iter().for_each(|source| self.replace(source, Shown::new()));
    }

    pub fn of(&self, file: &Path) -> Vec<Diagnostic> {
        let known = self.by_file.get(file).into_iter().flat_map(HashMap::values);
        let mut all = Vec::from_iter(known.map(|(diagnostic, _)| diagnostic.clone()));
        all.sort_by(|a, b| (a.range.start, &a.message).cmp(&(b.range.start, &b.message)));
        all
    }

    pub fn take_changed(&mut self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.changed)
    }
}
