//! The boundary outside a run: what one would get, what the user allows, and presets' probes.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use goalpost_agents::{Agent, Roster};
use goalpost_library::{gate, package::Package};
use goalpost_model::{
    Locale, Phrase, Problem,
    allowance::{Allowance, Outlook},
    phrase,
    scope::Access,
};
use goalpost_sandbox::{Output, WatchdogCommand, boundary::Backend, network::Reach};
use goalpost_support::{Result, text::file_name};
use goalpost_workspace::Scope;

use super::{
    asks::{required_by, unallowed_asks},
    machine::Machine,
    run_boundary::RunBoundary,
};
use crate::{
    run::{Terms, action_of},
    settings::{Settings, allowed::Audience, home::Home, host::caveat_of},
};

#[derive(Clone)]
pub struct Boundaries {
    pub(crate) settings: Arc<Settings>,
    pub(crate) home: Home,
    pub(crate) watchdog: WatchdogCommand,
}

impl Boundaries {
    fn around(
        &self,
        backend: Option<Backend>,
        preset: &str,
        project: Option<&Path>,
    ) -> Result<RunBoundary> {
        let scope = Scope {
            project: project.unwrap_or(Path::new("/")).to_owned(),
            folders: project
                .map(|folder| (folder.to_owned(), Access::Read))
                .into_iter()
                .collect(),
        };
        let mut terms = Terms::default();
        terms.set_backend(backend);
        RunBoundary::of_run(
            &terms,
            preset,
            &scope,
            &Machine::of(&self.settings, &self.watchdog),
            &self.home,
        )
    }

    /// Runs a program that a preset names.
    pub fn probe(
        &self,
        preset: &str,
        words: &[String],
        project: Option<&Path>,
    ) -> io::Result<Output> {
        // The whole home folder is no project.
        let project = project.filter(|folder| !self.settings.environment.home.starts_with(folder));
        let boundary = self
            .around(Backend::find().0, preset, project)
            .map_err(|problem| io::Error::other(problem.to_string()))?;
        boundary
            .sandbox_for_probe()?
            .launcher
            .program(words)?
            .probe()
    }

    /// Fails unless each of the preset's requirements holds.
    pub(crate) fn pass_gate(
        &self,
        package: &Package,
        roster: &Roster,
        agent: &Agent,
        project: &Path,
    ) -> Result<()> {
        gate::pass(
            package,
            roster,
            agent,
            project,
            &|preset, words, project| self.probe(preset, words, project),
        )
    }

    /// What the preset and the project ask for, and is not allowed yet.
    pub fn asks(
        &self,
        package: Option<&Package>,
        project: Option<&Path>,
    ) -> Result<Vec<(Allowance, Audience)>> {
        let preset = package.map_or("", |package| &package.id);
        self.asks_within(&self.around(None, preset, project)?, package, project)
    }

    fn asks_within(
        &self,
        boundary: &RunBoundary,
        package: Option<&Package>,
        project: Option<&Path>,
    ) -> Result<Vec<(Allowance, Audience)>> {
        let project = project.unwrap_or(Path::new("/"));
        let (preset, required) = package
            .map(|one| (one.id.as_str(), required_by(one)))
            .unwrap_or_default();
        unallowed_asks(
            preset,
            &required,
            project,
            &boundary.allowed,
            boundary.holds_secrets(),
            &self.settings.environment,
        )
    }

    /// Allows what was `shown` as an outlook's asks.
    pub fn consent(
        &self,
        package: &Package,
        project: Option<&Path>,
        shown: &str,
        locale: Locale,
    ) -> Result<()> {
        let asks = self.asks(Some(package), project)?;
        if words_for(&asks, locale).is_some_and(|words| words != shown) {
            let message = phrase!("What is asked for has changed. Read it again.");
            return Err(Problem::conflict("asks-changed", message));
        }
        self.settings.allow(&asks)
    }

    pub fn outlook(
        &self,
        package: &Package,
        project: Option<&Path>,
        agent: Option<&str>,
        locale: Locale,
    ) -> Result<Outlook> {
        let (backend, obstacle) = Backend::find();
        let boundary = self.around(backend, &package.id, project)?;
        let agent = agent.and_then(|name| self.settings.roster().ok()?.agent(name).ok());
        let summary = match backend {
            Some(_) => summary_of(&boundary, agent.as_ref(), locale),
            None => {
                phrase!("Without a boundary, the run can read, change and reach all that you can.")
                    .text(locale)
            }
        };
        Ok(Outlook {
            summary,
            caveat: caveat_of(backend, obstacle.as_ref(), locale),
            has_boundary: backend.is_some(),
            asks: words_for(
                &self.asks_within(&boundary, Some(package), project)?,
                locale,
            ),
        })
    }
}

fn words_for(asks: &[(Allowance, Audience)], locale: Locale) -> Option<String> {
    let actions: Vec<String> = asks
        .iter()
        .map(|(ask, _)| action_of(ask).text(locale))
        .collect();
    let sentence = phrase!(
        "The preset or the project asks to: %{actions}.",
        actions = actions.join(", ")
    );
    (!asks.is_empty()).then(|| sentence.text(locale))
}

fn summary_of(boundary: &RunBoundary, agent: Option<&Agent>, locale: Locale) -> String {
    let allowed = &boundary.allowed;
    let is_agents = agent.is_some_and(|agent| boundary.agent_holds_secrets(agent));
    let is_web_open =
        !(is_agents || boundary.holds_secrets()) || allowed.reachable.contains(&Reach::Web);
    let sentence: Phrase = match boundary
        .secret_files
        .first()
        .map(PathBuf::as_path)
        .map(file_name)
    {
        _ if is_web_open => {
            phrase!("Reads only this project and your tools. Reaches the public web.")
        }
        Some(file) => phrase!(
            "Reads only this project and your tools. Since `%{file}` holds secrets, it reaches only its model and your registries.",
            file
        ),
        None if is_agents => phrase!(
            "Reads only this project and your tools. Since the agent's settings hold secrets, it reaches only what they name and your registries."
        ),
        None => phrase!(
            "Reads only this project and your tools. Since you let secrets in, it reaches only its model and your registries."
        ),
    };
    let more: Vec<String> = allowed
        .entries()
        .iter()
        .filter(|one| one.what != "*")
        .map(|one| action_of(one).text(locale))
        .collect();
    if more.is_empty() {
        return sentence.text(locale);
    }
    phrase!(
        "%{usual} You also let it %{actions}.",
        actions = more.join(", ")
    )
    .with("usual", sentence)
    .text(locale)
}
