//! The caches that a run shares with the user. None of them holds programs that are on `PATH`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use goalpost_support::{Environment, text::path_text};

/// A tool, and its caches under the home folder.
pub type Caches = (&'static str, &'static [&'static str]);

/// Packages and build output, which each check would otherwise fetch or build anew.
pub const PACKAGES: &[Caches] = &[
    ("cargo", &[".cargo/registry", ".cargo/git"]),
    ("npm", &[".npm/_cacache"]),
    ("yarn", &[".cache/yarn", ".yarn/berry/cache"]),
    ("pnpm", &[PNPM_STORE]),
    ("bun", &[".bun/install/cache"]),
    ("pip", &[".cache/pip"]),
    ("go", &[".cache/go-build", "go/pkg"]),
    ("mvn", &[".m2/repository"]),
    ("gradle", &[".gradle/caches"]),
    ("dotnet", &[".nuget/packages"]),
    ("sccache", &[".cache/sccache"]),
    ("ccache", &[".cache/ccache"]),
];
/// Tools start programs straight from these, so they are shared only where they cannot be private.
pub const PROGRAMS: &[Caches] = &[
    ("npm", &[".npm/_logs", ".npm/_npx"]),
    ("pnpm", &[".cache/pnpm"]),
    ("uv", &[".cache/uv"]),
    ("poetry", &[".cache/pypoetry"]),
    (
        "gradle",
        &[
            ".gradle/daemon",
            ".gradle/native",
            ".gradle/wrapper",
            ".gradle/.tmp",
        ],
    ),
];
const PNPM_STORE: &str = ".local/share/pnpm/store";
/// A first folder of those paths, and the variable that moves it.
const MOVED_BY: [(&str, &str); 8] = [
    (".config", "XDG_CONFIG_HOME"),
    (".local/share", "XDG_DATA_HOME"),
    (".local/state", "XDG_STATE_HOME"),
    (".cargo", "CARGO_HOME"),
    (".cache", "XDG_CACHE_HOME"),
    (".npm", "npm_config_cache"),
    ("go", "GOPATH"),
    (".gradle", "GRADLE_USER_HOME"),
];

/// Lists the caches, and makes those of installed tools, since inside the boundary a tool could not.
pub fn prepare(table: &[Caches], environment: &Environment) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (tool, caches) in table {
        let is_installed = environment.find_program(tool).is_some();
        for cache in *caches {
            let folder = locate(cache, environment);
            if is_installed && let Err(error) = fs::create_dir_all(&folder) {
                tracing::info!(?folder, %error, "cannot make a build cache");
            }
            folders.push(folder);
        }
    }
    folders
}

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
    let store =
        store_of_installed(project).unwrap_or_else(|| match environment.variable("PNPM_HOME") {
            Some(folder) => Path::new(folder).join("store"),
            None => locate(PNPM_STORE, environment),
        });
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

pub fn locate(cache: &str, environment: &Environment) -> PathBuf {
    for (usual_folder, variable) in MOVED_BY {
        if let Ok(rest) = Path::new(cache).strip_prefix(usual_folder)
            && let Some(moved) = environment.variable(variable).map(Path::new)
            && moved.is_absolute()
        {
            return moved.join(rest);
        }
    }
    environment.home.join(cache)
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

    #[test]
    fn only_an_absolute_variable_moves_a_cache() {
        let variables = [("CARGO_HOME", "/cargo"), ("GOPATH", "relative")];
        let environment = Environment {
            home: "/home".into(),
            variables: variables
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
        };
        assert_eq!(locate(".cargo/git", &environment), Path::new("/cargo/git"));
        assert_eq!(locate("go/pkg", &environment), Path::new("/home/go/pkg"));
    }
}
