//! Tests of the lower layers that need a whole session.

mod cpp;
#[cfg(feature = "external-tools")]
mod differential;
mod examples;
mod facts;
mod flow;
mod noreturn;
mod races;
mod sema;
mod syntax;
mod targets;
mod wrappers;
