//! Unpacks a zip without letting anything out of its folder.

use std::{
    error::Error,
    io::{self, BufReader, Read},
    os::unix::fs::{OpenOptionsExt, symlink},
    path::{Component, Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::file_name};
use zip::ZipArchive;

use super::{
    limits::{Budget, leads_out},
    tree::plain_mode,
};

const MOST_LINK_BYTES: u64 = 4096;

struct Link {
    name: String,
    target: String,
}

/// Returns the folder that holds the content: `folder`, or the one folder that wraps it all.
pub fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    let folder = fs::canonicalize(folder)?;
    let mut archive = ZipArchive::new(BufReader::new(fs::File::open(archive)?)).map_err(damaged)?;
    let mut budget = Budget::default();
    let mut links = Vec::new();
    for number in 0..archive.len() {
        let entry = archive.by_index(number).map_err(damaged)?;
        // Some Windows tools write backslashes.
        let name = entry.name().map_err(damaged)?.replace('\\', "/");
        if !stays_inside(&name) {
            return Err(leads_out(&name));
        }
        if name.ends_with('/') || is_finder_litter(&name) {
            continue;
        }
        let size = entry.size();
        budget.add_file(size)?;
        let path = folder.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(&folder)).map_err(damaged)?;
        if entry.is_symlink() {
            let target = io::read_to_string(entry.take(MOST_LINK_BYTES)).map_err(damaged)?;
            links.push(Link { name, target });
        } else {
            let mode = plain_mode(entry.unix_mode().unwrap_or_default());
            write_file(entry, size, mode, &path).map_err(damaged)?;
        }
    }
    // Links come last and their folders exist by then, so nothing is ever written through one.
    create_links(&links, &folder)?;
    content_folder(folder)
}

fn damaged(error: impl Error + Send + Sync + 'static) -> Problem {
    Problem::bad_input(
        "archive-invalid",
        phrase!("This is not a whole zip file: %{error}", error),
    )
    .hint(phrase!("Download or pack it again."))
    .caused_by(error)
}

fn stays_inside(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn is_finder_litter(name: &str) -> bool {
    name.split('/')
        .any(|part| part == "__MACOSX" || part == ".DS_Store" || part.starts_with("._"))
}

fn write_file(content: impl Read, declared_size: u64, mode: u32, path: &Path) -> io::Result<()> {
    let mut file = std::fs::File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)?;
    let written = io::copy(&mut content.take(declared_size + 1), &mut file)?;
    if written > declared_size {
        return Err(io::Error::other("a file is larger than its entry says"));
    }
    Ok(())
}

fn create_links(links: &[Link], folder: &Path) -> Result<()> {
    for link in links {
        symlink(&link.target, folder.join(&link.name)).map_err(damaged)?;
    }
    // One link may lead through another, so they are judged once all exist.
    for link in links {
        let real = folder.join(&link.name).canonicalize();
        if !real.is_ok_and(|real| real.starts_with(folder)) {
            return Err(leads_out(&link.name));
        }
    }
    Ok(())
}

fn content_folder(folder: PathBuf) -> Result<PathBuf> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(&folder)? {
        entries.push(entry?.path());
    }
    match entries.as_slice() {
        [only] if only.is_dir() && !file_name(only).starts_with('.') => Ok(only.clone()),
        _ => Ok(folder),
    }
}

#[cfg(test)]
mod tests {
    use std::{io::Write, os::unix::fs::PermissionsExt};

    use goalpost_testing::Folder;
    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;
    use crate::source::tree::files_in;

    /// Packs files that all may be run, and links, then unpacks them into `root/out`.
    fn round_trip(root: &Folder, files: &[&str], links: &[(&str, &str)]) -> Result<PathBuf> {
        let mut zip = ZipWriter::new(fs::File::create(root.at("a.zip")).unwrap());
        let options = SimpleFileOptions::default().unix_permissions(0o777);
        for name in files {
            zip.start_file(*name, options).unwrap();
            zip.write_all(b"content").unwrap();
        }
        for (name, target) in links {
            zip.add_symlink(*name, *target, options).unwrap();
        }
        zip.finish().unwrap();
        unpack(&root.at("a.zip"), root.folder("out").path())
    }

    #[test]
    fn one_wrapping_folder_is_entered_and_litter_is_left_out() {
        let root = Folder::temporary();
        let files = ["tea/run", "tea/.DS_Store", "__MACOSX/tea/._run"];

        let folder = round_trip(&root, &files, &[("tea/again", "run")]).unwrap();

        assert_eq!(folder, root.at("out/tea"));
        assert_eq!(
            files_in(&folder).unwrap(),
            ["again", "run"].map(PathBuf::from)
        );
        let mode = folder.join("run").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o122, 0o100);
    }

    #[test]
    fn a_hidden_folder_is_content_and_no_wrapper() {
        let root = Folder::temporary();
        let folder = round_trip(&root, &[".claude/skills/tea/SKILL.md"], &[]).unwrap();
        assert_eq!(folder, root.at("out"));
    }

    #[test]
    fn neither_a_name_nor_a_link_leads_out() {
        for name in ["../escaped", "..\\escaped"] {
            let root = Folder::temporary();
            assert_eq!(
                round_trip(&root, &[name], &[]).unwrap_err().code,
                "path-leaves-package"
            );
            assert!(!root.has("escaped"));
        }
        let problem = round_trip(&Folder::temporary(), &[], &[("door", "..")]).unwrap_err();
        assert_eq!(problem.code, "path-leaves-package");
    }

    #[test]
    fn nothing_is_written_through_a_link() {
        let root = Folder::temporary();
        assert!(round_trip(&root, &["door/escaped"], &[("door", "..")]).is_err());
        assert!(!root.has("escaped"));
    }

    #[test]
    fn another_kind_of_file_is_refused() {
        let root = Folder::temporary();
        root.write("a.zip", "<html>");
        assert_eq!(
            unpack(&root.at("a.zip"), root.path()).unwrap_err().code,
            "archive-invalid"
        );
    }
}
