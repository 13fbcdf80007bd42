//! Checks OpenCL C: source -> preprocess -> parse -> types -> flow -> rules.
//!
//! The phases do no I/O of their own (files come through a [`Loader`]) and never abort: each
//! returns its result and adds its diagnostics to a list. [`Session`] runs them.
//!
//! This crate is the stable face of the layers in its folder, and holds no code of its own.

pub use cllint_base::finding::{Edit, Finding, FindingKind, Fix, Location, Related};
pub use cllint_base::limits::FILE_BYTES;
pub use cllint_base::options::{BuildOptions, MacroOption, OptionError};
pub use cllint_base::program::Program;
pub use cllint_base::rules::Rule;
pub use cllint_base::severity::{Safety, Severity};
pub use cllint_base::source::{DiskLoader, Loader, Position, SourceFile, Wrapper};
pub use cllint_base::target::{DeviceLimits, Profile, ProfileError, Target, Version, VersionError};
pub use cllint_editor::Session;
#[cfg(feature = "fuzzing")]
pub use cllint_front::preprocess::fuzz::preprocess_and_verify;
pub use cllint_rules::coverage;
pub use cllint_rules::session::Report;

/// What an editor asks about one file of a checked program. Places are byte offsets.
pub mod editor {
    pub use cllint_editor::*;
}

/// From a file to the findings that a user sees, for the command line and the language server alike.
pub mod project {
    pub use cllint_base::paths::{absolute, identity, normalize, portable};
    pub use cllint_base::recognize::{has_kernel_as_code, is_lisp};
    pub use cllint_base::spelling::did_you_mean;
    pub use cllint_project::*;
}
