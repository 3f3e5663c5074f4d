//! A run's transcript. It holds a window of the events, and follows the end until the reader scrolls up.

mod entry;
mod window;

use icondata_lu as lu;
use leptos::{html, prelude::*};

use self::window::Window;
use crate::widgets::{self, Button};

/// How far from the end still counts as being there, in pixels.
const SLACK: i32 = 40;

pub fn transcript(run: &str, is_running: Signal<bool>) -> AnyView {
    let (window, scroller) = (Window::open(run), NodeRef::<html::Div>::new());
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
    let earlier = move || {
        Button::new(lu::LuArrowUp, t!("Show earlier"))
            .quiet()
            .busy_with(window.loading_earlier)
            .on_click(move || window.load_earlier(keep_place))
    };
    let working = || {
        view! { <p class="working">{widgets::icon(lu::LuLoaderCircle)}{t!("Working…")}</p> }
            .into_any()
    };
    view! {
        <div class="transcript">
            <div class="transcript-scroller" node_ref=scroller tabindex="0" role="log" aria-live="off" aria-label=t!("Transcript") on:scroll=note_position>
                <div class="entries">
                    {widgets::when(move || window.has_earlier(), earlier)}
                    <For each=move || window.entries.get() key=|entry| entry.event.seq children=entry::draw />
                    {widgets::when(move || is_running.get(), working)}
                </div>
            </div>
            {widgets::when(move || !window.following.get(), move || Button::new(lu::LuArrowDown, t!("Jump to the latest")).on_click(jump))}
        </div>
    }
    .into_any()
}
