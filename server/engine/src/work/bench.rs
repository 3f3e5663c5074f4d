//! Runs the command that gives a run's number, in a throwaway copy of one state of its files.

use goalpost_model::{Phrase, Problem, metric::Metric};
use goalpost_proof::number::{Reading, is_steady};
use goalpost_workspace::{Changes, CopyLayout, Throwaway};

use super::{examiner::Examiner, journal::Journal, moving_in};
use crate::{
    boundary::{Role, Sandbox},
    checks::measuring,
    run::{Ending, Reason, Search, last_line, quote},
};

const STEADY_AT_START: usize = 3;
const SAMPLES_AT_START: usize = 7;

pub struct Bench<'a> {
    examiner: Examiner<'a>,
    place: CopyLayout,
    changes: Changes,
    role: Role<'static>,
    ready: Option<(Sandbox, Throwaway)>,
}

impl<'a> Bench<'a> {
    pub fn set_up(
        examiner: Examiner<'a>,
        place: CopyLayout,
        changes: Changes,
        role: Role<'static>,
        journal: &mut Journal,
    ) -> Result<Self, Ending> {
        let mut bench = Self {
            examiner,
            place,
            changes,
            role,
            ready: None,
        };
        bench.prepare(journal)?;
        Ok(bench)
    }

    /// Enough to tell the noise. They also show the unit, and whether each measurement needs a fresh copy.
    pub fn first_values(&mut self, journal: &mut Journal) -> Result<Vec<f64>, Ending> {
        let first = self.read(journal)?;
        first.unit.clone_into(&mut metric_of(journal).unit);
        let mut values = vec![first.value];
        while values.len() < STEADY_AT_START
            || (values.len() < SAMPLES_AT_START && !is_steady(&values))
        {
            values.push(self.value(journal)?);
        }
        if !is_steady(&values) && is_steady(&values[1..]) {
            self.ready = None;
            let again = [first.value, self.value(journal)?];
            if is_steady(&again) {
                (values, journal.progress.search.needs_fresh_copies) = (again.to_vec(), true);
            }
        }
        Ok(values)
    }

    pub fn value(&mut self, journal: &mut Journal) -> Result<f64, Ending> {
        let reading = self.read(journal)?;
        let metric = metric_of(journal);
        let line = || format!("{} {}", reading.value, reading.unit);
        reading
            .in_unit(&metric.unit)
            .map_err(|why| unmeasurable(metric, line(), why.phrase()).into())
    }

    fn read(&mut self, journal: &mut Journal) -> Result<Reading, Ending> {
        let stop = self.examiner.sandboxes.assignment.halt.stop();
        let (sandbox, stage) = self.prepare(journal)?;
        let command = stage.copy.text_inside(&metric_of(journal).command);
        let result = measuring::run(
            &command,
            sandbox,
            journal.record.terms.limits.check_seconds,
            stop,
        )
        .map_err(Problem::from)?;
        stop.check()?;
        journal.take_in(sandbox.news(&result.output))?;
        let Search {
            comma,
            needs_fresh_copies,
            ..
        } = journal.progress.search;
        if needs_fresh_copies {
            self.ready = None;
        }
        match measuring::number_in(&result, metric_of(journal), comma) {
            Ok(reading) => {
                journal.progress.search.comma = reading.comma.or(journal.progress.search.comma);
                Ok(reading)
            }
            Err(why) => Err(Ending::with_detail(
                unmeasurable(metric_of(journal), last_line(&result.output), why),
                &result.output,
            )),
        }
    }

    fn prepare(&mut self, journal: &mut Journal) -> Result<&(Sandbox, Throwaway), Ending> {
        let Examiner {
            copies,
            snapshots,
            sandboxes,
            ..
        } = self.examiner;
        if let Some(ready) = self.ready.take() {
            return Ok(self.ready.insert(ready));
        }
        let stage = Throwaway::of_snapshots(
            &self.place,
            copies,
            snapshots,
            &sandboxes.copy_order(),
            self.changes.clone(),
        )
        .map_err(moving_in::ending_of)?;
        moving_in::set_up(sandboxes, &stage.copy, journal)?;
        Ok(self
            .ready
            .insert((sandboxes.of(self.role, &stage.copy, journal)?, stage)))
    }
}

/// Only a run with a number has a measurer at work.
pub fn metric_of(journal: &mut Journal) -> &mut Metric {
    journal.record.outcome.metric.get_or_insert_default()
}

fn unmeasurable(metric: &Metric, line: String, why: Phrase) -> Reason {
    Reason::Unmeasurable {
        command: quote(&metric.command),
        line,
        why,
    }
}
