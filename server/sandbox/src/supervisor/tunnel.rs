//! Joins stdin and stdout to a host through the run's proxy. It is ssh's `ProxyCommand`.

use std::{
    env,
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    thread,
};

use crate::network::read_head;

pub fn run(host: &str, port: &str) -> io::Result<u8> {
    let proxy = env::var("HTTPS_PROXY").map_err(io::Error::other)?;
    let mut stream = TcpStream::connect(proxy.trim_start_matches("http://"))?;
    stream.write_all(format!("CONNECT {host}:{port} HTTP/1.1\r\n\r\n").as_bytes())?;
    let head = String::from_utf8_lossy(&read_head(&stream)?).into_owned();
    if !head.starts_with("HTTP/1.1 200") {
        return Err(io::Error::other(head.lines().next().unwrap_or_default()));
    }
    let mut outgoing = stream.try_clone()?;
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut outgoing);
        outgoing.shutdown(Shutdown::Write)
    });
    // Stdout would hold back what ends in no newline.
    let (mut stdout, mut buffer) = (io::stdout(), [0; 16384]);
    while let count @ 1.. = stream.read(&mut buffer)? {
        stdout.write_all(&buffer[..count])?;
        stdout.flush()?;
    }
    Ok(0)
}
