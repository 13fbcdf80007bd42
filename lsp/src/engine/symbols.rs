//! The search for a symbol in the whole workspace.
//!
//! A file is outlined when a query first occurs in its text, and again when that has changed.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use cllint_analyzer::editor::match_rank;
use cllint_analyzer::project::is_header;
use cllint_analyzer::{Program, Session, SourceFile};
use tower_lsp_server::ls_types::{SymbolInformation, Uri};

use super::explorer::Explorer;
use super::{Engine, Interrupt};
use crate::convert;
use crate::positions::Encoding;

const MOST_SYMBOLS: usize = 256;

/// Each file's symbols, with the fingerprint of the text that they are from.
type Outlines = HashMap<PathBuf, (u64, Vec<SymbolInformation>)>;

pub(super) type Index = Arc<Mutex<Outlines>>;

fn fingerprint(file: &SourceFile) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(file.text())
}

fn is_outlined(outlines: &Outlines, path: &PathBuf, file: &SourceFile) -> bool {
    outlines.get(path).is_some_and(|(then, _)| *then == fingerprint(file))
}

impl Engine {
    pub fn symbol_search(
        &mut self,
        query: String,
    ) -> impl FnOnce(Interrupt<'_>) -> Vec<SymbolInformation> + use<> {
        let (explorer, index, encoding) = (self.explorer(), self.symbols.clone(), self.encoding);
        move |is_cancelled| {
            let outlines = &mut index.lock().unwrap_or_else(PoisonError::into_inner);
            Finder { explorer, outlines, encoding, session: Session::default() }
                .find(&query, is_cancelled)
        }
    }
}

struct Finder<'a> {
    explorer: Explorer,
    outlines: &'a mut Outlines,
    encoding: Encoding,
    session: Session,
}

impl Finder<'_> {
    fn find(&mut self, query: &str, is_cancelled: Interrupt<'_>) -> Vec<SymbolInformation> {
        let mut found = Vec::new();
        // Checking is slow, so it stops when there is plenty to show and a longer query is due.
        let mut close_matches = 0;
        let paths = self.explorer.source_files(self.explorer.open.keys());
        for path in paths.into_iter().take_while(|_| !is_cancelled()) {
            let Some(file) = self.explorer.files.peek(&path) else { continue };
            if !is_outlined(self.outlines, &path, &file) {
                self.outlines.remove(&path);
                let mut words = file.text().split(|it: char| !it.is_alphanumeric() && it != '_');
                if close_matches < MOST_SYMBOLS
                    && words.any(|word| match_rank(query, word).is_some())
                {
                    self.outline(&file);
                }
            }
            for symbol in self.outlines.get(&path).into_iter().flat_map(|(_, symbols)| symbols) {
                let Some(rank) = match_rank(query, &symbol.name) else { continue };
                close_matches +=
                    usize::from(symbol.name.to_lowercase().contains(&query.to_lowercase()));
                found.push((rank, symbol.clone()));
            }
        }
        found.sort_by_key(|(rank, symbol)| (*rank, symbol.name.len()));
        found.into_iter().take(MOST_SYMBOLS).map(|(_, symbol)| symbol).collect()
    }

    /// Outlines the file and its headers. A closed header that lacks names or includes in every
    /// context is taken for the host's.
    fn outline(&mut self, file: &Arc<SourceFile>) {
        let Explorer { workspace, files, open } = &self.explorer;
        let mut checks = 0;
        let mut check = |program: &Program| {
            checks += 1;
            self.session.check(program, files)
        };
        let Ok(checked) = workspace.project(file.path()).check(file, files, &mut check) else {
            return;
        };
        let Some(build) = checked.builds.first() else { return };
        let is_clean =
            build.report.undeclared.is_empty() && build.report.missing_includes.is_empty();
        if is_header(file.path()) && !is_clean && !open.contains_key(file.path()) {
            self.outlines.insert(file.path().to_owned(), (fingerprint(file), Vec::new()));
            return;
        }
        if checks > 1 {
            self.session.check(&build.program, files);
        }
        for view in self.session.views() {
            let (file, path) = (view.file(), files.key(view.file().path()));
            let uri = open.get(&path).cloned().or_else(|| Uri::from_file_path(&path));
            let Some(uri) = uri.filter(|_| !is_outlined(self.outlines, &path, file)) else {
                continue;
            };
            let nested =
                convert::nested_symbols(view.outline(), &|range| self.encoding.range(file, &range));
            self.outlines
                .insert(path, (fingerprint(file), convert::flat_symbols(nested, &uri, None)));
        }
    }
}
