//! Gives a run the user's git settings without their credentials, and finds the project's remotes.

use std::{fmt::Write, path::Path};

use goalpost_support::Environment;

use super::{
    Everyday,
    secrets::{has_secret_pair, without_passwords},
};
use crate::{
    boundary::Permission,
    git::{Git, is_bare_repository, records},
    network::addresses_in,
    stop::Stop,
};

/// They sign in, sign, or run what is out of reach.
const GIT_SECTIONS_LEFT_OUT: [&str; 7] = [
    "credential",
    "include",
    "includeif",
    "gpg",
    "sendemail",
    "maintenance",
    "http",
];
const GIT_PATHS: [&str; 6] = [
    "core.excludesfile",
    "core.attributesfile",
    "core.hookspath",
    "commit.template",
    "init.templatedir",
    "http.sslcainfo",
];

/// As git reads them in the project, with all that they include.
pub fn lend(everyday: &mut Everyday, environment: &Environment, project: &Path, stop: &Stop) {
    let git = Git::at(if project.is_dir() {
        project
    } else {
        Path::new("/")
    })
    .with("HOME", &environment.home)
    .stopped_by(stop);
    let listing = git
        .feed(&["config", "--list", "--show-scope", "-z"], &[])
        .unwrap_or_default();
    let mut fields = records(&listing).map(String::from_utf8_lossy);
    let mut own = String::new();
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
        if key.starts_with("remote.") || key.starts_with("submodule.") {
            everyday.remotes.extend(addresses_in(value));
            show_if_repository(everyday, Path::new(value.trim_start_matches("file://")));
        }
        if scope != "global" {
            continue;
        }
        let is_path = GIT_PATHS.contains(&key);
        if is_path && !environment.home.starts_with(environment.expand_home(value)) {
            everyday
                .rules
                .show(&environment.expand_home(value), Permission::ReadOnly);
        }
        let section = key.split('.').next().unwrap_or_default();
        let has_secret =
            without_passwords(&setting) != setting || has_secret_pair(&format!("{key}={value}"));
        if (is_path || !GIT_SECTIONS_LEFT_OUT.contains(&section)) && !has_secret {
            own.push_str(&git_setting(key, value));
        }
    }
    everyday
        .rules
        .stand_in(&environment.home.join(".gitconfig"), own);
    // The key is out of reach, and a commit in the copy is never the one that is kept.
    for (name, value) in [
        ("COUNT", "2"),
        ("KEY_0", "commit.gpgsign"),
        ("VALUE_0", "false"),
        ("KEY_1", "tag.gpgsign"),
        ("VALUE_1", "false"),
    ] {
        everyday
            .variables
            .insert(format!("GIT_CONFIG_{name}"), value.to_owned());
    }
}

/// A remote on this machine can be fetched from. Its working files stay hidden.
fn show_if_repository(everyday: &mut Everyday, remote: &Path) {
    for folder in [remote.join(".git"), remote.to_owned()] {
        if folder.is_absolute() && is_bare_repository(&folder) {
            everyday.rules.show(&folder, Permission::ReadOnly);
        }
    }
}

fn git_setting(key: &str, value: &str) -> String {
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', r"\n")
        )
    };
    let (sections, name) = key.rsplit_once('.').unwrap_or_default();
    let mut text = match sections.split_once('.') {
        Some((section, below)) => format!("[{section} {}]\n", quoted(below)),
        None => format!("[{sections}]\n"),
    };
    let _ = writeln!(text, "{name} = {}", quoted(value));
    text
}
