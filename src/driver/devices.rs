//! `cllint devices`: lists the devices, or exports the profile of one.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use cllint_device::{Control, Device, Inventory};

use super::Timeout;
use crate::terminal::{self, printable};
use crate::{Status, output};

#[derive(Args)]
pub struct DevicesArgs {
    /// Print the device's profile, for `--target`
    #[arg(long, conflicts_with = "format")]
    export: bool,
    /// Only this device: an index, a type or part of a name [to export: the first GPU]
    #[arg(long, value_name = "SELECTOR")]
    device: Option<String>,
    /// How to print the list
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

pub fn run(args: &DevicesArgs) -> Result<Status> {
    let control = args.timeout.control();
    let mut inventory = Inventory::take(&control);
    if args.export {
        return export(inventory.select(args.device.as_deref().unwrap_or_default())?, &control);
    }
    if let Some(selector) = &args.device {
        let index = inventory.select(selector)?.index;
        inventory.platforms.retain_mut(|platform| {
            platform.devices.retain(|device| device.index == index);
            !platform.devices.is_empty()
        });
    }
    terminal::print(|out| match args.format {
        Format::Human => write_list(out, &inventory),
        Format::Json => output::write_json(out, &serde_json::to_value(&inventory)?),
    })?;
    note_problems(&inventory);
    if inventory.devices().next().is_some() {
        return Ok(Status::Clean);
    }
    terminal::note("Found no OpenCL device; run `cllint doctor` for advice.");
    Ok(if inventory.problems.is_empty() { Status::Clean } else { Status::Failure })
}

pub(super) fn note_problems(inventory: &Inventory) {
    for problem in &inventory.problems {
        terminal::note(format_args!("warning: {problem}; see `cllint doctor`"));
    }
}

fn write_list(out: &mut impl Write, inventory: &Inventory) -> io::Result<()> {
    let mut line = |text: String| writeln!(out, "{}", printable(&text));
    for platform in &inventory.platforms {
        line(format!("{} ({})", platform.name, platform.version))?;
        if platform.devices.is_empty() {
            line("  no devices".to_owned())?;
        }
        for device in &platform.devices {
            let Device { version, language_version, driver_version, .. } = device;
            line(format!("  {}: {} ({})", device.index, device.name, device.kind))?;
            line(format!("     {version}; {language_version}; driver {driver_version}"))?;
        }
    }
    Ok(())
}

fn export(device: &Device, control: &Control) -> Result<Status> {
    let export = cllint_device::export(device, control);
    let export = export.with_context(|| format!("cannot export {}", device.name))?;
    terminal::print(|out| out.write_all(export.text.as_bytes()))?;
    if let Some(problem) = export.problem {
        terminal::note(format_args!("warning: the profile lacks the vendor's macros: {problem}"));
    }
    Ok(Status::Clean)
}
