//! An address that takes notifications, on a free loopback port.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, Ordering},
    },
    thread,
};

use crate::harness::wait_until;

#[derive(Clone, Debug)]
pub struct Post {
    /// In lower case.
    pub head: String,
    pub body: String,
    pub answered: u16,
}

pub struct Listener {
    pub url: String,
    status: Arc<AtomicU16>,
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Listener {
    pub fn start() -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self {
            url: format!("http://{}/secret-topic", socket.local_addr().unwrap()),
            status: Arc::new(AtomicU16::new(200)),
            posts: Arc::default(),
        };
        let (status, posts) = (Arc::clone(&listener.status), Arc::clone(&listener.posts));
        thread::spawn(move || {
            for mut stream in socket.incoming().flatten() {
                let answered = status.load(Ordering::SeqCst);
                posts.lock().unwrap().push(read_post(&stream, answered));
                let _ = write!(
                    stream,
                    "HTTP/1.1 {answered} \r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
                );
            }
        });
        listener
    }

    pub fn answer_with(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    /// For config.toml.
    pub fn table(&self, format: &str) -> String {
        format!("[[notify]]\nurl = '{}'\nformat = '{format}'\n", self.url)
    }

    pub fn posts(&self, answered: u16) -> Vec<Post> {
        let mut posts = self.posts.lock().unwrap().clone();
        posts.retain(|post| post.answered == answered);
        posts
    }

    /// Those that it has accepted, once there are so many.
    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<Post> {
        wait_until("word arrives", || self.posts(200).len() >= count);
        self.posts(200)
    }
}

fn read_post(stream: &TcpStream, answered: u16) -> Post {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let head = lines.join("\n").to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut body);
    Post {
        head,
        body,
        answered,
    }
}
