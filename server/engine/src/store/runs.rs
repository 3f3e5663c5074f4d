//! The records of runs.

use goalpost_model::Locale;
use goalpost_model::{Problem, inbox::Shelf, phrase, run::Status};
use goalpost_support::RunId;
use rusqlite::{OptionalExtension, Row, Transaction, named_params, params};

use super::{
    attempt_sets, children,
    columns::{Json, run_id, signed},
    error::StoreResult,
};
use crate::run::describe;
use crate::run::{Reason, Record, State, TaskState};

/// A longer goal is searched in a table of its own, which no list reads.
const SEARCHED_GOAL_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunFilter {
    /// Words from the run's title, goal, project or id.
    pub search: Option<String>,
    /// States, and the words that a list shows in their place. Empty admits all.
    pub states: Vec<&'static str>,
    pub shelf: Option<Shelf>,
    pub preset: Option<String>,
    pub agent: Option<String>,
    pub project: Option<String>,
    /// Only those whose agent and checks the user has just then chosen.
    pub is_by_hand: bool,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: usize,
}

/// The newest first.
pub struct Page {
    pub records: Vec<Record>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

/// A record that cannot be read gives a stand-in, so that it harms no other run.
pub(super) fn record(tables: &Transaction, row: &Row) -> rusqlite::Result<Record> {
    let id = run_id(row, "id")?;
    if let Ok(Json::<Record>(mut record)) = row.get("record")
        && record.id == id
    {
        if let Ok(Some(group)) = row.get::<_, Option<String>>("opinion_group") {
            record.subject.siblings = others_in_group(tables, &group, &id)?;
        }
        if record.task.is_none() {
            record.subject.attempt_of = run_id(row, "parent").ok();
        }
        if record.attempt_set.is_some()
            || record
                .task
                .as_ref()
                .is_some_and(|task| task.has_started_over)
        {
            record.subject.attempts = children::ids_of(tables, &id)?;
        }
        return Ok(record);
    }
    let search_text: String = row.get("search_text").unwrap_or_default();
    let title = search_text.lines().nth(1).unwrap_or(id.as_str());
    let mut stand_in = Record::new(id.clone());
    title.clone_into(&mut stand_in.subject.title);
    stand_in.subject.preset = row.get("preset").unwrap_or_default();
    stand_in.agents.current = row.get("agent").unwrap_or_default();
    if let Ok(Some(plan)) = row.get::<_, Option<String>>("parent") {
        stand_in.task = Some(TaskState::new(plan.as_str().into(), id.to_string()));
    }
    stand_in.created_at = 0;
    stand_in.state = State::Ended {
        reason: Reason::RecordDamaged,
        detail: None,
        at: 0,
        is_dismissed: false,
    };
    Ok(stand_in)
}

fn others_in_group(tables: &Transaction, group: &str, run: &RunId) -> rusqlite::Result<Vec<RunId>> {
    let mut select = tables.prepare_cached(
        "SELECT id FROM runs WHERE opinion_group = ? AND id != ? ORDER BY number",
    )?;
    select
        .query_map([group, run.as_str()], |row| run_id(row, "id"))?
        .collect()
}

/// From now on the two runs, and the siblings of the first, list each other.
pub fn make_siblings(tables: &Transaction, first: &RunId, second: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE runs SET opinion_group = (SELECT coalesce(opinion_group, id) FROM runs WHERE id = ?1)
        WHERE id IN (?1, ?2)",
        [first.as_str(), second.as_str()],
    )?;
    Ok(())
}

pub fn insert(
    tables: &Transaction,
    run: &Record,
    goal: &str,
    idempotency_key: Option<&str>,
) -> StoreResult<()> {
    let start = &goal[..goal.floor_char_boundary(SEARCHED_GOAL_BYTES)];
    let search_text = [
        run.id.as_str(),
        &run.subject.title,
        &run.subject.project,
        start,
    ]
    .join("\n");
    let mut insert = tables.prepare_cached(
        "INSERT INTO runs (id, status, preset, agent, search_text, idempotency_key, record, shelf, parent)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    insert.execute(params![
        run.id.as_str(),
        run.status().name(),
        run.subject.preset,
        run.agents.current,
        search_text.to_lowercase(),
        idempotency_key,
        Json(run),
        run.parent().map_or(run.shelf().name(), |_| ""),
        run.parent().map(RunId::as_str),
    ])?;
    if start != goal {
        let values = [run.id.as_str(), &goal.to_lowercase()];
        tables.execute("INSERT INTO long_goals VALUES (?, ?)", values)?;
    }
    Ok(())
}

