//! Tells when the reader has scrolled near a place.

use leptos::{
    html::Div,
    prelude::*,
    wasm_bindgen::{JsCast, closure::Closure},
};
use web_sys::{IntersectionObserver, IntersectionObserverEntry, IntersectionObserverInit};

/// Leaves out the window's top, where growth would push at what is being read.
const NEAR_MARGIN: &str = "-150px 0px 900px 0px";

/// A mark that tells when the reader has scrolled near it.
#[component]
pub fn WhenNear(#[prop(into)] on_near: Callback<()>) -> impl IntoView {
    let mark = NodeRef::<Div>::new();
    Effect::new(move || {
        let hear = Closure::<dyn Fn(js_sys::Array)>::new(move |entries: js_sys::Array| {
            let latest: IntersectionObserverEntry = entries.at(-1).unchecked_into();
            if latest.is_intersecting() {
                on_near.try_run(());
            }
        });
        let options = IntersectionObserverInit::new();
        options.set_root_margin(NEAR_MARGIN);
        let observer =
            IntersectionObserver::new_with_options(hear.as_ref().unchecked_ref(), &options);
        if let (Ok(observer), Some(mark)) = (observer, mark.get()) {
            observer.observe(&mark);
            StoredValue::new_local(Watch {
                observer,
                _hear: hear,
            });
        }
    });
    view! { <div class="near-mark" node_ref=mark></div> }
}

/// It ends with the mark.
struct Watch {
    observer: IntersectionObserver,
    _hear: Closure<dyn Fn(js_sys::Array)>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
