//! Messages on standard input and output. One that is malformed gets an error, and the session goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, sync_channel};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, from_value, json};

const LENGTH: &str = "content-length:";

/// What came in place of a message.
pub struct Malformed {
    /// Null unless one could be made out.
    id: Value,
    code: ErrorCode,
    problem: String,
}

impl Malformed {
    fn unreadable(problem: impl ToString) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, problem: problem.to_string() }
    }

    /// lsp-server's responses cannot have a null id, so this one is framed here.
    pub fn refuse(self) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.problem });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len())?;
        io::stdout().flush()
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// What the editor sends, until it closes the stream.
pub fn listen() -> Receiver<Result<Message, Malformed>> {
    let (sender, receiver) = sync_channel(0);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| body(&mut input)).try_for_each(|body| sender.send(body.and_then(|it| parse(&it))).ok())
    });
    receiver
}

/// `None` at the end of the input.
fn body(input: &mut impl BufRead) -> Option<Result<String, Malformed>> {
    let (mut length, mut has_begun) = (None, false);
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        // The header need not start its line, as what is left of a badly framed message runs into it.
        match line.rsplit_once(LENGTH) {
            Some((_, digits)) => length = digits.trim().parse::<u64>().ok(),
            None if line.is_empty() && has_begun => break,
            None => {}
        }
        has_begun |= !line.is_empty();
    }
    let Some(length) = length else { return Some(Err(Malformed::unreadable("there is no valid Content-Length"))) };
    let mut bytes = Vec::new();
    input.take(length).read_to_end(&mut bytes).ok().filter(|&read| read as u64 == length)?;
    Some(Ok(String::from_utf8_lossy(&bytes).into_owned()))
}

fn parse(body: &str) -> Result<Message, Malformed> {
    let value = serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body)));
    let value: Value = value.map_err(Malformed::unreadable)?;
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    let message = match (value.get("method"), value.get("id")) {
        (Some(_), Some(_)) => from_value(value).map(Message::Request),
        (Some(_), None) => from_value(value).map(Message::Notification),
        // An answer is never answered, even with an error, and what it says is of no use here.
        (None, Some(_)) if value.get("result").or(value.get("error")).is_some() => {
            Ok(lsp_server::Response::new_ok(0.into(), ()).into())
        }
        (None, _) => Err(serde::de::Error::missing_field("method")),
    };
    message.map_err(|problem| Malformed { id, code: ErrorCode::InvalidRequest, problem: problem.to_string() })
}

/// An editor's text can hold half of a UTF-16 pair. U+FFFD takes its place, and is as wide, so no position moves.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\\ufffd")),
            _ => (escape.ceil_char_boundary(2), None),
        };
        mended.extend([&rest[..at], replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}
