//! Finds the screenshots and plots among what was written in a copy.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_sandbox::boundary::mirrored;

use crate::{
    copy_layout::CopyLayout,
    generated::{holds_dependencies, is_build_output},
    scope::Scope,
};

const ENDINGS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
/// A build only copies pictures, but its tests may put screenshots beside them.
const TELLING_WORDS: [&str; 3] = ["screenshot", "test-results", "snapshot"];

/// Each with its name as users see it, the newest first.
pub fn pictures_among<'a>(
    written: impl Iterator<Item = &'a PathBuf>,
    layout: &CopyLayout,
    scope: &Scope,
) -> Vec<(String, PathBuf)> {
    let (files, aside) = (layout.layers().files, aside(layout));
    let mut found = Vec::new();
    for place in written {
        let (true, Ok(path)) = (
            is_picture(place),
            place.strip_prefix(&files).or(place.strip_prefix(&aside)),
        ) else {
            continue;
        };
        let path = Path::new("/").join(path);
        let name = scope.name_of(&path);
        let is_telling = TELLING_WORDS
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        let is_by_tool =
            |above: &Path| holds_dependencies(above) || (is_build_output(above) && !is_telling);
        // A link could lead to anything of the user's.
        if let Ok(file) = place.symlink_metadata()
            && file.is_file()
            && !path
                .ancestors()
                .take_while(|above| !scope.folders.contains_key(*above))
                .any(is_by_tool)
        {
            found.push((std::cmp::Reverse(file.modified().ok()), name, place.clone()));
        }
    }
    found.sort();
    let mut names = std::collections::BTreeSet::new();
    found.retain(|(_, name, _)| names.insert(name.clone()));
    found
        .into_iter()
        .map(|(_, name, place)| (name, place))
        .collect()
}

/// For a file that a check has written, and that is about to be taken out of the copy again.
pub fn set_aside_if_picture(layout: &CopyLayout, path: &Path) {
    let (place, kept) = (layout.place_of(path), mirrored(&aside(layout), path));
    if is_picture(path) && place.symlink_metadata().is_ok_and(|file| file.is_file()) {
        let _ = fs::create_dir_all(kept.with_file_name("")).and_then(|()| fs::copy(place, kept));
    }
}

fn is_picture(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

fn aside(layout: &CopyLayout) -> PathBuf {
    layout.notes().join("pictures")
}
