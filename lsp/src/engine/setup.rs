//! What a user would otherwise do in a terminal: `init`, choosing a target, and the coverage.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use cllint_analyzer::coverage::{self, KernelCoverage};
use cllint_analyzer::project::{SETTINGS_FILE, init, load_target};
use cllint_analyzer::{DiskLoader, Program, Report};
use cllint_hosts::Sessions;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{Uri, WorkspaceEdit};

use super::{Engine, Interrupt};
use crate::extensions::{CoverageRow, Initialized, TargetParams, refusal};
use crate::uri;

impl Engine {
    /// A file in the project that is meant: the document, else one in the first folder.
    fn member(&self, document: Option<&Uri>) -> Result<PathBuf> {
        let path = document.and_then(|it| self.path_of(it).or_else(|| uri::file_path(it)));
        path.or_else(|| Some(self.workspace.folders().next()?.join(SETTINGS_FILE)))
            .ok_or_else(|| refusal("open a folder or a kernel first"))
    }

    /// Gives the work that writes a `cllint.toml`.
    pub fn init(
        &mut self,
        document: Option<&Uri>,
    ) -> impl FnOnce(Interrupt<'_>) -> Result<Initialized> + use<> {
        let place = self.member(document).and_then(|member| {
            let (folder, path) =
                (self.workspace.root(&member), self.workspace.root(&member).join(SETTINGS_FILE));
            if path.symlink_metadata().is_ok() {
                return Err(refusal(format!(
                    "{} exists already; remove it to start again",
                    path.display()
                )));
            }
            Ok((folder, self.uri_of(&path).ok_or_else(Error::internal_error)?))
        });
        let explorer = self.explorer();
        move |is_cancelled| {
            let (folder, uri) = place?;
            let mut sessions = Sessions::shared();
            let mut check = |program: &Program| match is_cancelled() {
                true => Report::default(),
                false => sessions.check(program, &explorer.files),
            };
            let progress = explorer.progress("Guessing the settings", usize::MAX);
            let proposal =
                init::propose(&folder, &mut check, &|done, all| progress.report(done, all));
            if is_cancelled() {
                return Err(Error::request_cancelled());
            }
            let path = folder.join(SETTINGS_FILE);
            File::create_new(&path)
                .and_then(|mut file| file.write_all(proposal.text.as_bytes()))
                .map_err(|error| refusal(format!("cannot write {}: {error}", path.display())))?;
            Ok(Initialized { uri, guesses: proposal.guesses })
        }
    }

    pub fn set_target(
        &mut self,
        TargetParams { uri, target }: TargetParams,
    ) -> Result<WorkspaceEdit> {
        let member = self.member(uri.as_ref())?;
        self.workspace.project(&member).settings(&member).map_err(refusal)?;
        let settings = self.settings_file(&member);
        let settings =
            settings.ok_or_else(|| refusal(format!("create a {SETTINGS_FILE} first")))?;
        let read = |path: &Path| DiskLoader::read(&settings.folder().join(path));
        load_target(&target, &read).map_err(Error::invalid_params)?;
        let text = settings.with_target(&target).ok_or_else(|| {
            refusal(format!(
                "{} takes only a version; a profile needs a {SETTINGS_FILE}",
                settings.name()
            ))
        })?;
        Ok(settings.edit(&text))
    }

    /// Gives the work that checks the whole workspace for its kernels.
    pub fn coverage_search(
        &mut self,
    ) -> impl FnOnce(Interrupt<'_>) -> Result<Vec<KernelCoverage>> + use<> {
        let explorer = self.explorer();
        move |is_cancelled| {
            let mut round = explorer.begin_round();
            let listing = round.listing.clone();
            if let Some(problem) = listing.problems.first() {
                return Err(refusal(problem));
            }
            let open = explorer.open.keys().filter(|path| explorer.workspace.is_kernel(path));
            let paths =
                Vec::from_iter(listing.files().chain(open.filter(|it| !listing.contains(it))));
            let progress = explorer.progress("Listing the kernels", paths.len());
            let mut kernels = Vec::new();
            round.expect(paths.len());
            for (done, path) in paths.iter().enumerate().take_while(|_| !is_cancelled()) {
                progress.report(done, paths.len());
                match round.check(path) {
                    Ok(subject) => kernels.extend(subject.coverage()),
                    Err(problem) => {
                        let file = cllint_analyzer::SourceFile::new(path, "").into();
                        let place = cllint_analyzer::Location { file, range: 0..0 };
                        kernels.push(KernelCoverage::skipped(place, problem.to_string()));
                    }
                }
            }
            round.finish();
            Ok(coverage::merge(kernels))
        }
    }

    pub fn coverage_rows(&mut self, kernels: Vec<KernelCoverage>) -> Vec<CoverageRow> {
        let row = |kernel: &KernelCoverage| {
            Some(CoverageRow {
                name: kernel.name.clone(),
                location: self.location(&kernel.location)?,
                status: kernel.status(),
                races: kernel.races().to_string(),
                reasons: kernel
                    .gaps
                    .iter()
                    .map(ToString::to_string)
                    .chain(kernel.race_reason().map(str::to_owned))
                    .collect(),
            })
        };
        kernels.iter().filter_map(row).collect()
    }
}
