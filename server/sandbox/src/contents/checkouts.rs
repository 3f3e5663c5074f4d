//! Other checkouts that a project or a tool runs code from, as after `npm link` or `pip install -e`.

use std::{
    env,
    path::{Path, PathBuf},
};

use goalpost_support::{
    Environment,
    text::{self, file_name},
};

use super::{paths_in, secrets::hide_secret_files_in};
use crate::boundary::{Permission, Rules};

const SECRETS_DEPTH: usize = 5;

/// Its history and its secrets stay hidden.
pub fn show_checkout(rules: &mut Rules, folder: &Path) {
    let real = rules.open_way_to(folder);
    if rules.permission_for(&real).shows() {
        return;
    }
    for path in paths_in(&real).filter(|path| !path.is_symlink()) {
        // One with programs, such as `.venv`, is an installation.
        if file_name(&path).starts_with('.') && !path.join("bin").exists() {
            rules.show(&path, Permission::Hidden);
        }
    }
    rules.show(&real, Permission::ReadOnly);
    hide_secret_files_in(rules, &real, SECRETS_DEPTH);
}

/// By their real paths.
pub fn linked_from(project: &Path, environment: &Environment) -> Vec<PathBuf> {
    let named = ["PYTHONPATH", "NODE_PATH"]
        .iter()
        .filter_map(|name| environment.variable(name))
        .flat_map(env::split_paths);
    let home = Rules::real(&environment.home);
    let mut of_project = [
        linked_node_packages(project),
        editable_python_packages(project),
    ]
    .concat();
    // Tools keep their keys in the home's dot folders, which no file of a project may open.
    of_project.retain(|folder| {
        let real = Rules::real(folder);
        !real
            .strip_prefix(&home)
            .is_ok_and(|rest| text::path_text(rest).starts_with('.'))
    });
    let all = named.chain(of_project);
    all.filter(|folder| folder.is_absolute() && folder.is_dir())
        .map(|folder| Rules::real(&folder))
        .filter(|real| {
            !real.starts_with(project) && !project.starts_with(real) && !home.starts_with(real)
        })
        .collect()
}

fn linked_node_packages(project: &Path) -> Vec<PathBuf> {
    let (scopes, mut packages): (Vec<_>, Vec<_>) =
        paths_in(&project.join("node_modules")).partition(|path| file_name(path).starts_with('@'));
    packages.extend(scopes.iter().flat_map(|scope| paths_in(scope)));
    packages.retain(|package| package.is_symlink());
    packages
}

fn editable_python_packages(project: &Path) -> Vec<PathBuf> {
    let pythons = [".venv/lib", "venv/lib"].map(|name| paths_in(&project.join(name)));
    let installed = pythons
        .into_iter()
        .flatten()
        .flat_map(|python| paths_in(&python.join("site-packages")));
    let mut folders = Vec::new();
    for file in installed {
        let name = file_name(&file);
        let read = || text::read(&file).unwrap_or_default();
        if file.extension().is_some_and(|ending| ending == "pth") {
            folders.extend(read().lines().map(PathBuf::from));
        } else if name.starts_with("__editable__") && name.ends_with("_finder.py") {
            folders.extend(read().split('\'').map(PathBuf::from));
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn what_package_managers_link_in_is_found() {
        let home = Folder::temporary();
        let linked = ["on-path", "node", "by-pth", "by-finder"].map(|name| home.folder(name));
        let shop = home.folder("shop");
        shop.shell("mkdir -p own node_modules/@a; ln -s ../../../node node_modules/@a/b; ln -s ../own node_modules/own; ln -s ../.. node_modules/up");
        shop.symlink("node_modules/keys", home.folder(".kube").path());
        let installed = shop.folder(".venv/lib/python3.12/site-packages");
        installed.write("a.pth", format!("import a\n{}\n", linked[2].path_text()));
        installed.write(
            "__editable___b_finder.py",
            format!("MAPPING = {{'b': '{}'}}", linked[3].path_text()),
        );
        let path = format!(".:{}:{}", home.path_text(), linked[0].path_text());
        let environment = Environment {
            home: home.path().into(),
            variables: [("PYTHONPATH".into(), path)].into(),
        };

        let mut found = linked_from(shop.path(), &environment);

        found[2..].sort_by(|a, b| b.cmp(a));
        assert_eq!(found, linked.map(|folder| folder.path().to_owned()));
    }
}
