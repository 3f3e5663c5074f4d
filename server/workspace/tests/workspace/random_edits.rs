//! Whatever the tree and whatever the edits, undo and redo are exact.

use std::collections::BTreeMap;

use goalpost_testing::{Folder, repository};
use proptest::prelude::any;

use crate::{
    edits::{Edit, any_edits, apply_all, check_cases},
    harness::{IGNORED, Run},
};

const CASES: u32 = 32;
const COMMIT: &str = "git add --all; git commit --allow-empty --message Work";

#[derive(Debug, PartialEq)]
struct State {
    files: BTreeMap<String, String>,
    index_and_commit: String,
}

fn state_of(shop: &Folder) -> State {
    State {
        files: shop.listing(),
        index_and_commit: shop.shell("git ls-files --stage; git rev-parse HEAD"),
    }
}

fn check(committed: Vec<Edit>, uncommitted: Vec<Edit>, work: Vec<Edit>, agent_commits: bool) {
    let shop = repository(&[(".gitignore", IGNORED)]);
    apply_all(&shop, committed);
    shop.shell(COMMIT);
    apply_all(&shop, uncommitted);
    shop.write(".env", "secret\n").write("data/db", "rows\n");
    shop.write("notes.txt", "notes\n");
    let mut before = state_of(&shop);

    let mut run = Run::in_folders(&[&shop]);
    let copy = run.begin(&shop);
    apply_all(&copy, work);
    if agent_commits {
        copy.shell(COMMIT);
    }
    run.close();
    assert_eq!(state_of(&shop), before, "the work stays in the copy");
    let written = copy.listing();
    run.keep();
    assert!(shop.listing().keys().eq(written.keys()));
    for diff in run.changes.diff(&run.snapshots).unwrap() {
        assert!(diff.patch.starts_with("diff --git "), "{diff:?}");
    }

    shop.write("notes.txt", "edited after the run\n");
    let after = state_of(&shop);
    assert_eq!(after.index_and_commit, before.index_and_commit);
    let notes = after.files["notes.txt"].clone();
    before.files.insert("notes.txt".to_owned(), notes);

    run.undo();
    assert_eq!(state_of(&shop), before);
    run.undo();
    assert_eq!(state_of(&shop), before, "a repeated undo does nothing");
    run.redo();
    assert_eq!(state_of(&shop), after);
}

#[test]
fn undo_gives_the_earlier_tree_and_redo_the_later_and_the_users_other_files_stay() {
    let edits = || any_edits(1..10);
    let cases = (edits(), edits(), edits(), any::<bool>());

    check_cases(
        CASES,
        &cases,
        |(committed, uncommitted, work, agent_commits)| {
            check(committed, uncommitted, work, agent_commits);
        },
    );
}
