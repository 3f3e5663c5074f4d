//! The top of a run's page: how it stands, why, and what can be done with it.

use goalpost_model::{
    copy::{Review, Workspace, short_size},
    run::{Boundary, Run, dollars, short_duration},
    share::{address, segment},
};
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::{NavigateOptions, hooks::use_navigate};

use crate::{
    api::{self, Task},
    live::Live,
    widgets::{self, Button, Tone, all, run_list, status},
};

pub fn header(run: &Run) -> AnyView {
    let (id, task, navigate) = (
        StoredValue::new(run.id.clone()),
        Task::new(),
        use_navigate(),
    );
    let leave = Callback::new(move |()| navigate("/runs", NavigateOptions::default()));
    let delete = move || task.run(api::delete_run(&id.read_value()), move |_| leave.run(()));
    let is_confirming = RwSignal::new(false);
    let delete_button = Button::new(lu::LuTrash2, t!("Delete"))
        .quiet()
        .busy_with(task);
    let ending = if !run.status.is_final() {
        Button::new(lu::LuCircleStop, t!("Cancel"))
            .busy_with(task)
            .on_click(move || task.run(api::cancel_run(&id.read_value()), drop))
    } else if run.review == Some(Review::Pending) {
        delete_button
            .asking(t!("Delete, with its changes?"))
            .on_click(delete)
    } else if run.rescued_edits.is_empty() {
        delete_button.asking(t!("Really delete?")).on_click(delete)
    } else {
        delete_button.on_click(move || is_confirming.set(true))
    };
    let rescued_edits = run.rescued_edits.join("\n");
    let confirmation = move || {
        let warning = t!(
            "Undo overwrote edits of yours. They stay in these folders, but with the run gone, Goalpost will no longer point to them."
        );
        let button = Button::new(lu::LuTrash2, t!("Delete, and keep my edits")).on_click(delete);
        view! {
            <div class="section">
                {widgets::callout(Tone::Warning, &warning)}
                {widgets::preformatted(&rescued_edits)}
                {widgets::actions(button)}
            </div>
        }
        .into_any()
    };
    view! {
        <header class="page-header">
            <h1>{run.title.clone()}</h1>
            <div class="actions">{links(run)}{ending}</div>
        </header>
        {widgets::when(move || is_confirming.get(), confirmation)}
        {task.error_view()}
        {super::evidence::answer(run)}
        {outcome(run)}
        {all(run.warnings.iter().map(|warning| widgets::callout(Tone::Warning, warning)))}
    }
    .into_any()
}

fn links(run: &Run) -> AnyView {
    if status::has_lost_its_record(run) {
        return ().into_any();
    }
    let form = format!("/presets/{}", segment(&run.preset));
    let again = address(&form, [("from", run.id.as_str())]);
    view! {
        {widgets::link_button("button quiet", lu::LuRotateCw, t!("Run again"), again)}
        <a class="button quiet" href=api::run_path(&run.id, "/export") download>{widgets::icon(lu::LuDownload)}{t!("Export")}</a>
    }
    .into_any()
}

fn outcome(run: &Run) -> AnyView {
    let now = Live::get().now;
    let resumes = run.waiting_until.map(|until| {
        // Only the browser knows the reader's time zone.
        let clock = RwSignal::new(String::new());
        Effect::new(move || clock.set(crate::browser::local_time(until)));
        let text = move || {
            t!(
                "It goes on at %{clock}, in %{time}.",
                clock = clock.get(),
                time = short_duration((until - now.get()).max(0).unsigned_abs())
                    .text(crate::language::current())
            )
        };
        view! { <p>{text}</p> }
    });
    let blocker = |id: &String| {
        widgets::link_button("chip", lu::LuArrowRight, id.clone(), run_list::address(id))
    };
    let reason = run
        .reason
        .clone()
        .unwrap_or_else(|| t!("The agent is at work. You can close this page."));
    view! {
        <div class="outcome" role="status" data-tone=status::tone(run.status).name() data-status=run.status.name()>
            {status::badge(run.status)}
            <div>
                <p class="reason">{widgets::prose(&reason)}</p>
                {resumes}
                {run.hint.as_deref().map(widgets::note)}
                {(!run.waits_for.is_empty()).then(|| view! { <div class="chips">{all(run.waits_for.iter().map(blocker))}</div> })}
                {run.detail.as_deref().map(widgets::preformatted)}
            </div>
        </div>
    }
    .into_any()
}

pub fn facts(run: &Run) -> AnyView {
    if status::has_lost_its_record(run) {
        return widgets::facts(vec![
            (t!("Agent"), run.agent.clone().into_any()),
            (t!("Preset"), run.preset.clone().into_any()),
        ]);
    }
    let text = |text: String| Some(text.into_any());
    let tokens = format!("{} / {}", run.usage.input_tokens, run.usage.output_tokens);
    let boundary = match run.boundary {
        Boundary::Enforced => {
            widgets::badge(Tone::Neutral, Some(lu::LuShieldCheck), t!("Enforced"))
        }
        Boundary::Advisory => {
            widgets::badge(Tone::Warning, Some(lu::LuShieldAlert), t!("Advisory"))
        }
    };
    let workspace = match (run.workspace, run.copy_bytes) {
        (Workspace::InPlace, _) => t!("In place"),
        (Workspace::Copy, None) => t!("Private copy"),
        (Workspace::Copy, Some(bytes)) => format!("{} · {}", t!("Private copy"), short_size(bytes)),
    };
    let facts = [
        (t!("Agent"), text(run.agent.clone())),
        (t!("Preset"), text(run.preset.clone())),
        (t!("Started"), Some(status::ago(run.created_at))),
        (t!("Time"), Some(status::elapsed(run))),
        (
            t!("Rounds"),
            text(format!("{} / {}", run.rounds, run.limits.max_rounds)),
        ),
        (
            t!("Tokens in / out"),
            text(tokens).filter(|_| run.usage.input_tokens > 0),
        ),
        (t!("Cost"), run.usage.cost_usd.map(dollars).and_then(text)),
        (t!("Workspace"), text(workspace)),
        (t!("Boundary"), Some(boundary)),
        (t!("Done when"), code_list(run.all_checks())),
        (t!("Protected files"), code_list(run.protect.iter())),
        (t!("Reviewer"), run.reviewer.clone().and_then(text)),
        (t!("Project"), Some(widgets::code(&run.project))),
    ];
    widgets::facts(
        facts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect(),
    )
}

/// None if there are no texts.
fn code_list<'a>(texts: impl Iterator<Item = &'a String>) -> Option<AnyView> {
    let parts: Vec<AnyView> = texts.map(|text| widgets::code(text)).collect();
    (!parts.is_empty()).then(|| view! { <div class="chips">{all(parts)}</div> }.into_any())
}
