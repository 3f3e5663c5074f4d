//! Presets in a project's `.goalpost/presets`.

use goalpost_model::{
    ApiError,
    preset::{TeamPreset, Trust},
    run::Status,
};
use serde_json::json;

use super::support::Quiz;
use crate::harness::{Folder, Outcome, TestApp, assert_contains, cli};

/// Its probe leaves a mark.
fn add_preset(quiz: &Quiz, id: &str) -> Folder {
    let folder = quiz.project.folder(format!(".goalpost/presets/{id}"));
    cli::exec(&quiz.world, &["preset", "new", folder.path_text()]).assert_code(0);
    let mark = quiz.world.tmp.at("probed");
    let probe = json!({ "type": "cli", "name": "touch", "command": "touch", "args": [mark] });
    folder.write(
        "task-preset.json",
        json!({ "requirements": [probe] }).to_string(),
    );
    folder
}

fn act(quiz: &Quiz, args: &[&str]) -> Outcome {
    cli::exec_json(
        &quiz.world,
        &[args, &["--project", quiz.project.path_text()]].concat(),
    )
}

#[test]
fn nothing_of_one_runs_until_it_is_trusted_and_a_change_asks_again() {
    let quiz = Quiz::new();
    let agent = quiz.world.plain_agent("echo Reviewed.");
    let folder = add_preset(&quiz, "review");
    let run = [
        "run",
        "review",
        "--agent",
        &agent.name,
        "--command",
        "review",
        "--set",
        "topic=it",
    ];

    for _ in 0..2 {
        for args in [&run[..], &["doctor", "review"]] {
            let refusal = act(&quiz, args);
            assert_eq!(
                refusal.assert_code(2).json::<ApiError>().code,
                "preset-untrusted"
            );
            assert_contains(&refusal.stderr, "will run: touch");
        }
        assert!(!quiz.world.tmp.has("probed"));

        act(&quiz, &["preset", "trust", "review", "--yes"]).assert_code(0);
        act(&quiz, &run).assert_code(0);
        quiz.world.tmp.remove("probed");
        folder.write("notes.md", agent.prompts().len().to_string());
    }
    assert_contains(&agent.prompts()[0], "Review it,");
}

#[test]
fn an_untrusted_one_takes_the_place_of_no_other() {
    let quiz = Quiz::new();
    add_preset(&quiz, "goal");
    assert_eq!(quiz.run("true", &[]).0.status, Status::Done);
    assert!(!quiz.world.tmp.has("probed"));
}

#[test]
fn only_what_was_shown_is_trusted() {
    let quiz = Quiz::new();
    let folder = add_preset(&quiz, "review");
    let app = TestApp::serve(&quiz.world);
    let project = quiz.project.path_text();
    let listed = || {
        let presets: Vec<TeamPreset> = app
            .get(&format!("/api/team-presets?project={project}"))
            .json();
        presets.into_iter().next().unwrap()
    };
    let trust = |shown: TeamPreset| {
        let request = json!({ "project": project, "id": "review", "digest": shown.digest });
        app.post("/api/team-presets", &request).status
    };
    let stale = listed();
    folder.write("notes.md", "New.");
    assert_eq!(trust(stale), 400);
    assert_eq!(trust(listed()), 204);
    assert_eq!(app.get("/api/presets/review").status, 200);

    folder.write("notes.md", "Newer.");
    assert_eq!(listed().trust, Trust::Changed);
    let probing = app.post("/api/presets/review/requirements", &json!({}));
    assert_eq!(probing.status, 400);
    assert!(!quiz.world.tmp.has("probed"));
}
