//! Edits of the project's settings. They fit the editor's text of the file, saved or not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::editor::settings_text;
use cllint_analyzer::project::{SETTINGS_FILE, Settings};
use cllint_analyzer::{BuildOptions, SourceFile};
use tower_lsp_server::ls_types::*;

use super::Engine;
use crate::positions::Encoding;

pub(super) struct SettingsFile {
    /// Empty if it has to be created.
    pub file: Arc<SourceFile>,
    exists: bool,
    uri: Uri,
    encoding: Encoding,
}

impl Engine {
    /// The one that applies to `path`, else a new one if the client can create it.
    pub(super) fn settings_file(&self, path: &Path) -> Option<SettingsFile> {
        let known = self.workspace.project(path).settings(path).ok()?.file.clone();
        let file = match &known {
            Some(known) => self.files.peek(known)?,
            None if !self.abilities.creates_files => return None,
            None => Arc::new(SourceFile::new(self.workspace.root(path).join(SETTINGS_FILE), "")),
        };
        let uri = self.uri_of(file.path())?;
        Some(SettingsFile { file, exists: known.is_some(), uri, encoding: self.encoding })
    }
}

/// Each `with_` method gives the new text, if the file can say that.
impl SettingsFile {
    pub fn name(&self) -> String {
        self.file.path().file_name().unwrap_or_default().display().to_string()
    }

    pub fn folder(&self) -> PathBuf {
        self.file.path().parent().map(Path::to_owned).unwrap_or_default()
    }

    /// Else it is clangd's, which a new `cllint.toml` would hide.
    fn is_own(&self) -> bool {
        self.file.path().ends_with(SETTINGS_FILE)
    }

    pub fn with_external(&self, text: &str, name: &str) -> Option<String> {
        settings_text::with_external(text, name).filter(|_| self.is_own())
    }

    pub fn with_target(&self, target: &str) -> Option<String> {
        if self.is_own() {
            return settings_text::with_target(self.file.text(), target);
        }
        let flag =
            target.parse::<cllint_analyzer::Version>().ok().map(|it| format!("-cl-std=CL{it}"))?;
        Some(settings_text::with_flags(self.file.text(), &[flag]))
    }

    /// Adds build options for the kernel file `main`. Include folders alone serve all files.
    pub fn with_options(&self, words: &str, main: &Path, settings: &Settings) -> Option<String> {
        let (text, options) = (self.file.text(), BuildOptions::parse(words).ok()?);
        if !self.is_own() {
            return Some(settings_text::with_flags(text, &options.to_words()));
        }
        if options.macros.is_empty() && options.prepended.is_empty() && options.version.is_none() {
            return settings_text::with_options(text, words);
        }
        match &settings.entries_of(main)[..] {
            [] => Some(settings_text::with_entry(
                text,
                &Settings::glob_of(&self.folder(), main)?,
                words,
            )),
            entries => entries.iter().try_fold(text.to_owned(), |text, &entry| {
                settings_text::with_entry_options(&text, entry, words)
            }),
        }
    }

    /// The one edit that leads to the `new` text.
    pub fn edit(&self, new: &str) -> WorkspaceEdit {
        let (range, text) = settings_text::difference(self.file.text(), new);
        let (uri, edit) = (
            self.uri.clone(),
            TextEdit::new(self.encoding.range(&self.file, &range), text.to_owned()),
        );
        if self.exists {
            return WorkspaceEdit::new([(uri, vec![edit])].into());
        }
        let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
        let write = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
            edits: vec![OneOf::Left(edit)],
        };
        let operations = vec![
            DocumentChangeOperation::Op(ResourceOp::Create(create)),
            DocumentChangeOperation::Edit(write),
        ];
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..Default::default()
        }
    }
}
