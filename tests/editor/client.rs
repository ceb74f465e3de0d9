//! An editor, as far as the language server can tell.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use gen_lsp_types::Uri;
use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::Folder;

pub struct Editor {
    pub folder: Folder,
    pub capabilities: Value,
    /// What the server has asked of the editor.
    pub requests: Vec<Request>,
    server: Child,
    output: BufReader<ChildStdout>,
    /// By URI.
    texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Value>,
}

/// The place of a byte, as the protocol counts.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, at: &Value) -> usize {
    (0..=text.len()).find(|&offset| text.is_char_boundary(offset) && position(text, offset) == *at).unwrap()
}

impl Editor {
    pub fn start(folder: Folder, capabilities: Value) -> Self {
        let mut server = folder.command("lsp --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (requests, texts, diagnostics) = Default::default();
        let mut editor = Self { folder, capabilities: Value::Null, requests, server, output, texts, diagnostics };
        let greeting = editor.request("initialize", json!({ "capabilities": capabilities }));
        editor.capabilities = greeting.unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::start(Folder::with(files), json!({}))
    }

    /// A name with a colon in it is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { Uri::from_file_path(self.folder.path(name)).unwrap().into() }
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// Sends bytes as they are, and returns the next response.
    pub fn exchange(&mut self, bytes: &[u8]) -> Value {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
        loop {
            let header: Vec<String> = self.output.by_ref().lines().take(2).map(Result::unwrap).collect();
            let length = header[0].trim_start_matches("Content-Length: ").parse().unwrap();
            let message: Value = serde_json::from_reader(self.output.by_ref().take(length)).unwrap();
            if message.get("method").is_none() {
                return message;
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    pub fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().expect("the server has ended");
        match &message {
            Message::Notification(Notification { params, .. }) => {
                self.diagnostics.insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone());
            }
            Message::Request(request) => self.requests.push(request.clone()),
            Message::Response(_) => {}
        }
        message
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    /// Opens a document with this text, or changes it to this. Nothing is saved.
    pub fn write(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        let document = json!({ "uri": uri, "version": 1, "languageId": "portent", "text": text });
        let method = if self.texts.insert(uri, text.into()).is_some() { "didChange" } else { "didOpen" };
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify(&format!("textDocument/{method}"), params);
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(&self.uri(name));
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn ask_at(&mut self, method: &str, name: &str, position: Value) -> Value {
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "context": { "includeDeclaration": true },
            "options": { "tabSize": 4, "insertSpaces": false },
        });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// Writes `marked` without its `|`, and asks with the cursor there.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        self.write(name, &marked.replace('|', ""));
        self.ask_at(method, name, position(marked, marked.find('|').unwrap_or(0)))
    }

    fn text(&self, uri: &str) -> String {
        let on_disk = || std::fs::read_to_string(Uri::parse(uri).unwrap().to_file_path().unwrap()).unwrap();
        self.texts.get(uri).cloned().unwrap_or_else(on_disk)
    }

    /// The document as it would be after an edit.
    pub fn edited(&self, name: &str, edit: &Value) -> String {
        let mut text = self.text(&self.uri(name));
        let [start, end] = ["start", "end"].map(|side| offset(&text, &edit["range"][side]));
        text.replace_range(start..end, edit["newText"].as_str().unwrap());
        text
    }

    /// `file:line text`, where the text is what the range covers.
    fn place(&self, uri: &str, range: &Value) -> String {
        let (text, line) = (self.text(uri), range["start"]["line"].as_u64().unwrap() + 1);
        let covered = &text[offset(&text, &range["start"])..offset(&text, &range["end"])];
        format!("{}:{line} {covered}", uri.trim_start_matches(&self.uri("")).trim_start_matches('/'))
    }

    pub fn places(&mut self, method: &str, name: &str, marked: &str) -> Vec<String> {
        let found = self.ask(method, name, marked);
        let locations = found.as_array().into_iter().flatten();
        let mut places: Vec<_> = locations.map(|it| self.place(it["uri"].as_str().unwrap(), &it["range"])).collect();
        places.sort();
        places
    }

    /// The place and the code of each diagnostic that is showing, once the server has caught up.
    pub fn problems(&mut self) -> Vec<String> {
        self.request("portent/noSuchRequest", Value::Null).unwrap_err();
        let all =
            self.diagnostics.iter().flat_map(|(uri, list)| list.as_array().unwrap().iter().map(move |it| (uri, it)));
        all.map(|(uri, it)| format!("{} {}", self.place(uri, &it["range"]), it["code"].as_str().unwrap())).collect()
    }

    /// Closes the server's input, and waits for its exit status.
    pub fn hang_up(&mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.hang_up();
    }
}
