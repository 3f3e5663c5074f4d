//! Loading and validating packages.

use goalpost_model::run::Status;
use serde_json::{Value, json};

use super::support::{look_submission, preset_requiring, serve_with_packages, text};
use crate::harness::{Folder, World, assert_contains, assert_includes, cli};

fn look_command() -> Value {
    json!({ "id": "look", "skill": "gather", "prompt": "{topic}" })
}

/// A package that declares the skill `gather`.
fn declaring_preset(world: &World, id: &str, commands: &Value) -> Folder {
    let requirements = json!([{ "key": "gather", "source": "https://example.com/gather.git" }]);
    preset_requiring(world, id, commands, &requirements)
}

#[test]
fn a_declared_skill_loads_also_when_commands_share_it() {
    let world = World::new();
    let again = json!({ "id": "again", "skill": "gather", "prompt": "Again" });
    let shared = declaring_preset(&world, "shared", &json!([look_command(), again]));

    let outcome = cli::exec_json(&world, &["check", shared.path_text()]);

    let reports: Value = outcome.assert_code(0).json();
    assert_includes(
        &reports,
        &json!([{ "id": "shared", "enabled": true, "diagnostics": [] }]),
    );
}

#[test]
fn an_undeclared_skill_disables_its_package_with_a_file_a_line_and_a_hint() {
    let world = World::new();
    let commands = json!([look_command()]);
    let orphan = world.preset("orphan", &commands);
    let sound = declaring_preset(&world, "sound", &commands);

    let outcome = cli::exec_json(&world, &["check", orphan.path_text(), sound.path_text()]);

    let reports: Value = outcome.assert_code(1).json();
    assert_includes(
        &reports,
        &json!([{ "id": "orphan", "enabled": false }, { "id": "sound", "enabled": true }]),
    );
    let diagnostic = &reports[0]["diagnostics"][0];
    assert_eq!(diagnostic["severity"], "error");
    assert_eq!(diagnostic["code"], "command-skill-not-in-requirements");
    assert!(text(&diagnostic["file"]).ends_with("commands.json"));
    assert_contains(text(&diagnostic["message"]), "gather");
    assert_ne!(text(&diagnostic["hint"]).trim(), "");

    let line_number = usize::try_from(diagnostic["line"].as_u64().unwrap()).unwrap();
    let file = orphan.read("commands.json");
    assert_contains(file.lines().nth(line_number - 1).unwrap(), "\"gather\"");
}

#[test]
fn a_disabled_package_stays_listed_cannot_run_and_harms_no_other() {
    let world = World::new();
    let commands = json!([look_command()]);
    world.preset("orphan", &commands);
    declaring_preset(&world, "unreadable", &commands).write("panel.json", r#"{"sections": ["#);
    declaring_preset(&world, "sound", &commands);
    world.skill("gather", "Count the herons.");
    let agent = world.plain_agent("echo Counted.");
    let shop = world.repository("shop");
    let app = serve_with_packages(&world);

    let listing = app.get("/api/presets").text;

    for id in [
        "orphan",
        "unreadable",
        "sound",
        "goal",
        "last30days",
        "ui-master",
        "code-care",
        "improve",
    ] {
        assert_contains(&listing, &format!("\"{id}\""));
    }
    assert_contains(
        &app.get("/api/presets/orphan").text,
        "command-skill-not-in-requirements",
    );
    app.post("/api/runs", &look_submission("orphan", &agent.name, &shop))
        .assert_refusal("orphan");
    let run = app.start(&look_submission("sound", &agent.name, &shop));
    app.reaches(&run.id, Status::Done);
}

#[test]
fn each_key_that_would_change_a_run_and_is_not_acted_on_is_warned_of() {
    let world = World::new();
    let package = world.root.at("full");
    let path = package.to_str().unwrap();
    cli::exec(&world, &["preset", "new", path, "--full"]).assert_code(0);
    let package = world.root.folder("full");
    let warned = |task: Value| {
        package.write("task-preset.json", task.to_string());
        let reports: Value = cli::exec_json(&world, &["check", path]).json();
        let diagnostics = reports[0]["diagnostics"].as_array().unwrap().iter();
        diagnostics
            .filter(|found| found["code"] == "key-unsupported")
            .count()
    };
    let task = |strategy: &str, others: &[&str]| {
        let selections = json!([{ "id": "code", "mutuallyExclusiveWith": others }]);
        json!({
            "execution": { "strategy": strategy },
            "targets": { "repositories": { "enabled": true, "selections": selections } },
        })
    };

    assert_eq!(warned(task("declarative", &[])), 0);
    assert_eq!(warned(task("extension", &["notes"])), 2);
    let templates = json!({ "userTemplate": "templates/task.hbs", "outputSchema": "answer.json" });
    package.write(
        "prompts.json",
        json!({ "locales": { "en-US": templates } }).to_string(),
    );
    assert_eq!(warned(json!({})), 1);
}
