//! Copies a source's packages to where they can be looked at before they are installed.

use std::{collections::BTreeMap, path::PathBuf};

use goalpost_model::{Problem, phrase, preset::PackageSource};
use goalpost_support::{Result, text::file_name};
use tempfile::TempDir;

use crate::{
    package::{MANIFEST, Package},
    source::{self, Fetched},
};

const SEARCH_DEPTH: usize = 4;

pub struct Staged {
    /// None for an upload, which cannot be fetched again.
    pub source: Option<PackageSource>,
    pub packages: Vec<Package>,
    /// The folders that could not be copied, by name.
    pub skipped: BTreeMap<String, Problem>,
    _scratch: TempDir,
}

impl Staged {
    /// A package with an error must never take the place of one that works, nor hold up its siblings.
    pub fn installable(&self) -> Result<Vec<&Package>> {
        let packages = self.packages.iter();
        let sound: Vec<&Package> = packages
            .filter(|package| package.ensure_valid().is_ok())
            .collect();
        if sound.is_empty()
            && let Some(first) = self.packages.first()
        {
            let hint = phrase!("A package with an error cannot be installed.");
            first.ensure_valid().map_err(|problem| problem.hint(hint))?;
        }
        Ok(sound)
    }
}

pub fn stage(fetched: &Fetched, source: Option<PackageSource>, scratch: TempDir) -> Result<Staged> {
    let mut packages: Vec<Package> = Vec::new();
    let mut skipped = BTreeMap::new();
    for (number, folder) in package_folders(fetched).iter().enumerate() {
        let copy = scratch
            .path()
            .join(number.to_string())
            .join(file_name(folder));
        if let Err(problem) = source::copy_tree(folder, &copy, &fetched.root) {
            skipped.insert(file_name(folder), problem);
            continue;
        }
        let package = Package::from_folder(&copy);
        if packages.iter().all(|earlier| earlier.id != package.id) {
            packages.push(package);
        }
    }
    if packages.is_empty() {
        if let Some((_, problem)) = skipped.pop_first() {
            return Err(problem);
        }
        let message = phrase!("%{folder} has no manifest.json.", folder = fetched.source);
        return Err(Problem::bad_input("package-missing", message)
            .hint(phrase!("Give a package's folder or zip.")));
    }
    Ok(Staged {
        source,
        packages,
        skipped,
        _scratch: scratch,
    })
}

fn package_folders(fetched: &Fetched) -> Vec<PathBuf> {
    if fetched.folder.join(MANIFEST).is_file() {
        return vec![fetched.folder.clone()];
    }
    let mut folders = source::folders_holding(&fetched.folder, MANIFEST, SEARCH_DEPTH);
    // Other programs have files of that name too.
    folders.retain(|folder| Package::from_folder(folder).has_own_id);
    folders
}