/// A set of attempts stands as its best attempt does, so it follows.
pub fn update(tables: &Transaction, run: &Record) -> StoreResult<()> {
    write(tables, run)?;
    match children::parent_of(tables, &run.id)? {
        Some(set) if run.task.is_none() => attempt_sets::catch_up(tables, &set),
        _ => Ok(()),
    }
}

/// A damaged record stays as it is, for whoever wants to mend it. A child is on no shelf.
pub(super) fn write(tables: &Transaction, run: &Record) -> StoreResult<()> {
    let mut update = tables.prepare_cached(
        "UPDATE runs SET status = ?, shelf = iif(parent IS NULL, ?, ''), agent = ?, rounds = ?,
         cost_usd = ?, record = coalesce(?, record) WHERE id = ?",
    )?;
    let record = (!run.is_damaged()).then_some(Json(run));
    update.execute(params![
        run.status().name(),
        run.shelf().name(),
        run.agents.current,
        run.outcome.rounds,
        run.outcome.cost_usd(),
        record,
        run.id.as_str()
    ])?;
    Ok(())
}

/// With its parts, its events and its place in the queue.
pub fn delete(tables: &Transaction, id: &RunId) -> StoreResult<()> {
    tables.execute("DELETE FROM runs WHERE id = ?", [id.as_str()])?;
    Ok(())
}

pub fn find(tables: &Transaction, id: &RunId) -> StoreResult<Option<Record>> {
    let mut select = tables.prepare_cached("SELECT * FROM runs WHERE id = ?")?;
    Ok(select
        .query_row([id.as_str()], |row| record(tables, row))
        .optional()?)
}

/// Refuses with `run-unknown` if there is none.
pub fn load(tables: &Transaction, id: &RunId) -> StoreResult<Record> {
    find(tables, id)?.ok_or_else(|| unknown(id.as_str()).into())
}

pub fn unknown(id: &str) -> Problem {
    Problem::not_found("run-unknown", phrase!("No run has the id “%{id}”.", id)).hint(phrase!(
        "`goalpost runs list` and the Runs page show all runs."
    ))
}

