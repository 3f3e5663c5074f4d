//! Finds the files with credentials that a copy takes along, such as `.env`.

use std::path::{Path, PathBuf};

use goalpost_sandbox::{
    Stop,
    contents::secrets::{holds_credentials, is_secret_file_name},
};
use goalpost_support::text::{self, file_name};
use walkdir::WalkDir;

use crate::{
    generated::is_generated, git_folders::users_git, scope::Scope, snapshot::ignored_paths,
};

/// They count also where git does not ignore them.
const USUAL: [&str; 3] = [".env", ".env.local", ".envrc"];
const SETTINGS_ENDINGS: [&str; 13] = [
    "json",
    "yml",
    "yaml",
    "toml",
    "ini",
    "conf",
    "cfg",
    "properties",
    "pem",
    "local",
    "vars",
    "txt",
    "sh",
];
const LARGEST_BYTES: u64 = 128 * 1024;
/// Of each ignored folder. A large one holds data, not settings.
const MOST_ENTRIES: usize = 200;
const MOST_ENTRIES_NEAR_TOP: usize = 5000;

pub fn secret_files(scope: &Scope, stop: &Stop) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in scope.folders.keys() {
        let ignored = ignored_paths(&users_git(folder, stop));
        let is_telling = |file: &PathBuf| match file_name(file) {
            // Without git, nothing says which files are private.
            name if ignored.is_err() => is_secret_file_name(&name),
            name => USUAL.contains(&name.as_str()),
        };
        let entries = WalkDir::new(folder).max_depth(3).into_iter();
        let near_top = entries.filter_entry(|entry| {
            let is_folder = entry.depth() > 0 && entry.file_type().is_dir();
            !is_folder || !(entry.file_name() == ".git" || is_generated(entry.path()))
        });
        let named: Vec<PathBuf> = near_top
            .flatten()
            .take(MOST_ENTRIES_NEAR_TOP)
            .map(walkdir::DirEntry::into_path)
            .chain(USUAL.map(|name| folder.join(name)))
            .filter(is_telling)
            .collect();
        let ignored = ignored.into_iter().flatten();
        let tops = ignored.map(|name| folder.join(name)).chain(named);
        for top in tops.filter(|top| !top.is_dir() || !is_generated(top)) {
            let entries = WalkDir::new(top)
                .max_depth(3)
                .into_iter()
                .flatten()
                .take(MOST_ENTRIES);
            found.extend(
                entries
                    .map(walkdir::DirEntry::into_path)
                    .filter(|file| is_secret(file)),
            );
        }
    }
    found.sort();
    found.dedup();
    found
}

fn is_secret(file: &Path) -> bool {
    let name = file_name(file);
    let is_settings = file
        .extension()
        .is_none_or(|ending| SETTINGS_ENDINGS.iter().any(|one| ending == *one))
        || name.to_lowercase().contains("settings")
        || name.contains("config");
    let is_small = file
        .metadata()
        .is_ok_and(|found| found.is_file() && found.len() <= LARGEST_BYTES);
    if !is_small || name.contains("lock") || !(is_settings || is_secret_file_name(&name)) {
        return false;
    }
    // Such a file is nothing but its key.
    let is_key = [
        ".key",
        ".p12",
        ".pfx",
        ".keystore",
        ".pgpass",
        ".netrc",
        "token",
    ]
    .iter()
    .any(|ending| name.ends_with(ending));
    is_key || text::read(file).is_ok_and(|text| holds_credentials(&text))
}

#[cfg(test)]
mod tests {
    use goalpost_model::scope::Access;
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn only_ignored_files_with_credentials_count() {
        let root = Folder::temporary();
        let ignored = ".env*\nlocal/\nnode_modules/\n*.log\n";
        let shop = root.repository(
            "shop",
            &[
                (".gitignore", ignored),
                ("fixture.json", r#"{"password": "tracked"}"#),
            ],
        );
        shop.write(".env", "PORT=3000\n");
        shop.write("api/.env.production", "\u{feff}STRIPE_KEY=abc\r\n");
        shop.write("local/unlisted.yml", "db:\n  password: abc\n");
        shop.write("node_modules/a/config.json", r#"{"token": "sample"}"#);
        shop.write("debug.log", "token=abc");
        let scope = Scope {
            project: shop.path().into(),
            folders: [(shop.path().into(), Access::Write)].into(),
        };

        assert_eq!(
            secret_files(&scope, &Stop::default()),
            [
                shop.at("api/.env.production"),
                shop.at("local/unlisted.yml")
            ]
        );
    }

    #[test]
    fn without_git_a_file_counts_by_its_name() {
        let shop = Folder::temporary();
        shop.write("api/.env.production", "STRIPE_KEY=abc");
        shop.write("package.json", r#"{"jsonwebtoken": "9"}"#);
        let scope = Scope {
            project: shop.path().into(),
            folders: [(shop.path().into(), Access::Write)].into(),
        };

        assert_eq!(
            secret_files(&scope, &Stop::default()),
            [shop.at("api/.env.production")]
        );
    }
}
