//! All that the command line prints. Text from outside is made harmless before any style is added.

use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};
use goalpost_model::{Locale, Problem, ProblemKind, phrase};
use goalpost_support::{Result, text::printable};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// The command line speaks English. `--locale` chooses the language of the prompt.
pub const LOCALE: Locale = Locale::English;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// A reader that has gone away, such as `head`, is no error.
pub fn print(text: &str) {
    let _ = writeln!(anstream::stdout(), "{}", text.trim_end_matches('\n'));
}

/// Prints on stderr.
pub fn tell(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Rows in columns, under a heading.
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut all_rows = vec![heading.map(on_one_line)];
    for row in rows {
        all_rows.push(row.map(|cell| on_one_line(&cell)));
    }
    let mut widths = [0; N];
    for row in &all_rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let mut lines = Vec::new();
    for (number, row) in all_rows.iter().enumerate() {
        let style = if number == 0 { BOLD } else { PLAIN };
        lines.push(styled(style, &in_columns(row, &widths)));
    }
    lines.join("\n")
}

fn on_one_line(cell: &str) -> String {
    printable(cell).replace(['\n', '\t'], " ")
}

fn in_columns(cells: &[String], widths: &[usize]) -> String {
    const GAP: usize = 2;
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line.push_str(cell);
        line.push_str(&" ".repeat(width - cell.width() + GAP));
    }
    line.trim_end().to_owned()
}

/// A diff in colour.
pub fn patch(text: &str) -> String {
    let mut coloured = String::new();
    for line in text.lines() {
        coloured.push_str(&styled(style_in_patch(line), line));
        coloured.push('\n');
    }
    coloured
}

fn style_in_patch(line: &str) -> Style {
    if line.starts_with("diff ") {
        return BOLD;
    }
    match line.chars().next() {
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('@') => AnsiColor::Cyan.on_default(),
        _ => PLAIN,
    }
}

/// None where nobody can be asked.
pub fn ask(question: &str) -> Option<bool> {
    if !io::stdin().is_terminal() {
        return None;
    }
    let _ = write!(anstream::stderr(), "{} [y/N] ", styled(BOLD, question));
    let mut reply = String::new();
    if io::stdin().read_line(&mut reply).is_err() {
        return Some(false);
    }
    Some(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Asks whether to install something, and fails unless the answer is yes.
pub fn confirm(question: &str, already_agreed: bool) -> Result<()> {
    if already_agreed {
        return Ok(());
    }
    let message = phrase!("Nothing was installed.");
    match ask(question) {
        Some(true) => Ok(()),
        Some(false) => Err(Problem::conflict("not-confirmed", message)),
        None => {
            let hint = phrase!("Add --yes to install it.");
            Err(Problem::bad_input("not-confirmed", message).hint(hint))
        }
    }
}

fn print_json(value: &impl Serialize) {
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    let _ = writeln!(io::stdout(), "{json}");
}

impl Terminal {
    /// Prints a command's result: as JSON, or as `for_people` words it.
    pub fn answer<T: Serialize>(self, result: &T, for_people: impl FnOnce(&T) -> String) {
        if self.json {
            print_json(result);
        } else {
            print(&for_people(result));
        }
    }

    pub fn refuse(self, problem: &Problem) {
        let mut error = problem.localize(LOCALE);
        if let (Some(hint), Some(words)) = (&mut error.hint, &problem.command_line) {
            *hint = format!("{hint} Use {words}.");
        }
        let is_about_answers = problem.code == "invalid-answers";
        // It was shown when the check ended.
        let is_output = problem.code == "keep-check-failed";

        let message = printable(&error.message);
        tell(&format!("{} {message}", styled(BAD, "error:")));
        for (field, fault) in &error.fields {
            if !is_output && (is_about_answers || *fault != error.message) {
                tell(&printable(&format!("  {field}: {fault}")));
            }
        }
        let hint = if is_about_answers && problem.kind == ProblemKind::BadInput {
            Some("Give answers with --set NAME=VALUE, and commands with --command ID.")
        } else {
            error.hint.as_deref()
        };
        if let Some(hint) = hint {
            tell(&format!("{} {}", styled(BOLD, "hint:"), printable(hint)));
        }
        if self.json {
            print_json(&error);
        }
    }
}
