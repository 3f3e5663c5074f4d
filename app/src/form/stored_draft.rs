//! Migrates a draft that an earlier release has left in the browser.

use goalpost_model::{draft::Draft, submission::Submission};
use serde_json::Value;

pub fn read(text: &str) -> Option<Draft> {
    let mut stored: Value = serde_json::from_str(text).ok()?;
    let Some(answers) = stored.get_mut("answers") else {
        // The first release stored the answers alone.
        return serde_json::from_str::<Submission>(text)
            .ok()
            .map(Draft::from);
    };
    answers.as_object_mut()?.remove("recommendedDefaults");
    serde_json::from_str(&stored.to_string()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_typed_in_either_release_is_read() {
        let answers = r#"{"preset": "goal", "values": {"goalDescription": "Make tea"}}"#;
        let draft = read(answers).unwrap();
        assert_eq!(draft.answers.values["goalDescription"].text(), "Make tea");

        let mut later = serde_json::to_value(&draft).unwrap();
        later["answers"]["recommendedDefaults"] = true.into();
        assert_eq!(read(&later.to_string()), Some(draft));
    }
}
