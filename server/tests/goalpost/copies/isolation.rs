//! The copy is the project as the user left it, and neither side sees the other's later writes.

use goalpost_model::{
    copy::{CopyUsage, Review, Workspace},
    run::{Run, Status},
};
use serde_json::json;

use super::support::{IN_COPY, Shop, assert_unchanged, basic_check, every_byte};
use crate::harness::{
    TestApp, assert_contains, assert_ending, changed_paths, cli, goal_args, goal_submission,
    wait_until,
};

#[test]
fn the_copy_has_all_that_the_user_left_at_the_projects_own_path() {
    let shop = Shop::new().with_packages();
    shop.project.shell(
        "echo staged >> lines.txt; git add lines.txt; echo unstaged >> lines.txt; echo new > notes.txt
        echo KEY=1 > .env; chmod 600 .env; ln -s src link; mkdir empty; touch -d 2001-01-01 src/main.js src",
    );
    let look = "pwd; git status --short; git diff --cached; git log --oneline; cat .env
        stat -c '%n %a %Y' .env src src/main.js empty node_modules node_modules/left-pad/7.js
        readlink link; ls node_modules/left-pad | wc -l";
    let expected = shop.project.shell(look);
    let before = every_byte(&shop.project);

    let run = shop.run(
        &format!("{{ {look}; }} > $TMPDIR/seen; echo made > made.txt"),
        &[],
    );

    assert_eq!(shop.world.tmp.read("seen").trim(), expected);
    assert_eq!(
        (run.workspace, run.review),
        (Workspace::Copy, Some(Review::Pending))
    );
    assert_eq!(changed_paths(&run), ["made.txt"]);
    assert!(!run.can_undo && run.warnings.is_empty(), "{run:#?}");
    assert_unchanged(&shop.project, &before);
}

