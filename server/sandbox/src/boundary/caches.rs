//! The build caches that an agent may write. None of them holds programs that are on `PATH`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use goalpost_support::Environment;

/// Each tool with its caches, under the home folder.
const CACHES: [(&str, &[&str]); 14] = [
    ("cargo", &[".cargo/registry", ".cargo/git"]),
    ("npm", &[".npm/_cacache", ".npm/_logs", ".npm/_npx"]),
    ("yarn", &[".cache/yarn", ".yarn/berry/cache"]),
    ("pnpm", &[".cache/pnpm", ".local/share/pnpm/store"]),
    ("bun", &[".bun/install/cache"]),
    ("pip", &[".cache/pip"]),
    ("uv", &[".cache/uv"]),
    ("poetry", &[".cache/pypoetry"]),
    (
        "go",
        &[
            if cfg!(target_os = "macos") {
                "Library/Caches/go-build"
            } else {
                ".cache/go-build"
            },
            "go/pkg",
        ],
    ),
    ("mvn", &[".m2/repository"]),
    (
        "gradle",
        &[
            ".gradle/caches",
            ".gradle/daemon",
            ".gradle/native",
            ".gradle/wrapper",
            ".gradle/.tmp",
        ],
    ),
    ("dotnet", &[".nuget/packages"]),
    ("sccache", &[".cache/sccache"]),
    ("ccache", &[".cache/ccache"]),
];
/// A first folder of those paths, and the variable that moves it.
const MOVED_BY: [(&str, &str); 5] = [
    (".cargo", "CARGO_HOME"),
    (".cache", "XDG_CACHE_HOME"),
    (".npm", "npm_config_cache"),
    ("go", "GOPATH"),
    (".gradle", "GRADLE_USER_HOME"),
];

/// Lists all caches, and makes those of installed tools, since inside the boundary a tool could not.
pub fn prepare_build_caches(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (tool, caches) in CACHES {
        let is_installed = which::which(tool).is_ok();
        for cache in caches {
            let folder = locate(cache, environment);
            if is_installed && let Err(error) = fs::create_dir_all(&folder) {
                tracing::info!(?folder, %error, "cannot make a build cache");
            }
            folders.push(folder);
        }
    }
    folders
}

fn locate(cache: &str, environment: &Environment) -> PathBuf {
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
    use super::*;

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
