//! What every layer shares: sources, tokens, options, targets, the rules' metadata and findings.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

#[cfg(feature = "external-tools")]
pub mod clang;
pub mod diagnostic;
pub mod finding;
pub mod id;
pub mod launch;
pub mod lexer;
pub mod limits;
pub mod options;
pub mod paths;
pub mod program;
pub mod recognize;
pub mod rules;
pub mod severity;
pub mod source;
mod span;
pub mod spelling;
pub mod symbol;
pub mod target;
pub mod token;
mod version;
