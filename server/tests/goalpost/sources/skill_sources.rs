//! Where skills come from, and where a source keeps them.

use std::{fs, os::unix::fs::PermissionsExt};

use super::{
    files::{Files, skill_file},
    git_host::{commit, publish},
    site::Site,
    support::{INSTALLED_GATHER, add_skill, names_in},
};
use crate::{
    harness::{Folder, World, assert_contains, assert_in_order, cli},
    presets::support::install_families,
};

/// Skills are installed for the agents that are there.
fn world_with_an_agent() -> World {
    let world = World::new();
    world.plain_agent("met");
    world
}

fn gather(body: &str) -> Files {
    Files::one("skills/gather/SKILL.md", skill_file("gather", body))
}

fn is_executable(folder: &Folder, name: &str) -> bool {
    let mode = fs::metadata(folder.at(name)).unwrap().permissions().mode();
    mode & 0o100 != 0
}

#[test]
fn every_kind_of_source_installs() {
    let world = world_with_an_agent();
    let site = Site::start();
    let repository = publish(&world, "birds/skills", &gather("The first release."));
    let first_commit = repository.git(&["rev-parse", "--short", "HEAD"]);
    repository.git(&["tag", "v1"]);
    repository.git(&["switch", "--create", "feature/egrets"]);
    let extra = skill_file("gather", "The extra.");
    commit(
        &repository,
        &gather("The branch.").with("extras/gather/SKILL.md", extra),
    );
    repository.git(&["switch", "main"]);
    commit(&repository, &gather("The latest."));
    gather("The folder.").write_to(&world.home.folder("my skills"));
    world.home.write("plain.zip", gather("The zip.").zip());
    let wrapped = gather("The download.")
        .under("skills-main")
        .with("__MACOSX/skills-main/._SKILL.md", "");
    let assert_installs = |source: &str, body: &str| {
        add_skill(&world, source, &["--replace"]).assert_code(0);
        let installed = world.home.read(INSTALLED_GATHER);
        assert!(installed.contains(body), "{source} gave {installed}");
    };
    let page = |rest: &str| format!("https://github.com/birds/skills{rest}");

    assert_installs("birds/skills", "The latest.");
    assert_installs("birds/skills@v1", "The first release.");
    assert_installs(&page("?tab=readme-ov-file#readme"), "The latest.");
    assert_installs(&page("/tree/feature/egrets/skills/gather"), "The branch.");
    assert_installs(
        &page("/blob/feature/egrets/extras/gather/SKILL.md"),
        "The extra.",
    );
    assert_installs(
        &page(&format!("/tree/{first_commit}")),
        "The first release.",
    );
    assert_installs("git@github.com:birds/skills#feature/egrets", "The extra.");
    assert_installs(&format!("file://{}", repository.path_text()), "The latest.");
    assert_installs("~/my skills", "The folder.");
    assert_installs("plain.zip", "The zip.");
    assert_installs(&site.serve("/skills.zip", &wrapped.zip()), "The download.");
}

#[test]
fn skills_are_found_wherever_a_repository_keeps_them_and_one_can_be_chosen() {
    let world = world_with_an_agent();
    let skill = |name| skill_file(name, "Follow the steps.");
    publish(
        &world,
        "birds/single",
        &Files::one("SKILL.md", skill("at-root")),
    );
    let many = Files::one("skills/plain/SKILL.md", skill("plain"))
        .with(".claude/skills/dotted/SKILL.md", skill("dotted"))
        .with("plugins/waders/skills/plugged/SKILL.md", skill("plugged"))
        .with("node_modules/other/SKILL.md", skill("foreign"));
    publish(&world, "birds/many", &many);

    add_skill(&world, "birds/single", &[]).assert_code(0);
    add_skill(&world, "birds/many", &["--skill", "plugged"]).assert_code(0);
    let installed = world.home.folder(".agents/skills");
    assert_eq!(names_in(&installed), ["at-root", "plugged"]);
    assert!(!installed.has("at-root/.git"));

    add_skill(&world, "birds/many", &[]).assert_code(0);
    assert_eq!(
        names_in(&installed),
        ["at-root", "dotted", "plain", "plugged"]
    );
}

#[test]
fn each_chosen_agent_gets_its_own_copy_for_the_user_or_in_a_project() {
    let world = world_with_an_agent();
    install_families(&world, &["claude", "codex", "gemini"]);
    let folders = [".claude", ".agents", ".gemini"];
    let mut copies = Files::default();
    for folder in folders {
        copies = copies.and(gather(&format!("For {folder}")).under(folder));
    }
    publish(&world, "birds/skills", &copies);
    let shop = world.repository("shop");

    let flags = ["--agent", "claude", "--project", shop.path_text()];
    add_skill(&world, "birds/skills", &flags).assert_code(0);
    for folder in folders {
        assert_eq!(shop.has(folder), folder == ".claude", "{folder}");
        assert!(!world.home.has(format!("{folder}/skills")), "{folder}");
    }

    add_skill(&world, "birds/skills", &[]).assert_code(0);
    for folder in folders {
        let copy = world.home.read(format!("{folder}/skills/gather/SKILL.md"));
        assert_contains(&copy, &format!("For {folder}"));
    }
}

#[test]
fn scripts_are_shown_first_keep_their_run_bits_and_are_not_run() {
    let world = world_with_an_agent();
    let files = Files::one("SKILL.md", skill_file("gather", "Count."))
        .with_script("setup", r#"touch "$HOME/ran""#);
    world.home.write("gather.zip", files.zip());
    publish(&world, "birds/skills", &files.under("skills/gather"));

    let unconfirmed = cli::exec(&world, &["skill", "add", "birds/skills"]);
    unconfirmed.assert_code(2);
    assert_in_order(&unconfirmed.stderr, &["script setup", "--yes"]);
    assert!(!world.home.has(INSTALLED_GATHER));

    for source in ["birds/skills", "gather.zip"] {
        add_skill(&world, source, &["--replace"]).assert_code(0);
        let skill = world.home.folder(".agents/skills/gather");
        assert!(is_executable(&skill, "setup"), "{source}");
        assert!(!is_executable(&skill, "SKILL.md"), "{source}");
    }
    assert!(!world.home.has("ran"));
}
