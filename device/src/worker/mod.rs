//! The worker process: the only place where OpenCL is called.
//!
//! It answers one request and is killed. No OpenCL object is ever released and no exit handler
//! runs, since broken drivers crash in those too.

mod compile;
mod loader;
mod query;

use std::fs::{self, File};
use std::io::{self, Write};

use opencl3::error_codes::ClError;
use serde::Serialize;

use crate::protocol::{Event, Order, Refusal, Request, Step, WORKER_ARGUMENT};

/// If this process was started as a worker, does that work and never returns.
pub fn serve_if_worker() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == WORKER_ARGUMENT) {
        if let Err(error) = serve() {
            eprintln!("cllint's worker cannot talk to its parent: {error}");
        }
        end();
    }
}

fn serve() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Order { request, temporary_folders } = serde_json::from_str(&line)?;
    let watcher = std::thread::spawn(move || {
        // The parent holds the other end for as long as it lives.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        temporary_folders.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
        end();
    });
    #[cfg(unix)]
    // SAFETY: the limit is a valid struct. A crash here is expected, and should leave no core file.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    let parent = Parent::take_standard_output()?;
    parent.send(&answer(request, &parent).map_or_else(Event::Refusal, Event::Answer));
    // Keep watching until the parent kills this process: the parent may die first.
    let _ = watcher.join();
    Ok(())
}

fn answer(request: Request, parent: &Parent) -> Result<serde_json::Value, Refusal> {
    fn json(answer: impl Serialize) -> serde_json::Value {
        serde_json::to_value(answer).expect("answers hold only what JSON can")
    }
    let loader = loader::inspect()?;
    parent.begin(Step::Enumerate);
    match request {
        Request::Loader => Ok(json(loader)),
        Request::Platforms { library } => query::platforms(library.as_deref()).map(json),
        Request::Capabilities(at) => Ok(json(query::capabilities(&query::device(at)?))),
        Request::Queue(at) => compile::open(at, parent)?.queue().map(|_| json(())),
        Request::Build(at, job) => compile::open(at, parent)?.build(&job).map(json),
        Request::Probe(at, source) => compile::open(at, parent)?.probe(&source).map(json),
    }
}

/// Ends this process at once, with any that its driver started.
fn end() -> ! {
    // SAFETY: neither call involves memory. If this process leads no group, the first one fails.
    unsafe {
        #[cfg(unix)]
        libc::killpg(libc::getpid(), libc::SIGKILL);
        libc::_exit(1)
    }
}

/// The pipe to the supervisor.
struct Parent(File);

impl Parent {
    /// Keeps standard output for events, and sends what a driver prints there to standard error.
    fn take_standard_output() -> io::Result<Self> {
        #[cfg(unix)]
        let pipe = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        #[cfg(windows)]
        let pipe = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
        // SAFETY: both descriptors are open, and stay so.
        if unsafe { libc::dup2(2, 1) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self(pipe.into()))
    }

    fn begin(&self, step: Step) {
        self.send(&Event::Begin(step));
    }

    fn send(&self, event: &Event) {
        let line = serde_json::to_string(event).expect("events hold only what JSON can");
        // It fails only if the parent is gone, which the watcher sees to.
        let _ = writeln!(&self.0, "\n{line}");
    }
}

/// Turns the error of an OpenCL call into a refusal that names it.
fn failed(function: &str) -> impl Fn(ClError) -> Refusal {
    move |ClError(code)| Refusal::Call { function: function.to_owned(), code }
}
