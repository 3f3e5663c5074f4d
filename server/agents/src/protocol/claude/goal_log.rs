//! The verdict of Claude's own goal loop.
//!
//! Met, impossible and given up look alike on stdout. Only the conversation's file tells them apart.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    protocol::{
        json::{self, lenient},
        setup::Setup,
        signal::LogQuery,
    },
    verdict::Verdict,
};

const GOAL_STATUS: &str = "goal_status";

#[apply(lenient)]
pub struct Entry {
    pub attachment: Attachment,
}

#[apply(lenient)]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: String,
    pub met: bool,
    pub failed: bool,
    /// Marks the setting or clearing of a goal, which is no judgement.
    pub sentinel: Value,
}

pub fn query(setup: &Setup) -> Option<LogQuery> {
    let conversation = setup.conversation.as_ref()?;
    Some(LogQuery {
        folder: setup.state_folders.first()?.join("projects"),
        file_name: format!("{}.jsonl", conversation.0),
        mark: GOAL_STATUS,
    })
}

/// The last status counts.
pub fn verdict(lines: &[String]) -> Verdict {
    for line in lines.iter().rev() {
        // A line that cannot be read may be the last status, so no earlier one stands in for it.
        let Some(object) = json::object(line) else {
            break;
        };
        let Entry { attachment } = json::read(&object);
        if attachment.kind != GOAL_STATUS {
            continue;
        }
        if attachment.failed {
            return Verdict::Blocked;
        }
        let is_judgement = matches!(attachment.sentinel, Value::Null | Value::Bool(false));
        if attachment.met && is_judgement {
            return Verdict::Met;
        }
        break;
    }
    Verdict::Continue
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(fields: &str) -> String {
        format!(r#"{{"attachment":{{"type":"goal_status",{fields}}}}}"#)
    }

    #[test]
    fn the_last_status_is_the_verdict() {
        for (last, expected) in [
            (status(r#""met":true"#), Verdict::Met),
            (r#"{"message":"goal_status"}"#.to_owned(), Verdict::Met),
            (status(r#""met":false,"failed":true"#), Verdict::Blocked),
            (status(r#""met":false"#), Verdict::Continue),
            (status(r#""met":"true""#), Verdict::Continue),
            (status(r#""met":true,"sentinel":true"#), Verdict::Continue),
            (status(r#""met":true,"sentinel":1"#), Verdict::Continue),
            (status(r#""met":fa"#), Verdict::Continue),
        ] {
            let lines = [status(r#""met":true"#), last];
            assert_eq!(verdict(&lines), expected, "{lines:?}");
        }
        assert_eq!(verdict(&[]), Verdict::Continue);
    }
}
