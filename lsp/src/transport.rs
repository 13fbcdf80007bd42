//! Stands between the editor's byte streams and the protocol library, which ends the server on the
//! first message that it cannot read and drops notifications whose URIs are not escaped.
//!
//! Only well-formed messages get through. The input is read by a thread of its own into a queue
//! without bound, so a client that writes without reading cannot deadlock with our blocking writes.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

use crate::uri;
use crate::watch::watch;

/// Starts reading `input`. `on_close` runs when it ends. The end of the `editor` process, or of the
/// one that `initialize` names, counts as `exit`.
pub(crate) fn connect(
    editor: Option<u32>,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    on_close: impl FnOnce() + Send + 'static,
) -> (Incoming, Outgoing) {
    let sink = Sink { output: Box::new(output), spellings: HashMap::new() };
    let outgoing = Outgoing(Arc::new(Mutex::new(sink)));
    let (sender, frames) = mpsc::unbounded_channel();
    let replies = outgoing.clone();
    // A weak sender, so that the end of the input still closes the queue.
    let weak = sender.downgrade();
    let exit_after = move |process: u32| {
        let weak = weak.clone();
        watch(process, move || {
            if let Some(sender) = weak.upgrade() {
                // The library sees that it has exited only when more input comes, or none can.
                let _ = sender.send(frame(r#"{"jsonrpc":"2.0","method":"exit"}"#));
                let _ = sender.send(Vec::new());
            }
        });
    };
    editor.into_iter().for_each(&exit_after);
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Ok(Some(body)) = read_frame(&mut input) {
            let is_delivered = match repair(&body, &replies) {
                Ok(message) => {
                    process_of(&message).into_iter().for_each(&exit_after);
                    sender.send(frame(&message.to_string())).is_ok()
                }
                Err(refusal) => serde_json::to_string(&refusal)
                    .is_ok_and(|refusal| replies.lock().send(refusal).is_ok()),
            };
            if !is_delivered {
                break;
            }
        }
        on_close();
    });
    (Incoming { frames, current: io::Cursor::default() }, outgoing)
}

fn process_of(message: &Value) -> Option<u32> {
    if message["method"] != "initialize" {
        return None;
    }
    message["params"]["processId"].as_u64()?.try_into().ok()
}

/// The body of the next message, or `None` at the end of the input. Unknown lines are skipped.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            let is_whole = input.take(length).read_to_end(&mut body)? as u64 == length;
            return Ok(is_whole.then(|| String::from_utf8_lossy(&body).into_owned()));
        }
    }
}

fn frame(body: &str) -> Vec<u8> {
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// The message in a form that the library accepts, or the answer that refuses it.
fn repair(body: &str, outgoing: &Outgoing) -> Result<Value, Response> {
    let mut message: Value = serde_json::from_str(body)
        .or_else(|_| serde_json::from_str(&replace_lone_surrogates(body)))
        .map_err(|_| Response::from_error(Id::Null, Error::parse_error()))?;
    if let Some(fields) = message.as_object_mut() {
        // The library refuses `shutdown` with any parameters, and other methods without them.
        match fields.get("method").and_then(Value::as_str) {
            Some("shutdown" | "exit") => drop(fields.remove("params")),
            Some(_) if fields.get("params").is_none_or(Value::is_null) => {
                fields.insert("params".to_owned(), serde_json::json!({}));
            }
            // VS Code can send `compact`, which the library refuses. The server traces nothing.
            Some("initialize") => {
                if let Some(Value::Object(parameters)) = fields.get_mut("params") {
                    parameters.remove("trace");
                }
            }
            _ => {}
        }
    }
    if let Some(parameters) = message.get_mut("params") {
        escape_uris(parameters, outgoing);
    }
    let id = message.get("id").and_then(|id| Id::deserialize(id).ok());
    if Request::deserialize(&message).is_err() && Response::deserialize(&message).is_err() {
        return Err(Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()));
    }
    // The library drops a `$/` request as it may a notification, and the client would wait for ever.
    match (id, message["method"].as_str()) {
        (Some(id), Some(method)) if method.starts_with("$/") => {
            Err(Response::from_error(id, Error::method_not_found()))
        }
        _ => Ok(message),
    }
}

/// Editors hold UTF-16, so they can send half a character. U+FFFD has the same length there.
fn replace_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (text, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        repaired.push_str(text);
        rest = &rest[length..];
    }
    repaired + rest
}

fn escape_uris(value: &mut Value, outgoing: &Outgoing) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| escape_uris(item, outgoing)),
        Value::Object(fields) => {
            for (key, field) in fields {
                let raw = field.as_str().filter(|_| key == "uri" || key == "rootUri");
                if let Some(escaped) = raw.and_then(uri::escape) {
                    let raw = std::mem::replace(field, Value::String(escaped));
                    outgoing.lock().spellings.insert(field.to_string(), raw.to_string());
                }
                escape_uris(field, outgoing);
            }
        }
        _ => {}
    }
}

pub(crate) struct Incoming {
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    current: io::Cursor<Vec<u8>>,
}

impl AsyncRead for Incoming {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.current.fill_buf()?.is_empty() {
            let next = ready!(self.frames.poll_recv(context));
            self.current = io::Cursor::new(next.unwrap_or_default());
        }
        Pin::new(&mut self.current).poll_read(context, buffer)
    }
}

struct Sink {
    output: Box<dyn Write + Send>,
    /// For each URI that was escaped on the way in, the client's own spelling. Both are JSON strings.
    spellings: HashMap<String, String>,
}

impl Sink {
    fn send(&mut self, body: String) -> io::Result<()> {
        let body = self.spellings.iter().fold(body, |body, (ours, raw)| body.replace(ours, raw));
        self.output.write_all(&frame(&body))?;
        self.output.flush()
    }
}

#[derive(Clone)]
pub(crate) struct Outgoing(Arc<Mutex<Sink>>);

impl Outgoing {
    fn lock(&self) -> MutexGuard<'_, Sink> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AsyncWrite for Outgoing {
    /// The library writes whole messages, and this takes all that it is given.
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut rest = bytes;
        while let Some(body) = read_frame(&mut rest)? {
            self.lock().send(body)?;
        }
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        let json = r#""\ud83d\ude00 \ud83d \ude00 \\ud83d \u00e9 \ud83d""#;
        let text: String = serde_json::from_str(&replace_lone_surrogates(json)).unwrap();
        assert_eq!(text, "😀 \u{fffd} \u{fffd} \\ud83d é \u{fffd}");
    }

    #[test]
    fn frames_are_found_after_junk_and_a_cut_one_is_dropped() {
        let mut input =
            &b"junk\n\ncontent-length: 2\r\nX: y\r\n\r\n{}Content-Length: 9\r\n\r\n{"[..];
        assert_eq!(read_frame(&mut input).unwrap().as_deref(), Some("{}"));
        assert_eq!(read_frame(&mut input).unwrap(), None);
    }
}
