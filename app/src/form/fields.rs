//! Chooses a field's widget, and draws the simple ones.

use goalpost_model::{
    answers::read_flag,
    form::{Choice, Field as Declared, Form, Widget},
    submission::Value,
};
use leptos::prelude::*;

use super::{
    commands::CommandPicker,
    folders::{ProjectField, VaultField, id_of},
    references::{References, Repositories},
    state::State,
};
use crate::widgets::{
    AttachButton, Binding, Checkbox, DropZone, Field, FieldError, InputKind, Note, PendingFiles,
    TextField, toggled,
};

/// False for a field that leaves the user nothing to decide or to know.
pub fn is_shown(field: &Declared, form: &Form) -> bool {
    match field.widget {
        Widget::Hidden => false,
        Widget::Commands => {
            form.commands.len() > 1 || form.commands.iter().any(|command| command.skill.is_some())
        }
        _ => true,
    }
}

#[component]
pub fn AnyField(state: State, field: Declared) -> impl IntoView {
    let (label, is_required) = (field.label.clone(), field.required);
    let hint = field.hint.clone().unwrap_or_default();
    let error = state.starting.error_of(&field.name);
    let controls = match field.widget {
        Widget::Choice if !field.options.is_empty() => view! { <Choices state field /> }.into_any(),
        Widget::Commands => view! { <CommandPicker state field /> }.into_any(),
        Widget::Repositories => view! { <Repositories state field /> }.into_any(),
        Widget::ProjectReferences | Widget::ReferenceVaults => {
            view! { <References state field /> }.into_any()
        }
        Widget::Checkbox => return view! { <Flag state field /> }.into_any(),
        Widget::Project => return view! { <ProjectField state field /> }.into_any(),
        Widget::OutputVault => return view! { <VaultField state field /> }.into_any(),
        Widget::Text | Widget::TextArea | Widget::Choice | Widget::Hidden => {
            return view! { <Words state field /> }.into_any();
        }
    };
    view! {
        <Field label is_required hint error>
            {controls}
        </Field>
    }
    .into_any()
}

/// The form's main text has the focus at first, and takes the attachments.
#[component]
fn Words(state: State, field: Declared) -> impl IntoView {
    let is_main = state.preset.read_value().form.main_text_field() == Some(&field);
    let kind = if field.widget == Widget::TextArea {
        InputKind::Paragraphs
    } else {
        InputKind::Words
    };
    let (id, text, error) = (
        id_of(&field),
        state.text_of(&field.name),
        state.starting.error_of(&field.name),
    );
    let words = view! {
        <TextField
            id
            label=field.label
            text
            kind
            hint=field.hint.unwrap_or_default()
            placeholder=field.placeholder.unwrap_or_default()
            error
            is_required=field.required
            has_autofocus=is_main
        />
    };
    if !is_main {
        return words.into_any();
    }
    let uploads = state.starting.uploads;
    view! {
        <DropZone uploads class="field main-text">
            {words}
            <AttachButton uploads />
            <PendingFiles uploads />
            <FieldError error=state.starting.error_of("attachments") />
        </DropZone>
    }
    .into_any()
}

/// An empty box is an answer too, so a required one has no mark.
#[component]
fn Flag(state: State, field: Declared) -> impl IntoView {
    let error = state.starting.error_of(&field.name);
    let name = StoredValue::new(field.name);
    let checked = Binding::new(
        move || {
            state
                .items(&name.read_value())
                .first()
                .is_some_and(|text| read_flag(text) == Ok(true))
        },
        move |is_on| state.set(&name.get_value(), Value::Flag(is_on)),
    );
    view! {
        <div class="field">
            <Checkbox checked>{field.label}</Checkbox>
            <FieldError error />
            <Note text=field.hint.unwrap_or_default() />
        </div>
    }
}

#[component]
fn Choices(state: State, field: Declared) -> impl IntoView {
    let multiple = field.multiple;
    let group = (!multiple).then(|| id_of(&field));
    let name = StoredValue::new(field.name);
    let chosen = move || state.items(&name.read_value());
    let draw = |option: Choice| {
        let value = StoredValue::new(option.value);
        let checked = Binding::new(
            move || {
                chosen().contains(&value.read_value())
                    || chosen().is_empty() && value.read_value().is_empty()
            },
            move |is_on| {
                let items = toggled(untrack(chosen), value.get_value(), is_on, multiple);
                state.set(&name.get_value(), Value::List(items));
            },
        );
        view! {
            <Checkbox checked group=group.clone()>
                {option.label}
            </Checkbox>
        }
    };
    // A radio button cannot be unticked.
    let none = (!multiple && !field.required).then(|| Choice {
        value: String::new(),
        label: t!("None"),
    });
    view! {
        <div class="choices">{field.options.into_iter().chain(none).map(draw).collect_view()}</div>
    }
}
