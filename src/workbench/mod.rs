//! The page, served live on this computer alone: what `portent open` runs.
//!
//! The page keeps all that its reader has chosen, and sends it with each question. A question becomes a job, which plays
//! on threads of its own while the page polls for its result so far.

mod api;
mod guard;
mod jobs;
mod numbers;
mod project;
mod questions;
mod start;
mod watch;

use std::io::{self, Read, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use tiny_http::{Header, Method, Request, Response, Server};

use crate::Options;
use crate::report::html::live_page;
use crate::source::{Diagnostic, Error};
use api::Api;
use guard::Guard;

/// No question that the page asks comes near it.
const MAX_BODY_BYTES: usize = 1 << 20;

const HEADERS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
];

/// What a workbench starts with.
#[derive(Clone, Debug)]
pub struct Setup {
    /// How each scenario is read. The page adds its own what-ifs, questions and nation.
    pub options: Options,
    /// How many campaigns a study plays, until the page asks for another number.
    pub campaigns: u64,
    /// For each study; 0 means one for each core.
    pub threads: usize,
}

/// A server that is listening on a free port of the loopback address.
pub struct Workbench {
    server: Server,
    guard: Guard,
    api: Api,
}

impl Workbench {
    /// With no path, the page offers the examples and lets its reader pick a folder. With one, it can read no other.
    pub fn bind(path: Option<&Path>, setup: Setup) -> Result<Self, Error> {
        let api = Api::new(path, setup)?;
        let server = Server::http((Ipv4Addr::LOCALHOST, 0)).map_err(|error| {
            Diagnostic::error("serve", format!("cannot listen on {}: {error}", Ipv4Addr::LOCALHOST))
        })?;
        Ok(Self { guard: Guard::new(server.server_addr().to_string()), server, api })
    }

    /// The page's address. Whoever has it, on this computer, can use the workbench.
    pub fn address(&self) -> String {
        self.guard.address()
    }

    /// Answers requests until the process ends.
    pub fn serve(self) {
        let shared = Arc::new(self);
        // The mod loads while the browser starts.
        let early = shared.clone();
        std::thread::spawn(move || early.api.preload());
        for request in shared.server.incoming_requests() {
            let own = shared.clone();
            // A browser that has gone away is no reason to stop.
            std::thread::spawn(move || own.answer(request).ok());
        }
    }

    fn answer(&self, mut request: Request) -> io::Result<()> {
        let refusal = |status: u16, reason: &str| (status, "text/plain; charset=utf-8", format!("{reason}\n"));
        let (status, kind, body) = match (self.guard.admit(&request), request.method()) {
            (Err(reason), _) => refusal(403, reason),
            (Ok(""), Method::Get) => (200, "text/html; charset=utf-8", live_page()),
            (Ok("api"), Method::Post) if request.body_length().is_none_or(|length| length > MAX_BODY_BYTES) => {
                refusal(413, "A question has to state its length, which is at most 1 MiB.")
            }
            (Ok("api"), Method::Post) => {
                let mut body = Vec::new();
                request.as_reader().take(MAX_BODY_BYTES as u64).read_to_end(&mut body)?;
                match serde_json::from_slice(&body) {
                    Ok(call) => (200, "application/json", self.api.answer(call)),
                    Err(error) => refusal(400, &format!("That is no question of the page's: {error}.")),
                }
            }
            _ => refusal(404, "There is nothing here."),
        };
        let mut response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
        let headers = HEADERS.into_iter().chain([("Content-Type", kind)]);
        headers.flat_map(|(name, value)| Header::from_bytes(name, value)).for_each(|it| response.add_header(it));
        // In one write, as a second small one would wait 40 ms for the first to be acknowledged.
        let mut bytes = Vec::new();
        response.raw_print(&mut bytes, request.http_version().clone(), &[], *request.method() == Method::Head, None)?;
        let mut socket = request.into_writer();
        socket.write_all(&bytes).and_then(|()| socket.flush())
    }
}
