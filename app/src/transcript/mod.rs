//! A run's transcript. It holds a window of the events, and follows the end until the reader scrolls up.

mod entry;
mod window;

use goalpost_model::event;
use icondata_lu as lu;
use leptos::{html, prelude::*};

use self::{entry::EntryView, window::Window};
use crate::{
    api::{self, Loaded},
    live::Topic,
    widgets::{AfterLoading, Button, ButtonStyle, Icon},
};

/// How far from the end still counts as being there, in pixels.
const SLACK: i32 = 40;

#[component]
pub fn Transcript(run: String, #[prop(into)] is_running: Signal<bool>) -> impl IntoView {
    let id = run.clone();
    // From then on, the window keeps itself up to date.
    let end = api::load(move || Some(api::transcript(&id, &[]).following(Topic::Nothing)));
    view! {
        <AfterLoading until=vec![end.pending()]>
            <Entries run end is_running />
        </AfterLoading>
    }
}

#[component]
fn Entries(run: String, end: Loaded<event::Transcript>, is_running: Signal<bool>) -> impl IntoView {
    let events = end
        .get_untracked()
        .map(|end| end.events)
        .unwrap_or_default();
    let (window, scroller) = (Window::open(&run, events), NodeRef::<html::Div>::new());
    // The scroller is laid out from the bottom up, so the end is at 0 and stays in view by itself.
    let note_position = move |_| {
        scroller
            .get_untracked()
            .inspect(|scroller| window.set_following(scroller.scroll_top() > -SLACK));
    };
    let jump = move || {
        scroller
            .get_untracked()
            .inspect(|scroller| scroller.set_scroll_top(0));
        window.set_following(true);
    };
    // The browser would hold on to the button above the entries, not to what is being read.
    let keep_place = move || {
        if let Some(scroller) = scroller.get_untracked() {
            let place = scroller.scroll_top();
            request_animation_frame(move || scroller.set_scroll_top(place));
        }
    };
    view! {
        <div class="transcript">
            <div
                class="transcript-scroller"
                node_ref=scroller
                tabindex="0"
                role="log"
                aria-live="off"
                aria-label=t!("Transcript")
                on:scroll=note_position
            >
                <div class="entries">
                    <Show when=move || window.has_earlier()>
                        <Button
                            icon=lu::LuArrowUp
                            label=t!("Show earlier")
                            kind=ButtonStyle::Quiet
                            is_busy=window.loading_earlier.busy
                            on_click=move || window.load_earlier(keep_place)
                        />
                    </Show>
                    <For each=move || window.entries.get() key=|entry| entry.event.seq let:entry>
                        <EntryView run=run.clone() entry />
                    </For>
                    <Show when=move || is_running.get()>
                        <p class="working">
                            <Icon symbol=lu::LuLoaderCircle />
                            {t!("Working…")}
                        </p>
                    </Show>
                </div>
            </div>
            <Show when=move || !window.following.get()>
                <Button icon=lu::LuArrowDown label=t!("Jump to the latest") on_click=jump />
            </Show>
        </div>
    }
}
