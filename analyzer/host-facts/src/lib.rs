//! Reads Python, C, C++ and Rust host code, and checks nothing.
//!
//! The host file is parsed with its own grammar, and its string expressions are evaluated, keeping
//! the place of each character. A part that is only known at run time is a *hole*.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

/// A regular expression over ASCII classes, compiled at its first use.
#[macro_export]
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<$crate::Regex> = std::sync::LazyLock::new(|| {
            let regex = $crate::RegexBuilder::new($pattern).unicode(false).build();
            regex.expect("the pattern is valid")
        });
        &*REGEX
    }};
}

mod evaluate;
pub mod facts;
mod find;
pub mod heads;
mod host_index;
pub mod kernel;
pub mod languages;
pub mod limits;
mod literal;
pub mod options;
pub mod recognize;
pub mod record;
mod template;
mod text;

use std::path::Path;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::recognize::has_kernel_as_code;
use cllint_base::source::{Loader, SourceFile};
#[doc(hidden)]
pub use regex::bytes::{Regex, RegexBuilder};

use facts::HostFacts;
use kernel::Kernel;
use languages::Language;

/// The kernels in a host file's strings.
#[derive(Debug)]
pub struct HostStrings {
    pub file: Arc<SourceFile>,
    pub kernels: Vec<Kernel>,
    pub skipped: Vec<Skipped>,
}

/// A kernel that cannot be checked.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub location: Location,
    /// Completes "skipped, as ...".
    pub reason: String,
}

/// Reads host files as one project. `loader` gives the files that they include or import, such as
/// a header of constants, which need not be among `files`.
pub fn read(files: &[Arc<SourceFile>], _loader: &dyn Loader) -> HostFacts {
    let strings =
        files.iter().filter_map(|file| HostStrings::read(file, Language::of(file.path())));
    let strings = strings.filter(|host| !host.is_empty()).collect();
    HostFacts { strings, ..HostFacts::default() }
}

/// Whether the file's extension is that of a host language.
pub fn is_host_path(path: &Path) -> bool {
    Language::of(path).is_some()
}

impl HostStrings {
    fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.skipped.is_empty()
    }

    /// Gives up on all the file's strings.
    fn skip(&mut self, reason: String) {
        let location = Location { file: self.file.clone(), range: 0..0 };
        self.skipped.push(Skipped { location, reason });
    }

    /// `None` means that the file is to be read as OpenCL C.
    pub fn read(file: &Arc<SourceFile>, language: Option<Language>) -> Option<Self> {
        let mut host = Self { file: file.clone(), kernels: Vec::new(), skipped: Vec::new() };
        // A host language's own reader knows more about declarations.
        if language.is_none_or(|it| it.may_be_opencl)
            && let Some(wrapper) = file.wrapper()
            && (language.is_none() || !wrapper.is_declaration())
        {
            find::wrapped(&mut host, wrapper);
            return Some(host);
        }
        let language = language?;
        if language.may_be_opencl && has_kernel_as_code(file.text()) {
            return None;
        }
        if recognize::may_hold_kernel(file.text()) {
            find::strings(&mut host, language);
        }
        let text = file.text();
        let is_opencl = host.is_empty()
            && (language.may_be_opencl
                || has_kernel_as_code(text) && !recognize::is_host_code(text));
        (!is_opencl).then_some(host)
    }
}
