//! JSON. The browser has a parser of its own, so the wasm carries none.

pub use self::half::{parse, write};

#[cfg(feature = "hydrate")]
mod half {
    use leptos::wasm_bindgen::{self, JsValue, prelude::wasm_bindgen};
    use serde::{Serialize, de::DeserializeOwned};
    use serde_wasm_bindgen::Serializer;

    #[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
    extern "C" {
        /// From `boot.js`.
        #[wasm_bindgen(js_name = parseWithSafeNumbers, catch)]
        fn parse_with_safe_numbers(text: &str) -> Result<JsValue, JsValue>;
    }

    pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
        serde_wasm_bindgen::from_value(parse_with_safe_numbers(text).ok()?).ok()
    }

    pub fn write(value: &impl Serialize) -> String {
        let value = value.serialize(&Serializer::json_compatible()).ok();
        let text = value.and_then(|value| js_sys::JSON::stringify(&value).ok());
        text.map(String::from).unwrap_or_default()
    }
}

#[cfg(not(feature = "hydrate"))]
mod half {
    use serde::{Serialize, de::DeserializeOwned};

    pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
        serde_json::from_str(text).ok()
    }

    pub fn write(value: &impl Serialize) -> String {
        serde_json::to_string(value).unwrap_or_default()
    }
}
