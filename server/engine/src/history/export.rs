//! A run as a Markdown document.

use goalpost_agents::delivery::with_attachments;
use goalpost_library::markdown::self_contained;
use goalpost_model::{
    Locale, Phrase,
    event::EventBody,
    evidence::Evidence,
    evidence::check_title,
    markup::fenced,
    phrase,
    run::{Run, Status, dollars, path_in_project, short_duration},
};
use goalpost_support::{Result, RunId, text::printable};

use super::reader::History;
use crate::store::events::Window;

const EVENTS_PER_READ: usize = 500;

pub fn to_markdown(history: &History, id: &RunId, locale: Locale) -> Result<String> {
    let run = history.run(id, locale)?;
    let reason = run.reason.as_deref().unwrap_or_default();
    let mut paragraphs = vec![
        format!("# {}", run.title),
        format!("**{}** {reason}", run.shown_name()),
    ];
    if let Some(evidence) = &run.evidence {
        let (level, meaning) = (evidence.level.name(), evidence.meaning().text(locale));
        paragraphs.push(format!("**{level}** {meaning}"));
        let doubts = evidence.doubts.iter();
        paragraphs.extend(doubts.map(|doubt| format!("- {}", doubt.phrase().text(locale))));
    }
    for warning in &run.warnings {
        paragraphs.push(format!("> {}", printable(warning)));
    }
    paragraphs.push(facts_of(&run, locale));
    // What is left of a damaged run is still worth having.
    if let Ok(request) = history.request(id)
        && let Some(goal) = request.goal
    {
        paragraphs.push(fenced(&printable(&goal)));
    }

    if let Some(answer) = &run.answer {
        paragraphs.extend([heading(&phrase!("Answer"), locale), self_contained(answer)]);
    }
    paragraphs.extend(evidence_of(&run, locale));

    let mut seen = 0;
    loop {
        let (page, _) = history.events(id, Window::After(seen), EVENTS_PER_READ, locale)?;
        let Some(last) = page.events.last() else {
            break;
        };
        seen = last.seq;
        for event in page.events {
            paragraphs.extend(paragraph_for(event.body, locale));
        }
    }

    if !run.changed_files.is_empty() {
        let files = run.changed_files.iter();
        let paths: Vec<String> = files
            .map(|file| path_in_project(&file.repository, &file.path))
            .collect();
        paragraphs.push(heading(&phrase!("Changes"), locale));
        paragraphs.push(fenced(&printable(&paths.join("\n"))));
    }
    Ok(paragraphs.join("\n\n") + "\n")
}

fn facts_of(run: &Run, locale: Locale) -> String {
    let tokens = format!("{} / {}", run.usage.input_tokens, run.usage.output_tokens);
    let mut facts = vec![
        (phrase!("Preset"), run.preset.clone()),
        (phrase!("Agent"), run.agent.clone()),
        (phrase!("Project"), run.project.clone()),
        (phrase!("Rounds"), run.rounds.to_string()),
        (phrase!("Time"), short_duration(run.elapsed_ms).text(locale)),
        (phrase!("Tokens in / out"), tokens),
    ];
    if let Some(cost) = run.usage.cost_usd {
        facts.push((phrase!("Cost"), dollars(cost)));
    }
    let item = |(label, value): &(Phrase, String)| {
        format!("- {}: {}", label.text(locale), printable(value))
    };
    facts.iter().map(item).collect::<Vec<_>>().join("\n")
}

fn evidence_of(run: &Run, locale: Locale) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for look in run.evidence.iter().flat_map(Evidence::distinct_looks) {
        for check in &look.checks {
            let title = check_title(Some(look.kind), check.passed).text(locale);
            let time = short_duration(check.duration_ms).text(locale);
            let output = fenced(&printable(&format!(
                "$ {}\n{}",
                check.command, check.output
            )));
            paragraphs.push(format!("**{title}** ({time})\n\n{output}"));
        }
    }
    if let Some(verdict) = &run.reviewer_verdict {
        let title = verdict.title().text(locale);
        paragraphs.push(format!("**{title}**\n\n{}", fenced(&verdict.text)));
    }
    if !paragraphs.is_empty() {
        paragraphs.insert(0, heading(&phrase!("Evidence"), locale));
    }
    paragraphs
}

fn paragraph_for(body: EventBody, locale: Locale) -> Option<String> {
    let titled =
        |title: Phrase, text: &str| format!("**{}**\n\n{}", title.text(locale), fenced(text));
    Some(match body {
        EventBody::Step { number, of, text } => heading(
            &phrase!("Step %{number} of %{of}: %{text}", number, of, text),
            locale,
        ),
        EventBody::Round { number } => heading(&phrase!("Round %{number}", number), locale),
        EventBody::Message { text } => self_contained(&text),
        EventBody::User {
            text, attachments, ..
        } => titled(phrase!("You"), &with_attachments(&text, &attachments)),
        EventBody::Prompt { text } => titled(phrase!("Prompt"), &text),
        EventBody::Thinking { text } => titled(phrase!("Thinking"), &text),
        EventBody::ToolCall { name, text, .. } => titled(Phrase::verbatim(name), &text),
        EventBody::ToolResult {
            output,
            exit_code: Some(code),
            ..
        } => titled(phrase!("Exit %{code}", code), &output),
        EventBody::ToolResult { output: text, .. } | EventBody::Output { text } => fenced(&text),
        EventBody::Check {
            command,
            output,
            passed,
            look,
            ..
        } => titled(check_title(look, passed), &format!("$ {command}\n{output}")),
        EventBody::Status {
            status: Status::Queued | Status::Running,
            ..
        }
        | EventBody::Changed { .. }
        | EventBody::Usage { .. } => return None,
        EventBody::Status { text, .. } | EventBody::Notice { text, .. } => {
            format!("> {}", text.replace('\n', "\n> "))
        }
    })
}

fn heading(title: &Phrase, locale: Locale) -> String {
    format!("## {}", title.text(locale))
}
