//! Installing, updating and removing touch only what is Goalpost's.

use serde_json::{Value, json};

use super::{
    files::{Files, skill_file},
    git_host::{commit, publish},
    support::{INSTALLED_GATHER, add_skill, names_in},
};
use crate::{
    harness::{World, assert_contains, assert_in_order, assert_includes, cli},
    presets::support::{install_families, item_with, preset_requiring},
};

const CLAUDES_GATHER: &str = ".claude/skills/gather/SKILL.md";

fn world_with_two_agents() -> World {
    let world = World::new();
    install_families(&world, &["claude", "codex"]);
    world
}

fn two_skills() -> Files {
    Files::one(
        "skills/gather/SKILL.md",
        skill_file("gather", "Count the herons."),
    )
    .with(
        "skills/report/SKILL.md",
        skill_file("report", "Write it down."),
    )
}

fn listed_skill(world: &World, name: &str) -> Value {
    let skills: Value = cli::json(world, &["skill", "list"]);
    item_with(&skills, "name", name)
}

#[test]
fn a_skill_placed_by_hand_is_recognised_and_stops_the_whole_install() {
    for folder in ["report", "my-reports"] {
        let world = world_with_two_agents();
        publish(&world, "birds/skills", &two_skills());
        let claudes_skills = world.home.folder(".claude/skills");
        let own = claudes_skills.folder(folder);
        own.write("SKILL.md", skill_file("report", "My own way."));

        let listed = listed_skill(&world, "report");
        assert_includes(&listed, &json!({ "source": null }));
        assert!(
            listed["agents"]
                .as_array()
                .unwrap()
                .contains(&json!("claude"))
        );
        let refused = add_skill(&world, "birds/skills", &[]);
        assert_in_order(&refused.stderr, &["error: ", "--replace"]);
        assert_ne!(
            cli::exec(&world, &["skill", "remove", "report"]).code,
            Some(0)
        );

        assert_contains(&own.read("SKILL.md"), "My own way.");
        assert_eq!(names_in(&claudes_skills), [folder]);
        assert!(!world.home.has(INSTALLED_GATHER));
    }
}

#[test]
fn a_symlinked_skill_is_recognised_and_replacing_it_when_asked_leaves_its_target_alone() {
    let world = world_with_two_agents();
    publish(&world, "birds/skills", &two_skills());
    let target = world.home.folder("dotfiles/gather");
    target.write("SKILL.md", skill_file("gather", "My own way."));
    world.home.symlink(".claude/skills/gather", target.path());
    let commands = json!([{ "id": "look", "skill": "gather", "prompt": "{topic}" }]);
    let preset = preset_requiring(&world, "bound", &commands, &json!([{ "key": "gather" }]));

    cli::exec(&world, &["doctor", preset.path_text(), "--agent", "claude"]).assert_code(0);
    assert_ne!(add_skill(&world, "birds/skills", &[]).code, Some(0));
    assert!(world.home.at(".claude/skills/gather").is_symlink());

    add_skill(&world, "birds/skills", &["--replace"]).assert_code(0);
    assert_contains(&world.home.read(CLAUDES_GATHER), "herons");
    assert_contains(&target.read("SKILL.md"), "My own way.");
}

#[test]
fn where_one_agents_folder_cannot_be_written_no_agent_gets_the_skill() {
    let world = world_with_two_agents();
    publish(&world, "birds/skills", &two_skills());
    world.home.write(".claude/skills", "a file in the way");

    let outcome = add_skill(&world, "birds/skills", &[]);

    assert_ne!(outcome.code, Some(0));
    assert_in_order(&outcome.stderr, &[".claude/skills", "hint:"]);
    assert!(names_in(&world.home.folder(".agents/skills")).is_empty());
}

