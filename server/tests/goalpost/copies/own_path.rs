//! Without mounts a copy has a path of its own, and must still lead nobody to the user's files.

use goalpost_model::{ApiError, run::Status};

use super::support::{IN_COPY, Shop, assert_unchanged, basic_check, every_byte};
use crate::harness::{assert_contains, assert_ending, cli, goal_args};

fn shop_without_mounts() -> Shop {
    let shop = Shop::new().with_packages();
    shop.world.uninstall("bwrap");
    shop
}

#[test]
fn the_prompt_the_check_links_and_virtual_environments_all_lead_to_the_copy() {
    let shop = shop_without_mounts();
    let path = shop.project.path_text();
    shop.project.shell(format!(
        "echo .venv >> .gitignore; ln -s {path}/lines.txt link; mkdir -p .venv/bin .venv/lib/site-packages
        touch .venv/pyvenv.cfg; echo {path}/src > .venv/lib/site-packages/shop.pth; echo 'cd {path}' > .venv/bin/tool"
    ));
    shop.world
        .set_variable("VIRTUAL_ENV", &format!("{path}/.venv"));
    let before = every_byte(&shop.project);

    let run = shop.run(
        "named=$(sed -n 's/^The project is at `\\([^`]*\\)`.*/\\1/p' $prompt); touch $named/by-prompt.txt
        echo eight >> link; echo changed >> node_modules/left-pad/1.js; touch $VIRTUAL_ENV/by-variable
        touch $(cat .venv/lib/site-packages/shop.pth)/by-python.txt; . .venv/bin/tool; git commit -qam Work",
        &basic_check(&format!("test -e {path}/by-prompt.txt")),
    );

    assert_contains(&run.stderr, "cannot be mounted");
    assert_unchanged(&shop.project, &before);
    shop.keep(&run.id, &[]);
    assert_eq!(
        shop.project.git(&["status", "--short"]),
        "M .gitignore\n M lines.txt\n?? by-prompt.txt\n?? link\n?? src/by-python.txt"
    );
    assert_eq!(
        shop.project.at("link").read_link().unwrap(),
        shop.project.at("lines.txt")
    );
    assert_contains(
        &cli::exec(&shop.world, &["doctor"]).stdout,
        "path of its own",
    );
}

#[test]
fn what_was_built_with_the_users_path_in_it_counts_as_stale() {
    let shop = shop_without_mounts();
    shop.project
        .shell("touch -d 2001-01-01 src/main.js; touch -d 2002-01-01 node_modules/built");

    shop.run("test src/main.js -nt node_modules/built", &[]);
}

#[test]
fn setup_runs_once_in_each_copy_that_has_its_own_path() {
    let shop = shop_without_mounts();
    shop.project.write("goalpost.toml", "\u{feff}setup = 'test -e $TMPDIR/online || { echo offline; exit 1; }; echo >> $TMPDIR/setups'\r\n");
    let agent = shop.world.plain_agent("touch new.txt; met");

    let run = cli::goal(&shop.world, &agent.name, &shop.project, &IN_COPY);
    assert_ending(&run, Status::Failed, "setup-failed");
    assert_eq!((run.detail.as_deref(), run.rounds), (Some("offline"), 0));

    shop.world.tmp.write("online", "");
    shop.continued(&run.id, &[]);
    shop.continued(&run.id, &[]);
    assert_eq!(shop.world.tmp.read("setups").len(), 1);
}

#[test]
fn a_mounted_copy_needs_no_setup_and_a_broken_project_file_is_named() {
    let shop = Shop::new();
    shop.project.write("goalpost.toml", "setup = 'false'\n");
    let run = shop.run("touch new.txt", &[]);

    shop.project.write("goalpost.toml", "\nsetup = npm ci\n");
    let refusal = cli::exec_json(&shop.world, &goal_args(&run.agent, &shop.project, &IN_COPY));

    assert_contains(&refusal.assert_code(2).json::<ApiError>().message, "line 2");
}

#[test]
fn a_boundary_that_comes_later_confines_a_copy_with_its_own_path() {
    let shop = Shop::new().with_packages();
    shop.world.take_away_boundary();
    let path = shop.project.path_text();
    let run = shop.run(&format!("echo $round >> rounds.txt; git add .; git commit -qm Work; [ $round = 1 ] || ! touch {path}/out"), &["--boundary", "advisory"]);
    shop.world
        .bin
        .symlink("bwrap", which::which("bwrap").unwrap());

    shop.continued(&run.id, &[]);

    assert!(!shop.project.has("out"));
    assert_eq!(shop.inside(&run.id, "cat rounds.txt"), "1\n2");
}

#[test]
fn a_bubblewrap_without_overlays_still_has_large_folders_linked() {
    let shop = Shop::new().with_packages();
    let real = which::which("bwrap").unwrap();
    let old = format!("[[ $* != *-overlay* ]] && exec {} \"$@\"", real.display());
    shop.world.install("bwrap", &old);
    let before = every_byte(&shop.project);

    let run = shop.run(
        "echo changed >> node_modules/left-pad/1.js; touch new.txt",
        &[],
    );

    assert_unchanged(&shop.project, &before);
    assert_contains(
        &shop.inside(&run.id, "cat node_modules/left-pad/1.js"),
        "changed",
    );
    assert!(
        !cli::exec(&shop.world, &["doctor"])
            .stdout
            .contains("Overlays do not work")
    );
}

#[test]
fn without_overlays_large_folders_are_really_copied() {
    let shop = Shop::new().with_packages();
    let real = which::which("bwrap").unwrap();
    shop.world.install(
        "bwrap",
        &format!(
            "[[ $* != *--overlay* && $* != *' mount '* ]] || exit 1; exec {} \"$@\"",
            real.display()
        ),
    );
    let before = every_byte(&shop.project);

    shop.run(
        "echo changed >> node_modules/left-pad/1.js; touch new.txt",
        &[],
    );

    assert_unchanged(&shop.project, &before);
    assert_contains(
        &cli::exec(&shop.world, &["doctor"]).stdout,
        "Overlays do not work",
    );
}
