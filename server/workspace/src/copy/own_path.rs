//! A copy that cannot be mounted has a path of its own. What names the user's folders by their full
//! path would then read and write the user's files, so it is pointed at the copy.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_support::{
    Result,
    text::{file_name, path_text},
};
use walkdir::WalkDir;

use crate::{
    copy_layout::CopyLayout,
    snapshot::{Snapshot, Tracked, version_of},
    store::{Batch, Content, Files, Mode, Shadow},
};

/// A larger file is a program, and not a script that starts one.
const LARGEST_SCRIPT_BYTES: u64 = 256 * 1024;

/// Mends links and Python's virtual environments. Anything else is left to the project's `setup`.
/// What was carried over from an `earlier` copy names that one's folders.
pub fn redirect(
    layout: &CopyLayout,
    roots: &[PathBuf],
    earlier: Option<&CopyLayout>,
) -> Result<()> {
    for entry in WalkDir::new(layout.layers().files).into_iter().flatten() {
        let place = entry.path();
        if entry.file_type().is_symlink() {
            let target = fs::read_link(place)?;
            if roots.iter().any(|root| target.starts_with(root)) {
                fs::remove_file(place)?;
                fs::os::unix::fs::symlink(layout.place_of(&target), place)?;
            }
        } else if entry.file_type().is_file()
            && ties_environment_to_its_path(place)
            && entry
                .metadata()
                .is_ok_and(|file| file.len() <= LARGEST_SCRIPT_BYTES)
            && let Ok(text) = fs::read_to_string(place)
        {
            let mut redirected = with_own_paths(&text, roots, layout);
            if let Some(earlier) = earlier {
                let [old, new] = [earlier, layout].map(|copy| path_text(copy.folder()));
                redirected = replace_path(&redirected, &old, &new);
            }
            if redirected != text {
                fs::write(place, redirected)?;
            }
        }
    }
    Ok(())
}

/// An environment's scripts, and what an editable install leaves in it.
fn ties_environment_to_its_path(file: &Path) -> bool {
    let Some(folder) = file.parent() else {
        return false;
    };
    if folder.ends_with("bin") {
        return folder.with_file_name("pyvenv.cfg").is_file();
    }
    let is_pointer = file
        .extension()
        .is_some_and(|ending| ending == "pth" || ending == "egg-link");
    folder.ends_with("site-packages") && (is_pointer || file_name(file).starts_with("__editable__"))
}

pub fn with_own_paths(text: &str, roots: &[PathBuf], layout: &CopyLayout) -> String {
    let mut text = text.to_owned();
    for root in roots {
        text = replace_path(&text, &path_text(root), &path_text(&layout.place_of(root)));
    }
    text
}

/// Leaves a longer name, and the end of another path, as they are.
fn replace_path(text: &str, old: &str, new: &str) -> String {
    let is_in_name = |character: char| character.is_alphanumeric() || "-_".contains(character);
    let mut replaced = String::new();
    let mut copied_up_to = 0;
    for (start, _) in text.match_indices(old) {
        let end = start + old.len();
        // A full stop may end a sentence.
        let goes_on = text[end..].trim_start_matches('.').starts_with(is_in_name);
        if !goes_on && !text[..start].ends_with(is_in_name) {
            replaced.push_str(&text[copied_up_to..start]);
            replaced.push_str(new);
            copied_up_to = end;
        }
    }
    replaced + &text[copied_up_to..]
}

/// Has the snapshots hold the links as they were redirected in the `copied` files. The user's own
/// would lead a program out of the copy.
pub fn adopt_redirected_links(
    tracked: &mut Tracked,
    copied: &Files,
    shadow: &Shadow,
) -> Result<()> {
    let links = copied
        .versions()
        .filter(|(_, version)| version.mode == Mode::Link);
    let mut redirected: Vec<_> = links
        .map(|(path, own)| (path, own, version_of(&shadow.users_folder.join(path))))
        .collect();
    redirected.retain(|(_, own, users)| users.as_ref().is_some_and(|users| users != *own));
    if redirected.is_empty() {
        return Ok(());
    }
    let mut batch = Batch::new(shadow);
    let snapshots = [&mut tracked.before, &mut tracked.after];
    for snapshot in snapshots
        .into_iter()
        .chain(&mut tracked.merged)
        .chain(&mut tracked.original)
    {
        let mut files = snapshot.files(shadow)?;
        for (path, own, users) in &redirected {
            if files.get(path) == users.as_ref() {
                batch.add(Content::of_file(&shadow.work_tree.join(path), Mode::Link)?)?;
                files.insert((*path).clone(), (*own).clone());
            }
        }
        snapshot.tree = Snapshot::of_files(&files, &mut batch)?.tree;
    }
    batch.finish(&tracked.objects())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_path_is_replaced() {
        for (text, expected) in [
            ("cd /code/shop && make", "cd /copy && make"),
            (
                "It is at `/code/shop/src`, in /code/shop.",
                "It is at `/copy/src`, in /copy.",
            ),
            ("#!/code/shop/.venv/bin/python", "#!/copy/.venv/bin/python"),
            ("/bin:/code/shop/bin", "/bin:/copy/bin"),
            (
                "/code/shop2 /code/shop.old /old/code/shop",
                "/code/shop2 /code/shop.old /old/code/shop",
            ),
        ] {
            assert_eq!(replace_path(text, "/code/shop", "/copy"), expected);
        }
    }
}
