//! `cllint lsp`, driven over its standard streams as an editor would.

mod actions;
#[cfg(all(feature = "external-tools", target_os = "linux"))]
mod builds;
mod client;
mod diagnostics;
mod edits;
mod features;
mod hostile;
mod hosts;
mod navigation;
mod protocol;
