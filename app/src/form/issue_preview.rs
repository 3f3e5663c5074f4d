//! Shows the issues whose addresses stand in the goal, as the agent would get them.

use goalpost_model::{
    ApiError,
    forge::{Issue, IssueQuery, issues_in},
};
use leptos::prelude::*;

use super::state::State;
use crate::{
    api, browser,
    live::{Live, Topic},
    widgets::{Binding, Fold, Loading, Note, Refusal},
};

#[component]
pub fn IssuePreview(state: State, text: Binding<String>) -> impl IntoView {
    let (starting, draft, live) = (state.starting, state.kept.draft, Live::get());
    let question_about = move |text: &str| IssueQuery {
        project: state.project_path.get(),
        issues: issues_in(text).0,
    };
    let present = Memo::new(move |_| question_about(&text.get()));
    let settled = browser::settled(move || text.get());
    let asked = Memo::new(move |_| question_about(&settled.get()));
    let latest = RwSignal::new(None::<(IssueQuery, Result<Vec<Issue>, ApiError>)>);
    Effect::new(move || {
        let question = asked.get();
        // The user may sign in, in a terminal.
        live.track(Topic::Machine);
        let is_known = latest
            .with_untracked(|latest| matches!(latest, Some((read, Ok(_))) if *read == question));
        if question.issues.is_empty() || is_known {
            return;
        }
        api::read_issues(&question).then(move |answer| {
            if asked.try_get_untracked().as_ref() == Some(&question) {
                // Nothing starts before the user has seen what it would be.
                starting.uploads.is_awaited.set(false);
                latest.set(Some((question, answer)));
            }
        });
    });
    let answer = Memo::new(move |_| {
        latest
            .get()
            .filter(|(read, _)| *read == *present.read())
            .map(|(_, answer)| answer)
    });
    Effect::new(move || {
        let addresses = present.get().issues;
        starting
            .is_reading_issues
            .set(!addresses.is_empty() && answer.read().is_none());
        // The server then refuses those that cannot be read, and does not take their addresses for the goal.
        let issues = answer
            .get()
            .and_then(Result::ok)
            .unwrap_or_else(|| addresses.into_iter().map(Issue::named).collect());
        if draft.read_untracked().answers.issues != issues {
            draft.update(|draft| draft.answers.issues = issues);
        }
    });

    move || {
        let content = match answer.get() {
            _ if present.read().issues.is_empty() => return None,
            None => view! { <Loading /> }.into_any(),
            Some(Err(error)) => view! { <Refusal error /> }.into_any(),
            Some(Ok(issues)) => view! { <Issues issues /> }.into_any(),
        };
        Some(view! { <div class="list-preview issues">{content}</div> })
    }
}

#[component]
fn Issues(issues: Vec<Issue>) -> impl IntoView {
    let is_alone = issues.len() == 1;
    let meaning = if is_alone {
        t!(
            "The agent gets this issue, and the run's pull request closes it. Anybody may have written its text, so read it first."
        )
    } else {
        t!(
            "Each issue gets a run of its own, whose pull request closes it. Anybody may have written their text, so read it first."
        )
    };
    let draw = |issue: Issue| {
        let gist = format!("#{}", issue.url.rsplit('/').next().unwrap_or_default());
        view! {
            <Fold title=issue.title gist opens_when=is_alone>
                <p class="typed" tabindex="0">
                    {issue.text}
                </p>
            </Fold>
        }
    };
    view! {
        {issues.into_iter().map(draw).collect_view()}
        <Note text=meaning />
    }
}
