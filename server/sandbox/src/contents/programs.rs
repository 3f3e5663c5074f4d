//! Shows programs, each with what it needs to run, and not the folder around it.

use std::{
    collections::BTreeSet,
    env,
    fs::{self, File},
    io::Read,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_support::{
    Environment,
    text::{self, file_name},
};

use super::{
    checkouts::show_checkout,
    entries_of,
    secrets::{hide_secret_files_in, holds_credentials, is_secret_file_name},
    system::is_system,
};
use crate::boundary::{Permission, Rules};

/// Beside a `bin`, one of these shows that the whole folder is an installation.
const SIGNS_OF_INSTALLATION: [&str; 7] = [
    "pyvenv.cfg",
    "conda-meta",
    "release",
    "go.env",
    "pkg/tool",
    "bin/flutter",
    "boot",
];
/// Otherwise only these are shown, since a tool's folder often has its user's key in it.
const BESIDE_BIN: [&str; 7] = [
    "lib", "lib64", "libexec", "include", "share", "conf", "platform",
];
const SIGNS_OF_PACKAGE: [&str; 3] = ["package.json", "pyproject.toml", "deno.json"];
const SCRIPT_ENDINGS: [&str; 9] = ["js", "mjs", "cjs", "ts", "py", "rb", "sh", "jar", "phar"];
const SCRIPT_BYTES: u64 = 8192;
/// A link to a script that starts an interpreter that is a link, and so on.
const DEEPEST: usize = 4;

pub struct Programs<'a> {
    rules: &'a mut Rules,
    environment: &'a Environment,
    home: PathBuf,
    seen: BTreeSet<PathBuf>,
}

fn is_shell_script(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "sh")
}

fn is_program(file: &Path) -> bool {
    let is_script = file
        .extension()
        .is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|one| ending == *one));
    // People `source` their keys from such a file.
    let holds_keys =
        || is_shell_script(file) && text::read(file).is_ok_and(|text| holds_credentials(&text));
    let is_runnable = |found: fs::Metadata| {
        found.is_file() && (found.permissions().mode() & 0o111 != 0 || (is_script && !holds_keys()))
    };
    file.metadata().is_ok_and(is_runnable) && !is_secret_file_name(&file_name(file))
}

impl<'a> Programs<'a> {
    pub fn new(rules: &'a mut Rules, environment: &'a Environment) -> Self {
        Self {
            rules,
            environment,
            home: Rules::real(&environment.home),
            seen: BTreeSet::new(),
        }
    }

    pub fn show_path(&mut self, project: &Path) {
        self.show_folders_of(self.environment.variable("PATH").unwrap_or_default());
        // Conda puts only a link or a function on the path.
        if let Some(conda) = self.environment.variable("CONDA_EXE") {
            self.show_program(Path::new(conda), 0);
        }
        for name in [".venv", "venv"] {
            self.show_program(&project.join(name).join("bin/python"), 0);
        }
    }

    pub fn show_folders_of(&mut self, search_path: &str) {
        for folder in
            env::split_paths(search_path).filter(|folder| folder.is_absolute() && folder.is_dir())
        {
            let real = self.rules.open_way_to(&folder);
            if self.seen.insert(real.clone()) {
                self.show_folder_on_path(&real);
            }
        }
    }

    fn show_folder_on_path(&mut self, folder: &Path) {
        let was_shown = self.rules.permission_for(folder).shows();
        let is_for_programs =
            ["bin", "sbin", ".bin", "shims"].contains(&file_name(folder).as_str());
        if !was_shown && is_for_programs {
            self.show_installation_of(&folder.join("any"), 0);
        }
        for entry in entries_of(folder) {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            // The system has thousands, and next to none leads out of it.
            let leads_out = || {
                entry
                    .path()
                    .read_link()
                    .is_ok_and(|target| target.is_absolute() && !is_system(&target))
            };
            if !was_shown || (is_link && leads_out()) {
                self.show_program(&entry.path(), 0);
            }
        }
    }

    /// Shows the programs and scripts that a text names by their full paths.
    pub fn show_named_in(&mut self, text: &str, depth: usize) {
        let words = text.split(|c: char| c.is_whitespace() || "\"'`=,;()[]\\!".contains(c));
        for word in words {
            let from_home = ["~/", "$HOME/", "${HOME}/"]
                .iter()
                .find_map(|start| word.strip_prefix(start));
            let path =
                from_home.map_or_else(|| word.into(), |rest| self.environment.home.join(rest));
            if path.is_absolute() && !word.starts_with("//") && !is_system(&path) {
                self.show_program(&path, depth);
            }
        }
    }

