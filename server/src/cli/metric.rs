//! A run's number in the terminal.

use goalpost_model::metric::Metric;

use super::terminal::{BOLD, DIM, styled};

pub fn lines(metric: &Metric) -> Vec<String> {
    let Some(before) = metric.before else {
        return Vec::new();
    };
    let mut facts = vec![metric.change().unwrap_or_else(|| metric.text_of(before))];
    if metric.change().is_some() && !metric.is_confirmed {
        facts.push("not confirmed".to_owned());
    }
    facts.extend(
        metric
            .target
            .map(|target| format!("target {}", metric.text_of(target))),
    );
    facts.extend((metric.noise > 0.0).then(|| format!("noise ±{}", metric.text_of(metric.noise))));
    let mut lines = vec![styled(BOLD, &format!("Number: {}", facts.join(" · ")))];
    let rounds = metric.history().into_iter();
    lines.extend(rounds.map(|round| {
        styled(
            DIM,
            format!(
                "  round {}: {}  {}",
                round.number, round.result, round.tried
            )
            .trim_end(),
        )
    }));
    lines
}
