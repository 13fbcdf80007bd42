//! `cllint doctor`: prints what is wrong with the OpenCL installation.

use std::io::{self, Write};

use anyhow::Result;
use cllint_device::{Check, Section, examine};

use super::Timeout;
use crate::Status;
use crate::terminal::{self, count, printable};

pub fn run(timeout: &Timeout) -> Result<Status> {
    let sections = examine(&timeout.control());
    let checks = sections.iter().flat_map(|section| &section.checks);
    let faults = checks.filter(|check| matches!(check, Check::Failed(_))).count();
    terminal::print(|out| {
        sections.iter().try_for_each(|section| write_section(out, section))?;
        writeln!(
            out,
            "Found {}.",
            if faults == 0 { "no faults".into() } else { count(faults, "fault") }
        )
    })?;
    Ok(if faults == 0 { Status::Clean } else { Status::Findings })
}

fn write_section(out: &mut impl Write, section: &Section) -> io::Result<()> {
    writeln!(out, "{}", printable(&section.title))?;
    let mut line = |tag: &str, text: &str| writeln!(out, "  {tag:7}{}", printable(text));
    for check in &section.checks {
        match check {
            Check::Passed(text) => line("ok", text)?,
            Check::Note(text) => line("note", text)?,
            Check::Failed(fault) => {
                line("FAULT", &fault.what)?;
                fault.output.lines().try_for_each(|text| line("", &format!("| {text}")))?;
                line("", &format!("likely cause: {}", fault.cause))?;
                line("", &format!("next step: {}", fault.next_step))?;
            }
        }
    }
    writeln!(out)
}
