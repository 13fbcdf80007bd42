//! Checks OpenCL C: source -> preprocess -> parse -> types -> flow -> rules.
//!
//! The phases do no I/O of their own (files come through a [`Loader`]) and never abort: each
//! returns its result and adds its diagnostics to a list. [`Session`] runs them.

mod builtins;
pub mod coverage;
mod diagnostic;
pub mod editor;
mod finding;
mod flow;
mod limits;
mod lint;
mod literal;
mod options;
mod preprocess;
pub mod project;
mod rules;
mod sema;
mod session;
mod source;
mod symbol;
mod syntax;
mod target;
#[cfg(test)]
mod testing;
mod token;
mod types;
mod unit;

pub use diagnostic::{Safety, Severity};
pub use finding::{Edit, Finding, Fix, Location, Related};
pub use limits::FILE_BYTES;
pub use options::{BuildOptions, MacroOption, OptionError};
#[cfg(feature = "fuzzing")]
pub use preprocess::fuzz::preprocess_and_verify;
pub use rules::Rule;
pub use session::{Program, Report, Session};
pub use source::{DiskLoader, Loader, Position, SourceFile, Wrapper};
pub use target::{DeviceLimits, Profile, ProfileError, Target, Version, VersionError};
