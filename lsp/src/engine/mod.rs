//! All of the server's state, and what each notification does to it.

mod actions;
mod background;
mod board;
mod building;
mod checking;
mod closed;
mod explorer;
mod files;
mod formatting;
mod frame;
mod hosts;
mod index;
mod language;
mod navigation;
mod publishing;
mod queries;
mod remedies;
mod settings_file;
mod setup;
mod status;
mod subject;
mod symbols;
mod workspace;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use cllint_analyzer::project::link;
use cllint_analyzer::{BuildOptions, DiskLoader, SourceFile};
use cllint_hosts::{Sessions, is_host_path};
use ropey::Rope;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::ls_types as lsp;

use crate::capabilities::{self, Abilities};
use crate::extensions::Status;
use crate::positions::Encoding;
use crate::progress::{Display, Progress};
use crate::settings::{Layers, SECTION, Settings};
use crate::uri;
use background::Message;
use board::Board;
pub(crate) use building::{BuildJob, Running};
use checking::{Analysis, Stage};
use files::{Files, ties_of};
use index::{Event, Index, Listing};
pub(crate) use navigation::Found;
use subject::Language;
pub(crate) use symbols::Direction;
use workspace::{Setup, Workspace};

/// What the engine tells or asks the client of its own accord.
pub(crate) enum Notice {
    Diagnostics(lsp::PublishDiagnosticsParams),
    Status(Status),
    Message(lsp::MessageType, String),
    RefreshTokens,
    RefreshHints,
    RefreshLenses,
    Register(Vec<lsp::Registration>),
    Progress(Display),
    /// The background check has ended a round.
    Checked(Progress),
    End(Progress),
    AskConfiguration,
    Build(lsp::Uri),
}

/// Tells long work that it is no longer wanted.
pub(crate) type Interrupt<'a> = &'a dyn Fn() -> bool;

struct Document {
    uri: lsp::Uri,
    version: i32,
    language_id: String,
    is_settings: bool,
    /// What its language id says. [`Engine::language`] has the last word.
    language_sent: Language,
    /// It is no kernel file, and a kernel reads it.
    is_kernels_header: bool,
    /// Whether that is so has to be found out, or found out again.
    is_unclassified: bool,
    text: Rope,
    stage: Stage,
    /// `None` before the first check, and after one that panicked.
    analysis: Option<Analysis>,
    /// The file that includes this one, if it is a header or cannot stand alone.
    context: Option<PathBuf>,
    has_sought_context: bool,
    /// As they were when it was opened or last saved.
    saved_ties: u64,
    /// The label of the build that the user wants queries to follow.
    variant: Option<String>,
    status: Option<Status>,
    build: Option<Running>,
    /// A real build has begun since its last check.
    is_built: bool,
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
    /// As the client spells them.
    folders: Vec<lsp::Uri>,
    board: Board,
    index: Arc<Index>,
    events: mpsc::Receiver<Event>,
    /// `None` until the client is ready.
    background: Option<mpsc::Sender<Message>>,
    listing: Option<Arc<Listing>>,
    /// By a header's identity: a kernel file that has read it in the background.
    readers: HashMap<PathBuf, PathBuf>,
    /// The document filters for which formatting is registered.
    formatted: HashSet<String>,
    complaints: HashSet<String>,
    /// Something other than an edit has changed what a document's names mean.
    needs_refresh: bool,
    builds_begun: u64,
    /// Counts the changes to all documents.
    revision: u64,
}

impl Engine {
    pub fn new(outbox: UnboundedSender<Notice>) -> Self {
        let (sender, events) = mpsc::channel();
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
            folders: Vec::new(),
            board: Board::default(),
            index: Arc::new(Index::new(sender)),
            events,
            background: None,
            listing: None,
            readers: HashMap::new(),
            formatted: HashSet::new(),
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
        self.folders.extend(folders.chain(params.root_uri));
        self.apply_folders();
        self.layers.initial = params.initialization_options.unwrap_or_default();
        capabilities::offered(self.encoding, self.abilities)
    }

    pub fn start(&mut self) {
        self.apply_settings();
        self.ask_configuration();
        self.offer_formatting(None);
        self.background = Some(background::start(self.explorer(), self.settings.check_workspace));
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
        // Options that cannot be read count as none.
        let options = BuildOptions::parse(&settings.options).unwrap_or_else(|error| {
            complaints.push(format!("the setting `{SECTION}.options`: {error}"));
            BuildOptions::default()
        });
        self.settings = settings;
        self.change_setup(|setup| setup.options = options);
        self.show_listing();
        self.publish_closed();
        complaints.into_iter().for_each(|complaint| self.complain(complaint));
    }

    fn change_setup(&mut self, change: impl FnOnce(&mut Setup)) {
        if self.workspace.change(change) {
            self.recheck_all();
        }
        self.update_background();
    }