    pub fn show_program(&mut self, path: &Path, depth: usize) {
        if depth > DEEPEST || !self.seen.insert(path.to_owned()) || !is_program(path) {
            return;
        }
        let real = self.rules.open_way_to(path);
        if is_system(&real) && self.rules.permission_for(&real).shows() {
            return;
        }
        // The way to it may lead through a virtual environment, which it then needs.
        for file in [path, &real] {
            let folder = Rules::real(file.parent().unwrap_or(file));
            if !self.rules.permission_for(&folder).shows()
                && folder.with_file_name("pyvenv.cfg").exists()
            {
                self.show_installation_of(&folder.join("any"), depth);
            }
        }
        if !self.rules.permission_for(&real).shows() {
            self.show_installation_of(&real, depth);
        }
        let mut start = Vec::new();
        let _ = File::open(&real).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut start));
        if start.starts_with(b"#!") {
            self.show_named_in(&String::from_utf8_lossy(&start), depth + 1);
        }
    }

    fn show_installation_of(&mut self, program: &Path, depth: usize) {
        let folder = program.parent().unwrap_or(program);
        let prefix = folder.parent().unwrap_or(folder);
        let packages = program
            .ancestors()
            .filter(|above| above.ends_with("node_modules"))
            .last();
        let own_folder = program.ancestors().find(|above| {
            above.parent().is_some_and(|all| {
                [".local/share", ".local/opt", "Cellar"]
                    .iter()
                    .any(|end| all.ends_with(end))
            })
        });
        let package = folder.ancestors().take(4).find(|above| {
            SIGNS_OF_PACKAGE
                .iter()
                .any(|sign| above.join(sign).exists())
        });
        let is_in_bin = ["bin", "sbin", "shims"].contains(&file_name(folder).as_str());

        if let Some(whole) = packages.or(own_folder) {
            self.show(whole);
        } else if is_in_bin
            && SIGNS_OF_INSTALLATION
                .iter()
                .any(|sign| prefix.join(sign).exists())
        {
            self.show(prefix);
            self.show_program(&folder.join("python"), depth + 1);
        } else if is_in_bin {
            self.show(folder);
            // In these, `share` and `lib` are the user's own.
            if prefix != self.home && !prefix.ends_with(".local") {
                for name in BESIDE_BIN {
                    self.show(&prefix.join(name));
                }
            }
        } else if let Some(package) = package
            && !self.home.starts_with(package)
            && !is_shell_script(program)
        {
            show_checkout(self.rules, package);
        }
        self.rules.show(program, Permission::ReadOnly);
    }

    fn show(&mut self, path: &Path) {
        let real = Rules::real(path);
        if !self.home.starts_with(&real) && !self.rules.permission_for(&real).shows() {
            // A run may install into what is the user's to install into.
            let is_own = real.starts_with(&self.home);
            self.rules.show(
                path,
                if is_own {
                    Permission::Private
                } else {
                    Permission::ReadOnly
                },
            );
            hide_secret_files_in(self.rules, &real, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_program_comes_with_its_installation_and_without_its_neighbours() {
        let home = Folder::temporary();
        let shown = [
            "bin/wrapper",
            ".fly/bin/fly",
            "tools/node/bin/node",
            "tools/node/lib/a.js",
            "venvs/a/bin/tool",
            "venvs/a/pyvenv.cfg",
            "python/bin/python3",
            "python/lib/os.py",
            "lib/node_modules/cli/cli.js",
            "lib/node_modules/other/a",
            "Downloads/single",
            "code/server/dist/index.js",
            "code/server/package.json",
        ];
        let hidden = [
            ".fly/config.yml",
            "bin/.env",
            "Downloads/passport.pdf",
            "code/server/.env",
            "code/server/apps/web/.env",
            "code/other/a.js",
            "code/other/package.json",
            ".local/share/keyrings/login",
            "share/notes",
            ".ssh/id_ed25519",
        ];
        for file in shown.iter().chain(&hidden) {
            home.script(file, "");
        }
        home.script(
            "bin/wrapper",
            r#"source ~/keys.sh; ~/code/other/deploy.sh; ssh -i ~/.ssh/id_ed25519; exec "$HOME/code/server/dist/index.js""#,
        );
        home.script("code/other/deploy.sh", "");
        home.write("keys.sh", "export NPM_TOKEN=abc");
        home.shell(
            "mkdir .local/bin; cd .local/bin
            ln -s ~+/../../venvs/a/bin/tool ../../lib/node_modules/cli/cli.js ../../Downloads/single .
            ln -s ../../../python/bin/python3 ../../venvs/a/bin/python",
        );
        let path =
            ["bin", ".fly/bin", "tools/node/bin", ".local/bin"].map(|folder| home.at(folder));
        let environment = Environment {
            home: home.path().into(),
            variables: [(
                "PATH".into(),
                env::join_paths(path).unwrap().into_string().unwrap(),
            )]
            .into(),
        };
        let mut rules = Rules::default();

        Programs::new(&mut rules, &environment).show_path(home.path());

        let is_shown = |file: &&str| rules.permission_for(&home.at(file)).shows();
        let found: Vec<&str> = shown.into_iter().chain(hidden).filter(is_shown).collect();
        assert_eq!(found, shown);
        assert!(!is_shown(&"keys.sh"));
    }
}
