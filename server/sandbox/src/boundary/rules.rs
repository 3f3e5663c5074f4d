//! The exceptions to a read-only file system.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::substitute::Substitute;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Writable,
    ReadOnly,
    Hidden,
    /// Writes work, but only the program sees them, and they end with it.
    Private,
    /// New entries are private. Those that the folder has are read-only.
    Extensible,
    Device,
}

/// Real paths, each with a permission. The nearest one above a file decides.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    permissions: BTreeMap<PathBuf, Permission>,
    pub(super) substitute: Option<Substitute>,
    /// For a file, the one that programs see in its place.
    pub(super) stand_ins: BTreeMap<PathBuf, PathBuf>,
}

impl Rules {
    /// A rule for a path in the copied folders then applies to the copy.
    pub fn with_substitute(substitute: Substitute) -> Self {
        let roots = substitute.roots.iter();
        Self {
            permissions: roots
                .map(|root| (root.clone(), Permission::ReadOnly))
                .collect(),
            substitute: Some(substitute),
            ..Self::default()
        }
    }

    /// Replaces any rule for the same path. A path that does not exist is left out.
    pub fn set(&mut self, path: &Path, permission: Permission) {
        let real = match self.substitute_for(path) {
            // Where a link in the user's folder leads says nothing of the copy.
            Some(_) => Ok(path.to_owned()),
            None => path.canonicalize(),
        };
        if let Ok(real) = real
            && self
                .substitute_for(&real)
                .is_none_or(|copy| match permission {
                    Permission::Hidden => copy.place_of_existing(&real).is_some(),
                    _ => copy.can_mount(&real),
                })
        {
            self.permissions.insert(real, permission);
        }
    }

    /// Drops the rules that would open parts of it again, apart from those within `spared` folders in it.
    pub fn hide(&mut self, real: &Path, spared: &[PathBuf]) {
        let is_spared = |path: &Path| {
            let mut below = spared.iter().filter(|folder| folder.starts_with(real));
            below.any(|folder| path.starts_with(folder))
        };
        self.permissions
            .retain(|path, _| !path.starts_with(real) || is_spared(path));
        self.set(real, Permission::Hidden);
    }

    /// Whether a rule is for this very path.
    pub(super) fn names(&self, path: &Path) -> bool {
        self.permissions.contains_key(path)
    }

    pub(super) fn substitute_for(&self, path: &Path) -> Option<&Substitute> {
        self.substitute.as_ref().filter(|copy| copy.covers(path))
    }

    fn is_redundant(&self, path: &Path, permission: Permission) -> bool {
        let Some(parent) = path.parent() else {
            return permission == Permission::ReadOnly;
        };
        if self.permission_for(parent) != permission {
            return false;
        }
        match self.substitute_for(path) {
            // The copy itself must be mounted, and a further mount in it could not be renamed.
            Some(copy) => copy.covers(parent),
            None => permission == Permission::ReadOnly,
        }
    }

    pub fn permission_for(&self, path: &Path) -> Permission {
        let nearest = path
            .ancestors()
            .find_map(|above| self.permissions.get(above));
        nearest.copied().unwrap_or(Permission::ReadOnly)
    }

    /// What a back end has to enforce, with each folder before what lies in it.
    pub(super) fn to_enforce(&self) -> BTreeMap<&Path, Permission> {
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
    pub(super) fn of(rules: &[(&str, Permission)]) -> Self {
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
    use super::{Permission::*, *};

    #[test]
    fn the_nearest_rule_decides_and_the_rest_is_read_only() {
        let rules = Rules::of(&[("/shop", Writable), ("/shop/docs", ReadOnly)]);
        let permissions = ["/shop/a", "/shop/docs/a", "/shopping"]
            .map(|path| rules.permission_for(Path::new(path)));
        assert_eq!(permissions, [Writable, ReadOnly, ReadOnly]);
    }

    #[test]
    fn the_parents_of_a_guarded_path_are_pinned_and_needless_rules_go() {
        let rules = Rules::of(&[
            ("/notes", ReadOnly),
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
}
