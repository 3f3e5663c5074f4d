//! The boundary on Linux, where bubblewrap works.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use goalpost_support::text::path_text;
use rustix::process::{getegid, geteuid};
use serde::{Deserialize, Serialize};

use super::{THIS_PROGRAM, helper_words, layer::Layer};
use crate::boundary::{Permission, Rules, Substitute, mirrored, orders::Orders};

/// Where programs inside find Goalpost's own.
pub const HELPER_INSIDE: &str = "/dev/goalpost";
/// Where the folders of the agent's databases lie, since SQLite makes files beside those.
const DATABASES_INSIDE: &str = "/dev/databases";
const NAMESPACES: &str =
    "bwrap --unshare-pid --unshare-net --unshare-ipc --die-with-parent --cap-drop ALL";
/// Root keeps the right to work on other users' files and to start a service as one, but not to mount.
const ROOT_CAPABILITIES: [&str; 7] = [
    "DAC_OVERRIDE",
    "CHOWN",
    "FOWNER",
    "SETUID",
    "SETGID",
    "KILL",
    "NET_BIND_SERVICE",
];

/// Who mounts overlays. They are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mounter {
    Bubblewrap,
    Helper,
    Nobody,
}

#[derive(Serialize, Deserialize)]
pub struct Overlay {
    pub lower: PathBuf,
    pub upper: PathBuf,
    /// None if it is read-only.
    pub work: Option<PathBuf>,
    /// Where the helper mounts it.
    pub merged: PathBuf,
}

fn words_of(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

fn namespaces() -> Vec<String> {
    let mut words = words_of(NAMESPACES);
    if geteuid().is_root() {
        for name in ROOT_CAPABILITIES {
            words.extend(["--cap-add".to_owned(), format!("CAP_{name}")]);
        }
    }
    words
}

pub fn trial_words() -> Vec<String> {
    [
        namespaces(),
        words_of("--ro-bind / / --dev /dev --proc /proc -- /bin/sh -c :"),
    ]
    .concat()
}

pub fn mounters_for(rules: &Rules) -> &'static [Mounter] {
    let mut permissions = rules.to_enforce().into_values();
    if rules.has_frozen_files() {
        &[Mounter::Bubblewrap, Mounter::Helper]
    } else if permissions.any(|one| matches!(one, Permission::Private | Permission::Cache)) {
        &[Mounter::Bubblewrap, Mounter::Helper, Mounter::Nobody]
    } else {
        &[Mounter::Nobody]
    }
}

/// The words that come before those of `init`.
pub fn prefix(orders: &Orders, layer: &Layer, mounter: Mounter) -> io::Result<Vec<String>> {
    let rules = &orders.policy.rules;
    let mut line = Line {
        words: namespaces(),
        overlays: Vec::new(),
        closed_folders: vec!["/dev".into()],
        all_mounts: fs::read_to_string("/proc/self/mountinfo").unwrap_or_default(),
        scratch: &orders.scratch,
        mounter,
        layer,
    };
    let mut enforced = rules.to_enforce();
    match enforced.remove(Path::new("/")) {
        Some(permission) => line.add_rule(0, Path::new("/"), permission)?,
        None => line.closed_folders.push("/".into()),
    }
    line.words.extend(words_of("--dev /dev --proc /proc"));
    line.add("--ro-bind", &[&THIS_PROGRAM, Path::new(HELPER_INSIDE)]);
    for (number, (path, permission)) in (1..).zip(enforced) {
        match rules.substitute_for(path) {
            Some(copy) => line.add_copy(copy, number, path, permission)?,
            None => line.add_rule(number, path, permission)?,
        }
    }
    layer.make_links(rules, |_, target| target.to_owned())?;
    for (link, target) in rules.links_to_make() {
        if rules.permission_for(link) == Permission::Hidden
            && !link.starts_with("/dev")
            && !link.starts_with("/proc")
        {
            line.add("--symlink", &[target, link]);
        }
    }
    for (number, database) in orders.policy.agent.databases.iter().enumerate() {
        line.add_database(
            database,
            &Path::new(DATABASES_INSIDE).join(number.to_string()),
        )?;
    }
    for file in rules.stand_ins().keys() {
        if rules.permission_for(file) != Permission::Fresh && file.is_file() {
            line.add("--ro-bind", &[&layer.place_of(file), file]);
        }
    }
    // Last, since what is mounted in them needs its place made. A write there would use memory, and be lost.
    for folder in std::mem::take(&mut line.closed_folders) {
        line.add("--remount-ro", &[&folder]);
    }
    line.add("--chdir", &[&orders.folder]);
    if !orders.keeps_terminal {
        line.words.push("--new-session".into());
    }
    line.finish()
}

struct Line<'a> {
    words: Vec<String>,
    /// Those for the helper.
    overlays: Vec<Overlay>,
    closed_folders: Vec<PathBuf>,
    all_mounts: String,
    scratch: &'a Path,
    mounter: Mounter,
    layer: &'a Layer,
}

