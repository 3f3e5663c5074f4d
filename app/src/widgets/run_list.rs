//! Runs as a list.

use goalpost_model::{
    copy::{Review, short_size},
    run::{Run, Status},
    share::segment,
};
use leptos::prelude::*;

use super::{
    layout::{all, prose},
    status,
};

pub fn address(id: &str) -> String {
    format!("/runs/{}", segment(id))
}

pub fn run_list(runs: impl IntoIterator<Item = Run>) -> AnyView {
    view! { <ul class="run-list">{all(runs.into_iter().map(line))}</ul> }.into_any()
}

fn line(run: Run) -> AnyView {
    let project = run
        .project
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_owned();
    let is_known = !status::has_lost_its_record(&run);
    let project = is_known.then(|| view! { <span>{project}</span> });
    let time = is_known.then(|| status::ago(run.ended_at.unwrap_or(run.created_at)));
    let changes = (run.changed_count > 0)
        .then(|| view! { <span>{t!("Files changed: %{count}", count = run.changed_count)}</span> });
    let review = run
        .review
        .filter(|_| run.status.is_final())
        .map(|review| match review {
            Review::Pending => view! { <strong>{t!("Ready to review")}</strong> }.into_any(),
            Review::Kept => view! { <span>{t!("Kept")}</span> }.into_any(),
            Review::Discarded => view! { <span>{t!("Discarded")}</span> }.into_any(),
        });
    let level = run
        .evidence
        .as_ref()
        .filter(|_| run.status == Status::Verified);
    let level = level.map(
        |evidence| view! { <span>{evidence.level.title().text(crate::language::current())}</span> },
    );
    let size = run
        .copy_bytes
        .map(|bytes| view! { <span>{short_size(bytes)}</span> });
    let reason = run
        .reason
        .as_deref()
        .filter(|_| !run.status.is_success())
        .map(|reason| view! { <span class="run-reason">{prose(reason)}</span> });
    view! {
        <li>
            <a href=address(&run.id)>
                {status::badge(run.status)}
                <span class="run-title">{run.title}</span>
                <span class="run-time">{time}</span>
                <span class="run-meta">{project}<span>{run.preset}</span><span>{run.agent}</span>{level}{changes}{review}{size}</span>
                {reason}
            </a>
        </li>
    }
    .into_any()
}
