//! Searches the project's files. That can take seconds, so it works on a copy of what the engine
//! knows, and on a thread of its own.
//!
//! There is no index of names to keep fresh: a search checks just the files whose text holds one.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use cllint_analyzer::editor::Search;
use cllint_analyzer::project::is_header;
use cllint_analyzer::{Program, Session, SourceFile};
use tower_lsp_server::ls_types::Uri;

use super::files::Files;
use super::subject::Language;
use super::workspace::Workspace;
use super::{Engine, Interrupt};

pub(super) struct Explorer {
    pub workspace: Workspace,
    pub files: Files,
    /// The documents in OpenCL C.
    pub open: BTreeMap<PathBuf, Uri>,
}

impl Engine {
    pub(super) fn explorer(&self) -> Explorer {
        let open =
            self.documents.iter().filter(|(path, _)| self.language(path) == Language::OpenCl);
        Explorer {
            workspace: self.workspace.clone(),
            files: self.files.detached(),
            open: open.map(|(path, document)| (path.clone(), document.uri.clone())).collect(),
        }
    }
}

impl Explorer {
    /// The open documents and kernel files, and then the headers, of the workspace and of the
    /// projects that hold `members`.
    pub fn source_files<'a>(&self, members: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
        let workspace = &self.workspace;
        let roots =
            members.map(|path| workspace.root(path)).chain(workspace.folders().map(Path::to_owned));
        let roots = BTreeSet::from_iter(roots);
        let walked = roots.iter().flat_map(|root| workspace.project(root).walk(root)).flatten();
        let is_kernel =
            |path: &Path| workspace.project(path).settings(path).is_ok_and(|it| it.is_kernel(path));
        let sources = walked.filter(|path| is_header(path) || is_kernel(path));
        let all = sources.chain(self.open.keys().cloned()).map(|path| (is_header(&path), path));
        BTreeSet::from_iter(all).into_iter().map(|(_, path)| path).collect()
    }

    /// Adds the other programs to a search that began in `origin`.
    pub fn widen(&self, search: &mut Search, origin: &PathBuf, is_cancelled: Interrupt<'_>) {
        let Some(first) = self.files.peek(origin) else { return };
        // The file's other variants and targets count even for a local name.
        let mut files = vec![first];
        if !search.is_local() {
            let paths = self.source_files([origin].into_iter()).into_iter();
            let all = paths.take_while(|_| !is_cancelled()).flat_map(|path| self.files.peek(&path));
            files.extend(all.filter(|file| search.concerns(file)));
            // A session keeps its work on the headers that consecutive programs start with.
            files[1..].sort_by_cached_key(|file| (is_header(file.path()), directives(file)));
        }
        let (mut session, mut covered) = (Session::default(), HashSet::new());
        for file in files.into_iter().take_while(|_| !is_cancelled()) {
            if covered.contains(file.path()) {
                continue;
            }
            let mut check = |program: &Program| {
                let report = session.check(program, &self.files);
                search.add(&session);
                covered.extend(report.files.iter().map(|file| self.files.key_of(file)));
                report
            };
            // Files whose settings are broken cannot be read with any certainty.
            let _ = self.workspace.project(file.path()).check(&file, &self.files, &mut check);
        }
    }
}

fn directives(file: &SourceFile) -> String {
    file.text().lines().filter(|line| line.starts_with('#')).collect()
}
