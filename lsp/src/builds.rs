//! Real builds and the list of devices. Drivers are slow, so they get threads of their own and
//! the engine goes on answering.

use cllint_analyzer::Severity;
use cllint_device::{BuildError, Builder, DeviceKind, Inventory};
use serde::Serialize;
use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::request::WorkDoneProgressCreate;
use tower_lsp_server::ls_types::{MessageType, ProgressToken, Uri, WorkDoneProgressCreateParams};

use crate::convert;
use crate::engine::{BuildJob, Running};
use crate::extensions::refusal;
use crate::scheduler::Scheduler;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Built,
    Failed,
    Skipped,
    Cancelled,
}

#[derive(Serialize)]
pub(crate) struct Built {
    pub outcome: Outcome,
    pub message: String,
}

impl Built {
    fn skipped(reason: impl std::fmt::Display) -> Self {
        Self { outcome: Outcome::Skipped, message: format!("Not built: {reason}") }
    }

    fn cancelled() -> Self {
        Self { outcome: Outcome::Cancelled, message: "The build was cancelled.".to_owned() }
    }

    pub async fn show(&self, client: &Client) {
        let kind = match self.outcome {
            Outcome::Built | Outcome::Cancelled => MessageType::INFO,
            Outcome::Skipped => MessageType::WARNING,
            Outcome::Failed => MessageType::ERROR,
        };
        client.show_message(kind, convert::message(&self.message)).await;
    }
}

async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (reply, answer) = oneshot::channel();
    std::thread::Builder::new().spawn(|| reply.send(work()).is_ok()).map_err(refusal)?;
    answer.await.map_err(|_| Error::internal_error())
}

/// Dropping the future cancels the build.
pub(crate) async fn build(
    client: &Client,
    scheduler: &Scheduler,
    uri: Option<Uri>,
) -> Result<Built> {
    let mut job = match scheduler.ask(|engine| Ok(engine.begin_build(uri))).await? {
        Ok(job) => job,
        Err(reason) => return Ok(Built::skipped(reason)),
    };
    let Running { token, control } = &job.running;
    let _guard = Running { token: token.clone(), control: control.clone() };
    let (_until_dropped, ended) = oneshot::channel();
    if job.shows_progress {
        let name = job.path.file_name().unwrap_or_default().display();
        tokio::spawn(show_progress(
            client.clone(),
            token.clone(),
            format!("Building {name}"),
            ended,
        ));
    }
    let (built, job) = on_thread(|| (run(&mut job), job)).await?;
    let is_current = scheduler.ask(move |engine| Ok(engine.finish_build(&job))).await?;
    Ok(if is_current { built } else { Built::cancelled() })
}

/// The diagnostics tell how it went, so only a build that could not be tried gets a message.
pub(crate) async fn build_on_save(client: Client, scheduler: Scheduler, uri: Uri) {
    if let Ok(built @ Built { outcome: Outcome::Skipped, .. }) =
        build(&client, &scheduler, Some(uri)).await
    {
        built.show(&client).await;
    }
}

async fn show_progress(
    client: Client,
    token: ProgressToken,
    title: String,
    ended: oneshot::Receiver<()>,
) {
    let params = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(params).await.is_ok() {
        let progress = client.progress(token, title).with_cancel_button().begin().await;
        let _ = ended.await;
        progress.finish().await;
    }
}

fn run(job: &mut BuildJob) -> Built {
    let control = &job.running.control;
    let inventory = Inventory::take(control);
    let builder = match inventory.select(&job.device) {
        Ok(device) => Builder::new(device, control),
        Err(error) => return Built::skipped(error),
    };
    let parts = job.subject.parts_mut().into_iter();
    let results: Vec<_> = parts.flat_map(|part| builder.build_all(part, &job.files)).collect();
    let device = &builder.device().name;
    if results.iter().any(|result| matches!(result, Ok(false))) {
        let is_explained = job.subject.findings().iter().any(|it| it.severity == Severity::Error);
        let why = if is_explained { "" } else { " A comment or a setting hides its errors." };
        let message = format!("The build failed on {device}.{why}");
        return Built { outcome: Outcome::Failed, message };
    }
    match results.into_iter().find_map(std::result::Result::err) {
        Some(BuildError::Cancelled) => Built::cancelled(),
        Some(error) => Built::skipped(error),
        None => Built { outcome: Outcome::Built, message: format!("Built on {device}.") },
    }
}

#[derive(Serialize)]
pub(crate) struct Devices {
    devices: Vec<Device>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Device {
    selector: String,
    name: String,
    platform: String,
    #[serde(rename = "type")]
    kind: DeviceKind,
    version: String,
}

pub(crate) async fn devices(scheduler: &Scheduler) -> Result<Devices> {
    let control = scheduler.ask(|engine| engine.control().map_err(refusal)).await?;
    let inventory = on_thread(move || Inventory::take(&control)).await?;
    let devices = inventory.devices().map(|device| Device {
        selector: inventory.selector(device),
        name: device.name.clone(),
        platform: device.platform.clone(),
        kind: device.kind,
        version: device.version.clone(),
    });
    let problems = inventory.problems.iter().map(ToString::to_string).collect();
    Ok(Devices { devices: devices.collect(), problems })
}
