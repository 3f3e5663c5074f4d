//! What the user saves while Keep or undo writes is merged, refused or rescued, and never lost.

use std::fs;

use goalpost_model::{ApiError, copy::Review};

use super::support::{LINES, Shop};
use crate::harness::{Outcome, Signal, cli};

const FILES: usize = 300;
/// The user saves every file whose number is a multiple of this.
const SAVED_EVERY: usize = 20;

#[derive(Clone, Copy)]
enum Moment {
    FilesAreWrittenAside,
    HalfAreInPlace,
}

/// A pending run that changes the first line of each file.
fn run_on_many_files() -> (Shop, String) {
    let shop = Shop::new();
    let data = shop.project.folder("data");
    for number in 1..=FILES {
        data.write(number.to_string(), LINES);
    }
    data.shell("git add .; git commit -qm Data");
    let id = shop.run("sed -i s/one/ONE/ data/*", &[]).run.id;
    (shop, id)
}

/// Pauses `goalpost runs ACTION ID` at that moment, for the user to save.
fn save_during(shop: &Shop, action: &str, id: &str, moment: Moment) -> Outcome {
    let data = shop.project.folder("data");
    let middle = data.at((FILES / 2).to_string());
    let original = fs::read(&middle).ok();
    let has_come = || match moment {
        Moment::FilesAreWrittenAside => fs::read_dir(data.path()).unwrap().count() > FILES,
        Moment::HalfAreInPlace => fs::read(&middle).ok() != original,
    };
    let mut writing = cli::spawn(&shop.world, &["runs", action, id, "--json"]);
    // No pause, since the moment is short.
    while !has_come() && !writing.has_ended() {}

    writing.signal(Signal::STOP);
    data.shell(format!(
        "for n in $(seq {SAVED_EVERY} {SAVED_EVERY} {FILES}); do echo saved $n. >> $n; done"
    ));
    writing.signal(Signal::CONT);
    writing.wait()
}

#[track_caller]
fn assert_saves_survive(shop: &Shop, id: &str, other_files: &str) {
    let rescued = shop.rescued_edits(&shop.show(id));
    for number in 1..=FILES {
        let content = shop.project.read(format!("data/{number}"));
        if number.is_multiple_of(SAVED_EVERY) {
            let save = format!("saved {number}.");
            assert!(content.contains(&save) || rescued.contains(&save), "{save}");
        } else {
            assert_eq!(content, other_files, "data/{number}");
        }
    }
    assert_eq!(shop.project.folder("data").listing().len(), FILES);
}

#[test]
fn no_save_is_lost_to_keep() {
    for moment in [Moment::FilesAreWrittenAside, Moment::HalfAreInPlace] {
        let (shop, id) = run_on_many_files();

        let outcome = save_during(&shop, "keep", &id, moment);

        if outcome.code == Some(0) {
            assert_eq!(shop.show(&id).review, Some(Review::Kept));
            assert_saves_survive(&shop, &id, &LINES.replace("one", "ONE"));
        } else {
            assert_eq!(outcome.json::<ApiError>().code, "keep-conflict");
            assert_eq!(shop.show(&id).review, Some(Review::Pending));
            assert_saves_survive(&shop, &id, LINES);
        }
    }
}

#[test]
fn no_save_is_lost_to_undo() {
    let (shop, id) = run_on_many_files();
    shop.keep(&id, &[]);

    let outcome = save_during(&shop, "undo", &id, Moment::HalfAreInPlace);

    let is_undone = outcome.code == Some(0);
    assert_eq!(shop.show(&id).undone, is_undone, "{outcome:#?}");
    let first_line = if is_undone { "one" } else { "ONE" };
    assert_saves_survive(&shop, &id, &LINES.replace("one", first_line));
}
