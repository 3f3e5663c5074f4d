//! Whether the work is merged unseen, how strictly it is judged, who reviews it, and which files it must leave alone.

use goalpost_model::{copy::Workspace, evidence::Proof};
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{
    Binding, Checkbox, Field, FieldError, Fold, InputKind, Note, Select, TextField,
};

#[component]
pub fn WorkspaceField(state: State) -> impl IntoView {
    let is_reviewed = Memo::new(move |_| state.workspace() == Workspace::Copy);
    let set = move |wants_review| {
        let workspace = if wants_review {
            Workspace::Copy
        } else {
            Workspace::InPlace
        };
        state.edit(|answers| answers.workspace = Some(workspace));
    };
    let meaning = move || {
        let text = if is_reviewed.get() {
            t!("Your files stay as they are until you keep the result, so you can go on working.")
        } else {
            t!(
                "The run works in a private copy, and its changes are merged into your files when it ends."
            )
        };
        view! { <Note text /> }
    };
    view! {
        <div class="field">
            <Checkbox checked=Binding::new(
                move || is_reviewed.get(),
                set,
            )>{t!("Review the changes first")}</Checkbox>
            {meaning}
            <FieldError error=state.starting.error_of("workspace") />
        </div>
    }
}

#[component]
pub fn ProofFields(state: State) -> impl IntoView {
    let is_strict = Binding::new(
        move || state.proof() == Proof::Strict,
        move |is_on| {
            state.edit(|answers| {
                answers.proof = Some(if is_on { Proof::Strict } else { Proof::Basic });
                answers.allow_old_failures = answers.allow_old_failures.filter(|_| is_on);
            });
        },
    );
    let allows_old_failures = Binding::new(
        move || {
            let chosen = state.answers.get().allow_old_failures;
            is_strict.get() && chosen.unwrap_or_else(|| state.defaults().allow_old_failures)
        },
        move |is_on| state.edit(|answers| answers.allow_old_failures = Some(is_on)),
    );
    let reviewer = Binding::new(
        move || {
            state
                .answers
                .get()
                .reviewer
                .or_else(|| state.defaults().reviewer)
                .unwrap_or_default()
        },
        move |name| state.edit(|answers| answers.reviewer = Some(name)),
    );
    let protected = Binding::new(
        move || {
            state
                .answers
                .get()
                .protect
                .unwrap_or_else(|| state.defaults().protect)
                .join(",")
        },
        move |typed: String| state.edit(|answers| answers.protect = Some(globs_in(&typed))),
    );
    let gist = Memo::new(move |_| {
        let proof = if is_strict.get() {
            t!("Strict")
        } else {
            t!("Basic")
        };
        let old_failures = allows_old_failures.get().then(|| t!("Allow old failures"));
        let mut parts = vec![
            proof,
            old_failures.unwrap_or_default(),
            reviewer.get(),
            protected.get(),
        ];
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
    });
    let errors = ["proof", "reviewer", "protect"].map(|name| state.starting.error_of(name));
    let [proof_error, reviewer_error, protect_error] = errors;
    let has_error = move || errors.iter().any(|error| !error.get().is_empty());
    view! {
        <Fold title=t!("Proof and review") gist opens_when=has_error>
            <div class="fields">
                <div class="field">
                    <Checkbox checked=is_strict>{t!("Strict proof")}</Checkbox>
                    <Note text=t!(
                        "The checks also run before the work and with the original tests, so weakening a test proves nothing."
                    ) />
                    <FieldError error=proof_error />
                </div>
                <div class="field" hidden=move || !is_strict.get()>
                    <Checkbox checked=allows_old_failures>{t!("Allow old failures")}</Checkbox>
                    <Note text=t!("Tests that failed before the work do not count.") />
                </div>
                <ReviewerField state reviewer error=reviewer_error />
                <TextField
                    id="protect"
                    label=t!("Protected files")
                    text=protected
                    kind=InputKind::Code
                    hint=t!("The agent can read them, but not change them.")
                    placeholder="migrations/**, *.lock"
                    error=protect_error
                />
            </div>
        </Fold>
    }
}

/// A comma within braces belongs to its pattern.
fn globs_in(typed: &str) -> Vec<String> {
    let mut is_in_braces = false;
    let separates = |character| {
        is_in_braces = character == '{' || (is_in_braces && character != '}');
        character == ',' && !is_in_braces
    };
    typed.split(separates).map(str::to_owned).collect()
}

#[component]
fn ReviewerField(state: State, reviewer: Binding<String>, error: Memo<String>) -> impl IntoView {
    let options = move || {
        let mut options = vec![(String::new(), t!("None"))];
        for agent in state.agents.get().unwrap_or_default() {
            if agent.path.is_some() || agent.name == reviewer.get() {
                options.push((agent.name, agent.label));
            }
        }
        options
    };
    let hint =
        t!("A second agent reads the work and must approve it. It can judge what no command can.");
    view! {
        <Field control="reviewer" label=t!("Reviewer") hint error>
            <Select id="reviewer" options value=reviewer />
        </Field>
    }
}
