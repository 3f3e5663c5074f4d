//! Leptos's reactive parts, behind boxes. Given a closure as it is, each would put another copy of
//! itself into the wasm.

use leptos::prelude::*;

/// A part of a view that is drawn again when the signals it reads change.
pub fn dynamic<V: IntoAny>(draw: impl Fn() -> V + Send + Sync + 'static) -> AnyView {
    fn boxed(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        draw.into_any()
    }
    boxed(Box::new(move || draw().into_any()))
}

/// A value that tells its readers only when it differs.
pub fn memo<T: PartialEq + Send + Sync + 'static>(
    source: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    fn boxed<T: PartialEq + Send + Sync + 'static>(
        source: Box<dyn Fn() -> T + Send + Sync>,
    ) -> Memo<T> {
        Memo::new(move |_| source())
    }
    boxed(Box::new(source))
}

/// Runs in the browser alone: once the view is drawn, and whenever the signals it reads change.
pub fn effect(act: impl FnMut() + 'static) {
    fn boxed(act: Box<dyn FnMut()>) {
        Effect::new(act);
    }
    boxed(Box::new(act));
}

/// Runs once, in the browser, when the view is drawn.
pub fn on_shown(act: impl FnOnce() + 'static) {
    let mut act = Some(act);
    effect(move || _ = act.take().map(untrack));
}

/// A control's value, and how it is changed.
pub struct Binding<T: Send + Sync + 'static> {
    value: Signal<T>,
    set: Callback<T>,
}

impl<T: Send + Sync> Clone for Binding<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync> Copy for Binding<T> {}

impl<T: Clone + Send + Sync> Binding<T> {
    pub fn new(
        get: impl Fn() -> T + Send + Sync + 'static,
        set: impl Fn(T) + Send + Sync + 'static,
    ) -> Self {
        Self {
            value: Signal::derive(get),
            set: Callback::new(set),
        }
    }

    pub fn get(self) -> T {
        self.value.get()
    }

    pub fn get_untracked(self) -> T {
        untrack(|| self.get())
    }

    /// Does nothing once the control is gone.
    pub fn set(self, value: T) {
        self.set.try_run(value);
    }

    pub fn update(self, change: impl FnOnce(&mut T)) {
        if let Some(mut value) = self.value.try_get_untracked() {
            change(&mut value);
            self.set(value);
        }
    }
}

impl<T: Clone + Send + Sync> From<RwSignal<T>> for Binding<T> {
    fn from(signal: RwSignal<T>) -> Self {
        Self::new(move || signal.get(), move |value| signal.set(value))
    }
}

/// Has the caller run again when the value changes. `track` is not enough, since a memo that nobody
/// has read does not yet know its own sources.
pub fn depend_on(value: impl Read) {
    drop(value.read());
}
