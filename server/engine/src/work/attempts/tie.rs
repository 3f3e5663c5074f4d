//! Has the reviewer choose among attempts that nothing else tells apart.

use goalpost_agents::delivery::request_for_choice;
use goalpost_support::RunId;
use goalpost_workspace::{Changes, Throwaway};

use super::cross_testing::CrossTester;
use crate::{
    run::{Ending, Field, Record},
    work::{goal_loop::Review, journal::Journal, reviewing::Reviewer},
};

/// If the reviewer cannot answer, the smaller change wins.
pub fn break_any(
    tester: &CrossTester,
    start: &Changes,
    attempts: &[Record],
    journal: &mut Journal,
) -> Result<(), Ending> {
    let set = journal.record.attempt_set.clone().unwrap_or_default();
    let mut tied = Field {
        attempts,
        set: &set,
    }
    .tied();
    tied.retain(|attempt| CrossTester::is_entrant(attempt));
    let Some(name) = journal
        .record
        .terms
        .reviewer
        .clone()
        .filter(|_| tied.len() > 1)
    else {
        return Ok(());
    };
    let choice = ask(&name, tester, start, &tied, journal).unwrap_or_else(|ending| {
        tracing::info!(reason = ?ending.reason, "the reviewer cannot break the tie");
        None
    });
    journal
        .record
        .attempt_set
        .get_or_insert_default()
        .reviewers_choice = choice;
    tester
        .sandboxes
        .assignment
        .halt
        .reason()
        .map_or(Ok(()), |reason| Err(reason.into()))
}

fn ask(
    name: &str,
    tester: &CrossTester,
    start: &Changes,
    tied: &[&Record],
    journal: &mut Journal,
) -> Result<Option<RunId>, Ending> {
    let (sandboxes, snapshots) = (tester.sandboxes, tester.snapshots);
    journal.share_of_budget()?;
    let roster = sandboxes
        .assignment
        .config
        .clone()?
        .roster(&sandboxes.assignment.environment);
    let mut diffs = Vec::new();
    for attempt in tied {
        let files = tester.work_of(attempt)?.changes().diff(snapshots)?;
        diffs.push(files.into_iter().map(|file| file.patch).collect());
    }
    let stage = Throwaway::of_snapshots(
        &tester.copies.trial(),
        tester.copies,
        snapshots,
        &sandboxes.copy_order(),
        start.clone(),
    )?;
    let reviewer = Reviewer {
        agent: &roster.agent(name)?,
        roster: &roster,
        sandboxes,
        copy: &stage.copy,
    };
    let (Review::Approved { reasons: said }
    | Review::Refused { missing: said }
    | Review::NoVerdict { said }) = reviewer.ask(
        &request_for_choice(&sandboxes.request.goal, &diffs),
        journal,
    )?
    else {
        return Ok(None);
    };
    Ok(choice_in(&said)
        .and_then(|number| tied.get(number.checked_sub(1)?))
        .map(|attempt| attempt.id.clone()))
}

fn choice_in(reply: &str) -> Option<usize> {
    let (_, rest) = reply.rsplit_once("BEST")?;
    let mut numbers = rest
        .lines()
        .next()?
        .split(|sign: char| !sign.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    numbers
        .next()
        .filter(|_| numbers.next().is_none())?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_one_plain_number_is_a_choice() {
        for (reply, choice) in [
            ("1 is long.\nBEST: 2", Some(2)),
            ("**BEST:** attempt 3.", Some(3)),
            ("BEST: 1 or 2", None),
            ("BEST: none\n2", None),
            ("2", None),
        ] {
            assert_eq!(super::choice_in(reply), choice, "{reply}");
        }
    }
}
