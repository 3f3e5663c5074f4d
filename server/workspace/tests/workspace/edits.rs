//! Random edits of a folder, for the property tests.

use std::{
    env,
    fs::{self, Permissions},
    ops::Range,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_testing::Folder;
use proptest::{
    collection::vec,
    prelude::{Strategy, any, prop_oneof},
    sample::{Index, select},
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

/// Few, so that paths collide. The dot sorts before the slash.
const NAMES: &[&str] = &["a", "a", "a.b", "-茶 *", ":(top)\"\\\n"];
const CONTENTS: &[&str] = &["", "one\n", "two\r\n", "\0binary", "diff --git a/a b/a\n"];
const MODES: &[u32] = &[0o600, 0o640, 0o644, 0o700, 0o755];
const TARGETS: &[&str] = &["a", "a.b", ".", "missing"];
/// The agent leaves these alone.
const USERS_FILES: [&str; 4] = [".gitignore", ".env", "data/db", "notes.txt"];

/// An index picks one of the files that exist by then.
#[derive(Clone, Debug)]
pub enum Edit {
    Create(PathBuf, &'static str),
    Link(PathBuf, &'static str),
    Overwrite(Index, &'static str),
    SetMode(Index, u32),
    Remove(Index),
    Rename(Index, PathBuf),
    RenameTopFolder(Index, PathBuf),
}

fn any_path() -> impl Strategy<Value = PathBuf> {
    vec(select(NAMES), 1..4).prop_map(PathBuf::from_iter)
}

pub fn any_edits(count: Range<usize>) -> impl Strategy<Value = Vec<Edit>> {
    let file = any::<Index>;
    let edit = prop_oneof![
        4 => (any_path(), select(CONTENTS)).prop_map(|(path, text)| Edit::Create(path, text)),
        1 => (any_path(), select(TARGETS)).prop_map(|(path, target)| Edit::Link(path, target)),
        2 => (file(), select(CONTENTS)).prop_map(|(file, text)| Edit::Overwrite(file, text)),
        2 => (file(), select(MODES)).prop_map(|(file, mode)| Edit::SetMode(file, mode)),
        1 => file().prop_map(Edit::Remove),
        1 => (file(), any_path()).prop_map(|(file, path)| Edit::Rename(file, path)),
        1 => (file(), any_path()).prop_map(|(file, path)| Edit::RenameTopFolder(file, path)),
    ];
    vec(edit, count)
}

pub fn apply_all(shop: &Folder, edits: Vec<Edit>) {
    for edit in edits {
        let mut files: Vec<String> = shop.listing().into_keys().collect();
        files.retain(|name| !USERS_FILES.contains(&name.as_str()));
        apply(shop, edit, &files);
    }
}

fn apply(shop: &Folder, edit: Edit, files: &[String]) {
    match edit {
        Edit::Create(path, content) => {
            make_room(shop, &path);
            shop.write(path, content);
        }
        Edit::Link(path, target) => {
            make_room(shop, &path);
            shop.symlink(path, target);
        }
        _ if files.is_empty() => {}
        Edit::Overwrite(file, content) => {
            let place = shop.at(file.get(files));
            if !place.is_symlink() {
                fs::write(place, content).unwrap();
            }
        }
        Edit::SetMode(file, mode) => {
            let place = shop.at(file.get(files));
            if !place.is_symlink() {
                fs::set_permissions(place, Permissions::from_mode(mode)).unwrap();
            }
        }
        Edit::Remove(file) => shop.remove(file.get(files)),
        Edit::Rename(file, path) => rename(shop, file.get(files).as_str(), &path),
        Edit::RenameTopFolder(file, path) => {
            let top = file.get(files).split('/').next().unwrap();
            rename(shop, top, &path);
        }
    }
}

/// By way of the git folder, since the new path may lie above or below the old one.
fn rename(shop: &Folder, from: &str, to: &Path) {
    let aside = shop.at(".git/aside");
    fs::rename(shop.at(from), &aside).unwrap();
    make_room(shop, to);
    fs::rename(aside, shop.at(to)).unwrap();
}

/// Leaves real folders above the path, and nothing at it.
fn make_room(shop: &Folder, path: &Path) {
    let mut above = PathBuf::new();
    for part in path.parent().unwrap() {
        above.push(part);
        let found = shop.at(&above).symlink_metadata();
        if found.is_ok_and(|found| !found.is_dir()) {
            shop.remove(&above);
        }
        shop.folder(&above);
    }
    if shop.has(path) {
        shop.remove(path);
    }
}

/// The cases are the same each time. `PROPTEST_CASES` asks for more of them.
pub fn check_cases<Cases: Strategy>(usual_count: u32, cases: &Cases, check: impl Fn(Cases::Value)) {
    let config = Config {
        cases: env::var("PROPTEST_CASES").map_or(usual_count, |count| count.parse().unwrap()),
        max_shrink_iters: 200,
        failure_persistence: None,
        ..Config::default()
    };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome = TestRunner::new_with_rng(config, seeded).run(cases, |case| {
        check(case);
        Ok(())
    });
    outcome.unwrap();
}
