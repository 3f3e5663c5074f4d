//! Undo and redo merge line by line, and leave git's state alone.

use goalpost_model::{copy::Review, run::Run};
use serde_json::json;

use super::support::{LINES, Shop, assert_unchanged, every_byte};
use crate::harness::{TestApp, assert_contains};

const SHOUT_FIRST: &str = "sed -i s/one/ONE/ lines.txt";

#[test]
fn another_runs_lines_in_the_same_file_stay() {
    let shop = Shop::new();
    let first = shop.run(SHOUT_FIRST, &[]);
    let last = shop.run("sed -i s/seven/SEVEN/ lines.txt", &[]);
    shop.keep(&first.id, &[]);
    shop.keep(&last.id, &[]);

    assert!(shop.succeed(&["undo", &first.id]).undone);

    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("seven", "SEVEN")
    );
    let other = shop.show(&last.id);
    assert_eq!((other.review, other.undone), (Some(Review::Kept), false));

    shop.succeed(&["undo", &last.id]);
    shop.project.shell("sed -i s/four/mine/ lines.txt");
    shop.succeed(&["redo", &first.id]);
    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("one", "ONE").replace("four", "mine")
    );
}

#[test]
fn an_overlap_needs_force_which_takes_only_those_lines_and_rescues_them() {
    let shop = Shop::new();
    let run = shop.run_in_place(&format!("{SHOUT_FIRST}; touch new.txt"));
    shop.project
        .shell("sed -i -e s/ONE/mine/ -e s/seven/SEVEN/ lines.txt");
    let edited = shop.project.listing();

    let error = shop.refusal(&["undo", &run.id]);
    assert_eq!(error.code, "undo-conflict");
    assert_contains(&error.message, "lines.txt");
    assert_eq!(shop.project.listing(), edited);

    let forced = shop.succeed(&["undo", &run.id, "--force"]);
    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("seven", "SEVEN")
    );
    assert!(!shop.project.has("new.txt"));
    assert_contains(&shop.rescued_edits(&forced), "mine\n");

    shop.succeed(&["redo", &run.id]);
    assert_eq!(shop.project.listing(), edited);
}

#[test]
fn a_run_whose_lines_a_forced_undo_takes_out_says_so() {
    let shop = Shop::new();
    let first = shop.keep(&shop.run(SHOUT_FIRST, &[]).id, &[]);
    let on_top = shop.keep(&shop.run("sed -i s/ONE/ONE!/ lines.txt", &[]).id, &[]);
    assert_eq!(shop.refusal(&["undo", &first.id]).code, "undo-conflict");

    shop.succeed(&["undo", &first.id, "--force"]);

    assert_eq!(shop.project.read("lines.txt"), LINES);
    let stripped = shop.show(&on_top.id);
    assert!(
        stripped.undone && !stripped.warnings.is_empty(),
        "{stripped:#?}"
    );

    shop.succeed(&["redo", &first.id]);

    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "ONE!"));
    let back = shop.show(&on_top.id);
    assert!(!back.undone && back.warnings.is_empty(), "{back:#?}");
}

#[test]
fn commits_the_index_and_the_stash_stay_as_they_are() {
    let shop = Shop::new();
    let run = shop.run_in_place(&format!("{SHOUT_FIRST}; git commit -qam Shout"));
    shop.project.shell(
        "git commit -qam Mine; echo stashed >> src/main.js; git stash -q; touch staged; git add staged",
    );
    let git = shop.project.folder(".git");
    let before = every_byte(&git);

    for (action, first_line) in [("undo", "one"), ("redo", "ONE")] {
        shop.succeed(&[action, &run.id]);

        assert_eq!(
            shop.project.read("lines.txt"),
            LINES.replace("one", first_line)
        );
        assert_unchanged(&git, &before);
    }
}

#[test]
fn undo_only_undoes() {
    let shop = Shop::new();
    let run = shop.run_in_place("touch new.txt");
    shop.act(&["undo", &run.id, "--once"]).assert_code(2);
    assert!(shop.project.has("new.txt"));

    for _ in 0..2 {
        assert!(shop.succeed(&["undo", &run.id]).undone);
    }

    let app = TestApp::serve(&shop.world);
    let route = format!("/api/runs/{}/undo", run.id);
    for body in [json!({}), json!({ "undone": true })] {
        assert!(
            app.post(&route, &body)
                .assert_status(200)
                .json::<Run>()
                .undone
        );
    }
    app.post(&route, &json!({ "undone": false }))
        .assert_status(400)
        .assert_refusal("redo");
    assert!(!shop.project.has("new.txt"));
}
