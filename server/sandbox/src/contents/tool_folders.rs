//! Where toolchains and package caches lie in the home folder.

use std::path::{Path, PathBuf};

use goalpost_support::Environment;

use super::{paths_in, secrets::hide_secret_files_in};
use crate::boundary::{Permission, Rules};

/// Version managers, and what they and others install.
const TOOLCHAINS: &str = ".rustup .cargo/bin .cargo/env .nvm .fnm .volta .nodenv .deno .bun/bin .bun/install/global \
    .pyenv .virtualenvs .conda/envs .pixi .rbenv .rvm .gem .sdkman .jenv .jdks .asdf .proto .goenv sdk go/bin \
    .ghcup .opam .dotnet .juliaup .mix .config/nvm .local/lib .local/pipx .local/state/mise .local/share/mise \
    .local/share/fnm .local/share/uv/python .local/share/pipx .local/share/gem \
    .local/share/virtualenvs .local/share/pnpm/global .local/share/pypoetry/venv Android/Sdk \
    .cache/ms-playwright .cache/puppeteer .cache/Cypress .cache/selenium .cache/electron .cache/huggingface/hub \
    Library/Caches/ms-playwright Library/Android/sdk";
/// Cargo's are three, so that the small ones are copied where the large one cannot be.
const CACHES: &str = ".cargo/registry/index .cargo/registry/cache .cargo/registry/src .cargo/git \
    .npm/_cacache .npm/_npx .cache/yarn .yarn/berry/cache .local/share/pnpm/store .cache/pnpm .bun/install/cache \
    .cache/node .cache/node-gyp .cache/deno .cache/pip .cache/uv .cache/pypoetry .cache/pre-commit \
    go/pkg .cache/go-build .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks .ivy2/cache \
    .cache/coursier .nuget/packages .cache/composer .pub-cache .hex/packages .cabal/packages .cabal/store \
    .cache/sccache .cache/ccache Library/Caches/pip Library/Caches/go-build Library/Caches/Yarn Library/pnpm/store";
/// The start of one of those paths, and the variable that moves it.
const MOVED_BY: [(&str, &str); 25] = [
    (".local/share/mise", "MISE_DATA_DIR"),
    (".local/share/fnm", "FNM_DIR"),
    (".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"),
    (".local/share/uv/tools", "UV_TOOL_DIR"),
    (".local/share/pnpm", "PNPM_HOME"),
    (".cache/uv", "UV_CACHE_DIR"),
    (".cache/pip", "PIP_CACHE_DIR"),
    (".cache/go-build", "GOCACHE"),
    (".cache/ms-playwright", "PLAYWRIGHT_BROWSERS_PATH"),
    (".rustup", "RUSTUP_HOME"),
    (".nvm", "NVM_DIR"),
    (".volta", "VOLTA_HOME"),
    (".pyenv", "PYENV_ROOT"),
    (".rbenv", "RBENV_ROOT"),
    (".sdkman", "SDKMAN_DIR"),
    (".asdf", "ASDF_DATA_DIR"),
    (".bun", "BUN_INSTALL"),
    // From here on the folder holds settings or secrets too, so a run gets a fresh one.
    (".config", "XDG_CONFIG_HOME"),
    (".local/share", "XDG_DATA_HOME"),
    (".local/state", "XDG_STATE_HOME"),
    (".cache", "XDG_CACHE_HOME"),
    (".cargo", "CARGO_HOME"),
    (".npm", "npm_config_cache"),
    ("go", "GOPATH"),
    (".gradle", "GRADLE_USER_HOME"),
];
/// Variables that name a toolchain or a cache by themselves.
const NAMED_TOOLCHAINS: &str = "JAVA_HOME GOROOT ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX GEM_HOME MAVEN_HOME";
const NAMED_CACHES: &str = "GOMODCACHE YARN_CACHE_FOLDER COREPACK_HOME SCCACHE_DIR CCACHE_DIR";

fn named<'a>(environment: &'a Environment, variable: &str) -> Option<&'a Path> {
    let folder = Path::new(environment.variable(variable)?);
    (folder.is_absolute() && !environment.home.starts_with(folder)).then_some(folder)
}

/// Where a path under the home folder really is.
pub fn locate(usual: &str, environment: &Environment) -> PathBuf {
    let moved = MOVED_BY.iter().find_map(|(start, variable)| {
        let rest = Path::new(usual).strip_prefix(start).ok()?;
        let folder = Path::new(environment.variable(variable)?);
        folder
            .is_absolute()
            .then(|| folder.join(rest).components().collect())
    });
    moved.unwrap_or_else(|| environment.home.join(usual))
}

pub fn show(rules: &mut Rules, environment: &Environment) {
    // Build output that all projects share would let the user's build answer for the run's.
    let movers = MOVED_BY
        .iter()
        .map(|(_, variable)| *variable)
        .chain(["CARGO_TARGET_DIR"]);
    for folder in movers.filter_map(|variable| named(environment, variable)) {
        if rules.permission_for(&Rules::real(folder)) != Permission::Fresh {
            rules.set(folder, Permission::Fresh);
        }
    }
    for usual in [".cache", ".config", ".local/share", ".local/state"] {
        let folder = rules.open_way_to(&locate(usual, environment));
        rules.empty_folders.push(folder);
    }
    for (usual, variables, permission) in [
        (TOOLCHAINS, NAMED_TOOLCHAINS, Permission::Private),
        (CACHES, NAMED_CACHES, Permission::Cache),
    ] {
        let usual = usual.split(' ').map(|usual| locate(usual, environment));
        let by_name = variables
            .split(' ')
            .filter_map(|variable| Some(named(environment, variable)?.to_owned()));
        for folder in usual.chain(by_name).filter(|folder| folder.exists()) {
            let real = Rules::real(&folder);
            let is_shown = rules.permission_for(&real).shows();
            if (is_shown && permission == Permission::Private)
                || Rules::real(&environment.home).starts_with(&real)
            {
                rules.open_way_to(&folder);
                continue;
            }
            rules.set(&folder, permission);
            if permission == Permission::Private {
                hide_secret_files_in(rules, &real, 1);
            }
        }
    }
    // One by one, since `uvx` writes beside them.
    for tool in paths_in(&locate(".local/share/uv/tools", environment)).filter(|tool| tool.is_dir())
    {
        rules.show(&tool, Permission::ReadOnly);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_absolute_variable_moves_a_folder() {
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
