//! Lets the user into a run's workspace. What they change in a copy becomes part of the run's changes.

use goalpost_model::copy::Workspace;
use goalpost_sandbox::Exit;
use goalpost_support::{Result, RunId};
use goalpost_workspace::open_copy;

use super::case::{Case, Tools};
use crate::{
    copying,
    run::Remark,
    scheduler::Scheduler,
    store::{parts, runs},
    tracking,
};

pub struct ShellEnding {
    pub exit: Exit,
    pub has_changed_copy: bool,
}

pub fn enter(
    tools: &Tools,
    scheduler: &Scheduler,
    id: &RunId,
    words: &[String],
) -> Result<ShellEnding> {
    let storage = &tools.storage;
    let words = &with_marked_prompt(id, words);
    let case = Case::load(tools, id)?;
    if case.record.workspace == Workspace::InPlace {
        return Ok(ShellEnding {
            exit: case.launcher(None)?.run_attached(words)?,
            has_changed_copy: false,
        });
    }

    // The claim lasts, and refuses others at once. A hold would keep them waiting.
    let hold = scheduler.hold_to_decide(id, &[])?;
    let mut case = Case::load(tools, id)?;
    case.record.ensure_undecided()?;
    let copies = case.copies();
    let _claim = copies.claim()?;
    let snapshots = case.snapshots();
    let scope = &case.plan.scope;
    tracking::read_late_changes(storage, &mut case.record, &mut case.changes, scope)?;
    let order = copying::order(storage, scope, case.record.boundary);
    let copy = open_copy(&copies, None, &snapshots, &order, &mut case.changes)?;
    let launcher = case.launcher(Some(&copy))?;
    // If this process is killed, whoever comes next reads what was changed.
    case.changes.is_open = true;
    storage.store.write(|tables| {
        parts::save(tables, id, &case.changes)?;
        runs::update(tables, &case.record)
    })?;
    drop(hold);

    let exit = launcher.run_attached(words)?;

    let _hold = scheduler.hold_to_decide(id, &[])?;
    let mut later = Case::load(tools, id)?;
    tracking::read_late_changes(storage, &mut later.record, &mut later.changes, scope)?;
    let has_changed_copy = !later.changes.ends_like(&case.changes);
    if has_changed_copy {
        later.store(Remark::EditedByHand)?;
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
