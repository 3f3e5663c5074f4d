//! Works out a run's boundary: the exceptions to a read-only file system.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use goalpost_model::scope::{Access, Boundary};
use goalpost_sandbox::{
    WatchdogCommand,
    boundary::{
        Launcher, Permission, Rules, ToolFolders, find_obstacle, lend_ssh_settings, pnpm_variables,
    },
};
use goalpost_support::{Environment, text::path_text};
use goalpost_workspace::{PrivateCopy, Scope, git_folders};

use crate::{run::Reason, settings::config::Config};

/// What a boundary is drawn around.
pub struct Places<'a> {
    pub scope: &'a Scope,
    /// It takes the place of the user's folders.
    pub copy: &'a PrivateCopy,
    /// Whether git logs its commands, which tell when uncommitted work was dropped.
    pub logs_git: bool,
    /// Files and folders of the user's that are read-only, though the scope says otherwise.
    pub protected: &'a [PathBuf],
    /// Where the agent keeps its own state.
    pub state_folders: &'a [PathBuf],
    pub config: &'a Config,
    pub goalpost_home: &'a Path,
    /// The one part of that which can be read.
    pub attachments: Option<&'a Path>,
}

/// A run that was enforced never goes on without its boundary.
pub fn ensure_enforceable(boundary: Boundary) -> Result<(), Reason> {
    if boundary == Boundary::Enforced
        && let Some(obstacle) = find_obstacle()
    {
        return Err(Reason::BoundaryUnavailable(obstacle));
    }
    Ok(())
}

pub fn launcher_for(
    boundary: Boundary,
    places: &Places,
    environment: &Environment,
    watchdog: &WatchdogCommand,
) -> Launcher {
    let copy = places.copy;
    let folder = copy.path_inside(&places.scope.project);
    let mut variables = Vec::new();
    if copy.is_mounted() {
        // Each overlay is a file system of its own, at whose edge git would stop looking.
        variables.push(("GIT_DISCOVERY_ACROSS_FILESYSTEM".to_owned(), "1".to_owned()));
    }
    // An activated virtual environment, say, must be the copy's.
    for (name, value) in &environment.variables {
        let inside = copy.text_inside(value);
        if inside != *value {
            variables.push((name.clone(), inside));
        }
    }
    if places.logs_git {
        variables.push(("GIT_TRACE".to_owned(), path_text(&copy.git_log())));
    }
    let launcher = match boundary {
        Boundary::Advisory => Launcher::advisory(&folder, watchdog),
        Boundary::Enforced => {
            variables.extend(pnpm_variables(&places.scope.project, environment));
            Launcher::enforcing(&rules_for(places, environment), &folder, watchdog)
        }
    };
    launcher.with_variables(variables)
}

/// A later rule for a path replaces an earlier one.
fn rules_for(places: &Places, environment: &Environment) -> Rules {
    let substitute = places.copy.substitute();
    let mut rules = substitute.map(Rules::with_substitute).unwrap_or_default();
    let config = places.config;
    let temporary = env::temp_dir();
    let tool_folders = ToolFolders::prepare(environment);
    tool_folders.share_caches(&mut rules);
    rules.set(&temporary, Permission::Writable);
    if environment.home != temporary {
        // In case it lies in a temporary folder.
        rules.set(&environment.home, Permission::ReadOnly);
    }
    for folder in places.state_folders {
        // One that cannot be made is left for the agent to complain of.
        let _ = fs::create_dir_all(folder);
        rules.set(folder, Permission::Writable);
    }
    guard_programs(&mut rules, places.scope, environment);
    for folder in &config.writable {
        let folder = environment.expand_home(folder);
        // Otherwise it could be made in a private folder, and be lost. With an ending it may be meant as a file.
        if folder.extension().is_none() && folder.is_absolute() {
            let _ = fs::create_dir_all(&folder);
        }
        rules.set(&folder, Permission::Writable);
    }
    for device in config
        .devices
        .iter()
        .flat_map(|device| device.find(environment))
    {
        rules.set(&device, Permission::Device);
    }
    add_scope(&mut rules, places.scope, places.copy);
    if places.logs_git
        && let Some(folder) = places.copy.git_log().parent()
    {
        rules.set(folder, Permission::Writable);
    }
    for path in places.protected {
        rules.set(&places.copy.path_inside(path), Permission::ReadOnly);
    }
    for path in config
        .hidden
        .iter()
        .flat_map(|hidden| hidden.find(environment))
    {
        hide(&mut rules, &path, places);
    }
    rules.set(places.goalpost_home, Permission::Hidden);
    if let Some(folder) = places.attachments {
        rules.set(folder, Permission::ReadOnly);
    }
    let scope: Vec<&Path> = places.scope.folders.keys().map(PathBuf::as_path).collect();
    tool_folders.make_the_rest_private(&mut rules, &scope);
    lend_ssh_settings(&mut rules, environment, &places.goalpost_home.join("ssh"));
    rules
}

