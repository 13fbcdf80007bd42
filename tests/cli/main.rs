//! Runs the binary as its users do, on files in a scratch folder.

mod advice;
mod arguments;
mod baseline;
mod calls;
mod cases;
mod context;
mod coverage;
mod docs;
mod fix;
mod formats;
mod generated;
mod hostile;
mod hosts;
mod init;
mod launches;
#[cfg(feature = "external-tools")]
mod meaning;
mod programs;
mod record;
mod released;
mod saved;
#[cfg(feature = "external-tools")]
mod schemas;
mod settings;
mod snapshots;
mod support;
mod suppression;
mod windows;
mod wrapped;
