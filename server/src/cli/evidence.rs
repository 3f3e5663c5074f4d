//! A run's evidence in the terminal: one line for the level, then each look with its output.

use clap::builder::styling::Style;
use goalpost_model::{
    evidence::{Evidence, Level, LookKind, check_title},
    run::{Run, short_duration},
};

use super::terminal::{BAD, BOLD, DIM, GOOD, PLAIN, WARNING, styled};

const FAILURE_LINES: usize = 6;
/// Enough for a runner's summary.
const PASS_LINES: usize = 2;
const LINE_CHARACTERS: usize = 200;

pub fn lines(run: &Run) -> Vec<String> {
    // One that has not begun is neither proven nor unproven.
    let evidence = run
        .evidence
        .as_ref()
        .filter(|_| run.status.is_final() || run.rounds > 0);
    let mut lines = evidence.map(looks).unwrap_or_default();
    if let Some(verdict) = run
        .reviewer_verdict
        .as_ref()
        .filter(|verdict| verdict.approved)
    {
        lines.push(format!(
            "  {}",
            styled(BOLD, &format!("✓ {}", verdict.title()))
        ));
        lines.extend(last_lines(&verdict.text, FAILURE_LINES));
    }
    lines
}

pub fn style_of(level: Level) -> Style {
    match level {
        Level::Proven => GOOD,
        Level::Doubtful | Level::TestsChanged => WARNING,
        Level::StillPassing | Level::None => BOLD,
    }
}

fn looks(evidence: &Evidence) -> Vec<String> {
    let name = match evidence.level {
        Level::None => "not proven",
        level => level.name(),
    };
    let name = styled(style_of(evidence.level), name);
    let mut lines = vec![format!(
        "{name}: {}",
        styled(PLAIN, &evidence.meaning().to_string())
    )];
    for doubt in &evidence.doubts {
        lines.push(styled(WARNING, &format!("  ? {}", doubt.phrase())));
        lines.extend(last_lines(doubt.code().unwrap_or_default(), 1));
    }
    for change in &evidence.test_changes {
        let test = change.test.as_deref().unwrap_or_default();
        lines.push(styled(
            WARNING,
            format!("  {} {test}", change.file).trim_end(),
        ));
        lines.extend(last_lines(&change.patch, usize::MAX));
    }
    for check in evidence.checks.iter().filter(|_| evidence.checks.len() > 1) {
        let level = styled(style_of(check.level), check.level.name());
        lines.push(format!(
            "  {level}  {}",
            styled(PLAIN, &format!("`{}`", check.command))
        ));
    }
    for look in &evidence.distinct_looks() {
        for check in &look.checks {
            let time = short_duration(check.duration_ms);
            let command = styled(PLAIN, &format!("`{}` ({time})", check.command));
            lines.push(format!(
                "  {}  {command}",
                result_line(look.kind, check.passed)
            ));
            let count = if check.passed {
                PASS_LINES
            } else {
                FAILURE_LINES
            };
            lines.extend(last_lines(&check.output, count));
        }
    }
    lines
}

pub fn result_line(look: LookKind, passed: bool) -> String {
    let style = match (look.is_meant_to_fail(), passed) {
        (true, _) => BOLD,
        (false, true) => PLAIN,
        (false, false) => BAD,
    };
    let mark = match (look.is_meant_to_fail(), passed) {
        (true, _) => '•',
        (false, true) => '✓',
        (false, false) => '✗',
    };
    styled(
        style,
        &format!("{mark} {}", check_title(Some(look), passed)),
    )
}

pub fn last_lines(output: &str, count: usize) -> Vec<String> {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let shown = &lines[lines.len().saturating_sub(count)..];
    shown
        .iter()
        .map(|line| styled(DIM, &format!("      {line:.LINE_CHARACTERS$}")))
        .collect()
}
