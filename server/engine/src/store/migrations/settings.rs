//! Brings the text of an older `config.toml` up to date. The file itself changes with its next edit, since
//! it may be one that cannot be written.

use toml_edit::{Document, Item, Key};

/// Every run now requires a boundary. Lines keep their numbers.
pub fn without_require_boundary(mut text: String) -> String {
    let place = Document::parse(&text).ok().and_then(|document| {
        let start = document.key("require_boundary").and_then(Key::span)?.start;
        Some(start..document.get("require_boundary").and_then(Item::span)?.end)
    });
    if let Some(place) = place {
        text.replace_range(place, "");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_setting_goes() {
        let text = "# Mine\r\nrequire_boundary = true # safe\r\n[agents.a.env]\r\nrequire_boundary = 'x'\r\n";
        assert_eq!(
            without_require_boundary(text.into()),
            text.replace("require_boundary = true", "")
        );
    }
}
