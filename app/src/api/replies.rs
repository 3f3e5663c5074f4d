//! The server fetches a page's data while it renders and embeds the replies, so that hydration
//! starts from the same data.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use leptos::prelude::*;

use super::call::{Reply, Request};
use crate::{json, side::ON_SERVER};

/// Calls the API in process.
pub type Get = Arc<dyn Fn(&str) -> Reply + Send + Sync>;

/// What the server lends to a page that it renders.
#[derive(Clone)]
pub struct Backend {
    pub get: Get,
    pub is_missing: Arc<AtomicBool>,
}

/// Gives a page that the server renders the status 404.
pub fn report_missing() {
    if ON_SERVER {
        let backend = expect_context::<Backend>();
        backend.is_missing.store(true, Ordering::Relaxed);
    }
}

/// The replies that a page was rendered from, each after its path.
#[derive(Clone, Default)]
pub struct Replies(Arc<Mutex<Vec<(String, Reply)>>>);

impl Replies {
    pub const ELEMENT_ID: &str = "replies";

    /// JSON that no text in it can break out of a script element from.
    #[cfg(not(feature = "hydrate"))]
    pub fn embedded(&self) -> String {
        let replies = self.0.lock().ok();
        let json = replies.map(|replies| json::write(&*replies));
        json.unwrap_or_default().replace('<', "\\u003c")
    }

    /// Provides those of the page for as long as it hydrates.
    #[cfg(feature = "hydrate")]
    pub fn provide_from_page() {
        let element = document().get_element_by_id(Self::ELEMENT_ID);
        let json = element.and_then(|element| element.text_content());
        let replies = json::parse(&json.unwrap_or_default());
        let replies = Self(Arc::new(Mutex::new(replies.unwrap_or_default())));
        provide_context(replies.clone());
        crate::reactive::on_shown(move || {
            drop(replies.0.lock().map(|mut replies| replies.clear()));
        });
    }

    pub(super) fn at_hand(request: &Request) -> Option<Reply> {
        let replies = use_context::<Self>().filter(|_| request.method == "GET")?;
        let mut replies = replies.0.lock().ok()?;
        if let Some((_, reply)) = replies.iter().find(|(path, _)| *path == request.path) {
            return Some(reply.clone());
        }
        let reply = (ON_SERVER.then(expect_context::<Backend>)?.get)(&request.path);
        replies.push((request.path.clone(), reply.clone()));
        Some(reply)
    }
}
