//! The record of a run: what `cllint record` writes, and every later check reads.
//!
//! `docs/record.md` describes the file. A [`Run`] is what the recorder saw. [`matching`] finds the
//! project's files and strings in its texts, which makes a [`Record`] of it.

mod facts;
mod file;
mod format;
pub mod matching;
mod run;
mod sample;
mod status;
mod tidy;
mod tokens;

pub use file::RecordError;
pub use format::{
    Argument, Device, Kernel, Launch, Part, Program, Record, Refusal, RefusedArgument, TextId,
};
pub use run::{Build, Run};
pub use status::status_name;
pub use tokens::is_balanced;

/// The name of the file that a check reads by itself.
pub const RECORD_FILE: &str = "cllint.record.json";

/// The folder in which stored text has its paths. It need not exist.
pub const STORED_FOLDER: &str = ".cllint";