#[test]
fn nothing_that_the_agent_does_reaches_the_users_checkout() {
    let shop = Shop::new().with_packages();
    shop.project.write(".env", "KEY=1\n");
    let before = every_byte(&shop.project);

    let run = shop.run(
        "echo KEY=2 >> .env; echo changed >> node_modules/left-pad/1.js; rm -r node_modules
        git mv src lib; git commit -qm Move; git switch -qc other; git tag v1
        echo more >> lines.txt; git stash -q; git config user.name Agent; git remote add x /nowhere
        git gc -q; find $(cat .git/objects/info/alternates) -type f -exec tee {} + < /dev/null || true",
        &basic_check("test ! -e node_modules && git fsck"),
    );

    assert_eq!(changed_paths(&run), ["lib/main.js", "src/main.js"]);
    assert_unchanged(&shop.project, &before);
    shop.keep(&run.id, &[]);
    assert_eq!(
        shop.project.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
    assert_eq!(shop.project.read(".env"), "KEY=1\n");
    assert_eq!(shop.project.read("node_modules/left-pad/1.js"), "pad\n");
    shop.assert_no_copy_is_left();
}

#[test]
fn the_users_later_writes_are_neither_seen_nor_taken_for_the_runs() {
    let shop = Shop::new().with_packages();
    let cargos_record = "node_modules/debug/.fingerprint/shop-1/dep-lib-shop";
    shop.project
        .write(".env", "KEY=1\n")
        .write(cargos_record, "old\n");
    let agent = shop.world.plain_agent(&format!(
        "hold; cat lines.txt .env {cargos_record} node_modules/left-pad/1.js > seen.txt; ls >> seen.txt; met"
    ));
    let mut process = cli::spawn(
        &shop.world,
        &goal_args(&agent.name, &shop.project, &["--workspace=copy", "--json"]),
    );
    agent.wait_until_holding();

    shop.project.shell(format!(
        "echo later >> lines.txt; echo later >> .env; echo later > later.txt; echo later >> {cargos_record}
        rm -r node_modules/left-pad; git add --all; git commit -qm Later"
    ));
    agent.release();

    let run: Run = process.wait().json();
    assert_eq!(changed_paths(&run), ["seen.txt"]);
    let seen = shop.inside(&run.id, "cat seen.txt");
    assert!(
        seen.contains("old\npad\n") && !seen.contains("later"),
        "{seen}"
    );
}

#[test]
fn a_build_of_the_users_never_makes_a_check_in_the_copy_pass() {
    let build = "[ build/out -nt source.txt ] || cat source.txt > build/out";
    let pause = "touch $TMPDIR/paused; until [ -e $TMPDIR/built ]; do sleep 0.05; done";
    // The user builds while the agent works, and then while the check runs.
    for (in_agent, in_check) in [(pause, ":"), (":", pause)] {
        let shop = Shop::new();
        shop.project.shell(
            "echo build >> .gitignore; echo old > source.txt; touch -d 2001-01-01 source.txt
            mkdir build; (cd build; seq 600 | xargs touch); cp source.txt build/out; touch -d 2002-01-01 build/*",
        );
        let agent = shop
            .world
            .plain_agent(&format!("touch new.txt; {in_agent}; met"));
        let check = format!("{in_check}; {build}; cat build/out; grep -q new build/out");
        let flags = [
            "--workspace=copy",
            "--json",
            "--max-rounds=1",
            "--proof=basic",
            "--done-when",
            &check,
        ];
        let mut process = cli::spawn(&shop.world, &goal_args(&agent.name, &shop.project, &flags));
        wait_until("the run pauses", || shop.world.tmp.has("paused"));

        shop.project
            .shell(format!("echo new > source.txt; {build}"));
        shop.world.tmp.write("built", "");

        let run: Run = process.wait().json();
        assert_ending(&run, Status::Stopped, "round-limit");
        assert_eq!(run.detail.as_deref(), Some("old"));
        assert_eq!(shop.project.read("build/out"), "new\n");
    }
}

#[test]
fn goalpost_runs_no_hook_or_setting_that_the_agent_wrote() {
    let shop = Shop::new();
    shop.world.root.shell("git init -q --bare origin.git");
    shop.project.git(&[
        "remote",
        "add",
        "origin",
        shop.world.root.at("origin.git").to_str().unwrap(),
    ]);
    // Inside the boundary it cannot write there.
    let trap = shop.world.tmp.script("trap", "touch ~/sprung; exit 1");
    let run = shop.run(
        &format!(
            "[ $round = 1 ] || {{ met; exit; }}
            echo '* filter=trap diff=trap merge=trap' > .gitattributes; echo eight >> lines.txt; git stash -q; git stash apply -q
            for name in core.fsmonitor core.sshCommand core.pager gpg.program filter.trap.clean filter.trap.smudge \
                diff.trap.textconv merge.trap.driver; do git config $name {trap}; done
            git config log.showSignature true; mkdir -p .git/hooks
            for name in pre-push pre-commit post-index-change reference-transaction; do cp {trap} .git/hooks/$name; done
            mkdir inner; cp -r .git inner/; echo inner > inner/file",
            trap = trap.display()
        ),
        &["--done-when", "true"],
    );
    shop.project
        .shell("sed -i s/one/ONE/ lines.txt; git config filter.trap.clean cat");

    shop.act(&["diff", &run.id]).assert_code(0);
    shop.continued(&run.id, &[]);
    shop.keep(&run.id, &["--as", "pr"]);
    shop.keep(&run.id, &[]);

    assert!(!shop.world.home.has("sprung"));
}

#[test]
fn what_keeping_leaves_behind_is_named() {
    let shop = Shop::new().with_packages();
    shop.project.write(".git/info/exclude", "secret.key\n");

    let run = shop.run(
        "echo KEY=2 > .env; echo key > secret.key; echo new > node_modules/new.js; echo {} > package-lock.json
        git init -q tool; echo code > tool/code.js",
        &[],
    );

    assert_eq!(changed_paths(&run), ["package-lock.json", "tool/code.js"]);
    let warnings = run.warnings.join("\n");
    assert_contains(&warnings, "does not bring back: .env, secret.key\n");
    assert_contains(
        &warnings,
        "package-lock.json. Keeping brings no installed packages",
    );
    assert_contains(&warnings, "tool was made during the run");
    assert_contains(&shop.keep(&run.id, &[]).warnings.concat(), "secret.key");
    assert_eq!(shop.project.read("tool/code.js"), "code\n");
    assert!(!shop.project.has(".env") && !shop.project.has("tool/.git"));
}

#[test]
fn an_ignored_path_is_kept_if_the_agent_gave_it_to_git_and_it_is_not_the_users() {
    let shop = Shop::new();
    shop.project.shell(
        "printf 'bin/\\nvendor/\\n/src/secret\\n' >> .gitignore; mkdir vendor; touch vendor/old src/secret .env
        git commit -qam Ignore",
    );

    let run = shop.run(
        "mkdir bin; git mv lines.txt bin/; sed -i /vendor/d .gitignore; touch vendor/new; mv src lib; git add -f .env",
        &[],
    );

    assert_eq!(
        changed_paths(&run),
        [
            ".gitignore",
            "bin/lines.txt",
            "lib/main.js",
            "lines.txt",
            "src/main.js",
            "vendor/new"
        ]
    );
}

#[test]
fn work_in_a_stash_or_on_another_branch_is_named() {
    let shop = Shop::new();

    let run = shop.run(
        "git switch -qc aside; git commit -q --allow-empty -m Aside; git switch -q main
        touch stashed.txt; git stash -qu; touch new.txt; git add .; git commit -qm Work",
        &[],
    );

    let [warning] = run.warnings.as_slice() else {
        panic!("{run:#?}")
    };
    assert!(
        warning.contains("aside") && warning.contains("stash") && !warning.contains("main"),
        "{warning}"
    );
}

#[test]
fn a_check_that_needs_what_is_left_behind_is_reported() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt .env", &basic_check("test -e .env"));

    let kept = shop.keep(&run.id, &[]);

    assert_contains(&kept.warnings.concat(), "it will fail in your folder");
}

#[test]
fn copies_of_one_project_work_at_once_up_to_the_limit() {
    let shop = Shop::new();
    shop.world.configure("max_parallel_runs = 3");
    let agent = shop.world.plain_agent(
        "name=$(mktemp -u XXXXXX); echo work > $name; git add .; git commit -qm Work || exit 1
        mktemp $TMPDIR/working.XXXXXX; hold; met",
    );
    let app = TestApp::serve(&shop.world);
    let mut submission = goal_submission(&agent.name, &shop.project);
    submission["workspace"] = json!("copy");

    let ids: Vec<String> = (0..4).map(|_| app.start(&submission).id).collect();

    let working = || {
        shop.world
            .tmp
            .listing()
            .into_keys()
            .filter(|name| name.starts_with("working."))
            .count()
    };
    wait_until("three agents are at work", || working() == 3);
    assert_eq!(app.run(&ids[3]).waits_for, ids[..3]);
    agent.release();
    for id in &ids {
        let run: Run = app.get(&format!("/api/runs/{id}/wait")).json();
        assert_ending(&run, Status::Done, "goal-met");
        assert_eq!(run.changed_count, 1);
    }
    let usage: CopyUsage = app.get("/api/copies").json();
    assert!(usage.count == 4 && usage.bytes > 0, "{usage:?}");
}

#[test]
fn a_copy_starts_while_a_run_works_in_place() {
    let shop = Shop::new();
    let agent = shop.world.plain_agent("hold; met");
    let mut in_place = cli::spawn(&shop.world, &goal_args(&agent.name, &shop.project, &[]));
    agent.wait_until_holding();

    let run = shop.run("echo made > made.txt", &[]);

    shop.assert_keep_is_refused(&run.id, &[], "folder-busy", "same folders");
    agent.release();
    in_place.wait().assert_code(0);
    shop.keep(&run.id, &[]);
}

#[test]
fn a_copy_in_which_nothing_was_written_is_freed_and_can_be_made_again() {
    let shop = Shop::new().with_packages();
    let agent = shop
        .world
        .plain_agent("git status; [ $round = 1 ] || cp lines.txt seen.txt; met");

    let run = cli::goal(&shop.world, &agent.name, &shop.project, &IN_COPY);

    assert_eq!((run.review, run.copy_bytes), (None, None));
    shop.assert_no_copy_is_left();
    shop.project
        .shell("echo later >> lines.txt; git commit -qam Later");
    assert_eq!(changed_paths(&shop.continued(&run.id, &[])), ["seen.txt"]);
    assert_eq!(
        shop.inside(
            &run.id,
            "tail -n 1 seen.txt; git log --format=%s; git status --short"
        ),
        "seven\nStart\n?? seen.txt"
    );
}
