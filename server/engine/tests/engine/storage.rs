//! What an earlier release stored opens, whole. A fixture is a dump of a real database, and is never edited.

use goalpost_engine::{Home, Options, RunFilter, runs::Window};
use goalpost_model::{Locale, event::EventBody, run::Status};

use super::engine;

#[test]
fn a_database_of_the_first_schema_opens() {
    let home = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(home.path().join("goalpost.db"))
        .unwrap()
        .execute_batch(include_str!("fixtures/schema-1.sql"))
        .unwrap();
    let engine = engine(home.path(), &[]);

    let runs = engine
        .runs(
            &RunFilter {
                search: Some("GREETING".into()),
                limit: 10,
                ..RunFilter::default()
            },
            Locale::English,
        )
        .unwrap()
        .runs;
    let [run] = &runs[..] else { panic!("{runs:?}") };
    assert_eq!(
        (run.status, run.rounds, run.changed_files[0].path.as_str()),
        (Status::Verified, 2, "hello.txt")
    );
    assert_eq!(run.changed_count, 1);
    assert_eq!(
        run.reason.as_deref(),
        Some("Goalpost ran `test -f hello.txt`, and it passed.")
    );
    assert_eq!(
        engine.run_request(&run.id).unwrap().goal.as_deref(),
        Some("Write the greeting")
    );
    assert_eq!(engine.folders().unwrap()[0].name, "shop");

    let (transcript, _) = engine
        .events(&run.id, Window::After(0), 100, Locale::English)
        .unwrap();
    let checks = transcript.events.iter().filter_map(|event| {
        if let EventBody::Check { passed, .. } = event.body {
            Some(passed)
        } else {
            None
        }
    });
    assert_eq!(
        (transcript.events.len() as u64, checks.collect()),
        (transcript.last, vec![false, true])
    );
    // Undo reads the plan, the progress and the snapshots before it looks for the folder.
    assert_eq!(
        engine
            .undo(&run.id, false, Locale::English)
            .unwrap_err()
            .code,
        "folder-gone"
    );
}

#[test]
fn a_database_of_a_later_schema_is_refused_untouched() {
    let home = tempfile::tempdir().unwrap();
    let database = rusqlite::Connection::open(home.path().join("goalpost.db")).unwrap();
    database.execute_batch("PRAGMA user_version = 999").unwrap();

    let opened = goalpost_engine::Engine::open(Options {
        home: Home::at(home.path()).unwrap(),
        preset_folders: Vec::new(),
        watchdog: Vec::new(),
    });

    assert!(
        opened
            .err()
            .unwrap()
            .hint
            .unwrap()
            .to_string()
            .contains("newer Goalpost")
    );
    assert_eq!(
        database.query_row("PRAGMA user_version", [], |row| row.get(0)),
        Ok(999)
    );
}
