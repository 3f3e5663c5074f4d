//! From a submission to a prompt, and on to what one agent is sent for it.

use std::sync::Arc;

use goalpost_agents::{
    Agent,
    delivery::{self, Skill},
};
use goalpost_model::{
    answers::Answers,
    form::{Command, Form},
    prelude::split_slash_word,
    prompt::Rendered,
    submission::Submission,
};

use super::record::Step;
use crate::{
    Engine, Result,
    package::Package,
    prompt::{self, NamedFolder, Targets},
};

/// Stands in a preview until a project is chosen.
const NO_PROJECT_YET: &str = "<project>";

/// A submission, read against its package.
pub struct Prepared {
    pub package: Arc<Package>,
    pub form: Form,
    pub answers: Answers,
    pub targets: Targets,
    locale: String,
}

impl Engine {
    /// A `draft` may lack required answers.
    pub(super) fn prepare(&self, submission: &Submission, draft: bool) -> Result<Prepared> {
        let package = self.package(&submission.preset)?;
        package.ensure_valid()?;
        let locale = submission.locale.clone().unwrap_or_default();
        let form = package.form(&locale);
        let mut answers = Answers::read(&form, submission);
        if draft {
            answers.missing.clear();
        }
        answers.problem().map_or(Ok(()), Err)?;
        let mut targets = self.targets(&package, &form, &answers, submission)?;
        if draft && !targets.project.path.is_absolute() {
            targets.project = NamedFolder {
                name: NO_PROJECT_YET.into(),
                path: NO_PROJECT_YET.into(),
            };
        }
        Ok(Prepared {
            package,
            form,
            answers,
            targets,
            locale,
        })
    }

    /// Needs no agent or skill. An unknown agent's name is taken for a family.
    pub fn render(&self, submission: &Submission, draft: bool) -> Result<Rendered> {
        let prepared = self.prepare(submission, draft)?;
        let name = submission.agent.as_deref().filter(|name| !name.is_empty());
        let agent = match name.map(|name| self.agent(name)) {
            Some(Err(problem)) if problem.code != "agent-unknown" => return Err(problem),
            found => found.and_then(Result::ok),
        };
        let family = if let Some(agent) = &agent {
            agent.family_name()
        } else {
            name
        };
        Ok(self.render_steps(&prepared, family, agent.as_ref())?.0)
    }

    pub(super) fn render_steps(
        &self,
        prepared: &Prepared,
        family: Option<&str>,
        agent: Option<&Agent>,
    ) -> Result<(Rendered, Vec<Step>)> {
        let Prepared {
            package,
            form,
            answers,
            targets,
            locale,
        } = prepared;
        let (mut rendered, commands) = prompt::render(&prompt::Request {
            package,
            form,
            answers,
            targets,
            family,
            locale,
        })?;
        let Some(agent) = agent else {
            return Ok((rendered, Vec::new()));
        };

        let mut commands: Vec<(Option<&Command>, &str)> = commands
            .iter()
            .map(|step| (Some(step.command), step.prelude.as_str()))
            .collect();
        if commands.is_empty() {
            commands.push((None, ""));
        }
        let mut steps = Vec::new();
        for (command, prelude) in commands {
            let (body, system) = if steps.is_empty() {
                (rendered.user.as_str(), rendered.system.as_str())
            } else {
                ("", "")
            };
            let skill = command.and_then(|command| self.skill_of(command, prepared, agent));
            // The prelude names the skill by its requirement's key, which may not be its name.
            let prelude = split_slash_word(prelude)
                .filter(|_| skill.is_some())
                .map_or(prelude, |(_, rest)| rest);
            let (is_goal, skill_folder) = (
                command.is_some_and(Command::is_goal),
                skill.as_ref().map(|skill| skill.folder.clone().into()),
            );
            let mut turn = delivery::deliver(
                agent.protocol,
                delivery::Step {
                    prelude,
                    is_goal,
                    skill,
                    body,
                    system,
                },
            );
            if turn.text.is_empty() {
                turn.text = command
                    .map(|command| format!("Now: {}", command.label))
                    .unwrap_or_default();
            }
            rendered.delivery.push(turn.describe(
                agent.protocol,
                command.map(|command| command.id.clone()),
                system,
            ));
            steps.push(Step {
                label: command
                    .map_or_else(|| package.name(locale), |command| command.label.clone()),
                turn,
                skill_folder,
            });
        }
        Ok((rendered, steps))
    }

    /// The skill that a command binds, or that its template's slash word names. A preview marks one that is missing.
    fn skill_of(&self, command: &Command, prepared: &Prepared, agent: &Agent) -> Option<Skill> {
        let slash_word = || {
            split_slash_word(command.prelude_template.trim_start())
                .map(|(word, _)| word)
                .filter(|_| !command.is_goal())
        };
        let word = command.skill.as_deref().or_else(slash_word)?;
        let name = &prepared
            .package
            .requirements
            .iter()
            .find(|requirement| requirement.answers_binding(word))?
            .name;
        let project =
            Some(prepared.targets.project.path.as_path()).filter(|project| project.is_absolute());
        let missing = || Skill {
            name: name.clone(),
            folder: "(not installed)".into(),
            body: "(not installed)".into(),
        };
        Some(
            self.find_skill(agent, project, name)
                .unwrap_or_else(missing),
        )
    }
}
