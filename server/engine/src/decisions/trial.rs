//! Runs the done-when command on what is about to be kept, in a throwaway copy.

use goalpost_model::{Phrase, Problem, event::EventBody};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, text};
use goalpost_workspace::{Changes, PrivateCopy, open_trial};

use super::case::Case;
use crate::{
    check::{self, CheckEnd},
    copying,
    run::Remark,
    store::events::NewEvent,
};

/// How much of the output a refusal shows. The transcript has more.
const SHOWN_OUTPUT_BYTES: usize = 1500;

/// Dropping it frees the copy.
pub struct Trial<'a> {
    case: &'a Case<'a>,
    pub copy: PrivateCopy,
}

impl<'a> Trial<'a> {
    /// The copy has the files that `changes` end with.
    pub fn open(case: &'a Case<'a>, changes: &Changes) -> Result<Self> {
        let order = copying::order(&case.tools.storage, &case.plan.scope, case.record.boundary);
        let copy = open_trial(&case.copies(), &case.snapshots(), &order, changes)?;
        Ok(Self { case, copy })
    }

    /// The end of the output, unless the command passes.
    pub fn failure_of(&self, command: &str, announcement: Remark) -> Result<Option<String>> {
        let Self { case, copy } = self;
        case.tell(&[NewEvent::notice(announcement)])?;
        let launcher = case.launcher(Some(copy))?;
        let never = Stop::default();
        let mut failed_setup = None;
        if let Some(setup) = copying::due_setup(&case.plan, copy) {
            let failure = copying::set_up(setup, copy, &launcher, &case.record, &never)?;
            failed_setup = failure.map(|result| (setup, result));
        }
        let (command, result) = if let Some(failure) = failed_setup {
            failure
        } else {
            let seconds = case.record.limits.check_seconds;
            (
                command,
                check::run_to_end(&copy.text_inside(command), &launcher, seconds, &never)?,
            )
        };

        let passed = result.end == CheckEnd::Passed;
        let shown = text::printable(text::tail(result.output.trim(), SHOWN_OUTPUT_BYTES));
        case.tell(&[NewEvent::new(EventBody::Check {
            command: command.to_owned(),
            output: result.output,
            passed,
        })])?;
        Ok((!passed).then_some(shown))
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if let Err(problem) = self.case.copies().free_trial() {
            tracing::warn!(%problem, "cannot free a throwaway copy");
        }
    }
}

pub fn check_failed(message: Phrase, output: &str) -> Problem {
    let mut problem = Problem::conflict("keep-check-failed", message);
    if !output.is_empty() {
        problem
            .fields
            .insert("doneWhen".to_owned(), Phrase::verbatim(output));
    }
    problem
}
