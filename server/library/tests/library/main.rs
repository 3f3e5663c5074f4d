//! The engine through its public face. Runs on real agents are tested in `end2end`.

mod loading;
mod published_files;
mod rendering;
mod storage;

use std::{fs, path::Path, sync::Arc};

use goalpost_engine::{Engine, Home, Options, package::Package};
use goalpost_model::Locale;
use tempfile::TempDir;

/// A short-form package with these files, and a manifest unless they have one.
fn package_folder<C: AsRef<[u8]>>(files: &[(&str, C)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("manifest.json"),
        r#"{"taskPresetId": "tea"}"#,
    )
    .unwrap();
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

/// Each diagnostic as `code file:line`.
fn findings(package: &Package) -> Vec<String> {
    package
        .diagnostics(Locale::English)
        .iter()
        .map(|found| format!("{} {}:{}", found.code, found.file, found.line))
        .collect()
}

fn engine(home: &Path, packages: &[&Path]) -> Arc<Engine> {
    let preset_folders = packages.iter().map(|&folder| folder.to_owned()).collect();
    Engine::open(Options {
        home: Home::at(home).unwrap(),
        preset_folders,
        watchdog: Vec::new(),
    })
    .unwrap()
}
