//! The flags that stand for a preset's form.

use std::path::{Path, PathBuf};

use clap::Args;
use goalpost_library::presets::Presets;
use goalpost_model::{
    attempts::Contender,
    form::{Form, Widget},
    limits::{ANSWER_BYTES, RequestedLimits},
    phrase,
    scope::{Access, Mark, split_reference},
    submission::Submission,
};
use goalpost_support::{Result, text};

use super::common::{LOCALE, full_path};

/// As UTF-16, an answer within the limit can take more room.
pub const ANSWER_FILE_BYTES: u64 = 4 * ANSWER_BYTES as u64;

#[derive(Args)]
pub struct Answers {
    /// A preset's id, or the path of a package folder
    pub preset: String,
    #[command(flatten)]
    setting: Setting,
    /// Choose a command; repeatable
    #[arg(long = "command", value_name = "ID")]
    commands: Vec<String>,
    /// Answer a field; repeat it for a list
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<Assignment>,
    /// Answer a field with the text of a file
    #[arg(long, value_name = "NAME=PATH", value_parser = assignment)]
    set_file: Vec<Assignment>,
}

/// Who works where.
#[derive(Args)]
pub struct Setting {
    /// An agent or profile; repeat it for an attempt by each [default for a run: the first installed one that the preset admits]
    #[arg(long)]
    agent: Vec<String>,
    /// The language of the prompt, such as zh-CN
    #[arg(long)]
    locale: Option<String>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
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

/// `NAME=VALUE`.
#[derive(Clone)]
struct Assignment {
    name: String,
    value: String,
}

fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok(Assignment {
        name: name.trim().to_owned(),
        value: value.to_owned(),
    })
}

fn seconds(text: &str) -> Result<u64, &'static str> {
    if let Ok(bare_number) = text.parse() {
        return Ok(bare_number);
    }
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(time) => Ok(time.as_secs()),
        Err(_) => Err("write it as 45s, 90m or 1h30m"),
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .map_err(|_| "write it as a number, such as 2.50")
}

impl From<&Limits> for RequestedLimits {
    fn from(limits: &Limits) -> Self {
        Self {
            max_rounds: limits.max_rounds,
            timeout_seconds: limits.timeout,
            max_cost_usd: limits.max_cost,
            silence_seconds: limits.silence,
            check_seconds: limits.check_timeout,
        }
    }
}

impl Setting {
    pub fn into_submission(self, preset: String) -> Result<Submission> {
        let mut repositories = marks(self.write, Access::Write);
        repositories.extend(marks(self.read, Access::Read));
        let mut agents = self.agent.into_iter();
        Ok(Submission {
            preset,
            agent: agents.next(),
            contenders: agents
                .map(|agent| Contender { agent, model: None })
                .collect(),
            locale: self.locale,
            project: full_path(&self.project)?,
            repositories,
            ..Submission::default()
        })
    }
}

impl Answers {
    pub fn project(&self) -> &Path {
        &self.setting.project
    }

    /// `preset` is the id of the preset that was named.
    pub fn into_submission(self, presets: &Presets, preset: String) -> Result<Submission> {
        let form = presets.preset(&preset, LOCALE)?.form;
        let mut submission = Submission {
            commands: self.commands,
            ..self.setting.into_submission(preset)?
        };
        for Assignment { name, value } in self.set {
            let value = with_full_path(&form, &name, value)?;
            submission.push_value(&name, value);
        }
        for Assignment { name, value: path } in self.set_file {
            let value = read_answer(Path::new(&path))?;
            submission.push_value(&name, value);
        }
        Ok(submission)
    }
}

fn marks(paths: Vec<String>, access: Access) -> Vec<Mark> {
    paths
        .into_iter()
        .map(|path| Mark { path, access })
        .collect()
}

/// An answer that names a folder may be relative to where the command was typed.
fn with_full_path(form: &Form, name: &str, value: String) -> Result<String> {
    if value.is_empty() {
        return Ok(value);
    }
    match form.field(name).map(|field| field.widget) {
        Some(Widget::OutputVault | Widget::ReferenceVaults) => full_path(Path::new(&value)),
        Some(Widget::ProjectReferences) => {
            let (access, folder) = split_reference(&value);
            Ok(format!("{access}:{}", full_path(Path::new(folder))?))
        }
        _ => Ok(value),
    }
}

fn read_answer(file: &Path) -> Result<String> {
    text::read_within(file, ANSWER_FILE_BYTES, |path| {
        phrase!("%{path} is over the limit of 1 MiB.", path)
    })
}

#[derive(Args)]
pub struct Attachments {
    /// A picture or a file for the agent, of at most 4 MiB; repeatable
    #[arg(long, value_name = "FILE")]
    attach: Vec<std::path::PathBuf>,
}

impl Attachments {
    pub fn full_paths(&self) -> Vec<String> {
        let full = |path| text::path_text(&std::path::absolute(path).unwrap_or_default());
        self.attach.iter().map(full).collect()
    }
}
