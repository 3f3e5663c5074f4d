//! The boundary on macOS. Like Landlock's it mounts nothing, and the run shares the user's port numbers.

use std::path::{Path, PathBuf};

use super::{THIS_PROGRAM, layer::Layer};
use crate::{
    boundary::{Permission, Policy},
    network::Reach,
    program::Program,
};

const PROGRAM: &str = "/usr/bin/sandbox-exec";
/// A later rule beats an earlier one.
const CLOSED_SYSTEM: &str = concat!(
    "(version 1)(allow default)",
    "(deny file-read-data file-write*)",
    r#"(allow file-read-data (literal "/"))"#,
    r#"(allow file-read-data file-write* (subpath "/dev"))"#,
    "(deny signal)(allow signal (target same-sandbox))",
    "(deny appleevent-send)(deny lsopen)",
    r#"(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))"#,
);

pub fn trial_words() -> Vec<String> {
    [
        PROGRAM,
        "-p",
        "(version 1)(allow default)",
        "/bin/sh",
        "-c",
        ":",
    ]
    .map(str::to_owned)
    .into()
}

/// The ports on which the user listens now.
pub fn users_ports() -> Vec<u16> {
    let listing = Program::new(["/usr/sbin/netstat", "-an", "-p", "tcp"]);
    let output = listing.output(&[], std::time::Duration::from_secs(5), 1024 * 1024);
    ports_in(&output.map(|output| output.text()).unwrap_or_default())
}

fn ports_in(listing: &str) -> Vec<u16> {
    let listening = listing
        .lines()
        .filter(|line| line.trim_end().ends_with("LISTEN"));
    listening
        .filter_map(|line| {
            line.split_whitespace()
                .nth(3)?
                .rsplit('.')
                .next()?
                .parse()
                .ok()
        })
        .collect()
}

/// The words that come before those of `init`.
pub fn prefix(policy: &Policy, layer: &Layer, users_ports: &[u16]) -> Vec<String> {
    let mut words = vec![PROGRAM.to_owned()];
    let mut profile = vec![CLOSED_SYSTEM.to_owned()];
    let mut add = |path: &Path, actions: &[&str]| {
        // As a parameter, no path is read as part of the profile.
        let name = format!("P{}", words.len() / 2);
        words.extend(["-D".to_owned(), format!("{name}={}", path.display())]);
        profile.extend(
            actions
                .iter()
                .map(|action| format!(r#"({action} (subpath (param "{name}")))"#)),
        );
    };
    let reading = ["allow file-read-data network-outbound", "deny file-write*"];
    let writing = ["allow file-read-data file-write* network-outbound"];
    let mut own_places: Vec<PathBuf> = Vec::new();
    for (path, permission) in policy.rules.to_enforce() {
        match permission {
            Permission::Writable | Permission::Device => add(path, &writing),
            Permission::Hidden | Permission::Fresh => {
                add(path, &["deny file-read-data file-write* network-outbound"]);
            }
            _ => add(path, &reading),
        }
        if matches!(permission, Permission::Fresh | Permission::Cache) {
            own_places.push(layer.place_of(path));
        }
    }
    add(&THIS_PROGRAM, &reading);
    for database in &policy.agent.databases {
        for ending in ["", "-wal", "-shm", "-journal"] {
            own_places.push(format!("{}{ending}", database.display()).into());
        }
    }
    for place in own_places {
        add(&place, &writing);
    }
    for port in users_ports {
        if !policy.network.allowed.contains(&Reach::Port(*port)) {
            profile.push(format!(
                r#"(deny network-outbound (remote ip "localhost:{port}"))"#
            ));
        }
    }
    words.extend(["-p".to_owned(), profile.concat()]);
    words
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;
    use crate::boundary::Rules;

    fn words_for(rules: &[(&str, Permission)], scratch: &Folder) -> Vec<String> {
        let mut policy = Policy {
            rules: Rules::of(rules),
            ..Policy::default()
        };
        policy.network.allowed.push(Reach::Port(5432));
        let listing = "tcp4 0 0 127.0.0.1.3000 *.* LISTEN\ntcp6 0 0 *.5432 *.* LISTEN\ntcp4 0 0 10.0.0.2.50000 10.0.0.1.443 ESTABLISHED";
        prefix(
            &policy,
            &Layer::open(&policy, scratch.path()).unwrap(),
            &ports_in(listing),
        )
    }

    #[test]
    fn the_home_and_the_users_ports_are_closed_and_the_runs_own_are_open() {
        let scratch = Folder::temporary();
        let rules = [
            ("/Users/a", Permission::Fresh),
            ("/Users/a/.nvm", Permission::Private),
        ];

        let text = words_for(&rules, &scratch).join(" ");

        let own_home = format!("{}/layer/Users/a", scratch.path_text());
        for (number, path, action) in [
            (
                0,
                "/Users/a",
                "deny file-read-data file-write* network-outbound",
            ),
            (1, "/Users/a/.nvm", "allow file-read-data network-outbound"),
            (
                3,
                &own_home,
                "allow file-read-data file-write* network-outbound",
            ),
        ] {
            assert!(text.contains(&format!("-D P{number}={path} ")), "{text}");
            assert!(
                text.contains(&format!(r#"({action} (subpath (param "P{number}")))"#)),
                "{text}"
            );
        }
        assert!(text.contains("(deny network-outbound)"));
        assert!(
            text.ends_with(r#"(deny network-outbound (remote ip "localhost:3000"))"#),
            "{text}"
        );
    }

    #[test]
    fn a_path_never_becomes_part_of_the_profile() {
        let words = words_for(
            &[(r#"/tea") (allow"#, Permission::Writable)],
            &Folder::temporary(),
        );
        assert_eq!(words[1..3], ["-D", r#"P0=/tea") (allow"#]);
        assert!(!words.last().unwrap().contains("/tea"));
    }
}
