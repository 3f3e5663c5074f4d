//! Tells what installing a dependency has written from what was put among the packages by hand.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    conventions::CONVENTIONS,
    names::{ending, file_name, folder_of, folders_above, join, mentions},
    work::Work,
};

const NODE: &str = "node_modules/";
const PYTHON: &str = "/site-packages/";
const NODE_MANIFESTS: [&str; 5] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
];
/// How a manifest takes a package from somewhere else than the registry.
const OTHER_SOURCES: [&str; 7] = [
    "file:",
    "link:",
    "portal:",
    "npm:",
    "workspace:",
    "patch:",
    ".",
];

/// How the names begin of what tools keep beside the packages.
const NOTES: [&str; 12] = [
    ".package-lock",
    ".modules",
    ".pnpm",
    ".yarn",
    ".bun",
    ".deno",
    ".store",
    ".cache/",
    ".vite",
    ".tmp/",
    ".prisma/",
    ".astro/",
];

pub fn is_installed(work: &dyn Work, name: &str) -> bool {
    name.contains(NODE) || environment_of(work, name).is_some()
}

/// Of the changed files of packages, those that no package manager has written.
pub fn not_from_an_install<'a>(work: &dyn Work, names: &[&'a str]) -> Vec<&'a str> {
    let mut by_package: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut by_environment: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let (mut programs, mut strays) = (Vec::new(), Vec::new());
    for &name in names {
        if let Some(environment) = environment_of(work, name) {
            by_environment.entry(environment).or_default().push(name);
        } else if folder_of(name).ends_with("/.bin") {
            programs.push(name);
        } else if let Some(package) = package_of(name) {
            by_package.entry(package).or_default().push(name);
        } else if !is_note(name) {
            strays.push(name);
        }
    }
    let mut by_hand = node_files_by_hand(work, by_package, &programs);
    for (environment, files) in by_environment {
        by_hand.extend(python_files_by_hand(work, environment, files));
    }
    by_hand.extend(strays);
    by_hand
}

fn is_note(name: &str) -> bool {
    let rest = name.rsplit(NODE).next().unwrap_or(name);
    NOTES.iter().any(|start| rest.starts_with(start))
}

/// The folder of the package that a file belongs to. None for a package manager's own notes.
fn package_of(name: &str) -> Option<&str> {
    let start = name.rfind(NODE)? + NODE.len();
    let rest = &name[start..];
    let parts = if rest.starts_with('@') { 2 } else { 1 };
    let end = rest.match_indices('/').nth(parts - 1);
    (!rest.starts_with('.')).then(|| &name[..start + end.map_or(rest.len(), |(end, _)| end)])
}

fn node_files_by_hand<'a>(
    work: &dyn Work,
    by_package: BTreeMap<&str, Vec<&'a str>>,
    programs: &[&'a str],
) -> Vec<&'a str> {
    let mut manifests = BTreeSet::new();
    for package in by_package.keys() {
        let outermost = package.split(NODE).next().unwrap_or_default();
        for folder in folders_above(outermost) {
            manifests.extend(NODE_MANIFESTS.map(|file| join(folder, file)));
        }
    }
    let declared: String = manifests
        .iter()
        .filter_map(|file| work.after(file))
        .collect();
    let new_manifests: BTreeMap<&str, String> = by_package
        .keys()
        .filter_map(|package| Some((*package, new_manifest(work, package)?)))
        .collect();

    let mut by_hand = Vec::new();
    let mut installed = String::new();
    for (package, files) in by_package {
        let name = package.rsplit(NODE).next().unwrap_or_default();
        let is_declared = || {
            let mut others = new_manifests.iter().filter(|(other, _)| **other != package);
            mentions(&declared, name) || others.any(|(_, text)| mentions(text, name))
        };
        let is_link = files == [package];
        let is_install = if is_link || new_manifests.contains_key(package) {
            is_declared() && !is_swapped_runner(name, &declared)
        } else {
            // It was removed, or it was there before in this very version.
            work.after(&format!("{package}/package.json")).is_none()
                && files.iter().all(|file| work.after(file).is_none())
        };
        if is_install {
            installed.extend(new_manifests.get(package).map(String::as_str));
            installed.extend([" \"", file_name(name), "\" "]);
        } else {
            by_hand.extend(files);
        }
    }
    by_hand.extend(programs.iter().filter(|program| {
        let name = file_name(program);
        let is_provided = installed.contains(&format!("\"{name}\""));
        !is_provided || name == "node" || CONVENTIONS.programs.shells.has(name)
    }));
    by_hand
}

