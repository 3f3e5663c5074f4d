//! Judges each round by its number, and keeps the run's files at the best one.

use std::{fs::File, path::Path};

use goalpost_agents::delivery::{doubts_as_text, without_status_line};
use goalpost_model::{
    evidence::Level,
    metric::{MeasuredRound, Metric, RoundFault},
    phrase,
};
use goalpost_proof::{
    Edit, Work,
    number::{Comparison, Reading, Samples, Standing, Tampering, median, noise_of},
};
use goalpost_support::{Result, text};
use goalpost_workspace::{
    Changes, CopyLayout, Protection, StoredWork, forget_git_commands, lists_dependencies,
    put_files, some_of,
};

use super::{
    bench::{Bench, metric_of},
    examiner::Examiner,
    goal_loop::{Event, Miss},
    journal::Journal,
};
use crate::{
    boundary::{Role, wait_for_lock},
    checks::measuring,
    copies::{
        best_round::{self, BestRound},
        tracking,
    },
    run::{Ending, Next, Reason, Remark, Warning, quote},
    store::parts,
};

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
        let mut bench = Bench::set_up(
            self.examiner,
            self.examiner.copies.trial(),
            start.changes().clone(),
            Role::CheckBeforeWork,
            journal,
        )?;
        let _turn = self.wait_for_turn(journal)?;
        let values = bench.first_values(journal)?;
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
            Bench::set_up(
                self.examiner,
                place,
                work.edited(&edits, &work)?,
                Role::Check,
                journal,
            )
        };
        let (mut old, mut new) = (
            bench_of(copies.second_trial(), old)?,
            bench_of(copies.trial(), new)?,
        );
        let _turn = self.wait_for_turn(journal)?;
        Samples::compare(metric_of(journal).direction, steady_pairs, |is_new| {
            if is_new { &mut new } else { &mut old }.value(journal)
        })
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

fn tried_in(journal: &Journal) -> String {
    let reply = without_status_line(journal.progress.replies.last().map_or("", String::as_str));
    text::shortened(reply.lines().next().unwrap_or_default(), TRIED_BYTES)
}
