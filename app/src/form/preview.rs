//! The live preview: the prompt as rendered, or exactly as the chosen agent is sent it.

use goalpost_model::{prompt::Rendered, submission::Submission};
use leptos::prelude::*;

use super::state::State;
use crate::{
    api, browser,
    widgets::{self, Tone, all},
};

pub fn preview(state: State) -> AnyView {
    let submission = browser::settled(widgets::text_of(move || {
        // A project that does not exist has its error beside its field, and the preview does without it.
        let (answers, project) = (state.answers.get(), state.project_path.get());
        let repositories = if project.is_empty() {
            Vec::new()
        } else {
            answers.repositories.clone()
        };
        serde_json::to_string(&Submission {
            project,
            repositories,
            limits: goalpost_model::limits::RequestedLimits::default(),
            ..answers
        })
        .unwrap_or_default()
    }));
    let (rendered, mode) = (
        api::load_later(move || Some(api::preview(submission.get()))),
        RwSignal::new("prompt".to_owned()),
    );
    let variant = widgets::dynamic(move || {
        let name = |rendered: Rendered| match (rendered.variant, rendered.used_fallback) {
            (Some(variant), true) => t!("Variant: %{variant} (fallback)", variant),
            (Some(variant), false) => t!("Variant: %{variant}", variant),
            (None, _) => t!("Language: %{locale}", locale = rendered.locale),
        };
        rendered
            .get()
            .map(|rendered| widgets::badge(Tone::Neutral, None, name(rendered)))
            .into_any()
    });
    let parts = widgets::dynamic(move || match rendered.result() {
        None => widgets::loading(),
        Some(Err(error)) => widgets::note(&error.message),
        Some(Ok(rendered)) if mode.get() == "sent" => as_sent(&rendered),
        Some(Ok(rendered)) => all([
            part(t!("Prompt"), &rendered.prompt),
            part(t!("System prompt"), &rendered.system),
        ]),
    });
    let modes = vec![("prompt", t!("Rendered")), ("sent", t!("As sent"))];
    view! {
        <section class="preview" aria-labelledby="preview">
            <header>
                <h2 id="preview">{t!("Preview")}</h2>
                {widgets::segmented("preview-mode", t!("Preview"), modes, mode.into(), move |chosen| mode.set(chosen.to_owned()))}
            </header>
            {variant}
            <div class="preview-text" tabindex="0">{parts}</div>
        </section>
    }
    .into_any()
}

fn part(title: String, text: &str) -> AnyView {
    (!text.is_empty())
        .then(|| view! { <h3>{title}</h3><pre>{text.to_owned()}</pre> })
        .into_any()
}

fn as_sent(rendered: &Rendered) -> AnyView {
    let steps = rendered
        .delivery
        .iter()
        .zip(1..)
        .flat_map(|(step, number)| {
            let system = step
                .system
                .iter()
                .map(|text| part(t!("System prompt"), text));
            let messages = step
                .messages
                .iter()
                .map(move |text| part(t!("Step %{number}: message", number), text));
            system.chain(messages).chain(
                step.goal
                    .iter()
                    .map(|text| part(t!("The agent's own goal"), text)),
            )
        });
    if rendered.delivery.is_empty() {
        widgets::note(&t!("Choose an agent to see what it is sent."))
    } else {
        all(steps)
    }
}
