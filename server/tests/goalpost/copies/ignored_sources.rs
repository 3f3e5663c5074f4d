//! A source that git ignores proves nothing, since Keep would not bring it. Nor is it freed unasked.

use goalpost_model::{evidence::Level, run::Status};

use super::support::{IN_COPY, Shop, level, look_passed};
use crate::harness::{assert_contains, assert_ending, cli, reason};

const PLAN: &str = "shop/build/plan.py";
const WRITE_PLAN: &str = "[ $round != 1 ] || {
    mkdir -p shop/build; echo plan > shop/build/plan.py; echo shop/build/plan.py > imports.txt
}";
const WRITE_CACHE: &str = "mkdir -p __pycache__; echo cache > __pycache__/plan.pyc";
const NEEDS_PLAN: [&str; 2] = ["--done-when", "xargs grep plan < imports.txt"];

fn shop_that_ignores_builds() -> Shop {
    let shop = Shop::new();
    shop.project
        .shell("printf 'build/\\n__pycache__/\\n' >> .gitignore; git commit -qam Ignore");
    shop
}

#[test]
fn the_agent_is_told_and_is_proven_once_git_has_the_source() {
    for mend in ["sed -i /build/d .gitignore", "git add --force shop/build"] {
        let shop = shop_that_ignores_builds();
        let agent = shop.agent(&format!("{WRITE_PLAN}\n[ $round = 1 ] || {mend}"));
        let flags = [IN_COPY, NEEDS_PLAN].concat();

        let run = cli::goal(&shop.world, &agent.name, &shop.project, &flags);

        assert_eq!((level(&run), run.rounds), (Level::Proven, 2), "{run:#?}");
        for part in [PLAN, ".gitignore", "git add --force"] {
            assert_contains(&agent.prompts()[1], part);
        }
        shop.keep(&run.id, &[]);
        assert_eq!(shop.project.read(PLAN), "plan\n");
    }
}

#[test]
fn a_run_that_still_needs_the_source_is_stopped() {
    let shop = shop_that_ignores_builds();
    let agent = shop.agent(WRITE_PLAN);
    let flags = [IN_COPY, NEEDS_PLAN].concat();

    let run = cli::goal(&shop.world, &agent.name, &shop.project, &flags);

    assert_ending(&run, Status::Stopped, "tests-changed");
    assert_contains(reason(&run), PLAN);
    assert_eq!(run.rounds, 2);
    assert!(!run.evidence.as_ref().unwrap().looks.last().unwrap().passed);
}

#[test]
fn nothing_that_keep_would_leave_behind_proves_a_run() {
    // What the agent makes, and whether that is a file to rescue.
    for (path, is_file) in [
        ("build/conf.d/a.conf", true),
        ("samples/one.log", true),
        ("data", false),
    ] {
        let shop = shop_that_ignores_builds();
        shop.project
            .shell("echo '*.log' >> .gitignore; git commit -qam Logs");
        let make = if is_file { "touch" } else { "mkdir -p" };
        let agent = shop.agent(&format!(
            "mkdir -p build/conf.d samples; {make} {path}; echo {path} > imports.txt"
        ));
        let flags = [IN_COPY, ["--done-when", "xargs ls < imports.txt"]].concat();

        let run = cli::goal(&shop.world, &agent.name, &shop.project, &flags);

        assert_ending(&run, Status::Stopped, "tests-changed");
        assert_contains(reason(&run), path);
        shop.keep(&run.id, &[]);
        let rescued = format!("rescued/{}/ignored/{path}", run.id);
        assert_eq!(shop.world.goalpost_home.has(rescued), is_file, "{path}");
    }
}

#[test]
fn ignored_files_that_the_check_does_not_need_cost_a_look_unless_they_are_a_cache() {
    let shop = shop_that_ignores_builds();
    for (script, look) in [(WRITE_PLAN, Some(true)), (WRITE_CACHE, None)] {
        let run = shop.run(
            &format!("{script}; touch new.txt"),
            &["--done-when", "test -e new.txt"],
        );

        assert_eq!((level(&run), run.rounds), (Level::Proven, 1));
        assert_eq!(look_passed(&run, "without-ignored"), look);
    }
}

#[test]
fn the_source_is_rescued_whenever_its_copy_is_freed_for_keeping() {
    for way in ["files", "branch", "files after a sync", "in place"] {
        let shop = shop_that_ignores_builds();
        let script = format!("{WRITE_PLAN}; {WRITE_CACHE}");

        let run = match way {
            "in place" => shop.run_in_place(&script).run,
            "files after a sync" => {
                let id = shop.run(&script, &[]).run.id;
                shop.project.write("mine.txt", "mine\n");
                shop.continued(&id, &["--sync"]);
                assert_eq!(shop.inside(&id, &format!("cat {PLAN}")), "plan");
                shop.keep(&id, &[])
            }
            _ => shop.keep(&shop.run(&script, &[]).id, &["--as", way]),
        };

        let rescued = |path: &str| shop.rescued_ignored_file(&run.id, path);
        assert_eq!(rescued(PLAN).as_deref(), Some("plan\n"), "{way}");
        assert_eq!(rescued("plan.pyc"), None, "{way}");
        assert!(!shop.project.has(PLAN), "{way}");
        assert_contains(&run.warnings.concat(), PLAN);
        assert_contains(
            &run.warnings.concat(),
            &format!("rescued/{}/ignored", run.id),
        );
        shop.assert_no_copy_is_left();
    }
}

#[test]
fn discard_and_delete_free_the_source() {
    let shop = shop_that_ignores_builds();
    for action in ["discard", "delete"] {
        let run = shop.run(WRITE_PLAN, &[]);

        shop.act(&[action, &run.id]).assert_code(0);

        assert_eq!(shop.rescued_ignored_file(&run.id, PLAN), None);
        shop.assert_no_copy_is_left();
    }
}
