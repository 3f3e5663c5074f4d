//! The boundary on Linux.

use std::path::Path;

use goalpost_support::text::path_text;

use super::{
    rules::{Permission, Rules},
    substitute::{Substitute, mirrored},
};

const READ_ONLY_SYSTEM: &str = "bwrap --ro-bind / / --dev /dev --proc /proc \
    --unshare-pid --die-with-parent --cap-drop ALL";
/// Takes the terminal away from a program.
pub const NO_TERMINAL: &str = "--new-session";
/// Root keeps the right to work on other users' files, but not the right to mount.
const ROOT_CAPABILITIES: &str =
    "--cap-add CAP_DAC_OVERRIDE --cap-add CAP_CHOWN --cap-add CAP_FOWNER";

/// The words that come before the program's own.
pub fn prefix(rules: &Rules, folder: &Path) -> Vec<String> {
    let mut words: Vec<String> = READ_ONLY_SYSTEM.split(' ').map(str::to_owned).collect();
    if rustix::process::geteuid().is_root() {
        words.extend(ROOT_CAPABILITIES.split(' ').map(str::to_owned));
    }
    words.push(NO_TERMINAL.to_owned());
    for (number, (path, permission)) in rules.to_enforce().into_iter().enumerate() {
        words.extend(match rules.substitute_for(path) {
            Some(copy) => mount_copy(copy, number, path, permission),
            None => bind(path, path, permission),
        });
    }
    words.extend(["--chdir".into(), path_text(folder), "--".into()]);
    words
}

fn bind(source: &Path, place: &Path, permission: Permission) -> Vec<String> {
    let (source, place) = (path_text(source), path_text(place));
    match permission {
        Permission::Writable => vec!["--bind".into(), source, place],
        Permission::ReadOnly => vec!["--ro-bind-try".into(), source, place],
        Permission::Hidden => vec!["--tmpfs".into(), place],
    }
}

/// The real copies are the overlay's upper layer. So a folder of sources can be renamed, and a frozen
/// folder is no mount point, and can be removed.
fn mount_copy(
    copy: &Substitute,
    number: usize,
    place: &Path,
    permission: Permission,
) -> Vec<String> {
    let files = mirrored(&copy.layers.files, place);
    if !copy.needs_overlay(place) || permission == Permission::Hidden {
        return bind(&files, place, permission);
    }
    let frozen = mirrored(&copy.layers.frozen, place);
    let mut words = vec!["--overlay-src".to_owned(), path_text(&frozen)];
    if permission == Permission::Writable {
        let work = copy.work_folder(number);
        words.extend(["--overlay".into(), path_text(&files), path_text(&work)]);
    } else {
        words.extend([
            "--overlay-src".into(),
            path_text(&files),
            "--ro-overlay".into(),
        ]);
    }
    words.push(path_text(place));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_mounted_before_what_lies_in_it() {
        let rules = Rules::of(&[
            ("/shop/docs", Permission::ReadOnly),
            ("/shop", Permission::Writable),
            ("/data", Permission::Hidden),
        ]);
        let line = prefix(&rules, Path::new("/shop")).join(" ");
        let mounts = "--tmpfs /data --bind /shop /shop --ro-bind-try /shop/docs /shop/docs";
        assert!(
            line.ends_with(&format!("{mounts} --chdir /shop --")),
            "{line}"
        );
    }
}
