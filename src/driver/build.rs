//! `--build`: adds a driver's verdict to each check.

use anyhow::Result;
use clap::Args;
use cllint_analyzer::Loader;
use cllint_analyzer::project::{Checked, normalize};
use cllint_device::{BuildError, Builder, Inventory};

use super::Timeout;
use crate::check::Outcome;
use crate::terminal::{count, note};

#[derive(Args)]
#[command(next_help_heading = "Real builds")]
pub struct BuildArgs {
    /// Also build each program with a device's driver
    #[arg(long)]
    build: bool,
    /// An index, a type or part of a name, from `cllint devices` [default: the first GPU]
    #[arg(long, value_name = "SELECTOR", requires = "build")]
    device: Option<String>,
    #[command(flatten)]
    timeout: Timeout,
}

impl BuildArgs {
    /// The builder on the chosen device, if a build was asked for.
    pub fn builder(&self) -> Result<Option<Builder>> {
        if !self.build {
            return Ok(None);
        }
        let control = self.timeout.control();
        let inventory = Inventory::take(&control);
        let selected = inventory.select(self.device.as_deref().unwrap_or_default());
        // With no device at all, the error lists the problems.
        if inventory.devices().next().is_some() {
            super::devices::note_problems(&inventory);
        }
        Ok(Some(Builder::new(selected?, &control)))
    }
}

pub fn run(builder: &Builder, checked: &mut Checked, loader: &dyn Loader, outcome: &mut Outcome) {
    for result in builder.build_all(checked, loader) {
        outcome.builds.push(result.as_ref().ok().copied());
        match result {
            Ok(_) => {}
            Err(why @ BuildError::Externals(_)) => {
                let remark =
                    format!("{}: not built: {why}", normalize(checked.file.path()).display());
                outcome.remarks.extend((!outcome.remarks.contains(&remark)).then_some(remark));
            }
            Err(error) => outcome.failure = Some(error.to_string()),
        }
    }
}

/// A line for the run's summary.
pub fn summarize(builder: &Builder, builds: &[Option<bool>]) {
    let built = builds.iter().filter(|&&is_built| is_built == Some(true)).count();
    let (all, device) = (count(builds.len(), "program"), &builder.device().name);
    note(format_args!("Built {built} of {all} on {device}."));
}
