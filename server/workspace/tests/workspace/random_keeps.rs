//! Whatever the user and the agent edit, keeping gives git's own merge or changes nothing.

use std::cell::Cell;

use goalpost_testing::{Folder, repository};
use proptest::{
    collection::vec,
    prelude::{Strategy, prop_oneof},
    sample::select,
};

use crate::{
    edits::{Edit, any_edits, apply_all, check_cases},
    harness::{IGNORED, Run},
};

const CASES: u32 = 64;
const LONG_FILES: &[&str] = &["long/first.txt", "long/second.txt"];
const LINES: usize = 12;
const COMMIT: &str = "git add --all; git commit --quiet --allow-empty --message Work";

/// Edits of all kinds, and more of those that git merges line by line or follows through a rename.
#[derive(Clone, Debug)]
struct Work {
    scripts: Vec<String>,
    edits: Vec<Edit>,
}

fn any_work() -> impl Strategy<Value = Work> {
    let file = || select(LONG_FILES);
    let script = prop_oneof![
        6 => (file(), 1..=LINES, 0..3).prop_map(|(file, line, word)| format!("sed -i '{line}s/$/ {word}/' {file}")),
        1 => (file(), 1..=LINES).prop_map(|(file, line)| format!("sed -i {line}d {file}")),
        1 => file().prop_map(|file| format!("mv {file} {file}.moved")),
    ];
    (vec(script, 0..3), any_edits(0..3)).prop_map(|(scripts, edits)| Work { scripts, edits })
}

fn apply(folder: &Folder, work: &Work) {
    for script in &work.scripts {
        // The file may have been moved.
        folder.shell(format!("{script} || true"));
    }
    apply_all(folder, work.edits.clone());
}

/// The tree that git makes of a folder's files.
fn tree_of(folder: &Folder) -> String {
    folder.shell(
        "export GIT_INDEX_FILE=$(mktemp -u); git add --all; git write-tree; rm $GIT_INDEX_FILE",
    )
}

/// What `git merge` makes of the same work, on two branches of a twin. None for a conflict.
fn gits_own_merge(shop: &Folder, users: &Work, agents: &Work) -> Option<String> {
    let twin = Folder::temporary();
    twin.shell(format!(
        "cp -a '{}/.' .; {COMMIT}; git switch --quiet --create agent",
        shop.path_text()
    ));
    apply(&twin, agents);
    twin.shell(format!("{COMMIT}; git switch --quiet main"));
    apply(&twin, users);
    let merged = twin.shell(format!(
        "{COMMIT}; if git merge --quiet --no-edit agent >&2; then git rev-parse HEAD:; fi"
    ));
    (!merged.is_empty()).then_some(merged)
}

/// Returns whether the run was kept.
fn check(uncommitted: Vec<Edit>, users: &Work, agents: &Work) -> bool {
    let shop = repository(&[(".gitignore", IGNORED)]);
    for file in LONG_FILES {
        shop.write(
            file,
            (1..=LINES)
                .map(|line| format!("{file} {line}\n"))
                .collect::<Vec<_>>()
                .concat(),
        );
    }
    shop.shell(COMMIT);
    apply_all(&shop, uncommitted);
    shop.write(".env", "secret\n");
    let expected = gits_own_merge(&shop, users, agents);

    let mut run = Run::in_folders(&[&shop]);
    apply(&run.begin(&shop), agents);
    run.close();
    apply(&shop, users);
    let before = shop.listing();

    let merge = run.merge().unwrap();
    assert_eq!(shop.listing(), before);
    assert_eq!(
        merge.conflicts.is_empty(),
        expected.is_some(),
        "{:?}",
        merge.conflicts
    );
    let Some(expected) = expected else {
        return false;
    };
    run.land(merge.files);
    assert_eq!(tree_of(&shop), expected);
    run.undo();
    assert_eq!(shop.listing(), before);
    true
}

#[test]
fn keep_gives_gits_own_merge_or_nothing_and_undo_gives_what_was_there() {
    let kept = Cell::new(0);
    let refused = Cell::new(0);

    check_cases(
        CASES,
        &(any_edits(1..8), any_work(), any_work()),
        |(uncommitted, users, agents)| {
            let count = if check(uncommitted, &users, &agents) {
                &kept
            } else {
                &refused
            };
            count.update(|count| count + 1);
        },
    );

    let (kept, refused) = (kept.get(), refused.get());
    println!("{kept} were kept, and {refused} refused");
    assert!(kept > refused && refused > 0);
}
