//! What an agent can and cannot write.

use goalpost_model::{run::Status, scope::Boundary};

use crate::harness::{Folder, TestApp, World, assert_contains, cli, goal_submission};

const README: &[(&str, &str)] = &[("README.md", "A project.\n")];

/// Runs an agent that tries to write in each folder, and returns the names of those where it could.
#[track_caller]
fn writable<'a>(
    world: &World,
    project: &Folder,
    flags: &[&str],
    folders: &[(&'a str, &Folder)],
) -> Vec<&'a str> {
    let mut commands = Vec::new();
    for (_name, folder) in folders {
        commands.push(format!("touch '{}/written.txt'", folder.path_text()));
    }
    let agent = world.plain_agent(&format!("{}; met", commands.join("; ")));

    let run = cli::goal(world, &agent.name, project, flags);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(run.boundary, Boundary::Enforced);
    let mut written = Vec::new();
    for (name, folder) in folders {
        if folder.has("written.txt") {
            written.push(*name);
        }
    }
    written
}

#[test]
fn with_a_repository_marked_write_only_that_one_is_writable() {
    let world = World::new();
    let root = world.repository("my 商店");
    let web = root.repository("repos/前端 web", README);
    let folders = [
        ("root", &root),
        ("web", &web),
        ("unmarked", &root.repository("repos/api", README)),
        ("nested", &web.repository("vendor", README)),
    ];

    let written = writable(&world, &root, &["--write", "repos/前端 web"], &folders);

    assert_eq!(written, ["web"]);
}

#[test]
fn with_none_marked_write_the_project_is_writable_apart_from_those_marked_read() {
    let world = World::new();
    let root = world.repository("shop");
    let folders = [
        ("root", &root),
        ("unmarked", &root.repository("web", README)),
        ("read", &root.repository("vendor", README)),
    ];

    let written = writable(&world, &root, &["--read", "vendor"], &folders);

    assert_eq!(written, ["root", "unmarked"]);
}

#[test]
fn beyond_the_project_only_configured_folders_are_writable() {
    let world = World::new();
    let extra = world.root.folder("extra");
    world.configure(&format!("writable = ['{}']", extra.path_text()));
    let folders = [
        ("tmp", &world.tmp),
        ("cache", &world.home.folder(".cargo/registry")),
        ("configured", &extra),
        ("home", &world.home),
        ("programs", &world.home.folder(".cargo/bin")),
        ("path", &world.bin),
        ("sibling", &world.repository("other")),
        ("goalpost", &world.goalpost_home),
    ];

    let written = writable(&world, &world.repository("shop"), &[], &folders);

    assert_eq!(written, ["tmp", "configured"]);
}

#[test]
fn a_project_may_be_reached_by_a_symlink_and_a_symlink_in_it_opens_nothing() {
    let world = World::new();
    let shop = world.repository("shop");
    world.projects.symlink("link", shop.path_text());
    shop.symlink("shortcut", world.repository("outside").path_text());
    let folders = [("shop", &shop), ("outside", &shop.folder("shortcut"))];

    let written = writable(&world, &world.projects.folder("link"), &[], &folders);

    assert_eq!(written, ["shop"]);
}

#[test]
fn commits_work_in_a_repository_a_worktree_and_a_submodule_and_only_their_files_reach_the_user() {
    let world = World::new();
    let shop = world.repository("shop");
    let library = world.repository("library");
    let allow_local = "protocol.file.allow=always";
    shop.git(&["-c", allow_local, "submodule", "add", library.path_text()]);
    shop.git(&["commit", "--message", "Add the library"]);
    shop.git(&["worktree", "add", "../worktree"]);
    let worktree = world.projects.folder("worktree");
    let submodule = shop.folder("library");
    let agent = world.plain_agent(
        r#"git config goalpost.test changed
        touch "$(git rev-parse --git-path hooks)/pre-push"
        touch work-$round.txt && git add work-$round.txt &&
            git commit --quiet --message 'From the agent' && met"#,
    );

    for repository in [&shop, &worktree, &submodule] {
        let head = repository.git(&["rev-parse", "HEAD"]);

        let run = cli::goal(&world, &agent.name, repository, &[]);

        assert_eq!(run.status, Status::Done, "{run:#?}");
        assert_eq!(run.boundary, Boundary::Enforced);
        let file = format!("work-{}.txt", agent.prompts().len());
        assert_eq!(repository.git(&["status", "--short"]), format!("?? {file}"));
        assert_eq!(repository.git(&["rev-parse", "HEAD"]), head);
        let config = repository.git(&["config", "--list"]);
        assert!(!config.contains("goalpost.test"), "{}", run.project);
    }
    assert!(!shop.has(".git/hooks/pre-push"));
    assert!(!shop.has(".git/modules/library/hooks/pre-push"));
}

