//! Packages to test with.

use goalpost_library::{Library, LibraryFolders, package::Package};
use goalpost_support::Environment;
use goalpost_testing::Folder;

/// A short-form package with these files, and a manifest unless they have one.
pub fn package_folder<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Folder {
    let folder = Folder::temporary();
    folder.write("manifest.json", r#"{"taskPresetId": "tea"}"#);
    for (name, content) in files {
        folder.write(name, content);
    }
    folder
}

pub fn load<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Package {
    let folder = package_folder(files);
    Package::from_folder(folder.path())
}

/// A library of the bundled presets and these packages, with its own files in `data`.
pub fn library(data: &Folder, packages: &[&Folder]) -> Library {
    let folders = LibraryFolders {
        installed: data.folder("presets").path().to_owned(),
        staging: data.folder("staging").path().to_owned(),
        extra: packages
            .iter()
            .map(|package| package.path().to_owned())
            .collect(),
    };
    Library::open(&folders, &Environment::default()).unwrap()
}
