//! Has a run that was kept on a branch go on from that branch, as it is now.

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use goalpost_workspace::{Changes, Tips, mark_on_branch};

use super::occasion::Occasion;
use crate::{
    copies::branch_tips::BranchTips,
    forge,
    run::{Decision, KeptBy, Progress, Record, Remark},
    store::{Store, StoreResult, Tables, events, events::NewEvent, parts},
};

pub struct FromBranch {
    tips: Tips,
    remark: Option<Remark>,
}

/// None for a run that goes on from its copy, or from the project.
pub fn find(
    store: &Store,
    record: &Record,
    wants_project: bool,
    occasion: Occasion,
) -> Result<Option<FromBranch>> {
    let Some(branch) = record.decision.branch().filter(|_| !wants_project) else {
        return Ok(None);
    };
    let is_from_branch = match &record.decision {
        Decision::Branch(_) | Decision::OnBranch(_) => true,
        Decision::Files(files) if branch.is_runs_own() && !branch.is_behind => {
            files.by == KeptBy::User || occasion.is_review()
        }
        _ => false,
    };
    if !is_from_branch && occasion.is_review() {
        let message = phrase!("This run has later work that its pull request lacks.");
        return Err(Problem::conflict("review-pending", message)
            .hint(phrase!("Keep it as a pull request first.")));
    }
    if !is_from_branch {
        return Ok(None);
    }
    if let Some(url) = branch.pull_request_url().filter(|_| !occasion.is_review()) {
        forge::ensure_open(url)?;
    }
    let changes: Changes = store.read(|tables| parts::load(tables, &record.id))?;
    let tips = BranchTips::find(&changes, branch, !occasion.is_unattended())?;
    let is_rewritten = tips.0.iter().any(|tip| tip.is_rewritten);
    Ok(Some(FromBranch {
        tips: tips.commits(),
        remark: is_rewritten.then(|| Remark::BranchRewritten {
            name: branch.name.clone(),
        }),
    }))
}

/// Notes what a branch has of the run's work, wherever the run goes on from. The caller stores the progress.
pub fn prepare(
    tables: &Tables,
    record: &Record,
    progress: &mut Progress,
    from: Option<&FromBranch>,
) -> StoreResult<()> {
    let decision = &record.decision;
    if !decision.is_open() && decision.branch().is_some_and(|branch| !branch.is_behind) {
        let mut changes: Changes = parts::load(tables, &record.id)?;
        mark_on_branch(&mut changes);
        parts::save(tables, &record.id, &changes)?;
    }
    progress.branch_tips = from.map(|from| from.tips.clone()).unwrap_or_default();
    progress.wants_sync |= from.is_some();
    let news = from
        .and_then(|from| from.remark.clone())
        .map(NewEvent::notice);
    events::append(tables, &record.id, news.as_slice())
}
