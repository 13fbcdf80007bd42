//! `cllint lsp`, driven over its standard streams as an editor would.

mod actions;
#[cfg(all(feature = "external-tools", target_os = "linux"))]
mod builds;
mod calls;
mod client;
mod diagnostics;
mod edits;
mod fallbacks;
mod features;
#[cfg(unix)]
mod formatting;
mod hierarchy;
mod hostile;
mod hosts;
mod languages;
#[cfg(unix)]
mod links;
mod navigation;
mod protocol;
mod record;
mod setup;
#[cfg(windows)]
mod windows;
mod workspace;
