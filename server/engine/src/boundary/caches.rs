//! The build caches that an agent may write. None of them holds programs that are on `PATH`.

use std::{fs, path::PathBuf};

use goalpost_agents::Environment;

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

/// Makes the caches of the tools that are installed, since inside the boundary a tool could not.
pub fn prepare(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    CACHES.into_iter().flat_map(move |(tool, caches)| {
        let is_installed = which::which(tool).is_ok();
        caches.iter().map(move |cache| {
            let (first, rest) = cache.split_once('/').unwrap_or_default();
            let moved = MOVED_BY
                .iter()
                .find(|(folder, _)| *folder == first)
                .and_then(|(_, name)| environment.variables.get(*name));
            let base = moved
                .map(PathBuf::from)
                .filter(|base| base.is_absolute())
                .unwrap_or_else(|| environment.home.join(first));
            if is_installed {
                drop(fs::create_dir_all(base.join(rest)));
            }
            base.join(rest)
        })
    })
}
