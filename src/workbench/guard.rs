//! Keeps out other users of this computer, and other sites that the browser has open.

use tiny_http::Request;

pub struct Guard {
    /// The address and the port.
    host: String,
    token: String,
}

impl Guard {
    pub fn new(host: String) -> Self {
        Self { host, token: format!("{:032x}", rand::random::<u128>()) }
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    /// The part of a request's path after the token, or why it is refused.
    pub fn admit<'r>(&self, request: &'r Request) -> Result<&'r str, &'static str> {
        let values = |name: &'static str| {
            request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        // A site can point a name of its own at this address, but cannot hide that name.
        if !values("Host").eq([self.host.as_str()]) {
            return Err("portent answers only at the address that it printed.");
        }
        if values("Origin").any(|origin| origin.strip_prefix("http://") != Some(&self.host)) {
            return Err("portent answers only its own page.");
        }
        let (token, rest) = request.url().strip_prefix('/').and_then(|path| path.split_once('/')).unwrap_or_default();
        // Hashes are compared in constant time.
        match blake3::hash(token.as_bytes()) == blake3::hash(self.token.as_bytes()) {
            true => Ok(rest),
            false => Err("This address lacks the token. Use the whole of the one that `portent open` printed."),
        }
    }
}
