//! Shows how far long work has come.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::watch;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::request::WorkDoneProgressCreate;
use tower_lsp_server::ls_types::{ProgressToken, WorkDoneProgressCreateParams};

/// The working thread's end. Dropping it ends the display.
pub(crate) struct Progress(watch::Sender<(usize, usize)>);

/// The client's end.
pub(crate) struct Display {
    title: &'static str,
    counts: watch::Receiver<(usize, usize)>,
}

impl Progress {
    pub fn new(title: &'static str) -> (Self, Display) {
        let (sender, counts) = watch::channel((0, 0));
        (Self(sender), Display { title, counts })
    }

    pub fn report(&self, done: usize, total: usize) {
        self.0.send_if_modified(|counts| {
            let old = std::mem::replace(counts, (done, total));
            done == 0 || percent(old) != percent(*counts)
        });
    }
}

fn percent((done, total): (usize, usize)) -> u32 {
    (100 * done / total.max(1)) as u32
}

impl Display {
    pub async fn show(mut self, client: Client) {
        static BEGUN: AtomicU64 = AtomicU64::new(0);
        let number = BEGUN.fetch_add(1, Ordering::Relaxed);
        let token = ProgressToken::String(format!("cllint/work/{number}"));
        let params = WorkDoneProgressCreateParams { token: token.clone() };
        if client.send_request::<WorkDoneProgressCreate>(params).await.is_err() {
            return;
        }
        let progress = client.progress(token, self.title).with_percentage(0).begin().await;
        while self.counts.changed().await.is_ok() {
            let (done, total) = *self.counts.borrow_and_update();
            let message = format!("{done} of {total} files");
            progress.report_with_message(message, percent((done, total))).await;
        }
        progress.finish().await;
    }
}
