//! Follow-ups, syncs, shells and second opinions.

use goalpost_model::{
    ApiError,
    run::{Run, Status},
};

use super::support::{IN_COPY, LINES, Shop, assert_unchanged, basic_check, every_byte};
use crate::harness::{Signal, assert_contains, assert_ending, changed_paths, cli, wait_until};

#[test]
fn a_follow_up_works_in_the_same_copy() {
    let shop = Shop::new().with_packages();
    let run = shop.run(
        "echo $round | tee -a node_modules/rounds >> rounds.txt; git add .; git commit -qm $round",
        &[],
    );
    shop.project.write("later.txt", "later\n");

    let run = shop.continued(&run.id, &["Once more"]);

    assert_eq!(changed_paths(&run), ["rounds.txt"]);
    assert_eq!(
        shop.inside(
            &run.id,
            "cat node_modules/rounds; git log --format=%s; test ! -e later.txt"
        ),
        "1\n2\n2\n1\nStart"
    );
}

#[test]
fn a_failed_check_and_the_agent_see_each_others_writes_through_the_overlay() {
    let shop = Shop::new().with_packages();
    let check =
        "echo check >> node_modules/left-pad/1.js; [ $(wc -l < node_modules/left-pad/1.js) = 5 ]";

    let run = shop.run(
        "echo agent >> node_modules/left-pad/1.js; touch new.txt",
        &basic_check(check),
    );

    assert_eq!(
        shop.inside(&run.id, "cat node_modules/left-pad/1.js"),
        "pad\nagent\ncheck\nagent\ncheck"
    );
}

#[test]
fn a_sync_brings_the_present_state_and_hands_the_conflicts_to_the_agent() {
    let shop = Shop::new().with_packages();
    let agent = shop.world.plain_agent(
        "case $round in
        1) sed -i s/one/run/ lines.txt; touch yarn.lock; rm -r node_modules; mkdir node_modules; touch node_modules/own.js ;;
        2) cp lines.txt $TMPDIR/seen ;;
        3) sed -i -e '/^[<=>]/d' lines.txt ;;
        esac; met",
    );
    let run = cli::goal(&shop.world, &agent.name, &shop.project, &IN_COPY);
    shop.project.shell("sed -i s/one/user/ lines.txt; touch mine.txt; git add .; git commit -qm Mine; echo KEY=2 > .env");
    let before = every_byte(&shop.project);

    let synced: Run = shop
        .act(&["continue", &run.id, "--sync"])
        .assert_code(1)
        .json();

    assert_contains(
        &shop.world.tmp.read("seen"),
        "<<<<<<< project\nuser\n=======\nrun\n>>>>>>> run\n",
    );
    assert_contains(&agent.prompts()[1], "<conflicts>\nlines.txt\n</conflicts>");
    assert_eq!(changed_paths(&synced), ["lines.txt", "yarn.lock"]);
    assert_eq!(
        shop.inside(&run.id, "git log -1 --format=%s; cat .env; ls node_modules"),
        "Mine\nKEY=2\nown.js"
    );
    assert_unchanged(&shop.project, &before);
    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "conflict markers: lines.txt");

    shop.continued(&run.id, &["Resolve it"]);
    assert!(!agent.prompts()[2].ends_with("</conflicts>"));
    assert_contains(
        &shop.keep(&run.id, &[]).warnings.concat(),
        "read these with care",
    );
    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("one", "user\nrun")
    );
}

#[test]
fn after_a_sync_the_users_edits_are_newer_than_what_the_agent_built() {
    let shop = Shop::new();
    let run = shop.run(
        "[ $round != 1 ] || { touch new.txt; mkdir node_modules; touch node_modules/built; }",
        &[],
    );
    shop.project
        .shell("echo edited >> src/main.js; touch -d 2001-01-01 src/main.js");

    shop.continued(&run.id, &["--sync"]);

    assert_eq!(
        shop.inside(
            &run.id,
            "find src lines.txt -type f -newer node_modules/built"
        ),
        "src/main.js"
    );
}

