//! The exceptions to a hidden file system.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::substitute::Substitute;

const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Permission {
    Hidden,
    ReadOnly,
    Writable,
    Device,
    /// An empty folder of the run's own takes its place.
    Fresh,
    /// Writes go to the run's layer. Without overlays it is read-only.
    Private,
    /// Writes go to the run's layer. Without overlays it is copied, or starts empty if it is large.
    Cache,
}

impl Permission {
    /// Whether a program sees what the user has there.
    pub fn shows(self) -> bool {
        !matches!(self, Self::Hidden | Self::Fresh)
    }
}

/// Real paths, each with a permission. The nearest one above a file decides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    permissions: BTreeMap<PathBuf, Permission>,
    /// The links on the ways to those paths, with their targets.
    links: BTreeMap<PathBuf, PathBuf>,
    /// For a file, the text that programs find in its place.
    stand_ins: BTreeMap<PathBuf, String>,
    /// Those that a fresh folder starts with.
    pub(crate) empty_folders: Vec<PathBuf>,
    substitute: Option<Substitute>,
}

/// A path without links, and the links that led there. Its end need not exist.
fn follow(path: &Path) -> (PathBuf, Vec<(PathBuf, PathBuf)>) {
    let (mut real, mut links) = (PathBuf::new(), Vec::new());
    let mut rest = path.to_owned();
    loop {
        let mut parts = rest.components();
        match parts.next() {
            None => return (real, links),
            Some(Component::ParentDir) => drop(real.pop()),
            Some(part) => real.push(part),
        }
        rest = match real.read_link() {
            Ok(target) if links.len() < MOST_LINKS => {
                links.push((real.clone(), target.clone()));
                real.pop();
                target.join(parts)
            }
            _ => parts.as_path().to_owned(),
        };
    }
}

impl Rules {
    /// Its end need not exist.
    pub fn real(path: &Path) -> PathBuf {
        follow(path).0
    }

    /// Drops the rules within the copied folders. From now on a rule there applies to the copy.
    pub fn substitute(&mut self, substitute: Substitute) {
        for root in &substitute.roots {
            self.clear(root, &[]);
            self.permissions.insert(root.clone(), Permission::ReadOnly);
        }
        self.substitute = Some(substitute);
    }

    /// Replaces any rule for the same path. A path that does not exist is left out, unless it is fresh.
    pub fn set(&mut self, path: &Path, permission: Permission) {
        let real = match self.substitute_for(path) {
            // Where a link in the user's folder leads says nothing of the copy.
            Some(_) => path.to_owned(),
            None if permission == Permission::Hidden => Self::real(path),
            None => self.open_way_to(path),
        };
        let exists = match self.substitute_for(&real) {
            Some(copy) if permission == Permission::Hidden => {
                copy.place_of_existing(&real).is_some()
            }
            Some(copy) => copy.can_mount(&real),
            None => permission == Permission::Fresh || real.exists(),
        };
        if !exists || !real.is_absolute() || real.to_str().is_none() {
            return;
        }
        let needs_folder = matches!(permission, Permission::Private | Permission::Cache);
        let permission = if needs_folder && !real.is_dir() {
            Permission::ReadOnly
        } else {
            permission
        };
        self.permissions.insert(real, permission);
    }

    /// Like [`Self::set`], but what can be seen already stays as it is.
    pub fn show(&mut self, path: &Path, permission: Permission) {
        let real = self.open_way_to(path);
        if !self.names(&real) && !self.permission_for(&real).shows() {
            self.set(&real, permission);
        }
    }

    /// For what the user lets in. They mean all that lies in it, as it really is.
    pub fn open(&mut self, path: &Path, permission: Permission) {
        let real = Self::real(path);
        if self.substitute_for(&real).is_some() || !real.exists() {
            return;
        }
        self.stand_ins.retain(|file, _| !file.starts_with(&real));
        self.permissions.retain(|inner, own| {
            let is_tighter = permission == Permission::Writable || !own.shows();
            let is_copy = self.substitute.as_ref().is_some_and(|c| c.covers(inner));
            !inner.starts_with(&real) || !is_tighter || is_copy
        });
        self.set(path, permission);
    }

