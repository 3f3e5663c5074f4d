//! One entry of the transcript.

use goalpost_model::{
    event::EventBody,
    message::{Arrival, Attachment},
    run::Status,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::window::{Entry, ToolEnding};
use crate::{
    language::translate,
    widgets::{
        AttachedFiles, Badge, FoldedLine, Icon, Markdown, Note, Output, Prose, Symbol, Tone,
        status::{CheckBadge, Standing, StatusBadge},
    },
};

/// A tool's input that fits in its folded line is not shown again below.
const SHORT_LINE_BYTES: usize = 30;

#[component]
pub fn EntryView(run: String, entry: Entry) -> impl IntoView {
    match entry.event.body.clone() {
        EventBody::Step { number, of, text } => {
            view! { <h3 class="step">{t!("Step %{number} of %{of}: %{text}", number, of, text)}</h3> }.into_any()
        }
        EventBody::Round { number } => view! { <h3 class="round">{t!("Round %{number}", number)}</h3> }.into_any(),
        EventBody::Message { .. } => {
            let html = entry.event.html.clone().unwrap_or_default();
            view! {
                <div class="entry message">
                    <Markdown html />
                </div>
            }.into_any()
        }
        EventBody::User { text, attachments, arrival } => view! { <UserMessage run text attachments arrival /> }.into_any(),
        EventBody::Prompt { text } => view! { <FoldedText symbol=lu::LuSend title=t!("Prompt") text /> }.into_any(),
        EventBody::Thinking { text } => view! { <FoldedText symbol=lu::LuBrain title=t!("Thinking") text /> }.into_any(),
        EventBody::Output { text } | EventBody::ToolResult { output: text, .. } => {
            view! { <FoldedText symbol=lu::LuText title=t!("Output") text /> }.into_any()
        }
        EventBody::ToolCall { name, text, .. } => view! { <ToolCall name input=text ending=entry.ending /> }.into_any(),
        EventBody::Check { command, output, passed, look, .. } => {
            let symbol = if passed { lu::LuShieldCheck } else { lu::LuShieldAlert };
            let title = look.map_or_else(|| t!("Done when"), |look| translate(&look.title()));
            let marks = view! { <CheckBadge look passed /> }.into_any();
            view! {
                <FoldedLine symbol title gist=command marks>
                    <Output text=output />
                </FoldedLine>
            }.into_any()
        }
        EventBody::Notice { text, warning: true } => {
            view! {
                <Remark tone=Tone::Warning text>
                    <Icon symbol=lu::LuTriangleAlert />
                </Remark>
            }.into_any()
        }
        EventBody::Notice { text, .. } => view! {
            <Remark text>
                <Icon symbol=lu::LuInfo />
            </Remark>
        }.into_any(),
        EventBody::Status { status: Status::Queued | Status::Running, .. } | EventBody::Usage { .. } | EventBody::Changed { .. } => ().into_any(),
        EventBody::Status { status, text } => {
            view! {
                <Remark text>
                    <StatusBadge standing=Standing::of_status(status) />
                </Remark>
            }.into_any()
        }
    }
}

#[component]
fn FoldedText(symbol: Symbol, title: String, text: String) -> impl IntoView {
    view! {
        <FoldedLine symbol title gist=text.clone()>
            <Output text />
        </FoldedLine>
    }
}

/// Goalpost's own word, after a mark.
#[component]
fn Remark(#[prop(optional)] tone: Tone, text: String, children: Children) -> impl IntoView {
    view! {
        <p class="entry remark" data-tone=tone.name()>
            {children()}
            <span>
                <Prose text />
            </span>
        </p>
    }
}

#[component]
fn UserMessage(
    run: String,
    text: String,
    attachments: Vec<Attachment>,
    arrival: Option<Arrival>,
) -> impl IntoView {
    let sender = match arrival {
        None => t!("You"),
        Some(Arrival::MidTurn) => t!("You, in mid-turn"),
        Some(Arrival::NextRound) => t!("You, for the next round"),
    };
    view! {
        <div class="entry own-message">
            <Note text=sender />
            <p class="typed">{text}</p>
            <AttachedFiles run files=attachments />
        </div>
    }
}

#[component]
fn ToolCall(name: String, input: String, ending: ArcRwSignal<Option<ToolEnding>>) -> impl IntoView {
    let own = ending.clone();
    let marks = move || {
        let ToolEnding {
            failed, exit_code, ..
        } = own.get()?;
        let text = exit_code.map(|code| t!("Exit %{code}", code));
        if failed || exit_code.is_some_and(|code| code != 0) {
            let text = text.unwrap_or_else(|| t!("Failed"));
            return Some(view! { <Badge tone=Tone::Bad icon=lu::LuX text /> }.into_any());
        }
        // Without a status nothing is claimed: Gemini reports a failed command as completed.
        text.map(|text| view! { <Note text /> }.into_any())
    };
    let output = move || {
        ending
            .get()
            .map(|ending| view! { <Output text=ending.output /> })
    };
    let is_long = input.len() > SHORT_LINE_BYTES || input.contains('\n');
    view! {
        <FoldedLine symbol=lu::LuTerminal title=name gist=input.clone() marks=marks.into_any()>
            {is_long.then(|| view! { <Output text=input /> })}
            {output}
        </FoldedLine>
    }
}
