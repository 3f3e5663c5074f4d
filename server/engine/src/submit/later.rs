//! Checks that a new run can start on the result of another, and holds it back until then.

use goalpost_model::{Problem, phrase};
use goalpost_support::RunId;

use crate::{
    copies::{chain, predecessors},
    run::{Decision, Reason, Record, Request},
    store::{StoreResult, Tables, parts, runs},
};

pub fn ensure_can_follow(tables: &Tables, record: &Record, request: &Request) -> StoreResult<()> {
    let Some(id) = &record.subject.after else {
        return Ok(());
    };
    let Some(earlier) = runs::find(tables, id)? else {
        return Err(runs::unknown(id.as_str()).at("after").into());
    };
    earlier.ensure_no_task()?;
    if earlier.decision == Decision::Discarded {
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
    let needs_its_copy = !earlier.merges_at_end()
        && earlier.subject.project == record.subject.project
        && !predecessors::is_in_users_files(tables, &earlier.decision)?;
    if !needs_its_copy {
        return Ok(());
    }
    if record.merges_at_end() {
        let message = phrase!(
            "The result of run %{id} awaits your review, and a run in place would merge it unseen.",
            id
        );
        let problem: Problem = refusal(
            message,
            phrase!("Have this run wait for your review too, or keep that run first."),
        );
        return Err(problem.on_command_line("--workspace copy").into());
    }
    if parts::load::<Request>(tables, id)?.scope.writable() != request.scope.writable() {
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
                .subject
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
