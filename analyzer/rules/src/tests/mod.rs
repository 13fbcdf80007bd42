//! Tests of the lower layers that need a whole session.

mod cpp;
#[cfg(feature = "external-tools")]
mod differential;
mod examples;
mod flow;
mod noreturn;
mod sema;
mod syntax;
mod targets;
mod wrappers;
