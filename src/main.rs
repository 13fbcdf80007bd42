//! The command line: arguments, commands and report formats.

mod args;
mod atomic;
mod check;
mod driver;
mod fix;
mod init;
mod lsp;
mod output;
mod progress;
mod record;
mod rules;
mod terminal;
mod workers;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use args::{Cli, Command};

/// How a command ended. The worst of several wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// cllint could not do what was asked.
    Failure = 2,
}

fn main() -> ExitCode {
    cllint_device::serve_if_worker();
    let status = args::parse().and_then(run).unwrap_or_else(|error| {
        terminal::failure(format_args!("{error:#}"));
        Status::Failure
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::Check(args) => {
            record::stored::run(&args.record).unwrap_or_else(|| check::run(&args))
        }
        Command::Lsp(args) => lsp::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Rules(args) => rules::list(&args),
        Command::Explain(args) => rules::explain(&args),
        Command::Devices(args) => driver::devices::run(&args),
        Command::Doctor(timeout) => driver::doctor::run(&timeout),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cllint", &mut script);
            terminal::print(|out| out.write_all(&script))?;
            Ok(Status::Clean)
        }
    }
}
