//! Repositories that lie in a project, are linked from it, or are made during a run.

use goalpost_model::scope::{Access, Mark};
use goalpost_testing::Folder;
use goalpost_workspace::{ChangeWarning, Direction, find_repositories};

use crate::harness::{Run, shop};

/// It has committed, untracked and ignored files.
fn inner_repository(project: &Folder) -> Folder {
    let inner = project.repository("inner", &[("kept.txt", "kept\n")]);
    inner.write(".git/info/exclude", "private.txt\n");
    inner.write("private.txt", "private\n");
    inner.write("draft.txt", "draft\n");
    inner
}

#[test]
fn the_files_of_an_inner_repository_stay_when_the_agent_has_removed_its_git_folder() {
    let shop = shop();
    inner_repository(&shop);
    let before = shop.listing();
    let script = "rm -rf inner/.git; touch new.txt; git add --all; git commit -m Flatten";
    let mut run = Run::kept(&shop, script);

    run.undo();

    assert_eq!(run.changed_paths(), ["new.txt"]);
    assert_eq!(shop.listing(), before);
}

#[test]
fn a_writable_inner_repository_without_its_git_folder_loses_only_what_the_run_created() {
    let shop = shop();
    let inner = inner_repository(&shop);
    let before = shop.listing();
    let mut run = Run::in_folders(&[&shop, &inner]);
    run.work_and_keep(&inner, "rm -rf .git; echo agent | tee kept.txt new.txt");

    run.undo();

    assert!(inner.has(".git"));
    assert_eq!(run.changed_paths(), ["kept.txt", "new.txt"]);
    assert_eq!(shop.listing(), before);
}

#[test]
fn the_files_of_a_submodule_stay_when_the_agent_has_made_it_a_plain_folder() {
    let shop = shop();
    inner_repository(&shop);
    shop.shell("git add inner; git commit -m Submodule");
    let before = shop.listing();
    let script = "git rm --cached inner; rm -rf inner/.git; git add --all";

    Run::kept(&shop, script).undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn an_inner_repository_that_was_flattened_and_moved_stays_where_it_is() {
    let shop = shop();
    inner_repository(&shop);
    let before = shop.listing();

    Run::kept(&shop, "rm -rf inner/.git; mv inner vendor").undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn work_in_a_repository_that_the_agent_made_counts_as_progress_and_is_called_out() {
    let shop = shop();
    let mut run = Run::in_folders(&[&shop]);
    let copy = run.begin(&shop);
    let at_first = run.changes.fingerprint();
    assert_eq!(run.survey().fingerprint, at_first);

    copy.shell("git init app; touch app/1");
    let after_one_round = run.survey().fingerprint;
    assert_ne!(after_one_round, at_first);
    assert_eq!(run.survey().fingerprint, after_one_round);
    copy.shell("touch app/2");
    assert_ne!(run.survey().fingerprint, after_one_round);

    run.close();
    let folder = format!("{}/app", shop.path_text());
    assert_eq!(
        run.changes.warnings(),
        [ChangeWarning::NewRepositoryInCopy { folder }]
    );
}

#[test]
fn a_repository_behind_a_link_is_writable_only_when_it_is_marked_so() {
    let project = shop();
    let elsewhere = shop();
    project.symlink("api", elsewhere.path());
    let mark = Mark {
        path: "api".to_owned(),
        access: Access::Write,
    };

    let found = find_repositories(project.path()).unwrap();
    assert_eq!(found[1].path, "api");
    assert_eq!(found[1].access(&[]), Access::Read);
    assert_eq!(found[1].access(&[mark]), Access::Write);

    let mut run = Run::in_folders(&[&project, &elsewhere]);
    run.work(&project, "touch api/asked.txt");
    assert!(!elsewhere.has("asked.txt"));
    run.keep();
    assert!(elsewhere.has("asked.txt"));
    assert_eq!(run.changed_paths(), ["asked.txt"]);
    run.undo();
    assert!(!elsewhere.has("asked.txt"));
}

#[test]
fn a_conflict_in_one_repository_leaves_the_others_untouched() {
    let project = Folder::temporary();
    let api = project.repository("api", &[]);
    let web = project.repository("web", &[]);
    let mut run = Run::in_folders(&[&project, &api, &web]);
    run.work_and_keep(&project, "touch api/new.txt web/new.txt");
    web.write("new.txt", "user\n");

    run.assert_conflict(Direction::Undo, "web/new.txt");

    assert!(api.has("new.txt"));
}
