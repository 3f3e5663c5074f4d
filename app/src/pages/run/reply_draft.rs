//! What the user is about to tell a run's agent. The browser keeps it until it is sent, and all
//! tabs share it.

use goalpost_model::{limit_text::TypedLimits, message::Attachment, review::Comment};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use web_sys::Event;

use crate::{browser, storage, widgets::Binding};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub message: String,
    pub comments: Vec<Comment>,
    pub attachments: Vec<Attachment>,
    pub limits: TypedLimits,
    /// It stays until the next edit, so that sending again after a lost answer does nothing.
    idempotency_key: String,
}

impl Reply {
    fn load(key: &str) -> Self {
        storage::setting(key)
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default()
    }

    fn save(&self, key: &str) {
        let text = serde_json::to_string(self)
            .ok()
            .filter(|_| *self != Self::default());
        storage::set_setting(key, text.as_deref());
    }

    /// What was written while `sent` was on its way stays.
    fn without(mut self, sent: &Self) -> Self {
        if let Some(rest) = self.message.strip_prefix(&sent.message) {
            self.message = rest.to_owned();
        }
        self.comments
            .retain(|comment| !sent.comments.contains(comment));
        self.attachments
            .retain(|file| !sent.attachments.contains(file));
        self.limits = TypedLimits::default();
        self.idempotency_key.clear();
        self
    }
}

#[derive(Clone, Copy)]
pub struct ReplyDraft {
    reply: RwSignal<Reply>,
    key: StoredValue<String>,
    is_restored: StoredValue<bool>,
}

impl ReplyDraft {
    pub fn open(run: &str) -> Self {
        let draft = Self {
            reply: RwSignal::new(Reply::default()),
            key: StoredValue::new(format!("goalpost.reply.{run}")),
            is_restored: StoredValue::new(false),
        };
        let stored = move || Reply::load(&draft.key.read_value());
        Effect::new(move || {
            let mut reply = stored();
            // What was typed before the wasm had loaded.
            reply.message += &draft.reply.get_untracked().message;
            draft.is_restored.set_value(true);
            draft.edit(|own| *own = reply);
        });
        browser::listen("storage", move |_: Event| draft.reply.set(stored()));
        draft
    }

    pub fn get(self) -> Reply {
        self.reply.get()
    }

    fn edit(self, change: impl FnOnce(&mut Reply)) {
        self.reply.update(change);
        if self.is_restored.get_value() {
            self.reply.read_untracked().save(&self.key.read_value());
        }
    }

    pub fn bind<T: Clone + Send + Sync>(self, part: fn(&mut Reply) -> &mut T) -> Binding<T> {
        Binding::new(
            move || part(&mut self.get()).clone(),
            move |value| {
                self.edit(|reply| {
                    *part(reply) = value;
                    reply.idempotency_key.clear();
                });
            },
        )
    }

    pub fn idempotency_key(self) -> String {
        if self.reply.read_untracked().idempotency_key.is_empty() {
            self.edit(|reply| reply.idempotency_key = browser::random_key());
        }
        self.reply.read_untracked().idempotency_key.clone()
    }

    pub fn comments(self) -> Binding<Vec<Comment>> {
        self.bind(|reply| &mut reply.comments)
    }

    /// Takes `sent` out of the draft when it is called, even if the page is gone by then.
    pub fn remover_of(self, sent: Reply) -> impl FnOnce() {
        let key = self.key.get_value();
        move || {
            let rest = Reply::load(&key).without(&sent);
            rest.save(&key);
            self.reply.try_set(rest);
        }
    }
}
