//! Finds packages in the binary and on disk, and loads them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use fs_err as fs;
use goalpost_model::{Problem, phrase, preset::Origin};
use goalpost_support::Result;
use include_dir::{Dir, include_dir};

use super::team::{Receipt, TrustStore};
use crate::{
    package::{Files, MANIFEST, Package},
    source,
};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../presets");

#[derive(Clone)]
pub struct Entry {
    pub origin: Origin,
    pub package: Arc<Package>,
    /// For a team's preset.
    pub receipt: Option<Receipt>,
}

impl Entry {
    /// A team's preset is out of use once its project has another.
    pub fn is_current(&self) -> bool {
        self.receipt.as_ref().is_none_or(Receipt::still_holds)
    }
}

/// By id.
pub type Entries = BTreeMap<String, Entry>;

/// For one id, an installed package beats a bundled one, and one from `extra` beats both.
pub fn load_all(installed: &Path, extra: &[PathBuf]) -> Entries {
    let mut entries = Entries::new();
    for folder in BUNDLED.dirs() {
        add(
            &mut entries,
            Origin::Bundled,
            Package::load(Files::Embedded(folder)),
        );
    }
    for folder in packages_in(installed) {
        add(
            &mut entries,
            Origin::Installed,
            Package::from_folder(&folder),
        );
    }
    for folder in extra.iter().flat_map(|folder| packages_in(folder)) {
        add(&mut entries, Origin::Folder, Package::from_folder(&folder));
    }
    for (receipt, copy) in TrustStore::beside(installed).all() {
        let mut package = Package::from_folder(&copy);
        package.id.clone_from(&receipt.id);
        if entries.contains_key(&package.id) {
            package.id = format!("{}-{}", receipt.id, receipt.key());
        }
        let entry = Entry {
            origin: Origin::Project,
            package: Arc::new(package),
            receipt: Some(receipt),
        };
        entries.insert(entry.package.id.clone(), entry);
    }
    entries
}

fn add(entries: &mut Entries, origin: Origin, mut package: Package) {
    // A broken package that only borrows its folder's name must not hide a sound one.
    while !package.has_own_id && entries.contains_key(&package.id) {
        package.id.push('_');
    }
    let id = package.id.clone();
    let package = Arc::new(package);
    entries.insert(
        id,
        Entry {
            origin,
            package,
            receipt: None,
        },
    );
}

/// The folder if it is a package, else the packages in it.
pub fn packages_in(folder: &Path) -> Vec<PathBuf> {
    if folder.join(MANIFEST).is_file() {
        return vec![folder.to_owned()];
    }
    source::folders_holding(folder, MANIFEST, 1)
}

/// Loads a package that is given as a folder, a manifest or a zip.
pub fn load_path(path: &Path) -> Result<Package> {
    if !path.exists() {
        return Err(missing_folder(path).hint(phrase!("Give a package's folder or zip.")));
    }
    if path.is_dir() {
        return Ok(Package::from_folder(path));
    }
    if path.ends_with(MANIFEST) {
        let manifest = fs::canonicalize(path)?;
        return Ok(Package::from_folder(manifest.parent().unwrap_or(&manifest)));
    }
    let scratch = tempfile::tempdir()?;
    Ok(match source::unpack(path, scratch.path()) {
        Ok(folder) => Package::from_folder(&folder),
        Err(problem) => Package::from_broken_archive(path, problem),
    })
}

pub fn missing_folder(path: &Path) -> Problem {
    let message = phrase!(
        "The folder %{typed} does not exist.",
        typed = path.display()
    );
    Problem::bad_input("folder-missing", message)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_later_origin_wins_unless_the_package_only_borrows_the_id() {
        let root = Folder::temporary();
        root.write("installed/a/manifest.json", r#"{"taskPresetId": "goal"}"#);
        root.write("extra/goal/manifest.json", "{");

        let entries = load_all(&root.at("installed"), &[root.at("extra")]);

        assert_eq!(entries["goal"].origin, Origin::Installed);
        assert_eq!(entries["goal_"].origin, Origin::Folder);
    }
}
