//! The short way to a run: a goal, and what was chosen last time.

use goalpost_model::{
    copy::Workspace,
    draft::Draft,
    folder::distinct_name,
    form::{Field, Widget},
    limit_text::Limit,
    preset::Preset,
    run::Run,
    submission::{Submission, Value},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::command_search::{CommandList, CommandSearch};
use crate::{
    browser,
    form::{
        AgentList, AgentTrouble, Basis, CheckFields, KeptDraft, LaterFields, ListPreview,
        ModelFields, ProjectField, State, Warnings,
    },
    navigation::Navigation,
    route::run_address,
    widgets::{
        AfterLoading, AttachButton, Button, ButtonStyle, DropZone, FieldError, InputKind,
        LinkButton, PendingFiles, Symbol, TaskError, TextInput, focus_on_arrival,
    },
};

/// What can be opened under the goal.
#[derive(Clone, Copy, PartialEq)]
enum Panel {
    Project,
    Checks,
    Model,
    Later,
}

#[component]
pub fn Composer(preset: Preset, field: Field, kept: KeptDraft) -> impl IntoView {
    let basis = Basis::load(preset, kept);
    let content = move || {
        let state = State::new(basis);
        view! {
            <AfterLoading until=vec![state.pending()]>
                <GoalBox state field />
            </AfterLoading>
        }
    };
    view! { <AfterLoading until=basis.pending()>{content()}</AfterLoading> }
}

#[component]
fn GoalBox(state: State, field: Field) -> impl IntoView {
    let (starting, kept) = (state.starting, state.kept);
    let goal = state.text_of(&field.name);
    let name = StoredValue::new(field.name);
    let last_started = RwSignal::new(Vec::new());
    let panel = RwSignal::new(None);
    let navigation = Navigation::get();
    starting.arm(move |runs, sent| {
        kept.draft
            .update(|draft| ready_for_the_next(draft, &name.read_value(), sent, &runs[0]));
        if runs[0].drafts_plan {
            return navigation.go(&run_address(&runs[0].id));
        }
        last_started.set(runs);
        panel.set(None);
        browser::focus_soon("#goal");
    });
    focus_on_arrival();
    let search = CommandSearch::new(state, goal);
    let receipt = move || match &last_started.get()[..] {
        [] => ().into_any(),
        [run] => view! {
            {t!("Started:")}
            " "
            <a href=run_address(&run.id)>{run.title.clone()}</a>
        }
        .into_any(),
        runs => t!("Runs started: %{count}", count = runs.len()).into_any(),
    };
    view! {
        <section class="composer-area" aria-label=t!("New run")>
            <DropZone uploads=starting.uploads class="composer">
                <div on:keydown=move |event| search.obey(&event)>
                    <TextInput
                        id="goal"
                        name=field.label
                        text=goal
                        kind=InputKind::Paragraphs
                        placeholder=t!(
                            "What should be true when you are back? Type / for a command."
                        )
                        error=starting.error_of(&name.read_value())
                        has_autofocus=true
                    />
                </div>
                <CommandList search />
                <ListPreview state text=goal suggests=true />
                <PendingFiles uploads=starting.uploads />
                <Toolbar state panel goal_name=name.get_value() />
                <OpenPanel state panel />
            </DropZone>
            <Faults state panel />
            // With none at all, or with a fault in the settings, the top of the page says so already.
            <Show when=move || {
                state
                    .agents
                    .get()
                    .is_some_and(|agents| agents.iter().any(|agent| agent.path.is_some()))
            }>
                <AgentTrouble state />
            </Show>
            <Warnings state />
            <p class="note receipt" role="status">
                {receipt}
            </p>
        </section>
    }
}

/// The settings stay for the next goal, and so does what was typed while this one was being started.
fn ready_for_the_next(draft: &mut Draft, goal_name: &str, sent: &Submission, run: &Run) {
    let goal_in = |answers: &Submission| {
        answers
            .values
            .get(goal_name)
            .map(Value::text)
            .unwrap_or_default()
    };
    let present = goal_in(&draft.answers);
    let next = present.strip_prefix(&goal_in(sent)).unwrap_or(&present);
    draft.answers.start_at = None;
    draft.answers.after = None;
    draft.answers.keep = None;
    draft.answers.issues.clear();
    draft.place_choices();
    (draft.answers.split, draft.is_split_chosen) = (None, false);
    draft.answers.values.clear();
    draft
        .answers
        .values
        .insert(goal_name.to_owned(), Value::Text(next.to_owned()));
    draft
        .attachments
        .retain(|file| !sent.attachments.contains(&file.path));
    if draft.answers.project == sent.project {
        draft.answers.project.clone_from(&run.project);
        draft.is_project_typed = false;
    }
}

#[component]
fn Toolbar(state: State, panel: RwSignal<Option<Panel>>, goal_name: String) -> impl IntoView {
    let starting = state.starting;
    let project = Memo::new(move |_| match state.answers.read().project.trim() {
        "" => t!("Choose a project"),
        typed => distinct_name(
            typed.trim_end_matches('/'),
            &state.folders.get().unwrap_or_default(),
        ),
    });
    let checks = Memo::new(move |_| match &state.checks()[..] {
        [only] if only.trim().is_empty() => t!("No check"),
        [only] => only.clone(),
        several => t!("Checks: %{count}", count = several.len()),
    });
    let model = Memo::new(move |_| {
        let answers = state.answers.get();
        let chosen: Vec<String> = answers.model.into_iter().chain(answers.effort).collect();
        if chosen.is_empty() {
            t!("Model")
        } else {
            chosen.join(" · ")
        }
    });
    let options =
        Memo::new(
            move |_| match count_other_settings(&state.kept.draft.read(), &goal_name) {
                0 => t!("All options"),
                count => t!("Options set: %{count}", count),
            },
        );
    let later = Memo::new(move |_| match state.gist_of_later() {
        nothing if nothing.is_empty() => t!("Right away"),
        gist => gist,
    });
    let start = Memo::new(move |_| match state.workspace() {
        Workspace::InPlace => t!("Start and merge"),
        Workspace::Copy => starting.label().unwrap_or_else(|| t!("Start")),
    });
    view! {
        <div class="composer-tools">
            <PanelButton panel own=Panel::Project icon=lu::LuFolder label=project />
            <label for="agent" class="visually-hidden">
                {t!("Agent")}
            </label>
            <AgentList state />
            <PanelButton panel own=Panel::Model icon=lu::LuBrain label=model />
            <PanelButton panel own=Panel::Checks icon=lu::LuShieldCheck label=checks />
            <PanelButton panel own=Panel::Later icon=lu::LuClock label=later />
            <div class="actions" data-commands="">
                <AttachButton uploads=starting.uploads />
                {move || {
                    view! {
                        <LinkButton
                            icon=lu::LuSlidersHorizontal
                            label=options.get()
                            address=state.kept.address()
                            kind=ButtonStyle::Quiet
                        />
                    }
                }}
                <Show when=move || state.answers.read().split.is_none()>
                    <Button
                        icon=lu::LuListTree
                        label=t!("Plan it first")
                        kind=ButtonStyle::Quiet
                        on_click=move || starting.draft_plan()
                    />
                </Show>
                <Button
                    icon=lu::LuPlay
                    label=start
                    kind=ButtonStyle::Primary
                    is_busy=move || starting.is_busy()
                    on_click=move || starting.start()
                />
            </div>
        </div>
    }
}

/// Those that were made in the whole form, which shares the draft, and that the composer does not show.
fn count_other_settings(draft: &Draft, goal_name: &str) -> usize {
    let answers = &draft.answers;
    let is_filled = |value: &Value| !matches!(value.text().as_str(), "" | "false");
    let values = answers
        .values
        .iter()
        .filter(|(name, value)| *name != goal_name && is_filled(value));
    let limits = Limit::ALL
        .into_iter()
        .filter(|limit| !draft.limits[*limit as usize].is_empty());
    let choices = [
        answers.workspace.is_some(),
        answers.proof.is_some(),
        answers.allow_old_failures.is_some(),
        answers.reviewer.is_some(),
        answers.protect.is_some(),
        answers.minimize.is_some() || answers.maximize.is_some() || answers.target.is_some(),
        !answers.contenders.is_empty() || answers.attempts.is_some(),
    ];
    values.count()
        + limits.count()
        + answers.repositories.len()
        + choices.into_iter().filter(|is_made| *is_made).count()
}

#[component]
fn PanelButton(
    panel: RwSignal<Option<Panel>>,
    own: Panel,
    icon: Symbol,
    label: Memo<String>,
) -> impl IntoView {
    let is_expanded = Memo::new(move |_| panel.get() == Some(own));
    let toggle = move || {
        panel.set((!is_expanded.get_untracked()).then_some(own));
        browser::focus_soon(".composer-panel :is(input, textarea)");
    };
    view! { <Button icon label kind=ButtonStyle::Chip is_expanded on_click=toggle /> }
}

#[component]
fn OpenPanel(state: State, panel: RwSignal<Option<Panel>>) -> impl IntoView {
    let project_field = move || {
        state
            .preset
            .read_value()
            .form
            .field_with(Widget::Project)
            .cloned()
    };
    let errors = state.starting.errors;
    Effect::new(move || {
        let lacks_project =
            project_field().is_some_and(|field| errors.read().contains_key(&field.name));
        if lacks_project && panel.get_untracked() != Some(Panel::Project) {
            panel.set(Some(Panel::Project));
        }
    });
    move || {
        let content = match panel.get()? {
            Panel::Project => view! { <ProjectField state field=project_field()? /> }.into_any(),
            Panel::Checks => view! { <CheckFields state /> }.into_any(),
            Panel::Later => view! { <LaterFields state /> }.into_any(),
            Panel::Model => view! { <ModelFields state is_wanted=true /> }.into_any(),
        };
        Some(view! { <div class="composer-panel">{content}</div> })
    }
}

/// All that keeps the run from starting, since most of the form's fields are not here to say it.
#[component]
fn Faults(state: State, panel: RwSignal<Option<Panel>>) -> impl IntoView {
    let starting = state.starting;
    let faults = Memo::new(move |_| {
        let form = &state.preset.read_value().form;
        let shown = form
            .field_with(Widget::Project)
            .filter(|_| panel.get() == Some(Panel::Project));
        let refusal = starting.task.error.get().map(|error| error.message);
        let mut errors = starting.errors.get();
        errors.retain(|name, fault| {
            shown.is_none_or(|field| field.name != *name) && refusal.as_ref() != Some(fault)
        });
        errors.into_values().collect::<Vec<_>>().join(" ")
    });
    view! {
        <TaskError task=starting.task />
        <FieldError error=faults />
    }
}
