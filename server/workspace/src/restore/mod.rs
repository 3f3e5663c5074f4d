//! Undo and redo: takes repositories from one snapshot to the other, touching only what differs
//! between the two.
//!
//! Nothing of the user's is touched until all is verified, nothing conflicts, and all that will be
//! overwritten is safe elsewhere. From then on each step is whole or not done, and what already is
//! as it should be needs no step. So an attempt that is killed is completed by repeating it.

mod drafts;
mod file_plan;
mod git_plan;
mod request;
mod rescue;
mod restoration;
mod spellings;
mod staging;
mod work_tree;

use goalpost_model::{Problem, phrase, scope::Access};
use goalpost_support::Result;

use self::restoration::Restoration;
pub use self::{
    request::{Direction, Restore},
    rescue::rescue_contested,
    work_tree::{overwrite_copy, remove_if_there, write_draft},
};
use crate::{
    snapshot::Tracked,
    store::{Snapshots, snapshot_damaged},
};

pub fn restore(
    repositories: &mut [Tracked],
    snapshots: &Snapshots,
    request: &Restore,
) -> Result<()> {
    let mut restorations = Vec::new();
    for tracked in repositories {
        if tracked.access == Access::Write && tracked.has_changed() {
            let shadow = snapshots.open(&tracked.folder)?;
            restorations.push(Restoration::plan(tracked, shadow, request.direction)?);
        }
    }

    let mut damaged = Vec::new();
    let mut conflicts = Vec::new();
    for restoration in &restorations {
        damaged.extend(restoration.damaged()?);
        conflicts.extend(restoration.conflicts(request.force));
    }
    if !damaged.is_empty() {
        return Err(snapshot_damaged(&damaged));
    }
    if !conflicts.is_empty() {
        let would_force_help = restorations
            .iter()
            .all(|restoration| restoration.conflicts(true).is_empty());
        return Err(undo_conflict(&conflicts, request, would_force_help));
    }

    for restoration in &mut restorations {
        restoration.save_what_will_go()?;
        restoration.rescue_edits(&request.rescue_folder)?;
        restoration.write_drafts()?;
    }
    tracing::info!(direction = ?request.direction, force = request.force, "restoring");
    for restoration in &restorations {
        restoration.carry_out()?;
    }
    Ok(())
}

fn undo_conflict(conflicts: &[String], request: &Restore, would_force_help: bool) -> Problem {
    if request.is_keep {
        let files = conflicts.join(", ");
        let message = phrase!(
            "Nothing was kept, because something of yours is in the way of: %{files}",
            files
        );
        return Problem::conflict("keep-conflict", message).hint(phrase!(
            "Move those changes out of the way, then try again."
        ));
    }
    let message = phrase!(
        "Nothing was restored, because these have changed since: %{files}",
        files = conflicts.join(", ")
    );
    let problem = Problem::conflict("undo-conflict", message);
    if !would_force_help {
        return problem.hint(phrase!(
            "Move those changes out of the way, then try again."
        ));
    }
    problem.at("force").hint(phrase!(
        "Move those changes out of the way, or go ahead anyway (--force). The opposite step brings your edits back."
    ))
}
