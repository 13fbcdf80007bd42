//! `cllint lsp`

use std::io;

use anyhow::Result;
use clap::Args;
use cllint_lsp::Ending;

use crate::Status;

#[derive(Args)]
pub struct LspArgs {
    /// Use standard input and output, as is always done (some editors pass this)
    #[arg(long = "stdio")]
    _stdio: bool,
    /// End when this process, the editor's, has ended
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process: Option<u32>,
}

pub fn run(args: &LspArgs) -> Result<Status> {
    Ok(match cllint_lsp::serve_process(args.client_process, io::stdin(), io::stdout())? {
        Ending::AfterShutdown => Status::Clean,
        // The protocol asks for status 1.
        Ending::WithoutShutdown => Status::Findings,
    })
}
