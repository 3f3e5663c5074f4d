//! Which agent has done best in each project.

use goalpost_model::{
    attempts::TrackRecord,
    run::{dollars, short_duration},
};
use leptos::prelude::*;

use crate::{
    api,
    language::translate,
    names::Names,
    widgets::{Note, Section},
};

#[component]
pub fn TrackRecords() -> impl IntoView {
    let (loaded, names) = (api::load_later(|| Some(api::track_records())), Names::new());
    move || {
        let all = loaded.get().filter(|all| !all.is_empty())?;
        let tables = all
            .chunk_by(|one, other| one.project == other.project)
            .map(|records| table(records, names))
            .collect_view();
        Some(view! {
            <Section title=t!("How they have done")>
                <Note text=t!(
                    "Time and cost are medians. Agents get different goals, so only wins compare them on equal terms."
                ) />
                {tables}
            </Section>
        })
    }
}

fn table(records: &[TrackRecord], names: Names) -> AnyView {
    let share = |count: u32, all: u32| {
        if all == 0 {
            "–".to_owned()
        } else {
            t!("%{count} of %{all}", count, all)
        }
    };
    let row = |record: &TrackRecord| {
        let cells = [
            share(record.proven, record.runs),
            share(record.kept, record.runs),
            share(record.won, record.attempts),
            record
                .median_ms
                .map_or("–".to_owned(), |time| translate(&short_duration(time))),
            record.median_cost_usd.map_or("–".to_owned(), dollars),
        ];
        let doubt = if record.runs < TrackRecord::ENOUGH_RUNS {
            t!("Too few runs to tell")
        } else {
            String::new()
        };
        view! {
            <tr>
                <th scope="row">{names.agent(&record.agent)}<Note text=doubt /></th>
                {Vec::from(cells.map(|text| view! { <td>{text}</td> }))}
            </tr>
        }
    };
    let headings = [
        names.project(&records[0].project),
        t!("Proven"),
        t!("Kept"),
        t!("Won"),
        t!("Time"),
        t!("Cost"),
    ];
    view! {
        <div class="table track-records" tabindex="0">
            <table>
                <thead>
                    <tr>{Vec::from(headings.map(|text| view! { <th scope="col">{text}</th> }))}</tr>
                </thead>
                <tbody>{records.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
