//! A small editor: a project folder, a server process and the messages between them.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("cllint").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// A name with a scheme is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let path = self.path(name).display().to_string().replace('\\', "/");
        if name.contains(':') {
            name.to_owned()
        } else {
            format!("file:///{}", path.trim_matches('/'))
        }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cllint"));
        command.current_dir(self.0.path());
        command
    }
}

pub struct Client {
    pub project: Project,
    pub process: Child,
    inbox: Receiver<Value>,
    /// What has arrived and has not been waited for.
    pub unread: VecDeque<Value>,
    /// The version and text of each open document.
    documents: HashMap<String, (i64, String)>,
    last_id: i64,
}

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::start_with(files, json!({}))
    }

    pub fn start_with(files: &[(&str, &str)], params: Value) -> Self {
        let mut client = Self::spawn(Project::new(files), &[]);
        client.initialize(params);
        client
    }

    pub fn spawn(project: Project, environment: &[(&str, &str)]) -> Self {
        let mut command = project.command();
        command.arg("lsp").envs(environment.iter().copied());
        Self::run(project, command)
    }

    pub fn run(project: Project, mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        Self {
            project,
            process,
            inbox,
            unread: VecDeque::new(),
            documents: HashMap::new(),
            last_id: 0,
        }
    }

    /// Unless `params` has capabilities for documents, they are those of a modern editor.
    pub fn initialize(&mut self, params: Value) -> Value {
        let markdown = json!(["markdown", "plaintext"]);
        let features = json!({
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
            "completion": {"completionItem": {"documentationFormat": markdown}},
            "hover": {"contentFormat": markdown},
            "publishDiagnostics": {"relatedInformation": true},
            "rename": {"prepareSupport": true},
            "signatureHelp": {"signatureInformation": {
                "documentationFormat": markdown,
                "parameterInformation": {"labelOffsetSupport": true},
            }},
        });
        let mut all = json!({"capabilities": {}, "rootUri": self.project.uri("")});
        all.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
        all["capabilities"].as_object_mut().unwrap().entry("textDocument").or_insert(features);
        let result = self.request("initialize", all);
        self.notify("initialized", json!({}));
        result
    }

    pub fn send_raw(&mut self, body: &str) {
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let id = self.last_id;
        self.send_raw(
            &json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        id
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.send_raw(
            &json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string(),
        );
    }

    #[track_caller]
    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index).unwrap();
            }
            match self.inbox.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push_back(message),
                Err(error) => panic!("{error}, with these unread: {:#}", json!(self.unread)),
            }
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, method: &str) -> Value {
        self.wait(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Value::Null);
        response["result"].take()
    }

    /// The message of the error that the request gets.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> String {
        let id = self.send(method, params);
        self.response(id)["error"]["message"].as_str().unwrap().to_owned()
    }

    pub fn open(&mut self, name: &str) {
        self.open_as(name, "opencl", &fs::read_to_string(self.project.path(name)).unwrap());
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.documents.insert(name.to_owned(), (1, text.to_owned()));
        let item = json!({"uri": self.project.uri(name), "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, name: &str) {
        self.documents.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    pub fn text(&self, name: &str) -> &str {
        &self.documents[name].1
    }

    pub fn splice(&mut self, name: &str, range: std::ops::Range<usize>, new: &str) {
        let (version, text) = self.documents.get_mut(name).unwrap();
        let span = json!({"start": position(text, range.start), "end": position(text, range.end)});
        text.replace_range(range, new);
        *version += 1;
        let document = json!({"uri": self.project.uri(name), "version": *version});
        let changes = json!([{"range": span, "text": new}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.splice(name, start..start + old.len(), new);
    }

    /// Applies a workspace edit's changes to one open document.
    pub fn apply(&mut self, name: &str, edit: &Value) {
        let mut edits = edit["changes"][self.project.uri(name)].as_array().unwrap().clone();
        edits.sort_by_key(|edit| offset(self.text(name), &edit["range"]["start"]));
        for edit in edits.iter().rev() {
            let [start, end] =
                ["start", "end"].map(|it| offset(self.text(name), &edit["range"][it]));
            self.splice(name, start..end, edit["newText"].as_str().unwrap());
        }
    }

    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.project.uri(name)}})
    }

    /// The parameters for the place that `|` marks in `context`, which the document holds.
    pub fn at(&self, name: &str, context: &str) -> Value {
        let text = self.text(name);
        let offset = text.find(&context.replace('|', "")).unwrap() + context.find('|').unwrap();
        let mut params = self.document(name);
        params["position"] = position(text, offset);
        params
    }

    #[track_caller]
    pub fn ask(&mut self, feature: &str, name: &str, context: &str) -> Value {
        self.request(&format!("textDocument/{feature}"), self.at(name, context))
    }

    pub fn actions(&mut self, name: &str, context: &str) -> Value {
        let mut params = self.at(name, context);
        params["range"] = json!({"start": params["position"], "end": params["position"]});
        params["context"] = json!({"diagnostics": []});
        self.request("textDocument/codeAction", params)
    }

    /// Each as `file:line`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let folder = self.project.uri("") + "/";
        let show = |it: &Value| {
            format!("{}:{}", it["uri"].as_str().unwrap().replace(&folder, ""), line(it))
        };
        locations.as_array().unwrap().iter().map(show).collect()
    }

    /// The next diagnostics for the file's current version.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) =
            (self.project.uri(name), json!(self.documents.get(name).map(|it| it.0)));
        let message = self.wait(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
                && message["params"]["version"] == version
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The errors among the next diagnostics, each as `line rule`. Lines count from 1.
    #[track_caller]
    pub fn errors(&mut self, name: &str) -> Vec<String> {
        let errors = self.diagnostics(name).into_iter().filter(|it| it["severity"] == 1);
        errors.map(|it| format!("{} {}", line(&it), it["code"].as_str().unwrap_or("-"))).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).and_then(|_| output.read_line(&mut String::new())).ok()?;
    let length = header.strip_prefix("Content-Length: ")?.trim().parse().ok()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The line, from 1, on which something with a range starts.
pub fn line(ranged: &Value) -> u64 {
    ranged["range"]["start"]["line"].as_u64().unwrap() + 1
}

/// One string field of each element.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

/// In UTF-16, for text without a lone CR.
pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let last_line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": last_line.encode_utf16().count()})
}

fn offset(text: &str, wanted: &Value) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted).unwrap()
}
