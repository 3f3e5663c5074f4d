//! The wasm entry points.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::wasm_bindgen;

/// Fetches the code of the page that is shown. False if it could not be had.
#[wasm_bindgen]
pub async fn prepare() -> bool {
    console_error_panic_hook::set_once();
    goalpost_app::prepare().await
}

#[wasm_bindgen]
pub fn hydrate() {
    goalpost_app::hydrate();
}
