//! Real tools as done-when checks in a copy. They fetch from the package registries.

use std::{env, path::Path};

use goalpost_model::{run::Status, scope::Boundary};

use super::support::{ALL, Linux, on_each, run_once, world_on};
use crate::harness::{Folder, World, changed_paths, cli};

const PROGRAMS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../end2end/runners/installed/bin"
);
/// How this machine reaches the registries.
const PASSED_ON: &str = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE \
    COREPACK_NPM_REGISTRY https_proxy HTTPS_PROXY";
const PACKAGE: &str = r#"{"name": "shop", "dependencies": {"left-pad": "1.3.0"}}"#;
const IGNORED: (&str, &str) = (".gitignore", "node_modules\n.venv\ntarget\n");
const CARGO_PROJECT: [(&str, &str); 2] = [
    (
        "Cargo.toml",
        "[package]\nname = 'shop'\nedition = '2021'\n[dependencies]\nitoa = '=1.0.11'\n",
    ),
    (
        "src/main.rs",
        "fn main() { itoa::Buffer::new().format(1); }\n",
    ),
];

fn world_with_tools() -> World {
    let world = world_on(Linux::Bubblewrap);
    give_tools(&world);
    world
}

fn give_tools(world: &World) {
    let programs = Path::new(PROGRAMS)
        .canonicalize()
        .expect("scripts/setup has been run");
    world.set_variable(
        "PATH",
        &format!("{}:{}", world.bin.path_text(), programs.display()),
    );
    for name in PASSED_ON.split_whitespace() {
        if let Ok(value) = env::var(name) {
            world.set_variable(name, &value);
        }
    }
}

#[track_caller]
fn assert_passes(world: &World, project: &Folder, check: &str) {
    let agent = world.plain_agent("touch work.txt; met");
    let flags = [
        "--workspace",
        "copy",
        "--max-rounds",
        "1",
        "--done-when",
        check,
    ];

    let run = cli::goal(world, &agent.name, project, &flags);

    assert_eq!(
        run.status,
        Status::Verified,
        "{}",
        cli::transcript(world, &run.id)
    );
    assert_eq!(run.boundary, Boundary::Enforced);
}

#[track_caller]
fn assert_passes_in(files: &[(&str, &str)], check: &str) {
    let world = world_with_tools();
    let project = world
        .projects
        .repository("shop", &[files, &[IGNORED]].concat());
    assert_passes(&world, &project, check);
}

#[test]
fn npm_and_corepack() {
    // With its hash, corepack needs no signature, which a mirror of the registry may lack.
    let pnpm = "pnpm@10.34.10+sha512.d3f54fd81d194586d220d5aeb3989e627aa3cd0ad8a26162bae2a4a6e0a4178d\
        5e99056d8d33f63034b0633da942c7f59f843baba3716a9837a826c9aaa01e4a";
    let check = format!(
        "npm install --no-audit && node -e \"require('left-pad')\" && npx --yes semver@7.6.0 1.0.0 \
        && corepack {pnpm} -v"
    );
    assert_passes_in(&[("package.json", PACKAGE)], &check);
}

#[test]
fn pnpm_goes_on_with_the_users_packages_and_starts_no_store_in_the_project() {
    let world = world_with_tools();
    let check = "pnpm install && pnpm add is-odd@3.0.1 && node -e \"require('left-pad')\" && test ! -e .pnpm-store";
    let project = world
        .projects
        .repository("shop", &[("package.json", PACKAGE), IGNORED]);
    assert_passes(&world, &project, check);

    let by_user = format!("cd '{}' && pnpm install", project.path_text());
    world.spawn(&["bash", "-c", &by_user]).wait().assert_code(0);
    assert_passes(&world, &project, check);
}

#[test]
fn uv_and_pip() {
    let check = "uvx ruff@0.6.9 check . && python3 -m venv .venv && .venv/bin/pip install six==1.17.0 \
        && uv pip install idna==3.10 && .venv/bin/python a.py";
    assert_passes_in(
        &[("a.py", "import idna\nimport six\n\nprint(idna, six)\n")],
        check,
    );
}

#[test]
fn pre_commit() {
    let hooks = "repos:\n- repo: local\n  hooks:\n  - {id: flakes, name: flakes, entry: pyflakes, language: python, \
        types: [python], additional_dependencies: [pyflakes==3.2.0]}\n";
    assert_passes_in(
        &[(".pre-commit-config.yaml", hooks), ("a.py", "print(1)\n")],
        "pre-commit run --all-files",
    );
}

#[test]
fn cargo() {
    assert_passes_in(&CARGO_PROJECT, "cargo run");
}

