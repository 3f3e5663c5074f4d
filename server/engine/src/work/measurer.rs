//! Measures a run's number, and keeps its files at the best round.

use std::{fs::File, path::Path};

use goalpost_agents::delivery::{doubts_as_text, without_status_line};
use goalpost_model::{
    Phrase, Problem,
    evidence::Level,
    metric::{MeasuredRound, Metric, RoundFault},
    phrase,
};
use goalpost_proof::{
    Edit, Work,
    number::{Comparison, Reading, Samples, Standing, Tampering, is_steady, median, noise_of},
};
use goalpost_support::{Result, text};
use goalpost_workspace::{
    Changes, CopyLayout, Protection, StoredWork, Throwaway, forget_git_commands,
    lists_dependencies, put_files, some_of,
};

use super::{
    examiner::Examiner,
    goal_loop::{Event, Miss},
    journal::Journal,
    moving_in,
};
use crate::{
    boundary::{Role, Sandbox, wait_for_lock},
    checks::measuring,
    copies::{
        best_round::{self, BestRound},
        tracking,
    },
    run::{Ending, Next, Reason, Remark, Search, Warning, last_line, quote},
    store::parts,
};

const STEADY_AT_START: usize = 3;
const SAMPLES_AT_START: usize = 7;
/// A coarse clock can give one number twice by chance, so the result needs more.
const STEADY_PAIRS_IN_A_ROUND: usize = 2;
const STEADY_PAIRS_AT_END: usize = 3;
const TRIED_BYTES: usize = 200;

pub struct Measurer<'a> {
    examiner: Examiner<'a>,
    /// The round that is being judged, and what it has given.
    round: Option<Changes>,
    value: f64,
}

/// A throwaway copy, and the boundary in which it is measured.
struct Bench {
    place: CopyLayout,
    changes: Changes,
    role: Role<'static>,
    ready: Option<(Sandbox, Throwaway)>,
}

impl<'a> Measurer<'a> {
    pub fn new(examiner: Examiner<'a>) -> Self {
        Self {
            examiner,
            round: None,
            value: 0.0,
        }
    }

    /// Measures the start, unless an earlier stretch has done so. Fails if no agent is to work.
    pub fn begin(&self, journal: &mut Journal) -> Result<(), Ending> {
        let progress = &journal.progress;
        let terms = &journal.record.terms;
        let passed_before = progress
            .baseline
            .iter()
            .flatten()
            .all(|check| check.passed || terms.allows_old_failures);
        if metric_of(journal).before.is_none() {
            self.measure_start(journal)?;
        }
        let metric = metric_of(journal).clone();
        if let (Some(before), Some(target)) = (metric.before, metric.target)
            && metric.meets_target(before)
            && passed_before
            && journal.record.outcome.rounds == 0
            && journal.progress.open_messages.is_empty()
        {
            return Err(Reason::TargetAlreadyMet {
                value: metric.text_of(before),
                target: metric.text_of(target),
            }
            .into());
        }
        let (progress, changes) = (&mut journal.progress, self.examiner.changes);
        if progress.search.has_best || progress.round_is_open {
            return Ok(());
        }
        progress.search.is_answering =
            progress.search.was_met && !progress.open_messages.is_empty();
        // After a sync, an edit by hand or a new check, the files are no longer known to pass.
        let is_best = progress.search.best_fingerprint == Some(changes.fingerprint());
        if !progress.search.is_answering
            && (is_best || (passed_before && !changes.has_changed_files()))
        {
            return Ok(self.mark_best(changes, journal)?);
        }
        metric_of(journal).is_confirmed = false;
        Ok(())
    }

    fn measure_start(&self, journal: &mut Journal) -> Result<(), Ending> {
        let start = StoredWork::read(self.examiner.changes.at_start(), self.examiner.snapshots)?;
        if let Some(path) =
            measuring::stale_output_in(&metric_of(journal).command, start.original_files())
        {
            return Err(Reason::MeasuresOldBuild { path: quote(path) }.into());
        }
        let mut bench = Bench {
            place: self.examiner.copies.trial(),
            changes: start.changes().clone(),
            role: Role::CheckBeforeWork,
            ready: None,
        };
        self.prepare(&mut bench, journal)?;
        let _turn = self.wait_for_turn(journal)?;
        let first = self.read(&mut bench, journal)?;
        first.unit.clone_into(&mut metric_of(journal).unit);
        let mut values = vec![first.value];
        while values.len() < STEADY_AT_START
            || (values.len() < SAMPLES_AT_START && !is_steady(&values))
        {
            values.push(self.value_on(&mut bench, journal)?);
        }
        if !is_steady(&values) && is_steady(&values[1..]) {
            bench.ready = None;
            let again = [first.value, self.value_on(&mut bench, journal)?];
            if is_steady(&again) {
                (values, journal.progress.search.needs_fresh_copies) = (again.to_vec(), true);
            }
        }
        let metric = metric_of(journal);
        note_start(metric, median(&values), noise_of(&values))?;
        let value = metric.text_of(median(&values));
        journal.notice(Remark::Measured { value });
        journal.progress.is_briefed = false;
        Ok(journal.save_progress()?)
    }

