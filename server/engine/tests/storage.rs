//! What an earlier release stored opens, whole. A fixture is a dump of a real database, and is never edited.

use goalpost_engine::{Direction, Engine, Home, Options, RunFilter, history::Window};
use goalpost_model::{Locale, event::EventBody, run::Status};
use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Result, RunId};
use goalpost_testing::Folder;
use rusqlite::Connection;

const ENGLISH: Locale = Locale::English;

fn database_in(home: &Folder) -> Connection {
    Connection::open(home.at("goalpost.db")).unwrap()
}

fn open_engine(home: &Folder) -> Result<Engine> {
    Engine::open(Options {
        recovery: Vec::new(),
        background: Vec::new(),
        previewing: Vec::new(),
        colouring: Vec::new(),
        home: Home::at(home.path())?,
        preset_folders: Vec::new(),
        watchdog: WatchdogCommand::new(Vec::new()),
    })
}

#[test]
fn a_database_of_the_first_schema_opens() {
    let home = Folder::temporary();
    database_in(&home)
        .execute_batch(include_str!("fixtures/schema-1.sql"))
        .unwrap();
    let engine = open_engine(&home).unwrap();

    let filter = RunFilter {
        search: Some("GREETING".into()),
        limit: 10,
        ..RunFilter::default()
    };
    let runs = engine.history.list(&filter, ENGLISH).unwrap().runs;
    let [run] = &runs[..] else { panic!("{runs:?}") };
    assert_eq!(run.status, Status::Verified);
    assert_eq!(run.rounds, 2);
    assert_eq!(run.changed_files[0].path, "hello.txt");
    assert_eq!(run.changed_count, 1);
    assert_eq!(
        run.reason.as_deref(),
        Some("Goalpost ran `test -f hello.txt`, and it passed.")
    );

    let shrinks = database_in(&home).query_row("PRAGMA auto_vacuum", [], |row| row.get(0));
    assert_eq!(shrinks, Ok(true));

    let id = RunId::from(run.id.as_str());
    let goal = engine.history.request(&id).unwrap().goal;
    assert_eq!(goal.as_deref(), Some("Write the greeting"));
    assert_eq!(engine.projects.remembered().unwrap()[0].name, "shop");

    let (transcript, _) = engine
        .history
        .events(&id, Window::After(0), 100, ENGLISH)
        .unwrap();
    assert_eq!(transcript.events.len() as u64, transcript.last);
    let checks = transcript
        .events
        .iter()
        .filter_map(|event| match event.body {
            EventBody::Check { passed, .. } => Some(passed),
            _ => None,
        });
    assert_eq!(checks.collect::<Vec<_>>(), [false, true]);

    // The dump has no snapshots. Undo finds that out only after it has read the request and the changes.
    let undone = engine
        .decisions
        .restore(&id, Direction::Undo, false, ENGLISH);
    let refusal = undone.unwrap_err();
    assert_eq!(refusal.code, "snapshot-damaged");
}

#[test]
fn a_database_of_a_later_schema_is_refused_untouched() {
    let home = Folder::temporary();
    let database = database_in(&home);
    database.execute_batch("PRAGMA user_version = 999").unwrap();

    let refusal = open_engine(&home).err().unwrap();

    assert!(refusal.hint.unwrap().to_string().contains("newer Goalpost"));
    let version = database.query_row("PRAGMA user_version", [], |row| row.get(0));
    assert_eq!(version, Ok(999));
}
