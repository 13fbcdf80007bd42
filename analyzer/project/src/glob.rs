//! The globs of a settings file.
//!
//! Each is split into a literal path and the rest. That lets it begin with `../`, and makes the
//! common case, a plain file name, cost nothing to compile.

use std::fs;
use std::path::{Path, PathBuf};

use cllint_base::paths::normalize;
use cllint_base::spelling::did_you_mean;
use globset::{GlobBuilder, GlobMatcher};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug)]
pub(crate) struct Glob {
    base: PathBuf,
    rest: Option<GlobMatcher>,
}

impl Glob {
    /// `root` is absolute. A backslash separates folders, on every platform.
    pub fn new(root: &Path, text: &str) -> Result<Self, String> {
        let pattern = text.replace('\\', "/");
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
        let Ok(below) = path.strip_prefix(&self.base) else { return false };
        let mut levels = below.ancestors().filter(|it| !it.as_os_str().is_empty());
        self.rest.as_ref().is_none_or(|rest| levels.any(|level| rest.is_match(level)))
    }

    /// Whether it matches the file itself and spells out its extension, unlike `kernels/*`.
    pub fn names(&self, file: &Path) -> bool {
        match (&self.rest, file.strip_prefix(&self.base)) {
            (Some(rest), Ok(below)) => !rest.glob().glob().ends_with('*') && rest.is_match(below),
            _ => file == self.base,
        }
    }

    /// Fails, with a suggestion, if nothing on disk matches.
    pub fn expect_match(&self, text: &str) -> Result<(), String> {
        let below =
            || ignore::WalkBuilder::new(&self.base).standard_filters(false).build().flatten();
        let found = match self.rest {
            None => self.base.exists(),
            Some(_) => below().any(|entry| self.covers(entry.path())),
        };
        if found {
            return Ok(());
        }
        // The first name that does not exist is the misspelt one; else it is in the wildcard part.
        let missing = self.base.ancestors().take_while(|path| !path.exists()).last();
        let (folder, word) = match missing.and_then(|it| it.parent().zip(it.file_name())) {
            Some((folder, name)) => (folder, name.to_string_lossy()),
            None => (&*self.base, text.rsplit('/').next().unwrap_or(text).into()),
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let hint = did_you_mean(&word, entries.map(|it| it.file_name().display().to_string()));
        Err(format!("`{text}` matches no file{hint}"))
    }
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
    fn a_folder_covers_its_files_but_does_not_name_them() {
        let file = Path::new("/p/ci/k/a.c");
        for text in ["k", "k/", "k/*", "k/**", "?/"] {
            assert!(glob(text).covers(file) && !glob(text).names(file), "{text}");
        }
        assert!(glob("k/*.c").names(file) && glob("./k/a.c").names(file));
    }
}
