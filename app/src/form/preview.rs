//! The live preview: the prompt as rendered, or exactly as the chosen agent is sent it.

use goalpost_model::{limits::RequestedLimits, prompt::Rendered};
use leptos::prelude::*;

use super::state::State;
use crate::{
    api, browser,
    widgets::{Badge, Loading, Note, Segmented},
};

#[component]
pub fn Preview(state: State) -> impl IntoView {
    let submission = browser::settled(move || {
        // What is wrong has its error beside its field, and the preview does without it.
        let mut answers = state.answers.get();
        answers.project = state.project_path.get();
        answers.repositories.retain(|_| !answers.project.is_empty());
        answers.limits = RequestedLimits::default();
        serde_json::to_string(&answers).unwrap_or_default()
    });
    let rendered = api::load_later(move || Some(api::preview(submission.get())));
    let mode = RwSignal::new("prompt".to_owned());
    let variant = move || {
        rendered
            .get()
            .map(|rendered| view! { <Badge text=variant_of(rendered) /> })
    };
    let parts = move || {
        let parts = match rendered.result() {
            None => return view! { <Loading /> }.into_any(),
            Some(Err(error)) => return view! { <Note text=error.message /> }.into_any(),
            Some(Ok(rendered)) if mode.get() == "prompt" => vec![
                (t!("Prompt"), rendered.prompt),
                (t!("System prompt"), rendered.system),
            ],
            Some(Ok(rendered)) if rendered.delivery.is_empty() => {
                return view! { <Note text=t!("Choose an agent to see what it is sent.") /> }
                    .into_any();
            }
            Some(Ok(rendered)) => as_sent(rendered),
        };
        let filled = parts.into_iter().filter(|(_, text)| !text.is_empty());
        filled
            .map(|(title, text)| {
                view! {
                    <h3>{title}</h3>
                    <pre>{text}</pre>
                }
            })
            .collect_view()
            .into_any()
    };
    let options = vec![("prompt", t!("Rendered")), ("sent", t!("As sent"))];
    view! {
        <section class="preview" aria-labelledby="preview">
            <header>
                <h2 id="preview">{t!("Preview")}</h2>
                <Segmented group="preview-mode" name=t!("Preview") options value=mode />
            </header>
            {variant}
            <div class="preview-text" tabindex="0">
                {parts}
            </div>
        </section>
    }
}

fn variant_of(rendered: Rendered) -> String {
    match (rendered.variant, rendered.used_fallback) {
        (Some(variant), true) => t!("Variant: %{variant} (fallback)", variant),
        (Some(variant), false) => t!("Variant: %{variant}", variant),
        (None, _) => t!("Language: %{locale}", locale = rendered.locale),
    }
}

/// Each text with its title.
fn as_sent(rendered: Rendered) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    for (step, number) in rendered.delivery.into_iter().zip(1..) {
        parts.extend(step.system.map(|text| (t!("System prompt"), text)));
        for text in step.messages {
            parts.push((t!("Step %{number}: message", number), text));
        }
        parts.extend(step.goal.map(|text| (t!("The agent's own goal"), text)));
    }
    parts
}
