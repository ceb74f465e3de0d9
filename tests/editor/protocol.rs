//! The language server outlives whatever an editor sends.

use serde_json::{Value, json};

use crate::client::Editor;

fn framed(body: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.as_ref().len()).as_bytes(), body.as_ref()].concat()
}

#[test]
fn a_bad_message_gets_the_error_that_the_protocol_names() {
    let mut editor = Editor::with(&[]);
    for (bytes, id, code) in [
        (framed("{\"id\": 4, "), Value::Null, -32700),
        (framed(""), Value::Null, -32700),
        (framed(b"\xff\xfe"), Value::Null, -32700),
        (framed("[".repeat(100_000)), Value::Null, -32700),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), Value::Null, -32700),
        (framed("[]"), Value::Null, -32600),
        (framed(r#"{"id": 5}"#), json!(5), -32600),
        (framed(r#"{"id": "six", "method": 6}"#), json!("six"), -32600),
        (framed(r#"{"id": {}, "method": "shutdown"}"#), Value::Null, -32600),
        (framed(r#"{"id": 7, "method": "initialize", "params": {}}"#), json!(7), -32600),
    ] {
        let response = editor.exchange(&bytes);
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{response}");
    }
    editor.write("untitled:1", "{ id = 1 }");
    assert_eq!(editor.problems().len(), 1);
}

#[test]
fn half_of_a_surrogate_pair_is_one_column_of_text() {
    let mut editor = Editor::with(&[]);
    let document = r#"{"uri": "untitled:1", "languageId": "portent", "version": 1,
        "text": "{id=\"\ud83d \ud83d\ude00 \\ud800\"}"}"#;
    let opening = format!(r#"{{"method": "textDocument/didOpen", "params": {{"textDocument": {document}}}}}"#);
    let params = json!({ "textDocument": { "uri": "untitled:1" }, "options": { "tabSize": 4, "insertSpaces": false } });
    let request = json!({ "id": 2, "method": "textDocument/formatting", "params": params });
    let response = editor.exchange(&[framed(opening), framed(request.to_string())].concat());
    assert_eq!(response["result"][0]["newText"], "{ id = \"\u{fffd} \u{1f600} \\ud800\" }\n");
    assert_eq!(response["result"][0]["range"]["end"]["character"], 18);
}

#[test]
fn after_shutdown_requests_are_refused_until_exit() {
    let mut editor = Editor::with(&[]);
    editor.request("shutdown", Value::Null).unwrap();
    editor.write("untitled:1", "{");
    for method in ["textDocument/hover", "shutdown"] {
        assert_eq!(editor.request(method, json!({})).unwrap_err().code, -32600);
    }
    editor.notify("exit", Value::Null);
    assert_eq!(editor.hang_up(), Some(0));
}
