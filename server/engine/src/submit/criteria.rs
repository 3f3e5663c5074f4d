//! What a run's work is held to: its checks, its proof, its protected files and its reviewer.

use goalpost_agents::Roster;
use goalpost_model::{
    Problem,
    evidence::Proof,
    folder::ProjectDefaults,
    limits::RequestedLimits,
    metric::{self, Direction, Metric, Target},
    phrase,
    plan::Split,
    submission::Submission,
};
use goalpost_proof::number::Reading;
use goalpost_support::Result;
use goalpost_workspace::{Protection, Scope};

use crate::{checks::check, run::Reason};

/// What a submission leaves open is taken from `goalpost.toml`.
pub fn with_defaults(submission: &Submission, defaults: &ProjectDefaults) -> Submission {
    let mut filled = submission.clone();
    if filled.done_when.is_none() && filled.checks.is_empty() {
        filled.checks.clone_from(&defaults.done_when);
    }
    let own = filled.limits;
    let proof = filled.proof.or(defaults.proof);
    Submission {
        agent: filled
            .agent
            .filter(|name| !name.is_empty())
            .or(defaults.agent.clone()),
        fallbacks: filled
            .fallbacks
            .or((!defaults.fallbacks.is_empty()).then(|| defaults.fallbacks.clone())),
        reviewer: filled.reviewer.or(defaults.reviewer.clone()),
        protect: filled.protect.or(Some(defaults.protect.clone())),
        workspace: filled.workspace.or(defaults.workspace),
        proof,
        allow_old_failures: filled
            .allow_old_failures
            .or((defaults.allow_old_failures && proof != Some(Proof::Basic)).then_some(true)),
        limits: RequestedLimits {
            max_rounds: own.max_rounds.or(defaults.limits.max_rounds),
            timeout_seconds: own.timeout_seconds.or(defaults.limits.timeout_seconds),
            max_cost_usd: own.max_cost_usd.or(defaults.limits.max_cost_usd),
            silence_seconds: own.silence_seconds.or(defaults.limits.silence_seconds),
            check_seconds: own.check_seconds.or(defaults.limits.check_seconds),
        },
        ..filled
    }
}

/// Says where an unknown name comes from, since the user did not type it.
pub fn ensure_default_agents_exist(
    submission: &Submission,
    defaults: &ProjectDefaults,
    roster: &Roster,
) -> Result<()> {
    let has_no_agent = submission.agent.as_deref().is_none_or(str::is_empty);
    let agent = defaults.agent.as_deref().filter(|_| has_no_agent);
    let has_no_reviewer = submission.reviewer.is_none();
    let reviewer = defaults.reviewer.as_deref().filter(|_| has_no_reviewer);
    let has_no_fallbacks = submission.fallbacks.is_none();
    let fallbacks = defaults.fallbacks.iter().filter(|_| has_no_fallbacks);
    for name in agent
        .into_iter()
        .chain(reviewer)
        .chain(fallbacks.map(String::as_str))
    {
        if !name.is_empty()
            && let Err(mut problem) = roster.agent(name)
        {
            problem.message = phrase!("In goalpost.toml: %{fault}").with("fault", problem.message);
            return Err(problem);
        }
    }
    Ok(())
}

pub fn allows_old_failures(is_asked: bool, proof: Proof) -> Result<bool> {
    if is_asked && proof == Proof::Basic {
        let message = phrase!("Only a strict proof knows which tests failed before the work.");
        return Err(Problem::bad_input("proof-needed", message).at("allowOldFailures"));
    }
    Ok(is_asked)
}

pub fn protected_globs(submission: &Submission, scope: &Scope) -> Result<Vec<String>> {
    let inside = format!("{}/", scope.project.display());
    let mut globs = Vec::new();
    for typed in submission.protect.iter().flatten() {
        let glob = typed.trim();
        match glob.strip_prefix(&inside) {
            Some(relative) => globs.push(format!("/{relative}")),
            None if glob.is_empty() => {}
            None => globs.push(glob.to_owned()),
        }
    }
    Protection::ensure_each_matches(&globs, &scope.project)?;
    Ok(globs)
}

pub fn installed_reviewer(submission: &Submission, roster: &Roster) -> Result<Option<String>> {
    let Some(name) = submission
        .reviewer
        .as_deref()
        .filter(|name| !name.is_empty())
    else {
        return Ok(None);
    };
    let at_reviewer = |mut problem: Problem| {
        problem.fields.clear();
        problem.at("reviewer")
    };
    let reviewer = roster.agent(name).map_err(at_reviewer)?;
    roster.installed_program(&reviewer).map_err(at_reviewer)?;
    Ok(Some(reviewer.name))
}

/// None unless the goal is a number.
pub fn metric_of(submission: &Submission) -> Result<Option<Metric>> {
    let refusal = |field, message| Problem::bad_input("metric-invalid", message).at(field);
    let accept = |typed: &Option<String>, field| {
        check::accept(typed.as_deref()).map_err(|problem| {
            refusal(
                field,
                phrase!("The command that measures has a fault. %{why}")
                    .with("why", problem.message),
            )
        })
    };
    let asked_target = submission
        .target
        .as_ref()
        .map(Target::text)
        .filter(|text| !text.is_empty());
    let (direction, command) = match (
        accept(&submission.minimize, "minimize")?,
        accept(&submission.maximize, "maximize")?,
    ) {
        (Some(command), None) => (Direction::Minimize, command),
        (None, Some(command)) => (Direction::Maximize, command),
        (Some(_), Some(_)) => {
            return Err(refusal(
                "maximize",
                phrase!("A run improves one number. Make it smaller or larger."),
            ));
        }
        (None, None) if asked_target.is_none() && submission.preset != metric::PRESET => {
            return Ok(None);
        }
        (None, None) => {
            let problem = refusal(
                "minimize",
                phrase!("Give the command that measures the number."),
            );
            return Err(problem
                .hint(phrase!("Its last line must be that number."))
                .on_command_line("--minimize CMD or --maximize CMD"));
        }
    };
    if submission.split == Some(Split::Plan) {
        return Err(refusal(
            "minimize",
            phrase!("A number is the goal of one run, and not of a plan."),
        ));
    }
    if let Some(Err(why)) = asked_target
        .as_deref()
        .map(|typed| Reading::of_line(typed, None))
    {
        return Err(refusal(
            "target",
            Reason::TargetUnfit { why: why.phrase() }.text(),
        ));
    }
    Ok(Some(Metric {
        command,
        direction,
        asked_target,
        ..Metric::default()
    }))
}
