//! The switch for the browser's notifications.

use icondata_lu as lu;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationPermission};

use crate::{
    live::NOTIFY_SETTING,
    storage,
    widgets::{Button, ButtonStyle, Note},
};

fn is_allowed() -> bool {
    Notification::permission() == NotificationPermission::Granted
}

#[component]
pub fn NotificationSwitch() -> impl IntoView {
    let (is_on, is_blocked) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || is_on.set(storage::setting(NOTIFY_SETTING).is_some() && is_allowed()));
    let switch = move || {
        let is_wanted = !is_on.get_untracked();
        spawn_local(async move {
            if let Some(Ok(asking)) = is_wanted.then(Notification::request_permission) {
                let _ = JsFuture::from(asking).await;
            }
            let will_notify = is_wanted && is_allowed();
            storage::set_setting(NOTIFY_SETTING, will_notify.then_some("on"));
            is_on.try_set(will_notify);
            is_blocked.try_set(is_wanted && !will_notify);
        });
    };
    let label = move || {
        if is_on.get() {
            t!("Stop notifying me")
        } else {
            t!("Notify me when a run ends")
        }
    };
    view! {
        <Button icon=lu::LuBell label kind=ButtonStyle::Quiet on_click=switch />
        <Show when=move || is_blocked.get()>
            <Note text=t!(
                "The browser blocks notifications. Allow them in its settings for this site."
            ) />
        </Show>
    }
}
