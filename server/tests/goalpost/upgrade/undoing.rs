//! The files of old runs can be taken back and brought back.

use super::{
    fixture::{Fixture, NOTES_WITH_WORK, SECRET, USERS_EDIT},
    requests::{act, all_runs, project_name, redo, undo},
};
use crate::harness::{Client, Folder, assert_contains};

/// The commit, the branch and what is staged.
fn git_state(project: &Folder) -> Option<String> {
    let script = "git rev-parse HEAD; git symbolic-ref HEAD; git ls-files --stage";
    project.has(".git").then(|| project.shell(script))
}

#[track_caller]
fn undo_by_force(client: &Client, id: &str) {
    client.act_on(id, "undo").assert_refusal("undo-conflict");
    let run = act(client, id, "undo?force=true");
    assert!(run.undone, "{run:#?}");
}

#[test]
fn every_run_can_be_undone_to_the_exact_earlier_files_and_git_stays_as_it_is() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        let mut runs = all_runs(&app);
        // Each has a test of its own.
        runs.retain(|run| !["mixed", "moved-secret"].contains(&project_name(run)));
        let git_states = || -> Vec<Option<String>> {
            let projects = runs.iter().map(|run| fixture.project(project_name(run)));
            projects.map(|project| git_state(&project)).collect()
        };
        let git_before = git_states();

        // The changes of these are read only after the upgrade. Unpacking has just touched their
        // files, and Goalpost takes a file that was touched long after the run for the user's.
        undo_by_force(&app, fixture.id("running"));
        if fixture.version == 1 {
            undo_by_force(&app, fixture.id("folder-gone"));
        }
        for listed in &runs {
            // Undoing one run can change another.
            let run = app.run(&listed.id);
            if run.can_undo && !run.undone {
                undo(&app, &run.id);
            }
        }

        for run in &runs {
            fixture.assert_as_before(project_name(run));
        }
        assert_eq!(git_states(), git_before);
    }
}

#[test]
fn a_run_that_was_undone_can_be_put_back() {
    for fixture in Fixture::each() {
        let app = fixture.serve();

        redo(&app, fixture.id("undone"));
        assert_eq!(fixture.project("undone").read("notes.txt"), NOTES_WITH_WORK);

        redo(&app, fixture.id("forced"));
        let notes = fixture.project("forced").read("notes.txt");
        assert_eq!(notes, format!("{NOTES_WITH_WORK}{USERS_EDIT}\n"));
    }
}

#[test]
fn deleting_a_run_that_was_undone_by_force_keeps_the_overwritten_edits() {
    for fixture in Fixture::each() {
        let app = fixture.serve();

        let route = format!("/api/runs/{}", fixture.id("forced"));
        app.delete(&route).assert_success();

        app.get(&route).assert_status(404);
        assert_contains(&fixture.rescued_from("forced"), USERS_EDIT);
        fixture.assert_as_before("forced");
    }
}

#[test]
fn an_edit_that_is_mixed_with_the_runs_is_undone_only_by_force_and_is_rescued() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    undo_by_force(&app, fixture.id("mixed"));

    fixture.assert_as_before("mixed");
    assert_contains(&fixture.rescued_from("mixed"), USERS_EDIT);
}

#[test]
fn undoing_a_run_that_moved_an_ignored_file_does_not_lose_its_content() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    undo(&app, fixture.id("moved-secret"));

    let project = fixture.project("moved-secret");
    assert_eq!(project.read("notes.txt"), "First note\n");
    let in_project: String = project.listing().into_values().collect();
    let rescued = fixture.rescued_from("moved-secret");
    assert_contains(&format!("{in_project}{rescued}"), SECRET);
}
