//! Why this machine cannot enforce a boundary, and the cure.

use std::{fs, path::Path};

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

/// The kind of profile that Ubuntu itself ships for programs that need user namespaces.
const APPARMOR_CURE: &str = "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' \
    | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap";
const DOCKER_CURE: &str = "--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
    --security-opt systempaths=unconfined";
/// Each with the value that allows them. The first is Debian's own.
const NAMESPACE_SWITCHES: [(&str, &str); 2] = [
    ("kernel.unprivileged_userns_clone", "1"),
    ("user.max_user_namespaces", "15000"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Obstacle {
    NotInstalled,
    AppArmor { error: String },
    Container { error: String },
    SwitchedOff { setting: String },
    DoesNotWork { program: String, error: String },
}

impl Obstacle {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NotInstalled => phrase!(
                "bubblewrap is not installed. On Debian or Ubuntu: `sudo apt install bubblewrap`."
            ),
            Self::AppArmor { error } => phrase!(
                "AppArmor stops bubblewrap, as it does on Ubuntu 24.04 (%{error}). Allow it once with: `%{command}`",
                error,
                command = APPARMOR_CURE
            ),
            Self::Container { error } => phrase!(
                "bubblewrap may not make namespaces, as in most containers (%{error}). Start the container with `%{flags}`, and as root also with `--cap-add SYS_ADMIN`. With Podman, `--security-opt unmask=ALL` takes the place of `systempaths`.",
                error,
                flags = DOCKER_CURE
            ),
            Self::SwitchedOff { setting } => phrase!(
                "User namespaces are switched off, and bubblewrap needs them. Switch them on with `sudo sysctl %{setting}`, and keep that line in /etc/sysctl.d.",
                setting
            ),
            Self::DoesNotWork { program, error } => {
                phrase!("`%{program}` does not work here: %{error}", program, error)
            }
        }
    }
}

/// `root` is the top of the file system.
pub(super) fn diagnose(program: &str, error: &str, root: &Path) -> Obstacle {
    let kernel_says = |name: &str, value: &str| {
        let file = root.join("proc/sys").join(name.replace('.', "/"));
        fs::read_to_string(file).is_ok_and(|found| found.trim() == value)
    };
    let mentions = |words: &[&str]| words.iter().any(|word| error.contains(word));
    let error = error.to_owned();
    if let Some((name, value)) = NAMESPACE_SWITCHES
        .iter()
        .find(|(name, _)| kernel_says(name, "0"))
    {
        let setting = format!("{name}={value}");
        return Obstacle::SwitchedOff { setting };
    }
    // AppArmor lets the namespace be made, and refuses the first step in it.
    if mentions(&["setting up uid map: Permission denied", "RTM_NEWADDR"]) {
        return Obstacle::AppArmor { error };
    }
    let is_container = root.join(".dockerenv").exists() || root.join("run/.containerenv").exists();
    if !is_container && kernel_says("kernel.apparmor_restrict_unprivileged_userns", "1") {
        return Obstacle::AppArmor { error };
    }
    if mentions(&["new namespace", "mount proc", "pivot_root", "make / slave"]) {
        return Obstacle::Container { error };
    }
    let program = program.to_owned();
    Obstacle::DoesNotWork { program, error }
}

#[cfg(test)]
mod tests {
    use goalpost_model::Locale;
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn each_known_cause_has_its_cure() {
        let restricted = "proc/sys/kernel/apparmor_restrict_unprivileged_userns";
        let refused = "bwrap: No permissions to create new namespace";
        let cases = [
            (
                &[][..],
                "bwrap: setting up uid map: Permission denied",
                "apparmor_parser",
            ),
            (&[(restricted, "1\n")], refused, "apparmor_parser"),
            (
                &[(restricted, "1\n"), (".dockerenv", "")],
                refused,
                "seccomp=unconfined",
            ),
            (
                &[],
                "bwrap: Can't mount proc on /newroot/proc",
                "systempaths=unconfined",
            ),
            (
                &[("proc/sys/user/max_user_namespaces", "0\n")],
                refused,
                "sysctl user.max_user_namespaces=",
            ),
            (
                &[(restricted, "0\n")],
                "bwrap: odd",
                "does not work here: bwrap: odd",
            ),
        ];
        for (files, error, cure) in cases {
            let root = Folder::temporary();
            for (name, content) in files {
                root.write(name, content);
            }
            let text = diagnose("bwrap", error, root.path())
                .phrase()
                .text(Locale::default());
            assert!(text.contains(cure), "{text}");
        }
    }
}
