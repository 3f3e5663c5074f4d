//! The working packages that `goalpost preset new` writes.

use std::path::Path;

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text};
use include_dir::{Dir, include_dir};

static SMALL: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter/small");
static FULL: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter/full");

#[derive(Clone, Copy)]
pub enum Starter {
    Small,
    /// With a panel, templates for each agent and a skill.
    Full,
}

/// How the starter's own files name it.
const STARTER_ID: &str = "my-preset";
const STARTER_TITLE: &str = "My preset";

/// Returns the new preset's id, which comes from the folder's name.
pub fn write_starter(folder: &Path, starter: Starter) -> Result<String> {
    if folder.exists() && !is_empty_folder(folder) {
        let message = phrase!(
            "%{folder} exists and is not empty.",
            folder = folder.display()
        );
        return Err(
            Problem::bad_input("folder-not-empty", message).hint(phrase!("Name a new folder."))
        );
    }
    fs::create_dir_all(folder)?;
    let id = id_for(&text::file_name(&fs::canonicalize(folder)?));
    let files = match starter {
        Starter::Small => &SMALL,
        Starter::Full => &FULL,
    };
    write_files(files, folder, &id)?;
    Ok(id)
}

fn is_empty_folder(folder: &Path) -> bool {
    folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
}

fn id_for(folder_name: &str) -> String {
    let name = folder_name.to_lowercase();
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let id = words.join("-");
    if text::is_plain_name(&id) {
        id
    } else {
        STARTER_ID.to_owned()
    }
}

fn title_for(id: &str) -> String {
    let mut title = id.replace('-', " ");
    if let Some(first_letter) = title.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    title
}

fn write_files(from: &Dir, root: &Path, id: &str) -> Result<()> {
    fs::create_dir_all(root.join(from.path()))?;
    for file in from.files() {
        let content = file.contents_utf8().unwrap_or_default();
        let renamed = content
            .replace(STARTER_ID, id)
            .replace(STARTER_TITLE, &title_for(id));
        fs::write(root.join(file.path()), renamed)?;
    }
    for folder in from.dirs() {
        write_files(folder, root, id)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;
    use crate::package::Package;

    #[test]
    fn the_starter_is_named_after_its_folder_and_overwrites_nothing() {
        for starter in [Starter::Small, Starter::Full] {
            let root = Folder::temporary();
            let folder = root.at("Release Notes!");

            assert_eq!(write_starter(&folder, starter).unwrap(), "release-notes");

            let package = Package::from_folder(&folder);
            package.ensure_enabled().unwrap();
            assert_eq!(package.name("en-US"), "Release notes");
            assert_eq!(package.diagnostics(goalpost_model::Locale::English), []);
            assert_eq!(
                write_starter(&folder, starter).unwrap_err().code,
                "folder-not-empty"
            );
        }
    }
}