/// What the run cannot work without stays open, even inside a hidden folder or under a wildcard.
fn hide(rules: &mut Rules, path: &Path, places: &Places) {
    let Ok(path) = path.canonicalize() else {
        return;
    };
    let needed = places.scope.folders.keys().chain(places.state_folders);
    let needed = needed.map(PathBuf::as_path).chain([places.goalpost_home]);
    let needed: Vec<PathBuf> = needed
        .filter_map(|folder| folder.canonicalize().ok())
        .collect();
    if needed.contains(&path) {
        return;
    }
    rules.hide(&path, &needed);
    rules.set(&places.copy.path_inside(&path), Permission::Hidden);
}

/// The user's own shell runs what lies on `PATH`.
fn guard_programs(rules: &mut Rules, scope: &Scope, environment: &Environment) {
    for folder in env::split_paths(environment.variable("PATH").unwrap_or_default()) {
        if let Ok(folder) = folder.canonicalize()
            && rules.permission_for(&folder) == Permission::Writable
            && scope.access_to(&folder) == Access::Read
        {
            rules.set(&folder, Permission::ReadOnly);
        }
    }
}

/// The copy's git folders are its own, so nothing in them needs a guard.
fn add_scope(rules: &mut Rules, scope: &Scope, copy: &PrivateCopy) {
    for root in copy.roots() {
        rules.set(root, Permission::ReadOnly);
        rules.set(&copy.path_inside(root), Permission::ReadOnly);
    }
    rules.set(&copy.shared_objects(), Permission::ReadOnly);
    for (folder, access) in &scope.folders {
        let permission = match access {
            Access::Write => Permission::Writable,
            Access::Read => Permission::ReadOnly,
        };
        rules.set(&copy.path_inside(folder), permission);
        if let Some(git) = git_folders(folder).filter(|git| !copy.covers(&git.common)) {
            // It may lie in the temporary folder.
            rules.set(&git.common, Permission::ReadOnly);
        }
    }
    // A part of a repository, or a submodule, commits to a git folder that lies above it.
    for folder in scope.writable() {
        for above in folder.ancestors().take_while(|above| copy.covers(above)) {
            if scope.access_to(above) == Access::Read {
                rules.set(&copy.path_inside(&above.join(".git")), Permission::Writable);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_sandbox::Stop;
    use goalpost_testing::Folder;
    use goalpost_workspace::{Copies, CopyOrder, Throwaway};

    use super::*;

    #[test]
    fn only_what_the_run_needs_is_writable() {
        let root = Folder::temporary();
        let home = root.folder("home");
        let shop = root.repository("shop", &[]);
        let vendor = shop.repository("vendor", &[]);
        let agents_programs = home.folder(".agent/bin");
        let scope = Scope {
            project: shop.path().into(),
            folders: [
                (shop.path().into(), Access::Write),
                (vendor.path().into(), Access::Read),
            ]
            .into(),
        };
        let environment = Environment {
            home: home.path().into(),
            variables: [("PATH".to_owned(), agents_programs.path_text().to_owned())].into(),
        };
        let goalpost_home = home.folder("goalpost");
        home.folder("notes");
        let copies = Copies::of(goalpost_home.path(), &"run".into());
        let order = CopyOrder {
            scope: &scope,
            boundary: Boundary::Advisory,
            left_out: goalpost_home.path(),
        };
        let stage = Throwaway::of_project(&copies, &order, &Stop::default()).unwrap();
        let places = Places {
            copy: &stage.copy,
            logs_git: true,
            scope: &scope,
            protected: &[],
            state_folders: &[home.at(".agent")],
            config: &toml_edit::de::from_str("writable = ['~/notes']").unwrap(),
            attachments: None,
            goalpost_home: goalpost_home.path(),
        };

        let rules = rules_for(&places, &environment);

        let expected = [
            ("shop/src/main.rs", Permission::ReadOnly),
            ("shop/.git/config", Permission::ReadOnly),
            ("home/.bashrc", Permission::ReadOnly),
            ("home/.agent/state", Permission::Writable),
            ("home/.agent/bin/git", Permission::ReadOnly),
            ("home/notes/today.md", Permission::Writable),
            ("home/goalpost/token", Permission::Hidden),
        ];
        for (path, permission) in expected {
            assert_eq!(rules.permission_for(&root.at(path)), permission, "{path}");
        }
        let in_copy = |path| rules.permission_for(&stage.copy.place_of(&shop.at(path)));
        assert_eq!(in_copy("src/main.rs"), Permission::Writable);
        assert_eq!(in_copy("vendor/lib.rs"), Permission::ReadOnly);
    }
}
