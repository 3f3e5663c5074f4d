//! Which attempt is a run's result, and why.

use goalpost_model::{attempts::Attempts, run::Run};
use icondata_lu as lu;
use leptos::prelude::*;

use super::shown::ShownRun;
use crate::{
    api,
    language::translate,
    live::Live,
    names::Names,
    route::{Tab, run_address},
    widgets::{
        Actions, Badge, ButtonStyle, LinkButton, Note, Section, Tone,
        status::{Standing, StatusBadge},
    },
};

#[component]
pub fn AttemptsSummary() -> impl IntoView {
    let ShownRun { run, names, .. } = ShownRun::get();
    let id = run.read_untracked().id.clone();
    let has_any =
        Memo::new(move |_| run.with(|run| !run.attempts.is_empty() || run.attempt_of.is_some()));
    let (compare, own) = (Tab::Compare.address(&id), id.clone());
    let loaded = api::load_later(move || has_any.get().then(|| api::attempts(&own)));
    move || {
        let attempts = loaded.get()?;
        let set = attempts.set.as_ref().filter(|set| set.id != id).map(|set| {
            view! {
                <LinkButton
                    icon=lu::LuArrowLeft
                    label=t!("The result of all attempts")
                    address=run_address(&set.id)
                    kind=ButtonStyle::Quiet
                />
            }
        });
        let line = |(number, run): (usize, &Run)| {
            let heading = attempt_heading(number, run, &attempts, names);
            view! { <li>{heading}</li> }
        };
        let (lines, verdict) = (
            (1..).zip(&attempts.runs).map(line).collect_view(),
            verdict_on(&attempts, names),
        );
        let address = compare.clone();
        Some(view! {
            <Section title=t!(
                "Attempts"
            )>
                {verdict} <ul class="attempts">{lines}</ul> <Actions>
                    <LinkButton
                        icon=lu::LuScale
                        label=t!("Compare them")
                        address
                        kind=ButtonStyle::Quiet
                    />
                    {set}
                </Actions>
            </Section>
        })
    }
}

pub fn attempt_heading(number: usize, run: &Run, attempts: &Attempts, names: Names) -> AnyView {
    let has_won = attempts
        .set
        .as_ref()
        .is_some_and(|set| set.winner.as_ref() == Some(&run.id));
    let standing = Standing::of(run, Live::get().is_connected.get());
    view! {
        <a href=run_address(&run.id)>{names.attempt(number, run)}</a>
        <StatusBadge standing />
        {has_won.then(|| view! { <Badge tone=Tone::Accent icon=lu::LuTrophy text=t!("Winner") /> })}
    }
    .into_any()
}

/// Nothing while there is no winner.
pub fn verdict_on(attempts: &Attempts, names: Names) -> Option<AnyView> {
    let set = attempts.set.as_ref()?;
    let (ranking, winner) = (set.ranking.as_ref()?, set.winner.as_ref()?);
    let place = attempts.runs.iter().position(|run| run.id == *winner)?;
    let why = ranking
        .lead
        .map(|lead| translate(&lead.phrase()))
        .unwrap_or_default();
    let text = t!(
        "Attempt %{number}, by %{name}, is the result. %{why}",
        number = place + 1,
        name = names.agent(&attempts.runs[place].agent),
        why
    );
    let disputes = ranking
        .note_on_disputes()
        .map(|note| translate(&note))
        .unwrap_or_default();
    Some(
        view! {
            <p>{text}</p>
            <Note text=disputes />
        }
        .into_any(),
    )
}
