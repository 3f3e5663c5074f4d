//! Runs from the first release, whose snapshots git itself took.

use goalpost_support::{RunId, now};
use goalpost_testing::Folder;
use goalpost_workspace::{
    Direction,
    upgrade::{OldChanges, OldRun},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::{Review, Run, scope_of, shop};

const RUN: &str = "older";

/// The commands of that release. They print the tree and the object that lists the user's index.
const TAKE_SNAPSHOT: &str = r#"
    mkdir -p "$shadow/objects" "$shadow/info" "$shadow/refs/runs/$run"
    echo '* -text -filter -ident -eol -working-tree-encoding' > "$shadow/info/attributes"
    printf '[core]\nrepositoryformatversion = 0\ncompression = 1\n' > "$shadow/config"
    echo 'ref: refs/heads/unused' > "$shadow/HEAD"
    in_shadow() { GIT_DIR="$shadow" GIT_WORK_TREE="$PWD" git "$@"; }

    git ls-files --cached --others --exclude-standard | grep -v '/$' |
        in_shadow update-index --add --remove --replace --stdin
    tree=$(in_shadow write-tree)
    index=$(git ls-files --stage -v -z | in_shadow hash-object -w --stdin)
    for object in $tree $index; do echo $object > "$shadow/refs/runs/$run/keep-$object"; done
    echo $tree $index"#;

fn older_snapshot(store: &Folder, project: &Folder) -> Value {
    let hash = hex::encode(Sha256::digest(project.path_text()));
    let shadow = store.at(&hash[..16]);
    let script = format!("shadow={}; run={RUN}; {TAKE_SNAPSHOT}", shadow.display());
    let printed = project.shell(script);
    let (tree, index) = printed.split_once(' ').unwrap();
    let commit = project.git(&["rev-parse", "HEAD"]);
    let mut nested = Vec::new();
    if project.has("inner/.git") {
        nested.push("inner");
    }
    json!({
        "tree": tree,
        "usual_mode": 0o644,
        "modes": {},
        "nested": nested,
        "git": {
            "branch": "refs/heads/main",
            "commit": commit,
            "branches": {"refs/heads/main": commit},
            "index": index,
            "stashes": [],
            "operation": {},
            "settings": "0123456789abcdef",
        },
    })
}

/// How the run stood when it was upgraded.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Finished,
    /// The user's edits to `a.txt` were mixed with the run's.
    Contested,
    /// The same, after a forced undo.
    Undone,
    /// Before it took its last snapshot.
    Crashed {
        last_heard: i64,
    },
}

fn older_run(project: &Folder, script: &str, ending: Ending) -> Run {
    let mut run = Run::with_id(
        &RunId::from(RUN),
        &Folder::temporary(),
        scope_of(&[project]),
    );
    let before = older_snapshot(&run.store, project);
    project.shell(script);
    let (after, last_heard) = match ending {
        Ending::Crashed { last_heard } => (before.clone(), last_heard),
        _ => (older_snapshot(&run.store, project), now()),
    };
    let mut contested = Vec::new();
    if matches!(ending, Ending::Contested | Ending::Undone) {
        contested.push("a.txt");
    }
    let is_open = matches!(ending, Ending::Crashed { .. });
    let record = json!({
        "repositories": [{
            "folder": project.path_text(),
            "name": ".",
            "access": "write",
            "ignored": {".env": "1:1"},
            "before": before,
            "after": after,
            "contested": contested,
        }],
        "untracked": [],
        "is_open": is_open,
    });
    let is_undone = ending == Ending::Undone;
    run.review = Review::Kept;
    if is_undone {
        project.git(&["restore", "."]);
        run.review = Review::Undone;
    }
    let old: OldChanges = serde_json::from_value(record).unwrap();
    let upgraded = old.upgrade(&OldRun {
        snapshots: &run.snapshots,
        is_undone,
        has_rescued: false,
        last_heard,
        rescue_folder: run.rescued.path(),
    });
    run.changes = upgraded.unwrap();
    run
}

#[test]
fn an_older_run_has_its_diff_and_can_be_undone_and_redone() {
    let shop = shop();
    let script = "echo agent | tee a.txt new.txt; git add --all; git commit -m Mine";
    let mut run = older_run(&shop, script, Ending::Finished);
    assert_eq!(run.changed_paths(), ["a.txt", "new.txt"]);
    assert!(run.patch().contains("-a\n+agent\n"));

    run.undo();
    assert_eq!(shop.git(&["log", "--format=%s"]), "Mine\nStart");
    assert_eq!(shop.read("a.txt"), "a\n");
    assert!(!shop.has("new.txt"));

    run.redo();
    assert_eq!(shop.git(&["log", "--format=%s"]), "Mine\nStart");
    assert_eq!(shop.git(&["status", "--short"]), "");
}

#[test]
fn an_older_run_can_be_continued_though_the_index_of_its_snapshots_is_zeroed() {
    let shop = shop();
    let mut run = older_run(&shop, "echo agent > a.txt", Ending::Finished);
    run.store.shell("cd ./*/; head -c 200 /dev/zero > index");
    shop.write("own.txt", "user\n");
    assert!(run.patch().contains("+agent\n"));

    run.work_and_keep(&shop, "echo agent > b.txt");
    assert_eq!(run.changed_paths(), ["a.txt", "b.txt"]);

    run.undo();
    assert_eq!(shop.git(&["status", "--short"]), "?? own.txt");
}

#[test]
fn the_files_of_an_inner_repository_that_an_older_run_took_for_new_stay() {
    let shop = shop();
    shop.repository("inner", &[("kept.txt", "kept\n")]);
    let mut run = older_run(
        &shop,
        "rm -rf inner/.git; echo agent > new.txt",
        Ending::Finished,
    );
    assert_eq!(run.changed_paths(), ["new.txt"]);
    assert!(run.patch().contains("+agent\n"));
    assert!(!run.patch().contains("kept"));

    run.undo();

    assert_eq!(shop.read("inner/kept.txt"), "kept\n");
    assert!(!shop.has("new.txt"));
}

#[test]
fn the_edits_that_an_older_forced_undo_took_away_are_rescued() {
    let run = older_run(&shop(), "echo user > a.txt", Ending::Undone);

    assert_eq!(run.rescued.read("a.txt"), "user\n");
}

#[test]
fn undo_asks_about_a_file_in_which_an_older_run_mixed_the_users_edits() {
    let shop = shop();
    let mut run = older_run(&shop, "echo user > a.txt", Ending::Contested);

    run.assert_conflict(Direction::Undo, "a.txt");

    run.force_undo();
    assert_eq!(shop.read("a.txt"), "a\n");
    assert_eq!(run.rescued.read("a.txt"), "user\n");
}

#[test]
fn work_that_an_older_run_left_unread_can_be_undone() {
    let shop = shop();
    let before = shop.listing();
    let ending = Ending::Crashed {
        last_heard: now() + 60_000,
    };
    let mut run = older_run(&shop, "echo agent | tee a.txt new.txt", ending);
    assert_eq!(run.changed_paths(), ["a.txt", "new.txt"]);

    run.undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn undo_asks_about_a_file_that_was_written_long_after_an_older_run_crashed() {
    let shop = shop();
    let mut run = older_run(
        &shop,
        "echo user > a.txt",
        Ending::Crashed { last_heard: 0 },
    );

    run.assert_conflict(Direction::Undo, "a.txt");
}

#[test]
fn an_older_run_frees_its_room() {
    let run = older_run(&shop(), "echo agent > a.txt", Ending::Finished);

    run.snapshots.release().unwrap();

    assert!(run.store.listing().is_empty());
}
