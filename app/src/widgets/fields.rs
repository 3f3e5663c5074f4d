//! Inputs and their labels.

use std::sync::Arc;

use leptos::{html, prelude::*};

use super::layout::{all, dynamic, flag, note, prose, when};

type Setter<T> = Arc<dyn Fn(T) + Send + Sync>;

/// A control with its label, hint and error. Without `control_id`, it holds a group of controls.
pub fn field(
    control_id: Option<&str>,
    label: String,
    required: bool,
    hint: Option<&str>,
    error: Signal<String>,
    control: AnyView,
) -> AnyView {
    let mark = required.then(|| view! { <span class="required" aria-hidden="true">"*"</span> });
    let error = field_error(error);
    let below =
        view! { <div id=control_id.map(|id| format!("{id}-notes"))>{error}{hint.map(note)}</div> }
            .into_any();
    match control_id {
        Some(id) => view! { <div class="field"><div class="label"><label for=id.to_owned()>{label}</label>{mark}</div>{control}{below}</div> }.into_any(),
        None => view! { <fieldset class="field"><legend class="label">{label}{mark}</legend>{control}{below}</fieldset> }.into_any(),
    }
}

pub fn field_error(error: Signal<String>) -> AnyView {
    let draw = move || {
        view! { <p class="field-error" role="alert">{dynamic(move || prose(&error.get()))}</p> }
            .into_any()
    };
    when(move || !error.read().is_empty(), draw)
}

/// An input or text area.
#[derive(Clone)]
pub struct Text {
    pub id: String,
    pub value: Signal<String>,
    set: Setter<String>,
    placeholder: Option<String>,
    /// Its name, where it has no visible label.
    name: Option<String>,
    error: Signal<String>,
    kind: &'static str,
    class: &'static str,
    list: Option<String>,
    required: bool,
}

impl Text {
    pub fn new(
        id: &str,
        value: Signal<String>,
        set: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        Self::erased(id, value, Arc::new(set))
    }

    fn erased(id: &str, value: Signal<String>, set: Setter<String>) -> Self {
        Self {
            id: id.to_owned(),
            value,
            set,
            placeholder: None,
            name: None,
            error: String::new().into(),
            kind: "text",
            class: "input",
            list: None,
            required: false,
        }
    }

    pub fn bound(id: &str, value: RwSignal<String>) -> Self {
        Self::new(id, value.into(), move |text| value.set(text))
    }

    pub fn placeholder(self, placeholder: impl Into<Option<String>>) -> Self {
        Self {
            placeholder: placeholder.into(),
            ..self
        }
    }

    pub fn error(self, error: Signal<String>) -> Self {
        Self { error, ..self }
    }

    pub fn required(self, required: bool) -> Self {
        Self { required, ..self }
    }

    pub fn multiline(self) -> Self {
        Self {
            kind: "area",
            ..self
        }
    }

    /// `list` is the id of a `datalist`. The example is shown unless there is a placeholder.
    pub fn completed_from(mut self, list: &str, example: &str) -> Self {
        self.list = Some(list.to_owned());
        self.placeholder.get_or_insert_with(|| example.to_owned());
        self
    }

    pub fn monospace(self) -> Self {
        Self {
            class: "input mono",
            ..self
        }
    }

    pub fn search(self, name: String) -> AnyView {
        Self {
            kind: "search",
            placeholder: Some(name.clone()),
            ..self
        }
        .named(name)
    }

    /// Without a visible label.
    pub fn named(self, name: String) -> AnyView {
        Self {
            name: Some(name),
            ..self
        }
        .control()
    }

    pub fn labelled(self, label: String, hint: Option<&str>) -> AnyView {
        field(
            Some(&self.id.clone()),
            label,
            self.required,
            hint,
            self.error,
            self.control(),
        )
    }

