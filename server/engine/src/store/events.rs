//! A run's events. One is numbered and stored before anyone sees it.

use goalpost_model::{
    Locale,
    event::{Event, EventBody},
    limits::EVENT_BYTES,
    run::Status,
};
use goalpost_support::{RunId, now, text};
use rusqlite::{Row, Transaction, params};

use super::{
    columns::{Json, run_id, signed},
    error::StoreResult,
};
use crate::run::Remark;

/// A page ends early once it has this much text.
const PAGE_BYTES: usize = 1024 * 1024;
const LABEL_BYTES: usize = 500;
/// What is left of an event's JSON for its long text.
const TEXT_BYTES: usize = EVENT_BYTES - 8 * LABEL_BYTES;
/// A longer remark is kept only as English text, which can be cut.
const REMARK_BYTES: usize = EVENT_BYTES / 8;

/// Which of a run's events to read.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    After(u64),
    /// The newest ones before this number.
    Before(u64),
}

pub struct NewEvent {
    at: i64,
    body: EventBody,
    remark: Option<Remark>,
}

/// A run that has new events.
pub struct Activity {
    pub run: RunId,
    /// The position of its newest event, counted over all runs.
    pub position: i64,
    pub has_changed_state: bool,
}

impl NewEvent {
    /// Makes the text safe to print, and cuts it so that the event's JSON keeps to the limit.
    pub fn new(mut body: EventBody) -> Self {
        let (long_text, labels) = body.texts_mut();
        for label in labels {
            *label = text::printable(label);
            text::cut_middle(label, LABEL_BYTES);
        }
        if let Some(long_text) = long_text {
            *long_text = text::printable(long_text);
            let escapes = long_text.matches(['"', '\\', '\n', '\t']).count();
            let room = TEXT_BYTES.saturating_sub(escapes).max(TEXT_BYTES / 2);
            text::cut_middle(long_text, room);
        }
        Self {
            at: now(),
            body,
            remark: None,
        }
    }

    pub fn notice(remark: Remark) -> Self {
        let warning = remark.is_warning();
        Self::remarking(remark, |text| EventBody::Notice { text, warning })
    }

    pub fn status(status: Status, remark: Remark) -> Self {
        Self::remarking(remark, |text| EventBody::Status { status, text })
    }

    fn remarking(remark: Remark, body: impl FnOnce(String) -> EventBody) -> Self {
        let english = remark.phrase().to_string();
        Self {
            remark: (english.len() < REMARK_BYTES).then_some(remark),
            ..Self::new(body(english))
        }
    }
}

pub fn append(tables: &Transaction, run: &RunId, events: &[NewEvent]) -> StoreResult<()> {
    let mut insert = tables.prepare_cached(
        "INSERT INTO events (run, seq, at, is_status, remark, body) VALUES (?, ?, ?, ?, ?, ?)",
    )?;
    let first_seq = signed(last_seq(tables, run)?) + 1;
    for (event, seq) in events.iter().zip(first_seq..) {
        let is_status = matches!(event.body, EventBody::Status { .. });
        let remark = event.remark.as_ref().map(Json);
        insert.execute(params![
            run.as_str(),
            seq,
            event.at,
            is_status,
            remark,
            Json(&event.body)
        ])?;
    }
    Ok(())
}

pub fn last_seq(tables: &Transaction, run: &RunId) -> StoreResult<u64> {
    let mut select =
        tables.prepare_cached("SELECT coalesce(max(seq), 0) FROM events WHERE run = ?")?;
    let last: i64 = select.query_row([run.as_str()], |row| row.get(0))?;
    Ok(last.unsigned_abs())
}

/// The oldest first.
pub fn page(
    tables: &Transaction,
    run: &RunId,
    window: Window,
    most: usize,
    locale: Locale,
) -> StoreResult<Vec<Event>> {
    let (sql, seq) = match window {
        Window::After(seq) => (
            "SELECT * FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?",
            seq,
        ),
        Window::Before(seq) => (
            "SELECT * FROM events WHERE run = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            seq,
        ),
    };
    let mut select = tables.prepare_cached(sql)?;
    let mut rows = select.query(params![run.as_str(), signed(seq), signed(most)])?;
    let mut events = Vec::new();
    let mut bytes = 0;
    while bytes < PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        bytes += row.get_ref("body")?.as_bytes().map_or(0, <[u8]>::len);
        events.push(event(row, locale)?);
    }
    if matches!(window, Window::Before(_)) {
        events.reverse();
    }
    Ok(events)
}

fn event(row: &Row, locale: Locale) -> rusqlite::Result<Event> {
    let mut body = match row.get("body") {
        Ok(Json(body)) => body,
        Err(_) => EventBody::Notice {
            text: Remark::EventDamaged.phrase().text(locale),
            warning: true,
        },
    };
    if let Ok(Some(Json::<Remark>(remark))) = row.get("remark")
        && let (Some(words), _) = body.texts_mut()
    {
        *words = text::printable(&remark.phrase().text(locale));
    }
    Ok(Event {
        seq: row.get::<_, i64>("seq")?.unsigned_abs(),
        at: row.get("at")?,
        body,
        html: None,
    })
}

/// Deletes a few of a run's events, which needs less room than all at once. False if none was left.
pub fn delete_some(tables: &Transaction, run: &RunId) -> StoreResult<bool> {
    let sql = "DELETE FROM events WHERE position IN
        (SELECT position FROM events WHERE run = ? ORDER BY seq DESC LIMIT 100)";
    Ok(tables.execute(sql, [run.as_str()])? > 0)
}

pub fn last_position(tables: &Transaction) -> StoreResult<i64> {
    let sql = "SELECT coalesce(max(position), 0) FROM events";
    Ok(tables.query_row(sql, [], |row| row.get(0))?)
}

/// The runs with events after `position`, in the order of their newest.
pub fn activity_after(tables: &Transaction, position: i64) -> StoreResult<Vec<Activity>> {
    let mut select = tables.prepare_cached(
        "SELECT run, max(position) AS newest, max(is_status) AS has_status
        FROM events NOT INDEXED WHERE position > ? GROUP BY run ORDER BY newest",
    )?;
    let rows = select.query_map([position], |row| {
        Ok(Activity {
            run: run_id(row, "run")?,
            position: row.get("newest")?,
            has_changed_state: row.get("has_status")?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_keeps_to_the_limit_however_much_of_it_must_be_escaped() {
        for filler in ["x", "\"", "茶\n"] {
            let text = filler.repeat(EVENT_BYTES);
            let event = NewEvent::new(EventBody::Output { text });
            let bytes = serde_json::to_string(&event.body).unwrap().len();
            assert!(
                (EVENT_BYTES / 3..=EVENT_BYTES).contains(&bytes),
                "{filler}: {bytes}"
            );
        }
    }
}