    pub fn change_folders(&mut self, change: &lsp::WorkspaceFoldersChangeEvent) {
        let removed = Vec::from_iter(change.removed.iter().map(|it| uri::file_path(&it.uri)));
        self.folders.retain(|folder| !removed.contains(&uri::file_path(folder)));
        self.folders.extend(change.added.iter().map(|folder| folder.uri.clone()));
        self.apply_folders();
    }

    fn apply_folders(&mut self) {
        let mut folders = Vec::new();
        for path in self.folders.iter().filter_map(uri::file_path) {
            folders.extend((!folders.contains(&path)).then_some(path));
        }
        self.change_setup(|setup| setup.folders = folders);
    }

    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        self.close(&item.uri);
        let path = uri::document_path(&item.uri, &self.workspace.first_folder());
        let file = SourceFile::new(&path, item.text);
        let document = Document {
            uri: item.uri,
            version: item.version,
            is_settings: subject::is_settings(&item.language_id, &path),
            language_sent: subject::language_of(&item.language_id, &path),
            language_id: item.language_id,
            is_kernels_header: false,
            is_unclassified: true,
            text: Rope::from_str(file.text()),
            stage: Stage::Unchecked,
            analysis: None,
            context: None,
            has_sought_context: false,
            saved_ties: ties_of(&file),
            variant: None,
            status: None,
            build: None,
            is_built: false,
        };
        self.documents.insert(path, document);
        self.workspace.forget_includers();
        self.set_text(file);
    }

    pub fn change(&mut self, params: &lsp::DidChangeTextDocumentParams) {
        let Some(path) = self.path_of(&params.text_document.uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        for change in &params.content_changes {
            self.encoding.apply(&mut document.text, change);
        }
        document.version = params.text_document.version;
        document.outdate();
        let file = SourceFile::new(path, &document.text);
        self.set_text(file);
    }

    fn set_text(&mut self, file: SourceFile) {
        let path = file.path().to_owned();
        self.files.open(Arc::new(file));
        self.notice_text_of(&path);
        self.last_edited = Some(path);
        self.revision += 1;
    }

    pub fn close(&mut self, uri: &lsp::Uri) {
        let Some(path) = self.path_of(uri) else { return };
        let Some(document) = self.documents.remove(&path) else { return };
        self.files.close(&path);
        self.sessions.forget(&path);
        self.withdraw(&path, document);
        self.notice_text_of(&path);
        self.tell_background(Message::Closed(path));
    }

    /// For when a document is opened, changed, saved or closed.
    fn notice_text_of(&mut self, path: &Path) {
        self.recheck_readers_of(path);
        let is_settings = self.documents.get(path).is_some_and(|document| document.is_settings);
        let unsaved = self.files.buffer(path).filter(|open| {
            is_settings && !DiskLoader::read(path).is_ok_and(|saved| saved.text() == open.text())
        });
        let unsaved = unsaved.map(|open| open.text().into());
        self.change_setup(|setup| {
            setup.unsaved.remove(path);
            setup.unsaved.extend(unsaved.map(|text| (path.to_owned(), text)));
        });
    }

    /// Finding out again which file includes which reads the whole project, so it needs a reason.
    fn notice_save(&mut self, uri: &lsp::Uri) {
        let Some(path) = self.path_of(uri) else { return self.rescan() };
        self.notice_text_of(&path);
        let Some((document, file)) = self.documents.get_mut(&path).zip(self.files.buffer(&path))
        else {
            return;
        };
        let lines = ties_of(file);
        let is_alike = std::mem::replace(&mut document.saved_ties, lines) == document.saved_ties;
        // A host file may now name other kernel files.
        if is_alike && !(is_host_path(&path) && link::may_matter(file)) {
            self.notice_disk_changes();
        } else {
            self.rescan();
        }
    }

    /// For when the client says that files have changed.
    pub fn rescan(&mut self) {
        self.forget_layout();
        self.tell_background(Message::Rescan);
    }

    /// Doubts all that depends on which files exist, and on which includes which.
    fn forget_layout(&mut self) {
        self.workspace.forget_includers();
        self.notice_disk_changes();
        // A glob that matched no file may do so now.
        let problems = self.documents.iter().filter_map(|(path, document)| {
            Some((path.clone(), document.analysis.as_ref()?.problem.clone()?))
        });
        let problems = Vec::from_iter(problems);
        if !problems.is_empty() {
            self.workspace.reload();
        }
        for (path, old) in problems {
            if self.workspace.project(&path).settings(&path).err() != Some(old) {
                self.recheck(&path);
            }
        }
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

    /// In the client's own spelling.
    fn uri_of(&self, path: &Path) -> Option<lsp::Uri> {
        self.uri_of_key(&self.files.key(path))
    }

    fn uri_of_key(&self, key: &Path) -> Option<lsp::Uri> {
        match self.documents.get(key) {
            Some(document) => Some(document.uri.clone()),
            None => {
                let open = self.documents.values().take(1).map(|document| &document.uri);
                uri::of_path_like(key, open.chain(&self.folders))
            }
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
