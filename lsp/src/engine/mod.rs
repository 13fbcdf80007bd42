//! All of the server's state, and what each notification does to it.

mod actions;
mod building;
mod checking;
mod explorer;
mod files;
mod frame;
mod language;
mod navigation;
mod publishing;
mod queries;
mod subject;
mod symbols;
mod workspace;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::SourceFile;
use cllint_analyzer::project::link;
use cllint_hosts::{Sessions, is_host_path};
use ropey::Rope;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::ls_types as lsp;

use crate::capabilities::{self, Abilities};
use crate::extensions::Status;
use crate::positions::Encoding;
use crate::settings::{Layers, Settings};
use crate::uri;
pub(crate) use building::{BuildJob, Running};
use checking::{Analysis, Stage};
use files::Files;
pub(crate) use navigation::Found;
use subject::Language;
use workspace::Workspace;

/// What the engine tells or asks the client of its own accord.
pub(crate) enum Notice {
    Diagnostics(lsp::PublishDiagnosticsParams),
    Status(Status),
    Message(lsp::MessageType, String),
    RefreshTokens,
    RefreshHints,
    AskConfiguration,
    Build(lsp::Uri),
}

/// Tells long work that it is no longer wanted.
pub(crate) type Interrupt<'a> = &'a dyn Fn() -> bool;

struct Document {
    uri: lsp::Uri,
    version: i32,
    /// What its language id says. [`Engine::language`] has the last word.
    language_sent: Language,
    /// It is a header that was sent as C or C++, and a kernel reads it.
    is_kernels_header: bool,
    /// Whether that is so has to be found out, or found out again.
    is_unclassified: bool,
    text: Rope,
    stage: Stage,
    /// `None` before the first check, and after one that panicked.
    analysis: Option<Analysis>,
    /// The file that includes this one, if it cannot stand alone.
    context: Option<PathBuf>,
    has_sought_context: bool,
    /// As they were when it was opened or last saved.
    saved_includes: String,
    /// What was last published for it, and for the files that it includes.
    shown: publishing::Shown,
    status: Option<Status>,
    build: Option<Running>,
}

pub(crate) struct Engine {
    outbox: UnboundedSender<Notice>,
    pub abilities: Abilities,
    encoding: Encoding,
    layers: Layers,
    settings: Settings,
    workspace: Workspace,
    files: Files,
    sessions: Sessions,
    /// By the path of their text in `files`.
    documents: BTreeMap<PathBuf, Document>,
    last_edited: Option<PathBuf>,
    /// The diagnostics that the client holds for files that are not open.
    published: BTreeMap<PathBuf, Vec<lsp::Diagnostic>>,
    symbols: symbols::Index,
    complaints: HashSet<String>,
    /// Something other than an edit has changed what a document's names mean.
    needs_refresh: bool,
    builds_begun: u64,
    /// Counts the changes to all documents.
    revision: u64,
}

impl Engine {
    pub fn new(outbox: UnboundedSender<Notice>) -> Self {
        Self {
            outbox,
            abilities: Abilities::default(),
            encoding: Encoding::default(),
            layers: Layers::default(),
            settings: Settings::default(),
            workspace: Workspace::default(),
            files: Files::default(),
            sessions: Sessions::default(),
            documents: BTreeMap::new(),
            last_edited: None,
            published: BTreeMap::new(),
            symbols: symbols::Index::default(),
            complaints: HashSet::new(),
            needs_refresh: false,
            builds_begun: 0,
            revision: 0,
        }
    }

    pub fn initialize(&mut self, params: lsp::InitializeParams) -> lsp::ServerCapabilities {
        self.abilities = Abilities::of(&params.capabilities);
        self.encoding = Encoding::negotiate(&params.capabilities);
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let folders = folders.chain(params.root_uri);
        folders.filter_map(|uri| uri::file_path(&uri)).for_each(|path| self.workspace.add(path));
        self.layers.initial = params.initialization_options.unwrap_or_default();
        capabilities::offered(self.encoding, self.abilities)
    }

    pub fn start(&mut self) {
        self.apply_settings();
        self.ask_configuration();
    }

    pub fn ask_configuration(&mut self) {
        if self.abilities.answers_configuration {
            self.send(Notice::AskConfiguration);
        }
    }

    pub fn configure(&mut self, section: Value) {
        self.layers.configured = section;
        self.apply_settings();
    }

    fn apply_settings(&mut self) {
        let (settings, mut complaints) = self.layers.merge();
        if settings.options != self.settings.options {
            complaints.extend(self.workspace.set_options(&settings.options).err());
            self.recheck_all();
        }
        self.settings = settings;
        complaints.into_iter().for_each(|complaint| self.complain(complaint));
    }

