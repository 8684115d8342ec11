//! The loop that takes messages and answers them. Diagnostics wait until no message does, so a burst of edits costs one
//! analysis. A panic fails only the message that caused it.

use crate::analysis::{Analysis, MAIN};
use crate::workspace::Workspace;
use crate::{
    Answer, CommandLine, complete, diagnostics, hints, hover, navigate, outline, refusal, rename, signature, uri,
};
use lanewright_driver::stages::STACK_BYTES;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response, ResponseError};
use serde_json::{Value, json};
use std::io::{self, BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

/// The protocol's numbers for kinds of messages.
const ERROR: u8 = 1;
const WARNING: u8 = 2;

#[derive(Clone)]
struct Client(Arc<Mutex<dyn Write + Send>>);

impl Client {
    /// If the editor has gone, the input ends too.
    fn send(&self, message: Message) {
        message.write(&mut &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).ok();
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(Message::Notification(Notification { method: method.to_owned(), params }));
    }

    fn answer(&self, id: RequestId, response_result: Answer) {
        self.send(Message::Response(Response { id, response_result }));
    }

    fn log(&self, message: &str) {
        self.notify("window/logMessage", json!({ "type": ERROR, "message": message }));
    }
}

struct Server {
    client: Client,
    workspace: Workspace,
    hints: Sender<(RequestId, hints::Job)>,
    is_initialized: bool,
    is_shut_down: bool,
}

fn guarded<T>(work: impl FnOnce() -> Result<T, ResponseError>) -> Result<T, ResponseError> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let cause = lanewright_pipeline::panic_message(&*payload);
        Err(refusal(ErrorCode::InternalError, format!("internal error, which is a bug in Lanewright: {cause}")))
    })
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "completionProvider": { "triggerCharacters": [".", ">"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "renameProvider": { "prepareProvider": true },
        "inlayHintProvider": true,
    })
}

/// Serves one editor until it sends `exit` or its input ends. Says whether it asked for `shutdown` first.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
    reader: CommandLine,
) -> io::Result<bool> {
    let client = Client(Arc::new(Mutex::new(output)));
    let ((inbox, messages), (hints, jobs)) = (mpsc::channel(), mpsc::channel::<(RequestId, hints::Job)>());
    let [for_reader, for_hints] = [client.clone(), client.clone()];
    thread::Builder::new().spawn(move || {
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => drop(inbox.send(message)),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    for_reader.log(&crate::describe::shortened(&format!("a message is ignored: {error}")));
                }
                Ok(None) | Err(_) => return,
            }
        }
    })?;
    let deep = || thread::Builder::new().stack_size(STACK_BYTES);
    deep().spawn(move || jobs.into_iter().for_each(|(id, job)| for_hints.answer(id, guarded(|| job.answer()))))?;
    let main = deep().spawn(move || {
        Server { client, workspace: Workspace::new(reader), hints, is_initialized: false, is_shut_down: false }
            .run(&messages)
    })?;
    Ok(main.join().unwrap_or(false))
}

impl Server {
    fn run(mut self, messages: &Receiver<Message>) -> bool {
        loop {
            let message = match messages.try_recv() {
                Err(_) if self.publish_next() => continue,
                Err(TryRecvError::Empty) => messages.recv().ok(),
                waiting => waiting.ok(),
            };
            match message {
                Some(Message::Request(request)) => match guarded(|| self.request(&request)) {
                    Ok(None) => {}
                    Ok(Some(result)) => self.client.answer(request.id, Ok(result)),
                    Err(error) => self.client.answer(request.id, Err(error)),
                },
                Some(Message::Notification(Notification { method, params })) if method != "exit" => {
                    let outcome = guarded(|| self.notification(&method, &params));
                    outcome.unwrap_or_else(|error| self.client.log(&format!("{method}: {}", error.message)));
                }
                Some(Message::Response(_)) => {}
                Some(Message::Notification(_)) | None => return self.is_shut_down,
            }
        }
    }

    /// Says whether any document was waiting for its diagnostics.
    fn publish_next(&mut self) -> bool {
        let waiting = self.workspace.documents.iter_mut().find(|entry| !entry.1.is_published);
        let Some((uri, document)) = waiting.filter(|_| !self.is_shut_down) else { return false };
        document.is_published = true;
        let mut params = json!({ "uri": uri, "version": document.version, "diagnostics": [] });
        let uri = uri.clone();
        match guarded(|| Ok(self.workspace.analysis(&uri).map(|analysis| diagnostics::of(&self.workspace, &analysis))))
        {
            Ok(list) => params["diagnostics"] = list.unwrap_or_default().into(),
            Err(error) => self.client.log(&format!("{uri}: {}", error.message)),
        }
        self.client.notify("textDocument/publishDiagnostics", params);
        true
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.workspace.roots =
            folders.chain([&params["rootUri"]]).filter_map(|uri| uri::to_path(uri.as_str()?)).collect();
        self.workspace.roots.dedup();
        self.workspace.flags.configure(&params["initializationOptions"], &self.workspace.root());
        self.is_initialized = true;
        json!({ "capabilities": capabilities(), "serverInfo": { "name": "lanewright", "version": env!("CARGO_PKG_VERSION") } })
    }