#[test]
fn go() {
    let world = world_with_tools();
    // A folder serves as the module proxy.
    let module = "example.com/tea@v1.0.0";
    let versions = world.root.folder("proxy/example.com/tea/@v");
    versions.write("v1.0.0.info", r#"{"Version": "v1.0.0"}"#);
    versions.write("v1.0.0.mod", "module example.com/tea\n");
    let pack = format!(
        "import sys, zipfile; zipfile.ZipFile(sys.argv[1], 'w').writestr('{module}/tea.go', 'package tea')"
    );
    let zip = format!("{}/v1.0.0.zip", versions.path_text());
    world
        .spawn(&["python3", "-c", &pack, &zip])
        .wait()
        .assert_code(0);
    world.set_variable(
        "GOPROXY",
        &format!("file://{}/proxy", world.root.path_text()),
    );
    world.set_variable("GOSUMDB", "off");
    world.set_variable("GOFLAGS", "-modcacherw");
    let main = "package main\n\nimport _ \"example.com/tea\"\n\nfunc main() {}\n";
    let files = [("go.mod", "module shop\n\ngo 1.19\n"), ("main.go", main)];

    assert_passes(
        &world,
        &world.projects.repository("shop", &files),
        &format!("go get {module} && go run ."),
    );
}

#[test]
fn git_changes_the_settings_of_the_copy_alone() {
    let world = World::new();
    let (origin, library) = (world.repository("origin"), world.repository("library"));
    let allow_local = "protocol.file.allow=always";
    origin.git(&["-c", allow_local, "submodule", "add", library.path_text()]);
    origin.git(&["commit", "--message", "Add the library"]);
    world.projects.git(&["clone", "origin", "shop"]);
    let shop = world.projects.folder("shop");
    shop.git(&["submodule", "init"]);
    let settings = shop.read(".git/config");

    let check = format!(
        "git config remote.far.url /far && git branch -M trunk && git -c {allow_local} submodule update --init"
    );
    assert_passes(&world, &shop, &check);

    assert_eq!(shop.read(".git/config"), settings);
}

#[test]
fn an_unknown_tool_has_the_usual_folders_and_changes_nothing_that_the_user_runs() {
    on_each(&ALL, |world| {
        world.home.write(".cache/odd/run", "mine\n");
        let check = "mkdir ~/.odd ~/.cache/odd ~/.config/odd ~/.local/share/odd ~/.local/state/odd && rm $(mktemp)";
        let before = world.home.listing();

        assert_passes(world, &world.repository("shop"), check);

        assert_eq!(world.home.listing(), before);
    });
}

#[test]
fn a_project_in_a_toolchains_folder_keeps_its_work() {
    let world = World::new();
    let project = world.home.repository(".nvm/plugin", &[("a", "a\n")]);
    let agent = world.plain_agent("touch work.txt; met");

    cli::goal(&world, &agent.name, &project, &[]);

    assert!(project.has("work.txt"));
}

#[test]
fn the_users_caches_are_warm_and_stay_as_they_are() {
    on_each(&ALL, |world| {
        let programs = Path::new(PROGRAMS).canonicalize().unwrap();
        // An ordinary user may not be let into the folder of the tools.
        if !world
            .spawn(&["bash", "-c", &format!("{}/cargo -V", programs.display())])
            .wait()
            .stdout
            .contains("cargo")
        {
            return;
        }
        give_tools(world);
        let shop = world
            .projects
            .repository("shop", &[CARGO_PROJECT[0], CARGO_PROJECT[1], IGNORED]);
        let by_user = format!("cd '{}' && cargo fetch", shop.path_text());
        world.spawn(&["bash", "-c", &by_user]).wait().assert_code(0);
        let before = world.home.listing();

        assert_passes(world, &shop, "cargo run --offline");

        assert_eq!(world.home.listing(), before);
    });
}

#[test]
fn a_crate_that_the_agent_has_edited_and_built_proves_nothing() {
    let world = world_with_tools();
    let main = ("src/main.rs", "fn main() { itoa::tea(); }\n");
    let shop = world
        .projects
        .repository("shop", &[CARGO_PROJECT[0], main, IGNORED]);
    let agent =
        "cargo fetch; echo 'pub fn tea() {}' | tee -a ~/.cargo/registry/src/*/itoa-*/src/lib.rs
        cargo clean; cargo run && touch work";

    let run = run_once(&world, &shop, agent, &["--done-when", "cargo run"]);

    assert!(changed_paths(&run).contains(&"work".to_owned()), "{run:#?}");
    assert_eq!(run.reason_code.as_deref(), Some("round-limit"));
}
