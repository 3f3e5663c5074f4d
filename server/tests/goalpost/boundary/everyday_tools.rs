//! Real tools as done-when checks in a copy. They fetch from the package registries.

use std::{env, os::unix::net::UnixListener, path::Path};

use goalpost_model::{run::Status, scope::Boundary};

use crate::harness::{Folder, World, cli};

const PROGRAMS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../end2end/runners/installed/bin"
);
/// How this machine reaches the registries.
const PASSED_ON: &str = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE \
    COREPACK_NPM_REGISTRY https_proxy HTTPS_PROXY";
const PACKAGE: &str = r#"{"name": "shop", "dependencies": {"left-pad": "1.3.0"}}"#;
const IGNORED: (&str, &str) = (".gitignore", "node_modules\n.venv\ntarget\n");

fn world_with_tools() -> World {
    let world = World::new();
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
    world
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
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[dependencies]\nitoa = '=1.0.11'\n";
    let main = "fn main() { itoa::Buffer::new().format(1); }\n";
    assert_passes_in(
        &[("Cargo.toml", manifest), ("src/main.rs", main)],
        "cargo run",
    );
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
    let settings = shop.read(".git/config");

    let check = format!(
        "git config remote.far.url /far && git branch -M trunk && git -c {allow_local} submodule update --init"
    );
    assert_passes(&world, &shop, &check);

    assert_eq!(shop.read(".git/config"), settings);
}

#[test]
fn an_unknown_tool_works_and_changes_nothing_that_the_user_runs() {
    let world = World::new();
    let home = &world.home;
    for file in [
        ".bashrc",
        ".local/bin/tool",
        ".odd/plugin",
        ".cache/odd/run",
        ".local/share/odd/run",
    ] {
        home.write(file, "mine\n");
    }
    let (shop, other) = (world.repository("shop"), world.repository("other"));
    let scratch = format!("/tmp/{}", world.root.path().file_name().unwrap().display());
    let private = format!(
        "~/.odd/plugin ~/.cache/odd/run ~/.cache/new ~/.local/share/odd/run ~/.local/state/new {scratch}"
    );
    let refused = format!(
        "~/.bashrc ~/.local/bin/tool ~/.local/bin/new {}/README.md",
        other.path_text()
    );
    let check = format!(
        "grep mine ~/.odd/plugin && for file in {private}; do echo theirs > $file && grep theirs $file || exit 1; done \
        && for file in {refused}; do ! echo theirs > $file || exit 1; done"
    );
    let before = (home.listing(), other.listing());

    assert_passes(&world, &shop, &check);

    assert_eq!((home.listing(), other.listing()), before);
    assert!(!Path::new(&scratch).exists());
}

#[test]
fn without_overlays_a_new_tool_still_works() {
    let world = World::new();
    let real = which::which("bwrap").unwrap();
    let old = format!("[[ $* != *-overlay* ]] && exec {} \"$@\"", real.display());
    world.install("bwrap", &old);
    world.home.write(".cache/odd/run", "mine\n");
    let check = "mkdir ~/.cache/new ~/.local/share/new && grep mine ~/.cache/odd/run && ! touch ~/.cache/odd/run \
        && rm $(mktemp -p /tmp)";

    assert_passes(&world, &world.repository("shop"), check);

    assert!(!world.home.has(".cache/new"));
}

#[test]
fn a_project_in_a_tools_folder_keeps_its_work_and_a_socket_there_still_answers() {
    let world = world_with_tools();
    let project = world.home.repository(".config/editor", &[("a", "a\n")]);
    let _listener = UnixListener::bind(world.home.folder(".keys").at("socket")).unwrap();
    let connect = "python3 -c \"import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])\" ~/.keys/socket";
    let agent = world.plain_agent("touch work.txt; met");

    let run = cli::goal(
        &world,
        &agent.name,
        &project,
        &["--done-when", connect, "--max-rounds", "1"],
    );

    assert_eq!(run.status, Status::Verified, "{run:#?}");
    assert!(project.has("work.txt"));
}
