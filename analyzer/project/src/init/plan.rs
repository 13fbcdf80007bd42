//! What the host is thought to add to a program.

use std::path::PathBuf;

use cllint_base::options::{BuildOptions, MacroOption};
use cllint_base::target::Version;

use super::tree::{FileIndex, Tree};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Plan {
    pub version: Option<Version>,
    /// What follows each `-D`, sorted.
    pub defines: Vec<String>,
    /// From the root.
    pub folders: Vec<PathBuf>,
    pub prepended: Vec<FileIndex>,
}

impl Plan {
    pub fn defining(defines: impl IntoIterator<Item = String>) -> Self {
        Self::default().with(&Self { defines: defines.into_iter().collect(), ..Self::default() })
    }

    /// Both together. A macro that `self` defines keeps its value.
    pub fn with(&self, other: &Self) -> Self {
        let mut plan = self.clone();
        plan.version = plan.version.max(other.version);
        for define in &other.defines {
            if !plan.defines.iter().any(|known| macro_name(known) == macro_name(define)) {
                plan.defines.push(define.clone());
            }
        }
        plan.defines.sort();
        plan.folders.extend(lacking(&other.folders, &self.folders));
        plan.prepended.extend(lacking(&other.prepended, &self.prepended));
        plan
    }

    /// What this has and `other` has not.
    pub fn without(&self, other: &Self) -> Self {
        Self {
            version: self.version.filter(|_| self.version != other.version),
            defines: lacking(&self.defines, &other.defines),
            folders: lacking(&self.folders, &other.folders),
            prepended: lacking(&self.prepended, &other.prepended),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn options(&self, tree: &Tree) -> BuildOptions {
        let mut options = BuildOptions::default();
        options.version = self.version;
        options.macros = self.defines.iter().cloned().map(MacroOption::Define).collect();
        options.include_folders = self.folders.clone();
        options.prepended =
            self.prepended.iter().map(|&file| tree.files[file].path.clone()).collect();
        options
    }
}

pub(super) fn macro_name(define: &str) -> &str {
    define.split(['=', '(']).next().unwrap_or(define)
}

fn lacking<T: Clone + PartialEq>(items: &[T], known: &[T]) -> Vec<T> {
    items.iter().filter(|item| !known.contains(item)).cloned().collect()
}
