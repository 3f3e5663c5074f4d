//! Copies a source's packages to where they can be looked at before they are installed.

use std::path::PathBuf;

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
    _scratch: TempDir,
}

pub fn stage(fetched: &Fetched, source: Option<PackageSource>, scratch: TempDir) -> Result<Staged> {
    let mut packages: Vec<Package> = Vec::new();
    for (number, folder) in package_folders(fetched).iter().enumerate() {
        let copy = scratch
            .path()
            .join(number.to_string())
            .join(file_name(folder));
        source::copy_tree(folder, &copy, &fetched.root)?;
        let package = Package::from_folder(&copy);
        if packages.iter().all(|earlier| earlier.id != package.id) {
            packages.push(package);
        }
    }
    if packages.is_empty() {
        let message = phrase!("%{folder} has no manifest.json.", folder = fetched.source);
        return Err(Problem::bad_input("package-missing", message)
            .hint(phrase!("Give a package's folder or zip.")));
    }
    Ok(Staged {
        source,
        packages,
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
