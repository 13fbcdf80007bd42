//! The globs of a settings file.
//!
//! Each is split into a literal path and the rest. That lets it begin with `../`, and makes the
//! common case, a plain file name, cost nothing to compile.

use std::fs;
use std::path::{Path, PathBuf};

use cllint_base::paths::{folded, normalize};
use cllint_base::spelling::did_you_mean;
use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug)]
pub(crate) struct Glob {
    /// Both are [`folded`].
    base: PathBuf,
    rest: Option<GlobMatcher>,
}

impl Glob {
    /// `root` is absolute. A backslash separates folders, on every platform.
    pub fn new(root: &Path, text: &str) -> Result<Self, String> {
        let root = folded(root);
        let pattern = folded(text.as_ref()).to_string_lossy().replace('\\', "/");
        let Some(wildcard) = pattern.find(WILDCARDS) else {
            return Ok(Self { base: normalize(&root.join(pattern)), rest: None });
        };
        let (base, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |at| at + 1));
        let rest = GlobBuilder::new(rest.trim_end_matches('/')).literal_separator(true).build();
        let rest = rest.map_err(|error| format!("`{text}` is not a glob: {}", error.kind()))?;
        Ok(Self { base: normalize(&root.join(base)), rest: Some(rest.compile_matcher()) })
    }

    /// Whether it matches the absolute `path`, or a folder above that.
    pub fn covers(&self, path: &Path) -> bool {
        let path = folded(path);
        let Ok(below) = path.strip_prefix(&self.base) else { return false };
        let mut levels = below.ancestors().filter(|it| !it.as_os_str().is_empty());
        self.rest.as_ref().is_none_or(|rest| levels.any(|level| rest.is_match(level)))
    }

    /// Whether it matches the file itself and spells out its extension, unlike `kernels/*`.
    pub fn names(&self, file: &Path) -> bool {
        let file = folded(file);
        match (&self.rest, file.strip_prefix(&self.base)) {
            (Some(rest), Ok(below)) => !rest.glob().glob().ends_with('*') && rest.is_match(below),
            _ => file == self.base,
        }
    }

    /// How some name below the base begins, in each path that it covers: `blur_` for `**/blur_*.cl`.
    fn key(&self) -> String {
        let pattern = self.rest.as_ref().map_or("", |rest| rest.glob().glob());
        // Alternatives and classes may hold a slash.
        let plain = pattern.split(['{', '[']).next().unwrap_or_default();
        let mut starts = plain.rsplit('/').filter_map(|name| name.split(WILDCARDS).next());
        starts.find(|start| !start.is_empty()).unwrap_or_default().to_owned()
    }

    /// Says that nothing on disk matches, with a suggestion.
    pub fn mismatch(&self, text: &str) -> String {
        // The first name that does not exist is the misspelt one; else it is in the wildcard part.
        let missing = self.base.ancestors().take_while(|path| !path.exists()).last();
        let (folder, word) = match missing.and_then(|it| it.parent().zip(it.file_name())) {
            Some((folder, name)) => (folder, name.to_string_lossy()),
            None => (&*self.base, text.rsplit('/').next().unwrap_or(text).into()),
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let hint = did_you_mean(&word, entries.map(|it| it.file_name().display().to_string()));
        format!("`{text}` matches no file{hint}")
    }
}

/// Tells which of many globs may cover a path, without trying each.
#[derive(Clone, Debug, Default)]
pub(crate) struct GlobIndex(FxHashMap<PathBuf, FxHashMap<String, Vec<usize>>>);

impl GlobIndex {
    pub fn new<'a>(globs: impl Iterator<Item = (usize, &'a Glob)>) -> Self {
        let mut index = Self::default();
        for (number, glob) in globs {
            let by_key = index.0.entry(glob.base.clone()).or_default();
            by_key.entry(glob.key()).or_default().push(number);
        }
        index
    }

    /// The numbers that the globs were given, sorted.
    pub fn candidates(&self, path: &Path) -> Vec<usize> {
        let mut numbers = Vec::new();
        let path = folded(path);
        for (depth, base) in path.ancestors().enumerate() {
            let Some(by_key) = self.0.get(base) else { continue };
            numbers.extend(by_key.get("").into_iter().flatten());
            for name in path.iter().rev().take(depth).map(|name| name.to_string_lossy()) {
                let starts = (1..=name.len()).filter_map(|end| name.get(..end));
                numbers.extend(starts.filter_map(|start| by_key.get(start)).flatten());
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

/// The position of the first glob that nothing on disk matches. Each folder is walked once at most.
pub(crate) fn first_unmatched(globs: &[&Glob]) -> Option<usize> {
    let mut by_base = FxHashMap::<_, Vec<_>>::default();
    let mut is_matched = vec![false; globs.len()];
    for (number, glob) in globs.iter().enumerate() {
        match glob.rest {
            None => is_matched[number] = glob.base.exists(),
            Some(_) => by_base.entry(&glob.base).or_default().push(number),
        }
    }
    for (base, numbers) in by_base {
        let index = GlobIndex::new(numbers.iter().map(|&number| (number, globs[number])));
        let mut left = numbers.len();
        let mut entries = ignore::WalkBuilder::new(base).standard_filters(false).build().flatten();
        while left > 0
            && let Some(entry) = entries.next()
        {
            for number in index.candidates(entry.path()) {
                if !is_matched[number] && globs[number].covers(entry.path()) {
                    (is_matched[number], left) = (true, left - 1);
                }
            }
        }
    }
    is_matched.iter().position(|it| !it)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(text: &str) -> Glob {
        Glob::new(Path::new("/p/ci"), text).unwrap()
    }

    #[test]
    fn a_star_stays_in_its_folder() {
        assert!(glob("k/*.cl").covers(Path::new("/p/ci/k/a.cl")));
        assert!(!glob("k/*.cl").covers(Path::new("/p/ci/k/sub/a.cl")));
        assert!(glob("..\\k\\**\\*.cl").covers(Path::new("/p/k/sub/a.cl")));
    }

    #[test]
    fn the_index_offers_every_glob_that_covers_a_path_and_few_others() {
        let texts = [
            "**/a_*.cl",
            "k/*.cl",
            "k",
            "*",
            "{k/a,b}*",
            "?/[ab]_1.cl",
            "**/b_*.cl",
            "j/*",
            "j/a_1.cl",
        ];
        let globs = texts.map(glob);
        let path = Path::new("/p/ci/k/a_1.cl");
        assert!(globs[..6].iter().all(|glob| glob.covers(path)));
        assert_eq!(GlobIndex::new(globs.iter().enumerate()).candidates(path), [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    fn a_folder_covers_its_files_but_does_not_name_them() {
        let file = Path::new("/p/ci/k/a.c");
        for text in ["k", "k/", "k/*", "k/**", "?/"] {
            assert!(glob(text).covers(file) && !glob(text).names(file), "{text}");
        }
        assert!(glob("k/*.c").names(file) && glob("./k/a.c").names(file));
    }
}
