//! Static files on a free loopback port.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::files::package;

/// Whole HTTP responses, by path.
type Responses = Mutex<BTreeMap<String, Vec<u8>>>;

/// It serves until the tests end.
pub struct Site {
    pub url: String,
    responses: Arc<Responses>,
}

/// A catalog's entry for a package.
pub struct Listing {
    id: &'static str,
    version: &'static str,
    archive: Vec<u8>,
    pub sha256: String,
}

impl Listing {
    pub fn of(id: &'static str, version: &'static str) -> Self {
        let archive = package(id, version).zip();
        let sha256 = hex::encode(Sha256::digest(&archive));
        Self {
            id,
            version,
            archive,
            sha256,
        }
    }
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            responses: Arc::default(),
        };
        let responses = Arc::clone(&site.responses);
        thread::spawn(move || {
            for connection in listener.incoming() {
                // A client may hang up once it has seen enough.
                answer(&connection.unwrap(), &responses).ok();
            }
        });
        site
    }

    /// Returns the file's address.
    pub fn serve(&self, path: &str, content: &[u8]) -> String {
        self.respond_with(path, response("200 OK", content))
    }

    /// Announces the whole file, and hangs up after half of it.
    pub fn serve_cut_off(&self, path: &str, content: &[u8]) -> String {
        let mut cut = response("200 OK", content);
        cut.truncate(cut.len() - content.len() / 2);
        self.respond_with(path, cut)
    }

    /// Serves a catalog, in place of any earlier one, and returns its address.
    pub fn catalog(&self, listing: &Listing) -> String {
        let package_url = format!("packages/{}-{}.zip", listing.id, listing.version);
        self.serve(&format!("/catalog/{package_url}"), &listing.archive);
        let task = json!({
            "taskId": listing.id,
            "version": listing.version,
            "name": { "en-US": listing.id },
            "summary": { "en-US": "" },
            "packageUrl": package_url,
            "integrity": { "sha256": listing.sha256 },
        });
        let index = json!({ "tasks": [task] });
        self.serve("/catalog/index.json", index.to_string().as_bytes());
        format!("{}/catalog", self.url)
    }

    fn respond_with(&self, path: &str, bytes: Vec<u8>) -> String {
        self.responses
            .lock()
            .unwrap()
            .insert(path.to_owned(), bytes);
        format!("{}{path}", self.url)
    }
}

fn response(status: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn answer(mut connection: &TcpStream, responses: &Responses) -> io::Result<()> {
    let mut lines = BufReader::new(connection).lines();
    let Some(request_line) = lines.next() else {
        return Ok(());
    };
    let request_line = request_line?;
    // Closing with headers unread would reset the connection.
    for header in lines {
        if header?.is_empty() {
            break;
        }
    }
    let path = request_line.split(' ').nth(1).unwrap_or_default();
    match responses.lock().unwrap().get(path) {
        Some(bytes) => connection.write_all(bytes),
        None => connection.write_all(&response("404 Not Found", b"")),
    }
}
