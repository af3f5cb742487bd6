//! `hdpp lsp`: the answers of `check` and the reports, over the Language Server Protocol.
//!
//! One thread owns all state, and does one step of work at a time: it finds a document's unit, surveys a unit, or answers
//! a request. Each survey reads its unit afresh, from the automatic cache and the editor's text, and leaves only plain
//! data. Another thread passes messages on, and advances the revision when one makes the running step stale. That step then
//! unwinds, and is taken again if it is still wanted.
//!
//! Invariant: a step changes the state only when it has succeeded, so neither staleness nor a panic leaves it half-changed.

mod calls;
mod diagnostics;
mod documents;
mod fixes;
mod functions;
mod locate;
mod mend;
mod survey;
mod workspace;

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{NumberOrString, PublishDiagnosticsParams, Uri};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workspace::Workspace;

use crate::diag::Failure;
use crate::launch::crash;
use crate::pp::drafts::{Revision, Revisions, Stale};
use crate::report::check::Checker;
use crate::request::task::Common;

/// How often the files that no editor holds are looked at: the databases, and the project's headers.
const POLL: Duration = Duration::from_millis(500);

pub struct Configuration {
    pub common: Common,
    pub checker: Checker,
    pub build_dir: Option<PathBuf>,
}

struct Server {
    connection: Arc<Connection>,
    workspace: Workspace,
    pending: VecDeque<Request>,
    /// The request that the running step answers.
    answering: Arc<Mutex<Option<RequestId>>>,
    /// The editor asks for hints again if it is told to.
    refreshes_hints: bool,
    refreshes: i32,
    is_shut_down: bool,
}

/// Says whether the editor has asked for the end before it came.
pub fn serve(connection: Connection, configuration: Configuration) -> Result<bool, Failure> {
    let broken = |error| Failure::Other(format!("the editor does not keep to the protocol: {error}"));
    let (id, client) = connection.initialize_start().map_err(broken)?;
    let about = json!({ "name": "hdpp", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about })).map_err(broken)?;
    let root =
        client["rootUri"].as_str().or(client["workspaceFolders"][0]["uri"].as_str()).and_then(documents::path_of);
    let server = Server {
        connection: Arc::new(connection),
        workspace: Workspace::new(configuration, root)?,
        pending: VecDeque::new(),
        answering: Arc::default(),
        refreshes_hints: client["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true,
        refreshes: 0,
        is_shut_down: false,
    };
    let (revisions, (sender, inbox)) = (Revisions::default(), mpsc::channel());
    let (connection, answering, counter) =
        (Arc::clone(&server.connection), Arc::clone(&server.answering), revisions.clone());
    std::thread::spawn(move || {
        for message in &connection.receiver {
            let is_stale = makes_stale(&message, &answering);
            if sender.send(message).is_err() {
                break;
            } else if is_stale {
                counter.advance();
            }
        }
    });
    Ok(server.run(&inbox, &revisions))
}

/// A survey frees hundreds of megabytes, which glibc keeps for the next one. That is of use only while someone is typing.
fn release_freed_memory() {
    // SAFETY: it takes the allocator's own locks, and touches no block that is in use.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL },
        "hoverProvider": true,
        "definitionProvider": true,
        "inlayHintProvider": true,
        "callHierarchyProvider": true,
        "codeActionProvider": { "codeActionKinds": [lsp_types::CodeActionKind::QUICKFIX] },
    })
}

fn makes_stale(message: &Message, answering: &Mutex<Option<RequestId>>) -> bool {
    match message {
        Message::Notification(Notification { method, params }) => match method.as_str() {
            told::DidChangeTextDocument::METHOD | told::DidCloseTextDocument::METHOD | told::Exit::METHOD => true,
            told::Cancel::METHOD => answering.lock().is_ok_and(|id| json!(*id) == params["id"]),
            _ => false,
        },
        Message::Request(request) => request.method == asked::Shutdown::METHOD,
        Message::Response(_) => false,
    }
}

impl Server {
    fn run(mut self, inbox: &Receiver<Message>, revisions: &Revisions) -> bool {
        let (mut polled, mut has_worked) = (Instant::now(), false);
        loop {
            // It is taken first, so a message that the inbox does not hold yet makes it stale.
            let revision = revisions.current();
            match inbox.recv_timeout(if self.has_work() { Duration::ZERO } else { POLL }) {
                Ok(Message::Notification(note)) if note.method == told::Exit::METHOD => return self.is_shut_down,
                Ok(Message::Notification(note)) => self.notice(note),
                Ok(Message::Request(request)) => self.accept(request),
                Ok(Message::Response(_)) => {}
                Err(RecvTimeoutError::Disconnected) => return self.is_shut_down,
                Err(RecvTimeoutError::Timeout) => {
                    if polled.elapsed() >= POLL {
                        self.workspace.poll();
                        polled = Instant::now();
                    }
                    let has_work = self.has_work();
                    if has_worked && !has_work {
                        release_freed_memory();
                    }
                    has_worked = has_work;
                    self.step(&revision);
                }
            }
        }
    }

    fn has_work(&self) -> bool {
        !self.pending.is_empty() || self.workspace.unfinished().is_some()
    }

