//! A submission that has been read against its package, and the prompts and steps that it gives.

use std::{collections::BTreeMap, sync::Arc};

use goalpost_agents::{Agent, delivery::Skill, family::FAMILIES};
use goalpost_library::{
    package::Package,
    prompt::{self, Targets},
    skills,
};
use goalpost_model::{
    answers::Answers,
    form::{Command, Form},
    prelude::split_slash_word,
    prompt::Rendered,
};
use goalpost_support::{Environment, Result};

use crate::run::{Step, Wording};

const NOT_INSTALLED: &str = "(not installed)";

pub struct Prepared {
    pub package: Arc<Package>,
    pub form: Form,
    pub answers: Answers,
    pub targets: Targets,
    pub locale: String,
}

impl Prepared {
    pub fn render<'a>(
        &'a self,
        family: Option<&'a str>,
    ) -> Result<(Rendered, Vec<prompt::Step<'a>>)> {
        prompt::render(&prompt::Request {
            package: &self.package,
            form: &self.form,
            answers: &self.answers,
            targets: &self.targets,
            family,
            locale: &self.locale,
        })
    }

    /// The prompt for this agent, and at least one step.
    pub fn render_for(
        &self,
        agent: &Agent,
        environment: &Environment,
    ) -> Result<(Rendered, Vec<Step>)> {
        let (rendered, commands) = self.render(agent.family_name())?;
        let mut steps = Vec::new();
        for prompt::Step { command, prelude } in &commands {
            let skill = self.skill_of(command, agent, environment);
            let prelude = match split_slash_word(prelude) {
                // It names the skill by its requirement's key, which may not be its name.
                Some((_key, rest)) if skill.is_some() => rest,
                _ => prelude,
            };
            steps.push(Step {
                command: Some(command.id.clone()),
                label: command.label.clone(),
                prelude: prelude.to_owned(),
                is_goal: command.is_goal(),
                skill,
            });
        }
        if steps.is_empty() {
            steps.push(Step {
                label: self.package.name(&self.locale),
                ..Step::default()
            });
        }
        Ok((rendered, steps))
    }

    /// The skill that a command binds, or that its template's slash word names. A preview marks one
    /// that is missing.
    fn skill_of(
        &self,
        command: &Command,
        agent: &Agent,
        environment: &Environment,
    ) -> Option<Skill> {
        let word = match &command.skill {
            Some(bound) => bound,
            None if command.is_goal() => return None,
            None => split_slash_word(command.prelude_template.trim_start())?.0,
        };
        let mut requirements = self.package.requirements.iter();
        let name = &requirements
            .find(|requirement| requirement.answers_binding(word))?
            .name;
        let project = self.targets.project.path.as_path();
        let project = project.is_absolute().then_some(project);
        let installed = skills::find(agent, environment, project, name);
        Some(installed.unwrap_or_else(|| Skill {
            name: name.clone(),
            folder: NOT_INSTALLED.to_owned(),
            body: NOT_INSTALLED.to_owned(),
        }))
    }

    /// The wordings for the families that get another variant than `rendered`. An agent without a
    /// family has the empty name.
    pub fn other_wordings(&self, rendered: &Rendered) -> Vec<(Vec<String>, Wording)> {
        let mut by_variant: BTreeMap<Option<String>, Vec<Option<&str>>> = BTreeMap::new();
        for family in FAMILIES
            .iter()
            .map(|family| Some(family.name))
            .chain([None])
        {
            let variant = prompt::variant_for(&self.package, family, &self.locale);
            if variant != rendered.variant {
                by_variant.entry(variant).or_default().push(family);
            }
        }
        let mut wordings = Vec::new();
        for families in by_variant.into_values() {
            // A fault in a variant that the run may never use is no reason to refuse it.
            if let Ok((other, _)) = self.render(families[0]) {
                let names = families
                    .iter()
                    .map(|name| name.unwrap_or_default().to_owned());
                wordings.push((names.collect(), Wording::of(&other)));
            }
        }
        wordings
    }
}
