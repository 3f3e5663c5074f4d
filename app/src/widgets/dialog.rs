//! Dialogs.

use icondata_lu as lu;
use leptos::{ev::MouseEvent, html, prelude::*};
use web_sys::Event;

use super::{Actions, Button, ButtonStyle, Symbol};
use crate::browser;

/// It is open for as long as it is drawn, and the page behind it is out of reach.
#[component]
pub fn Dialog(
    title: String,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let Some(dialog) = dialog.get() {
            let _ = dialog.show_modal();
            StoredValue::new_local(Opened(dialog));
        }
    });
    let close_from_outside = move |click: MouseEvent| {
        if click.detail() == 1 && browser::around_target(&click, "dialog > div").is_none() {
            on_close.try_run(());
        }
    };
    let name = title.clone();
    view! {
        <dialog
            node_ref=dialog
            aria-label=name
            on:close=move |_: Event| _ = on_close.try_run(())
            on:click=close_from_outside
        >
            <div>
                <header>
                    <h2>{title}</h2>
                    <Button
                        icon=lu::LuX
                        label=t!("Close")
                        is_icon_only=true
                        kind=ButtonStyle::Quiet
                        on_click=on_close
                    />
                </header>
                {children()}
            </div>
        </dialog>
    }
}

/// Closing a dialog before it is taken away gives the focus back to where it came from.
struct Opened(web_sys::HtmlDialogElement);

impl Drop for Opened {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// A button that asks first. Its children say what will be lost.
#[component]
pub fn ConfirmButton(
    icon: Symbol,
    label: String,
    question: String,
    #[prop(optional)] back_label: Option<String>,
    #[prop(optional, into)] is_busy: Signal<bool>,
    #[prop(into)] on_confirm: Callback<()>,
    children: ChildrenFn,
) -> impl IntoView {
    let is_asking = RwSignal::new(false);
    let (label, question, children) = (
        Signal::stored(label),
        StoredValue::new(question),
        StoredValue::new(children),
    );
    let back_label = Signal::stored(back_label.unwrap_or_else(|| t!("Cancel")));
    let close = move || is_asking.set(false);
    let confirm = move || {
        close();
        on_confirm.run(());
    };
    view! {
        <Button icon label kind=ButtonStyle::Quiet is_busy on_click=move || is_asking.set(true) />
        <Show when=move || is_asking.get()>
            <Dialog title=question.get_value() on_close=close>
                {children.get_value()()}
                <Actions>
                    <Button icon=lu::LuArrowLeft label=back_label on_click=close />
                    <Button icon label kind=ButtonStyle::Danger on_click=confirm />
                </Actions>
            </Dialog>
        </Show>
    }
}