    /// Drops the rules that would open parts of it again, apart from those within `spared` folders in it.
    pub fn hide(&mut self, real: &Path, spared: &[PathBuf]) {
        self.clear(real, spared);
        self.set(real, Permission::Hidden);
    }

    fn clear(&mut self, real: &Path, spared: &[PathBuf]) {
        let stays = |path: &Path| {
            let mut below = spared.iter().filter(|folder| folder.starts_with(real));
            !path.starts_with(real) || below.any(|folder| path.starts_with(folder))
        };
        self.permissions.retain(|path, _| stays(path));
        self.stand_ins.retain(|path, _| stays(path));
    }

    /// Has programs find `text` under this name, whatever the user has there.
    pub fn stand_in(&mut self, file: &Path, text: String) {
        let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
            return;
        };
        let mut place = self.open_way_to(folder).join(name);
        if self.permission_for(&place).shows() {
            // A link there cannot be replaced.
            place = self.open_way_to(&place);
        }
        if place.to_str().is_some() {
            self.stand_ins.insert(place, text);
        }
    }

    /// Has the links on the way exist inside the boundary, and returns where they lead.
    pub fn open_way_to(&mut self, path: &Path) -> PathBuf {
        let (real, links) = follow(path);
        let is_text =
            |(link, target): &(PathBuf, PathBuf)| link.to_str().and(target.to_str()).is_some();
        self.links.extend(links.into_iter().filter(is_text));
        real
    }

    pub fn permission_for(&self, path: &Path) -> Permission {
        self.rule_for(path)
            .map_or(Permission::Hidden, |rule| rule.1)
    }

    /// Whether a rule hides it. Then no setting opens it.
    pub fn hides_on_purpose(&self, path: &Path) -> bool {
        self.rule_for(path)
            .is_some_and(|rule| rule.1 == Permission::Hidden)
    }

    fn rule_for<'a>(&self, path: &'a Path) -> Option<(&'a Path, Permission)> {
        path.ancestors()
            .find_map(|above| Some((above, *self.permissions.get(above)?)))
    }

    /// Whether a rule is for this very path.
    fn names(&self, path: &Path) -> bool {
        self.permissions.contains_key(path)
    }

    /// Whether the run has a folder of its own under this very path.
    pub fn is_runs_own(&self, path: &Path) -> bool {
        let is_made = self.names(path)
            || self
                .empty_folders
                .iter()
                .any(|folder| folder.starts_with(path));
        is_made && self.permission_for(path) == Permission::Fresh
    }

    pub fn has_stand_in(&self, file: &Path) -> bool {
        self.stand_ins.contains_key(file)
    }

    pub(crate) fn substitute_for(&self, path: &Path) -> Option<&Substitute> {
        self.substitute.as_ref().filter(|copy| copy.covers(path))
    }

    pub(crate) fn has_frozen_files(&self) -> bool {
        let copy = self.substitute.as_ref();
        copy.is_some_and(|copy| !copy.frozen.is_empty())
    }

    pub(crate) fn stand_ins(&self) -> &BTreeMap<PathBuf, String> {
        &self.stand_ins
    }

    /// The links that no shown folder has, so that a back end must make them.
    pub(crate) fn links_to_make(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.links
            .iter()
            .filter(|(link, _)| !self.permission_for(link).shows() && !self.has_stand_in(link))
    }

    fn is_redundant(&self, path: &Path, permission: Permission) -> bool {
        let Some(parent) = path.parent() else {
            return permission == Permission::Hidden;
        };
        let around = self.permission_for(parent);
        match (self.substitute_for(path), permission) {
            // The copy itself must be mounted, and a further mount in it could not be renamed.
            (Some(copy), _) => around == permission && copy.covers(parent),
            (None, Permission::Hidden) => !around.shows(),
            (None, Permission::ReadOnly) => around == permission,
            (None, Permission::Private | Permission::Cache) => {
                matches!(around, Permission::Private | Permission::Cache)
            }
            (None, _) => false,
        }
    }

    /// What a back end has to enforce, with each folder before what lies in it.
    pub(crate) fn to_enforce(&self) -> BTreeMap<&Path, Permission> {
        let mut needed = BTreeMap::new();
        for (path, &permission) in &self.permissions {
            if self.is_redundant(path, permission) {
                continue;
            }
            needed.insert(path.as_path(), permission);
            if !matches!(permission, Permission::ReadOnly | Permission::Hidden) {
                continue;
            }
            // A mount point cannot be renamed, so nobody can move a guarded path aside and replace it.
            for parent in path.ancestors().skip(1) {
                let copy = self.substitute_for(parent);
                let is_frozen = copy.is_some_and(|copy| copy.is_frozen(parent));
                if self.permission_for(parent) == Permission::Writable && !is_frozen {
                    needed.insert(parent, Permission::Writable);
                }
            }
        }
        needed
    }

    #[cfg(test)]
    pub(crate) fn of(rules: &[(&str, Permission)]) -> Self {
        let rules = rules
            .iter()
            .map(|&(path, permission)| (path.into(), permission));
        Self {
            permissions: rules.collect(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::{Permission::*, *};

    #[test]
    fn the_nearest_rule_decides_and_the_rest_is_hidden() {
        let rules = Rules::of(&[("/shop", Writable), ("/shop/docs", ReadOnly)]);
        let permissions = ["/shop/a", "/shop/docs/a", "/shopping"]
            .map(|path| rules.permission_for(Path::new(path)));
        assert_eq!(permissions, [Writable, ReadOnly, Hidden]);
    }

    #[test]
    fn the_parents_of_a_guarded_path_are_pinned_and_needless_rules_go() {
        let rules = Rules::of(&[
            ("/notes", Hidden),
            ("/shop", Writable),
            ("/shop/.git/hooks", ReadOnly),
        ]);
        let expected = [
            (Path::new("/shop"), Writable),
            (Path::new("/shop/.git"), Writable),
            (Path::new("/shop/.git/hooks"), ReadOnly),
        ];
        assert_eq!(rules.to_enforce(), expected.into());
    }

    #[test]
    fn the_links_on_the_way_to_a_path_are_made_and_a_circle_ends() {
        let root = Folder::temporary();
        root.write("versions/2/tool", "");
        root.shell("ln -s 2 versions/current; ln -s versions/current/../current/tool tool; ln -s circle circle");
        let mut rules = Rules::default();

        rules.show(&root.at("tool"), Private);
        rules.show(&root.at("circle"), ReadOnly);

        let tool = root.at("versions/2/tool");
        assert_eq!(rules.to_enforce(), [(tool.as_path(), ReadOnly)].into());
        let links: Vec<_> = rules.links_to_make().map(|link| link.0.clone()).collect();
        assert_eq!(
            links,
            ["circle", "tool", "versions/current"].map(|name| root.at(name))
        );
    }

    #[test]
    fn what_the_user_lets_in_is_shown_as_it_is() {
        let home = Folder::temporary();
        home.write(".cargo/config.toml", "token = 'a'");
        let mut rules = Rules::default();
        rules.set(home.path(), Fresh);
        rules.set(home.folder(".cargo/git").path(), Cache);
        rules.stand_in(&home.at(".cargo/config.toml"), String::new());

        rules.open(&home.at(".cargo"), ReadOnly);
        assert!(rules.stand_ins().is_empty());
        assert_eq!(rules.permission_for(&home.at(".cargo/git")), Cache);

        rules.open(&home.at(".cargo"), Writable);
        assert_eq!(rules.permission_for(&home.at(".cargo/git")), Writable);
    }
}
