//! Has pnpm keep to the store that the project's packages came from.

use std::{
    fs,
    path::{Path, PathBuf},
};

use goalpost_support::{Environment, text::path_text};

use super::tool_folders::locate;

const PNPM_STORE: &str = ".local/share/pnpm/store";

/// Inside the boundary a project is a mount of its own. pnpm would start a second store there, and then
/// refuse the `node_modules` that was made from the user's.
pub fn pnpm_variables(project: &Path, environment: &Environment) -> Vec<(String, String)> {
    let settings = [
        project.join(".npmrc"),
        project.join("pnpm-workspace.yaml"),
        environment.home.join(".npmrc"),
        locate(".config/pnpm/rc", environment),
        locate(".config/pnpm/config.yaml", environment),
    ];
    let names_store = |file| {
        fs::read_to_string(file)
            .is_ok_and(|text| text.contains("store-dir") || text.contains("storeDir"))
    };
    if !cfg!(target_os = "linux") || settings.iter().any(names_store) {
        return Vec::new();
    }
    // pnpm 11 reads the first name, and earlier ones the second, of which npm would complain.
    let mut names = vec!["pnpm_config_store_dir"];
    if project.join("package.json").exists() && !project.join("package-lock.json").exists() {
        names.push("npm_config_store_dir");
    }
    names.retain(|name| environment.variable(name).is_none());
    let store = store_of_installed(project).unwrap_or_else(|| locate(PNPM_STORE, environment));
    let with_store = |name: &str| (name.to_owned(), path_text(&store));
    names.into_iter().map(with_store).collect()
}

/// The record is YAML or JSON. It names the folder of one version in the store.
fn store_of_installed(project: &Path) -> Option<PathBuf> {
    let record = fs::read_to_string(project.join("node_modules/.modules.yaml")).ok()?;
    let line = record.lines().find(|line| line.contains("storeDir"))?;
    let (_, value) = line.split_once(':')?;
    let folder = Path::new(value.trim_matches([' ', '"', '\'', ',']));
    Some(folder.parent()?.to_owned())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn pnpm_keeps_the_store_that_the_packages_came_from() {
        let project = Folder::temporary();
        for record in [
            "storeDir: /my store/v10\n",
            "{\n  \"storeDir\": \"/my store/v11\",\n}",
        ] {
            project.write("node_modules/.modules.yaml", record);
            let variables = pnpm_variables(project.path(), &Environment::default());
            assert_eq!(
                variables,
                [("pnpm_config_store_dir".into(), "/my store".into())]
            );
        }
    }
}
