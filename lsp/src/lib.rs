//! The language server: it converts between the protocol and the analyzer's editor queries, and
//! decides what runs when.
//!
//! `transport` lets only readable messages through. The handlers in `server` turn each into a job
//! for the one thread of `scheduler`, which owns the `engine` and so all state. Searches and the
//! check of the whole workspace run on other threads, with a copy of that state.

mod builds;
mod capabilities;
mod convert;
mod engine;
mod extensions;
mod fallback;
mod formatter;
mod limits;
mod positions;
mod progress;
mod scheduler;
mod server;
mod settings;
mod transport;
mod uri;
mod watch;

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp_server::{LspService, Server};

use crate::engine::Engine;
use crate::scheduler::Scheduler;
use crate::server::Backend;

/// Handlers only wait for the scheduler. The library's default of four would let a few slow
/// requests hold back edits and cancellations.
const CONCURRENT_HANDLERS: usize = 1024;

/// How a conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    /// By `exit` or the end of the input alone, for which the protocol asks for exit status 1.
    WithoutShutdown,
}

/// Serves one editor until it sends `exit` or closes `input`, or its process ends.
///
/// A thread may still be waiting on `input` afterwards, so the caller should end the process.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> io::Result<Ending> {
    serve_process(None, input, output)
}

/// Like [`serve`], where the editor's process id may be known before `initialize` gives it.
pub fn serve_process(
    editor: Option<u32>,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (outbox, notices) = tokio::sync::mpsc::unbounded_channel();
    let scheduler = Scheduler::start(move || Engine::new(outbox))?;
    let is_shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::build(|client| {
        runtime.spawn(server::deliver(notices, client.clone(), scheduler.clone()));
        Backend { client, scheduler: scheduler.clone(), is_shut_down: is_shut_down.clone() }
    })
    .custom_method("cllint/status", Backend::status)
    .custom_method("cllint/isIncluded", Backend::is_included)
    .custom_method("cllint/init", Backend::init)
    .custom_method("cllint/targets", Backend::targets)
    .custom_method("cllint/setTarget", Backend::set_target)
    .custom_method("cllint/variants", Backend::variants)
    .custom_method("cllint/coverage", Backend::coverage)
    .custom_method("cllint/rules", Backend::rules)
    .custom_method("cllint/explain", Backend::explain)
    .custom_method("cllint/devices", Backend::devices)
    .custom_method("cllint/build", Backend::build)
    .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
    .finish();

    // The library waits for the handlers that are running, and a build or a search may take minutes.
    let on_close = move || {
        scheduler.cancel_work_aside();
        scheduler.tell(Engine::cancel_builds);
    };
    let (input, output) = transport::connect(editor, input, output, on_close);
    let server = Server::new(input, output, socket).concurrency_level(CONCURRENT_HANDLERS);
    runtime.block_on(server.serve(service));
    let is_shut_down = is_shut_down.load(Ordering::Relaxed);
    Ok(if is_shut_down { Ending::AfterShutdown } else { Ending::WithoutShutdown })
}
