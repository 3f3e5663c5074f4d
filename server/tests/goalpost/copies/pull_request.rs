//! A pull request goes through the user's own git and forge client, which are stand-ins here.

use super::support::{AS_PR, Shop};
use crate::harness::{assert_contains, assert_in_order};

#[test]
fn gh_gets_the_goal_the_answer_and_the_evidence() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@github.com:acme/shop.git");
    let run = shop.run(
        "touch new.txt; echo 'I made `new.txt`.'",
        &["--done-when", "test -e new.txt"],
    );
    shop.world
        .install("gh", "echo 'Run gh auth login' >&2; exit 4");
    let error =
        shop.assert_keep_is_refused(&run.id, &AS_PR, "pull-request-failed", "gh auth login");
    assert_contains(
        &error.hint.unwrap(),
        "https://github.com/acme/shop/compare/main...work",
    );
    shop.world.install("gh", "printf '%s\\n' \"$@\" >> $TMPDIR/words; cat > $TMPDIR/body; echo https://github.com/acme/shop/pull/7");

    shop.keep(&run.id, &AS_PR);
    let kept = shop.keep(&run.id, &AS_PR);

    assert_eq!(
        kept.pull_request_url.as_deref(),
        Some("https://github.com/acme/shop/pull/7")
    );
    assert_eq!(
        remote.git(&["rev-parse", "work"]),
        shop.project.git(&["rev-parse", "work"])
    );
    assert_eq!(
        shop.world.tmp.read("words"),
        "pr\ncreate\n--body-file=-\n--head=work\n--title=Write the greeting\n--base=main\n--repo=https://github.com/acme/shop\n"
    );
    let body = shop.world.tmp.read("body");
    assert_in_order(
        &body,
        &[
            "Write the greeting",
            "I made `new.txt`.",
            "verified",
            "test -e new.txt",
        ],
    );
    assert!(!body.contains("GOAL_STATUS"), "{body}");
}

#[test]
fn a_forge_of_any_name_goes_to_the_client_that_is_signed_in_there() {
    let shop = Shop::new();
    shop.add_remote("git@code.example:acme/shop.git");
    shop.world
        .install("gh", "echo \"$*\" >> $TMPDIR/asked; exit 1");
    let glab = "[ $1 = auth ] || { echo '409 Another open merge request already'; echo 'exists: !3]}'; exit 1; } >&2";
    let run = shop.run("touch new.txt", &[]);
    assert_eq!(
        shop.keep(&run.id, &AS_PR).warnings.len(),
        1,
        "no client knows the host"
    );
    shop.world.install("glab", glab);

    let kept = shop.keep(&run.id, &["--as", "pr"]);

    assert_eq!(kept.branch.as_deref(), Some("work"));
    assert!(kept.warnings.is_empty());
    assert_eq!(
        shop.world.tmp.read("asked"),
        "auth status --hostname=code.example\n".repeat(2)
    );
    assert_eq!(
        kept.pull_request_url.as_deref(),
        Some("https://code.example/acme/shop/-/merge_requests/3")
    );
}

#[test]
fn without_a_client_the_branch_is_pushed_and_the_link_is_given() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@gitlab.com:acme/shop.git");
    let run = shop.run("touch new.txt", &[]);

    let kept = shop.keep(&run.id, &AS_PR);

    let link = "https://gitlab.com/acme/shop/-/merge_requests/new?merge_request%5Bsource_branch%5D=work&merge_request%5Btarget_branch%5D=main";
    assert_eq!(kept.pull_request_url.as_deref(), Some(link));
    assert_contains(&kept.warnings.concat(), link);
    assert_eq!(
        remote.git(&["diff", "--name-only", "main", "work"]),
        "new.txt"
    );
}

#[test]
fn no_remote_or_a_rejected_push_leaves_no_branch() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);
    shop.assert_keep_is_refused(&run.id, &AS_PR, "no-remote", "no remote");

    let remote = shop.add_remote("git@github.com:acme/shop.git");
    remote.git(&["branch", "work", "main"]);
    shop.assert_keep_is_refused(&run.id, &AS_PR, "branch-exists", "origin");
    assert_eq!(remote.git(&["diff", "main", "work"]), "");

    remote.git(&["branch", "-D", "work"]);
    remote.script("hooks/pre-receive", "echo 'Not on Fridays' >&2; exit 1");
    shop.assert_keep_is_refused(&run.id, &AS_PR, "push-failed", "Not on Fridays");

    assert_eq!(shop.project.git(&["branch", "--list", "work"]), "");
    shop.keep(&run.id, &[]);
}

#[test]
fn a_branch_in_a_fork_is_offered_to_the_repository_that_it_came_from() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@github.com:acme/shop.git");
    shop.project.shell(format!(
        "git remote add fork git@github.com:me/shop.git; git config remote.pushDefault fork
        git config --add url.{}.insteadOf git@github.com:me/shop.git; git commit -q --allow-empty -m Unpushed",
        remote.path_text()
    ));
    let run = shop.run("touch new.txt", &[]);

    let kept = shop.keep(&run.id, &AS_PR);

    assert_eq!(
        kept.pull_request_url.as_deref(),
        Some("https://github.com/acme/shop/compare/main...me:work")
    );
    assert_contains(
        &kept.warnings[0],
        "not pushed before went with the branch: 1",
    );
}

/// Keeps a run as a pull request, and returns the client's arguments, each on a line.
fn arguments_of(shop: &Shop, client: &str) -> String {
    shop.world.install(
        client,
        r#"printf '%s\n' "$@" > $TMPDIR/words; cat > /dev/null; echo https://forge.example/pull/7"#,
    );
    let run = shop.run("touch new.txt", &[]);
    shop.keep(&run.id, &AS_PR);
    shop.world.tmp.read("words")
}

#[test]
fn the_request_goes_to_the_repository_that_the_user_set_as_the_default() {
    // The client, its setting, and the repository and head that follow from it.
    let cases = [
        ("gh", "upstream.gh-resolved base", "acme/shop", "me:work"),
        ("gh", "origin.gh-resolved acme/shop", "acme/shop", "me:work"),
        ("gh", "origin.gh-resolved base", "me/shop", "work"),
        (
            "glab",
            "upstream.glab-resolved base",
            "acme/shop",
            "me/shop",
        ),
    ];
    for (client, setting, repository, head) in cases {
        let host = if client == "gh" {
            "github.com"
        } else {
            "gitlab.com"
        };
        let shop = Shop::new();
        let fork = shop.add_remote(&format!("git@{host}:me/shop.git"));
        shop.project.shell(format!(
            "git remote add upstream git@{host}:acme/shop.git; git config remote.{setting}
            git branch -q --set-upstream-to=origin/main"
        ));

        let arguments = arguments_of(&shop, client);

        assert_contains(&arguments, &format!("--repo=https://{host}/{repository}\n"));
        assert_contains(&arguments, &format!("--head={head}\n"));
        assert_eq!(
            fork.git(&["diff", "--name-only", "main", "work"]),
            "new.txt"
        );
    }
}

#[test]
fn the_base_is_the_branch_that_the_runs_branch_tracks() {
    let shop = Shop::new();
    shop.add_remote("git@github.com:acme/shop.git");
    shop.project
        .shell("git push -q origin main:release/2; git switch -qc fix --track origin/release/2");

    assert_contains(&arguments_of(&shop, "gh"), "--base=release/2\n");
}
