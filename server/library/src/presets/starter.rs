//! The small working package that `goalpost preset new` writes.

use std::{fs, path::Path};

use goalpost_model::{Problem, phrase};
use include_dir::{Dir, DirEntry, include_dir};

use crate::{Result, text};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

/// Returns the new preset's id, which comes from the folder's name.
pub fn write_starter(folder: &Path) -> Result<String> {
    if folder.exists()
        && !folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none())
    {
        let problem = Problem::bad_input(
            "folder-not-empty",
            phrase!(
                "%{folder} exists and is not empty.",
                folder = folder.display()
            ),
        );
        return Err(problem.hint(phrase!("Name a new folder.")));
    }
    fs::create_dir_all(folder)?;
    let name = text::file_name(&folder.canonicalize()?).to_lowercase();
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let id = Some(words.join("-"))
        .filter(|id| text::is_plain_name(id))
        .unwrap_or_else(|| "my-preset".to_owned());
    let mut title = id.replace('-', " ");
    title.get_mut(..1).map(str::make_ascii_uppercase);
    write(&STARTER, folder, &|content| {
        content
            .replace("my-preset", &id)
            .replace("My preset", &title)
    })?;
    Ok(id)
}

fn write(from: &Dir, root: &Path, rename: &dyn Fn(&str) -> String) -> std::io::Result<()> {
    fs::create_dir_all(root.join(from.path()))?;
    from.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(folder) => write(folder, root, rename),
        DirEntry::File(file) => fs::write(
            root.join(file.path()),
            rename(file.contents_utf8().unwrap_or_default()),
        ),
    })
}