    /// No program of the agent's may be at work.
    pub fn read_round(&mut self, journal: &mut Journal) -> Result<Event, Ending> {
        let Examiner {
            own_copy,
            snapshots,
            ..
        } = self.examiner;
        let work = StoredWork::read(
            self.examiner.read_work()?.changes_with_packages(),
            snapshots,
        )?;
        let mut of_benchmark = self.tampering_in(&work, journal)?.of_benchmark;
        let storage = &self.examiner.sandboxes.assignment.storage;
        // What the user has changed there, by hand or by asking, stays in the result.
        let earlier = StoredWork::read(
            best_round::find(storage, &journal.record.id)?
                .unwrap_or_else(|| self.examiner.changes.clone()),
            snapshots,
        )?;
        of_benchmark.retain(|name, edit| {
            *edit = earlier.after(name).map_or(Edit::Original, Edit::Text);
            !journal.progress.search.is_answering && earlier.after(name) != work.after(name)
        });
        let round = work.edited(&of_benchmark, &earlier)?;
        let files = some_of(&of_benchmark.into_keys().collect::<Vec<_>>());
        if !files.is_empty() {
            put_files(own_copy, snapshots, &round)?;
            journal.notice(Remark::BenchmarkPutBack {
                files: files.clone(),
            });
        }
        journal.progress.search.put_back = files;
        self.list_files(&round, journal)?;
        let has_changed = !self.best(journal)?.ends_like(&round);
        self.round = Some(round);
        Ok(Event::RoundRead { has_changed })
    }

    pub fn measure_round(&mut self, journal: &mut Journal) -> Result<Event, Ending> {
        let work = StoredWork::read(
            self.round.clone().ok_or(Reason::OwnFault)?,
            self.examiner.snapshots,
        )?;
        let doubts = self.tampering_in(&work, journal)?.doubts;
        if !doubts.is_empty() {
            return Ok(Event::Missed(Miss::Fault(
                RoundFault::Shortcut,
                doubts_as_text(&doubts),
            )));
        }
        let best = self.best(journal)?;
        match self.compare(
            best,
            work.changes().clone(),
            STEADY_PAIRS_IN_A_ROUND,
            journal,
        ) {
            Ok(compared) => {
                self.value = compared.new;
                Ok(Event::Measured(compared.standing))
            }
            Err(ending) => match *ending.reason {
                Reason::Unmeasurable { line, why, .. } => {
                    Ok(Event::Missed(Miss::Unmeasurable { line, why }))
                }
                _ => Err(ending),
            },
        }
    }

    pub fn keep_round(&mut self, journal: &mut Journal) -> Result<Event, Ending> {
        let value = self.note_round(true, journal);
        let metric = metric_of(journal);
        (metric.best, metric.is_confirmed) = (Some(self.value), false);
        journal.progress.search.best_reply = journal.progress.replies.last().cloned();
        journal.progress.next = Next::Improve {
            news: format!("Your last round gave {value}, and is kept."),
        };
        journal.notice(Remark::RoundKept { value });
        self.mark_best(self.round.as_ref().ok_or(Reason::OwnFault)?, journal)?;
        Ok(Event::RoundSettled)
    }

