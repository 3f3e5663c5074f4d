//! A run's own changes, their diff, and undoing them.

use std::{collections::BTreeMap, fs};

use goalpost_model::{
    copy::Review,
    review::Change,
    run::{Diff, Run, Status},
};

use crate::harness::{
    Folder, TestApp, World, assert_contains, assert_ending, changed_paths, cli, goal_args,
    goal_submission,
};

const EDIT: &str = r#"
    echo "the agent's line" >> cart.txt
    rm old.txt notes.txt
    echo x >> image.bin
    chmod +x tool.sh
    mkdir '新 folder'
    echo new > '新 folder/new.txt'"#;

const EDITED: [&str; 6] = [
    "cart.txt",
    "image.bin",
    "notes.txt",
    "old.txt",
    "tool.sh",
    "新 folder/new.txt",
];

/// What git knows of the user's work.
#[derive(Debug, PartialEq)]
struct GitState {
    index: String,
    branches: String,
    stash: String,
}

#[derive(Debug, PartialEq)]
struct State {
    files: BTreeMap<String, String>,
    git: GitState,
}

fn state_of(repository: &Folder) -> State {
    State {
        files: repository.listing(),
        git: GitState {
            index: repository.git(&["ls-files", "--stage"]),
            branches: repository.git(&["branch", "--verbose"]),
            stash: repository.git(&["stash", "list"]),
        },
    }
}

/// It has stashed, staged, unstaged and untracked work.
fn dirty_repository(world: &World) -> Folder {
    let committed = [
        (".gitignore", "*.log\n"),
        ("cart.txt", "cart\n"),
        ("old.txt", "old\n"),
        ("staged.txt", "one\n"),
        ("tool.sh", "true\n"),
    ];
    let shop = world.projects.repository("shop", &committed);
    shop.write("cart.txt", "stashed\n");
    shop.git(&["stash"]);
    shop.write("staged.txt", "two\n");
    shop.git(&["add", "staged.txt"]);
    shop.write("staged.txt", "three\n");
    shop.write("cart.txt", "cart\nthe user's line\n");
    shop.write("notes.txt", "untracked\n");
    shop.write("image.bin", b"\0\xff\r\n");
    shop
}

/// Sorted.
fn paths_in(diff: &Diff) -> Vec<&str> {
    let mut paths: Vec<&str> = diff.files.iter().map(|file| file.path.as_str()).collect();
    paths.sort_unstable();
    paths
}

#[track_caller]
fn undo(world: &World, id: &str) {
    cli::exec(world, &["runs", "undo", id]).assert_code(0);
}

#[test]
fn the_diff_holds_only_the_runs_own_changes_and_gits_state_is_untouched() {
    let world = World::new();
    let shop = dirty_repository(&world);
    let before = state_of(&shop);
    let agent = world.plain_agent(&format!("{EDIT}; touch build.log; met"));

    let run = cli::goal(&world, &agent.name, &shop, &[]);
    let diff: Diff = cli::json(&world, &["runs", "diff", &run.id]);
    let printed = cli::exec(&world, &["runs", "diff", &run.id]).stdout;

    assert_eq!(state_of(&shop).git, before.git);
    assert_eq!(changed_paths(&run), EDITED);
    assert_eq!(paths_in(&diff), EDITED);
    for (path, change) in [
        ("cart.txt", Change::Modified),
        ("old.txt", Change::Deleted),
        ("新 folder/new.txt", Change::Added),
    ] {
        let file = diff.files.iter().find(|file| file.path == path).unwrap();
        assert_eq!(file.change, change, "{path}");
    }
    assert_contains(&printed, "\n the user's line\n+the agent's line\n");
}

fn undo_restores_a_dirty_tree_and_can_be_redone(work: &str) {
    let world = World::new();
    let shop = dirty_repository(&world);
    let before = state_of(&shop);
    let agent = world.plain_agent(&format!("{work}; met"));
    let id = cli::goal(&world, &agent.name, &shop, &[]).run.id;
    let after = state_of(&shop);
    assert_ne!(after.files, before.files);
    assert_eq!(after.git, before.git);

    undo(&world, &id);
    assert_eq!(state_of(&shop), before);
    assert!(cli::run(&world, &["runs", "show", &id]).undone);

    cli::exec(&world, &["runs", "redo", &id]).assert_code(0);
    assert_eq!(state_of(&shop), after);
    assert!(!cli::run(&world, &["runs", "show", &id]).undone);
}

#[test]
fn undo_takes_back_an_agents_edits_over_a_dirty_tree_and_can_be_redone() {
    undo_restores_a_dirty_tree_and_can_be_redone(EDIT);
}

#[test]
fn undo_takes_back_what_an_agent_committed_over_a_dirty_tree_and_can_be_redone() {
    let commit = "git add --all; git commit --quiet --message 'From the agent'";
    undo_restores_a_dirty_tree_and_can_be_redone(&format!("{EDIT}; {commit}"));
}

#[test]
fn undo_is_byte_for_byte_whatever_autocrlf_and_filters_are_set() {
    let world = World::new();
    let attributes = "*.loud filter=loud\n*.auto text=auto eol=crlf\n";
    let shop = world
        .projects
        .repository("shop", &[(".gitattributes", attributes)]);
    shop.git(&["config", "core.autocrlf", "true"]);
    shop.git(&["config", "filter.loud.clean", "tr a-z A-Z"]);
    shop.write("lf.txt", "a\nb\n");
    shop.write("mixed.txt", "a\r\nb\n");
    shop.write("mixed.auto", "a\nb\r\n");
    shop.write("words.loud", "Quiet Words\n");
    shop.git(&["add", "--all"]);
    shop.git(&["commit", "--message", "Add the files"]);
    let before = state_of(&shop);
    let agent = world.plain_agent("echo changed | tee *.txt *.auto *.loud; met");
    let run = cli::goal(&world, &agent.name, &shop, &[]);
    assert_eq!(shop.read("words.loud"), "changed\n");

    undo(&world, &run.id);

    assert_eq!(state_of(&shop), before);
}

