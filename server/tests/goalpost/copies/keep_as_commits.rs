//! Keeping as commits on a branch of the user's, by hand and unattended.

use goalpost_model::{copy::Review, inbox::Shelf, run::Run};

use super::support::{IN_COPY, LINES, Shop, basic_check};
use crate::harness::{assert_contains, cli};

const AS_COMMIT: [&str; 2] = ["--as", "commit"];

fn count_of_commits(shop: &Shop, branch: &str) -> String {
    shop.project.git(&["rev-list", "--count", branch])
}

#[test]
fn each_run_gets_a_commit_and_the_users_work_stays_as_it_is() {
    let shop = Shop::new();
    let first = shop.run("sed -i s/one/ONE/ lines.txt", &[]).run.id;
    let second = shop.run("echo new > new.txt; rm src/main.js", &[]).run.id;
    shop.project.shell(
        "sed -i s/four/staged/ lines.txt; git add lines.txt; sed -i s/seven/unstaged/ lines.txt
         echo draft > draft.txt; echo soon > soon.txt; git add -N soon.txt",
    );
    let own_work = || {
        shop.project.shell(
            "git status --short; git diff --cached -U0 | tail -2; git diff -U0 | grep '^[+-]'",
        )
    };
    let before = own_work();

    for _ in 0..2 {
        shop.act(&["keep", &first, &second, "--as", "commit"])
            .assert_code(0);
        assert_eq!(count_of_commits(&shop, "main"), "3");
    }
    assert_eq!(own_work(), before);
    assert_eq!(
        shop.project.git(&["show", "HEAD:lines.txt"]),
        LINES.replace("one", "ONE").trim()
    );
    assert!(shop.project.has("new.txt") && !shop.project.has("src/main.js"));
    assert_eq!(shop.refusal(&["undo", &first]).code, "nothing-to-undo");
    shop.assert_no_copy_is_left();
}

#[test]
fn a_named_branch_is_made_and_grows_and_the_working_tree_is_not_touched() {
    let shop = Shop::new();
    let ids = ["touch a", "touch b"].map(|script| shop.run(script, &[]).run.id);
    shop.act(&[
        "keep", &ids[0], &ids[1], "--as", "commit", "--branch", "fixes",
    ])
    .assert_code(0);
    assert_eq!(
        shop.project.git(&["diff", "--name-only", "main", "fixes"]),
        "a\nb"
    );
    assert_eq!(
        [
            count_of_commits(&shop, "fixes"),
            count_of_commits(&shop, "main")
        ],
        ["3", "1"]
    );
    assert!(!shop.project.has("a"));

    // Its own branch must not get the name of the user's.
    assert_contains(
        &shop.keep(&ids[0], &["--as", "branch"]).branch.unwrap(),
        "goalpost/",
    );
}

#[test]
fn the_users_hooks_see_just_the_commit_and_may_change_it() {
    let shop = Shop::new().with_packages();
    let log = shop.world.root.at("hooks.log");
    let log = log.display();
    shop.project.script(
        ".git/hooks/pre-commit",
        format!("set -e; test -e node_modules/left-pad/1.js; git diff --cached --name-only >> {log}; echo tidy > new.txt; git add -A"),
    );
    shop.project.script(
        ".git/hooks/commit-msg",
        "printf '\\nTicket: 7\\n' >> \"$1\"",
    );
    shop.project
        .script(".git/hooks/post-commit", format!("pwd >> {log}"));
    let id = shop
        .run(
            "echo messy > new.txt; echo 'exit 1' > .git/hooks/pre-commit || true",
            &[],
        )
        .run
        .id;
    shop.project
        .shell("echo mine >> lines.txt; git add lines.txt");

    shop.keep(&id, &AS_COMMIT);
    assert_eq!(
        shop.world.root.read("hooks.log"),
        format!("new.txt\n{}\n", shop.project.path_text())
    );
    assert_contains(&shop.project.git(&["show", "HEAD"]), "Ticket: 7");
    assert_eq!(
        shop.project
            .git(&["show", "--format=", "--name-only", "HEAD"]),
        "new.txt"
    );
    assert_eq!(shop.project.read("new.txt"), "tidy\n");
    assert_eq!(shop.project.git(&["status", "--short"]), "M  lines.txt");
}

#[test]
fn commits_are_signed_as_the_users_are() {
    let shop = Shop::new();
    shop.world.install(
        "signer",
        "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo sealed",
    );
    shop.project
        .shell("git config commit.gpgSign true; git config gpg.program signer");
    shop.keep(&shop.run("touch a", &[]).id, &AS_COMMIT);
    assert_contains(
        &shop.project.git(&["cat-file", "commit", "HEAD"]),
        "gpgsig sealed",
    );
}

#[test]
fn a_refusal_changes_nothing() {
    let shop = Shop::new();
    let id = shop
        .run(
            "sed -i s/one/ONE/ lines.txt",
            &basic_check("test ! -e late"),
        )
        .run
        .id;
    let refuses = |code, cause| {
        let state = || {
            shop.project
                .shell("git status --short; git diff HEAD; git for-each-ref")
        };
        let before = state();
        let error = shop.refusal(&["keep", &id, "--as", "commit"]);
        assert_eq!((error.code.as_str(), state()), (code, before));
        assert_contains(&format!("{error:?}"), cause);
    };

    shop.project
        .script(".git/hooks/pre-commit", "echo 'lint: too loud'; exit 1");
    refuses("hook-refused", "too loud");
    shop.project
        .shell("rm .git/hooks/pre-commit; sed -i s/one/mine/ lines.txt");
    refuses("keep-conflict", "lines.txt");
    shop.project
        .shell("git add lines.txt; git show HEAD:lines.txt > lines.txt");
    refuses("keep-conflict", "staged");
    shop.project
        .shell("git reset -q --hard; git checkout -q --detach");
    refuses("branch-impossible", "No branch is checked out");
    shop.project
        .shell("git checkout -q main; touch late; git add late; git commit -qm Late");
    refuses("keep-check-failed", "test ! -e late");
    assert_eq!(shop.show(&id).review, Some(Review::Pending));
}

