//! Kernels inside Python, C, C++ and Rust strings.
//!
//! [`Host::read`] parses the host file with its own grammar and works out what its string
//! expressions evaluate to, keeping the place of each character. [`Host::check`] checks each
//! [`Kernel`] as a program of its own, and [`CheckedHost::combined`] moves the findings back to
//! the host file. A part that is only known at run time is a *hole*, and becomes an `external` name.

/// A regular expression over ASCII classes, compiled at its first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
            let regex = regex::bytes::RegexBuilder::new($pattern).unicode(false).build();
            regex.expect("the pattern is valid")
        });
        &*REGEX
    }};
}

mod check;
mod coverage;
mod doubt;
mod evaluate;
mod find;
mod heads;
mod kernel;
mod languages;
mod limits;
mod literal;
mod names;
mod options;
mod recognize;
mod survey;
mod template;
mod text;
mod trial;

use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::project::{Settings, has_kernel_as_code};
use cllint_analyzer::{Location, SourceFile};

pub use check::{CheckedHost, CheckedKernel};
pub use coverage::unread_kernels;
pub use kernel::Kernel;
use languages::Language;

/// A host file and the kernels in it.
#[derive(Debug)]
pub struct Host {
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

/// Whether the file's extension is that of a host language.
pub fn is_host_path(path: &Path) -> bool {
    Language::of(path).is_some()
}

impl Host {
    /// Finds the kernels in a file. `None` means that the file is to be read as OpenCL C: its
    /// extension is no host language's and it is not wrapped in literals, or it has a kernel
    /// as code, or it is a `.c` or `.h` file with none in a string.
    pub fn read(file: &Arc<SourceFile>) -> Option<Self> {
        Self::read_in(file, Language::of(file.path()))
    }

    /// Like [`Self::read`], for an editor's buffer whose language is known whatever its name.
    pub fn read_as(file: &Arc<SourceFile>, extension: &str) -> Option<Self> {
        Self::read_in(file, Language::of(&Path::new("file").with_extension(extension)))
    }

    /// Like [`Self::read`], but a file that `[[programs]]` lists is OpenCL C whatever its extension.
    /// An entry may also give options to a host's strings, so one that is plainly host code stays so.
    pub fn read_under(file: &Arc<SourceFile>, settings: &Settings) -> Option<Self> {
        let host = Self::read(file)?;
        if !settings.is_kernel(file.path()) || !host.is_empty() {
            return Some(host);
        }
        let text = file.text();
        (!has_kernel_as_code(text) && recognize::is_host_code(text)).then_some(host)
    }

    fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.skipped.is_empty()
    }

    /// Gives up on all the file's strings.
    fn skip(&mut self, reason: String) {
        let location = Location { file: self.file.clone(), range: 0..0 };
        self.skipped.push(Skipped { location, reason });
    }

    fn read_in(file: &Arc<SourceFile>, language: Option<Language>) -> Option<Self> {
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
