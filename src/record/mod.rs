//! `cllint record`, and the options of a check that are about a record.

#[cfg(target_os = "linux")]
mod command;
pub mod stored;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use cllint_analyzer::project::recorded::RecordChoice;

#[cfg(target_os = "linux")]
pub use command::run;

#[derive(Args)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the command is refused"))]
pub struct RecordArgs {
    /// Where to write the record [default: cllint.record.json beside the nearest settings, else here]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add this run to the record, in place of replacing it
    #[arg(long)]
    append: bool,
    /// The program to run, and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Args)]
#[command(next_help_heading = "Recorded runs")]
pub struct UseArgs {
    /// Use this record in place of the nearest cllint.record.json
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Use no record
    #[arg(long, conflicts_with = "record")]
    no_record: bool,
    /// Print the text that the record stores under this path, and check nothing
    #[arg(long, value_name = "PATH", conflicts_with = "no_record")]
    print_stored: Option<PathBuf>,
    /// Write the record's stored text to .cllint/, for an editor to open, and check nothing
    #[arg(long, conflicts_with_all = ["no_record", "print_stored"])]
    unpack_stored: bool,
}

impl UseArgs {
    pub fn choice(&self) -> RecordChoice {
        match &self.record {
            Some(path) => RecordChoice::Named(path.clone()),
            None if self.no_record => RecordChoice::None,
            None => RecordChoice::Nearest,
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn run(_: &RecordArgs) -> anyhow::Result<crate::Status> {
    anyhow::bail!("`cllint record` runs only on Linux; a record that was made there works here too")
}
