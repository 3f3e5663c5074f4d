//! Who listens on which port or socket, as Linux tells it.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
};

const LISTENING: &str = "0A";
const ACCEPTS_CONNECTIONS: &str = "00010000";

/// The port and inode of each listener in the network of a process, given by its folder in `/proc`.
pub fn listeners(process: &Path) -> Vec<(u16, u64)> {
    let mut found = Vec::new();
    for table in ["net/tcp", "net/tcp6"] {
        let Ok(file) = File::open(process.join(table)) else {
            continue;
        };
        // Listeners come first, and the rest is slow to read.
        let lines = BufReader::with_capacity(2048, file).lines().skip(1);
        found.extend(lines.map_while(|line| listener_in(&line.ok()?)));
    }
    found
}

fn listener_in(line: &str) -> Option<(u16, u64)> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let port = u16::from_str_radix(fields.get(1)?.rsplit(':').next()?, 16).ok()?;
    let inode = fields.get(9)?.parse().ok()?;
    (fields[3] == LISTENING).then_some((port, inode))
}

/// The name and inode of each listening Unix socket. An abstract name begins with `@`.
pub fn socket_listeners() -> Vec<(String, u64)> {
    let table = fs::read("/proc/self/net/unix").unwrap_or_default();
    let listener_in = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let listener = ((*fields.get(7)?).to_owned(), fields[6].parse().ok()?);
        (fields[3] == ACCEPTS_CONNECTIONS).then_some(listener)
    };
    String::from_utf8_lossy(&table)
        .lines()
        .filter_map(listener_in)
        .collect()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{net::TcpListener, os::unix::net::UnixListener};

    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn listeners_are_found_with_their_inodes() {
        let folder = Folder::temporary();
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let _socket = UnixListener::bind(folder.at("socket")).unwrap();

        let expected = (
            port.local_addr().unwrap().port(),
            rustix::fs::fstat(&port).unwrap().st_ino,
        );
        assert!(listeners(Path::new("/proc/self")).contains(&expected));
        assert!(
            socket_listeners()
                .iter()
                .any(|(name, _)| Path::new(name) == folder.at("socket"))
        );
    }
}
