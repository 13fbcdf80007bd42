//! The engine's part in real builds: it hands out what to build, and takes back results that are
//! still about the current text.

use std::path::PathBuf;
use std::time::Duration;

use cllint_analyzer::Program;
use cllint_device::Control;
use tower_lsp_server::ls_types::{ProgressToken, Uri};

use super::checking::Stage;
use super::files::Files;
use super::subject::Subject;
use super::{Engine, Notice};

/// Dropping it ends the driver's work.
pub(crate) struct Running {
    pub token: ProgressToken,
    pub control: Control,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// All that a build needs, so that it can run on another thread.
pub(crate) struct BuildJob {
    pub running: Running,
    pub path: PathBuf,
    pub subject: Subject,
    pub files: Files,
    pub device: String,
    pub shows_progress: bool,
}

impl Engine {
    /// The means to run a driver, or why none may be run.
    pub fn control(&self) -> Result<Control, String> {
        if !self.settings.trusted {
            return Err("no OpenCL driver is loaded in a workspace that is not trusted".to_owned());
        }
        let timeout = Duration::try_from_secs_f64(self.settings.build_timeout).ok();
        Ok(timeout.filter(|timeout| !timeout.is_zero()).map(Control::new).unwrap_or_default())
    }

    pub fn save(&mut self, uri: Uri) {
        self.notice_save(&uri);
        let wants_build = self.settings.build_on_save && self.settings.trusted;
        let path = self.path_of(&uri).filter(|_| wants_build);
        if path
            .and_then(|path| self.analysis(&path))
            .is_some_and(|it| !it.subject.parts().is_empty())
        {
            self.send(Notice::Build(uri));
        }
    }

    /// Ends the document's earlier build. With no `uri`, it is the document last edited.
    pub fn begin_build(&mut self, uri: Option<Uri>) -> Result<BuildJob, String> {
        const NOT_OPEN: &str = "the document to build is not open";
        let control = self.control()?;
        self.notice_disk_changes();
        let path = uri
            .map_or_else(|| self.last_edited.clone(), |uri| self.path_of(&uri))
            .ok_or(NOT_OPEN)?;
        self.analysis(&path);
        let language = self.language(&path);
        let file = self.files.buffer(&path).ok_or(NOT_OPEN)?;
        let mut check = |program: &Program| self.sessions.check(program, &self.files);
        let subject =
            Subject::check(file, language, self.workspace.project(&path), &self.files, &mut check);
        let subject = subject.map_err(|problem| problem.to_string())?;
        if subject.parts().is_empty() {
            return Err("the document holds no kernel".to_owned());
        }

        self.builds_begun += 1;
        let token = ProgressToken::String(format!("cllint/build/{}", self.builds_begun));
        let running = || Running { token: token.clone(), control: control.clone() };
        let document = self.documents.get_mut(&path).ok_or(NOT_OPEN)?;
        (document.build, document.is_built) = (Some(running()), true);
        Ok(BuildJob {
            running: running(),
            path,
            subject,
            files: self.files.detached(),
            device: self.settings.device.clone(),
            shows_progress: self.abilities.shows_progress,
        })
    }

    pub fn cancel_builds(&mut self) {
        self.documents.values_mut().for_each(|document| document.build = None);
    }

    pub fn cancel_build(&mut self, token: &ProgressToken) {
        for document in self.documents.values_mut() {
            document.build.take_if(|build| build.token == *token);
        }
    }

    /// Publishes the findings, and says so, unless the build was cancelled or its text has changed.
    pub fn finish_build(&mut self, job: &BuildJob) -> bool {
        self.notice_disk_changes();
        self.analysis(&job.path);
        let Some(document) = self.documents.get_mut(&job.path) else { return false };
        let is_wanted = document.build.take_if(|build| build.token == job.running.token).is_some();
        if let Some(analysis) = document.analysis.as_mut().filter(|_| is_wanted) {
            analysis.findings = job.subject.findings();
            document.stage = Stage::Unpublished;
            self.publish(&job.path);
        }
        is_wanted
    }
}
