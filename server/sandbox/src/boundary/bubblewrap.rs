//! The boundary on Linux.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
};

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
    let sockets = sockets();
    let mut hidden_folders = Vec::new();
    for (number, (path, permission)) in rules.to_enforce().into_iter().enumerate() {
        let mount = match rules.substitute_for(path) {
            Some(copy) => mount_copy(copy, number, path, permission),
            None => bind(path, path, permission),
        };
        if permission == Permission::Hidden && mount.contains(&"--tmpfs".to_owned()) {
            hidden_folders.push(path);
        }
        words.extend(mount);
        if permission == Permission::Private {
            // Through an overlay, a socket such as the ssh agent's would refuse every connection.
            let is_covered = |socket: &&PathBuf| {
                socket.starts_with(path) && rules.permission_for(socket) == permission
            };
            for socket in sockets.iter().filter(is_covered) {
                words.extend(bind(socket, socket, Permission::ReadOnly));
            }
        }
    }
    for (place, stand_in) in &rules.stand_ins {
        if rules.permission_for(place) != Permission::Hidden {
            words.extend(bind(stand_in, place, Permission::ReadOnly));
        }
    }
    // Last, since what is mounted in them needs its place made. A write there would be lost.
    for folder in hidden_folders {
        words.extend(["--remount-ro".into(), path_text(folder)]);
    }
    words.extend(["--chdir".into(), path_text(folder), "--".into()]);
    words
}

fn bind(source: &Path, place: &Path, permission: Permission) -> Vec<String> {
    let (from, to) = (path_text(source), path_text(place));
    match permission {
        Permission::Writable => vec!["--bind".into(), from, to],
        Permission::ReadOnly => vec!["--ro-bind-try".into(), from, to],
        Permission::Device => vec!["--dev-bind-try".into(), from, to],
        // It has gone since the rules were made.
        Permission::Private | Permission::Extensible | Permission::Hidden if !source.exists() => {
            Vec::new()
        }
        Permission::Private => vec!["--overlay-src".into(), from, "--tmp-overlay".into(), to],
        Permission::Extensible => rebuild_in_memory(place),
        Permission::Hidden if !source.is_dir() => {
            vec!["--ro-bind".into(), "/dev/null".into(), to]
        }
        Permission::Hidden => vec!["--tmpfs".into(), to],
    }
}

fn rebuild_in_memory(folder: &Path) -> Vec<String> {
    let mut words = vec!["--tmpfs".to_owned(), path_text(folder)];
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        match path.read_link() {
            Ok(target) => words.extend(["--symlink".into(), path_text(&target), path_text(&path)]),
            Err(_) => words.extend(bind(&path, &path, Permission::ReadOnly)),
        }
    }
    words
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
    if permission == Permission::Hidden {
        return bind(
            &copy.place_of_existing(place).unwrap_or(files),
            place,
            permission,
        );
    }
    if !copy.needs_overlay(place) {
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

/// The sockets in the file system that something listens on.
fn sockets() -> BTreeSet<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let named: BTreeSet<&str> = table
        .lines()
        .filter_map(|line| line.get(line.find(" /")? + 1..))
        .collect();
    let real = named
        .into_iter()
        .filter_map(|path| fs::canonicalize(path).ok());
    real.filter(|path| {
        path.metadata()
            .is_ok_and(|found| found.file_type().is_socket())
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_mounted_before_what_lies_in_it() {
        let rules = Rules::of(&[
            ("/shop/docs", Permission::ReadOnly),
            ("/shop", Permission::Writable),
            ("/etc", Permission::Hidden),
        ]);
        let line = prefix(&rules, Path::new("/shop")).join(" ");
        let mounts =
            "--tmpfs /etc --bind /shop /shop --ro-bind-try /shop/docs /shop/docs --remount-ro /etc";
        assert!(
            line.ends_with(&format!("{mounts} --chdir /shop --")),
            "{line}"
        );
    }
}