    fn notice(&mut self, Notification { method, params }: Notification) {
        let noticed = match method.as_str() {
            told::DidOpenTextDocument::METHOD => parse(params).map(|params| self.workspace.open(params)),
            told::DidChangeTextDocument::METHOD => {
                let uri = params["textDocument"]["uri"].clone();
                self.refuse(ErrorCode::ContentModified, |request| request.params["textDocument"]["uri"] == uri);
                parse(params).map(|params| self.workspace.change(params))
            }
            told::DidCloseTextDocument::METHOD => parse(params).map(|params: lsp_types::DidCloseTextDocumentParams| {
                self.workspace.close(&params.text_document.uri);
                self.publish(params.text_document.uri, None, Vec::new());
            }),
            told::Cancel::METHOD => parse(params).map(|params: lsp_types::CancelParams| {
                let id = match params.id {
                    NumberOrString::Number(number) => RequestId::from(number),
                    NumberOrString::String(text) => RequestId::from(text),
                };
                self.refuse(ErrorCode::RequestCanceled, |request| request.id == id);
            }),
            _ => Ok(()),
        };
        if let Err((_, why)) = noticed {
            let params = json!({ "type": lsp_types::MessageType::ERROR, "message": format!("{method}: {why}") });
            self.send(Notification::new(told::LogMessage::METHOD.into(), params));
        }
    }

    fn accept(&mut self, request: Request) {
        if self.is_shut_down {
            self.send(Response::new_err(
                request.id,
                ErrorCode::InvalidRequest as i32,
                "the server is shut down".into(),
            ));
        } else if request.method == asked::Shutdown::METHOD {
            self.refuse(ErrorCode::RequestCanceled, |_| true);
            self.workspace.clear();
            self.is_shut_down = true;
            self.send(Response::new_ok(request.id, ()));
        } else {
            self.pending.push_back(request);
        }
    }

    /// Ends the pending requests that `is_refused` picks.
    fn refuse(&mut self, code: ErrorCode, is_refused: impl Fn(&Request) -> bool) {
        let (refused, kept) = std::mem::take(&mut self.pending).into_iter().partition(is_refused);
        self.pending = kept;
        for Request { id, .. } in refused {
            self.send(Response::new_err(id, code as i32, "the answer is no longer wanted".into()));
        }
    }

    /// The first request comes first, after the work that it needs. One that names no document needs all of it.
    fn step(&mut self, revision: &Revision) {
        let named = self
            .pending
            .front()
            .and_then(|request| documents::path_of(request.params["textDocument"]["uri"].as_str()?));
        let needed = match named {
            Some(path) => Some(path).filter(|path| self.workspace.is_unfinished(path)),
            None => self.workspace.unfinished(),
        };
        match (needed, self.pending.front().cloned()) {
            (Some(path), _) => self.work_on(&path, revision),
            (None, Some(request)) => self.answer(request, revision),
            (None, None) => {}
        }
    }

    fn work_on(&mut self, path: &Path, revision: &Revision) {
        match contained(|| self.workspace.work_on(path, revision)) {
            Some(Ok(())) => {}
            Some(Err(panic)) => self.workspace.give_up(path, panic),
            None => return,
        }
        let news = self.workspace.take_news();
        let has_news = !news.is_empty();
        news.into_iter().for_each(|(uri, version, diagnostics)| self.publish(uri, Some(version), diagnostics));
        if has_news && self.refreshes_hints && self.workspace.unfinished().is_none() {
            self.refreshes = self.refreshes.wrapping_add(1);
            self.send(Request::new(self.refreshes.into(), asked::InlayHintRefreshRequest::METHOD.into(), ()));
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request, revision: &Revision) {
        let note = |id| *self.answering.lock().expect("no holder of this lock panics") = id;
        note(Some(id.clone()));
        let answer = contained(|| dispatch(&self.workspace, &method, params, revision));
        note(None);
        let Some(answer) = answer else { return };
        self.pending.pop_front();
        self.send(match answer.unwrap_or_else(|panic| Err((ErrorCode::InternalError, panic))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        });
    }

    fn publish(&self, uri: Uri, version: Option<i32>, diagnostics: Vec<lsp_types::Diagnostic>) {
        let params = PublishDiagnosticsParams { uri, diagnostics, version };
        self.send(Notification::new(told::PublishDiagnostics::METHOD.into(), params));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the inbox ends too, and with it the server.
        _ = self.connection.sender.send(message.into());
    }
}

type Refusal = (ErrorCode, String);

fn dispatch(workspace: &Workspace, method: &str, params: Value, revision: &Revision) -> Result<Value, Refusal> {
    Ok(match method {
        asked::HoverRequest::METHOD => json!(functions::hover(workspace, &parse(params)?, revision)),
        asked::InlayHintRequest::METHOD => json!(functions::hints(workspace, &parse(params)?)),
        asked::GotoDefinition::METHOD => json!(calls::definition(workspace, &parse(params)?)),
        asked::CallHierarchyPrepare::METHOD => json!(calls::prepare(workspace, &parse(params)?)),
        asked::CallHierarchyIncomingCalls::METHOD => json!(calls::incoming(workspace, &parse(params)?)),
        asked::CallHierarchyOutgoingCalls::METHOD => json!(calls::outgoing(workspace, &parse(params)?)),
        asked::CodeActionRequest::METHOD => json!(fixes::actions(workspace, &parse(params)?)),
        _ => return Err((ErrorCode::MethodNotFound, format!("hdpp does not answer `{method}`"))),
    })
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

/// None if the work has become stale, and words for the user if it has panicked.
fn contained<T>(work: impl FnOnce() -> T) -> Option<Result<T, String>> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(Ok(result)),
        Err(payload) if payload.is::<Stale>() => None,
        Err(_) => Some(Err(crash::take_message())),
    }
}
