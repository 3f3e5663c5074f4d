//! Runs and their parts.

use goalpost_model::run::Status;
use rusqlite::{OptionalExtension, Result, Row, params};
use serde::{Serialize, de::DeserializeOwned};

use super::{Json, Tables, signed};
use crate::runs::Record;

/// A large part of a run, stored apart from its record.
pub trait Part: Serialize + DeserializeOwned {
    const NAME: &str;
}

#[derive(Clone, Debug, Default)]
pub struct RunFilter {
    /// Words from the run's title, goal, project or id.
    pub search: Option<String>,
    /// Empty admits every state.
    pub statuses: Vec<Status>,
    pub preset: Option<String>,
    pub agent: Option<String>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: usize,
}

fn record(row: &Row) -> Result<Record> {
    row.get::<_, Json<_>>("record").map(|json| json.0)
}

impl Tables {
    pub fn insert_run(
        &self,
        run: &Record,
        goal: &str,
        idempotency_key: Option<&str>,
    ) -> Result<()> {
        let words = [
            &run.id,
            &run.title,
            &run.project,
            &goal[..goal.floor_char_boundary(1000)],
        ]
        .join("\n")
        .to_lowercase();
        let sql = "INSERT INTO runs (id, status, preset, agent, words, idempotency_key, record) VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.0
            .execute(
                sql,
                params![
                    run.id,
                    run.status.name(),
                    run.preset,
                    run.agent,
                    words,
                    idempotency_key,
                    Json(run)
                ],
            )
            .map(drop)
    }

    /// A request to cancel lasts until the run has ended.
    pub fn update_run(&self, run: &Record) -> Result<()> {
        let sql = "UPDATE runs SET status = ?, record = ?, cancel_requested = cancel_requested AND NOT ? WHERE id = ?";
        self.0
            .prepare_cached(sql)?
            .execute(params![
                run.status.name(),
                Json(run),
                run.status.is_final(),
                run.id
            ])
            .map(drop)
    }

    pub fn delete_run(&self, id: &str) -> Result<()> {
        self.0
            .execute("DELETE FROM runs WHERE id = ?", [id])
            .map(drop)
    }

    pub fn run(&self, id: &str) -> Result<Option<Record>> {
        self.0
            .prepare_cached("SELECT record FROM runs WHERE id = ?")?
            .query_row([id], record)
            .optional()
    }

    pub fn run_with_key(&self, idempotency_key: Option<&str>) -> Result<Option<Record>> {
        self.0
            .query_row(
                "SELECT record FROM runs WHERE idempotency_key = ?",
                [idempotency_key],
                record,
            )
            .optional()
    }

    /// In the order in which they were queued.
    pub fn unfinished_runs(&self) -> Result<Vec<Record>> {
        let sql = "SELECT record FROM runs WHERE status IN ('queued', 'running', 'waiting') ORDER BY number";
        let mut runs: Vec<Record> = self
            .0
            .prepare_cached(sql)?
            .query_map([], record)?
            .collect::<Result<_>>()?;
        runs.sort_by_key(|run| run.queued_at);
        Ok(runs)
    }

    /// The newest first, each with its number. There is one more than the limit if another page follows.
    pub fn runs(&self, filter: &RunFilter) -> Result<Vec<(i64, Record)>> {
        let statuses: Vec<&str> = filter.statuses.iter().map(|status| status.name()).collect();
        let by_status = if statuses.is_empty() {
            "?2 IS NOT NULL"
        } else {
            "status IN (SELECT value FROM json_each(?2))"
        };
        let sql = format!(
            "SELECT number, record FROM runs WHERE number < ?1 AND {by_status} AND (?3 IS NULL OR preset = ?3)
            AND (?4 IS NULL OR agent = ?4) AND NOT EXISTS (SELECT 1 FROM json_each(?5) WHERE instr(words, value) = 0)
            ORDER BY number DESC LIMIT ?6"
        );
        let search = filter.search.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<&str> = search.split_whitespace().collect();
        let values = params![
            filter.before.unwrap_or(i64::MAX),
            Json(statuses),
            filter.preset,
            filter.agent,
            Json(words),
            signed(filter.limit + 1)
        ];
        self.0
            .prepare_cached(&sql)?
            .query_map(values, |row| Ok((row.get(0)?, record(row)?)))?
            .collect()
    }

    /// False if the run has already ended.
    pub fn request_cancel(&self, id: &str) -> Result<bool> {
        let sql = "UPDATE runs SET cancel_requested = 1 WHERE id = ? AND status IN ('queued', 'running', 'waiting')";
        Ok(self.0.execute(sql, [id])? > 0)
    }

    pub fn is_cancel_requested(&self, id: &str) -> Result<bool> {
        self.0
            .prepare_cached("SELECT cancel_requested FROM runs WHERE id = ?")?
            .query_row([id], |row| row.get(0))
    }

    pub fn part<P: Part>(&self, run: &str) -> Result<P> {
        let mut select = self
            .0
            .prepare_cached("SELECT content FROM run_parts WHERE run = ? AND name = ?")?;
        select
            .query_row([run, P::NAME], |row| row.get::<_, Json<P>>(0))
            .map(|json| json.0)
    }

    pub fn save_part<P: Part>(&self, run: &str, part: &P) -> Result<()> {
        self.0
            .prepare_cached("REPLACE INTO run_parts VALUES (?, ?, ?)")?
            .execute(params![run, P::NAME, Json(part)])
            .map(drop)
    }
}
