//! The schedules.

use goalpost_model::{run::RunRequest, schedule::Schedule};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    names::Names,
    route::{SCHEDULE_PREFIX, filled_form_address, run_address},
    widgets::{
        AfterLoading, Badge, Button, ButtonStyle, Callout, Chips, Code, ConfirmButton, Empty, Fold,
        LinkButton, Output, PageHeader, Row, Rows, TaskError, Tone, show_loaded, status::LocalTime,
    },
};

#[component]
pub fn SchedulesPage() -> impl IntoView {
    let names = Names::new();
    let schedules = api::load(|| Some(api::schedules()));
    let list = show_loaded(schedules, move |all| {
        if all.schedules.is_empty() {
            let next_step = t!(
                "Fill in any preset's form, open “Later and fallbacks”, and choose “Repeat on a schedule”."
            );
            return view! { <Empty icon=lu::LuCalendarClock title=t!("No schedules yet") next_step /> }.into_any();
        }
        let rows = all
            .schedules
            .into_iter()
            .map(|schedule| view! { <ScheduleRow schedule names /> })
            .collect_view();
        view! { <Rows>{rows}</Rows> }.into_any()
    });
    view! {
        <AfterLoading until=vec![schedules.pending()]>
            <PageHeader
                title=t!("Schedules")
                lead=t!(
                    "They start runs while Goalpost is running. `goalpost service install` starts it at login."
                )
            >
                <LinkButton icon=lu::LuPlus label=t!("Choose a preset") address="/presets" />
            </PageHeader>
            {list}
        </AfterLoading>
    }
}

#[component]
fn ScheduleRow(schedule: Schedule, names: Names) -> impl IntoView {
    let task = Task::new();
    let name = schedule.name.clone();
    let question = t!("Remove %{name}?", name);
    let (own, is_paused) = (name.clone(), schedule.paused);
    let switch = move || task.run(api::pause_schedule(&own, !is_paused), drop);
    let (switch_icon, switch_label) = if is_paused {
        (lu::LuPlay, t!("Resume"))
    } else {
        (lu::LuPause, t!("Pause"))
    };
    let form = filled_form_address(&schedule.preset, &format!("{SCHEDULE_PREFIX}{name}"));
    let remove = move || task.run(api::remove_schedule(&name), drop);
    let title = view! {
        <strong>{schedule.name}</strong>
        <Code text=schedule.cron />
        <span class="note">{schedule.time_zone}</span>
        {is_paused.then(|| view! { <Badge icon=lu::LuPause text=t!("Paused") /> })}
    }
    .into_any();
    let last_run = schedule.last_run.map(|id| {
        view! {
            <LinkButton
                icon=lu::LuArrowRight
                label=t!("Last run")
                address=run_address(&id)
                kind=ButtonStyle::Quiet
            />
        }
    });
    let actions = view! {
        {last_run}
        <Button icon=switch_icon label=switch_label kind=ButtonStyle::Quiet on_click=switch />
        <LinkButton icon=lu::LuPencil label=t!("Edit") address=form kind=ButtonStyle::Quiet />
        <ConfirmButton icon=lu::LuX label=t!("Remove") question on_confirm=remove>
            <p>{t!("It starts no more runs. Those that it has started stay.")}</p>
        </ConfirmButton>
    }
    .into_any();
    let place = move || {
        format!(
            "{} · {}",
            names.project(&schedule.project),
            names.preset(&schedule.preset)
        )
    };
    let time = |time| {
        view! {
            <li class="badge" data-tone="neutral">
                <LocalTime time />
            </li>
        }
    };
    let times = schedule.next_times.into_iter().map(time).collect_view();
    let skipped = schedule
        .skipped
        .map(|text| view! { <Callout tone=Tone::Warning text /> });
    view! {
        <Row title actions>
            <p>{schedule.title} " " <span class="note">{place}</span></p>
            {(!is_paused)
                .then(|| {
                    view! {
                        <Chips>
                            <span class="note">{t!("Next times")}</span>
                            <ul class="chips" aria-label=t!("Next times")>
                                {times}
                            </ul>
                        </Chips>
                    }
                })}
            <WhatItStarts request=schedule.request />
            {skipped}
            <TaskError task />
        </Row>
    }
}

#[component]
fn WhatItStarts(request: RunRequest) -> impl IntoView {
    view! {
        <Fold title=t!("What it starts")>
            <Output text=request.submission.command_line() />
        </Fold>
    }
}
