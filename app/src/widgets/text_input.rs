//! Boxes for text.

use leptos::{ev::SubmitEvent, prelude::*, wasm_bindgen::JsCast};
use web_sys::HtmlInputElement;

use super::{Binding, Field};
use crate::{browser, navigation::Navigation};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum InputKind {
    #[default]
    Words,
    Search,
    Code,
    Paragraphs,
    /// Code that may run over several lines.
    Script,
}

/// A box without a visible label.
#[component]
pub fn TextInput(
    #[prop(into)] id: String,
    #[prop(into)] text: Binding<String>,
    #[prop(optional)] kind: InputKind,
    /// What is read out for it, unless it stands in a `Field`.
    #[prop(optional)]
    name: Option<String>,
    #[prop(optional, into)] placeholder: Signal<String>,
    #[prop(optional, into)] error: Signal<String>,
    #[prop(optional)] is_required: bool,
    #[prop(optional)] has_autofocus: bool,
    #[prop(optional, into)] suggestions: Option<Signal<Vec<String>>>,
) -> impl IntoView {
    let own_id = id.clone();
    // Set only where it differs, so that the caret and a composition under way are left alone.
    Effect::new(move || {
        let text = text.get();
        // A text area's value is read and set in the same way.
        let control = document()
            .get_element_by_id(&own_id)
            .map(JsCast::unchecked_into::<HtmlInputElement>);
        if let Some(control) = control.filter(|control| control.value() != text) {
            control.set_value(&text);
        }
    });
    let first = text.get_untracked();
    let list_id = suggestions.map(|_| format!("{id}-suggestions"));
    let is_code = matches!(kind, InputKind::Code | InputKind::Script);
    let shared = view! {
        <{..}
            class=if is_code { "input mono" } else { "input" }
            placeholder=placeholder
            aria-describedby=name.is_none().then(|| format!("{id}-notes"))
            aria-label=name
            aria-required=is_required.then_some("true")
            aria-invalid=Memo::new(move |_| (!error.get().is_empty()).then_some("true"))
            spellcheck=is_code.then_some("false")
            autofocus=has_autofocus
            id=id
            on:input=move |event| text.set(event_target_value(&event))
        />
    };
    if matches!(kind, InputKind::Paragraphs | InputKind::Script) {
        // Leptos writes a text area's content unescaped, and the parser drops a first line break.
        let padding = if first.starts_with('\n') { "\n" } else { "" };
        let content = format!("{padding}{}", html_escape::encode_text(&first));
        let rows = Memo::new(move |_| text.get().split('\n').count().to_string());
        return view! { <textarea {..shared} rows=rows inner_html=content></textarea> }.into_any();
    }
    let input_type = if kind == InputKind::Search {
        "search"
    } else {
        "text"
    };
    view! {
        <input type=input_type value=first list=list_id.clone() autocomplete="off" {..shared} />
        {list_id.zip(suggestions).map(|(id, values)| view! { <Suggestions id values /> })}
    }
    .into_any()
}

#[component]
fn Suggestions(id: String, values: Signal<Vec<String>>) -> impl IntoView {
    let option = |value| view! { <option value=value></option> };
    view! { <datalist id=id>{move || values.get().into_iter().map(option).collect_view()}</datalist> }
}

/// A box with its label, hint and error.
#[component]
pub fn TextField(
    #[prop(into)] id: String,
    #[prop(into)] label: String,
    #[prop(into)] text: Binding<String>,
    #[prop(optional)] kind: InputKind,
    #[prop(optional)] hint: String,
    #[prop(optional, into)] placeholder: Signal<String>,
    #[prop(optional, into)] error: Signal<String>,
    #[prop(optional)] is_required: bool,
    #[prop(optional)] has_autofocus: bool,
) -> impl IntoView {
    view! {
        <Field control=id.clone() label is_required hint error>
            <TextInput id text kind placeholder error is_required has_autofocus />
        </Field>
    }
}

/// A box and its buttons on one line. Enter submits it.
#[component]
pub fn InlineForm(#[prop(into)] on_submit: Callback<()>, children: Children) -> impl IntoView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit.run(());
    };
    view! {
        <form class="inline-form" on:submit=submit>
            {children()}
        </form>
    }
}

/// A browser heeds `autofocus` only when it loads a document. This does so for a page reached by a link.
pub fn focus_on_arrival() {
    let navigation = Navigation::get();
    Effect::new(move || {
        if !navigation.has_returned() && browser::find("main:focus").is_some() {
            let _ = browser::find("main [autofocus]").map(|control| control.focus());
        }
    });
}
