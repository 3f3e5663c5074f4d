//! One entry of the transcript.

use goalpost_model::{event::EventBody, run::Status};
use icondata_lu as lu;
use leptos::prelude::*;

use super::window::Entry;
use crate::widgets::{self, Tone, all, folded, icon, preformatted};

/// A tool's input that fits in its folded line is not shown again below.
const SHORT_LINE_BYTES: usize = 30;

pub fn draw(Entry { event, result }: Entry) -> AnyView {
    match &event.body {
        EventBody::Step { number, of, text } => {
            heading("step", t!("Step %{number} of %{of}: %{text}", number, of, text))
        }
        EventBody::Round { number } => heading("round", t!("Round %{number}", number)),
        EventBody::Message { .. } => {
            view! { <div class="entry message">{widgets::markdown(event.html.clone().unwrap_or_default())}</div> }
                .into_any()
        }
        EventBody::Prompt { text } => folded(lu::LuSend, t!("Prompt"), text, ().into_any(), preformatted(text)),
        EventBody::Thinking { text } => folded(lu::LuBrain, t!("Thinking"), text, ().into_any(), preformatted(text)),
        EventBody::Output { text } | EventBody::ToolResult { output: text, .. } => {
            folded(lu::LuText, t!("Output"), text, ().into_any(), preformatted(text))
        }
        EventBody::ToolCall { name, text, .. } => {
            let ending = result.clone();
            let failure = widgets::when(
                move || ending.read().as_ref().is_some_and(|(_, failed)| *failed),
                || widgets::badge(Tone::Bad, Some(lu::LuX), t!("Failed")),
            );
            let output = widgets::dynamic(move || {
                result
                    .read()
                    .as_ref()
                    .filter(|(output, _)| !output.is_empty())
                    .map(|(output, _)| preformatted(output))
                    .into_any()
            });
            let input = (text.len() > SHORT_LINE_BYTES || text.contains('\n')).then(|| preformatted(text));
            folded(lu::LuTerminal, name.clone(), text, failure, all([input.into_any(), output]))
        }
        EventBody::Check { command, output, passed, look, .. } => folded(
            if *passed { lu::LuShieldCheck } else { lu::LuShieldAlert },
            look.map_or_else(|| t!("Done when"), |look| look.title().text(crate::language::current())),
            command,
            widgets::status::check_badge(*look, *passed),
            preformatted(output),
        ),
        EventBody::Notice { text, warning: true } => remark(Tone::Warning, icon(lu::LuTriangleAlert), text),
        EventBody::Notice { text, .. } => remark(Tone::Neutral, icon(lu::LuInfo), text),
        EventBody::Status { status: Status::Queued | Status::Running, .. } | EventBody::Usage { .. } => ().into_any(),
        EventBody::Status { status, text } => remark(Tone::Neutral, widgets::status::badge(*status), text),
    }
}

fn heading(class: &'static str, text: String) -> AnyView {
    view! { <h3 class=class>{text}</h3> }.into_any()
}

fn remark(tone: Tone, mark: AnyView, text: &str) -> AnyView {
    view! { <p class="entry remark" data-tone=tone.name()>{mark}<span>{widgets::prose(text)}</span></p> }.into_any()
}
