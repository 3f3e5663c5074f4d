//! Unpacks a zip without letting anything out of its folder.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    os::unix::fs::{OpenOptionsExt, symlink},
    path::{Component, Path, PathBuf},
};

use goalpost_model::{Problem, limits::UNPACKED_BYTES, phrase};

use super::tree::{Budget, leads_out};
use crate::Result;

fn unreadable(error: impl std::fmt::Display) -> Problem {
    Problem::bad_input(
        "archive-invalid",
        phrase!("This is not a whole zip file: %{error}", error),
    )
    .hint(phrase!("Download or pack it again."))
}

/// Returns the folder that holds the content: `folder`, or the one folder that wraps it all.
pub fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    let folder = folder.canonicalize()?;
    let mut archive =
        zip::ZipArchive::new(BufReader::new(File::open(archive)?)).map_err(unreadable)?;
    let (mut budget, mut links) = (Budget::default(), Vec::new());
    for number in 0..archive.len() {
        let mut entry = archive.by_index(number).map_err(unreadable)?;
        // Some Windows tools write backslashes.
        let name = entry.name().map_err(unreadable)?.replace('\\', "/");
        if !Path::new(&name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(leads_out(&name));
        }
        if name.ends_with('/')
            || name
                .split('/')
                .any(|part| part == "__MACOSX" || part == ".DS_Store" || part.starts_with("._"))
        {
            continue;
        }
        budget.spend(entry.size())?;
        let path = folder.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(&folder)).map_err(unreadable)?;
        if entry.is_symlink() {
            links.push((
                name,
                io::read_to_string(entry.take(4096)).map_err(unreadable)?,
            ));
            continue;
        }
        let mode = if entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0) {
            0o755
        } else {
            0o644
        };
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(path)
            .map_err(unreadable)?;
        let declared = entry.size();
        if io::copy(
            &mut (&mut entry).take(declared.min(UNPACKED_BYTES) + 1),
            &mut file,
        )
        .map_err(unreadable)?
            > declared
        {
            return Err(unreadable("a file is larger than its entry says"));
        }
    }
    // Links come last and their folders exist by then, so nothing is ever written through one.
    links
        .iter()
        .try_for_each(|(name, target)| symlink(target, folder.join(name)).map_err(unreadable))?;
    if let Some((name, _)) = links.iter().find(|(name, _)| {
        !folder
            .join(name)
            .canonicalize()
            .is_ok_and(|real| real.starts_with(&folder))
    }) {
        return Err(leads_out(name));
    }
    let entries: Vec<PathBuf> = folder
        .read_dir()?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    Ok(match &entries[..] {
        [only] if only.is_dir() && !crate::text::file_name(only).starts_with('.') => only.clone(),
        _ => folder,
    })
}
