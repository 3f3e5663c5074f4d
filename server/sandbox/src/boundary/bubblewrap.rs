//! The boundary on Linux.

use std::path::Path;

use goalpost_support::text::path_text;

use super::rules::{Permission, Rules};

const READ_ONLY_SYSTEM: &str = "bwrap --ro-bind / / --dev /dev --proc /proc \
    --unshare-pid --die-with-parent --new-session --cap-drop ALL";
/// Root keeps the right to work on other users' files, but not the right to mount.
const ROOT_CAPABILITIES: &str =
    "--cap-add CAP_DAC_OVERRIDE --cap-add CAP_CHOWN --cap-add CAP_FOWNER";

/// The words that come before the program's own.
pub fn prefix(rules: &Rules, folder: &Path) -> Vec<String> {
    let mut words: Vec<String> = READ_ONLY_SYSTEM.split(' ').map(str::to_owned).collect();
    if rustix::process::geteuid().is_root() {
        words.extend(ROOT_CAPABILITIES.split(' ').map(str::to_owned));
    }
    for (path, permission) in rules.to_enforce() {
        let path = path_text(path);
        words.extend(match permission {
            Permission::Writable => vec!["--bind".into(), path.clone(), path],
            Permission::ReadOnly => vec!["--ro-bind-try".into(), path.clone(), path],
            Permission::Hidden => vec!["--tmpfs".into(), path],
        });
    }
    words.extend(["--chdir".into(), path_text(folder), "--".into()]);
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
