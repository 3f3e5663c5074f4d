//! The table of attempts against each other's new tests.

use goalpost_model::{attempts::CrossTest, evidence::test_title, run::Run};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    names::Names,
    widgets::{Badge, Code, Fold, Note, Output, Section, Tone},
};

/// More tests on which all agree are folded away.
const MOST_AGREED_SHOWN: usize = 8;

#[component]
pub fn CrossTests(tests: Vec<CrossTest>, runs: Vec<Run>, names: Names) -> impl IntoView {
    let has_any = !tests.is_empty();
    let disputed = tests.iter().filter(|test| !test.failed.is_empty()).count();
    let (shown, folded) = tests.split_at(tests.len().min(disputed + MOST_AGREED_SHOWN));
    let rest = (!folded.is_empty()).then(|| {
        let (title, table) = (
            t!(
                "More tests on which they agree: %{count}",
                count = folded.len()
            ),
            table(folded, &runs, names),
        );
        view! { <Fold title>{table}</Fold> }
    });
    let source = |test: &CrossTest| {
        let source = test.source.clone()?;
        Some(view! {
            <figure class="disputed-test">
                <figcaption>
                    <Code text=source.file />
                </figcaption>
                <Output text=source.code />
            </figure>
        })
    };
    let (table, sources) = (
        table(shown, &runs, names),
        shown.iter().filter_map(source).collect_view(),
    );
    has_any.then(|| {
        view! {
            <Section title=t!(
                "Each other's tests"
            )>
                {table}
                <Note text=t!(
                    "A test that cannot load on an attempt, as when it names its author's own helpers, counts against nobody."
                ) /> {rest}
            </Section>
            {(disputed > 0)
                .then(|| view! { <Section title=t!("Where they disagree")>{sources}</Section> })}
        }
    })
}

fn table(tests: &[CrossTest], runs: &[Run], names: Names) -> AnyView {
    let heading =
        |(number, run): (usize, &Run)| view! { <th scope="col">{names.attempt(number, run)}</th> };
    let row = |test: &CrossTest| {
        let cell = |run: &Run| {
            let (tone, icon, text) = match () {
                () if test.author == run.id => (Tone::Neutral, lu::LuPencil, t!("Wrote it")),
                () if test.failed.contains(&run.id) => (Tone::Bad, lu::LuX, t!("Fails")),
                () if test.passed.contains(&run.id) => (Tone::Good, lu::LuCheck, t!("Passes")),
                () => (Tone::Neutral, lu::LuMinus, t!("Not run")),
            };
            view! {
                <td>
                    <Badge tone icon text />
                </td>
            }
        };
        view! {
            <tr>
                <th scope="row">{test_title(&test.name).to_owned()}</th>
                {runs.iter().map(cell).collect_view()}
            </tr>
        }
    };
    view! {
        <div class="table cross-tests" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th scope="col">{t!("Test")}</th>
                        {(1..).zip(runs).map(heading).collect_view()}
                    </tr>
                </thead>
                <tbody>{tests.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
