//! Runs jobs on the engine one at a time, in the order in which they were sent.
//!
//! Diagnostics are the work that is done when no job waits, in steps. So a burst of edits costs one
//! check, and what an edit overtakes is never published. A panic costs one job or step.

use std::cell::OnceCell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use crate::engine::{Engine, Interrupt};

/// How often files are looked at for changes that nobody announces.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// Work that took longer has checked other programs, and leaves much free memory.
const LONG_WORK: Duration = Duration::from_millis(100);
pub(crate) const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce(&mut Engine) + Send>;

#[derive(Clone)]
pub(crate) struct Scheduler {
    jobs: Sender<Job>,
    /// The editor has gone.
    is_closed: Arc<AtomicBool>,
}

impl Scheduler {
    pub fn start(engine: impl FnOnce() -> Engine + Send + 'static) -> io::Result<Self> {
        cllint_device::limit_free_memory();
        let (sender, jobs) = mpsc::channel();
        thread("analysis").spawn(move || run(&mut engine(), &jobs))?;
        Ok(Self { jobs: sender, is_closed: Arc::default() })
    }

    pub fn tell(&self, job: impl FnOnce(&mut Engine) + Send + 'static) {
        // The thread ends only when the last sender has gone.
        let _ = self.jobs.send(Box::new(job));
    }

    /// Queues `job` now. Dropping the future, as cancelling a request does, withdraws it.
    pub fn ask<T: Send + 'static, F>(&self, job: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        F: FnOnce(&mut Engine) -> Result<T> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.tell(move |engine| {
            if !reply.is_closed() {
                let _ = reply.send(job(engine));
            }
        });
        answered(answer)
    }

    /// Like [`Self::ask`], for a job that gives slow work, which then runs on a thread of its own.
    pub fn ask_aside<T: Send + 'static, F, W>(
        &self,
        job: F,
    ) -> impl Future<Output = Result<T>> + use<T, F, W>
    where
        F: FnOnce(&mut Engine) -> W + Send + 'static,
        W: FnOnce(Interrupt<'_>) -> T + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let is_closed = self.is_closed.clone();
        self.tell(move |engine| {
            let Some(work) = (!reply.is_closed()).then(|| job(engine)) else { return };
            // Without a thread the reply is dropped, which fails the request.
            let _ = thread("search").spawn(move || {
                let is_cancelled = || reply.is_closed() || is_closed.load(Ordering::Relaxed);
                let start = Instant::now();
                let result = work(&is_cancelled);
                let result =
                    if is_cancelled() { Err(Error::request_cancelled()) } else { Ok(result) };
                let _ = reply.send(result);
                if start.elapsed() > LONG_WORK {
                    cllint_device::release_free_memory();
                }
            });
        });
        answered(answer)
    }

    pub fn cancel_work_aside(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }
}

fn thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES)
}

async fn answered<T>(answer: oneshot::Receiver<Result<T>>) -> Result<T> {
    answer.await.unwrap_or_else(|_| {
        let message = "cllint failed on this request; its log has the details".into();
        Err(Error { code: ErrorCode::InternalError, message, data: None })
    })
}

fn run(engine: &mut Engine, jobs: &Receiver<Job>) {
    let mut next_look = Instant::now() + DISK_INTERVAL;
    let mut interrupter = OnceCell::new();
    loop {
        let is_busy = engine.has_work();
        let patience = next_look.saturating_duration_since(Instant::now());
        let wait = || jobs.recv_timeout(if is_busy { Duration::ZERO } else { patience });
        let next = interrupter.take().map_or_else(wait, Ok);
        let is_interrupted = || {
            interrupter.get().is_some()
                || jobs.try_recv().is_ok_and(|job| interrupter.set(job).is_ok())
        };
        let outcome = match next {
            Ok(job) => catch_unwind(AssertUnwindSafe(|| job(engine))),
            Err(RecvTimeoutError::Timeout) if is_busy => {
                catch_unwind(AssertUnwindSafe(|| engine.advance(&is_interrupted)))
            }
            Err(RecvTimeoutError::Timeout) => {
                next_look = Instant::now() + DISK_INTERVAL;
                catch_unwind(AssertUnwindSafe(|| engine.look_around()))
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if outcome.is_err() {
            engine.recover();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start() -> (Scheduler, tokio::runtime::Runtime) {
        let scheduler = Scheduler::start(|| Engine::new(tokio::sync::mpsc::unbounded_channel().0));
        (scheduler.unwrap(), tokio::runtime::Builder::new_current_thread().build().unwrap())
    }

    #[test]
    fn a_panic_costs_only_its_own_request() {
        let (scheduler, runtime) = start();
        let failed = scheduler.ask(|_| -> Result<()> { panic!("a bug") });
        let next = scheduler.ask(|_| Ok(7));
        assert_eq!(runtime.block_on(failed).unwrap_err().code, ErrorCode::InternalError);
        assert_eq!(runtime.block_on(next), Ok(7));
    }

    #[test]
    fn a_withdrawn_job_does_not_run() {
        let (scheduler, runtime) = start();
        let (release, gate) = mpsc::channel();
        let (witness, runs) = mpsc::channel();
        scheduler.tell(move |_| gate.recv().unwrap());
        drop(scheduler.ask(move |_| Ok(witness.send(()).is_ok())));
        release.send(()).unwrap();
        runtime.block_on(scheduler.ask(|_| Ok(()))).unwrap();
        assert!(runs.try_recv().is_err());
    }
}
