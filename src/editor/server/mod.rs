//! The language server's side of the conversation with an editor.

mod complete;
mod declared;
mod headings;
mod hover;
mod mentions;
mod outline;
mod positions;
mod project;
mod roots;
mod scopes;
mod tables;
mod transport;
mod workspace;

use std::io;
use std::time::Duration;

use gen_lsp_types::{self as lsp, LspNotificationMethod as Told, LspRequestMethod as Asked};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::source::{Diagnostic, Error};
use transport::{listen, send};
use workspace::Workspace;

/// Files are checked once the typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, PartialEq)]
enum Lifecycle {
    AwaitingGreeting,
    Serving,
    ShutDown,
}

/// Speaks the Language Server Protocol on standard input and output, until the editor ends the session.
pub fn serve() -> Result<(), Error> {
    converse().map_err(|problem| {
        let diagnostic = Diagnostic::error("lsp", format!("the session with the editor broke off: {problem}"));
        diagnostic.help("an editor starts `portent lsp` by itself; `portent check` finds mistakes in a terminal").into()
    })
}

fn converse() -> io::Result<()> {
    let (inbox, mut workspace, mut stage) = (listen(), Workspace::default(), Lifecycle::AwaitingGreeting);
    let mut must_register = false;
    loop {
        let waiting = if workspace.is_stale() { inbox.recv_timeout(PAUSE).ok() } else { None };
        // An answer has to rest on the latest text.
        if !matches!(waiting, Some(Ok(Message::Notification(_)))) {
            for diagnostics in workspace.refresh() {
                send(Notification::new(Told::TextDocumentPublishDiagnostics.into(), diagnostics))?;
            }
        }
        match waiting.or_else(|| inbox.recv().ok()) {
            None if stage == Lifecycle::AwaitingGreeting => return Err(io::Error::other("`initialize` never came")),
            None => return Ok(()),
            Some(Err(malformed)) => malformed.refuse()?,
            Some(Ok(Message::Request(request))) => {
                let refusal =
                    |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.into());
                send(match (stage, request.method.as_str().into()) {
                    (Lifecycle::AwaitingGreeting, Asked::Initialize) => {
                        let formatting = &request.params["capabilities"]["textDocument"]["formatting"];
                        (stage, must_register) = (Lifecycle::Serving, formatting["dynamicRegistration"] == true);
                        Response::new_ok(request.id, greeting(must_register))
                    }
                    (Lifecycle::AwaitingGreeting, _) => {
                        refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first")
                    }
                    (Lifecycle::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "only `exit` can follow `shutdown`"),
                    (Lifecycle::Serving, Asked::Initialize) => {
                        refusal(ErrorCode::InvalidRequest, "`initialize` came twice")
                    }
                    (Lifecycle::Serving, Asked::Shutdown) => {
                        stage = Lifecycle::ShutDown;
                        Response::new_ok(request.id, ())
                    }
                    (Lifecycle::Serving, _) => answer(&workspace, request),
                })?
            }
            Some(Ok(Message::Notification(notification))) => match (stage, notification.method.as_str().into()) {
                (Lifecycle::ShutDown, Told::Exit) => return Ok(()),
                (_, Told::Exit) => return Err(io::Error::other("`exit` came before `shutdown`")),
                (Lifecycle::Serving, Told::Initialized) if std::mem::take(&mut must_register) => send(registration())?,
                // A notification gets no reply, not even to say that it is malformed.
                (Lifecycle::Serving, _) => _ = heed(&mut workspace, notification),
                _ => {}
            },
            Some(Ok(Message::Response(_))) => {}
        }
    }
}

fn greeting(will_register: bool) -> Value {
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
        "completionProvider": { "triggerCharacters": ["\"", "."] },
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": !will_register,
    });
    json!({ "capabilities": capabilities, "serverInfo": { "name": "portent", "version": env!("CARGO_PKG_VERSION") } })
}

/// TOML files are sent here too. An editor that allows it is told that only scripts are formatted.
fn registration() -> Request {
    let (method, scripts) = (Asked::TextDocumentFormatting, json!({ "documentSelector": [{ "language": "portent" }] }));
    let params = json!({ "registrations": [{ "id": "format", "method": method, "registerOptions": scripts }] });
    Request::new(0.into(), Asked::ClientRegisterCapability.into(), params)
}

fn heed(workspace: &mut Workspace, Notification { method, params }: Notification) -> serde_json::Result<()> {
    match method.as_str().into() {
        Told::TextDocumentDidOpen => workspace.open(from_value(params)?),
        Told::TextDocumentDidChange => workspace.change(from_value(params)?),
        Told::TextDocumentDidClose => workspace.close(from_value(params)?),
        Told::TextDocumentDidSave | Told::WorkspaceDidChangeWatchedFiles => workspace.forget(),
        _ => {}
    }
    Ok(())
}

fn answer(workspace: &Workspace, Request { id, method, params }: Request) -> Response {
    fn call<P: DeserializeOwned, R: Serialize>(params: Value, find: impl FnOnce(P) -> R) -> serde_json::Result<Value> {
        serde_json::to_value(find(from_value(params)?))
    }
    let result = match method.as_str().into() {
        Asked::TextDocumentCompletion => call(params, |at| workspace.completions(&at)),
        Asked::TextDocumentDefinition => call(params, |at| workspace.definitions(&at)),
        Asked::TextDocumentReferences => call(params, |at| workspace.references(&at)),
        Asked::TextDocumentHover => call(params, |at| workspace.hover(&at)),
        Asked::TextDocumentDocumentSymbol => call(params, |document| workspace.outline(&document)),
        Asked::TextDocumentFormatting => call(params, |document| workspace.formatting(&document)),
        _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not offered")),
    };
    match result {
        Ok(result) => Response::new_ok(id, result),
        Err(problem) => Response::new_err(id, ErrorCode::InvalidParams as i32, problem.to_string()),
    }
}
