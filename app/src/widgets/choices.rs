//! Check boxes, radio buttons and lists to choose from.

use leptos::prelude::*;

use super::Binding;

/// With a `group`, it is one of that group's radio buttons.
#[component]
pub fn Checkbox(
    #[prop(into)] checked: Binding<bool>,
    #[prop(optional_no_strip)] group: Option<String>,
    children: Children,
) -> impl IntoView {
    let kind = if group.is_some() { "radio" } else { "checkbox" };
    view! {
        <label class="choice">
            <input
                type=kind
                name=group
                checked=checked.get_untracked()
                prop:checked=Memo::new(move |_| checked.get())
                on:change=move |event| checked.set(event_target_checked(&event))
            />
            <span>{children()}</span>
        </label>
    }
}

/// A few exclusive options side by side, each a value and its label.
#[component]
pub fn Segmented(
    #[prop(into)] group: String,
    name: String,
    options: Vec<(&'static str, String)>,
    #[prop(into)] value: Binding<String>,
) -> impl IntoView {
    let draw = |(option, label): (&'static str, String)| {
        let checked = Binding::new(
            move || value.get() == option,
            move |_| value.set(option.to_owned()),
        );
        view! {
            <Checkbox checked group=Some(group.clone())>
                {label}
            </Checkbox>
        }
    };
    view! {
        <div class="segmented" role="radiogroup" aria-label=name>
            {options.into_iter().map(draw).collect_view()}
        </div>
    }
}

/// Each option is a value and its label.
#[component]
pub fn Select(
    id: &'static str,
    /// What is read out for it, unless it stands in a `Field`.
    #[prop(optional)]
    name: Option<String>,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Binding<String>,
) -> impl IntoView {
    let draw = move |(option, label): (String, String)| {
        let own = option.clone();
        let is_chosen = Memo::new(move |_| value.get() == own);
        view! {
            <option value=option selected=is_chosen.get_untracked() prop:selected=is_chosen>
                {label}
            </option>
        }
    };
    let options = Memo::new(move |_| options.get());
    view! {
        <select
            id=id
            class="input"
            aria-label=name
            on:change=move |event| value.set(event_target_value(&event))
        >
            {move || options.get().into_iter().map(draw).collect_view()}
        </select>
    }
}

/// The chosen items after one was ticked or unticked.
pub fn toggled(mut items: Vec<String>, item: String, on: bool, multiple: bool) -> Vec<String> {
    items.retain(|other| multiple && *other != item);
    items.extend((on && !item.is_empty()).then_some(item));
    items
}
