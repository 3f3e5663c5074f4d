//! The exceptions to a read-only file system.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Writable,
    ReadOnly,
    Hidden,
}

/// Real paths, each with a permission. The nearest one above a file decides.
#[derive(Clone, Debug, Default)]
pub struct Rules(BTreeMap<PathBuf, Permission>);

impl Rules {
    /// Replaces any rule for the same path. A path that does not exist is left out.
    pub fn set(&mut self, path: &Path, permission: Permission) {
        if let Ok(real) = path.canonicalize() {
            self.0.insert(real, permission);
        }
    }

    pub fn permission_for(&self, path: &Path) -> Permission {
        let nearest = path.ancestors().find_map(|above| self.0.get(above));
        nearest.copied().unwrap_or(Permission::ReadOnly)
    }

    /// What a back end has to enforce, with each folder before what lies in it.
    pub(super) fn to_enforce(&self) -> BTreeMap<&Path, Permission> {
        let mut needed = BTreeMap::new();
        for (path, &permission) in &self.0 {
            let around = path.parent().map(|parent| self.permission_for(parent));
            let is_redundant = permission == Permission::ReadOnly
                && around.is_none_or(|around| around == Permission::ReadOnly);
            if is_redundant {
                continue;
            }
            needed.insert(path.as_path(), permission);
            if permission == Permission::Writable {
                continue;
            }
            // A mount point cannot be renamed, so nobody can move a guarded path aside and replace it.
            for parent in path.ancestors().skip(1) {
                if self.permission_for(parent) == Permission::Writable {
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
        Self(rules.collect())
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