    pub fn take_back(&mut self, miss: Miss, journal: &mut Journal) -> Result<Event, Ending> {
        let Examiner {
            own_copy,
            snapshots,
            ..
        } = self.examiner;
        let best = self.best(journal)?;
        let written = put_files(own_copy, snapshots, &best)?;
        forget_git_commands(own_copy)?;
        self.list_files(&best, journal)?;
        let (fault, why, told) = match miss {
            Miss::NoBetter => (
                None,
                phrase!(
                    "It gave %{value}, which is not measurably better.",
                    value = self.note_round(false, journal)
                ),
                String::new(),
            ),
            Miss::Fault(fault, told) => (
                Some(fault),
                phrase!("%{sentence}.").with("sentence", fault.title()),
                told,
            ),
            Miss::Unmeasurable { line, why } => (
                Some(RoundFault::Unmeasurable),
                phrase!("The measurement ended with “%{line}”. %{why}", line).with("why", why),
                String::new(),
            ),
        };
        if let Some(fault) = fault {
            let tried = if fault == RoundFault::Unfinished {
                String::new()
            } else {
                tried_in(journal)
            };
            journal.record.outcome.note_failed_round(fault, tried);
        }
        if journal.progress.search.is_asked_for {
            journal.warn(Warning::RequestTakenBack {
                round: journal.record.outcome.rounds,
            });
        }
        let has_packages = written
            .iter()
            .any(|name| lists_dependencies(Path::new(name)));
        let packages = if has_packages {
            "The list of packages is back too, so install them again.\n\n"
        } else {
            ""
        };
        journal.record.outcome.forget_judgement();
        let (progress, news) = (
            &mut journal.progress,
            format!(
                "Your last round was taken back, so the files are those of the best round again. {why}\n\n{packages}{told}"
            ),
        );
        (
            progress.search.is_judged,
            progress.failed_check,
            progress.rounds_without_change,
        ) = (false, None, 0);
        progress.search.misses += 1;
        progress.next = Next::Improve {
            news: news.trim_end().to_owned(),
        };
        journal.notice(Remark::RoundTakenBack { why });
        journal.save_progress()?;
        Ok(Event::RoundSettled)
    }

    /// The rounds' own figures are biased, since the lucky ones were kept.
    pub fn measure_result(&self, journal: &mut Journal) -> Result<Event, Ending> {
        let best = self.best(journal)?;
        let mut is_gain = false;
        metric_of(journal).is_confirmed = false;
        if !best.ends_like(&best.at_start()) {
            let compared = self.compare(
                self.examiner.changes.at_start(),
                best,
                STEADY_PAIRS_AT_END,
                journal,
            )?;
            is_gain = compared.standing == Standing::Better;
            let metric = metric_of(journal);
            note_start(metric, compared.old, compared.noise)?;
            if compared.standing != Standing::Same {
                metric.best = Some(compared.new);
            }
            let value = metric
                .change()
                .unwrap_or_else(|| metric.text_of(compared.old));
            journal.notice(Remark::Measured { value });
        }
        metric_of(journal).is_confirmed = is_gain;
        let gain = metric_of(journal).gain();
        if let Some(evidence) = journal.record.outcome.evidence.as_mut().filter(|_| is_gain) {
            (evidence.level, evidence.gain) = (Level::Proven, gain);
        }
        Ok(Event::ResultMeasured)
    }

    /// Returns its number as text.
    fn note_round(&self, kept: bool, journal: &mut Journal) -> String {
        let (round, tried) = (journal.record.outcome.rounds, tried_in(journal));
        let metric = metric_of(journal);
        metric.rounds.push(MeasuredRound {
            round,
            value: self.value,
            kept,
            tried,
        });
        metric.text_of(self.value)
    }

    /// While there is none, the project as it was.
    fn best(&self, journal: &Journal) -> Result<Changes> {
        let stored = best_round::find(
            &self.examiner.sandboxes.assignment.storage,
            &journal.record.id,
        )?;
        Ok(stored.unwrap_or_else(|| self.examiner.changes.at_start()))
    }

    fn mark_best(&self, changes: &Changes, journal: &mut Journal) -> Result<()> {
        changes.hold_in(
            &self
                .examiner
                .sandboxes
                .assignment
                .storage
                .snapshots_of_best(&journal.record.id),
        )?;
        journal.progress.search.has_best = true;
        journal.progress.search.best_fingerprint = Some(changes.fingerprint());
        journal.save_with(|journal, tables| {
            parts::save(tables, &journal.record.id, &journal.progress)?;
            parts::save(tables, &journal.record.id, &BestRound(changes.clone()))
        })
    }

    fn list_files(&self, changes: &Changes, journal: &mut Journal) -> Result<()> {
        let outcome = &mut journal.record.outcome;
        tracking::list_files_and_lines(
            outcome,
            changes,
            self.examiner.snapshots,
            &self.examiner.request.scope,
        )?;
        outcome.shorten_file_list();
        journal.save_glance(changes)
    }

