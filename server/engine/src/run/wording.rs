//! A record as the API gives it, in the reader's language.

use goalpost_model::{Locale, Phrase, phrase, plan::Task, run::Run};
use goalpost_support::{RunId, text};

use super::{
    attempt_set::AttemptSet,
    decision::{Branch, Decision, FilesState, PullRequestLink},
    outcome::KeepCheck,
    plan::TaskState,
    reason::Reason,
    record::Record,
    warning::Warning,
};

/// It lacks what only the queue knows.
pub fn describe(record: Record, locale: Locale) -> Run {
    let (reason, warnings) = (record.reason(), warnings_of(&record));
    let (status, review, shelf) = (record.status(), record.review(), record.shelf());
    let (evidence, without_cost) = (record.evidence(), without_cost(&record));
    let Record {
        id,
        created_at,
        subject,
        terms,
        mut agents,
        state,
        outcome,
        decision,
        plan,
        task,
        attempt_set,
    } = record;
    if agents.all.is_empty() {
        agents.all.push(agents.current.clone());
    }
    let branch = decision.branch();

    let mut checks = terms.checks.into_iter();
    let reason = reason.as_ref();
    let winner = attempt_set.as_ref().and_then(AttemptSet::winner);
    Run {
        id: id.to_string(),
        created_at,
        title: subject.title,
        preset: subject.preset,
        project: subject.project,
        workspace: subject.workspace,
        after: subject.after.as_ref().map(RunId::to_string),
        siblings: subject.siblings.iter().map(RunId::to_string).collect(),
        schedule: subject.schedule,
        drafts_plan: subject.drafts_plan,
        keep: terms.keep,
        attempts: subject.attempts.iter().map(RunId::to_string).collect(),
        attempt_of: subject.attempt_of.as_ref().map(RunId::to_string),
        winner: winner.map(RunId::to_string),
        ranking: attempt_set.map(AttemptSet::describe),
        task: task.map(describe_task),
        task_counts: plan.map(|plan| plan.counts),
        tasks: Vec::new(),
        done_when: checks.next(),
        checks: checks.collect(),
        proof: terms.proof,
        allow_old_failures: terms.allows_old_failures,
        protect: terms.protect,
        reviewer: terms.reviewer,
        limits: terms.limits,
        boundary: terms.boundary,
        denied: outcome
            .denied
            .iter()
            .map(|one| one.describe(locale))
            .collect(),
        reached: outcome.reached,
        start_at: terms.start_at,
        agent: agents.current,
        model: agents.model,
        effort: agents.effort,
        agents: agents.all,
        fallbacks: agents.fallbacks,
        status,
        shelf,
        reason: reason.map(|reason| text::printable(&reason.text().text(locale))),
        reason_code: reason.map(|reason| reason.code().to_owned()),
        hint: reason.and_then(Reason::hint).map(|hint| hint.text(locale)),
        detail: state.detail().cloned(),
        ended_at: state.ended_at(),
        running_since: state.running_since(),
        waiting_until: state.waiting_until(),
        waits_for: Vec::new(),
        rounds: outcome.rounds,
        elapsed_ms: outcome.elapsed_ms,
        usage: outcome.usage,
        without_cost,
        answer: outcome.answer,
        changed_count: outcome.changed_files.len() + outcome.files_left_out,
        changed_files: outcome.changed_files,
        diffstat: outcome.diffstat,
        trespasses: outcome.trespasses,
        untracked_folders: outcome.untracked_folders,
        copy_bytes: outcome.copy_bytes,
        rescued_edits: outcome.rescued_edits,
        evidence,
        reviewer_verdict: outcome.reviewer_verdict,
        metric: outcome.metric,
        warnings: warnings.iter().map(|one| one.text(locale)).collect(),
        review,
        can_undo: decision.can_undo(),
        undone: decision.is_undone(),
        branch: branch.map(|branch| branch.name.clone()),
        next_keep: decision.next_keep(),
        has_pull_request: branch.is_some_and(|branch| branch.pull_request_url().is_some()),
        following: None,
        issue: subject.issue,
        kept_with: kept_with(&decision),
        pictures: outcome.pictures,
        pull_request_url: branch.and_then(link_to_pull_request),
    }
}

fn kept_with(decision: &Decision) -> Option<String> {
    match decision {
        Decision::With { run, .. } => Some(run.to_string()),
        _ => None,
    }
}

/// To the pull request, or to the form that opens it.
fn link_to_pull_request(branch: &Branch) -> Option<String> {
    let (PullRequestLink::Opened(url) | PullRequestLink::Form(url)) =
        branch.pull_request.as_ref()?;
    Some(url.clone())
}

/// Those who have worked on it or reviewed it, where the cost is only that of others.
fn without_cost(record: &Record) -> Vec<String> {
    let with_cost = &record.outcome.agents_with_cost;
    let reviewer = record.terms.reviewer.iter().filter(|name| {
        record.outcome.reviewer_verdict.is_some() && !record.agents.all.contains(name)
    });
    let all = record.agents.all.iter().chain(reviewer);
    all.filter(|name| !with_cost.is_empty() && !with_cost.contains(*name))
        .cloned()
        .collect()
}

fn describe_task(task: TaskState) -> Task {
    Task {
        plan: task.plan.to_string(),
        id: task.id,
        after: task.after,
        checks: task.checks,
        stage: task.stage,
    }
}

fn warnings_of(record: &Record) -> Vec<Phrase> {
    let outcome = &record.outcome;
    let stored = outcome.warnings.iter().chain(&outcome.doubts);
    let mut warnings: Vec<_> = stored.map(Warning::phrase).collect();
    if let Some(Reason::Exceeded(excess)) = record.state.reason() {
        warnings.retain(|warning| *warning != excess.phrase());
    }
    match record.decision.files().map(|files| &files.state) {
        Some(FilesState::HalfRestored) => warnings.push(phrase!(
            "An undo or redo was cut short. Repeat it to complete it."
        )),
        Some(FilesState::Overwritten { by }) => warnings.push(phrase!(
            "An undo or redo of run %{run} took out changes of this run's. Redo puts them back, and undo takes out the rest.",
            run = by
        )),
        _ => {}
    }
    if let Some(branch) = record.decision.branch().filter(|branch| branch.is_unpushed) {
        warnings.push(phrase!("The pull request lacks the latest commits of %{branch}. Keep the run as a pull request to push them.", branch = branch.name));
    }
    if record.decision.is_open() {
        if outcome.is_edited_by_hand {
            warnings.push(Warning::EditedByHand.phrase());
        }
        if let Some(KeepCheck::Refused { command }) = &outcome.keep_check {
            warnings.push(phrase!(
                "`%{command}` failed on the files as they would be kept.",
                command
            ));
        }
    }
    let is_untold = |folder: &&String| {
        let folder = (*folder).clone();
        !outcome
            .warnings
            .contains(&Warning::SavedMeanwhile { folder })
    };
    let rescued = outcome.rescued_edits.iter().filter(is_untold).cloned();
    warnings.extend(rescued.map(|folder| Warning::EditsRescued { folder }.phrase()));
    warnings
}
