//! The list of the keys.

use leptos::prelude::*;

use crate::widgets::{Dialog, Fact, Facts};

#[component]
pub fn Help(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let keys = [
        (
            "Ctrl/⌘ K",
            t!("Jump to a page, a preset or a run, or do something here"),
        ),
        ("Ctrl/⌘ Enter", t!("Start the run, or send the message")),
        ("j", t!("Next run or file")),
        ("k", t!("Previous run or file")),
        ("Enter", t!("Open the run, or fold the file")),
        ("c", t!("Write a goal")),
        (
            "/",
            t!("Go to the page's text box. In a goal, search the commands"),
        ),
        ("Esc", t!("Leave the text box, or close this")),
        ("?", t!("Show these keys")),
    ];
    let lines = keys.map(|(key, meaning)| {
        view! {
            <Fact name=meaning>
                <kbd>{key}</kbd>
            </Fact>
        }
    });
    view! {
        <Dialog title=t!("Keyboard shortcuts") on_close>
            <Facts>{Vec::from(lines)}</Facts>
        </Dialog>
    }
}
