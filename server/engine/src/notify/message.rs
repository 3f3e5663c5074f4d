//! What is said of a run, in each format.

use base64::prelude::{BASE64_STANDARD, Engine};
use goalpost_model::{
    evidence::Level,
    metric::Metric,
    run::{Run, Status},
};
use goalpost_support::text::{self, cut_middle};
use serde_json::json;

use crate::{clock, settings::notify_target::Format};

/// Beyond 4096 bytes, ntfy makes a message into an attachment.
const TITLE_BYTES: usize = 400;
const REASON_BYTES: usize = 1500;

pub struct Message {
    pub run: Run,
    /// The run's page. Whoever follows it must be signed in already.
    pub link: String,
}

pub struct Request {
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Message {
    /// The run as the API gives it, and the link.
    pub fn json(&self) -> String {
        let mut run = json!(self.run);
        run["url"] = json!(self.link);
        run.to_string()
    }

    pub fn request(&self, format: Format) -> Request {
        let as_json = |body| Request {
            headers: vec![("Content-Type", "application/json".to_owned())],
            body,
        };
        match format {
            Format::Json => as_json(self.json()),
            Format::Slack => {
                let text = self
                    .text()
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                as_json(json!({ "text": text, "mrkdwn": false }).to_string())
            }
            Format::Ntfy => Request {
                headers: vec![
                    ("Content-Type", "text/plain; charset=utf-8".to_owned()),
                    (
                        "Title",
                        header_text(&format!("Goalpost: {}", self.headline())),
                    ),
                    ("Tags", self.emoji().to_owned()),
                    ("Click", self.link.clone()),
                ],
                body: self.text(),
            },
        }
    }

    fn headline(&self) -> String {
        let level = self.run.shown_level();
        let standing = level.map_or(self.run.status.name(), Level::name);
        let mut title = self.run.title.clone();
        cut_middle(&mut title, TITLE_BYTES);
        let title: Vec<&str> = title.split_whitespace().collect();
        format!("{} ({standing})", title.join(" "))
    }

    fn text(&self) -> String {
        let mut reason = self.run.reason.clone().unwrap_or_default();
        cut_middle(&mut reason, REASON_BYTES);
        let mut lines = vec![self.headline(), reason];
        let evidence = self.run.evidence.as_ref();
        if let Some(evidence) = evidence.filter(|_| self.run.status == Status::Verified) {
            let mut shown = evidence.meaning().to_string();
            cut_middle(&mut shown, TITLE_BYTES);
            lines.push(shown);
        }
        if self.run.status != Status::Verified {
            lines.extend(self.run.metric.as_ref().and_then(Metric::gain));
        }
        if let Some(time) = self.run.waiting_until {
            lines.push(format!("Next try: {}", clock::local_text(time)));
        }
        let project = text::file_name(self.run.project.as_ref());
        lines.push(format!(
            "{project} · {}",
            self.run.agents_in_order().join(self.run.between_agents())
        ));
        lines.push(self.link.clone());
        lines.join("\n")
    }

    fn emoji(&self) -> &'static str {
        match self.run.status {
            _ if self.run.is_proven() => "white_check_mark",
            _ if self.run.shown_level() == Some(Level::Doubtful) => "warning",
            Status::Verified | Status::Done => "checkered_flag",
            Status::Waiting => "hourglass",
            _ => "warning",
        }
    }
}

/// A header holds only ASCII. ntfy reads RFC 2047, so a text that looks like that is encoded too.
fn header_text(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("=?") {
        return text.to_owned();
    }
    format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(text))
}

#[cfg(test)]
mod tests {
    use goalpost_model::Locale;

    use super::*;
    use crate::run::{Reason, Record, describe};

    fn about(title: &str) -> Message {
        let mut record = Record::new("1".into());
        record.subject.title = title.to_owned();
        record.enter(Reason::GoalMet.into());
        Message {
            run: describe(record, Locale::English),
            link: "https://desk.example/runs/1".to_owned(),
        }
    }

    #[test]
    fn a_goal_stays_text_in_a_header() {
        let title = |goal| about(goal).request(Format::Ntfy).headers.remove(1).1;
        assert_eq!(
            title("Tea\r\nEmail: a@b"),
            "Goalpost: Tea Email: a@b (done)"
        );
        for goal in ["泡茶", "=?UTF-8?B?eA==?=", "a\u{7f}"] {
            let encoded = BASE64_STANDARD.encode(format!("Goalpost: {goal} (done)"));
            assert_eq!(title(goal), format!("=?UTF-8?B?{encoded}?="));
        }
    }

    #[test]
    fn a_goal_stays_text_in_slack() {
        let body = about("<!channel> & *all*").request(Format::Slack).body;
        let body: serde_json::Value = serde_json::from_str(&body).unwrap();
        assert_eq!(body["mrkdwn"], false);
        let text = body["text"].as_str().unwrap();
        assert!(
            text.starts_with("&lt;!channel&gt; &amp; *all* (done)\n"),
            "{text}"
        );
    }
}