/// A few of the ids that start like this, the shortest first.
pub fn ids_starting_with(tables: &Transaction, prefix: &str) -> StoreResult<Vec<RunId>> {
    let mut select = tables.prepare_cached(
        "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 5",
    )?;
    let rows = select.query_map([prefix], |row| run_id(row, "id"))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The newest run whose project is this folder, or holds it.
pub fn newest_around(tables: &Transaction, folder: &str) -> StoreResult<Option<RunId>> {
    let mut select = tables.prepare_cached(
        "SELECT id FROM runs
        WHERE instr(? || '/', iif(json_valid(record), record ->> '$.subject.project', NULL) || '/') = 1
            AND parent IS NULL
        ORDER BY number DESC LIMIT 1",
    )?;
    Ok(select
        .query_row([folder], |row| run_id(row, "id"))
        .optional()?)
}

/// The newest of a project's runs that were kept as files, the newest first.
pub fn kept_as_files(tables: &Transaction, project: &str) -> StoreResult<Vec<Record>> {
    let mut select = tables.prepare_cached(
        "SELECT * FROM runs
        WHERE iif(json_valid(record), record ->> '$.subject.project' = ? AND record -> '$.decision.files' NOT NULL
             AND record -> '$.attempt_set' IS NULL, 0)
        ORDER BY number DESC LIMIT 500",
    )?;
    let rows = select.query_map([project], |row| record(tables, row))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Of any kind, the newest first.
pub fn newest_ended(tables: &Transaction, most: usize) -> StoreResult<Vec<Record>> {
    let mut select = tables.prepare_cached("SELECT * FROM runs WHERE status NOT IN ('queued', 'running', 'waiting') ORDER BY number DESC LIMIT ?")?;
    let rows = select.query_map([signed(most)], |row| record(tables, row))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// One that a schedule has started.
pub fn unfinished_of_schedule(tables: &Transaction, name: &str) -> StoreResult<Option<RunId>> {
    let mut select = tables.prepare_cached(
        "SELECT id FROM queue JOIN runs ON id = run WHERE status IN ('queued', 'running', 'waiting')
            AND iif(json_valid(record), record ->> '$.subject.schedule', NULL) = ?",
    )?;
    Ok(select
        .query_row([name], |row| run_id(row, "id"))
        .optional()?)
}

pub fn not_begun(id: &RunId) -> Problem {
    let message = phrase!(
        "Run %{id} has not begun, so it has no starting state yet.",
        id
    );
    Problem::conflict("run-not-begun", message).hint(phrase!("Try again once it works."))
}

pub fn not_ended(id: &RunId) -> Problem {
    Problem::conflict("run-not-ended", phrase!("Run %{id} has not ended.", id))
        .hint(phrase!("Wait for it to end, or cancel it."))
}

pub fn with_idempotency_key(tables: &Transaction, key: Option<&str>) -> StoreResult<Option<RunId>> {
    let mut select = tables.prepare_cached("SELECT id FROM runs WHERE idempotency_key = ?")?;
    Ok(select
        .query_row([key], |row| run_id(row, "id"))
        .optional()?)
}

pub fn count_news(tables: &Transaction) -> StoreResult<u32> {
    let mut select = tables.prepare_cached(
        "SELECT count(*) FROM (SELECT 1 FROM runs WHERE shelf IN ('needs-you', 'ready') LIMIT 100)",
    )?;
    Ok(select.query_row([], |row| row.get(0))?)
}

pub fn list(tables: &Transaction, filter: &RunFilter) -> StoreResult<Page> {
    // No column has the other words, so the records are read until the page is full.
    let has_other_words = filter
        .states
        .iter()
        .any(|word| Status::parse(word).is_none());
    let statuses = if has_other_words {
        &[][..]
    } else {
        &filter.states
    };
    let is_admitted = |record: &Record| {
        let run = describe(record.clone(), Locale::English);
        [run.status.name(), run.word_in_list()]
            .iter()
            .any(|word| filter.states.contains(word))
    };
    // Several statements, so that each gets the index that suits it.
    let has_status = if statuses.is_empty() {
        ":statuses IS NOT NULL"
    } else {
        "status IN (SELECT value FROM json_each(:statuses))"
    };
    let is_on_shelf = match filter.shelf {
        Some(_) => "shelf = :shelf",
        None => ":shelf IS NULL",
    };
    let mut select = tables.prepare_cached(&format!(
        "SELECT * FROM runs
        WHERE number < :before AND parent IS NULL AND {has_status}
            AND {is_on_shelf}
            AND (:preset IS NULL OR preset = :preset)
            AND (:agent IS NULL OR agent = :agent)
            AND (NOT :by_hand OR iif(json_valid(record), record ->> '$.subject.schedule' IS NULL
                AND record ->> '$.subject.drafts_plan' IS NOT 1 AND record ->> '$.subject.has_listed_checks' IS NOT 1, 0))
            AND (:project IS NULL OR iif(json_valid(record), record ->> '$.subject.project', NULL) = :project)
            AND NOT EXISTS (
                SELECT 1 FROM json_each(:words) WHERE instr(search_text, value) = 0
                AND NOT EXISTS (SELECT 1 FROM long_goals WHERE run = runs.id AND instr(goal, value))
            )
        ORDER BY number DESC LIMIT :limit"
    ))?;
    let search = filter.search.as_deref().unwrap_or_default().to_lowercase();
    let words: Vec<&str> = search.split_whitespace().collect();
    let mut rows = select.query(named_params! {
        ":before": filter.before.unwrap_or(i64::MAX),
        ":statuses": Json(statuses),
        ":shelf": filter.shelf.map(Shelf::name),
        ":preset": filter.preset,
        ":agent": filter.agent,
        ":by_hand": filter.is_by_hand,
        ":project": filter.project,
        ":words": Json(words),
        // One more tells whether another page follows.
        ":limit": if has_other_words { i64::MAX } else { signed(filter.limit + 1) },
    })?;

    let mut records = Vec::new();
    let mut last_number = None;
    while let Some(row) = rows.next()? {
        let record = record(tables, row)?;
        if has_other_words && !is_admitted(&record) {
            continue;
        }
        if records.len() == filter.limit {
            return Ok(Page {
                records,
                next: last_number,
            });
        }
        records.push(record);
        last_number = Some(row.get("number")?);
    }
    Ok(Page {
        records,
        next: None,
    })
}
