//! A run as a Markdown document.

use std::io::Write;

use goalpost_model::{
    Locale, Phrase, Problem,
    event::EventBody,
    phrase,
    run::{Status, dollars, path_in_project, short_duration},
};

use super::Window;
use crate::{Engine, Result, text};

/// Text in a fence that nothing in it can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

impl Engine {
    pub fn export(&self, id: &str, locale: Locale) -> Result<String> {
        let mut out = Vec::new();
        let (run, say) = (self.run(id, locale)?, |phrase: Phrase| phrase.text(locale));
        writeln!(
            out,
            "# {}\n\n**{}** {}\n",
            run.title,
            run.status.name(),
            run.reason.unwrap_or_default()
        )?;
        run.warnings
            .iter()
            .try_for_each(|warning| writeln!(out, "> {}\n", text::printable(warning)))?;
        let tokens = format!("{} / {}", run.usage.input_tokens, run.usage.output_tokens);
        let facts = [
            (phrase!("Preset"), Some(run.preset)),
            (phrase!("Agent"), Some(run.agent)),
            (phrase!("Project"), Some(run.project)),
            (phrase!("Rounds"), Some(run.rounds.to_string())),
            (
                phrase!("Time"),
                Some(short_duration(run.elapsed_ms).text(locale)),
            ),
            (phrase!("Tokens in / out"), Some(tokens)),
            (phrase!("Cost"), run.usage.cost_usd.map(dollars)),
        ];
        for (label, value) in facts {
            value.map_or(Ok(()), |value| {
                writeln!(out, "- {}: {}", say(label), text::printable(&value))
            })?;
        }
        if let Some(goal) = self.run_request(id)?.goal {
            writeln!(out, "\n{}", fenced(&text::printable(&goal)))?;
        }
        let mut seen = 0;
        loop {
            let events = self.events(id, Window::After(seen), 500, locale)?.0.events;
            let Some(last) = events.last() else { break };
            seen = last.seq;
            events
                .into_iter()
                .filter_map(|event| paragraph(event.body, locale))
                .try_for_each(|text| writeln!(out, "\n{text}"))?;
        }
        if !run.changed_files.is_empty() {
            let files: Vec<String> = run
                .changed_files
                .iter()
                .map(|file| path_in_project(&file.repository, &file.path))
                .collect();
            writeln!(
                out,
                "\n## {}\n\n{}",
                say(phrase!("Changes")),
                fenced(&text::printable(&files.join("\n")))
            )?;
        }
        String::from_utf8(out).map_err(Problem::internal)
    }
}

fn paragraph(body: EventBody, locale: Locale) -> Option<String> {
    let titled =
        |title: Phrase, text: &str| format!("**{}**\n\n{}", title.text(locale), fenced(text));
    Some(match body {
        EventBody::Step { number, of, text } => {
            format!(
                "## {}",
                phrase!("Step %{number} of %{of}: %{text}", number, of, text).text(locale)
            )
        }
        EventBody::Round { number } => {
            format!("## {}", phrase!("Round %{number}", number).text(locale))
        }
        EventBody::Message { text } => text,
        EventBody::Prompt { text } => titled(phrase!("Prompt"), &text),
        EventBody::Thinking { text } => titled(phrase!("Thinking"), &text),
        EventBody::ToolCall { name, text, .. } => titled(Phrase::verbatim(name), &text),
        EventBody::ToolResult { output: text, .. } | EventBody::Output { text } => fenced(&text),
        EventBody::Check {
            command,
            output,
            passed,
        } => titled(
            if passed {
                phrase!("Check passed")
            } else {
                phrase!("Check failed")
            },
            &format!("$ {command}\n{output}"),
        ),
        EventBody::Status {
            status: Status::Queued | Status::Running,
            ..
        }
        | EventBody::Usage { .. } => return None,
        EventBody::Status { text, .. } | EventBody::Notice { text, .. } => {
            format!("> {}", text.replace('\n', "\n> "))
        }
    })
}
