//! `goalpost schedule`.

use clap::{Args, Parser, Subcommand};
use goalpost_engine::{Engine, clock::local_text};
use goalpost_model::{
    Phrase, Problem,
    schedule::{self, NewSchedule, ScheduleEdit},
    submission::Submission,
};
use goalpost_support::Result;
use serde_json::json;

use super::{
    common::{Common, Exit, LOCALE},
    goal::Goal,
    run::Run,
    terminal::{self, PLAIN, Terminal, WARNING, styled},
};

#[derive(Subcommand)]
pub enum Schedule {
    /// Add one, as in: add nightly --cron '0 2 * * *' -- goal 'Update the dependencies'
    Add(Add),
    /// List them, with their next times
    List,
    /// Show all that one starts
    Show { name: String },
    /// Change one's times, or after `--` what it starts
    Edit(Edit),
    /// Keep one from firing
    Pause { name: String },
    /// Let a paused one fire again, from its next time on
    Resume { name: String },
    /// Remove one; its runs stay
    Remove { name: String },
}

#[derive(Args)]
pub struct Add {
    name: String,
    /// Minute, hour, day, month and weekday, or a word such as @daily
    #[arg(long, value_name = "EXPR")]
    cron: String,
    /// Such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// What to start: `goal` or `run`, with its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Edit {
    name: String,
    /// Minute, hour, day, month and weekday, or a word such as @daily
    #[arg(long, value_name = "EXPR", group = "change")]
    cron: Option<String>,
    /// Such as Europe/Berlin
    #[arg(long, value_name = "ZONE", group = "change")]
    time_zone: Option<String>,
    /// What to start: `goal` or `run`, with its arguments
    #[arg(last = true, value_name = "COMMAND", group = "change")]
    words: Vec<String>,
}

#[derive(Parser)]
#[command(
    name = "goalpost schedule add NAME --cron EXPR --",
    no_binary_name = true
)]
struct Scheduled {
    #[command(subcommand)]
    command: ScheduledCommand,
    /// The same as before the `--`
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum ScheduledCommand {
    /// Work on a goal in a private copy of the project
    Goal(Goal),
    /// Run a preset
    Run(Run),
}

impl ScheduledCommand {
    fn into_submission(self, engine: &Engine) -> Result<Submission> {
        match self {
            Self::Goal(goal) => goal.into_submission(engine),
            Self::Run(run) => {
                let preset = run.preset().to_owned();
                run.into_submission(engine, &preset)
            }
        }
    }
}

impl Schedule {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let engine = common.engine()?;
        let terminal = common.terminal();
        match self {
            Self::Add(add) => add.carry_out(&engine, terminal)?,
            Self::List => {
                let all = engine.schedules.list(LOCALE)?;
                terminal.answer(&all, |all| describe_all(&all.schedules));
                if !all.schedules.is_empty() {
                    warn_if_nobody_starts_them(&engine);
                }
            }
            Self::Show { name } => {
                terminal.answer(&engine.schedules.show(&name, LOCALE)?, describe_one);
            }
            Self::Edit(edit) => edit.carry_out(&engine, terminal)?,
            Self::Pause { name } => terminal.answer(
                &engine.schedules.set_paused(&name, true, LOCALE)?,
                describe_one,
            ),
            Self::Resume { name } => {
                terminal.answer(
                    &engine.schedules.set_paused(&name, false, LOCALE)?,
                    describe_one,
                );
                warn_if_nobody_starts_them(&engine);
            }
            Self::Remove { name } => {
                engine.schedules.remove(&name)?;
                terminal.answer(&json!({ "name": name }), |_| "Removed.".to_owned());
            }
        }
        Ok(Exit::Success)
    }
}

impl Add {
    fn carry_out(self, engine: &Engine, mut terminal: Terminal) -> Result<()> {
        let new = NewSchedule {
            name: self.name,
            cron: self.cron,
            time_zone: self.time_zone,
            submission: submission_in(&self.words, engine, &mut terminal)?,
        };
        let added = engine.schedules.add(&new, LOCALE)?;
        terminal.answer(&added, |added| {
            let times: Vec<String> = added.next_times.iter().copied().map(local_text).collect();
            format!("Added. Its next times:\n  {}", times.join("\n  "))
        });
        warn_if_nobody_starts_them(engine);
        Ok(())
    }
}

impl Edit {
    fn carry_out(self, engine: &Engine, mut terminal: Terminal) -> Result<()> {
        let submission =
            (!self.words.is_empty()).then(|| submission_in(&self.words, engine, &mut terminal));
        let edit = ScheduleEdit {
            cron: self.cron,
            time_zone: self.time_zone,
            submission: submission.transpose()?,
        };
        terminal.answer(
            &engine.schedules.edit(&self.name, &edit, LOCALE)?,
            describe_one,
        );
        Ok(())
    }
}

fn submission_in(words: &[String], engine: &Engine, terminal: &mut Terminal) -> Result<Submission> {
    let scheduled = Scheduled::try_parse_from(words).map_err(|error| {
        let text = error.to_string();
        let message = Phrase::verbatim(text.trim_start_matches("error: ").trim_end());
        Problem::bad_input("schedule-invalid", message)
    })?;
    terminal.json |= scheduled.json;
    scheduled.command.into_submission(engine)
}

fn describe_one(schedule: &schedule::Schedule) -> String {
    let times: Vec<String> = schedule
        .next_times
        .iter()
        .copied()
        .map(local_text)
        .collect();
    let lines = [
        format!("{}: {}", schedule.name, schedule.title),
        format!(
            "When:    {} {}",
            schedule.cron,
            schedule.time_zone.as_deref().unwrap_or_default()
        ),
        format!(
            "Next:    {}",
            if schedule.paused {
                "paused".to_owned()
            } else {
                times.join(", ")
            }
        ),
        format!("Starts:  {}", schedule.request.submission.command_line()),
    ];
    styled(PLAIN, &lines.join("\n"))
}

fn warn_if_nobody_starts_them(engine: &Engine) {
    if !engine.scheduler.has_server() {
        let warning = "! Schedules fire only while Goalpost's server runs, and it does not. `goalpost service install` starts it at login.";
        terminal::tell(&styled(WARNING, warning));
    }
}

fn describe_all(schedules: &[schedule::Schedule]) -> String {
    if schedules.is_empty() {
        return "No schedules.".to_owned();
    }
    let row = |schedule: &schedule::Schedule| {
        [
            schedule.name.clone(),
            schedule.cron.clone(),
            schedule.next_times.first().copied().map_or_else(
                || if schedule.paused { "paused" } else { "" }.to_owned(),
                local_text,
            ),
            schedule.last_run.clone().unwrap_or_default(),
            schedule.title.clone(),
        ]
    };
    let heading = ["NAME", "CRON", "NEXT", "LAST RUN", "TITLE"];
    let mut lines = vec![terminal::table(heading, schedules.iter().map(row))];
    for schedule in schedules {
        if let (Some(why), Some(time)) = (&schedule.skipped, schedule.last_time) {
            let lead = format!("! {}, {}:", schedule.name, local_text(time));
            lines.push(format!("{} {}", styled(WARNING, &lead), styled(PLAIN, why)));
        }
    }
    lines.join("\n")
}