    pub fn control(self) -> AnyView {
        let Self {
            id,
            value,
            set,
            placeholder,
            name,
            error,
            kind,
            class,
            list,
            required,
        } = self;
        let (input, area) = (
            NodeRef::<html::Input>::new(),
            NodeRef::<html::Textarea>::new(),
        );
        // Set only where it differs, so that the caret and a composition under way are left alone.
        Effect::new(move || {
            let text = value.get();
            input
                .get()
                .filter(|input| input.value() != text)
                .inspect(|input| input.set_value(&text));
            area.get()
                .filter(|area| area.value() != text)
                .inspect(|area| area.set_value(&text));
        });
        let (first, notes) = (
            value.get_untracked(),
            name.is_none().then(|| format!("{id}-notes")),
        );
        let shared = view! {
            <{..}
                id=id
                class=class
                placeholder=placeholder
                aria-label=name
                aria-describedby=notes
                aria-required=required.then_some("true")
                aria-invalid=move || (!error.read().is_empty()).then_some("true")
                spellcheck=(class != "input").then_some("false")
                on:input=move |event| set(event_target_value(&event))
            />
        };
        if kind == "area" {
            // Leptos writes a text area's content unescaped, and the parser drops a first line break.
            let content = format!(
                "{}{}",
                if first.starts_with('\n') { "\n" } else { "" },
                html_escape::encode_text(&first)
            );
            view! { <textarea {..shared} node_ref=area rows="5" inner_html=content></textarea> }
                .into_any()
        } else {
            view! { <input node_ref=input type=kind value=first list=list autocomplete="off" {..shared} /> }.into_any()
        }
    }
}

/// With a `group`, it is one of that group's radio buttons.
pub fn checkbox(
    group: Option<String>,
    checked: Signal<bool>,
    set: impl Fn(bool) + Send + Sync + 'static,
    label: AnyView,
) -> AnyView {
    fn erased(
        group: Option<String>,
        checked: Signal<bool>,
        set: Setter<bool>,
        label: AnyView,
    ) -> AnyView {
        let kind = if group.is_some() { "radio" } else { "checkbox" };
        view! {
            <label class="choice">
                <input type=kind name=group checked=checked.get_untracked() prop:checked=checked on:change=move |event| set(event_target_checked(&event)) />
                <span>{label}</span>
            </label>
        }
        .into_any()
    }
    erased(group, checked, Arc::new(set), label)
}

/// A few exclusive options side by side, each a value and its label.
pub fn segmented(
    group: &str,
    name: String,
    options: Vec<(&'static str, String)>,
    value: Signal<String>,
    set: impl Fn(&'static str) + Copy + Send + Sync + 'static,
) -> AnyView {
    let option = |(option, label): (&'static str, String)| {
        checkbox(
            Some(group.to_owned()),
            flag(move || value.get() == option),
            move |_| set(option),
            label.into_any(),
        )
    };
    view! { <div class="segmented" role="radiogroup" aria-label=name>{all(options.into_iter().map(option))}</div> }
        .into_any()
}

/// `name` is for a list without a visible label.
pub fn select(
    id: &str,
    name: Option<String>,
    options: Vec<(String, String)>,
    value: Signal<String>,
    set: impl Fn(String) + Send + Sync + 'static,
) -> AnyView {
    fn erased(
        id: &str,
        name: Option<String>,
        options: Vec<(String, String)>,
        value: Signal<String>,
        set: Setter<String>,
    ) -> AnyView {
        let option = |(option, label): (String, String)| {
            let own = option.clone();
            let is_chosen = flag(move || value.get() == own);
            view! { <option value=option selected=is_chosen.get_untracked() prop:selected=is_chosen>{label}</option> }
                .into_any()
        };
        view! {
            <select id=id.to_owned() class="input" aria-label=name on:change=move |event| set(event_target_value(&event))>
                {all(options.into_iter().map(option))}
            </select>
        }
        .into_any()
    }
    erased(id, name, options, value, Arc::new(set))
}

/// The chosen items after one was ticked or unticked.
pub fn toggled(mut items: Vec<String>, item: String, on: bool, multiple: bool) -> Vec<String> {
    items.retain(|other| multiple && *other != item);
    items.extend((on && !item.is_empty()).then_some(item));
    items
}
