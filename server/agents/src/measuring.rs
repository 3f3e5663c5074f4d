//! What agents are told of a goal that is a number.

use goalpost_model::metric::{Direction, Metric};

use crate::turn::Turn;

const MOST_ROUNDS_TOLD: usize = 20;
const RULES: &str = "Work in rounds: try one idea, then end your turn, and begin your message with one \
    line that says what you tried. Goalpost then runs the checks and measures. A round that fails the \
    checks or is no better is taken back, so you always go on from the best one. The number is measured \
    with the original benchmark, its inputs and its settings, so changing those gains nothing. When you \
    have no further idea, change nothing and say so.";

pub fn briefing_on_number(metric: &Metric) -> String {
    let way = match metric.direction {
        Direction::Minimize => "smaller",
        Direction::Maximize => "larger",
    };
    format!(
        "The goal is a number. Make the last line of this command {way}:\n\n<measure>\n{}\n</measure>\n\n{}\n\n{RULES}",
        metric.command,
        standing(metric)
    )
}

/// `news` says what has become of the latest round.
pub fn after_measuring(metric: &Metric, news: &str, hosted: bool) -> Turn {
    let rounds = metric.history();
    let latest = rounds[rounds.len().saturating_sub(MOST_ROUNDS_TOLD)..].iter();
    let lines: Vec<String> = latest
        .map(|round| format!("Round {}: {}. {}", round.number, round.result, round.tried))
        .collect();
    let text = format!(
        "{news}\n\n<rounds>\n{}\n</rounds>\n\n{}\n\nTry another idea. If you have none, change nothing and say so.",
        lines.join("\n"),
        standing(metric)
    );
    Turn::saying(text, hosted)
}

fn standing(metric: &Metric) -> String {
    let noise = Some(metric.noise).filter(|noise| *noise > 0.0);
    let figures = [
        ("At the start", metric.before),
        ("Best so far", metric.best),
        ("Target", metric.target),
        ("Noise, within which nothing counts", noise),
    ];
    let told = figures
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}.", metric.text_of(value?))));
    told.collect::<Vec<_>>().join(" ")
}
