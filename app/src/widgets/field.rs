//! A control's label, hint and error.

use leptos::prelude::*;

use super::{Note, Prose};

/// Without the id of a `control`, it holds a group of them.
#[component]
pub fn Field(
    #[prop(optional, into)] control: String,
    #[prop(into)] label: String,
    #[prop(optional)] is_required: bool,
    #[prop(optional)] hint: String,
    #[prop(optional, into)] error: Signal<String>,
    children: Children,
) -> impl IntoView {
    let mark = is_required.then(|| {
        view! {
            <span class="required" aria-hidden="true">
                "*"
            </span>
        }
    });
    let notes_id = (!control.is_empty()).then(|| format!("{control}-notes"));
    let notes = view! {
        <div id=notes_id>
            <FieldError error />
            <Note text=hint />
        </div>
    };
    if control.is_empty() {
        return view! {
            <fieldset class="field">
                <legend class="label">{label}{mark}</legend>
                {children()}
                {notes}
            </fieldset>
        }
        .into_any();
    }
    view! {
        <div class="field">
            <div class="label">
                <label for=control>{label}</label>
                {mark}
            </div>
            {children()}
            {notes}
        </div>
    }
    .into_any()
}

#[component]
pub fn FieldError(#[prop(into)] error: Signal<String>) -> impl IntoView {
    let error = Memo::new(move |_| error.get());
    move || {
        let text = error.get();
        (!text.is_empty()).then(|| {
            view! {
                <p class="field-error" role="alert">
                    <Prose text />
                </p>
            }
        })
    }
}
