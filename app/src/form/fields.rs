//! Chooses a field's widget, and draws the simple ones.

use goalpost_model::{
    answers::read_flag,
    form::{Choice, Field, Widget},
    submission::Value,
};
use leptos::prelude::*;

use super::{
    commands,
    controls::{id_of, text},
    folders,
    state::State,
};
use crate::widgets::{self, all, toggled};

/// None for a field that leaves the user nothing to decide.
pub fn draw(state: State, field: &Field) -> Option<AnyView> {
    Some(match field.widget {
        Widget::Text => text(state, field).labelled(field.label.clone(), field.hint.as_deref()),
        Widget::TextArea => text(state, field)
            .multiline()
            .labelled(field.label.clone(), field.hint.as_deref()),
        Widget::Checkbox => checkbox(state, field),
        Widget::Choice if field.options.is_empty() => {
            text(state, field).labelled(field.label.clone(), field.hint.as_deref())
        }
        Widget::Choice => group(state, field, choices(state, field)),
        Widget::Commands => group(state, field, commands::picker(state, field)?),
        Widget::Project => folders::project(state, field),
        Widget::OutputVault => folders::output_vault(state, field),
        Widget::Repositories => group(state, field, folders::repositories(state, field)),
        Widget::ProjectReferences | Widget::ReferenceVaults => {
            group(state, field, folders::references(state, field))
        }
        Widget::Hidden => return None,
    })
}

fn group(state: State, field: &Field, controls: AnyView) -> AnyView {
    widgets::field(
        None,
        field.label.clone(),
        field.required,
        field.hint.as_deref(),
        state.error_of(&field.name),
        controls,
    )
}

/// An empty box is an answer too, so a required one has no mark.
fn checkbox(state: State, field: &Field) -> AnyView {
    let name = StoredValue::new(field.name.clone());
    let checked = widgets::flag(move || {
        state
            .items(&name.read_value())
            .first()
            .is_some_and(|text| read_flag(text) == Ok(true))
    });
    let control = widgets::checkbox(
        None,
        checked,
        move |on| state.set(&name.get_value(), Value::Flag(on)),
        field.label.clone().into_any(),
    );
    view! { <div class="field">{control}{widgets::field_error(state.error_of(&field.name))}{field.hint.as_deref().map(widgets::note)}</div> }.into_any()
}

fn choices(state: State, field: &Field) -> AnyView {
    let (name, multiple) = (StoredValue::new(field.name.clone()), field.multiple);
    let draw = |option: &Choice| {
        let value = StoredValue::new(option.value.clone());
        let checked = widgets::flag(move || {
            let chosen = state.items(&name.read_value());
            chosen.contains(&value.read_value())
                || chosen.is_empty() && value.read_value().is_empty()
        });
        let set = move |on| {
            let name = name.get_value();
            state.set(
                &name,
                Value::List(toggled(
                    untrack(|| state.items(&name)),
                    value.get_value(),
                    on,
                    multiple,
                )),
            );
        };
        widgets::checkbox(
            (!multiple).then(|| id_of(field)),
            checked,
            set,
            option.label.clone().into_any(),
        )
    };
    // A radio button cannot be unticked.
    let none = (!multiple && !field.required).then(|| Choice {
        value: String::new(),
        label: t!("None"),
    });
    view! { <div class="choices">{all(field.options.iter().chain(&none).map(draw))}</div> }
        .into_any()
}
