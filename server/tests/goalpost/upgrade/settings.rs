//! What the user had set up and installed stays usable.

use goalpost_model::run::Status;
use serde_json::json;

use super::{
    fixture::Fixture,
    requests::{get, item, wait_for_end},
};
use crate::harness::{assert_contains, assert_ending, assert_includes};

#[test]
fn settings_folders_presets_and_skills_read_as_they_did() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        let recorded = fixture.recorded("en-US");

        assert_includes(&get(&app, "/api/folders"), &recorded["/api/folders"]);
        for (route, key, value) in [
            ("/api/agents", "name", "plain"),
            ("/api/agents", "name", "acp"),
            ("/api/agents", "name", "thorough"),
            ("/api/presets", "id", "survey"),
            ("/api/presets", "id", "resting"),
        ] {
            let list = get(&app, route);
            assert_includes(item(&list, key, value), item(&recorded[route], key, value));
        }
        let mut skill = item(&get(&app, "/api/skills"), "name", "herons").clone();
        let earlier = item(&recorded["/api/skills"], "name", "herons");
        // More families may find it.
        let agents = skill["agents"].as_array_mut().unwrap();
        agents.retain(|agent| earlier["agents"].as_array().unwrap().contains(agent));
        assert_includes(&skill, earlier);
    }
}

#[test]
fn an_installed_preset_runs_with_its_skill_and_the_skill_can_be_removed() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        let mut submission = json!({
            "preset": "survey",
            "agent": "plain",
            "project": format!("{}/projects/finished", fixture.root),
            "commands": ["survey"],
            "values": { "topic": "the lake" },
        });

        let run = app.start(&submission);
        assert_ending(&wait_for_end(&app, &run.id), Status::Done, "finished");
        assert_contains(&fixture.heard_in("finished"), "Count the herons twice.");

        submission["preset"] = json!("resting");
        app.post("/api/runs", &submission).assert_refusal("resting");

        // Only its receipt lets Goalpost remove a skill.
        app.delete("/api/skills/herons").assert_success();
        assert!(!fixture.world.home.has(".agents/skills/herons"));
        assert!(!fixture.world.home.has(".claude/skills/herons"));
    }
}
