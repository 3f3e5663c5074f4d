//! A plain folder and a vault get a copy too, with a diff, keep and undo.

use std::fs::File;

use goalpost_model::{
    ApiError,
    copy::{Review, Workspace},
    run::Diff,
};
use serde_json::json;

use super::support::{AS_BRANCH, LINES, Shop};
use crate::harness::{Folder, assert_contains, changed_paths, cli, goal_args};

const WORK: &str = "sed -i s/one/ONE/ lines.txt; rm old.txt; echo new > new.txt";

fn notes_in(shop: &Shop) -> Folder {
    let notes = shop.world.projects.folder("notes");
    notes.write("lines.txt", LINES).write("old.txt", "old\n");
    notes
}

/// For a pending run that did `WORK` in the notes.
#[track_caller]
fn assert_diff_keep_and_undo(shop: &Shop, notes: &Folder, id: &str) {
    let run = shop.show(id);
    assert_eq!(run.review, Some(Review::Pending));
    assert_eq!(changed_paths(&run), ["lines.txt", "new.txt", "old.txt"]);
    assert!(run.untracked_folders.is_empty());
    let diff: Diff = shop.act(&["diff", id]).json();
    assert_contains(&diff.files[0].patch, "-one\n+ONE\n");
    assert_eq!(notes.read("lines.txt"), LINES);
    notes.shell("sed -i s/seven/SEVEN/ lines.txt");
    let before = notes.listing();

    shop.keep_refusal(id, &AS_BRANCH, "branch-impossible");
    shop.keep(id, &[]);

    assert_eq!(notes.shell("ls -A"), "lines.txt\nnew.txt");
    assert_eq!(
        notes.read("lines.txt"),
        LINES.replace("one", "ONE").replace("seven", "SEVEN")
    );
    shop.succeed(&["undo", id]);
    assert_eq!(notes.listing(), before);
}

#[test]
fn a_goal_in_a_plain_folder_waits_in_a_copy() {
    let shop = Shop::new();
    let notes = notes_in(&shop);
    let agent = shop.agent(WORK);
    let mut args = vec!["goal", "Write", "--agent", &agent.name];
    args.extend(["--project", notes.path_text()]);

    let run = cli::run(&shop.world, &args);

    assert_eq!(run.workspace, Workspace::Copy);
    assert_diff_keep_and_undo(&shop, &notes, &run.id);
}

#[test]
fn what_is_written_to_a_vault_waits_in_a_copy() {
    let shop = Shop::new();
    let notes = notes_in(&shop);
    let agent = shop.agent(&format!("cd {}; {WORK}", notes.path_text()));
    let commands = json!([{ "id": "write", "prompt": "Write it down." }]);
    let package = shop.world.preset("jot", &commands);
    let fields = json!([
        { "id": "steps", "renderer": "command-picker", "label": "Steps" },
        {
            "id": "vault",
            "renderer": "vault-role-selector",
            "label": "Vault",
            "componentProps": { "allowOutputSelection": true },
        },
    ]);
    let panel = json!({ "sections": [{ "id": "main", "fields": fields }] });
    package.write("panel.json", panel.to_string());
    let vault = format!("vault={}", notes.path_text());
    let mut args = vec!["run", package.path_text(), "--command=write"];
    args.extend(["--workspace=copy", "--agent", &agent.name, "--set", &vault]);
    args.extend(["--project", shop.project.path_text()]);

    let run = cli::run(&shop.world, &args);

    assert_diff_keep_and_undo(&shop, &notes, &run.id);
}

#[test]
fn in_place_a_plain_folder_has_undo_and_leaves_out_what_is_ignored() {
    let shop = Shop::new();
    let notes = notes_in(&shop);
    notes.write(".gitignore", "*.log\n");
    let before = notes.listing();
    let agent = shop.agent(&format!(
        "{WORK}; touch run.log
        for tool in node_modules .venv __pycache__ .pytest_cache; do mkdir $tool; touch $tool/made; done"
    ));

    let run = cli::goal(&shop.world, &agent.name, &notes, &[]);

    assert_eq!(changed_paths(&run), ["lines.txt", "new.txt", "old.txt"]);
    assert_eq!(
        notes.shell("LC_ALL=C ls -A"),
        ".gitignore\nlines.txt\nnew.txt"
    );
    shop.succeed(&["undo", &run.id]);
    assert_eq!(notes.listing(), before);
}

#[test]
fn a_folder_that_is_too_large_to_copy_is_refused_with_its_limit() {
    let shop = Shop::new();
    let notes = notes_in(&shop);
    // It is sparse, so it takes no room.
    let film = File::create(notes.at("film.mov")).unwrap();
    film.set_len(3 << 30).unwrap();
    let agent = shop.agent(WORK);

    for (project, cause) in [(&notes, "2 GiB"), (&shop.world.home, "home folder")] {
        for workspace in ["--workspace=copy", "--workspace=in-place"] {
            let args = goal_args(&agent.name, project, &[workspace]);
            let error: ApiError = cli::exec_json(&shop.world, &args).assert_code(2).json();

            assert_eq!(error.code, "copy-impossible");
            assert_contains(&error.message, cause);
        }
    }
    assert!(cli::runs(&shop.world).is_empty());
}
