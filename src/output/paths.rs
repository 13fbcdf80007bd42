//! How reports spell paths.

use std::path::{Path, PathBuf};

use cllint_analyzer::Location;
use cllint_analyzer::project::{absolute, identity, normalize, portable};

pub struct PathStyle {
    /// Paths below this absolute folder are shown from it.
    base: Option<PathBuf>,
    is_for_ci: bool,
}

impl PathStyle {
    /// Paths stay as the user gave them. Those from settings follow suit where they can.
    pub fn for_arguments(arguments: &[PathBuf]) -> Self {
        let is_relative = arguments.iter().all(|path| path.is_relative());
        Self { base: is_relative.then(|| absolute(Path::new("."))), is_for_ci: false }
    }

    /// CI services want forward slashes, from the root of the checkout.
    pub fn for_ci() -> Self {
        let checkout =
            ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].into_iter().find_map(std::env::var_os);
        Self { base: Some(absolute(Path::new(&checkout.unwrap_or_default()))), is_for_ci: true }
    }

    pub fn show(&self, path: &Path) -> String {
        // A service shows nothing at a symbolic link, so its target in the checkout is named.
        if let Some(base) = self.base.as_deref().filter(|_| self.is_for_ci)
            && let Ok(target) = identity(path).strip_prefix(identity(base))
        {
            return portable(target);
        }
        let path = if self.is_for_ci { absolute(path) } else { normalize(path) };
        let path =
            self.base.as_ref().and_then(|base| path.strip_prefix(base).ok()).unwrap_or(&path);
        if self.is_for_ci { portable(path) } else { path.display().to_string() }
    }

    /// `file:line:column`
    pub fn place(&self, location: &Location) -> String {
        let start = location.start();
        format!("{}:{}:{}", self.show(location.file.path()), start.line, start.column)
    }
}