    fn notification(&mut self, method: &str, params: &Value) -> Result<(), ResponseError> {
        let (workspace, document) = (&mut self.workspace, &params["textDocument"]);
        let version = document["version"].clone();
        match method {
            "textDocument/didOpen" => workspace.open(text_at(document, "uri")?, text_at(document, "text")?, version),
            "textDocument/didChange" => {
                workspace.edit(
                    text_at(document, "uri")?,
                    params["contentChanges"].as_array().map_or(&[], Vec::as_slice),
                    version,
                );
            }
            "textDocument/didClose" => {
                workspace.close(text_at(document, "uri")?);
                self.client
                    .notify("textDocument/publishDiagnostics", json!({ "uri": document["uri"], "diagnostics": [] }));
            }
            // A build may have rewritten a header or the flags.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.forget_all(),
            "workspace/didChangeConfiguration" => {
                workspace.flags.configure(&params["settings"], &workspace.root());
                workspace.forget_all();
            }
            _ => {}
        }
        Ok(())
    }

    fn analysis(&mut self, params: &Value) -> Result<Rc<Analysis>, ResponseError> {
        let uri = text_at(&params["textDocument"], "uri")?;
        let unknown = || refusal(ErrorCode::InvalidParams, format!("`{uri}` is neither open nor a file"));
        self.workspace.analysis(uri).ok_or_else(unknown)
    }

    /// Nothing if the answer comes later.
    fn request(&mut self, Request { id, method, params }: &Request) -> Result<Option<Value>, ResponseError> {
        Ok(Some(match method.as_str() {
            _ if self.is_shut_down => return Err(refusal(ErrorCode::InvalidRequest, "the server has shut down")),
            "initialize" => self.initialize(params),
            _ if !self.is_initialized => {
                return Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"));
            }
            "shutdown" => {
                self.is_shut_down = true;
                Value::Null
            }
            "textDocument/documentSymbol" => outline::outline(&*self.analysis(params)?),
            "textDocument/inlayHint" => {
                let analysis = self.analysis(params)?;
                let job = hints::Job::new(&analysis, &params["range"]);
                // Only an open document keeps its analysis until the other thread gets to it.
                if !self.workspace.documents.contains_key(text_at(&params["textDocument"], "uri")?) {
                    return job.answer().map(Some);
                }
                self.hints.send((id.clone(), job)).ok();
                return Ok(None);
            }
            _ => {
                let unknown = || refusal(ErrorCode::MethodNotFound, format!("the method `{method}` is not supported"));
                let name = method.strip_prefix("textDocument/");
                let (_, answer) = AT_A_POSITION.iter().find(|row| Some(row.0) == name).ok_or_else(unknown)?;
                let analysis = self.analysis(params)?;
                let offset = analysis.lines(MAIN).offset(&params["position"]);
                answer(self, &analysis, offset.ok_or_else(|| missing("position"))?, params)?
            }
        }))
    }

    fn rename(&mut self, analysis: &Rc<Analysis>, offset: usize, params: &Value) -> Answer {
        let renaming =
            rename::rename(&mut self.workspace, analysis, offset, text_at(params, "newName")?).map_err(failed)?;
        if let Some(warning) = renaming.warning {
            self.client.notify("window/showMessage", json!({ "type": WARNING, "message": warning }));
        }
        Ok(renaming.edit)
    }
}

type Handler = fn(&mut Server, &Rc<Analysis>, usize, &Value) -> Answer;

const AT_A_POSITION: &[(&str, Handler)] = &[
    ("hover", |_, analysis, at, _| Ok(hover::hover(analysis, at).into())),
    ("definition", |server, analysis, at, _| Ok(navigate::definition(&mut server.workspace, analysis, at))),
    ("references", |server, analysis, at, params| {
        Ok(navigate::references(&mut server.workspace, analysis, at, params["context"]["includeDeclaration"] != false))
    }),
    ("documentHighlight", |_, analysis, at, _| Ok(navigate::highlights(analysis, at))),
    ("completion", |_, analysis, at, params| {
        Ok(complete::complete(analysis, at, params["context"]["triggerKind"] == 2))
    }),
    ("signatureHelp", |_, analysis, at, _| Ok(signature::help(analysis, at).into())),
    ("prepareRename", |_, analysis, at, _| rename::prepare(analysis, at).map_err(failed)),
    ("rename", Server::rename),
];

fn failed(cause: String) -> ResponseError {
    refusal(ErrorCode::RequestFailed, cause)
}

fn missing(key: &str) -> ResponseError {
    refusal(ErrorCode::InvalidParams, format!("`{key}` is missing or malformed"))
}

fn text_at<'a>(params: &'a Value, key: &str) -> Result<&'a str, ResponseError> {
    params[key].as_str().ok_or_else(|| missing(key))
}
