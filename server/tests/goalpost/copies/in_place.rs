//! An in-place run works in a copy, whose changes are merged into the files when it ends.

use goalpost_model::{
    ApiError,
    copy::{Review, Workspace},
    run::{Run, Status},
};
use serde_json::json;

use super::support::{AS_BRANCH, LINES, Shop, assert_unchanged, every_byte};
use crate::harness::{
    Outcome, PlainAgent, Process, Signal, TestApp, assert_contains, assert_ending, changed_paths,
    cli, goal_args, goal_submission,
};

const SHOUT_FIRST: &str = "sed -i s/one/ONE/ lines.txt";

/// Starts a run, and waits until its agent has come to its `hold`.
fn start(shop: &Shop, agent: &PlainAgent, flags: &[&str]) -> Process {
    let flags = [&["--json"], flags].concat();
    let process = cli::spawn(&shop.world, &goal_args(&agent.name, &shop.project, &flags));
    agent.wait_until_holding();
    process
}

/// The user runs a script while the agent works.
fn run_during(shop: &Shop, work: &str, users_script: &str, flags: &[&str]) -> Outcome {
    let agent = shop.agent(&format!("{work}; hold"));
    let mut process = start(shop, &agent, flags);
    shop.project.shell(users_script);
    agent.release();
    process.wait()
}

#[test]
fn only_the_files_are_merged_and_only_at_the_end() {
    let shop = Shop::new().with_packages();
    shop.project.write(".env", "KEY=1\n");
    let git = shop.project.folder(".git");
    let (all_before, git_before) = (every_byte(&shop.project), every_byte(&git));
    let agent = shop.agent(&format!(
        "rm -r .env node_modules; {SHOUT_FIRST}; git commit -qam Shout; git config a.b c; hold"
    ));

    let mut process = start(&shop, &agent, &[]);
    assert_unchanged(&shop.project, &all_before);
    agent.release();

    let run: Run = process.wait().assert_code(0).json();
    assert_eq!(run.workspace, Workspace::InPlace);
    assert_eq!(
        (run.review, run.can_undo, run.copy_bytes),
        (None, true, None)
    );
    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "ONE"));
    assert_eq!(shop.project.read(".env"), "KEY=1\n");
    assert_eq!(shop.project.read("node_modules/left-pad/1.js"), "pad\n");
    assert_unchanged(&git, &git_before);
    shop.assert_no_copy_is_left();
}

#[test]
fn what_the_user_edits_meanwhile_is_not_the_runs() {
    let shop = Shop::new();
    let edit = "sed -i s/seven/SEVEN/ lines.txt; touch mine.txt";

    let run: Run = run_during(&shop, SHOUT_FIRST, edit, &[])
        .assert_code(0)
        .json();

    assert_eq!(changed_paths(&run), ["lines.txt"]);
    let mine = LINES.replace("seven", "SEVEN");
    assert_eq!(shop.project.read("lines.txt"), mine.replace("one", "ONE"));
    shop.succeed(&["undo", &run.id]);
    assert_eq!(shop.project.read("lines.txt"), mine);
    assert!(shop.project.has("mine.txt"));
}

#[test]
fn a_conflict_leaves_the_run_pending_and_exits_1() {
    let shop = Shop::new();
    let work = format!("{SHOUT_FIRST}; touch new.txt");

    let outcome = run_during(&shop, &work, "sed -i s/one/mine/ lines.txt", &[]);

    let run: Run = outcome.assert_code(1).json();
    assert_ending(&run, Status::Done, "goal-met");
    assert_eq!(run.review, Some(Review::Pending));
    assert_contains(&run.warnings.concat(), "lines.txt");
    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "mine"));
    assert!(!shop.project.has("new.txt"));
    shop.act(&["wait", &run.id]).assert_code(1);
    let idle = shop.agent(":");
    let next = cli::goal(
        &shop.world,
        &idle.name,
        &shop.project,
        &["--after", &run.id],
    );
    assert_ending(&next, Status::Cancelled, "predecessor-failed");

    shop.project.write("lines.txt", LINES);
    shop.succeed(&["keep", &run.id]);
    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "ONE"));
}

#[test]
fn a_check_that_fails_on_the_merged_result_leaves_the_run_pending() {
    let shop = Shop::new();
    let check = ["--done-when", "test -e new.txt -a ! -e broken.txt"];

    let outcome = run_during(&shop, "touch new.txt", "touch broken.txt", &check);

    let run: Run = outcome.assert_code(1).json();
    assert_eq!(
        (run.status, run.review),
        (Status::Verified, Some(Review::Pending))
    );
    assert!(!shop.project.has("new.txt"));
    shop.succeed(&["discard", &run.id]);
    shop.assert_no_copy_is_left();
}

