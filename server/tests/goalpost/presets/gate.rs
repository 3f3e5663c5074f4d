//! Requirements alone decide whether a preset may run.

use goalpost_model::run::Status;
use serde_json::{Value, json};

use super::support::{
    install_families, item_with, look_submission, preset_requiring, serve_with_packages, text,
};
use crate::harness::{Folder, World, assert_contains, assert_in_order, assert_includes, cli};

const GATHER: &str =
    "---\nname: gather\ndescription: The gather skill.\n---\n\nCount the herons.\n";
const FAMILIES: &str = "claude codex gemini opencode copilot pi \
    codebuddy iflow hermes qoder kiro kimi deepagents reasonix";

fn unbound_command() -> Value {
    json!({ "id": "unbound", "prompt": "Sum up {topic}" })
}

/// Two of its three commands need the skill `gather`, which it declares in both forms.
fn bound_preset(world: &World) -> Folder {
    let commands = json!([
        { "id": "look", "skill": "gather", "prompt": "{topic}" },
        { "id": "again", "skill": "gather", "prompt": "Again" },
        unbound_command(),
    ]);
    let requirements = json!([{ "key": "gather" }, { "type": "skills", "name": "gather" }]);
    preset_requiring(world, "bound", &commands, &requirements)
}

#[test]
fn a_missing_skill_holds_back_every_command_until_it_is_installed() {
    let world = World::new();
    let preset = bound_preset(&world);
    let agent = world.plain_agent("echo Counted.");
    let shop = world.repository("shop");
    let target = [
        preset.path_text(),
        "--agent",
        agent.name.as_str(),
        "--project",
        shop.path_text(),
    ];
    let mut doctor_args = vec!["doctor"];
    doctor_args.extend(target);
    let run_args = |command| {
        let mut args = vec!["run"];
        args.extend(target);
        args.extend(["--set", "topic=birds", "--command", command]);
        args
    };

    let gate: Value = cli::exec_json(&world, &doctor_args).assert_code(3).json();
    let requirement = json!({
        "key": "gather",
        "cacheKey": "skill:gather",
        "satisfied": false,
        "commands": ["look", "again"],
    });
    assert_includes(
        &gate,
        &json!({ "ok": false, "requirements": [requirement] }),
    );
    let install_url = text(&gate["requirements"][0]["installUrl"]);
    assert_in_order(install_url, &["/skills/install?", "skill=gather"]);
    let refused = cli::exec(&world, &run_args("unbound"));
    refused.assert_code(3);
    assert_contains(&refused.stderr, "gather");
    assert!(agent.prompts().is_empty());

    let skill = shop.folder(".agents/skills/gather");
    skill.write("SKILL.md", GATHER);

    let gate: Value = cli::exec_json(&world, &doctor_args).assert_code(0).json();
    assert_eq!(gate["ok"], true);
    assert_eq!(cli::run(&world, &run_args("look")).status, Status::Done);
    assert_contains(&agent.prompts()[0], "Count the herons.");
    assert_contains(&agent.prompts()[0], skill.path_text());
}

#[test]
fn the_server_checks_again_on_submit() {
    let world = World::new();
    bound_preset(&world);
    world.skill("gather", "Count the herons.");
    let agent = world.plain_agent("echo Counted.");
    let app = serve_with_packages(&world);
    let submission = look_submission("bound", &agent.name, &world.repository("shop"));
    app.reaches(&app.start(&submission).id, Status::Done);

    world.home.remove(".agents/skills/gather");

    app.post("/api/runs", &submission).assert_refusal("gather");
    assert_eq!(app.runs().len(), 1);
}

#[test]
fn a_skill_counts_only_where_the_chosen_agent_looks_for_it() {
    let world = World::new();
    install_families(&world, &["claude", "codex"]);
    world.home.write(".agents/skills/gather/SKILL.md", GATHER);
    let preset = bound_preset(&world);

    cli::exec(&world, &["doctor", preset.path_text(), "--agent", "codex"]).assert_code(0);
    cli::exec(&world, &["doctor", preset.path_text(), "--agent", "claude"]).assert_code(3);
}

#[test]
fn a_cache_key_is_probed_once_per_check() {
    let world = World::new();
    let agent = world.plain_agent("met");
    world.install("counted", r#"echo probed >> "$TMPDIR/probes""#);
    let command = world.bin.at("counted");
    let requirements = json!([
        { "type": "cli", "name": "one", "command": command, "cacheKey": "cli:counted" },
        { "type": "cli", "name": "two", "command": command, "cacheKey": "cli:counted" },
    ]);
    let preset = preset_requiring(&world, "probed", &json!([unbound_command()]), &requirements);

    cli::exec(
        &world,
        &["doctor", preset.path_text(), "--agent", &agent.name],
    )
    .assert_code(0);

    assert_eq!(world.tmp.read("probes"), "probed\n");
}

#[test]
fn a_missing_or_failing_cli_another_family_and_an_unknown_type_are_each_unmet() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let requirements = json!([
        { "type": "cli", "name": "git" },
        { "type": "cli", "name": "absent" },
        { "type": "cli", "name": "failing", "command": "false" },
        { "type": "agent", "name": "claude" },
        { "type": "licence", "name": "unknown" },
    ]);
    let preset = preset_requiring(
        &world,
        "demanding",
        &json!([unbound_command()]),
        &requirements,
    );

    let outcome = cli::exec_json(
        &world,
        &["doctor", preset.path_text(), "--agent", &agent.name],
    );

    let gate: Value = outcome.assert_code(3).json();
    let rows = &gate["requirements"];
    assert_eq!(rows.as_array().unwrap().len(), 5);
    assert_eq!(item_with(rows, "key", "git")["satisfied"], true);
    for key in ["absent", "failing", "claude", "unknown"] {
        assert_eq!(item_with(rows, "key", key)["satisfied"], false, "{key}");
    }
}

#[test]
fn doctor_lists_every_family_with_the_version_of_one_that_is_found() {
    let world = World::new();
    world.install("claude", "echo '2.1.77 (Claude Code)'");

    let report = cli::exec(&world, &["doctor"]).stdout;

    for family in FAMILIES.split_whitespace() {
        assert_contains(&report, family);
    }
    assert_contains(&report, "2.1.77");
    assert_contains(&report, "Not installed: codex, gemini");
    assert_contains(
        &cli::exec(&world, &["doctor", "--agent", "codex"]).stdout,
        "@openai/codex",
    );
}
