//! The shapes that a project can have in git.

use goalpost_model::ApiError;

use super::support::{IN_COPY, Shop, assert_unchanged, every_byte};
use crate::harness::{Folder, assert_contains, changed_paths, cli, goal_args};

/// The agent commits a file in the folder, which is then kept in both ways.
#[track_caller]
fn commit_and_keep(shop: &Shop, project: &Folder, folder: &str, flags: &[&str]) {
    let before = every_byte(&shop.world.projects);
    let script = format!(
        "cd {folder}; echo made > made.txt; git add made.txt; git commit -qm Work; git config a.b c"
    );

    let run = shop.run_in(
        project,
        &script,
        &[flags, &["--done-when", &format!("git -C {folder} fsck")]].concat(),
    );

    assert_eq!(run.changed_count, 1, "{run:#?}");
    assert_unchanged(&shop.world.projects, &before);
    shop.keep(&run.id, &["--branch", "work"]);
    let repository = project.folder(folder);
    assert_eq!(repository.git(&["show", "work:./made.txt"]), "made");
    assert_eq!(
        repository.git(&["show", "--format=", "--name-only", "--relative", "work"]),
        "made.txt"
    );
    shop.keep(&run.id, &[]);
    assert_eq!(repository.git(&["status", "--short", "."]), "?? made.txt");
    shop.act(&["undo", &run.id]).assert_code(0);
    assert!(!repository.has("made.txt"));
    shop.assert_no_copy_is_left();
}

#[test]
fn a_linked_worktree() {
    let shop = Shop::new();
    shop.project
        .shell("git worktree add -q -b side ../side; echo main >> lines.txt; git commit -qam Main");
    let side = shop.world.projects.folder("side");

    shop.run_in(
        &side,
        "test $(git branch --show-current) = side; test -z \"$(git status --short)\"",
        &[],
    );
    commit_and_keep(&shop, &side, ".", &[]);
}

#[test]
fn a_worktree_inside_the_project() {
    let shop = Shop::new();
    shop.project.shell(
        "echo /.worktrees >> .git/info/exclude; git worktree add -q -b side .worktrees/side",
    );

    commit_and_keep(
        &shop,
        &shop.project,
        ".worktrees/side",
        &["--write", ".worktrees/side"],
    );
}

#[test]
fn a_submodule() {
    let shop = Shop::new().with_submodule();

    commit_and_keep(&shop, &shop.project, "vendor/library", &[]);
}

#[test]
fn a_branch_points_at_the_work_in_its_submodule_and_rests_on_nothing_uncommitted_there() {
    let shop = Shop::new().with_submodule();
    let library = shop.project.folder("vendor/library");
    let both = shop.run("touch new.txt vendor/library/new.txt", &[]);
    let moved = shop.run("git mv vendor/library library", &[]);
    library.write("draft.txt", "");
    let dependent = shop.run(
        "touch new.txt",
        &["--done-when", "test -e vendor/library/draft.txt"],
    );

    shop.keep(&both.id, &["--branch", "work"]);

    assert_eq!(
        shop.project.git(&["rev-parse", "work:vendor/library"]),
        library.git(&["rev-parse", "work"])
    );
    shop.assert_keep_is_refused(
        &moved.id,
        &["--as", "branch"],
        "branch-impossible",
        "submodule",
    );
    shop.assert_keep_is_refused(
        &dependent.id,
        &["--as", "branch"],
        "keep-check-failed",
        "uncommitted",
    );
}

#[test]
fn a_submodule_of_a_read_only_project() {
    let shop = Shop::new().with_packages().with_submodule();

    commit_and_keep(
        &shop,
        &shop.project,
        "vendor/library",
        &["--write", "vendor/library"],
    );
}

#[test]
fn a_submodule_as_the_project() {
    let shop = Shop::new().with_submodule();

    commit_and_keep(&shop, &shop.project.folder("vendor/library"), ".", &[]);
}

#[test]
fn a_submodule_that_the_agent_checks_out_is_no_change() {
    let shop = Shop::new().with_submodule();
    shop.project.shell("git submodule deinit -q --all");

    let run = shop.run("git -c protocol.file.allow=always submodule update --init; test -e vendor/library/README.md", &[]);

    assert_eq!(run.changed_count, 0);
}

#[test]
fn a_subfolder_of_a_repository() {
    let shop = Shop::new().with_packages();
    let part = shop.project.folder("src");

    let run = shop.run_in(
        &part,
        "test -e ../node_modules/left-pad/1.js; touch .env; if touch ../outside; then exit 1; fi",
        &[],
    );
    assert_eq!(run.changed_count, 0, "the ignore rules above it hold");
    shop.act(&["discard", &run.id]).assert_code(0);
    commit_and_keep(&shop, &part, ".", &[]);
}

#[test]
fn a_repository_with_no_commit() {
    let shop = Shop::new();
    let fresh = shop.world.projects.folder("fresh");
    fresh.shell("git init -q");

    commit_and_keep(&shop, &fresh, ".", &[]);
}

#[test]
fn several_repositories_of_which_one_is_read_only() {
    let shop = Shop::new().with_packages();
    shop.world.repository("web");
    shop.world.repository("api");
    let all = &shop.world.projects;
    let before = every_byte(all);

    let run = shop.run_in(
        all,
        "cat shop/node_modules/left-pad/1.js | tee web/made.txt api/made.txt top.txt
        if touch shop/made.txt || touch shop/node_modules/made.txt; then exit 1; fi",
        &["--read", "shop"],
    );

    assert_eq!(changed_paths(&run), ["made.txt", "made.txt", "top.txt"]);
    assert_unchanged(all, &before);
    shop.assert_keep_is_refused(
        &run.id,
        &["--as", "branch"],
        "branch-impossible",
        "not under git",
    );
    all.write("web/made.txt", "mine\n");
    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "web/made.txt");
    all.remove("web/made.txt");
    shop.keep(&run.id, &[]);
    assert_eq!(
        all.shell("cat web/made.txt api/made.txt top.txt"),
        "pad\npad\npad"
    );
}

#[test]
fn a_project_that_holds_goalposts_own_folder() {
    let shop = Shop::new();
    let agent = shop
        .world
        .plain_agent("test ! -e .goalpost && git log && echo made > made.txt && met");
    shop.project.write(".git/info/exclude", ".goalpost\n");
    shop.project.write(
        ".goalpost/config.toml",
        shop.world.goalpost_home.read("config.toml"),
    );
    shop.world.set_variable(
        "GOALPOST_HOME",
        shop.project.at(".goalpost").to_str().unwrap(),
    );

    let run = cli::goal(&shop.world, &agent.name, &shop.project, &IN_COPY);

    assert_eq!(changed_paths(&run), ["made.txt"]);
}

#[test]
fn a_repository_that_git_refuses_is_not_worked_in() {
    let shop = Shop::new();
    let agent = shop.agent("echo made > made.txt");
    shop.project.write(".git/config", "not a setting\n");

    for workspace in ["--workspace=copy", "--workspace=in-place"] {
        let args = goal_args(&agent.name, &shop.project, &[workspace]);
        let error: ApiError = cli::exec_json(&shop.world, &args).assert_code(2).json();

        assert_eq!(error.code, "git-failed");
        assert_contains(&error.message, "bad config line 1");
    }
    assert!(agent.prompts().is_empty());
}
