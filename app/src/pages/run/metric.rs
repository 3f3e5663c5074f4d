//! A run's number: before and after, and a plot of its rounds.

use std::fmt::Write;

use goalpost_model::metric::{Metric, RoundInWords};
use html_escape::encode_text;
use leptos::prelude::*;

use crate::{
    language::translate,
    widgets::{Fold, Note, Section},
};

/// In percent of the plot, so that no mark touches its edge.
const MARGIN: f64 = 8.0;

#[component]
pub fn MetricSummary(metric: Metric) -> impl IntoView {
    let before = metric.before?;
    let headline = metric.change().unwrap_or_else(|| metric.text_of(before));
    let mut facts = Vec::from_iter(
        metric
            .target
            .map(|target| t!("Target: %{value}", value = metric.text_of(target))),
    );
    facts.extend(
        (metric.noise > 0.0).then(|| t!("Noise: ±%{value}", value = metric.text_of(metric.noise))),
    );
    facts.extend(metric.change().map(|_| {
        if metric.is_confirmed {
            t!("Measured afresh at the end")
        } else {
            t!("Not confirmed by a fresh measurement")
        }
    }));
    let history = metric.history();
    let line = |round: &RoundInWords| {
        view! {
            <li value=round.number.to_string()>
                <strong>{translate(&round.result)}</strong>
                " "
                {round.tried.to_owned()}
            </li>
        }
    };
    let (lines, count) = (history.iter().map(line).collect_view(), history.len());
    let plot = (count > 0).then(|| plot_of(&metric, before, &headline));
    Some(view! {
        <Section title=t!("Number")>
            <p class="metric-headline">{headline}</p>
            <Note text=facts.join(" · ") />
            {plot}
            {(count > 0)
                .then(|| {
                    view! {
                        <Fold title=t!("Rounds") gist=count.to_string()>
                            <ol class="metric-rounds">{lines}</ol>
                        </Fold>
                    }
                })}
        </Section>
    })
}

fn plot_of(metric: &Metric, before: f64, headline: &str) -> AnyView {
    let key = |kind: &'static str, text: String| view! { <li data-kind=kind>{text}</li> };
    view! {
        <figure class="plot">
            <div
                role="img"
                aria-label=headline.to_owned()
                inner_html=drawing_of(metric, before)
            ></div>
            <ul class="plot-key">
                {key("kept", t!("Kept"))} {key("taken-back", t!("Taken back"))}
                {(!metric.failed_rounds.is_empty()).then(|| key("failed", t!("Not measured")))}
                {(metric.noise > 0.0).then(|| key("noise", t!("Noise around the start")))}
                {metric.target.map(|_| key("target", t!("Target")))}
            </ul>
        </figure>
    }
    .into_any()
}

/// Only its lines are stretched with the page. The marks and the words are placed in percent.
fn drawing_of(metric: &Metric, before: f64) -> String {
    let values = || {
        metric
            .rounds
            .iter()
            .map(|round| round.value)
            .chain(metric.target)
            .chain([before])
    };
    let (low, high) = (
        values().fold(before, f64::min),
        values().fold(before, f64::max),
    );
    let (bottom, top) = (
        low.min(before - metric.noise),
        high.max(before + metric.noise),
    );
    let last = metric
        .history()
        .last()
        .map_or(1, |round| round.number.max(1));
    let spread = |share: f64| MARGIN + share * (100.0 - 2.0 * MARGIN);
    let x_of = |round: u32| spread(f64::from(round) / f64::from(last));
    let y_of = |value: f64| {
        spread(if top > bottom {
            (top - value) / (top - bottom)
        } else {
            0.5
        })
    };
    let mark = |kind: &str, round: u32, y: f64, text: &str| {
        format!(
            r#"<circle class="mark {kind}" cx="{:.1}%" cy="{y:.1}%" r="4.5"><title>{}</title></circle>"#,
            x_of(round),
            encode_text(text)
        )
    };
    let mut marks = mark("kept", 0, y_of(before), &metric.text_of(before));
    let mut best = format!("M{:.1} {:.1}", x_of(0), y_of(before));
    for round in &metric.rounds {
        let (kind, y) = (
            if round.kept { "kept" } else { "taken-back" },
            y_of(round.value),
        );
        marks += &mark(kind, round.round, y, &metric.text_of(round.value));
        if round.kept {
            let _ = write!(best, "H{:.1}V{y:.1}", x_of(round.round));
        }
    }
    for round in &metric.failed_rounds {
        marks += &mark(
            "failed",
            round.round,
            100.0,
            &translate(&round.fault.title()),
        );
    }
    for value in [high]
        .into_iter()
        .chain((y_of(low) - y_of(high) > MARGIN).then_some(low))
    {
        let _ = write!(
            marks,
            r#"<text x="-8" y="{:.1}%">{}</text>"#,
            y_of(value),
            encode_text(&metric.text_of(value))
        );
    }
    let (upper, lower) = (y_of(before + metric.noise), y_of(before - metric.noise));
    let target = metric
        .target
        .map(|target| format!("M0 {:.1}H100", y_of(target)))
        .unwrap_or_default();
    format!(
        r#"<svg><svg viewBox="0 0 100 100" preserveAspectRatio="none"><path class="noise" d="M0 {upper:.1}H100V{lower:.1}H0Z"/><path class="target" d="{target}"/><path class="best" d="{best}H100"/></svg>{marks}</svg>"#
    )
}
