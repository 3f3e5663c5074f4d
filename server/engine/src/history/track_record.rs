//! How each agent has done in each project.

use std::collections::{BTreeMap, HashMap};

use goalpost_model::{attempts::TrackRecord, evidence::Level, plan::Stage, run::Status};
use goalpost_proof::number::median;

use crate::run::Record;

/// By project, and there the most used agent first.
pub fn of(ended: &[Record]) -> Vec<TrackRecord> {
    let by_id: HashMap<_, _> = ended.iter().map(|run| (&run.id, run)).collect();
    let mut groups: BTreeMap<(&String, &String), Vec<&Record>> = BTreeMap::new();
    // A run that the user ended, or that never reached its agent, says nothing of that.
    let tells = |run: &&Record| {
        !run.is_parent()
            && !run.subject.drafts_plan
            && !run.agents.all.is_empty()
            && !matches!(run.status(), Status::Cancelled | Status::Interrupted)
    };
    for run in ended.iter().filter(tells) {
        groups
            .entry((&run.subject.project, &run.agents.current))
            .or_default()
            .push(run);
    }
    let parent_of = |run: &Record| by_id.get(run.parent()?).copied();
    let contest_of = |run: &Record| {
        parent_of(run)
            .filter(|set| set.agents.all.len() > 1)?
            .attempt_set
            .as_ref()
    };
    let is_kept = |run: &Record| run.decision.has_been_kept() && !run.decision.is_undone();
    let mut records = Vec::new();
    for ((project, agent), runs) in groups {
        let count = |fits: &dyn Fn(&Record) -> bool| {
            u32::try_from(runs.iter().filter(|run| fits(run)).count()).unwrap_or(u32::MAX)
        };
        // After a takeover, time and cost are partly another's.
        let alone = || runs.iter().filter(|run| run.agents.all.len() == 1);
        let mut times: Vec<u64> = alone().map(|run| run.outcome.elapsed_ms).collect();
        times.sort_unstable();
        let costs: Vec<f64> = alone()
            .filter_map(|run| run.outcome.usage.cost_usd)
            .collect();
        records.push(TrackRecord {
            project: project.clone(),
            agent: agent.clone(),
            runs: count(&|_| true),
            proven: count(&|run| {
                run.status() == Status::Verified
                    && run
                        .evidence()
                        .is_some_and(|evidence| evidence.level == Level::Proven)
            }),
            kept: count(&|run| {
                is_kept(run)
                    || (run.stage() == Some(Stage::Merged) && parent_of(run).is_some_and(is_kept))
            }),
            attempts: count(&|run| contest_of(run).is_some()),
            won: count(&|run| contest_of(run).is_some_and(|set| set.winner() == Some(&run.id))),
            median_ms: times.get(times.len() / 2).copied(),
            median_cost_usd: (!costs.is_empty()).then(|| median(&costs)),
        });
    }
    records.sort_by(|one, other| {
        one.project
            .cmp(&other.project)
            .then(other.runs.cmp(&one.runs))
    });
    records
}
