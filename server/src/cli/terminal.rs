//! All that the command line prints. Text from outside is made harmless before any style is added.

use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};
use goalpost_engine::{Result, text::printable};
use goalpost_model::{Problem, ProblemKind, phrase};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::LOCALE;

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
    let one_line = |row: [String; N]| row.map(|cell| printable(&cell).replace(['\n', '\t'], " "));
    let rows: Vec<[String; N]> = [heading.map(str::to_owned)]
        .into_iter()
        .chain(rows)
        .map(one_line)
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    });
    let line = |(number, row): (usize, &[String; N])| {
        let cells: Vec<String> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()))
            .collect();
        styled(
            if number == 0 { BOLD } else { PLAIN },
            cells.join("  ").trim_end(),
        )
    };
    rows.iter()
        .enumerate()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn patch(text: &str) -> String {
    let style = |line: &str| match line.chars().next() {
        _ if line.starts_with("diff ") => BOLD,
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('@') => AnsiColor::Cyan.on_default(),
        _ => PLAIN,
    };
    text.lines()
        .map(|line| styled(style(line), line) + "\n")
        .collect()
}

/// None where nobody can be asked.
pub fn ask(question: &str) -> Option<bool> {
    io::stdin().is_terminal().then(|| {
        let _ = write!(anstream::stderr(), "{} [y/N] ", styled(BOLD, question));
        io::stdin()
            .lines()
            .next()
            .and_then(io::Result::ok)
            .is_some_and(|line| matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
    })
}

pub fn confirm(question: &str, already_agreed: bool) -> Result<()> {
    match if already_agreed {
        Some(true)
    } else {
        ask(question)
    } {
        Some(true) => Ok(()),
        Some(false) => Err(Problem::conflict(
            "not-confirmed",
            phrase!("Nothing was installed."),
        )),
        None => Err(
            Problem::bad_input("not-confirmed", phrase!("Nothing was installed."))
                .hint(phrase!("Add --yes to install it.")),
        ),
    }
}

impl Terminal {
    /// Prints a command's result: as JSON, or as `for_people` words it.
    pub fn answer<T: Serialize>(self, result: &T, for_people: impl FnOnce(&T) -> String) {
        if self.json {
            let _ = writeln!(
                io::stdout(),
                "{}",
                serde_json::to_string_pretty(result).unwrap_or_default()
            );
        } else {
            print(&for_people(result));
        }
    }

    pub fn refuse(self, problem: &Problem) {
        let error = problem.localize(LOCALE);
        tell(&format!(
            "{} {}",
            styled(BAD, "error:"),
            printable(&error.message)
        ));
        for (field, fault) in &error.fields {
            if *fault != error.message || problem.code == "invalid-answers" {
                tell(&printable(&format!("  {field}: {fault}")));
            }
        }
        let hint = if problem.code == "invalid-answers" && problem.kind == ProblemKind::BadInput {
            Some("Give answers with --set NAME=VALUE, and commands with --command ID.")
        } else {
            error.hint.as_deref()
        };
        hint.inspect(|hint| tell(&format!("{} {}", styled(BOLD, "hint:"), printable(hint))));
        if self.json {
            self.answer(&error, |_| String::new());
        }
    }
}
