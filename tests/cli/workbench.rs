//! What `portent open` lets in. The page itself is tested in a browser, by tests/browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

struct Served {
    child: Child,
    host: String,
    token: String,
}

impl Served {
    fn new(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("open --no-browser {arguments}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let parts: Vec<&str> = address.split('/').collect();
        assert!(parts[2].starts_with("127.0.0.1:"), "{address}");
        Self { child, host: parts[2].into(), token: parts[3].into() }
    }

    /// The status and the body of the answer.
    fn send(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut socket, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        write!(socket, "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        socket.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn call(&self, call: Value) -> Value {
        let (start, host) = (format!("POST /{}/api", self.token), format!("Host: {}\r\n", self.host));
        serde_json::from_str(&self.send(&start, &host, &call.to_string()).1).unwrap()
    }

    /// A job's number, and its last progress.
    fn finish(&self, question: Value) -> (Value, Value) {
        let job = self.call(json!({ "call": "ask", "question": question }));
        let mut polls = std::iter::repeat_with(|| self.call(json!({ "call": "poll", "job": job, "seen": 0 })));
        let last = polls.find(|progress| progress["isDone"] != false).unwrap();
        (job, last)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn only_its_own_page_is_answered() {
    let folder = Folder::riot();
    let (served, second) = (Served::new(&folder, "."), Served::new(&folder, "."));
    let (page, host) = (format!("GET /{}/", served.token), format!("Host: {}\r\n", served.host));
    let status = |start: &str, headers: &str| served.send(start, headers, "").0;
    assert_eq!(status(&page, &host), 200);
    assert_eq!(status(&page, &format!("{host}Origin: http://{}\r\n", served.host)), 200);
    assert_eq!(status("GET /", &host), 403);
    assert_eq!(status(&format!("GET /{}/", second.token), &host), 403);
    assert_eq!(status(&page, "Host: elsewhere.test\r\n"), 403);
    assert_eq!(status(&page, ""), 403);
    assert_eq!(status(&page, &format!("{host}Origin: http://{}\r\n", second.host)), 403);
    assert_eq!(status(&page, &format!("{host}Origin: null\r\n")), 403);
    assert_eq!(status(&format!("{page}main.events"), &host), 404);
    assert_eq!(served.send(&format!("POST /{}/api", served.token), &host, "{").0, 400);
}

#[test]
fn it_reads_only_the_path_that_it_was_given() {
    let folder = Folder::riot();
    let served = Served::new(&folder, ".");
    for call in [json!({ "call": "list", "path": "." }), json!({ "call": "open", "path": ".", "example": false })] {
        assert!(served.call(call)["refusal"].as_str().unwrap().contains("only the path that it was given"));
    }
    let missing = folder.portent("open nowhere --no-browser");
    assert!(missing.status == Some(1) && missing.err.contains("cannot read nowhere"), "{}", missing.err);
}

#[test]
fn every_example_plays() {
    let served = Served::new(&Folder::with(&[]), "");
    for example in served.call(json!({ "call": "state" }))["examples"].as_array().unwrap() {
        served.call(json!({ "call": "open", "path": example["path"], "example": true }));
        let (_, last) = served.finish(json!({ "study": "odds", "sinceSave": false, "set": [], "campaigns": 5 }));
        assert_eq!(last["result"]["table"]["campaigns"], 5, "{example}: {}", last["error"]);
    }
}

#[test]
fn it_writes_what_tune_would_and_never_over_a_later_edit() {
    let script = r#"{ id = "e" eventRepetitionLimit = 1 mtth = { months = 9 } }"#;
    let [own, other] = [(); 2].map(|()| Folder::of(script, "start = 1900\nend = 1905\n[nations.A]"));
    let served = Served::new(&own, ".");
    let wish = json!({ "study": "tune", "wish": { "event": "e", "chance": 0.5 }, "set": [], "campaigns": 1 });
    let write = json!({ "call": "write", "job": served.finish(wish).0 });

    let edited = format!("// Mine.\n{script}");
    own.write("main.events", &edited);
    assert!(served.call(write.clone())["refusal"].is_string());
    assert_eq!(own.read("main.events"), edited);

    own.write("main.events", script);
    assert_eq!(served.call(write), Value::Null);
    other.portent("tune . --event e --chance 0.5 --write").text();
    assert!(own.read("main.events") != script && own.read("main.events") == other.read("main.events"));
}
