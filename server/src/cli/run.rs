//! `goalpost run` and `goalpost render`.

use std::sync::Arc;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use goalpost_engine::{Engine, submit};
use goalpost_model::{
    Problem,
    attempts::Contender,
    backlog::BacklogOrder,
    copy::{KeepAs, Workspace},
    evidence::Proof,
    forge::Issue,
    metric::Target,
    phrase,
    plan::Split,
    prompt::Rendered,
    scope::Boundary,
    submission::{StartTime, Submission},
};
use goalpost_support::Result;

use super::{
    answers::{Answers, Attachments, Limits},
    backlog::start_each,
    common::{Common, Exit},
    copies::way_to_keep,
    preset,
    progress::Attendance,
    tasks::describe_list,
    terminal::{self, BOLD, PLAIN, Terminal, styled},
};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    start: Start,
}

#[derive(Args)]
pub struct Splitting {
    /// What a list in the goal becomes: one goal, a run for each item, or a plan [default: one]
    #[arg(long, value_name = "one|runs|plan", value_parser = |name: &str| Split::parse(name).ok_or("it is one, runs or plan"))]
    split: Option<Split>,

    /// Work on this issue, with its comments; several make a backlog
    #[arg(long, value_name = "URL|NUMBER", conflicts_with = "split")]
    issue: Vec<String>,
}

impl Splitting {
    pub fn added_to(self, engine: &Engine, mut submission: Submission) -> Result<Submission> {
        if !self.issue.is_empty() {
            let named: Vec<Issue> = self.issue.into_iter().map(Issue::named).collect();
            submission.issues = submit::read_issues(&engine.planner, &submission.project, &named)?;
        }
        Ok(Submission {
            split: self.split,
            ..submission
        })
    }
}

pub fn start(
    engine: &Arc<Engine>,
    terminal: Terminal,
    attendance: Attendance,
    submission: Submission,
) -> Result<Exit> {
    if let Some(list) = engine.planner.list_in(&submission)? {
        terminal::tell(&describe_list(&list));
    }
    for issue in &submission.issues {
        terminal::tell(&format!(
            "{}\n{}\n",
            styled(BOLD, &format!("{}  {}", issue.url, issue.title)),
            styled(PLAIN, &issue.text)
        ));
    }
    if submission.split == Some(Split::Runs) || submission.issues.len() > 1 {
        return start_each(
            engine,
            terminal,
            attendance,
            &BacklogOrder {
                goals: None,
                submission,
            },
        );
    }
    attendance.see_through(engine, terminal, || {
        engine.submitter.submit(&submission, None)
    })
}

/// When a run starts, and whether the command waits for it.
#[derive(Args)]
pub struct Start {
    /// Start later: 23:00, 'in 2h', 'tomorrow 6:30' or '2030-01-31 23:00'
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Start on the result of this run, if it succeeds
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    #[command(flatten)]
    pub attendance: Attendance,
}

impl Start {
    pub fn added_to(&self, engine: &Engine, submission: Submission) -> Result<Submission> {
        let find = |typed: &String| engine.history.find(typed, &submission.project);
        let after = self.after.as_ref().map(find).transpose()?;
        Ok(Submission {
            start_at: self.at.clone().map(StartTime::Typed),
            after: after.map(|id| id.to_string()),
            ..submission
        })
    }
}

/// How a run works, whatever its preset.
#[derive(Args)]
pub struct Work {
    /// A shell command that must exit 0 for the run to count as verified; repeatable
    #[arg(long, value_name = "CMD")]
    done_when: Vec<String>,
    /// Strict also runs the checks before the work, and with the original tests [default: strict]
    #[arg(long, value_name = "strict|basic", value_parser = |name: &str| Proof::parse(name).ok_or("it is strict or basic"))]
    proof: Option<Proof>,
    /// Tests that failed before the work do not count
    #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    allow_old_failures: Option<bool>,
    /// Files that the agent must not change, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    protect: Option<Vec<String>>,
    /// A second agent that must approve the work
    #[arg(long, value_name = "AGENT")]
    reviewer: Option<String>,
    /// With advisory, the run goes ahead where no boundary can be enforced [default: enforced]
    #[arg(long, value_parser = PossibleValuesParser::new(["enforced", "advisory"]).map(|name| if name == "advisory" { Boundary::Advisory } else { Boundary::Enforced }))]
    boundary: Option<Boundary>,
    /// A host, a port such as localhost:5432 or a socket that this run may reach; repeatable
    #[arg(long, value_name = "WHAT")]
    reach: Vec<String>,
    /// An agent that takes over on a quota, an outage, no credit or a sign-out; repeatable
    #[arg(long, value_name = "AGENT")]
    fallback: Option<Vec<String>>,
    /// The model, by the agent's own name for it; repeat it for an attempt with each, or give one for each --agent
    #[arg(long)]
    model: Vec<String>,
    /// Make this many attempts in all, and choose the best. In a plan, a task that fails gets the next
    #[arg(long, value_name = "N")]
    attempts: Option<u32>,
    /// A shell command whose last line is a number to make smaller
    #[arg(long, value_name = "CMD", conflicts_with = "maximize")]
    minimize: Option<String>,
    /// The same, for a number to make larger
    #[arg(long, value_name = "CMD")]
    maximize: Option<String>,
    /// The number that meets the goal, or a percentage of the start
    #[arg(long, value_name = "N|N%", allow_negative_numbers = true)]
    target: Option<String>,
    /// How hard the model is to think, such as low or high
    #[arg(long)]
    effort: Option<String>,
    #[command(flatten)]
    attachments: Attachments,
    /// Whether the changes wait in the run's copy, or are merged into your files at the end [default: copy, but in-place for `run`]
    #[arg(long, value_name = "copy|in-place", value_parser = |name: &str| Workspace::parse(name).ok_or("it is copy or in-place"))]
    workspace: Option<Workspace>,
    /// Keep the run by itself, once it has succeeded
    #[arg(long, value_name = "files|commit|branch|pr", value_parser = way_to_keep)]
    keep: Option<KeepAs>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    answers: Answers,
    /// Show exactly what the agent would be sent
    #[arg(long, requires = "agent")]
    delivered: bool,
}

