//! Adding a preset: fetch it, show all that it will ask and run, and only then install.

use goalpost_model::{
    preset::{PackageSource, Severity, StagedPreset, StagedPresets},
    skill::OwnFiles,
};
use icondata_lu as lu;
use leptos::{
    ev::{Event, SubmitEvent},
    prelude::*,
};

use super::about;
use crate::{
    api::{self, Call, Task},
    browser,
    pages::install::own_files,
    widgets::{self, Button, Text, Tone, all},
};

#[derive(Clone, Copy)]
pub struct Adding {
    task: Task,
    staged: RwSignal<Option<StagedPresets>>,
    /// The id and name of each preset that was just added.
    added: RwSignal<Vec<(String, String)>>,
}

impl Adding {
    pub fn new() -> Self {
        Self {
            task: Task::new(),
            staged: RwSignal::new(None),
            added: RwSignal::new(Vec::new()),
        }
    }

    pub fn inspect(self, source: &PackageSource) {
        self.stage(self.task, api::inspect_package(source));
        browser::focus_soon("#adding");
    }

    fn stage(self, task: Task, call: Call<StagedPresets>) {
        self.staged.set(None);
        self.added.set(Vec::new());
        self.task.error.set(None);
        task.run(call, move |staged| {
            self.staged.set(Some(staged));
            browser::focus_soon("#adding");
        });
    }

    pub fn form(self) -> AnyView {
        // A task of its own, so that a refusal stands beside the box where it can be corrected.
        let (source, task) = (RwSignal::new(String::new()), Task::new());
        let look = move |event: SubmitEvent| {
            event.prevent_default();
            self.stage(
                task,
                api::inspect_package(&PackageSource {
                    source: source.get_untracked(),
                    catalog: None,
                }),
            );
        };
        let upload = move |event: Event| {
            let input = event_target::<web_sys::HtmlInputElement>(&event);
            if let Some(zip) = input.files().and_then(|files| files.get(0)) {
                self.stage(task, api::upload_package(zip));
            }
            input.set_value("");
        };
        view! {
            <form class="inline-form" on:submit=look>
                {Text::bound("package-source", source).monospace().placeholder("owner/repo".to_owned()).named(t!("Source"))}
                {Button::new(lu::LuEye, t!("Look")).busy_with(task).submitting()}
                <label class="button upload">{widgets::icon(lu::LuUpload)}{t!("Upload a zip")}<input type="file" accept=".zip" class="visually-hidden" on:change=upload /></label>
            </form>
            {task.error_view()}
            {widgets::note(&t!("owner/repo, a git URL, the URL of a zip, or the path of a folder or zip."))}
        }
        .into_any()
    }

    pub fn preview(self) -> AnyView {
        let added = |(id, name): (String, String)| {
            let open = widgets::link_button(
                "button primary",
                lu::LuPlay,
                t!("Use"),
                format!("/presets/{}", goalpost_model::share::segment(&id)),
            );
            view! { <div class="banner">{widgets::callout(Tone::Good, &t!("%{name} is installed.", name))}{open}</div> }
                .into_any()
        };
        view! {
            <div id="adding" class="adding" tabindex="-1" role="region" aria-label=t!("Add a preset")>
                {self.task.error_view()}
                {widgets::when(move || self.task.busy.get() && self.staged.read().is_none(), || all([widgets::note(&t!("Fetching…")), widgets::loading()]))}
                {widgets::dynamic(move || self.staged.get().map(|staged| self.offer(staged)).into_any())}
                {widgets::dynamic(move || all(self.added.get().into_iter().map(added)))}
            </div>
        }
        .into_any()
    }

    fn install(self, ticket: String) {
        self.task.run(api::install_package(ticket), move |added| {
            let names = added.into_iter().map(|preset| (preset.id, preset.name));
            self.staged.set(None);
            self.added.set(names.collect());
        });
    }

    fn offer(self, StagedPresets { ticket, presets }: StagedPresets) -> AnyView {
        let is_sound = presets
            .iter()
            .flat_map(|staged| &staged.details.preset.summary.diagnostics)
            .all(|found| found.severity != Severity::Error);
        let ticket = StoredValue::new(ticket);
        let edited = RwSignal::new(None::<OwnFiles>);
        let install = move || self.install(ticket.get_value());
        let install_unless_edited = move || {
            let preview = api::preview_package_install(ticket.get_value());
            self.task.run(preview, move |files| {
                let was_cancelled = ticket.is_disposed();
                if was_cancelled {
                    return;
                }
                if files.paths.is_empty() {
                    install();
                } else {
                    edited.set(Some(files));
                }
            });
        };
        let install_button = if is_sound {
            Button::new(lu::LuDownload, t!("Install"))
                .primary()
                .busy_with(self.task)
                .on_click(install_unless_edited)
        } else {
            widgets::callout(
                Tone::Bad,
                &t!("A package with an error cannot be installed."),
            )
        };
        let cancel = Button::new(lu::LuX, t!("Cancel"))
            .quiet()
            .on_click(move || self.staged.set(None));
        let go_ahead = Button::new(lu::LuDownload, t!("Install, and keep the copies"));
        view! {
            <div class="panel staged">
                {all(presets.into_iter().map(describe))}
                <div class="actions">{install_button}{cancel}</div>
                {own_files::confirmation(edited, go_ahead, install)}
            </div>
        }
        .into_any()
    }
}

pub fn describe(StagedPreset { details, replaces }: StagedPreset) -> AnyView {
    let summary = &details.preset.summary;
    let replaces = replaces.map(|old| {
        widgets::callout(
            Tone::Neutral,
            &t!(
                "It takes the place of %{name} %{version}.",
                name = old.name,
                version = old.version.unwrap_or_default()
            ),
        )
    });
    view! {
        <h2>{summary.name.clone()}{summary.version.clone().map(|version| widgets::badge(Tone::Neutral, None, version))}</h2>
        <p class="description">{summary.description.clone()}</p>
        {replaces}
        {about::requirements(&details.preset)}
        {widgets::presets::diagnostics(&summary.diagnostics)}
        {details.store_page_html.map(|html| view! { <div class="store-page" tabindex="0">{widgets::markdown(html)}</div> })}
    }
    .into_any()
}
