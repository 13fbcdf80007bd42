//! Reads C, C++, Python, Rust and Java host code, and checks nothing.
//!
//! `load` parses each file with its own grammar and lowers it to one common form, `run` evaluates
//! that on what is known of its values, and `assemble` turns what it saw into [`HostFacts`].
//! Strings keep the place of each character. A part that is only known at run time is a *hole*.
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

mod assemble;
pub mod facts;
pub mod heads;
mod index;
mod ir;
pub mod kernel;
pub mod languages;
pub mod limits;
mod literal;
mod load;
mod lower;
mod markers;
pub mod options;
mod preprocess;
pub mod recognize;
pub mod record;
mod run;
mod seen;
mod template;
mod text;
mod values;

use std::path::Path;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::recognize::has_kernel_as_code;
use cllint_base::source::{Loader, NoFiles, SourceFile};
#[doc(hidden)]
pub use regex::bytes::{Regex, RegexBuilder};

use facts::HostFacts;
use kernel::Kernel;
use languages::{Family, Language};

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
pub fn read(files: &[Arc<SourceFile>], loader: &dyn Loader) -> HostFacts {
    let (mut code, mut wrapped) = (Vec::new(), Vec::new());
    for file in files {
        match form(file, Language::of(file.path())) {
            Form::Wrapped(strings) => wrapped.push(strings),
            Form::Code(language) => code.push((file.clone(), language.family)),
            Form::OpenCl => {}
        }
    }
    let mut facts = read_code(&code, loader);
    facts.strings.append(&mut wrapped);
    facts
}

fn read_code(files: &[(Arc<SourceFile>, Family)], loader: &dyn Loader) -> HostFacts {
    let modules = load::modules(files, loader);
    assemble::facts(&modules, run::read(&index::Index::new(&modules)))
}

enum Form {
    /// Nothing but literals, for a host to include.
    Wrapped(HostStrings),
    Code(Language),
    OpenCl,
}

fn form(file: &Arc<SourceFile>, language: Option<Language>) -> Form {
    // A host language's own reader knows more about declarations.
    if language.is_none_or(|it| it.may_be_opencl)
        && let Some(wrapper) = file.wrapper()
        && (language.is_none() || !wrapper.is_declaration())
    {
        return Form::Wrapped(assemble::wrapped(file, wrapper));
    }
    let is_code = |it: &Language| !it.may_be_opencl || !has_kernel_as_code(file.text());
    language.filter(is_code).map_or(Form::OpenCl, Form::Code)
}

/// Whether the file's extension is that of a host language.
pub fn is_host_path(path: &Path) -> bool {
    Language::of(path).is_some()
}

impl HostStrings {
    fn new(file: &Arc<SourceFile>) -> Self {
        Self { file: file.clone(), kernels: Vec::new(), skipped: Vec::new() }
    }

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
        let language = match form(file, language) {
            Form::Wrapped(strings) => return Some(strings),
            Form::Code(language) => language,
            Form::OpenCl => return None,
        };
        let own = [(file.clone(), language.family)];
        let facts = recognize::may_hold_kernel(file.text()).then(|| read_code(&own, &NoFiles));
        let host = facts.and_then(|mut it| it.strings.pop()).unwrap_or_else(|| Self::new(file));
        let text = file.text();
        let is_opencl = host.is_empty()
            && (language.may_be_opencl
                || has_kernel_as_code(text) && !recognize::is_host_code(text));
        (!is_opencl).then_some(host)
    }
}
