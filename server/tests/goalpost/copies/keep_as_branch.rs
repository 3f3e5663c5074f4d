//! A branch has the run's changes, and none of the user's uncommitted work.

use super::support::{LINES, Shop, assert_unchanged, basic_check, every_byte};
use crate::harness::cli;

const AS_UNNAMED_BRANCH: [&str; 2] = ["--as", "branch"];

#[test]
fn the_users_uncommitted_work_stays_out_even_if_the_agent_committed_it() {
    let shop = Shop::new();
    shop.project.shell(
        "git config user.name Owner; git config user.email owner@example.com
        sed -i s/one/ONE/ lines.txt; echo draft > draft.txt; echo staged >> src/main.js; git add src",
    );
    let agent = shop.world.plain_agent(
        "sed -i s/seven/SEVEN/ lines.txt; ln -s src link; git config user.name Agent; git add -A; git commit -qm All; met",
    );
    let goal = "Shout the last line. It is too quiet.";
    let run = cli::run(
        &shop.world,
        &[
            "goal",
            goal,
            "--agent",
            &agent.name,
            "--project",
            shop.project.path_text(),
        ],
    );
    let state = "git status --short; git diff HEAD; git rev-parse --abbrev-ref HEAD";
    let before = shop.project.shell(state);

    let branch = shop.keep(&run.id, &AS_UNNAMED_BRANCH).branch.unwrap();

    assert_eq!(
        branch,
        format!(
            "goalpost/shout-the-last-line-it-is-too-quiet-{}",
            &run.id[..6]
        )
    );
    assert_eq!(
        shop.project.git(&[
            "log",
            "--format=%an %ae %cn|%s|%b",
            "--name-only",
            &format!("main..{branch}")
        ]),
        format!("Owner owner@example.com Owner|Shout the last line|{goal}\n\n\nlines.txt\nlink")
    );
    let committed = shop.project.git(&["show", &format!("{branch}:lines.txt")]);
    assert_eq!(committed, LINES.replace("seven", "SEVEN").trim());
    assert_eq!(shop.project.shell(state), before);
    assert_eq!(
        shop.project.git(&["fsck", "--unreachable", "--no-reflogs"]),
        ""
    );
    shop.assert_no_copy_is_left();

    let git = every_byte(&shop.project);
    assert_eq!(shop.keep(&run.id, &AS_UNNAMED_BRANCH).branch, Some(branch));
    assert_unchanged(&shop.project, &git);
}

#[test]
fn work_that_builds_on_uncommitted_lines_is_refused_until_they_are_committed() {
    let shop = Shop::new();
    shop.project
        .shell("sed -i s/one/ONE/ lines.txt; echo draft > draft.txt");
    let on_lines = shop.run("sed -i s/ONE/ONE!/ lines.txt", &[]);
    let on_file = shop.run("echo more >> draft.txt", &[]);

    shop.assert_keep_is_refused(
        &on_lines.id,
        &AS_UNNAMED_BRANCH,
        "keep-conflict",
        "uncommitted work in: lines.txt",
    );
    shop.assert_keep_is_refused(
        &on_file.id,
        &AS_UNNAMED_BRANCH,
        "keep-conflict",
        "uncommitted work in: draft.txt",
    );

    shop.project.shell("git add --all; git commit -qm Mine");
    shop.keep(&on_file.id, &["--branch", "more"]);
    assert_eq!(
        shop.project.git(&["diff", "--numstat", "main", "more"]),
        "1\t0\tdraft.txt"
    );
}

#[test]
fn work_whose_check_needs_an_uncommitted_file_is_refused() {
    let shop = Shop::new().with_packages();
    shop.project.write("helper.sh", "true\n");
    let run = shop.run(
        "echo '. ./helper.sh' > uses.sh",
        &basic_check("bash uses.sh"),
    );
    let independent = shop.run(
        "touch new.txt",
        &[
            "--done-when",
            "test -e new.txt -a -e node_modules/left-pad/1.js",
        ],
    );

    shop.assert_keep_is_refused(
        &run.id,
        &AS_UNNAMED_BRANCH,
        "keep-check-failed",
        "uncommitted work",
    );

    shop.keep(&independent.id, &AS_UNNAMED_BRANCH);
    shop.keep(&run.id, &["--as", "branch", "--unchecked"]);
}

