//! Lets the user into a run's copy. What they change there becomes part of the run's changes.

use goalpost_agents::{Agent, family::GENERIC};

use goalpost_sandbox::Exit;
use goalpost_support::{Result, RunId};
use goalpost_workspace::open_copy;

use super::takeover;
use crate::{
    boundary::{Machine, Role},
    keep::case::Case,
    run::Remark,
    scheduler::Scheduler,
    store::storage::Storage,
};

pub struct ShellEnding {
    pub exit: Exit,
    pub has_changed_copy: bool,
}

#[derive(Clone, Copy)]
pub enum Visit<'a> {
    Command(&'a [String]),
    /// Its own terminal interface.
    Agent,
}

pub fn enter(
    storage: &Storage,
    machine: &Machine,
    scheduler: &Scheduler,
    id: &RunId,
    visit: Visit,
) -> Result<ShellEnding> {
    // The claim lasts, and refuses others at once. A hold would keep them waiting.
    let hold = scheduler.hold_to_decide(id, &[])?;
    let mut case = Case::load(storage, id)?;
    case.ensure_fit_to_edit()?;
    let (copies, snapshots) = (case.copies(), case.snapshots());
    let _claim = copies.claim()?;
    case.read_late_changes()?;
    let boundary = case.boundary(machine)?;
    boundary.note_in(&mut case.record.terms.access);
    let order = storage.copy_order(&case.request.scope, case.record.terms.mounts_copy());
    let copy = open_copy(&copies, None, &snapshots, &order, &mut case.changes)?;
    // With the agent's own files, so that its conversation can be taken up by hand.
    let roster = machine.config.clone()?.roster(&machine.environment);
    let agent = match (roster.agent(&case.record.agents.current), visit) {
        (Err(_), Visit::Command(_)) => Agent::of_family(&GENERIC),
        (found, _) => found?,
    };
    let role = Role::Agent {
        agent: &agent,
        protected: &[],
        shown: &[storage.home.attachments_of(id)],
        conversations: &storage.home.conversations_of(id),
    };
    let launcher = boundary
        .sandbox(role, &copy, &case.record.terms.access)?
        .launcher;
    let (launcher, words) = match visit {
        Visit::Command(words) => (launcher, with_marked_prompt(id, words)),
        Visit::Agent => takeover::terminal_interface(&case, &agent, &roster, launcher)?,
    };
    // If this process is killed, whoever comes next reads what was changed.
    case.changes.is_open = true;
    case.store(None)?;
    drop(hold);

    let exit = launcher.run_attached(&words)?;

    let _hold = scheduler.hold_to_decide(id, &[])?;
    let mut later = Case::load(storage, id)?;
    later.read_late_changes()?;
    let has_changed_copy = !later.changes.ends_like(&case.changes);
    if has_changed_copy {
        later.store(Some(Remark::EditedByHand))?;
    }
    Ok(ShellEnding {
        exit,
        has_changed_copy,
    })
}

/// The path is the project's own, so nothing else would show where one is. Only bash's prompt can be
/// changed from outside. Any other can show `GOALPOST_RUN`.
fn with_marked_prompt(id: &RunId, words: &[String]) -> Vec<String> {
    let mark = r#"[[ $PS1 == "(run "* ]] || PS1="(run $GOALPOST_RUN) $PS1""#;
    let script = r#"export GOALPOST_RUN=$1 PROMPT_COMMAND=$2; shift 2; exec "$@""#;
    let start = ["/bin/sh", "-c", script, "goalpost", id.as_str(), mark];
    start
        .into_iter()
        .map(str::to_owned)
        .chain(words.iter().cloned())
        .collect()
}