#[test]
fn undo_refuses_naming_the_files_where_the_user_has_edited_them_since() {
    let world = World::new();
    let agent = world.plain_agent("echo agent | tee cart.txt till.txt; met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    app.reaches(&id, Status::Done);
    shop.write("cart.txt", "user\n");
    shop.write("unrelated.txt", "user\n");
    let edited = state_of(&shop);

    let refused = cli::exec(&world, &["runs", "undo", &id]);
    assert_contains(&refused.assert_code(1).stderr, "cart.txt");
    app.act_on(&id, "undo").assert_refusal("cart.txt");
    assert_eq!(state_of(&shop), edited);

    shop.write("cart.txt", "agent\n");
    app.act_on(&id, "undo").assert_status(200);
    assert!(!shop.has("cart.txt"));
    assert!(!shop.has("till.txt"));
    assert!(shop.has("unrelated.txt"));
    let diff: Diff = app.get(&format!("/api/runs/{id}/diff")).json();
    assert_eq!(paths_in(&diff), ["cart.txt", "till.txt"]);
}

#[test]
fn a_repository_with_no_commit_yet_can_be_changed_and_restored() {
    let world = World::new();
    let fresh = world.projects.folder("fresh");
    fresh.write("draft.txt", "draft\n");
    fresh.git(&["init"]);
    let before = state_of(&fresh);
    let agent = world.plain_agent(
        "echo more >> draft.txt; git add --all; git commit --quiet --message First; met",
    );

    let run = cli::goal(&world, &agent.name, &fresh, &[]);
    undo(&world, &run.id);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(changed_paths(&run), ["draft.txt"]);
    assert_eq!(state_of(&fresh), before);
}

#[test]
fn each_writable_repository_has_its_own_changes_and_one_undo_covers_them_all() {
    let world = World::new();
    let project = world.projects.folder("shop");
    let api = world.repository("shop/api");
    let web = world.repository("shop/web");
    let before = [state_of(&api), state_of(&web)];
    let folder = project.path_text();
    let agent = world.plain_agent(&format!(
        "touch {folder}/api/new.txt {folder}/web/new.txt; met"
    ));
    let flags = ["--write", "api", "--write", "web"];

    let run = cli::goal(&world, &agent.name, &project, &flags);
    undo(&world, &run.id);

    assert_eq!(changed_paths(&run), ["new.txt", "new.txt"]);
    assert_eq!(run.changed_files[0].repository, "api");
    assert_eq!(run.changed_files[1].repository, "web");
    assert_eq!([state_of(&api), state_of(&web)], before);
}

#[test]
fn a_folder_that_is_not_under_git_has_a_diff_and_an_undo_too() {
    let world = World::new();
    let notes = world.projects.folder("notes");
    notes.write("today.md", "Herons\n");
    let before = notes.listing();
    let agent = world.plain_agent("echo Egrets >> today.md; touch hello.txt; met");

    let run = cli::goal(&world, &agent.name, &notes, &[]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(notes.read("today.md"), "Herons\nEgrets\n");
    assert!(!notes.has(".git"));
    let diff: Diff = cli::json(&world, &["runs", "diff", &run.id]);
    assert_eq!(paths_in(&diff), ["hello.txt", "today.md"]);
    undo(&world, &run.id);
    assert_eq!(notes.listing(), before);
}

#[test]
fn a_project_that_was_moved_away_in_mid_run_gets_the_work_and_its_undo_once_it_is_back() {
    let world = World::new();
    let shop = world.projects.repository("shop", &[("a.txt", "a\n")]);
    let away = world.projects.at("away");
    let agent = world.plain_agent("echo agent > a.txt; hold; met");
    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &["--json"]));
    agent.wait_until_holding();
    fs::rename(shop.path(), &away).unwrap();
    agent.release();
    let run: Run = owner.wait().json();
    assert_ending(&run, Status::Failed, "folder-gone");
    fs::rename(&away, shop.path()).unwrap();
    assert_eq!(run.review, Some(Review::Pending), "{run:#?}");
    assert_eq!(shop.read("a.txt"), "a\n");

    cli::exec(&world, &["runs", "keep", &run.id]).assert_code(0);
    assert_eq!(shop.read("a.txt"), "agent\n");

    undo(&world, &run.id);
    assert_eq!(shop.read("a.txt"), "a\n");
}

#[test]
fn an_agent_that_wipes_its_folder_destroys_no_history_and_nothing_ignored() {
    let world = World::new();
    let shop = dirty_repository(&world);
    shop.write("build.log", "ignored\n");
    let before = state_of(&shop);
    let agent = world.plain_agent("rm -rf ./* ./.[!.]*; met");

    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert!(!shop.has("notes.txt"), "{run:#?}");
    assert_eq!(shop.read("build.log"), "ignored\n");
    assert_eq!(state_of(&shop).git, before.git);
    undo(&world, &run.id);
    assert_eq!(state_of(&shop), before);
}

#[test]
fn work_in_a_repository_that_the_agent_made_counts_as_progress_and_is_called_out() {
    let world = World::new();
    let agent = world
        .plain_agent("git init --quiet app; touch app/$round; [ $round = 5 ] && met || echo More.");
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(run.rounds, 5);
    assert_eq!(run.warnings.len(), 1, "{run:#?}");
    assert_contains(&run.warnings[0], "/app ");
    assert!(shop.has("app/5") && !shop.has("app/.git"));
}