#[test]
fn the_work_is_merged_however_the_run_ends() {
    for status in [Status::Cancelled, Status::Failed, Status::Interrupted] {
        let shop = Shop::new();
        let agent = shop.agent("touch new.txt; hold; exit 1");
        let mut owner = start(&shop, &agent, &[]);
        let id = cli::runs(&shop.world).remove(0).id;

        match status {
            Status::Cancelled => {
                shop.act(&["cancel", &id]);
            }
            Status::Failed => agent.release(),
            _ => owner.signal(Signal::KILL),
        }

        let run: Run = shop.act(&["wait", &id]).json();
        assert_eq!((run.status, run.review, run.can_undo), (status, None, true));
        assert!(shop.project.has("new.txt"), "{status:?}");
    }
}

#[test]
fn a_merged_run_goes_on_from_the_present_state_and_one_undo_covers_all() {
    let shop = Shop::new();
    let run = shop.run_in_place("tail -n 1 lines.txt > $round.txt");
    shop.project.shell("echo mine >> lines.txt");

    let continued = shop.continued(&run.id, &[]);

    assert_eq!(changed_paths(&continued), ["1.txt", "2.txt"]);
    assert_eq!(shop.project.shell("cat 1.txt 2.txt"), "seven\nmine");
    shop.succeed(&["undo", &run.id]);
    assert_eq!(shop.project.git(&["status", "--short"]), "M lines.txt");
}

#[test]
fn an_undone_run_goes_on_without_its_earlier_work() {
    let shop = Shop::new();
    let agent = shop.agent("touch $round.txt");
    let run = cli::goal(&shop.world, &agent.name, &shop.project, &[]);
    shop.succeed(&["undo", &run.id]);

    let continued = shop.continued(&run.id, &["--sync"]);

    assert!(!continued.undone);
    assert_contains(&agent.prompts()[1], "undone");
    assert_eq!(shop.project.git(&["status", "--short"]), "?? 2.txt");
    shop.succeed(&["undo", &run.id]);
    assert_eq!(shop.project.git(&["status", "--short"]), "");
}

#[test]
fn discarding_a_pending_follow_up_leaves_the_merged_work_and_its_undo() {
    let shop = Shop::new();
    let id = shop.run_with_refused_follow_up();
    assert_eq!(shop.refusal(&["undo", &id]).code, "review-pending");

    shop.succeed(&["discard", &id]);

    assert_eq!(shop.project.shell("cat 1.txt 2.txt"), "run\nmine");
    shop.succeed(&["undo", &id]);
    assert_eq!(shop.project.git(&["status", "--short"]), "?? 2.txt");
}

#[test]
fn a_merged_run_can_become_a_branch_but_has_no_copy_to_enter_or_discard() {
    let shop = Shop::new();
    shop.project.write("draft.txt", "draft\n");
    let run = shop.run_in_place(SHOUT_FIRST);
    for action in ["discard", "shell"] {
        assert_eq!(shop.refusal(&[action, &run.id]).code, "run-kept");
    }

    let kept = shop.succeed(&[&["keep", run.id.as_str()][..], &AS_BRANCH].concat());

    assert_eq!(kept.branch.as_deref(), Some("work"));
    assert_eq!(
        shop.project.git(&["diff", "--numstat", "main", "work"]),
        "1\t1\tlines.txt"
    );
}

#[test]
fn recommended_defaults_are_refused_with_what_to_send_instead() {
    let shop = Shop::new();
    let mut submission = goal_submission(&shop.agent(":").name, &shop.project);
    submission["recommendedDefaults"] = json!(true);
    let app = TestApp::serve(&shop.world);

    let error: ApiError = app.post("/api/runs", &submission).assert_status(400).json();

    assert_eq!(error.code, "request-invalid");
    assert_contains(&error.hint.unwrap(), r#""workspace": "copy""#);
    assert!(app.runs().is_empty());
}

#[test]
fn a_cancelled_run_names_the_conflict_that_refused_its_merge() {
    let shop = Shop::new();
    let agent = shop.agent("echo run > new.txt; hold");
    let _owner = start(&shop, &agent, &[]);
    let id = cli::runs(&shop.world).remove(0).id;
    shop.project.write("new.txt", "mine\n");

    shop.act(&["cancel", &id]);

    let run: Run = shop.act(&["wait", &id]).json();
    assert_eq!(run.review, Some(Review::Pending));
    assert_contains(&run.warnings.join(" "), "conflict with yours in: new.txt");
}