    pub fn change_folders(&mut self, change: &lsp::WorkspaceFoldersChangeEvent) {
        let path = |folder: &lsp::WorkspaceFolder| uri::file_path(&folder.uri);
        change.removed.iter().filter_map(path).for_each(|path| self.workspace.remove(&path));
        change.added.iter().filter_map(path).for_each(|path| self.workspace.add(path));
        self.recheck_all();
    }

    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        self.close(&item.uri);
        let path = uri::document_path(&item.uri, &self.workspace.first_folder());
        let document = Document {
            uri: item.uri,
            version: item.version,
            language_sent: subject::language_of(&item.language_id),
            is_kernels_header: false,
            is_unclassified: true,
            text: Rope::from_str(&item.text),
            stage: Stage::Unchecked,
            analysis: None,
            context: None,
            has_sought_context: false,
            saved_includes: include_lines(&item.text),
            shown: publishing::Shown::default(),
            status: None,
            build: None,
        };
        self.published.remove(&path);
        self.documents.insert(path.clone(), document);
        self.workspace.forget_includers();
        self.set_text(path, item.text);
    }

    pub fn change(&mut self, params: &lsp::DidChangeTextDocumentParams) {
        let Some(path) = self.path_of(&params.text_document.uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        for change in &params.content_changes {
            self.encoding.apply(&mut document.text, change);
        }
        document.version = params.text_document.version;
        document.outdate();
        let text = String::from(&document.text);
        self.set_text(path, text);
    }

    fn set_text(&mut self, path: PathBuf, text: String) {
        self.files.open(Arc::new(SourceFile::new(&path, text)));
        self.recheck_readers_of(&path);
        self.last_edited = Some(path);
        self.revision += 1;
    }

    pub fn close(&mut self, uri: &lsp::Uri) {
        let Some(path) = self.path_of(uri) else { return };
        let Some(document) = self.documents.remove(&path) else { return };
        self.files.close(&path);
        self.sessions.forget(&path);
        self.withdraw(&path, document);
        self.recheck_readers_of(&path);
    }

    /// Finding out again which file includes which reads the whole project, so it needs a reason.
    fn notice_save(&mut self, uri: &lsp::Uri) {
        let Some(path) = self.path_of(uri) else { return self.rescan() };
        let Some((document, file)) = self.documents.get_mut(&path).zip(self.files.buffer(&path))
        else {
            return;
        };
        let lines = include_lines(file.text());
        let is_alike =
            std::mem::replace(&mut document.saved_includes, lines) == document.saved_includes;
        // A host file may now name other kernel files.
        if is_alike && !(is_host_path(&path) && link::may_matter(file)) {
            self.notice_disk_changes();
        } else {
            self.rescan();
        }
    }

    /// For when the client says that files have changed.
    pub fn rescan(&mut self) {
        self.workspace.forget_includers();
        self.notice_disk_changes();
        self.documents.values_mut().for_each(Document::reconsider_context);
    }

    /// A panic may have left a session half changed.
    pub fn recover(&mut self) {
        self.sessions = Sessions::default();
    }

    /// The key of an open document.
    fn path_of(&self, uri: &lsp::Uri) -> Option<PathBuf> {
        let known = self.documents.iter().find(|(_, document)| document.uri == *uri);
        let respelled = || uri::file_path(uri).filter(|path| self.documents.contains_key(path));
        known.map(|(path, _)| path.clone()).or_else(respelled)
    }

    /// The client's own spelling, if the file is open.
    fn uri_of(&self, path: &Path) -> Option<lsp::Uri> {
        self.uri_of_key(&self.files.key(path))
    }

    fn uri_of_key(&self, key: &Path) -> Option<lsp::Uri> {
        match self.documents.get(key) {
            Some(document) => Some(document.uri.clone()),
            None => uri::of_path(key),
        }
    }

    fn location(&self, location: &cllint_analyzer::Location) -> Option<lsp::Location> {
        let uri = self.uri_of_key(&self.files.key_of(&location.file))?;
        Some(lsp::Location::new(uri, self.range(location)))
    }

    fn range(&self, location: &cllint_analyzer::Location) -> lsp::Range {
        self.encoding.range(&location.file, &location.range)
    }

    /// Shows a problem with the settings, once.
    fn complain(&mut self, complaint: String) {
        if self.complaints.insert(complaint.clone()) {
            self.send(Notice::Message(lsp::MessageType::ERROR, format!("cllint: {complaint}")));
        }
    }

    fn send(&self, notice: Notice) {
        // Nobody listens once the conversation is over.
        let _ = self.outbox.send(notice);
    }
}

fn include_lines(text: &str) -> String {
    text.lines().filter(|line| line.contains("include")).collect()
}
