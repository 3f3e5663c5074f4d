//! What the widgets of all kinds of field share.

use goalpost_model::{form::Field, share::segment, submission::Value};
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{self, Text};

pub fn id_of(field: &Field) -> String {
    format!("field-{}", segment(&field.name))
}

pub fn text(state: State, field: &Field) -> Text {
    let name = StoredValue::new(field.name.clone());
    let value = widgets::text_of(move || state.items(&name.read_value()).join("\n"));
    let text = Text::new(&id_of(field), value, move |text| {
        state.set(&name.get_value(), Value::Text(text));
    });
    text.placeholder(field.placeholder.clone())
        .required(field.required)
        .error(state.error_of(&field.name))
}
