//! A project's files by their names, and its kernel files by the kernels that they may define.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cllint_base::source::DiskLoader;
use rustc_hash::FxHashMap;

use super::scan::possible_kernels;
use crate::Project;

#[derive(Debug, Default)]
pub(super) struct Listing {
    by_name: FxHashMap<OsString, Vec<PathBuf>>,
    /// Sorted.
    pub kernel_files: Vec<PathBuf>,
    /// Indices into `kernel_files`. Few checks need them.
    by_kernel: OnceLock<FxHashMap<String, Vec<usize>>>,
}

impl Listing {
    pub fn of(project: &Project, root: &Path) -> Self {
        let mut listing = Self::default();
        // An excluded file is not checked, but the host may still load it.
        for path in crate::walk::files_below(root, None).flatten() {
            if project.settings(&path).is_ok_and(|settings| settings.is_kernel(&path)) {
                listing.kernel_files.push(path.clone());
            }
            let name = path.file_name().unwrap_or_default().to_owned();
            listing.by_name.entry(name).or_default().push(path);
        }
        listing.kernel_files.sort();
        listing
    }

    pub fn named(&self, name: &OsStr) -> &[PathBuf] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.by_kernel().keys().map(String::as_str)
    }

    pub fn definers(&self, kernel: &str) -> impl Iterator<Item = &PathBuf> {
        self.by_kernel().get(kernel).into_iter().flatten().map(|&index| &self.kernel_files[index])
    }

    fn by_kernel(&self) -> &FxHashMap<String, Vec<usize>> {
        self.by_kernel.get_or_init(|| {
            let mut by_kernel = FxHashMap::<_, Vec<_>>::default();
            for (index, path) in self.kernel_files.iter().enumerate() {
                let Ok(file) = DiskLoader::read(path) else { continue };
                for name in possible_kernels(file.code()) {
                    let files = by_kernel.entry(name.to_owned()).or_default();
                    if files.last() != Some(&index) {
                        files.push(index);
                    }
                }
            }
            by_kernel
        })
    }
}
