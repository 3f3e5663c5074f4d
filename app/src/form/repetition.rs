//! Saves a form's answers as a schedule: a new one, or the one that the form edits.

use goalpost_model::schedule::{NewSchedule, ScheduleEdit};
use icondata_lu as lu;
use leptos::{ev::KeyboardEvent, prelude::*};

use super::state::State;
use crate::{
    api::{self, Task},
    browser,
    navigation::Navigation,
    widgets::{Actions, Button, ButtonStyle, Callout, InputKind, TaskError, TextField, Tone},
};

#[component]
pub fn Repetition(state: State) -> impl IntoView {
    let edited = state.kept.draft.get_untracked().schedule;
    let is_new = edited.is_none();
    let [name, cron, zone] = match edited {
        Some(times) => [times.name, times.cron, times.time_zone],
        None => ["", "0 2 * * *", ""].map(str::to_owned),
    }
    .map(RwSignal::new);
    Effect::new(move || {
        if is_new {
            zone.set(browser::time_zone());
        }
    });

    let (starting, task, navigation) = (state.starting, Task::new(), Navigation::get());
    let save = move || {
        let Some(submission) = starting.sound_answers() else {
            return;
        };
        let time_zone = Some(zone.get().trim().to_owned()).filter(|zone| !zone.is_empty());
        let call = if is_new {
            api::add_schedule(&NewSchedule {
                name: name.get(),
                cron: cron.get(),
                time_zone,
                submission,
            })
        } else {
            api::edit_schedule(
                &name.get(),
                &ScheduleEdit {
                    cron: Some(cron.get()),
                    time_zone,
                    submission: Some(submission),
                },
            )
        };
        task.run(call, move |_| navigation.go("/schedules"));
    };
    let is_wanted = RwSignal::new(false);
    Effect::new(move || {
        if is_wanted.get() && starting.is_ready() {
            is_wanted.set(false);
            untrack(save);
        }
    });

    browser::listen("keydown", move |event: KeyboardEvent| {
        if browser::is_submit_key(&event) && browser::around_target(&event, ".repetition").is_some()
        {
            is_wanted.set(true);
        }
    });
    let (label, kind) = if is_new {
        (t!("Add the schedule"), ButtonStyle::Plain)
    } else {
        (
            t!("Save the schedule %{name}", name = name.get_untracked()),
            ButtonStyle::Primary,
        )
    };
    let name_field = is_new.then(|| {
        view! {
            <TextField
                id="schedule-name"
                label=t!("Name of the schedule")
                text=name
                placeholder="nightly"
            />
        }
    });
    view! {
        <div class="fields repetition">
            {name_field} <div class="fields" data-layout=if is_new { "split" } else { "stack" }>
                <TextField
                    id="cron"
                    label=t!("Cron expression")
                    text=cron
                    kind=InputKind::Code
                    hint=t!(
                        "Minute, hour, day, month and weekday. `0 2 * * 1-5` is 2:00 from Monday to Friday."
                    )
                />
                <TextField
                    id="time-zone"
                    label=t!("Time zone")
                    text=zone
                    placeholder="Europe/Berlin"
                />
            </div> <Actions>
                <Button
                    icon=lu::LuCalendarClock
                    label
                    kind
                    is_busy=move || is_wanted.get() || task.busy.get()
                    on_click=move || is_wanted.set(true)
                />
            </Actions> <TaskError task />
            <Show when=move || starting.has_tried.get() && !starting.errors.read().is_empty()>
                <Callout tone=Tone::Bad text=t!("Some answers need attention.") />
            </Show>
        </div>
    }
}