impl Line<'_> {
    fn add(&mut self, option: &str, paths: &[&Path]) {
        self.words.push(option.to_owned());
        self.words.extend(paths.iter().map(|path| path_text(path)));
    }

    fn add_rule(&mut self, number: usize, path: &Path, permission: Permission) -> io::Result<()> {
        match permission {
            Permission::Fresh => self.add("--bind", &[&self.layer.place_of(path), path]),
            // It has gone since the rules were made.
            _ if !path.exists() => {}
            Permission::Private | Permission::Cache if self.can_overlay(path) => {
                let work = self.layer.work_folder(path, number)?;
                self.add_overlay(path, &self.layer.folder_for(path)?, Some(work), path)?;
            }
            Permission::Cache => self.add("--bind", &[&self.layer.copy_of(path)?, path]),
            _ => self.bind(path, path, permission),
        }
        Ok(())
    }

    fn add_database(&mut self, database: &Path, place: &Path) -> io::Result<()> {
        let folder = database.with_file_name("");
        self.bind(&folder, place, Permission::Writable);
        for entry in fs::read_dir(&folder)?.flatten() {
            if entry.file_type()?.is_dir() {
                self.bind(
                    &entry.path(),
                    &place.join(entry.file_name()),
                    Permission::Hidden,
                );
            }
        }
        let name = database.file_name().unwrap_or_default();
        self.layer.link_database(database, &place.join(name))
    }

    fn bind(&mut self, source: &Path, place: &Path, permission: Permission) {
        match permission {
            Permission::Writable => self.add("--bind", &[source, place]),
            Permission::Device => self.add("--dev-bind-try", &[source, place]),
            Permission::Hidden if source.is_dir() => {
                self.add("--tmpfs", &[place]);
                self.closed_folders.push(place.to_owned());
            }
            Permission::Hidden if !source.exists() => {}
            Permission::Hidden => self.add("--ro-bind", &[Path::new("/dev/null"), place]),
            _ => self.add("--ro-bind-try", &[source, place]),
        }
    }

    /// An overlay would hide a mount that lies below it, where it does not fail.
    fn can_overlay(&self, folder: &Path) -> bool {
        let mut places = self
            .all_mounts
            .lines()
            .filter_map(|line| line.split(' ').nth(4));
        self.mounter != Mounter::Nobody
            && !places.any(|place| {
                let place = PathBuf::from(place.replace("\\040", " "));
                place != folder && place.starts_with(folder)
            })
    }

    /// The real copies are the overlay's upper layer. So a folder of sources can be renamed, and a frozen
    /// folder is no mount point, and can be removed.
    fn add_copy(
        &mut self,
        copy: &Substitute,
        number: usize,
        place: &Path,
        permission: Permission,
    ) -> io::Result<()> {
        let files = mirrored(&copy.layers.files, place);
        if permission == Permission::Hidden {
            self.bind(
                &copy.place_of_existing(place).unwrap_or(files),
                place,
                permission,
            );
        } else if copy.needs_overlay(place) {
            let work = (permission == Permission::Writable)
                .then(|| copy.layers.work.join(number.to_string()));
            work.iter().try_for_each(fs::create_dir_all)?;
            self.add_overlay(&mirrored(&copy.layers.frozen, place), &files, work, place)?;
        } else {
            self.bind(&files, place, permission);
        }
        Ok(())
    }

    fn add_overlay(
        &mut self,
        lower: &Path,
        upper: &Path,
        work: Option<PathBuf>,
        place: &Path,
    ) -> io::Result<()> {
        if self.mounter == Mounter::Helper {
            let merged = self.scratch.join(format!("merged-{}", self.overlays.len()));
            fs::create_dir_all(&merged)?;
            self.add("--bind", &[&merged, place]);
            let (lower, upper) = (lower.to_owned(), upper.to_owned());
            self.overlays.push(Overlay {
                lower,
                upper,
                work,
                merged,
            });
            return Ok(());
        }
        self.add("--overlay-src", &[lower]);
        if let Some(work) = work {
            self.add("--overlay", &[upper, &work, place]);
        } else {
            self.add("--overlay-src", &[upper]);
            self.add("--ro-overlay", &[place]);
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<Vec<String>> {
        let mut outer = Vec::new();
        if !self.overlays.is_empty() {
            outer = words_of("bwrap --dev-bind / / --die-with-parent --cap-add ALL");
            if !geteuid().is_root() {
                outer.extend(words_of("--unshare-user --uid 0 --gid 0"));
                let (user, group) = (geteuid().as_raw(), getegid().as_raw());
                self.words.extend(words_of(&format!(
                    "--unshare-user --uid {user} --gid {group}"
                )));
            }
            outer.push("--".into());
            outer.extend(helper_words("mount"));
            outer.push(serde_json::to_string(&self.overlays)?);
        }
        Ok([outer, self.words, vec!["--".into()]].concat())
    }
}