#[test]
fn the_branch_starts_where_the_run_did_and_follows_the_users_line_endings() {
    let shop = Shop::new();
    shop.project
        .shell("git config core.autocrlf true; rm lines.txt; git checkout lines.txt");
    let run = shop.run(
        "printf 'eight\\r\\n' >> lines.txt; rm src/main.js; rmdir src; echo file > src",
        &[],
    );
    shop.project
        .shell("git switch -qc elsewhere; git commit -q --allow-empty -m Elsewhere");

    shop.keep(&run.id, &["--branch", "work"]);

    assert_eq!(
        shop.project.git(&["rev-parse", "work^"]),
        shop.project.git(&["rev-parse", "main"])
    );
    assert_eq!(
        shop.project.git(&["diff", "--numstat", "main", "work"]),
        "1\t0\tlines.txt\n1\t0\tsrc\n0\t1\tsrc/main.js"
    );
}

#[test]
fn a_name_that_is_taken_or_not_valid_is_refused() {
    let shop = Shop::new();
    shop.project.shell("git branch fix/totals");
    let run = shop.run("touch new.txt", &[]);

    for name in ["main", "fix", "fix/totals/more"] {
        shop.assert_keep_is_refused(
            &run.id,
            &["--branch", name],
            "branch-exists",
            "already exists",
        );
    }
    shop.assert_keep_is_refused(
        &run.id,
        &["--branch", "two words"],
        "branch-invalid",
        "two words",
    );
    shop.keep(&run.id, &["--branch", "fix/other"]);
}

#[test]
fn a_missing_identity_is_named() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);
    shop.world
        .home
        .write(".gitconfig", "[user]\nuseConfigOnly = true\n");

    shop.assert_keep_is_refused(
        &run.id,
        &AS_UNNAMED_BRANCH,
        "git-identity-missing",
        "your name",
    );
}

#[test]
fn several_repositories_all_get_the_branch_or_none_does() {
    let shop = Shop::new();
    let web = shop.world.repository("web");
    web.git(&["branch", "taken"]);
    let run = shop.run_in(&shop.world.projects, "touch shop/new.txt web/new.txt", &[]);

    shop.assert_keep_is_refused(&run.id, &["--branch", "taken"], "branch-exists", "web");
    shop.keep(&run.id, &["--branch", "work"]);

    for repository in [&shop.project, &web] {
        assert_eq!(
            repository.git(&["diff", "--name-only", "main", "work"]),
            "new.txt"
        );
    }
}

#[test]
fn a_filter_of_the_users_runs_their_script_and_never_the_agents() {
    let shop = Shop::new();
    shop.project.script("clean", "sed 's/SECRET=.*/SECRET=/'");
    shop.project.shell(
        "git config filter.hide.clean ./clean; git config filter.hide.smudge ./clean
        echo 'conf filter=hide' > .gitattributes; echo SECRET=1 > conf; git add .; git commit -qm Filter; touch draft",
    );
    let run = shop.run(
        "printf 'SECRET=2\\nnew\\n' > conf; echo 'touch ~/sprung' >> clean",
        &["--done-when", "grep new conf"],
    );

    shop.keep(&run.id, &["--branch", "work"]);

    assert_eq!(shop.project.git(&["show", "work:conf"]), "SECRET=\nnew");
    assert!(!shop.world.home.has("sprung"));
}

#[test]
fn a_file_that_was_committed_with_its_line_endings_keeps_them() {
    let shop = Shop::new();
    shop.project.write("old.bat", "one\r\ntwo\r\n");
    shop.project.shell("git add .; git commit -qm Old; echo '* text=auto' > .gitattributes; git add .gitattributes; git commit -qm Auto");
    let run = shop.run("printf 'three\\r\\n' >> old.bat", &[]);

    shop.keep(&run.id, &["--branch", "work"]);

    assert_eq!(
        shop.project.git(&["diff", "--numstat", "main", "work"]),
        "1\t0\told.bat"
    );
}
