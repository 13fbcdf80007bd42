//! The search for a symbol in the whole workspace.
//!
//! A file is outlined when a query first occurs in its text, and again when that has changed.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::editor::match_rank;
use cllint_analyzer::project::is_header;
use cllint_analyzer::{Session, SourceFile};
use tower_lsp_server::ls_types::SymbolInformation;

use super::files::Files;
use super::{Engine, Interrupt};
use crate::convert;

const MOST_SYMBOLS: usize = 256;

/// Each file's symbols, with the fingerprint of the text that they are from.
pub(super) type Index = HashMap<PathBuf, (u64, Vec<SymbolInformation>)>;

fn fingerprint(file: &SourceFile) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(file.text())
}

impl Engine {
    pub fn workspace_symbols(
        &mut self,
        query: &str,
        is_cancelled: Interrupt<'_>,
    ) -> Vec<SymbolInformation> {
        let roots = self.documents.keys().map(|path| self.workspace.root(path));
        let roots: BTreeSet<_> =
            roots.chain(self.workspace.folders().map(Path::to_owned)).collect();
        let (files, mut session) = (self.files.detached(), Session::default());
        let mut found = Vec::new();
        // Checking is slow, so it stops when there is plenty to show and a longer query is due.
        let mut close_matches = 0;
        for path in self.source_files(roots).into_iter().take_while(|_| !is_cancelled()) {
            let Some(file) = files.peek(&path) else { continue };
            let is_indexed = |index: &Index| {
                index.get(&path).is_some_and(|(then, _)| *then == fingerprint(&file))
            };
            if !is_indexed(&self.symbols) {
                self.symbols.remove(&path);
                let mut words = file
                    .text()
                    .split(|character: char| !character.is_alphanumeric() && character != '_');
                if close_matches < MOST_SYMBOLS
                    && words.any(|word| match_rank(query, word).is_some())
                {
                    self.index(&file, &files, &mut session);
                }
            }
            for symbol in self.symbols.get(&path).into_iter().flat_map(|(_, symbols)| symbols) {
                let Some(rank) = match_rank(query, &symbol.name) else { continue };
                close_matches +=
                    usize::from(symbol.name.to_lowercase().contains(&query.to_lowercase()));
                found.push((rank, symbol.clone()));
            }
        }
        found.sort_by_key(|(rank, symbol)| (*rank, symbol.name.len()));
        found.into_iter().take(MOST_SYMBOLS).map(|(_, symbol)| symbol).collect()
    }

    /// Outlines the file and its headers. A closed header that lacks names or includes in
    /// every context is taken for the host's.
    fn index(&mut self, file: &Arc<SourceFile>, files: &Files, session: &mut Session) {
        let project = self.workspace.project(file.path());
        let Ok(checked) = project.check(file, files, &mut |program| session.check(program, files))
        else {
            return;
        };
        let is_clean = checked.builds.iter().all(|build| {
            build.report.undeclared.is_empty() && build.report.missing_includes.is_empty()
        });
        if is_header(file.path()) && !is_clean && !self.documents.contains_key(file.path()) {
            self.symbols.insert(file.path().to_owned(), (fingerprint(file), Vec::new()));
            return;
        }
        let Some(build) = checked.builds.first() else { return };
        session.check(&build.program, files);
        for view in session.views() {
            let (path, now) = (files.key(view.file().path()), fingerprint(view.file()));
            let is_known = self.symbols.get(&path).is_some_and(|(then, _)| *then == now);
            let Some(uri) = self.uri_of(&path).filter(|_| !is_known) else { continue };
            let place = |range| self.abilities.encoding.range(view.file(), &range);
            let nested = convert::nested_symbols(view.outline(), &place);
            self.symbols.insert(path, (now, convert::flat_symbols(nested, &uri, None)));
        }
    }
}
