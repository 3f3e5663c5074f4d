//! The flags that stand for a preset's form.

use std::path::{Path, PathBuf};

use clap::Args;
use goalpost_engine::{Engine, Result, text};
use goalpost_model::{
    form::Widget,
    limits::{ANSWER_BYTES, RequestedLimits},
    phrase,
    scope::{Access, Mark, split_reference},
    submission::Submission,
};

use super::{LOCALE, full_path};

#[derive(Args)]
pub struct Answers {
    /// A preset's id, or the path of a package folder
    pub preset: String,
    /// An agent or profile [default for `run`: the first installed one that the preset admits]
    #[arg(long)]
    agent: Option<String>,
    /// The language of the prompt, such as zh-CN
    #[arg(long)]
    locale: Option<String>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Choose a command; repeatable
    #[arg(long = "command", value_name = "ID")]
    commands: Vec<String>,
    /// Answer a field; repeat it for a list
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    /// Answer a field with the text of a file
    #[arg(long, value_name = "NAME=PATH", value_parser = pair)]
    set_file: Vec<(String, String)>,
    /// Make a repository writable, and all unmarked ones read-only; repeatable
    #[arg(long, value_name = "REPO")]
    write: Vec<String>,
    /// Make a repository read-only; repeatable
    #[arg(long, value_name = "REPO")]
    read: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Stop after this many rounds [default: 20]
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
    /// Stop after working this long, such as 90m [default: 4h]
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    timeout: Option<u64>,
    /// Stop once this much is spent, on an agent that reports its cost
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Stop when the agent prints nothing for this long [default: 20m]
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    silence: Option<u64>,
    /// How long the done-when command may take [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    check_timeout: Option<u64>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}

fn seconds(text: &str) -> Result<u64, &'static str> {
    let with_units = || humantime::parse_duration(&text.to_lowercase()).map(|time| time.as_secs());
    text.parse()
        .or_else(|_| with_units())
        .map_err(|_| "write it as 45s, 90m or 1h30m")
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .map_err(|_| "write it as a number, such as 2.50")
}

impl From<&Limits> for RequestedLimits {
    fn from(limits: &Limits) -> Self {
        let &Limits {
            max_rounds,
            timeout,
            max_cost,
            silence,
            check_timeout,
        } = limits;
        Self {
            max_rounds,
            timeout_seconds: timeout,
            max_cost_usd: max_cost,
            silence_seconds: silence,
            check_seconds: check_timeout,
        }
    }
}

impl Answers {
    pub fn into_submission(self, engine: &Engine, preset: String) -> Result<Submission> {
        let form = engine.preset(&preset, LOCALE)?.form;
        let marks = [(self.write, Access::Write), (self.read, Access::Read)].into_iter();
        let mut submission = Submission {
            preset,
            agent: self.agent,
            locale: self.locale,
            project: full_path(&self.project)?,
            commands: self.commands,
            repositories: marks
                .flat_map(|(paths, access)| {
                    paths.into_iter().map(move |path| Mark { path, access })
                })
                .collect(),
            ..Submission::default()
        };
        for (name, value) in self.set {
            let value = match form
                .field(&name)
                .map(|field| field.widget)
                .filter(|_| !value.is_empty())
            {
                Some(Widget::OutputVault | Widget::ReferenceVaults) => {
                    full_path(Path::new(&value))?
                }
                Some(Widget::ProjectReferences) => {
                    let (access, folder) = split_reference(&value);
                    format!("{access}:{}", full_path(Path::new(folder))?)
                }
                _ => value,
            };
            submission.push_value(&name, value);
        }
        for (name, path) in self.set_file {
            // As UTF-16, an answer within the limit can take more room.
            let too_large = |path: &str| phrase!("%{path} is over the limit of 1 MiB.", path);
            submission.push_value(
                &name,
                text::read_within(Path::new(&path), 4 * ANSWER_BYTES as u64, too_large)?,
            );
        }
        Ok(submission)
    }
}