    fn tampering_in(&self, work: &StoredWork, journal: &mut Journal) -> Result<Tampering> {
        let protection = Protection::new(&journal.record.terms.protect)?;
        let mut protected = work.changed().to_vec();
        protected.retain(|name| protection.covers(name));
        Ok(Tampering::find(
            work,
            &self.examiner.request.goal,
            metric_of(journal),
            &protected,
        ))
    }

    fn compare(
        &self,
        old: Changes,
        new: Changes,
        steady_pairs: usize,
        journal: &mut Journal,
    ) -> Result<Comparison, Ending> {
        let copies = self.examiner.copies;
        let mut bench_of = |place: CopyLayout, changes| {
            let work = StoredWork::read(changes, self.examiner.snapshots)?;
            let edits = self.tampering_in(&work, journal)?.for_measuring;
            let mut bench = Bench {
                place,
                changes: work.edited(&edits, &work)?,
                role: Role::Check,
                ready: None,
            };
            self.prepare(&mut bench, journal)?;
            Ok::<_, Ending>(bench)
        };
        let (mut old, mut new) = (
            bench_of(copies.second_trial(), old)?,
            bench_of(copies.trial(), new)?,
        );
        let _turn = self.wait_for_turn(journal)?;
        Samples::compare(metric_of(journal).direction, steady_pairs, |is_new| {
            self.value_on(if is_new { &mut new } else { &mut old }, journal)
        })
    }

    fn prepare<'b>(
        &self,
        bench: &'b mut Bench,
        journal: &mut Journal,
    ) -> Result<&'b (Sandbox, Throwaway), Ending> {
        let Examiner {
            copies,
            snapshots,
            sandboxes,
            ..
        } = self.examiner;
        if let Some(ready) = bench.ready.take() {
            return Ok(bench.ready.insert(ready));
        }
        let stage = Throwaway::of_snapshots(
            &bench.place,
            copies,
            snapshots,
            &sandboxes.copy_order(),
            bench.changes.clone(),
        )
        .map_err(moving_in::ending_of)?;
        moving_in::set_up(sandboxes, &stage.copy, journal)?;
        Ok(bench
            .ready
            .insert((sandboxes.of(bench.role, &stage.copy, journal)?, stage)))
    }

    /// Two measurements at once would slow each other.
    fn wait_for_turn(&self, journal: &mut Journal) -> Result<File> {
        let command = metric_of(journal).command.clone();
        journal.notice(Remark::Measuring { command });
        journal.save_progress()?;
        let assignment = self.examiner.sandboxes.assignment;
        Ok(wait_for_lock(
            &assignment.storage.home.measure_lock(),
            assignment.halt.stop(),
        )?)
    }

    fn value_on(&self, bench: &mut Bench, journal: &mut Journal) -> Result<f64, Ending> {
        let reading = self.read(bench, journal)?;
        let metric = metric_of(journal);
        let line = || format!("{} {}", reading.value, reading.unit);
        reading
            .in_unit(&metric.unit)
            .map_err(|why| unmeasurable(metric, line(), why.phrase()).into())
    }

    fn read(&self, bench: &mut Bench, journal: &mut Journal) -> Result<Reading, Ending> {
        let stop = self.examiner.sandboxes.assignment.halt.stop();
        let (sandbox, stage) = self.prepare(bench, journal)?;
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
            bench.ready = None;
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
}

/// Only a run with a number has a measurer at work.
fn metric_of(journal: &mut Journal) -> &mut Metric {
    journal.record.outcome.metric.get_or_insert_default()
}

/// A target that is a share moves with it.
fn note_start(metric: &mut Metric, before: f64, noise: f64) -> Result<(), Ending> {
    let target = metric
        .asked_target
        .as_deref()
        .map(|typed| Reading::of_line(typed, None)?.as_target(before, metric));
    metric.target = target
        .transpose()
        .map_err(|why| Reason::TargetUnfit { why: why.phrase() })?;
    (metric.before, metric.best, metric.noise) = (Some(before), Some(before), noise);
    Ok(())
}

fn unmeasurable(metric: &Metric, line: String, why: Phrase) -> Reason {
    Reason::Unmeasurable {
        command: quote(&metric.command),
        line,
        why,
    }
}

fn tried_in(journal: &Journal) -> String {
    let reply = without_status_line(journal.progress.replies.last().map_or("", String::as_str));
    text::shortened(reply.lines().next().unwrap_or_default(), TRIED_BYTES)
}
