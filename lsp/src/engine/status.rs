//! What a document is checked against, and which of its builds the queries follow.

use std::path::Path;

use cllint_analyzer::project::{Build, Checked, ProjectError};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::Uri;

use super::checking::Stage;
use super::{Document, Engine};
use crate::extensions::{Status, VariantParams, Variants};

/// What tells a build from the others of its file.
pub(super) fn label(build: &Build) -> String {
    let target = &build.program.target.name;
    match build.variant.as_deref() {
        None | Some("") => target.clone(),
        Some(variant) => format!("{variant} ({target})"),
    }
}

impl Document {
    /// The one that the user chose, else the first that `is_fit`.
    pub(super) fn shown_build<'a>(
        &self,
        checked: &'a Checked,
        is_fit: impl Fn(&Build) -> bool,
    ) -> Option<&'a Build> {
        let fit = || checked.builds.iter().filter(|build| is_fit(build));
        let chosen =
            fit().find(|build| self.variant.as_ref().is_some_and(|it| *it == label(build)));
        chosen.or_else(|| fit().next()).or(checked.builds.first())
    }

    fn variants(&self) -> Variants {
        let mut variants = Vec::new();
        for name in self.analysis.iter().flat_map(|it| it.subject.builds()).map(label) {
            variants.extend((!variants.contains(&name)).then_some(name));
        }
        let chosen = self.variant.clone().filter(|it| variants.contains(it));
        Variants { shown: chosen.or_else(|| variants.first().cloned()), variants }
    }
}

impl Engine {
    pub fn status(&mut self, uri: Uri) -> Option<Status> {
        let path = self.path_of(&uri)?;
        self.analysis(&path);
        self.status_of(&path, self.documents.get(&path)?).into()
    }

    pub(super) fn status_of(&self, path: &Path, document: &Document) -> Status {
        let analysis = document.analysis.as_ref();
        let problem = analysis.and_then(|analysis| analysis.problem.as_ref());
        let builds = || analysis.into_iter().flat_map(|analysis| analysis.subject.builds());
        let mut targets: Vec<String> = Vec::new();
        for name in builds().map(|build| &build.program.target.name) {
            targets.extend((!targets.contains(name)).then(|| name.clone()));
        }
        let checked = analysis.and_then(|it| Some(it.subject.parts().first()?.0));
        let settings = checked.and_then(|it| it.settings.file.as_ref());
        let settings = problem.map(|problem| &problem.file).or(settings);
        let has_choice = document.variant.is_some() || builds().any(|it| it.variant.is_some());
        Status {
            uri: document.uri.clone(),
            targets,
            settings_file: settings.and_then(|path| self.uri_of(path)),
            problem: problem.map(ProjectError::to_string),
            target_origin: checked.and_then(|it| self.target_origin(path, it)).map(str::to_owned),
            variant: has_choice.then(|| document.variants().shown).flatten(),
        }
    }

    /// `None` stands for the settings file.
    fn target_origin(&self, path: &Path, checked: &Checked) -> Option<&'static str> {
        let main = checked.context.as_ref().map_or(path, |context| context.path());
        if self.workspace.setup().options.version.is_some() {
            Some("editor")
        } else if checked.settings.states_target_of(main) {
            None
        } else if checked.builds.iter().any(|build| build.program.options.version.is_some()) {
            Some("host")
        } else {
            Some("default")
        }
    }

    /// Lists the document's builds, after choosing one if the request names it.
    pub fn variants(&mut self, VariantParams { uri, show }: VariantParams) -> Result<Variants> {
        let not_open = || Error::invalid_params("the document is not open");
        let path = self.path_of(&uri).ok_or_else(not_open)?;
        self.analysis(&path);
        let document = self.documents.get_mut(&path).ok_or_else(not_open)?;
        if let Some(name) = show {
            if !document.variants().variants.contains(&name) {
                return Err(Error::invalid_params(format!("the document has no variant `{name}`")));
            }
            (document.variant, document.stage) = (Some(name), Stage::Unpublished);
            self.needs_refresh = true;
        }
        Ok(document.variants())
    }
}
