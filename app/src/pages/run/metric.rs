//! A run's number: before and after, and a plot of its rounds.

use std::fmt::Write;

use goalpost_model::metric::{Metric, RoundInWords};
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
    let line = |round: &RoundInWords| view! { <li value=round.number.to_string()><strong>{translate(&round.result)}</strong>" "{round.tried.to_owned()}</li> };
    let (lines, count) = (history.iter().map(line).collect_view(), history.len());
    let plot = (count > 0).then(|| plot_of(&metric, before, &headline));
    Some(view! {
        <Section title=t!("Number")>
            <p class="metric-headline">{headline}</p>
            <Note text=facts.join(" · ") />
            {plot}
            {(count > 0).then(|| view! { <Fold title=t!("Rounds") gist=count.to_string()><ol class="metric-rounds">{lines}</ol></Fold> })}
        </Section>
    })
}

/// Only its lines are stretched with the page. The marks and the words are placed over them.
fn plot_of(metric: &Metric, before: f64, headline: &str) -> AnyView {
    let values = || {
        metric
            .rounds
            .iter()
            .map(|round| round.value)
            .chain(metric.target)
            .chain([before - metric.noise, before + metric.noise])
    };
    let (low, high) = (
        values().fold(f64::MAX, f64::min),
        values().fold(f64::MIN, f64::max),
    );
    let last = metric
        .history()
        .last()
        .map_or(1, |round| round.number.max(1));
    let spread = |share: f64| MARGIN + share * (100.0 - 2.0 * MARGIN);
    let x_of = |round: u32| spread(f64::from(round) / f64::from(last));
    let y_of = |value: f64| {
        spread(if high > low {
            (high - value) / (high - low)
        } else {
            0.5
        })
    };
    let mark = |kind: &'static str, round: u32, y: f64, text: String| view! { <span class="mark" data-kind=kind style=format!("left:{:.1}%;top:{y:.1}%", x_of(round)) title=text></span> };
    let mut marks = vec![mark("kept", 0, y_of(before), metric.text_of(before))];
    let mut best = format!("M{:.1} {:.1}", x_of(0), y_of(before));
    for round in &metric.rounds {
        marks.push(mark(
            if round.kept { "kept" } else { "taken-back" },
            round.round,
            y_of(round.value),
            metric.text_of(round.value),
        ));
        if round.kept {
            let _ = write!(best, "H{:.1}V{:.1}", x_of(round.round), y_of(round.value));
        }
    }
    marks.extend(metric.failed_rounds.iter().map(|round| {
        mark(
            "failed",
            round.round,
            100.0,
            translate(&round.fault.title()),
        )
    }));
    let (top, bottom) = (y_of(before + metric.noise), y_of(before - metric.noise));
    let lines = format!(
        r#"<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path class="noise" d="M0 {top:.1}H100V{bottom:.1}H0Z"/><path class="target" d="{}"/><path class="best" d="{best}H100"/></svg>"#,
        metric
            .target
            .map(|target| format!("M0 {:.1}H100", y_of(target)))
            .unwrap_or_default()
    );
    let tick = |value: f64| view! { <span class="tick" style=format!("top:{:.1}%", y_of(value))>{metric.text_of(value)}</span> };
    let key = |kind: &'static str, text: String| view! { <li><span class="mark" data-kind=kind></span>{text}</li> };
    view! {
        <figure class="plot">
            <div class="plot-area" role="img" aria-label=headline.to_owned()>
                <div inner_html=lines></div>
                {tick(high)}
                {(high > low).then(|| tick(low))}
                {marks}
            </div>
            <ul class="plot-key">
                {key("kept", t!("Kept"))}
                {key("taken-back", t!("Taken back"))}
                {(!metric.failed_rounds.is_empty()).then(|| key("failed", t!("Not measured")))}
                {(metric.noise > 0.0).then(|| key("noise", t!("Noise around the start")))}
                {metric.target.map(|_| key("target", t!("Target")))}
            </ul>
        </figure>
    }
    .into_any()
}
