//! Runs one request in a worker process, and ends that process whatever happens in it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::drivers::Driver;
use crate::protocol::{Event, Order, Refusal, Request, Step, WORKER_ARGUMENT};

/// How often a wait looks for a cancellation or a dead worker.
const TICK: Duration = Duration::from_millis(20);

/// The least that a healthy driver gets to show that it is one.
const TIME_TO_START: Duration = Duration::from_secs(5);

/// Caches replay an old build's line numbers (PoCL) or miss an edited header (NVIDIA).
const CACHES_OFF: [(&str, &str); 2] = [("POCL_KERNEL_CACHE", "0"), ("CUDA_CACHE_DISABLE", "1")];

/// How long drivers may take, and a way to stop them sooner. Clones are cancelled together.
#[derive(Clone, Debug)]
pub struct Control {
    build_timeout: Duration,
    cancelled: Arc<AtomicBool>,
}

impl Control {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    pub fn new(build_timeout: Duration) -> Self {
        Self { build_timeout, cancelled: Arc::default() }
    }

    /// Ends the running workers, from any thread, and starts no more.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// For a trivial build: a short limit must not make the installation look broken.
    pub(crate) fn patient(&self) -> Self {
        Self { build_timeout: self.build_timeout.max(TIME_TO_START), ..self.clone() }
    }

    /// A short limit on builds still lets a driver start, and a long one does not make every
    /// command wait that long for a driver that never will.
    fn limit(&self, step: Step) -> Duration {
        match step {
            Step::Build | Step::Run => self.build_timeout,
            _ => self.build_timeout.clamp(TIME_TO_START, Duration::from_secs(20)),
        }
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::new(Self::DEFAULT_TIMEOUT)
    }
}

/// Why a request got no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    Refused(Refusal),
    Died(Death),
    Cancelled,
    /// The worker could not be started.
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

#[derive(Debug)]
pub(crate) struct Death {
    pub step: Step,
    pub manner: Manner,
    /// The end of what the driver printed.
    pub output: String,
}

#[derive(Debug)]
pub(crate) enum Manner {
    Ended(ExitStatus),
    Hung(Duration),
}

impl std::fmt::Display for Manner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hung(limit) => write!(f, "hung (timed out after {} s)", limit.as_secs_f64()),
            // Windows reports a crash as an exit with a negative status.
            Self::Ended(status) => match status.code() {
                Some(code @ 0..) => write!(f, "called `exit({code})`"),
                _ => write!(f, "crashed with {status}"),
            },
        }
    }
}

pub(crate) fn ask<T: DeserializeOwned>(
    driver: &Driver,
    request: Request,
    control: &Control,
) -> Result<T, Failure> {
    if control.is_cancelled() {
        return Err(Failure::Cancelled);
    }
    let vendors = tempfile::Builder::new().prefix("cllint-").tempdir()?;
    let mut command = Command::new(std::env::current_exe()?);
    driver.isolate(&mut command, vendors.path())?;
    let mut temporary_folders = vec![vendors.path().to_owned()];
    if let Request::Build(_, job) = &request {
        temporary_folders.extend(job.stage.clone());
    }
    let answer = Worker::start(command, &Order { request, temporary_folders })?.wait(control)?;
    Ok(serde_json::from_value(answer).map_err(io::Error::from)?)
}

struct Worker {
    /// Its standard input stays open: the worker cleans up and ends itself when that closes, as it
    /// does even if this process is killed.
    child: Child,
    events: Receiver<Event>,
    output: Receiver<String>,
}

impl Worker {
    fn start(mut command: Command, order: &Order) -> io::Result<Self> {
        let line = serde_json::to_string(order)?;
        command.arg(WORKER_ARGUMENT).envs(CACHES_OFF);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let events = read_events(child.stdout.take().expect("it is piped"));
        let output = read_tail(child.stderr.take().expect("it is piped"));
        let mut worker = Self { child, events, output };
        writeln!(worker.child.stdin.as_mut().expect("it is piped"), "{line}")?;
        Ok(worker)
    }

    fn wait(&mut self, control: &Control) -> Result<serde_json::Value, Failure> {
        let (mut step, mut since) = (Step::Load, Instant::now());
        // An end counts only after one more look at the events, which may still be on their way.
        let mut ended = None;
        let manner = loop {
            let patience = if ended.is_some() { Duration::from_secs(1) } else { TICK };
            match (self.events.recv_timeout(patience), ended) {
                (Ok(Event::Begin(next)), _) => (step, since) = (next, Instant::now()),
                (Ok(Event::Answer(answer)), _) => return Ok(answer),
                (Ok(Event::Refusal(refusal)), _) => return Err(Failure::Refused(refusal)),
                (Err(_), Some(status)) => break Manner::Ended(status),
                (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(TICK),
                (Err(RecvTimeoutError::Timeout), None) => {}
            }
            ended = self.child.try_wait()?;
            if control.is_cancelled() {
                return Err(Failure::Cancelled);
            } else if ended.is_none() && since.elapsed() > control.limit(step) {
                break Manner::Hung(control.limit(step));
            }
        };
        self.kill();
        let output = self.output.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        Err(Failure::Died(Death { step, manner, output }))
    }

    /// Ends the worker, and any compiler or linker that its driver started.
    fn kill(&mut self) {
        #[cfg(unix)]
        // SAFETY: no memory is involved, and the worker leads a process group of its own.
        unsafe {
            libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL);
        }
        // These fail only if it is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_events(pipe: impl Read + Send + 'static) -> Receiver<Event> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_slice(&line).ok())
            .try_for_each(|it| sender.send(it))
    });
    receiver
}

/// Drains the pipe, so that a talkative driver never blocks, and keeps its last words.
fn read_tail(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    const KEPT: usize = 2048;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut tail, mut buffer) = (Vec::new(), [0; KEPT]);
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            tail.extend_from_slice(&buffer[..count]);
            tail.drain(..tail.len().saturating_sub(KEPT));
        }
        sender.send(String::from_utf8_lossy(&tail).trim().to_owned())
    });
    receiver
}