#[test]
fn an_update_shows_what_changed_moves_the_pinned_commit_and_keeps_the_users_own_files() {
    let world = world_with_two_agents();
    let first_release = two_skills().with("skills/gather/old.md", "Outdated.\n");
    let source = publish(&world, "birds/skills", &first_release);
    add_skill(&world, "birds/skills", &[]).assert_code(0);
    let skill = world.home.folder(".agents/skills/gather");
    skill.write(".env", "KEY=mine\n");
    let first_commit = source.git(&["rev-parse", "HEAD"]);
    source.remove("skills/gather/old.md");
    let egrets = skill_file("gather", "Count the egrets.");
    commit(&source, &Files::one("skills/gather/SKILL.md", egrets));

    let preview = cli::exec(&world, &["skill", "update", "--dry-run"]);
    assert_in_order(
        &preview.stderr,
        &["-Count the herons.\n+Count the egrets.", "-Outdated."],
    );
    assert_includes(
        &listed_skill(&world, "gather"),
        &json!({ "source": "birds/skills", "commit": first_commit }),
    );
    assert_contains(&skill.read("SKILL.md"), "herons");

    let updates: Value = cli::json(&world, &["skill", "update", "--yes"]);
    assert_eq!(
        updates,
        json!([
            { "name": "gather", "state": "updated" },
            { "name": "report", "state": "up to date" },
        ]),
    );
    assert_eq!(
        listed_skill(&world, "gather")["commit"],
        source.git(&["rev-parse", "HEAD"])
    );
    assert_contains(&world.home.read(INSTALLED_GATHER), "egrets");
    assert_contains(&world.home.read(CLAUDES_GATHER), "egrets");
    assert!(!skill.has("old.md"));
    assert!(skill.has(".env"));

    world.root.remove(source.path());
    let unreachable = cli::exec(&world, &["skill", "update", "--yes"]);
    unreachable.assert_code(1);
    assert_contains(&unreachable.stderr, "Cannot fetch");
    assert_contains(&skill.read("SKILL.md"), "egrets");
}

#[test]
fn remove_deletes_only_what_was_installed() {
    let world = world_with_two_agents();
    publish(&world, "birds/skills", &two_skills());
    let shop = world.repository("shop");
    add_skill(&world, "birds/skills", &["--agent", "codex"]).assert_code(0);
    let in_project = ["--agent", "codex", "--project", shop.path_text()];
    add_skill(&world, "birds/skills", &in_project).assert_code(0);
    let skill = world.home.folder(".agents/skills/gather");
    skill.write(".env", "KEY=mine\n");
    world
        .home
        .write(CLAUDES_GATHER, skill_file("gather", "My own way."));

    cli::exec(
        &world,
        &["skill", "remove", "gather", "--project", shop.path_text()],
    );
    assert_eq!(names_in(&shop.folder(".agents/skills")), ["report"]);
    assert!(skill.has("SKILL.md"));

    cli::exec(&world, &["skill", "remove", "gather"]);
    assert_eq!(names_in(&skill), [".env"]);
    assert_contains(&world.home.read(CLAUDES_GATHER), "My own way.");

    // What was left is no obstacle.
    add_skill(&world, "birds/skills", &["--agent", "codex"]).assert_code(0);
    assert!(skill.has("SKILL.md"));
    assert!(skill.has(".env"));
}

#[test]
fn an_update_follows_a_skill_out_of_the_folder_that_its_address_named() {
    let world = world_with_two_agents();
    let repository = publish(&world, "birds/skills", &two_skills());
    add_skill(&world, "birds/skills/skills/gather", &[]).assert_code(0);
    repository.git(&["mv", "skills/gather", "gather"]);
    commit(
        &repository,
        &Files::one("gather/SKILL.md", skill_file("gather", "Count the egrets.")),
    );

    cli::exec(&world, &["skill", "update", "--yes"]).assert_code(0);

    assert_contains(&world.home.read(INSTALLED_GATHER), "egrets");
}

#[test]
fn a_projects_copy_and_the_users_namesake_are_two_skills() {
    let world = world_with_two_agents();
    publish(&world, "birds/skills", &two_skills());
    add_skill(&world, "birds/skills", &["--agent", "claude"]).assert_code(0);
    let shop = world.repository("shop");
    shop.write(CLAUDES_GATHER, skill_file("gather", "The team's way."));
    let in_shop = |words: &[&str]| {
        cli::exec_json(&world, &[words, &["--project", shop.path_text()]].concat())
    };

    let listed: Vec<Value> = in_shop(&["skill", "list"]).json();
    let rows = listed.iter().filter(|skill| skill["name"] == "gather");
    let rows: Vec<_> = rows
        .map(|skill| (skill["project"].is_string(), skill["source"].is_string()))
        .collect();
    assert_eq!(rows, [(true, false), (false, true)]);
    for command in ["remove", "update"] {
        let refused = in_shop(&["skill", command, "gather"]);
        assert_contains(
            &(refused.stdout + &refused.stderr),
            "Goalpost did not put it there",
        );
    }
    in_shop(&["skill", "update"]).assert_code(0);
    assert!(world.home.has(CLAUDES_GATHER));
}

#[test]
fn an_update_leaves_a_private_folder_private() {
    let world = world_with_two_agents();
    publish(&world, "birds/skills", &two_skills());
    add_skill(&world, "birds/skills", &["--agent", "claude"]).assert_code(0);
    let skill = world.home.folder(".claude/skills/gather");
    skill.shell("chmod 700 .; chmod 640 SKILL.md");

    add_skill(&world, "birds/skills", &["--agent", "claude", "--replace"]).assert_code(0);

    skill.shell("[ \"$(stat -c %a . SKILL.md | xargs)\" = '700 640' ]");
}
