//! The language server's side of the conversation with an editor.

mod complete;
mod hover;
mod mentions;
mod positions;
mod project;
mod roots;
mod tables;
mod workspace;

use std::time::Duration;

use gen_lsp_types::{self as lsp, LspNotificationMethod as Told, LspRequestMethod as Asked};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::source::{Diagnostic, Error};
use workspace::Workspace;

/// Files are checked once the typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(80);

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Speaks the Language Server Protocol on standard input and output, until the editor ends the session.
pub fn serve() -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let outcome = converse(connection).and_then(|()| Ok(threads.join()?));
    outcome.map_err(|problem| {
        let diagnostic = Diagnostic::error("lsp", format!("the session with the editor broke off: {problem}"));
        diagnostic.help("an editor starts `portent lsp` by itself; `portent check` finds mistakes in a terminal").into()
    })
}

fn converse(connection: Connection) -> Outcome {
    greet(&connection)?;
    let mut workspace = Workspace::default();
    loop {
        let waiting = if workspace.is_stale() { connection.receiver.recv_timeout(PAUSE).ok() } else { None };
        // An answer has to rest on the latest text.
        if !matches!(waiting, Some(Message::Notification(_))) {
            for diagnostics in workspace.refresh() {
                let method = Told::TextDocumentPublishDiagnostics.into();
                connection.sender.send(Notification::new(method, diagnostics).into())?;
            }
        }
        match waiting.or_else(|| connection.receiver.recv().ok()) {
            None => return Ok(()),
            Some(Message::Request(request)) if connection.handle_shutdown(&request)? => return Ok(()),
            Some(Message::Request(request)) => connection.sender.send(answer(&workspace, request).into())?,
            Some(Message::Notification(it)) if it.method == Told::Exit.as_str() => {
                return Err("`exit` came before `shutdown`".into());
            }
            // A notification gets no reply, not even to say that it is malformed.
            Some(Message::Notification(notification)) => _ = heed(&mut workspace, notification),
            Some(Message::Response(_)) => {}
        }
    }
}

fn greet(connection: &Connection) -> Outcome {
    let (id, editor) = connection.initialize_start()?;
    // TOML files are sent here too. An editor that allows it is told that only scripts are formatted.
    let can_register = editor["capabilities"]["textDocument"]["formatting"]["dynamicRegistration"] == true;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
        "completionProvider": { "triggerCharacters": ["\"", "."] },
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "documentFormattingProvider": !can_register,
    });
    let server = json!({ "name": "portent", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": server }))?;
    if can_register {
        let (method, scripts) =
            (Asked::TextDocumentFormatting, json!({ "documentSelector": [{ "language": "portent" }] }));
        let params = json!({ "registrations": [{ "id": "format", "method": method, "registerOptions": scripts }] });
        connection.sender.send(Request::new(0.into(), Asked::ClientRegisterCapability.into(), params).into())?;
    }
    Ok(())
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
        Asked::TextDocumentFormatting => call(params, |document| workspace.formatting(&document)),
        _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not offered")),
    };
    match result {
        Ok(result) => Response::new_ok(id, result),
        Err(problem) => Response::new_err(id, ErrorCode::InvalidParams as i32, problem.to_string()),
    }
}