#[test]
fn a_sync_brings_the_users_new_packages_if_the_agent_only_ran_the_tests() {
    let shop = Shop::new().with_packages();
    let run = shop.run("touch new.txt node_modules/results.json", &[]);
    shop.project.write("node_modules/is-odd/index.js", "odd\n");

    shop.continued(&run.id, &["--sync"]);

    assert_eq!(
        shop.inside(&run.id, "cat node_modules/is-odd/index.js"),
        "odd"
    );
}

#[test]
fn what_is_changed_in_a_shell_is_kept_too_and_checked_first() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &["--done-when", "test ! -e broken.txt"]);
    let failing = cli::exec(
        &shop.world,
        &[
            "runs",
            "shell",
            &run.id,
            "--",
            "bash",
            "-c",
            "touch ~/outside; exit 7",
        ],
    );
    failing.assert_code(7);
    cli::exec(
        &shop.world,
        &["runs", "shell", &run.id, "--", "no-such-program"],
    )
    .assert_code(127);
    assert!(!shop.world.home.has("outside") && shop.show(&run.id).warnings.is_empty());

    shop.inside(&run.id, "touch broken.txt by-hand.txt");

    assert_ending(&shop.show(&run.id), Status::Done, "changed-by-hand");
    shop.assert_keep_is_refused(&run.id, &[], "keep-check-failed", "broken.txt");
    shop.inside(&run.id, "rm broken.txt");
    shop.keep(&run.id, &[]);
    assert!(shop.project.has("by-hand.txt"));
}

#[test]
fn an_open_shell_keeps_others_out_and_a_killed_one_loses_nothing() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);
    let script = "touch by-hand.txt $TMPDIR/open; sleep 600";
    let mut shell = cli::spawn(
        &shop.world,
        &["runs", "shell", &run.id, "--", "bash", "-c", script],
    );
    wait_until("the shell is open", || shop.world.tmp.has("open"));
    for action in ["keep", "discard", "continue", "shell", "delete"] {
        assert_eq!(
            shop.act(&[action, &run.id])
                .assert_code(1)
                .json::<ApiError>()
                .code,
            "copy-in-use"
        );
    }

    shell.end_with(Signal::KILL);

    assert_eq!(
        changed_paths(&shop.keep(&run.id, &[])),
        ["by-hand.txt", "new.txt"]
    );
}

#[test]
fn a_copy_that_somebody_removed_is_made_again_from_the_snapshots() {
    let shop = Shop::new();
    let run = shop.run("echo $round >> rounds.txt", &[]);
    shop.world.goalpost_home.shell("rm -r copies/*");

    shop.continued(&run.id, &[]);
    shop.keep(&run.id, &[]);

    assert_eq!(shop.project.read("rounds.txt"), "1\n2\n");
}

#[test]
fn a_second_opinion_starts_where_the_first_run_did_and_they_list_each_other() {
    for workspace in ["copy", "in-place"] {
        let shop = Shop::new();
        shop.project.write("draft.txt", "draft\n");
        let agent = shop.world.plain_agent("touch first.txt; met");
        let first = cli::goal(
            &shop.world,
            &agent.name,
            &shop.project,
            &["--workspace", workspace, "--done-when", "true"],
        );
        shop.project
            .shell("echo later | tee -a draft.txt > later.txt; git add .; git commit -qm Later");
        let other = shop.world.plain_agent("{ git log --format=%s; git status --short; cat draft.txt; } > $TMPDIR/seen; touch second.txt; met");
        let opinion = |id: &str| {
            shop.act(&["second-opinion", id, "--agent", &other.name])
                .assert_code(0)
                .json::<Run>()
        };

        let second = opinion(&first.id);

        assert_ending(&second, Status::Verified, "check-passed");
        assert_eq!(shop.world.tmp.read("seen"), "Start\n?? draft.txt\ndraft\n");
        assert_eq!(other.prompts(), agent.prompts());
        assert_eq!(changed_paths(&second), ["second.txt"]);
        let third = opinion(&second.id);
        assert_eq!(third.siblings, [first.id.as_str(), &second.id]);
        assert_eq!(
            shop.show(&first.id).siblings,
            [second.id.as_str(), &third.id]
        );

        shop.act(&["delete", &first.id]).assert_code(0);
        assert_eq!(shop.keep(&second.id, &[]).siblings, [third.id]);
        assert_eq!(shop.project.git(&["status", "--short"]), "?? second.txt");
    }
}
