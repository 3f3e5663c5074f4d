use leptos::prelude::*;
use std::sync::Arc;
pub const LOCALE_COOKIE: &str = "goalpost_locale";
#[derive(Clone)]
pub struct Backend {
    pub get: Arc<dyn Fn(String) -> futures::future::BoxFuture<'static, Option<(u16, String)>> + Send + Sync>,
    pub not_found: Arc<dyn Fn() + Send + Sync>,
}
pub fn hydrated() -> impl IntoView {}
pub fn shell(_: &'static str, _: goalpost_model::Locale) -> impl IntoView {
    view! {<html><head></head><body></body></html>}
}
pub fn signed_out_page(_: &'static str, _: goalpost_model::Locale) -> String {
    String::new()
}
