//! Whatever the user saves while their files are written, none of it is lost.

use std::{
    collections::BTreeMap,
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::MetadataExt,
    path::Path,
    thread,
    time::Duration,
};

use goalpost_testing::{Folder, repository};
use goalpost_workspace::{Direction, Overlap};
use proptest::{
    collection::vec,
    prelude::{Strategy, any, prop_oneof},
    sample::select,
};

use crate::{edits::check_cases, harness::Run};

const CASES: u32 = 32;
const START: &str = "1\n2\n3\n4\n5\n6\n";
const EDITED: &[&str] = &["first.txt", "second.txt"];
/// A save of one of these always overlaps the run's change.
const ADDED_OR_DELETED: &[&str] = &["added.txt", "deleted.txt"];
const WORK: &str = r"printf '%s\n' agent 2 3 4 5 6 | tee first.txt second.txt
    echo new > added.txt; rm deleted.txt";

#[derive(Clone, Debug)]
struct Save {
    file: &'static str,
    /// Otherwise a new file is renamed over the old one.
    appends: bool,
    pause: Duration,
}

fn any_save() -> impl Strategy<Value = Save> {
    let file = prop_oneof![8 => select(EDITED), 1 => select(ADDED_OR_DELETED)];
    (file, any::<bool>(), 0..4000_u64).prop_map(|(file, appends, microseconds)| Save {
        file,
        appends,
        pause: Duration::from_micros(microseconds),
    })
}

/// False if the file was replaced while it was open. Nobody can rescue a write to a removed file.
fn append(place: &Path, line: &str) -> bool {
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .open(place)
        .unwrap();
    file.write_all(line.as_bytes()).unwrap();
    let written = file.metadata().unwrap().ino();
    place.metadata().is_ok_and(|found| found.ino() == written)
}

/// Like an editor, it writes from its own `buffers`. Returns the lines that were saved.
fn save_all(
    shop: &Folder,
    mut buffers: BTreeMap<&'static str, String>,
    saves: &[Save],
) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, save) in saves.iter().enumerate() {
        thread::sleep(save.pause);
        let line = format!("<save {number}>\n");
        let buffer = buffers.entry(save.file).or_default();
        buffer.push_str(&line);
        if !save.appends {
            shop.write(".git/saving", buffer.as_bytes());
            fs::rename(shop.at(".git/saving"), shop.at(save.file)).unwrap();
        } else if !append(&shop.at(save.file), &line) {
            continue;
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

fn check(saves: &[Save], direction: Direction, overlap: Overlap) {
    let shop = repository(&[
        ("first.txt", START),
        ("second.txt", START),
        ("deleted.txt", START),
    ]);
    let mut run = Run::pending(&shop, WORK);
    match direction {
        Direction::Undo => run.keep(),
        Direction::Redo => run.changes.kept = run.merge().unwrap().files,
    }
    let existing = saves.iter().filter(|save| shop.has(save.file));
    let buffers = existing
        .map(|save| (save.file, shop.read(save.file)))
        .collect();

    let (outcome, lines) = thread::scope(|scope| {
        let user = scope.spawn(|| save_all(&shop, buffers, saves));
        (run.restore(direction, overlap), user.join().unwrap())
    });

    let (project, rescued) = (shop.listing(), run.rescued.listing());
    for line in lines {
        let mut files = project.values().chain(rescued.values());
        assert!(
            files.any(|file| file.contains(&line)),
            "{line} is lost after {outcome:?}: {project:?}, rescued {rescued:?}"
        );
    }
    assert!(
        !project.keys().any(|name| name.contains(".goalpost-")),
        "{project:?}"
    );
}

#[test]
fn every_line_that_is_saved_during_a_keep_or_undo_is_in_the_project_or_rescued() {
    let cases = (
        vec(any_save(), 1..24),
        select(vec![Direction::Undo, Direction::Redo]),
        select(vec![Overlap::Refuse, Overlap::Leave, Overlap::Overwrite]),
    );

    check_cases(CASES, &cases, |(saves, direction, overlap)| {
        check(&saves, direction, overlap);
    });
}
