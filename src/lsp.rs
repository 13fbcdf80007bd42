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
}

pub fn run() -> Result<Status> {
    Ok(match cllint_lsp::serve(io::stdin(), io::stdout())? {
        Ending::AfterShutdown => Status::Clean,
        // The protocol asks for status 1.
        Ending::WithoutShutdown => Status::Findings,
    })
}
