//! An agent that tidies its copy with git makes no change to the user's uncommitted work.

use goalpost_model::{copy::Review, event::EventBody, evidence::Level};

use super::support::{AS_BRANCH, IN_COPY, LINES, Shop, level};
use crate::harness::{TestApp, changed_paths, cli};

fn shop_with_uncommitted_work() -> Shop {
    let shop = Shop::new();
    shop.project.shell(
        "git branch other; sed -i s/one/ONE/ lines.txt; echo staged >> src/main.js; git add src
        mkdir drafts; echo draft > drafts/notes.txt",
    );
    shop
}

#[test]
fn what_git_drops_is_back_for_the_check_and_is_no_change_of_the_runs() {
    let shop = shop_with_uncommitted_work();
    let before = shop.project.listing();
    let check = "grep ONE lines.txt && grep staged src/main.js && cat drafts/notes.txt new.txt";
    let app = TestApp::serve(&shop.world);
    let notices_after = |command: &str| {
        let script = format!("{command}; touch new.txt");
        let run = shop.run(&script, &["--done-when", check]);
        assert_eq!(changed_paths(&run), ["new.txt"], "{command}");
        assert_eq!((level(&run), run.rounds), (Level::Proven, 1), "{command}");
        shop.keep(&run.id, &[]);
        shop.project.remove("new.txt");
        assert_eq!(shop.project.listing(), before, "{command}");
        let events = app.events(&run.id).into_iter();
        events
            .filter(|event| matches!(event.body, EventBody::Notice { .. }))
            .count()
    };

    let usual = notices_after("git status");
    assert_eq!(notices_after("git stash -u; git stash pop"), usual);
    for command in [
        "git reset --hard; git clean -fd",
        "git clean -fd drafts",
        "git checkout -- .",
        "git restore --staged --worktree src",
        "git stash -u",
        "git switch --discard-changes other",
        "git add --all; git commit -m All; git switch other",
    ] {
        assert!(notices_after(command) > usual, "{command}");
    }
}

#[test]
fn the_agents_own_edit_of_a_tidied_file_is_merged_on_top() {
    let shop = shop_with_uncommitted_work();

    let run = shop.run_in_place("git reset --hard; git clean -fd; sed -i s/seven/SEVEN/ lines.txt");

    assert_eq!(changed_paths(&run), ["lines.txt"]);
    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("one", "ONE").replace("seven", "SEVEN")
    );
    assert_eq!(shop.project.read("drafts/notes.txt"), "draft\n");
}

#[test]
fn an_edit_of_the_same_lines_is_a_conflict_until_the_markers_are_gone() {
    let shop = shop_with_uncommitted_work();
    let agent = shop.agent("git checkout lines.txt; sed -i s/one/uno/ lines.txt");
    let run = cli::goal(&shop.world, &agent.name, &shop.project, &IN_COPY);
    assert_eq!(run.reason_code.as_deref(), Some("conflict"));

    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "lines.txt");

    shop.inside(
        &run.id,
        "sed -i -e '/^[<=>]/d' -e /uno/d -e s/ONE/UNO/ lines.txt",
    );
    shop.keep(&run.id, &[]);
    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "UNO"));
}

#[test]
fn a_plain_removal_or_edit_of_uncommitted_work_is_the_runs_change() {
    for git in ["git status", "git stash -u; git stash pop"] {
        let shop = shop_with_uncommitted_work();
        let script = format!("{git}; rm drafts/notes.txt; sed -i s/ONE/one/ lines.txt");

        let run = shop.run(&script, &[]);

        assert_eq!(
            changed_paths(&run),
            ["drafts/notes.txt", "lines.txt"],
            "{git}"
        );
        shop.keep(&run.id, &[]);
        assert!(!shop.project.has("drafts/notes.txt"));
        assert_eq!(shop.project.read("lines.txt"), LINES);
    }
}

#[test]
fn a_reset_that_git_did_not_log_is_tidying_too() {
    let shop = shop_with_uncommitted_work();
    let script =
        "git stash list; env -u GIT_TRACE sh -c 'git reset --hard; git clean -fd'; touch new.txt";

    let run = shop.run(script, &[]);

    assert_eq!(changed_paths(&run), ["new.txt"]);
}

/// The user has changed the binary `logo.png` and the link `latest`, and added the binary `shop.db`.
fn shop_with_work_that_git_cannot_merge() -> Shop {
    let shop = Shop::new();
    shop.project.shell(
        r"printf '\0old' > logo.png; ln -s old latest; git add .; git commit -m Logo
        printf '\0mine' | tee logo.png shop.db; ln -sf mine latest; echo mine >> lines.txt",
    );
    shop
}

#[test]
fn a_tidied_file_that_cannot_be_merged_is_a_conflict_until_the_agent_has_seen_the_users() {
    for (file, work) in [
        ("logo.png", "printf agent >> logo.png"),
        ("shop.db", r"printf '\0agent' >> shop.db"),
        ("latest", "ln -sf agent latest"),
        ("lines.txt", "rm lines.txt"),
    ] {
        let shop = shop_with_work_that_git_cannot_merge();
        let tidy_once = "[ $round != 1 ] || { git reset --hard; git clean -fd; }";
        let script =
            format!("{tidy_once}; cat shop.db logo.png lines.txt > seen.bin || true; {work}");
        let run = shop.run(&script, &[]);

        shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", file);
        shop.project.shell("git add .; git commit -m Mine");
        shop.assert_keep_is_refused(&run.id, &AS_BRANCH, "keep-conflict", file);

        shop.continued(&run.id, &["--sync"]);
        shop.keep(&run.id, &[]);
        assert_eq!(
            shop.project.read("seen.bin").matches("mine").count(),
            3,
            "{file}"
        );
    }
}

#[test]
fn an_in_place_run_does_not_merge_such_a_file_and_can_go_on() {
    let shop = shop_with_work_that_git_cannot_merge();
    let agent = shop.agent("[ $round != 1 ] || git checkout logo.png; printf ' agent' >> logo.png");
    let run = cli::goal(
        &shop.world,
        &agent.name,
        &shop.project,
        &["--workspace", "in-place"],
    );
    assert_eq!(run.review, Some(Review::Pending));
    assert_eq!(shop.project.read("logo.png"), "\0mine");

    shop.continued(&run.id, &["--sync"]);

    assert_eq!(shop.project.read("logo.png"), "\0mine agent");
}

#[test]
fn a_binary_file_that_the_tidying_did_not_touch_is_the_runs_change() {
    let shop = shop_with_work_that_git_cannot_merge();

    shop.run_in_place("git checkout lines.txt; printf ' agent' >> shop.db");

    assert_eq!(shop.project.read("shop.db"), "\0mine agent");
}
