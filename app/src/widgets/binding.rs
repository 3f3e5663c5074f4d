//! A control's value, together with the way to change it.

use leptos::prelude::*;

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
