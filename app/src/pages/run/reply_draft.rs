//! What the user is about to tell a run's agent. The browser keeps it until it is sent.

use goalpost_model::{limit_text::TypedLimits, message::Attachment, review::Comment};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    json,
    reactive::{Binding, effect, on_shown},
    storage,
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub message: String,
    pub comments: Vec<Comment>,
    pub attachments: Vec<Attachment>,
    pub limits: TypedLimits,
}

#[derive(Clone, Copy)]
pub struct ReplyDraft(RwSignal<Reply>);

impl ReplyDraft {
    pub fn open(run: &str) -> Self {
        let reply = RwSignal::new(Reply::default());
        let key = StoredValue::new(format!("goalpost.reply.{run}"));
        on_shown(move || {
            let text = storage::draft(&key.read_value()).unwrap_or_default();
            if let Some(mut stored) = json::parse::<Reply>(&text) {
                // What was typed before the wasm had loaded.
                stored.message += &reply.get().message;
                reply.set(stored);
            }
        });
        effect(move || {
            let reply = Some(reply.get()).filter(|reply| *reply != Reply::default());
            let text = reply.as_ref().map(json::write);
            storage::set_draft(&key.read_value(), text.as_deref());
        });
        Self(reply)
    }

    pub fn get(self) -> Reply {
        self.0.get()
    }

    pub fn bind<T: Clone + Send + Sync>(self, part: fn(&mut Reply) -> &mut T) -> Binding<T> {
        Binding::new(
            move || part(&mut self.0.get()).clone(),
            move |value| self.0.update(|reply| *part(reply) = value),
        )
    }

    pub fn comments(self) -> Binding<Vec<Comment>> {
        self.bind(|reply| &mut reply.comments)
    }

    /// What was written while `sent` was on its way stays.
    pub fn remove(self, sent: &Reply) {
        self.0.update(|reply| {
            reply.message = reply
                .message
                .strip_prefix(&sent.message)
                .unwrap_or(&reply.message)
                .to_owned();
            reply
                .comments
                .retain(|comment| !sent.comments.contains(comment));
            reply
                .attachments
                .retain(|file| !sent.attachments.contains(file));
            reply.limits = TypedLimits::default();
        });
    }
}