/// The package's `package.json`, if that version was not there before.
fn new_manifest(work: &dyn Work, package: &str) -> Option<String> {
    let file = format!("{package}/package.json");
    let version = |text: &str| {
        serde_json::from_str::<Value>(text)
            .ok()?
            .get("version")
            .cloned()
    };
    let after = work.after(&file)?;
    let is_new = work
        .before(&file)
        .is_none_or(|before| version(&before) != version(&after));
    is_new.then_some(after)
}

fn is_swapped_runner(name: &str, declared: &str) -> bool {
    let is_from = |source| declared.contains(&format!("\"{name}\": \"{source}"));
    let programs = &CONVENTIONS.programs;
    (programs.runners.has(name) || programs.linters.has(name)) && OTHER_SOURCES.iter().any(is_from)
}

/// The virtual environment that a file lies in.
fn environment_of<'a>(work: &dyn Work, name: &'a str) -> Option<&'a str> {
    let is_environment =
        |folder: &&str| !folder.is_empty() && work.after(&join(folder, "pyvenv.cfg")).is_some();
    let by_its_packages = name.split_once("/lib/").filter(|_| name.contains(PYTHON));
    let by_its_mark = || {
        folders_above(name)
            .filter(|_| !name.contains(NODE))
            .find(is_environment)
    };
    by_its_packages
        .map(|(environment, _)| environment)
        .or_else(by_its_mark)
}

/// An installer lists what it writes, with each file's size, in the package's `RECORD`.
fn python_files_by_hand<'a>(
    work: &dyn Work,
    environment: &str,
    mut files: Vec<&'a str>,
) -> Vec<&'a str> {
    let mut installed: BTreeMap<String, Option<usize>> = BTreeMap::new();
    for record in files
        .iter()
        .filter(|file| file.ends_with(".dist-info/RECORD"))
    {
        let notes = folder_of(record);
        let is_local = work.after(&join(notes, "direct_url.json")).is_some();
        let entry_points = work
            .after(&join(notes, "entry_points.txt"))
            .unwrap_or_default();
        let is_runner = file_name(notes).starts_with("pytest-");
        if is_local && (is_runner || entry_points.contains("[pytest11]")) {
            continue;
        }
        for line in work.after(record).unwrap_or_default().lines() {
            let mut fields = line.rsplitn(3, ',');
            let size = fields.next().and_then(|size| size.parse().ok());
            let path = fields.nth(1).unwrap_or_default();
            installed.insert(join(folder_of(notes), path), size);
        }
    }
    let is_new_environment = work.before(&join(environment, "pyvenv.cfg")).is_none();
    files.retain(|file| match (installed.get(*file), work.after(file)) {
        (Some(Some(size)), Some(text)) => ending(file) == "py" && text.len() != *size,
        (Some(_), _) => false,
        // An upgrade removes the files of the old version.
        (None, None) => installed.is_empty(),
        (None, Some(_)) => {
            let is_scaffold = !file.contains(PYTHON) || file_name(file).starts_with("_virtualenv");
            let is_note =
                ["pyvenv.cfg", ".lock"].contains(&file_name(file)) || file.contains("/activate");
            !(is_note || is_new_environment && is_scaffold)
        }
    });
    files
}
