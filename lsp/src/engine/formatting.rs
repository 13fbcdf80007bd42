//! The engine's part in formatting, and the documents for which it is offered.

use std::path::Path;

use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Range, Registration, TextEdit, Uri};

use super::subject::Language;
use super::{Engine, Interrupt, Notice};
use crate::extensions::refusal;
use crate::formatter;

const METHODS: [&str; 2] = ["textDocument/formatting", "textDocument/rangeFormatting"];

impl Engine {
    /// Gives the work, which has no answer for a host's file.
    pub fn format(
        &mut self,
        uri: &Uri,
        range: Option<Range>,
    ) -> impl FnOnce(Interrupt<'_>) -> Result<Option<Vec<TextEdit>>> + use<> {
        let path = self.path_of(uri).filter(|path| self.is_opencl(path));
        let file = path.and_then(|path| self.files.buffer(&path).cloned());
        let configured =
            if self.settings.trusted { self.settings.clang_format.clone() } else { String::new() };
        let (folder, encoding) = (self.workspace.first_folder(), self.encoding);
        move |is_cancelled| {
            let Some(file) = file else { return Ok(None) };
            let lines = range.map(|range| {
                let offsets = encoding.offsets(&file, range);
                // A selection of whole lines ends at the start of the next.
                let last = offsets.end.saturating_sub(1).max(offsets.start);
                file.line(offsets.start)..=file.line(last)
            });
            let program = formatter::find(&configured, &folder).map_err(refusal)?;
            let new = formatter::format(&program, &file, lines, is_cancelled).map_err(refusal)?;
            Ok(Some(formatter::edits(&file, &new, encoding)))
        }
    }

    /// A client that takes registrations is offered formatting for OpenCL C alone. Else it would
    /// count cllint among the formatters of each host language.
    pub(super) fn offer_formatting(&mut self, path: Option<&Path>) {
        let filter = match path {
            None => json!({"language": "opencl"}),
            Some(path) if self.needs_own_offer(path) => json!({"pattern": pattern_of(path)}),
            Some(_) => return,
        };
        if self.abilities.registers_formatting && self.formatted.insert(filter.to_string()) {
            let registrations = METHODS.map(|method| Registration {
                id: format!("{method}/{}", self.formatted.len()),
                method: method.to_owned(),
                register_options: Some(json!({"documentSelector": [filter]})),
            });
            self.send(Notice::Register(registrations.into()));
        }
    }

    fn needs_own_offer(&self, path: &Path) -> bool {
        self.documents.get(path).is_some_and(|document| document.language_id != "opencl")
            && self.language(path) == Language::OpenCl
    }
}

/// Globs have no escapes, and clients differ in how they spell a drive.
fn pattern_of(path: &Path) -> String {
    let names = path.components().filter_map(|part| match part {
        std::path::Component::Normal(name) => Some(name.to_string_lossy()),
        _ => None,
    });
    let below_root = Vec::from_iter(names).join("/");
    format!("**/{}", below_root.replace(['*', '[', ']', '{', '}', ','], "?"))
}