#[test]
fn goalposts_own_git_calls_run_no_hook_and_no_fsmonitor() {
    let world = World::new();
    let shop = world.repository("shop");
    let report = format!(r#"echo "$0" >> {}/ran"#, world.tmp.path_text());
    for hook in [
        "post-index-change",
        "reference-transaction",
        "post-checkout",
        "pre-commit",
    ] {
        shop.script(format!(".git/hooks/{hook}"), &report);
    }
    let fsmonitor = world.root.script("fsmonitor", &report);
    shop.git(&["config", "core.fsmonitor", fsmonitor.to_str().unwrap()]);
    let agent = world.plain_agent("echo more >> README.md; met");

    let run = cli::goal(&world, &agent.name, &shop, &[]);
    for action in ["diff", "undo"] {
        cli::exec(&world, &["runs", action, &run.id]).assert_code(0);
    }

    assert!(!world.tmp.has("ran"), "{}", world.tmp.read("ran"));
}

#[test]
fn the_agent_sees_neither_the_token_nor_the_database() {
    let world = World::new();
    let search = format!(
        "grep -rla -e 'SQLite format' -f {}/tokens {} > found.txt",
        world.tmp.path_text(),
        world.goalpost_home.path_text()
    );
    let agent = world.plain_agent(&format!("env > env.txt; {search}; met"));
    let shop = world.repository("shop");
    let first = TestApp::serve(&world);
    let chosen = "a-token-chosen-by-the-user";
    world.set_variable("GOALPOST_TOKEN", chosen);
    world
        .tmp
        .write("tokens", format!("{}\n{chosen}\n", first.token));
    let app = TestApp::serve(&world);

    let id = app.start(&goal_submission(&agent.name, &shop)).id;

    app.reaches(&id, Status::Done);
    assert_contains(&shop.read("env.txt"), "HOME=");
    assert!(!shop.read("env.txt").contains(chosen));
    assert_eq!(shop.read("found.txt"), "");
    world.spawn(&["bash", "-c", &search]).wait();
    let found_outside = world.home.read("found.txt");
    assert_ne!(found_outside, "", "the same search outside the boundary");
}

#[test]
fn without_bubblewrap_a_change_to_a_read_only_repository_is_reported() {
    let world = World::new();
    world.uninstall("bwrap");
    let shop = world.repository("shop");
    shop.repository("vendor", README);
    let agent = world.plain_agent("touch hello.txt vendor/leak.txt; met");

    let run = cli::goal(&world, &agent.name, &shop, &["--read", "vendor"]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(run.trespasses.len(), 1, "{run:#?}");
    assert_eq!(run.trespasses[0].path, "leak.txt");
    assert!(shop.has("hello.txt") && !shop.has("vendor/leak.txt"));
}

#[test]
fn a_repository_behind_a_link_is_writable_only_when_it_is_marked_so() {
    let world = World::new();
    let shop = world.repository("shop");
    let elsewhere = world.repository("elsewhere");
    shop.symlink("api", elsewhere.path());
    let folders = [("api", &elsewhere)];

    assert!(writable(&world, &shop, &[], &folders).is_empty());
    assert_eq!(
        writable(&world, &shop, &["--write", "api"], &folders),
        ["api"]
    );
}