#[test]
fn a_run_keeps_itself_once_it_has_succeeded_and_is_still_shown() {
    let shop = Shop::new();
    let remote = shop.add_remote("https://github.com/shop/shop.git");
    for (way, file) in [
        ("files", "a"),
        ("commit", "b"),
        ("branch", "c"),
        ("pr", "d"),
    ] {
        let run = shop.run(&format!("touch {file}"), &["--keep", way]);
        assert_eq!(
            (run.exit_code, run.review, run.shelf),
            (Some(0), Some(Review::Kept), Shelf::Ready),
            "{run:#?}"
        );
    }
    assert_eq!(shop.project.git(&["status", "--short"]), "?? a");
    assert_eq!(count_of_commits(&shop, "main"), "2");
    assert_contains(&remote.git(&["branch"]), "goalpost/");
    shop.assert_no_copy_is_left();
}

#[test]
fn a_run_that_fails_or_is_refused_by_a_hook_does_not_keep_itself() {
    let shop = Shop::new();
    shop.project
        .script(".git/hooks/pre-commit", "! test -e forbidden");
    for (script, cause) in [
        ("touch a; echo 'GOAL_STATUS: blocked'; exit", ""),
        ("touch forbidden", "pre-commit"),
    ] {
        let flags = [&IN_COPY[..], &["--keep", "commit"]].concat();
        let printed = cli::goal(&shop.world, &shop.agent(script).name, &shop.project, &flags);
        let run: &Run = &printed;
        assert_eq!(
            (printed.exit_code, run.review, run.shelf),
            (Some(1), Some(Review::Pending), Shelf::NeedsYou)
        );
        assert_contains(&run.warnings.concat(), cause);
    }
    assert_eq!(count_of_commits(&shop, "main"), "1");
}

#[test]
fn the_hooks_of_an_unattended_keep_run_inside_the_boundary() {
    let shop = Shop::new();
    let decoy = shop.world.home.at("decoy");
    for hook in ["pre-commit", "post-commit"] {
        shop.project.script(
            format!(".git/hooks/{hook}"),
            "sh lint.sh; echo tidy > a; git add a",
        );
    }
    let script = format!("echo 'touch {}' > lint.sh; touch a", decoy.display());
    let run = shop.run(&script, &["--keep", "commit"]);
    assert_eq!(run.review, Some(Review::Kept), "{run:#?}");
    assert_eq!(shop.project.git(&["show", "HEAD:a"]), "tidy");
    assert!(!decoy.exists());
}

#[test]
fn a_formatter_that_needs_the_branches_leaves_only_the_users_edit_uncommitted() {
    let shop = Shop::new();
    let id = shop
        .run("sed -i s/one/ugly/ lines.txt", &basic_check("true"))
        .run
        .id;
    shop.project
        .shell("git branch base; sed -i s/seven/mine/ lines.txt");
    let formatter = "sed -i s/ugly/pretty/ $(git diff --name-only base) && git add -u";
    shop.project.script(".git/hooks/pre-commit", formatter);

    let kept = shop.act(&["keep", &id, "--as", "commit"]);
    assert_contains(
        &kept.assert_code(0).stdout,
        "after the checks had run: lines.txt",
    );
    assert_eq!(
        shop.project.shell("git diff -U0 | grep '^[+-][a-z]'"),
        "-seven\n+mine"
    );
}

#[test]
fn a_run_whose_commit_was_reset_can_be_committed_again() {
    let shop = Shop::new();
    let id = shop.run("touch new.txt", &[]).run.id;
    shop.act(&["keep", &id, "--as", "commit"]).assert_code(0);
    shop.project.git(&["reset", "--hard", "HEAD~"]);
    shop.act(&["keep", &id, "--as", "commit"]).assert_code(0);
    assert!(shop.project.has("new.txt"));
    assert_eq!(shop.project.git(&["status", "--short"]), "");
}

#[test]
fn a_run_whose_commit_was_reset_can_be_kept_as_files_and_undone() {
    let shop = Shop::new();
    let id = shop.run("touch new.txt", &[]).run.id;
    shop.act(&["keep", &id, "--as", "commit"]).assert_code(0);
    shop.project.git(&["reset", "--hard", "HEAD~"]);
    assert!(shop.keep(&id, &[]).can_undo);
    assert!(shop.project.has("new.txt"));
    shop.act(&["undo", &id]).assert_code(0);
    assert!(!shop.project.has("new.txt"));
}

#[test]
fn a_branch_that_only_a_remote_has_is_built_on() {
    let shop = Shop::new();
    shop.project.shell(
        "git update-ref refs/remotes/origin/dev $(git commit-tree -m dev -p HEAD HEAD^{tree})",
    );
    let id = shop.run("touch new.txt", &[]).run.id;
    shop.act(&["keep", &id, "--as", "commit", "--branch", "dev"])
        .assert_code(0);
    assert_eq!(count_of_commits(&shop, "dev"), "3");
}
