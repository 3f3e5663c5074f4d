//! The command line of an agent's own terminal interface, in a run's conversation.

use goalpost_agents::{Agent, Roster, family::FAMILIES};
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::boundary::Launcher;
use goalpost_support::{Result, text::path_text};

use crate::{keep::case::Case, run::Progress, store::parts};

pub fn terminal_interface(
    case: &Case,
    agent: &Agent,
    roster: &Roster,
    mut launcher: Launcher,
) -> Result<(Launcher, Vec<String>)> {
    let (record, id) = (&case.record, &case.record.id);
    let progress: Progress = case.storage.store.read(|tables| parts::load(tables, id))?;
    let no_takeover = |message| {
        Problem::conflict("takeover-impossible", message)
            .hint(phrase!("Work on it in a shell or in your editor instead."))
            .on_command_line(format!(
                "`goalpost runs shell {id}` or `goalpost runs open {id}`"
            ))
    };
    if record.plan.is_some() {
        return Err(no_takeover(phrase!(
            "A plan has no conversation of its own. Each of its tasks has one."
        )));
    }
    let is_confined = record.terms.backend().is_some();
    let conversation = progress
        .conversation
        .as_ref()
        .map(|known| known.id.0.as_str());
    let Some(mut words) =
        agent.terminal_command(conversation, record.agents.model.as_deref(), is_confined)
    else {
        let able = FAMILIES
            .iter()
            .filter(|family| family.resume_word.is_some())
            .map(|family| family.label);
        return Err(no_takeover(phrase!(
            "%{name} cannot take up a run's conversation in its terminal interface. These can: %{others}",
            name = agent.label(),
            others = able.collect::<Vec<_>>().join(", ")
        )));
    };
    words[0] = path_text(&roster.installed_program(agent)?);
    if let Some(conversation) = conversation {
        launcher = launcher.resuming(conversation);
    }
    let mut variables = agent.variables.clone();
    let confined = agent
        .family
        .confined_variables
        .iter()
        .filter(|_| is_confined);
    variables.extend(confined.map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
    Ok((launcher.with_more_variables(variables), words))
}
