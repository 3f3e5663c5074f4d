//! The page of a preset's form.

use goalpost_model::{
    form::{Field, Layout, Section},
    limits::Limits,
    preset::Preset,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    attempts::AttemptFields,
    checks::CheckFields,
    draft::{KeptDraft, run_in_address, schedule_in_address},
    fields::{AnyField, is_shown},
    later::LaterFields,
    list_preview::ListPreview,
    metric::MetricFields,
    proof::{ProofFields, WorkspaceField},
    requirements::provide_gate,
    side::SideColumn,
    state::{Basis, State},
};
use crate::{
    api,
    navigation::{self, Navigation},
    route::{about_address, run_address},
    widgets::{
        AfterLoading, Binding, ButtonStyle, Callout, Fold, LimitFields, LinkButton, Note,
        PageHeader, Tone, focus_on_arrival, presets::Diagnostics, show_loaded,
    },
};

#[component]
pub fn FormPage() -> impl IntoView {
    let preset = navigation::id_in_path();
    // The draft outlives the form, which is drawn anew when its package is saved.
    let kept = KeptDraft::of_address(&preset);
    let loaded = api::load(move || Some(api::preset(&preset).or_not_found()));
    let earlier_run = run_in_address();
    let request = api::load(move || earlier_run.as_deref().map(api::run_request));
    let edited = schedule_in_address();
    let schedule = api::load(move || edited.as_deref().map(api::schedule));
    let content = move || {
        if let Some(schedule) = schedule.get_untracked() {
            kept.fill_from_schedule(schedule);
        }
        if let Some(request) = request.get_untracked() {
            kept.fill_from_run(request);
        }
        show_loaded(loaded, move |preset| view! { <PresetPage preset kept /> })
    };
    view! {
        <AfterLoading until=vec![
            loaded.pending(),
            request.pending(),
            schedule.pending(),
        ]>{content()}</AfterLoading>
    }
}

#[component]
fn PresetPage(preset: Preset, kept: KeptDraft) -> impl IntoView {
    let summary = preset.summary.clone();
    let content = if summary.enabled {
        view! { <Form preset kept /> }.into_any()
    } else if summary.turned_off {
        view! {
            <Callout
                tone=Tone::Warning
                text=t!("This preset is turned off. Turn it on on the Presets page.")
            />
        }
        .into_any()
    } else {
        view! {
            <Callout
                tone=Tone::Bad
                text=t!("This preset is disabled until its package is corrected.")
            />
            <Diagnostics all=summary.diagnostics />
        }
        .into_any()
    };
    let about = about_address(&summary.id);
    view! {
        <PageHeader title=summary.name lead=summary.description>
            <LinkButton icon=lu::LuInfo label=t!("About") address=about kind=ButtonStyle::Quiet />
        </PageHeader>
        {content}
    }
}

#[component]
fn Form(preset: Preset, kept: KeptDraft) -> impl IntoView {
    let basis = Basis::load(preset, kept);
    let content = move || {
        let state = State::new(basis);
        let gate = provide_gate(state);
        view! {
            <AfterLoading until=vec![state.pending(), gate]>
                <Questions state />
            </AfterLoading>
        }
    };
    view! { <AfterLoading until=basis.pending()>{content()}</AfterLoading> }
}

#[component]
fn Questions(state: State) -> impl IntoView {
    let kept = state.kept;
    let sections = state.preset.read_value().form.sections.clone();
    let navigation = Navigation::get();
    state.starting.arm(move |runs, _| {
        kept.discard();
        navigation.go(&match &runs[..] {
            [run] => run_address(&run.id),
            _ => "/".to_owned(),
        });
    });
    focus_on_arrival();
    let limits = Binding::new(
        move || kept.draft.read().limits.clone(),
        move |typed| state.edit_draft(|draft| draft.limits = typed),
    );
    let usual_limits = move || Limits::default().with(state.defaults().limits);
    // No form element: Enter in a text field must not set an agent to work.
    view! {
        <div class="task-form">
            <div class="task-fields">
                {sections
                    .into_iter()
                    .map(|section| view! { <FormSection state section /> })
                    .collect_view()} <section class="form-section">
                    <MetricFields state />
                    <CheckFields state />
                    <WorkspaceField state />
                    <AttemptFields state />
                    <ProofFields state />
                    <LaterFold state />
                    <LimitFields typed=limits usual=usual_limits task=state.starting.task />
                </section>
            </div>
            <SideColumn state />
        </div>
    }
}

#[component]
fn LaterFold(state: State) -> impl IntoView {
    let was_opened = RwSignal::new(false);
    let errors = ["startAt", "after", "fallbacks"].map(|name| state.starting.error_of(name));
    let has_error = move || errors.iter().any(|error| !error.get().is_empty());
    view! {
        <div on:click=move |_| was_opened.set(true)>
            <Fold
                title=t!("Later and fallbacks")
                gist=Memo::new(move |_| state.gist_of_later())
                opens_when=has_error
            >
                <Show when=move || was_opened.get() || has_error()>
                    <LaterFields state />
                </Show>
            </Fold>
        </div>
    }
}

#[component]
fn FormSection(state: State, section: Section) -> impl IntoView {
    let layout = match section.layout {
        Layout::Stack => "stack",
        Layout::Split => "split",
        Layout::Sidebar => "sidebar",
    };
    let mut fields = section.fields;
    fields.retain(|field| is_shown(field, &state.preset.read_value().form));
    let main = state
        .preset
        .read_value()
        .form
        .main_text_field()
        .map(|field| field.name.clone());
    let draw = move |field: Field| {
        let text = (Some(&field.name) == main.as_ref()).then(|| state.text_of(&field.name));
        view! {
            <AnyField state field />
            {text.map(|text| view! { <ListPreview state text /> })}
        }
    };
    (!fields.is_empty()).then(|| {
        view! {
            <section class="form-section">
                {section.title.map(|title| view! { <h2>{title}</h2> })}
                <Note text=section.description.unwrap_or_default() />
                <div class="fields" data-layout=layout>
                    {fields.into_iter().map(draw).collect_view()}
                </div>
            </section>
        }
    })
}
