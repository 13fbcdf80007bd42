//! Asks real OpenCL drivers what they make of a program, and survives them.
//!
//! Drivers crash, hang, exit and write to standard output, so no OpenCL call runs in the calling
//! process. It starts its own executable as a worker, with one driver and a time limit. A binary
//! that uses this crate must therefore begin its `main` with [`serve_if_worker`].
//!
//! [`Inventory`] lists the devices, a [`Builder`] builds programs on one of them, and the
//! [`Verdict`] of a build is merged into the static findings:
//!
//! ```no_run
//! # use cllint_analyzer::{DiskLoader, Program, Session};
//! # use cllint_device::{Builder, Control, Inventory};
//! # fn check(program: &Program) -> Result<(), Box<dyn std::error::Error>> {
//! let (loader, control) = (DiskLoader::default(), Control::default());
//! let mut report = Session::default().check(program, &loader);
//! let builder = Builder::new(Inventory::take(&control).select("gpu")?, &control);
//! let verdict = builder.build(program, &report, &loader)?;
//! let only_the_drivers = verdict.merge(&mut report.findings);
//! # Ok(()) }
//! ```

mod build;
mod doctor;
mod drivers;
mod export;
mod fault;
mod inventory;
mod log;
mod matching;
mod memory;
mod placing;
mod protocol;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod record;
mod stage;
mod supervisor;
mod survey;
mod verdict;
mod worker;

pub use build::{BuildError, Builder};
pub use doctor::{Check, Section, examine};
pub use export::{Export, export};
pub use fault::Fault;
pub use inventory::{Device, Inventory, Platform, SelectError};
pub use log::{LogError, LogPlace, read_log};
#[doc(hidden)]
pub use memory::{limit_free_memory, release_free_memory};
pub use protocol::DeviceKind;
pub use supervisor::Control;
pub use verdict::Verdict;
pub use worker::serve_if_worker;
