//! Tells a check that the boundary breaks from one that fails because the work is yet to be done.

use std::{collections::BTreeMap, path::Path};

use goalpost_model::allowance::AllowKind;
use goalpost_sandbox::{git::Git, network::Reach};
use goalpost_support::text;

use crate::run::{Cure, Denied};

/// Those of the usual databases and queues.
const SERVICE_PORTS: [u16; 9] = [5432, 3306, 6379, 27017, 5672, 9092, 9200, 11211, 1433];
/// In lower case.
const SIGNS_OF_SERVER: [&str; 11] = [
    "listen(",
    "listenandserve",
    "bind(",
    "server(",
    "webserver",
    "start-server",
    "wait-on",
    "spawn(",
    "popen(",
    "--port",
    ".run(",
];

/// To allow a port that the check serves itself would let the user's server answer for the run's.
/// `project` is the user's own folder.
pub fn sort_out_own_ports(
    denied: &mut Vec<Denied>,
    command: &str,
    project: &Path,
    has_own_ports: bool,
) {
    let mut is_own = BTreeMap::new();
    for one in denied
        .iter_mut()
        .filter(|one| one.subject.kind == AllowKind::Reach)
    {
        if let Ok(Reach::Port(port)) = one.subject.what.parse()
            && *is_own
                .entry(port)
                .or_insert_with(|| starts_own_server(port, command, project))
        {
            one.cure = Cure::FreePort;
        }
    }
    denied.retain(|one| one.cure != Cure::FreePort || !has_own_ports);
}

/// Then the user merely runs the same server, and the check failed because its own did not start.
fn starts_own_server(port: u16, command: &str, project: &Path) -> bool {
    if SERVICE_PORTS.contains(&port) {
        return false;
    }
    let read = |name: &Path| {
        text::read(&project.join(name))
            .unwrap_or_default()
            .to_lowercase()
    };
    let words = command.split(|c: char| c.is_whitespace() || ";&|\"'".contains(c));
    let scripts = words
        .map(Path::new)
        .filter(|word| word.is_relative() && project.join(word).is_file());
    let naming_port = Git::at(project)
        .paths(&["grep", "--untracked", "-lIzw", &port.to_string()])
        .unwrap_or_default();
    let files = scripts
        .map(read)
        .chain(naming_port.iter().take(50).map(|name| read(name)));
    files.chain([command.to_lowercase()]).any(|text| {
        let goes_to_background = text
            .replace("&&", "")
            .lines()
            .any(|line| line.ends_with('&') || line.contains("& "));
        goes_to_background || SIGNS_OF_SERVER.iter().any(|sign| text.contains(sign))
    })
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_port_blocks_unless_the_project_serves_it_itself() {
        let root = Folder::temporary();
        let shop = root.repository(
            "shop",
            &[
                ("server.js", "db(5432); app.listen(3000)"),
                ("check.sh", "node server.js &\r\ncurl localhost:$PORT"),
                ("client.js", "fetch('http://localhost:4000')"),
            ],
        );
        for (port, command, is_own) in [
            (3000, "npm test", true),
            (4000, "sh check.sh", true),
            (4000, "serve & curl localhost:4000", true),
            (4000, "make && node client.js 2>&1", false),
            (5432, "sh check.sh", false),
        ] {
            assert_eq!(
                starts_own_server(port, command, shop.path()),
                is_own,
                "{port} {command}"
            );
        }
    }
}
