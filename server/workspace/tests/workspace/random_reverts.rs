//! Two runs that were kept in one file are undone in either order, as git would revert them.

use std::cell::Cell;

use goalpost_testing::{Folder, repository};
use goalpost_workspace::Direction;
use proptest::{prelude::any, sample::select};

use crate::{
    edits::check_cases,
    harness::{Run, scope_of},
};

const CASES: u32 = 24;
const FILE: &str = "long.txt";
const LINES: usize = 10;
/// What awk does with a line: replace it, delete it, or add one after it.
const ACTIONS: &[&str] = &["$0 = name", "next", "print; $0 = name"];

/// Returns the file's content. None for a conflict.
fn gits_own_revert(twin: &Folder, commit: &str) -> Option<String> {
    let script = format!("if git revert --no-edit {commit} >&2; then echo clean; fi");
    (twin.shell(script) == "clean").then(|| twin.read(FILE))
}

/// Returns whether both runs were undone.
fn check(edits: [(usize, &str); 2], latest_first: bool) -> bool {
    let lines: Vec<String> = (0..LINES).map(|line| format!("line {line}\n")).collect();
    let start = lines.concat();
    let shop = repository(&[(FILE, start.as_str())]);
    let store = Folder::temporary();
    let mut runs = edits.map(|(line, action)| {
        let program = format!(r#"$0 == "line {line}" {{ {action} }} {{ print }}"#);
        let script = format!("awk -v name=run{line} '{program}' {FILE} > next; mv next {FILE}");
        let mut run = Run::new(&store, scope_of(&[&shop]));
        run.work_and_keep(&shop, &script);
        let commit = shop.shell("git commit --quiet -am Kept; git rev-parse HEAD");
        (run, commit)
    });
    let twin = Folder::temporary();
    twin.git(&["clone", "--quiet", shop.path_text(), "."]);
    if latest_first {
        runs.reverse();
    }

    for (run, commit) in &mut runs {
        let Some(expected) = gits_own_revert(&twin, commit) else {
            let before = shop.listing();
            run.assert_conflict(Direction::Undo, FILE);
            assert_eq!(shop.listing(), before);
            return false;
        };
        run.undo();
        assert_eq!(shop.read(FILE), expected);
    }
    assert_eq!(shop.read(FILE), start);
    true
}

#[test]
fn two_runs_on_different_lines_are_undone_in_either_order_as_git_reverts_them() {
    let undone = Cell::new(0);
    let cases = (
        0..LINES,
        1..LINES,
        select(ACTIONS),
        select(ACTIONS),
        any::<bool>(),
    );

    check_cases(
        CASES,
        &cases,
        |(line, distance, first, second, latest_first)| {
            let edits = [(line, first), ((line + distance) % LINES, second)];
            if check(edits, latest_first) {
                undone.update(|count| count + 1);
            }
        },
    );

    assert!(undone.get() > 0);
}