impl Work {
    pub fn added_to(self, answers: Submission) -> Result<Submission> {
        let answers = with_models(answers, self.model)?;
        let mut checks = self.done_when.into_iter();
        Ok(Submission {
            done_when: checks.next(),
            checks: checks.collect(),
            attempts: self.attempts,
            minimize: self.minimize,
            maximize: self.maximize,
            target: self.target.map(Target::Typed),
            effort: self.effort,
            attachments: self.attachments.full_paths(),
            proof: self.proof,
            allow_old_failures: self.allow_old_failures,
            protect: self.protect,
            reviewer: self.reviewer,
            fallbacks: self.fallback,
            boundary: self.boundary,
            reach: self.reach,
            workspace: self.workspace,
            keep: self.keep,
            limits: (&self.limits).into(),
            ..answers
        })
    }
}

fn with_models(mut submission: Submission, models: Vec<String>) -> Result<Submission> {
    let contenders = &mut submission.contenders;
    if contenders.is_empty() {
        contenders.resize(models.len().saturating_sub(1), Contender::default());
    }
    if !models.is_empty() && models.len() != contenders.len() + 1 {
        let message = phrase!("With several agents, it is not clear whose model is meant.");
        return Err(
            Problem::bad_input("attempts-invalid", message).hint(phrase!(
                "Give a `--model` for each `--agent`. An empty one leaves the agent its own."
            )),
        );
    }
    let mut models = models.into_iter();
    submission.model = models.next();
    for (contender, model) in contenders.iter_mut().zip(models) {
        contender.model = Some(model);
    }
    Ok(submission)
}

impl Run {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let attendance = self.start.attendance;
        let (engine, preset) = common.engine_for(&self.answers.preset)?;
        let submission = self.into_submission(&engine, &preset)?;
        start(&engine, common.terminal(), attendance, submission)
    }

    /// The preset as it was typed.
    pub fn preset(&self) -> &str {
        &self.answers.preset
    }

    pub fn into_submission(self, engine: &Engine, preset: &str) -> Result<Submission> {
        let preset = preset::id_in(engine, self.answers.project(), preset)?;
        let answers = self
            .answers
            .into_submission(&engine.library.presets, preset)?;
        self.start.added_to(
            engine,
            self.splitting
                .added_to(engine, self.work.added_to(answers)?)?,
        )
    }
}

impl Render {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, preset) = common.engine_for(&self.answers.preset)?;
        let preset = preset::id_in(&engine, self.answers.project(), &preset)?;
        let submission = self
            .answers
            .into_submission(&engine.library.presets, preset)?;
        let rendered = engine.planner.render(&submission, false)?;
        if self.delivered {
            // A prompt can be made for any name, but not its delivery, which is all that text shows.
            if let Some(name) = &submission.agent
                && !common.terminal().json
            {
                engine.settings.roster()?.agent(name)?;
            }
            common.terminal().answer(&rendered, describe_delivery);
        } else {
            common.terminal().answer(&rendered, describe_prompt);
        }
        Ok(Exit::Success)
    }
}

fn describe_prompt(rendered: &Rendered) -> String {
    let title = match &rendered.variant {
        Some(variant) => format!("prompt ({}, variant {variant})", rendered.locale),
        None => format!("prompt ({})", rendered.locale),
    };
    let mut sections = Vec::new();
    sections.extend(section(&title, &rendered.prompt));
    sections.extend(section("system", &rendered.system));
    sections.join("\n")
}

fn describe_delivery(rendered: &Rendered) -> String {
    let mut sections = Vec::new();
    for (index, step) in rendered.delivery.iter().enumerate() {
        let title = |part: &str| format!("step {}: {part}", index + 1);
        if let Some(system) = &step.system {
            sections.extend(section(&title("system"), system));
        }
        for message in &step.messages {
            sections.extend(section(&title("message"), message));
        }
        if let Some(goal) = &step.goal {
            sections.extend(section(&title("native goal"), goal));
        }
    }
    sections.join("\n")
}

/// None if there is no text.
fn section(title: &str, text: &str) -> Option<String> {
    if text.is_empty() {
        return None;
    }
    let heading = styled(BOLD, &format!("── {title} ──"));
    Some(format!("{heading}\n{}\n", styled(PLAIN, text)))
}
