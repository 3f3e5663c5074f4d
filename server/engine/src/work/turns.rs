//! Puts a request into the words of one agent.

use goalpost_agents::{
    delivery::{self, Briefing, Takeover, Turn, WORK_WAS_UNDONE, project_was_synced},
    protocol::Protocol,
};
use goalpost_model::run::path_in_project;

use crate::run::{Next, Progress, Record, Step, Wording};

const MOST_FILES_NAMED: usize = 100;

/// The turn that begins a step. Only the first step has a `wording`.
pub fn beginning(
    step: &Step,
    wording: Option<&Wording>,
    protocol: Protocol,
    agent_has_skill: bool,
) -> Turn {
    let rendered = delivery::Step {
        prelude: &step.prelude,
        is_goal: step.is_goal,
        skill: step.skill.clone(),
        agent_has_skill,
        body: wording.map_or("", |wording| &wording.user),
        system: wording.map_or("", |wording| &wording.system),
    };
    let mut turn = delivery::deliver(protocol, rendered);
    if turn.text.is_empty() && step.command.is_some() {
        turn.text = format!("Now: {}", step.label);
    }
    turn
}

/// What to send now. `beginnings` has a turn for each step.
pub fn next(beginnings: &[Turn], progress: &Progress, record: &Record) -> Turn {
    let beginning = &beginnings[progress.step];
    let is_goal = beginning.is_goal();
    let mut messages: Vec<&str> = progress.open_messages.iter().map(String::as_str).collect();
    if progress.was_undone {
        messages.insert(0, WORK_WAS_UNDONE);
    }
    let sync = progress.untold_sync.as_deref().map(project_was_synced);
    if let Some(sync) = &sync {
        messages.insert(0, sync);
    }
    let put_back = delivery::work_was_put_back(&progress.untold_put_back);
    messages.extend(put_back.as_deref());
    let refusals = delivery::after_refusals(&progress.untold_refusals);
    messages.extend(refusals.as_deref());
    let metric = record.outcome.metric.as_ref();
    let put_back = &progress.search.put_back;
    let benchmark =
        format!("These files do the measuring, so your changes to them were put back: {put_back}");
    messages.extend((!put_back.is_empty()).then_some(benchmark.as_str()));
    let mut turn = match &progress.next {
        Next::Improve { news } => {
            delivery::after_measuring(&metric.cloned().unwrap_or_default(), news, is_goal)
        }
        Next::BeginStep => beginning.clone(),
        Next::FixCheck { command, output } => Turn::after_failed_check(command, output, is_goal),
        Next::RestoreJudge {
            files,
            command,
            output,
            ignored,
        } if files == ignored => delivery::after_ignored_sources(files, command, output, is_goal),
        Next::RestoreJudge {
            files,
            command,
            output,
            ..
        } => delivery::after_changed_judge(files, command, output, is_goal),
        Next::MendOldFailures { command, output } => {
            delivery::after_old_failures(command, output, is_goal)
        }
        Next::ClearDoubts { doubts } => delivery::after_doubts(doubts, is_goal),
        Next::SatisfyReviewer { missing } => delivery::after_refusal(missing, is_goal),
        Next::CarryOn if progress.open_messages.is_empty() => Turn::carry_on(is_goal),
        // The user's own words say how to carry on.
        Next::CarryOn => Turn {
            hosted: is_goal,
            ..Turn::default()
        },
    };
    if progress.is_taken_over {
        let request = std::mem::replace(&mut turn, beginning.clone());
        turn = turn.with_message(&work_so_far(progress, record));
        if !matches!(progress.next, Next::BeginStep | Next::CarryOn) {
            turn = turn.with_message(&request.text);
        }
    }
    let before = record
        .outcome
        .evidence
        .as_ref()
        .and_then(|evidence| evidence.looks.first());
    let baseline = progress.baseline.iter().flatten();
    let briefing = Briefing {
        before,
        failing: baseline.flat_map(|check| check.report.failing()).collect(),
        allows_old_failures: record.terms.allows_old_failures,
        protect: &record.terms.protect,
    };
    let briefing = briefing.text();
    let on_number = metric.map(delivery::briefing_on_number);
    if !progress.is_briefed {
        messages.push(&briefing);
        messages.extend(on_number.as_deref());
        messages.extend(record.terms.backend().map(|_| delivery::BOUNDARY_BRIEFING));
    }
    for message in messages {
        turn = turn.with_message(message);
    }
    turn
}

/// Empty if the earlier agent did nothing.
fn work_so_far(progress: &Progress, record: &Record) -> String {
    if record.outcome.changed_files.is_empty()
        && progress.actions.is_empty()
        && progress.replies.is_empty()
    {
        return String::new();
    }
    let files = record.outcome.changed_files.iter().take(MOST_FILES_NAMED);
    let changed_files: Vec<String> = files
        .map(|file| path_in_project(&file.repository, &file.path))
        .collect();
    let is_told_anyway = matches!(
        progress.next,
        Next::FixCheck { .. } | Next::MendOldFailures { .. }
    );
    let failed_check = progress.failed_check.as_ref().filter(|_| !is_told_anyway);
    let takeover = Takeover {
        changed_files: &changed_files,
        actions: &progress.actions,
        failed_check: failed_check.map(|check| (check.command.as_str(), check.output.as_str())),
    };
    takeover.text()
}

/// The same turn, for an agent that knows nothing of the earlier ones.
pub fn with_recap(turn: &Turn, beginnings: &[Turn], progress: &Progress) -> Turn {
    let messages = progress.answered_messages.iter();
    let follow_ups: Vec<Turn> = messages
        .map(|message| Turn::default().with_message(message))
        .collect();
    let asked: Vec<&Turn> = beginnings[..=progress.step]
        .iter()
        .chain(&follow_ups)
        .collect();
    turn.with_recap(&asked, &progress.replies)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record() -> Record {
        Record::new("run".into())
    }

    fn goal_for(protocol: Protocol) -> Vec<Turn> {
        let step = Step {
            prelude: "/goal make tea".into(),
            is_goal: true,
            ..Step::default()
        };
        vec![beginning(&step, None, protocol, false)]
    }

    #[test]
    fn one_plan_gives_each_agent_its_own_dialect() {
        let native = next(&goal_for(Protocol::Claude), &Progress::default(), &record());
        let hosted = next(&goal_for(Protocol::Plain), &Progress::default(), &record());
        assert_eq!(native.goal.as_deref(), Some("Achieve this: make tea"));
        assert!(!native.hosted);
        assert_eq!(hosted.goal, None);
        assert!(hosted.hosted);
    }

    #[test]
    fn a_follow_up_is_sent_until_it_is_answered_and_then_only_recalled() {
        let beginnings = goal_for(Protocol::Plain);
        let mut progress = Progress::default();
        progress.close_round("Boiled.");
        progress.follow_up(&"With milk".into());
        progress.was_undone = true;

        let turn = next(&beginnings, &progress, &record());
        assert_eq!(turn.text, format!("{WORK_WAS_UNDONE}\n\nWith milk"));
        assert!(turn.hosted);

        progress.close_round("Poured.");
        let turn = next(&beginnings, &progress, &record());
        assert_eq!(turn, Turn::carry_on(true));
        let recap = with_recap(&turn, &beginnings, &progress).text;
        for earlier in ["make tea", "With milk", "Boiled.", "Poured."] {
            assert!(recap.contains(earlier), "{recap}");
        }
    }
}
