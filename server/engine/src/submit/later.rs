//! Checks that a new run can start on the result of another, and holds it back until then.

use goalpost_model::{Problem, copy::Workspace, phrase};
use goalpost_support::RunId;

use crate::{
    chain,
    run::{Plan, Reason, Record},
    store::{StoreResult, Tables, parts, runs},
};

pub fn ensure_can_follow(tables: &Tables, record: &Record, plan: &Plan) -> StoreResult<()> {
    let Some(id) = &record.after else {
        return Ok(());
    };
    let Some(earlier) = runs::find(tables, id)? else {
        return Err(runs::unknown(id.as_str()).at("after").into());
    };
    if earlier.is_discarded {
        let message = phrase!(
            "Run %{id} was discarded, so it has no result to start on.",
            id
        );
        let hint = phrase!("Choose another run, or start without one.");
        return Err(Problem::bad_input("run-discarded", message)
            .hint(hint)
            .at("after")
            .into());
    }
    let needs_its_copy = earlier.workspace == Workspace::Copy
        && earlier.project == record.project
        && !chain::is_in_users_files(tables, id)?;
    if !needs_its_copy {
        return Ok(());
    }
    if record.workspace == Workspace::InPlace {
        let message = phrase!(
            "The result of run %{id} is in a copy, so a run in place cannot start on it.",
            id
        );
        return Err(refusal(
            message,
            phrase!("Work in a copy, or keep that run first."),
        ));
    }
    if parts::load::<Plan>(tables, id)?.scope.writable() != plan.scope.writable() {
        let message = phrase!(
            "Run %{id} may write other repositories than this one would.",
            id
        );
        return Err(refusal(
            message,
            phrase!("Mark the same repositories, or keep that run first."),
        ));
    }
    Ok(())
}

fn refusal<E: From<Problem>>(message: goalpost_model::Phrase, hint: goalpost_model::Phrase) -> E {
    Problem::bad_input("after-impossible", message)
        .hint(hint)
        .at("after")
        .into()
}

/// Queues the record, for now or for later. If its predecessor has failed, its owner cancels it.
pub fn enter_queue(tables: &Tables, record: &mut Record) -> StoreResult<()> {
    let state = match chain::hindrance(tables, record)? {
        None => Reason::Queued.into(),
        Some(hindrance) if hindrance.reason.status().is_final() => {
            let title = record
                .after
                .as_ref()
                .map(RunId::to_string)
                .unwrap_or_default();
            Reason::AfterRun { title }.into()
        }
        Some(hindrance) => hindrance,
    };
    record.enter(state);
    Ok(())
}
