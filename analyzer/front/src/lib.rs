//! The front end: `preprocess`, `syntax` and `sema` make a typed program of source text.
//!
//! The phases do no I/O of their own, and never abort. Each returns its result, and words and adds
//! its own diagnostics.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

pub mod builtins;
pub mod cpp;
pub mod interface;
pub mod limit;
mod literal;
pub mod preprocess;
pub mod sema;
pub mod syntax;
pub mod types;
pub mod unit;
