//! As much of an editor as the tests need. It waits for messages, and never for time to pass.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::common::{Project, hdpp};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Client<'p> {
    project: &'p Project,
    pub server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    /// The diagnostics that no test has looked at yet.
    published: Vec<Value>,
    counter: i32,
}

/// The server with no toolkit.
pub fn server(project: &Project) -> Command {
    let mut command = hdpp(project.path());
    command.arg("lsp").env("HDPP_NVCC", "/nowhere").env("HDPP_CACHE", project.path().join(".cache"));
    command
}

/// The position of the first `word` in `text`, counted as the protocol counts.
pub fn position(text: &str, word: &str) -> Value {
    let before = &text[..text.find(word).unwrap_or_else(|| panic!("`{word}` is not in the text"))];
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

fn offset(text: &str, position: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let units: Vec<_> = text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
    start + String::from_utf16(&units).unwrap().len()
}

/// The line of a range, from 1, and the text that it covers.
pub fn covered(text: &str, range: &Value) -> String {
    let line = range["start"]["line"].as_u64().unwrap() + 1;
    format!("{line}:{}", &text[offset(text, &range["start"])..offset(text, &range["end"])])
}

/// Each diagnostic as `LINE:WORD severity rule`.
pub fn brief(text: &str, diagnostics: &[Value]) -> Vec<String> {
    let line = |one: &Value| {
        let severity = if one["severity"] == 1 { "error" } else { "warning" };
        format!("{} {severity} {}", covered(text, &one["range"]), one["code"].as_str().unwrap_or("-"))
    };
    diagnostics.iter().map(line).collect()
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut edits: Vec<_> =
        edits.as_array().unwrap().iter().map(|edit| (offset(text, &edit["range"]["start"]), edit)).collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.0));
    edits.into_iter().fold(text.to_owned(), |mut text, (at, edit)| {
        text.insert_str(at, edit["newText"].as_str().unwrap());
        text
    })
}

impl<'p> Client<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self::of(project, &mut server(project))
    }

    pub fn of(project: &'p Project, command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut reader) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut reader).unwrap()).try_for_each(|one| sender.send(one))
        });
        let mut client = Self { project, server, input, output, published: Vec::new(), counter: 0 };
        client.request("initialize", json!({ "rootUri": client.uri(""), "capabilities": {} })).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.project.path().canonicalize().unwrap().join(name).display()).replace(' ', "%20")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> i32 {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.into(), params)).write(&mut self.input).unwrap();
        self.counter
    }

    /// The response to the one request that is under way.
    pub fn response(&mut self) -> Result<Value, ResponseError> {
        loop {
            if let Some(response) = self.receive() {
                return response;
            }
        }
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.output.recv_timeout(PATIENCE).expect("the server goes on talking") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(note) if note.method.ends_with("publishDiagnostics") => {
                self.published.push(note.params)
            }
            _ => {}
        }
        None
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(method, params);
        self.response()
    }

    /// Asks about the first `word` in `text`, which is that of the file.
    pub fn ask(&mut self, method: &str, name: &str, text: &str, word: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position(text, word) });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// Asks about the whole file.
    pub fn ask_all(&mut self, method: &str, name: &str) -> Vec<Value> {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
        let params =
            json!({ "textDocument": { "uri": self.uri(name) }, "range": range, "context": { "diagnostics": [] } });
        serde_json::from_value(self.request(&format!("textDocument/{method}"), params).unwrap()).unwrap()
    }

    /// Opens the file with this text, and gives its diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "languageId": "cuda", "version": self.counter, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.of_last_version(name)
    }

    pub fn start_change(&mut self, name: &str, change: Value) {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    pub fn change(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.start_change(name, json!({ "text": text }));
        self.of_last_version(name)
    }

    pub fn of_last_version(&mut self, name: &str) -> Vec<Value> {
        let version = self.counter;
        self.wait(name, |published| published["version"] == version)
    }

    /// Waits until the file has so many diagnostics.
    pub fn until(&mut self, name: &str, count: usize) -> Vec<Value> {
        self.wait(name, |published| published["diagnostics"].as_array().unwrap().len() == count)
    }

    fn wait(&mut self, name: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let uri = self.uri(name);
        loop {
            let own: Vec<_> = self.published.extract_if(.., |published| published["uri"] == uri).collect();
            if let Some(last) = own.last().filter(|last| is_wanted(last)) {
                return last["diagnostics"].as_array().unwrap().clone();
            }
            assert!(self.receive().is_none(), "no request is under way");
        }
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        // It has ended already if the test has told it to.
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
