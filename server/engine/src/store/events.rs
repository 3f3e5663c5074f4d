//! A run's events. One is numbered and stored before anyone sees it.

use goalpost_model::{
    Locale, Phrase,
    event::{Event, EventBody},
    limits::EVENT_BYTES,
};
use rusqlite::{Result, Row, params};

use super::{Json, Tables, signed};
use crate::{now, text};

/// A page ends early once it has this much text.
const PAGE_BYTES: usize = 1024 * 1024;
const LABEL_BYTES: usize = 500;

pub struct NewEvent {
    at: i64,
    body: EventBody,
    phrase: Option<Phrase>,
}

impl NewEvent {
    /// Makes the text safe to print, and cuts it so that the event's JSON keeps to the limit.
    pub fn new(mut body: EventBody) -> Self {
        let (long, labels) = body.texts_mut();
        for label in labels {
            *label = text::printable(label);
            text::cut_middle(label, LABEL_BYTES);
        }
        if let Some(long) = long {
            *long = text::printable(long);
            let escapes = long
                .bytes()
                .filter(|byte| b"\"\\\n\t".contains(byte))
                .count();
            let room = EVENT_BYTES - 8 * LABEL_BYTES;
            if long.len() + escapes > room {
                text::cut_middle(long, room.saturating_sub(escapes).max(room / 2));
            }
        }
        Self {
            at: now(),
            body,
            phrase: None,
        }
    }

    /// An event in Goalpost's own words, which each reader gets in their language.
    pub fn saying(phrase: Phrase, body: impl FnOnce(String) -> EventBody) -> Self {
        let english = phrase.to_string();
        let is_short = english.len() < EVENT_BYTES / 8;
        Self {
            phrase: is_short.then_some(phrase),
            ..Self::new(body(english))
        }
    }
}

fn event(row: &Row, locale: Locale) -> Result<Event> {
    let mut body = row.get::<_, Json<EventBody>>("body")?.0;
    if let (Some(Json::<Phrase>(phrase)), Some(words)) = (row.get("phrase")?, body.texts_mut().0) {
        *words = text::printable(&phrase.text(locale));
    }
    Ok(Event {
        seq: row.get::<_, i64>("seq")?.unsigned_abs(),
        at: row.get("at")?,
        body,
        html: None,
    })
}

impl Tables {
    pub fn append_events(&self, run: &str, events: &[NewEvent]) -> Result<()> {
        let mut insert = self.0.prepare_cached(
            "INSERT INTO events (run, seq, at, is_status, phrase, body) VALUES (?, ?, ?, ?, ?, ?)",
        )?;
        for (NewEvent { at, body, phrase }, seq) in
            events.iter().zip(signed(self.last_seq(run)?) + 1..)
        {
            insert.execute(params![
                run,
                seq,
                at,
                matches!(body, EventBody::Status { .. }),
                phrase.as_ref().map(Json),
                Json(body)
            ])?;
        }
        Ok(())
    }

    pub fn last_seq(&self, run: &str) -> Result<u64> {
        let mut select = self
            .0
            .prepare_cached("SELECT coalesce(max(seq), 0) FROM events WHERE run = ?")?;
        select
            .query_row([run], |row| row.get(0))
            .map(i64::unsigned_abs)
    }

    pub fn events_after(
        &self,
        run: &str,
        seq: u64,
        most: usize,
        locale: Locale,
    ) -> Result<Vec<Event>> {
        self.page(
            "SELECT * FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?",
            run,
            seq,
            most,
            locale,
        )
    }

    /// The newest events before `seq`, oldest first.
    pub fn events_before(
        &self,
        run: &str,
        seq: u64,
        most: usize,
        locale: Locale,
    ) -> Result<Vec<Event>> {
        let mut events = self.page(
            "SELECT * FROM events WHERE run = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            run,
            seq,
            most,
            locale,
        )?;
        events.reverse();
        Ok(events)
    }

    fn page(
        &self,
        sql: &str,
        run: &str,
        seq: u64,
        most: usize,
        locale: Locale,
    ) -> Result<Vec<Event>> {
        let mut select = self.0.prepare_cached(sql)?;
        let mut rows = select.query(params![run, signed(seq), signed(most)])?;
        let (mut events, mut bytes) = (Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = rows.next()?
        {
            bytes += row.get_ref("body")?.as_str()?.len();
            events.push(event(row, locale)?);
        }
        Ok(events)
    }

    pub fn last_position(&self) -> Result<i64> {
        self.0
            .query_row("SELECT coalesce(max(position), 0) FROM events", [], |row| {
                row.get(0)
            })
    }

    /// The runs with events after `position`: each one's id, its newest position, and whether its state changed.
    pub fn active_runs(&self, position: i64) -> Result<Vec<(String, i64, bool)>> {
        let sql = "SELECT run, max(position), max(is_status) FROM events NOT INDEXED WHERE position > ? GROUP BY run ORDER BY 2";
        self.0
            .prepare_cached(sql)?
            .query_map([position], |row| {
                Ok((row.get(0)?, row.get(1)?, row.get(2)?))
            })?
            .collect()
    }
}
