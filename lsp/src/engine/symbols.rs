//! The requests that the index answers: the workspace's symbols, and the call hierarchy.

use cllint_analyzer::editor::index::{Call, Symbol, is_in_a_macro, may_declare};
use cllint_analyzer::editor::{Kind, Usage};
use cllint_analyzer::project::link::has_word;
use cllint_analyzer::{Location, SourceFile};
use tower_lsp_server::ls_types as lsp;

use super::{Engine, Interrupt};
use crate::convert;
use crate::limits::{MOST_SYMBOLS, capped};

/// Which calls of a function are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Incoming,
    Outgoing,
}

impl Engine {
    pub fn symbol_search(
        &mut self,
        query: String,
    ) -> impl FnOnce(Interrupt<'_>) -> Vec<Symbol> + use<> {
        let explorer = self.explorer();
        move |is_cancelled| {
            let round = explorer.index_where(|file| may_declare(file, &query), is_cancelled);
            round.lookup().symbols(&query, MOST_SYMBOLS)
        }
    }

    pub fn workspace_symbols(&mut self, symbols: Vec<Symbol>) -> Vec<lsp::SymbolInformation> {
        let placed = symbols.into_iter().filter_map(|it| Some((self.location(&it.location)?, it)));
        placed.map(|(location, symbol)| convert::workspace_symbol(symbol, location)).collect()
    }

    /// Finds the function that is named at a place.
    pub fn function_search(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
    ) -> impl FnOnce(Interrupt<'_>) -> Option<Symbol> + use<> {
        let declared = self.view_at(at, |view, frame, offset| {
            let all = view.declarations(offset).into_iter().filter(|_| frame.kernel.is_none());
            Some(all.min_by_key(|it| it.usage != Usage::Definition)?.location)
        });
        let declared =
            declared.or_else(|| Some(self.named_kernel(at)?.1.kernels[0].location.clone()));
        let explorer = self.explorer();
        move |is_cancelled| {
            let declared = declared.filter(|it| !it.range.is_empty())?;
            let holds_name = |file: &SourceFile| has_word(file.text(), declared.text());
            explorer.index_where(holds_name, is_cancelled).lookup().function(&declared)
        }
    }

    pub fn call_search(
        &mut self,
        item: &lsp::CallHierarchyItem,
        direction: Direction,
    ) -> impl FnOnce(Interrupt<'_>) -> Option<Vec<Call>> + use<> {
        let path = self.path_of(&item.uri).or_else(|| crate::uri::file_path(&item.uri));
        let file = path.filter(|_| item.kind == lsp::SymbolKind::FUNCTION);
        let at = file.and_then(|path| self.files.peek(&path)).map(|file| {
            let range = self.encoding.offsets(&file, item.selection_range);
            Location { file, range: range.start..range.end.max(range.start) }
        });
        let explorer = self.explorer();
        move |is_cancelled| {
            let (at, files) = (at?, &explorer.files);
            let holds_name = |file: &SourceFile| has_word(file.text(), at.text());
            if direction == Direction::Outgoing {
                return Some(explorer.index_where(holds_name, is_cancelled).lookup().callees(&at));
            }
            let mut sources =
                explorer.source_files().into_iter().flat_map(|path| files.peek(&path));
            let is_wrapped = sources.any(|file| is_in_a_macro(&file, at.text()));
            let round = explorer.index_where(|it| is_wrapped || holds_name(it), is_cancelled);
            let lookup = round.lookup();
            let mut calls = lookup.callers(&at);
            if lookup.function(&at).is_some_and(|function| function.kind == Kind::Kernel) {
                let hosts = explorer.host_uses(std::slice::from_ref(&at), at.text(), is_cancelled);
                calls.extend(hosts.places().into_iter().map(host_call));
            }
            Some(calls)
        }
    }

    pub fn hierarchy_item(&mut self, symbol: Symbol) -> Option<lsp::CallHierarchyItem> {
        let lsp::Location { uri, range } = self.location(&symbol.location)?;
        Some(lsp::CallHierarchyItem {
            name: symbol.name,
            kind: convert::symbol_kind(symbol.kind),
            tags: None,
            detail: (symbol.kind == Kind::Kernel).then(|| "kernel".to_owned()),
            uri,
            range: self.encoding.range(&symbol.location.file, &symbol.extent),
            selection_range: range,
            data: None,
        })
    }

    /// Each function, with the places of the calls.
    pub fn hierarchy_calls(
        &mut self,
        calls: Vec<Call>,
    ) -> Vec<(lsp::CallHierarchyItem, Vec<lsp::Range>)> {
        capped(calls.into_iter().filter_map(|Call { function, sites }| {
            Some((self.hierarchy_item(function)?, capped(sites.iter().map(|it| self.range(it)))))
        }))
    }
}

/// The host's functions are its own server's business, so the file stands for the caller.
fn host_call(location: Location) -> Call {
    let name = location.file.path().file_name().unwrap_or_default().display().to_string();
    let (extent, sites) = (location.range.clone(), vec![location.clone()]);
    Call { function: Symbol { name, kind: Kind::File, container: None, location, extent }, sites }
}
