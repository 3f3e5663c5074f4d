//! The system's own folders, and the places that a run has to itself.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_support::{Environment, text::path_text};
use rustix::{
    fs::{Access, access},
    process::{getegid, geteuid},
};
use walkdir::WalkDir;

use super::secrets::is_secret_file_name;
use crate::boundary::{Permission, Rules};

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix /gnu /snap /home/linuxbrew \
    /var/lib/dpkg /var/lib/apt /var/lib/rpm /var/lib/pacman /var/lib/alternatives /var/lib/ca-certificates \
    /var/lib/texmf /var/lib/gems /var/lib/ghc /var/cache/fontconfig /run/current-system /run/opengl-driver \
    /System /Library /Applications /private/var/db /private/var/select";
const TEMPORARY: [&str; 4] = ["/tmp", "/var/tmp", "/run", "/dev/shm"];
/// Each with how deep to look for what not everybody may read.
const WITH_SECRETS: [(&str, usize); 5] = [
    ("/etc", 3),
    ("/opt", 2),
    ("/usr/src", 2),
    ("/usr/local/src", 2),
    ("/usr/local/etc", 2),
];
/// Hundreds of links, and no secret.
const NOT_SEARCHED: [&str; 4] = ["alternatives", "certs", "fonts", "systemd"];

pub fn is_system(path: &Path) -> bool {
    SYSTEM
        .split(' ')
        .chain(["/dev", "/proc"])
        .any(|folder| path.starts_with(folder))
}

pub fn show_system(rules: &mut Rules) {
    for folder in SYSTEM
        .split(' ')
        .map(Path::new)
        .filter(|folder| folder.exists())
    {
        rules.set(folder, Permission::ReadOnly);
    }
    for folder in TEMPORARY
        .map(Path::new)
        .into_iter()
        .filter(|folder| folder.exists())
    {
        rules.set(folder, Permission::Fresh);
    }
}

pub fn give_own_home(rules: &mut Rules, environment: &Environment) {
    let named = ["TMPDIR", "XDG_RUNTIME_DIR"].map(|name| environment.variable(name).map(Path::new));
    // Debian's PostgreSQL has its socket there, and does not make the folder.
    let usual = ["/run/postgresql", "/run/mysqld"]
        .map(Path::new)
        .map(|folder| folder.exists().then_some(folder));
    for folder in named
        .into_iter()
        .chain(usual)
        .flatten()
        .chain([environment.home.as_path()])
    {
        if folder.parent().is_some() {
            rules.set(folder, Permission::Fresh);
        }
    }
    for link in ["/var/run", "/var/lock", "/etc/localtime", "/etc/hosts"] {
        rules.open_way_to(Path::new(link));
    }
    rules.show(Path::new("/etc/resolv.conf"), Permission::ReadOnly);
    for secret in secrets_of_system() {
        rules.hide(&secret, &[]);
    }
    name_the_user(rules, environment);
    // A login shell would be left with the system's PATH. The user's own profile may hold secrets.
    let path = environment
        .variable("PATH")
        .unwrap_or_default()
        .replace('\'', r"'\''");
    for profile in [".bash_profile", ".profile", ".zprofile"] {
        rules.stand_in(
            &environment.home.join(profile),
            format!("export PATH='{path}'\n"),
        );
    }
}

/// Root can read them all, and a user some.
fn secrets_of_system() -> Vec<PathBuf> {
    let mut secrets = Vec::new();
    for (folder, depth) in WITH_SECRETS {
        let mut entries = WalkDir::new(Rules::real(Path::new(folder)))
            .min_depth(1)
            .max_depth(depth)
            .into_iter();
        while let Some(entry) = entries.next() {
            let Some(entry) = entry.ok().filter(|entry| !entry.path_is_symlink()) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy();
            let is_closed = entry
                .metadata()
                .is_ok_and(|found| found.permissions().mode() & 0o004 == 0);
            let is_secret =
                is_closed || (entry.file_type().is_file() && is_secret_file_name(&name));
            if entry.file_type().is_dir() && (is_secret || NOT_SEARCHED.contains(&&*name)) {
                entries.skip_current_dir();
            }
            if is_secret && access(entry.path(), Access::READ_OK).is_ok() {
                secrets.push(entry.into_path());
            }
        }
    }
    secrets
}

/// A company's directory of users is out of reach, and many tools fail for a user without a name.
fn name_the_user(rules: &mut Rules, environment: &Environment) {
    let file = Path::new("/etc/passwd");
    let (user, group) = (geteuid().as_raw().to_string(), getegid().as_raw());
    let users = fs::read_to_string(file).unwrap_or_default();
    if cfg!(target_os = "linux")
        && !users
            .lines()
            .any(|line| line.split(':').nth(2) == Some(&user))
    {
        let name = environment.variable("USER").unwrap_or("user");
        let home = path_text(&environment.home);
        rules.stand_in(
            file,
            format!("{name}:x:{user}:{group}::{home}:/bin/sh\n{users}"),
        );
    }
}
