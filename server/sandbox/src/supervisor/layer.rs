//! The folder that takes what a run writes outside its copy. It mirrors the file system.
//!
//! The run can put links in it, and they would lead this process to the user's files. So none is followed.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, Permissions},
    io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use goalpost_support::{remove_folder, text::path_text};

use super::mirror::mirror_if_small;
use crate::boundary::{Permission, Policy, Rules, mirrored};

pub struct Layer {
    ordinary: PathBuf,
    /// With the folders that it is for.
    of_agent: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Layer {
    pub fn open(policy: &Policy, scratch: &Path) -> io::Result<Self> {
        let made = |folder: &Path| fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let of_agent = policy.agent.layer.as_deref().map(made).transpose()?;
        Ok(Self {
            ordinary: made(policy.layer.as_ref().unwrap_or(&scratch.join("layer")))?,
            of_agent: of_agent.map(|top| (top, policy.agent.folders.clone())),
        })
    }

    fn top_for(&self, path: &Path) -> &Path {
        match &self.of_agent {
            Some((top, folders)) if folders.iter().any(|folder| path.starts_with(folder)) => top,
            _ => &self.ordinary,
        }
    }

    pub fn place_of(&self, path: &Path) -> PathBuf {
        mirrored(self.top_for(path), path)
    }

    /// The place of a path, made a real folder.
    pub fn folder_for(&self, path: &Path) -> io::Result<PathBuf> {
        make_folders(self.top_for(path), path)
    }

    /// The place of a path, in a real folder, and with no link at it.
    pub fn room_for(&self, path: &Path) -> io::Result<PathBuf> {
        let folder = self.folder_for(path.parent().unwrap_or(path))?;
        let place = folder.join(path.file_name().unwrap_or_default());
        if place.is_symlink() {
            fs::remove_file(&place)?;
        }
        Ok(place)
    }

    /// What an overlay at this path needs for itself. It must lie on the same disk.
    pub fn work_folder(&self, path: &Path, number: usize) -> io::Result<PathBuf> {
        make_folders(
            self.top_for(path),
            Path::new(&format!("/.overlays/{number}")),
        )
    }

    /// Makes the fresh folders, with the stand-ins in them and room for what is mounted there.
    pub fn furnish(&self, rules: &Rules) -> io::Result<()> {
        for (path, permission) in rules.to_enforce() {
            if lies_in_fresh(rules, path) {
                self.room_for(path)?;
            }
            if permission == Permission::Fresh {
                let place = self.folder_for(path)?;
                if is_for_everybody(path) {
                    fs::set_permissions(place, Permissions::from_mode(0o1777))?;
                }
            }
        }
        for folder in &rules.empty_folders {
            if rules.permission_for(folder) == Permission::Fresh {
                self.folder_for(folder)?;
            }
        }
        for (file, text) in rules.stand_ins() {
            let place = self.room_for(file)?;
            // The run may change its own.
            if !lies_in_fresh(rules, file) || !place.exists() {
                fs::write(place, text)?;
            }
        }
        Ok(())
    }

    /// `target_of` says where a link is to lead.
    pub fn make_links(
        &self,
        rules: &Rules,
        target_of: impl Fn(&Path, &Path) -> PathBuf,
    ) -> io::Result<()> {
        for (link, target) in rules.links_to_make() {
            if rules.permission_for(link) == Permission::Fresh {
                let place = self.room_for(link)?;
                if !place.exists() {
                    symlink(target_of(link, target), place)?;
                }
            }
        }
        Ok(())
    }

    /// A run that empties its home then removes only the link.
    pub fn link_database(&self, database: &Path, target: &Path) -> io::Result<()> {
        let place = self.room_for(database)?;
        // The run began its own, before the user had one.
        if place.exists() {
            return Ok(());
        }
        symlink(target, place)
    }

    /// For a cache without an overlay.
    pub fn copy_of(&self, cache: &Path) -> io::Result<PathBuf> {
        let place = self.folder_for(cache)?;
        if place.read_dir()?.next().is_none() {
            mirror_if_small(cache, &place)?;
        }
        Ok(place)
    }

    /// For a back end that cannot mount. Links lead from the fresh folders to what is shown in them.
    pub fn link_instead_of_mounting(&self, rules: &Rules) -> io::Result<()> {
        self.make_links(rules, |link, _| self.seen_at(rules, &Rules::real(link)))?;
        for (path, permission) in rules.to_enforce() {
            if permission == Permission::Cache {
                self.copy_of(path)?;
            }
            if permission == Permission::Hidden || !lies_in_fresh(rules, path) {
                continue;
            }
            let (place, target) = (self.room_for(path)?, self.seen_at(rules, path));
            if place != target {
                // What the run has made there gives way to what the user has since let in.
                fs::remove_file(&place).or_else(|_| remove_folder(&place))?;
                symlink(target, place)?;
            }
        }
        Ok(())
    }

    /// Where a program finds a path if nothing can be mounted.
    pub fn seen_at(&self, rules: &Rules, path: &Path) -> PathBuf {
        match rules.permission_for(path) {
            Permission::Fresh | Permission::Cache => self.place_of(path),
            _ if rules.has_stand_in(path) => self.place_of(path),
            _ => path.to_owned(),
        }
    }

    /// Those of this process's variables that name a path which such a program finds elsewhere.
    pub fn moved_variables(&self, rules: &Rules) -> BTreeMap<String, String> {
        let moved = env::vars().filter_map(|(name, value)| {
            let path = Path::new(&value);
            let real = (path.is_absolute() && !value.contains(':')).then(|| Rules::real(path))?;
            let place = self.seen_at(rules, &real);
            (place != real).then(|| (name, path_text(&place)))
        });
        moved.collect()
    }
}

fn lies_in_fresh(rules: &Rules, path: &Path) -> bool {
    let around = path.parent().map(|folder| rules.permission_for(folder));
    around == Some(Permission::Fresh)
}

/// A service that root starts runs as a user of its own.
fn is_for_everybody(folder: &Path) -> bool {
    let is_open = folder
        .metadata()
        .is_ok_and(|found| found.permissions().mode() & 0o002 != 0);
    is_open || folder == Path::new("/run")
}

fn make_folders(top: &Path, path: &Path) -> io::Result<PathBuf> {
    let mut place = top.to_owned();
    for part in path.iter().skip(1) {
        place.push(part);
        match place.symlink_metadata() {
            Ok(found) if found.is_dir() => continue,
            Ok(_) => fs::remove_file(&place)?,
            Err(_) => {}
        }
        fs::create_dir(&place)?;
    }
    Ok(place)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn no_link_that_a_run_has_left_is_followed() {
        let root = Folder::temporary();
        let (home, outside) = (root.folder("home"), root.folder("outside"));
        outside.write("config", "the user's");
        let mut rules = Rules::default();
        rules.set(home.path(), Permission::Fresh);
        rules.stand_in(&home.at(".config/config"), "stand-in".into());
        rules.stand_in(&home.at(".gitconfig"), "stand-in".into());
        let layer = Layer::open(&Policy::default(), root.path()).unwrap();
        let own_home = layer.folder_for(home.path()).unwrap();
        symlink(outside.path(), own_home.join(".config")).unwrap();
        symlink(outside.at("new"), own_home.join(".gitconfig")).unwrap();
        let before = outside.listing();

        layer.furnish(&rules).unwrap();

        assert_eq!(outside.listing(), before);
        assert_eq!(
            fs::read_to_string(own_home.join(".config/config")).unwrap(),
            "stand-in"
        );
    }
}
