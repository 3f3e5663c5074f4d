//! Accepts a message to a run that has not ended.

use std::sync::Arc;

use goalpost_model::{
    Problem,
    event::EventBody,
    limits::{ANSWER_BYTES, RequestedLimits},
    message::{Arrival, Message, Receipt},
    phrase,
    run::Status,
};
use goalpost_support::{Result, RunId};

use super::going_on;
use crate::{
    run::Said,
    settings::Settings,
    store::{
        StoreResult, Tables, attachments::Offered, bell::Topic, children, events, events::NewEvent,
        mailbox, runs, storage::Storage,
    },
};

pub struct Steering {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
}

impl Steering {
    /// A message with the key of an earlier one is not sent again.
    pub fn say(
        &self,
        id: &RunId,
        message: &Message,
        idempotency_key: Option<&str>,
    ) -> Result<Receipt> {
        let id = &self.storage.leader_of(id)?;
        let text = accept_text(&message.message)?;
        if text.is_empty() && message.attachments.is_empty() {
            return Err(
                Problem::bad_input("message-missing", phrase!("The message is empty."))
                    .at("message")
                    .hint(phrase!("Write what the agent should know.")),
            );
        }
        let store = &self.storage.store;
        let record = store.read(|tables| {
            let record = runs::load(tables, id)?;
            if !mailbox::was_sent(tables, id, idempotency_key) {
                listeners_of(tables, id)?;
            }
            Ok(record)
        })?;
        let agent = self.settings.roster()?.agent(&record.agents.current)?;
        let offered = Offered::read(&message.attachments, &agent, &self.settings.environment)?;
        let attachments = offered.store(&self.storage.home, id)?;
        let arrival = match record.status() {
            Status::Running => agent.protocol.arrival_of_messages(),
            _ => Arrival::NextRound,
        };
        let said = Said { text, attachments };
        store.write(|tables| {
            if mailbox::was_sent(tables, id, idempotency_key) {
                return Ok(());
            }
            mailbox::note_sent(tables, id, idempotency_key)?;
            for listener in listeners_of(tables, id)? {
                mailbox::post(tables, &listener, &said)?;
                if listener != *id {
                    write_down(tables, &listener, &said, Some(arrival))?;
                }
            }
            if record.attempt_set.is_some() {
                going_on::resume_attempts(tables, id, &said, RequestedLimits::default())?;
            }
            write_down(tables, id, &said, Some(arrival))
        })?;
        self.storage.bell.ring(Topic::State);
        Ok(Receipt { arrival })
    }
}

pub fn accept_text(typed: &str) -> Result<String> {
    if typed.len() > ANSWER_BYTES {
        let message = phrase!("This answer is over the limit of 1 MiB.");
        return Err(Problem::too_large(message).at("message"));
    }
    Ok(typed.replace("\r\n", "\n").trim().to_owned())
}

/// Adds the user's words to the transcript, if there are any.
pub fn write_down(
    tables: &Tables,
    id: &RunId,
    said: &Said,
    arrival: Option<Arrival>,
) -> StoreResult<()> {
    if said.is_empty() {
        return Ok(());
    }
    let event = EventBody::User {
        text: said.text.clone(),
        attachments: said.attachments.clone(),
        arrival,
    };
    events::append(tables, id, &[NewEvent::new(event)])
}

/// The run itself. For a parent, all its children that have not ended.
fn listeners_of(tables: &Tables, id: &RunId) -> StoreResult<Vec<RunId>> {
    let record = runs::load(tables, id)?;
    let is_set = record.attempt_set.is_some();
    let candidates = if record.is_parent() {
        children::of(tables, id)?
    } else {
        vec![record]
    };
    let mut listeners = Vec::new();
    for run in candidates {
        if run.plan.is_some() {
            listeners.extend(listeners_of(tables, &run.id).unwrap_or_default());
        } else if run.awaits_its_turn() || mailbox::is_open(tables, &run.id)? {
            listeners.push(run.id);
        }
    }
    if !listeners.is_empty() || (is_set && mailbox::is_open(tables, id)?) {
        return Ok(listeners);
    }
    let message = phrase!("Run %{id} has ended, so the message was not sent.", id);
    Err(Problem::conflict("run-ended", message)
        .hint(phrase!("Send it as a follow-up."))
        .on_command_line(format!("`goalpost runs continue {id} MESSAGE`"))
        .into())
}
