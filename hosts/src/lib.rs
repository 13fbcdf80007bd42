//! Kernels inside Python, C, C++ and Rust strings.
//!
//! [`Host::read`] parses the host file with its own grammar and works out what its string
//! expressions evaluate to, keeping the place of each character. [`Host::check`] checks each
//! [`Kernel`] as a program of its own, and [`CheckedHost::combined`] moves the findings back to
//! the host file. A part that is only known at run time is a *hole*, and becomes an `external` name.

mod calls;
mod check;
mod coverage;
mod hole_search;
mod macro_effects;
mod names;
mod recorded;
mod sessions;
mod subject;

use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::SourceFile;
use cllint_analyzer::project::{Settings, has_kernel_as_code};
pub use cllint_host_facts::kernel::Kernel;
use cllint_host_facts::languages;
use cllint_host_facts::{HostStrings, recognize};
pub use cllint_host_facts::{Skipped, is_host_path};

pub use check::{CheckedHost, CheckedKernel};
pub use coverage::unread_kernels;
// These serve cllint's own command line and server, and may change.
#[doc(hidden)]
pub use {
    calls::{CallSite, CheckedCalls},
    sessions::Sessions,
    subject::{Language, Subject},
};

/// A host file and the kernels in it.
#[derive(Debug)]
pub struct Host {
    pub file: Arc<SourceFile>,
    pub kernels: Vec<Kernel>,
    pub skipped: Vec<Skipped>,
}

impl Host {
    /// Finds the kernels in a file. `None` means that the file is to be read as OpenCL C: its
    /// extension is no host language's and it is not wrapped in literals, or it has a kernel
    /// as code, or it is a `.c` or `.h` file with none in a string.
    pub fn read(file: &Arc<SourceFile>) -> Option<Self> {
        Self::read_in(file, languages::Language::of(file.path()))
    }

    /// Like [`Self::read`], for an editor's buffer whose language is known whatever its name.
    pub fn read_as(file: &Arc<SourceFile>, extension: &str) -> Option<Self> {
        Self::read_in(file, languages::Language::of(&Path::new("file").with_extension(extension)))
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

    fn read_in(file: &Arc<SourceFile>, language: Option<languages::Language>) -> Option<Self> {
        let HostStrings { file, kernels, skipped } = HostStrings::read(file, language)?;
        Some(Self { file, kernels, skipped })
    }
}
