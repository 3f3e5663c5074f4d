//! Adding a preset: fetch it, show all that it will ask and run, and only then install.

use goalpost_model::{
    preset::{PackageSource, PresetDetails, PresetSummary, Severity, StagedPreset, StagedPresets},
    skill::OwnFiles,
};
use icondata_lu as lu;
use leptos::{ev::Event, prelude::*};

use super::about::Requirements;
use crate::{
    api::{self, Call, Task},
    browser,
    pages::install::{LeftOut, own_files::GoAhead},
    route::form_address,
    widgets::{
        Actions, Badge, Button, ButtonStyle, Callout, Icon, InlineForm, InputKind, LinkButton,
        Loading, Markdown, Note, TaskError, TextInput, Tone, presets::Diagnostics,
    },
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
        task.run_instead(call, move |staged| {
            self.staged.set(Some(staged));
            browser::focus_soon("#adding");
        });
    }

    fn install(self, ticket: String) {
        self.task.run(api::install_package(ticket), move |added| {
            let names = added.into_iter().map(|preset| (preset.id, preset.name));
            self.staged.set(None);
            self.added.set(names.collect());
        });
    }
}

#[component]
pub fn AddForm(adding: Adding) -> impl IntoView {
    // A task of its own, so that a refusal stands beside the box where it can be corrected.
    let (source, task) = (RwSignal::new(String::new()), Task::new());
    let look = move || {
        let source = PackageSource {
            source: source.get_untracked(),
            catalog: None,
        };
        adding.stage(task, api::inspect_package(&source));
    };
    let upload = move |event: Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(zip) = input.files().and_then(|files| files.get(0)) {
            adding.stage(task, api::upload_package(zip));
        }
        input.set_value("");
    };
    view! {
        <InlineForm on_submit=look>
            <TextInput
                id="package-source"
                text=source
                kind=InputKind::Code
                name=t!("Source")
                placeholder="owner/repo"
            />
            <Button icon=lu::LuEye label=t!("Look") is_busy=task.busy />
            <label class="button upload">
                <Icon symbol=lu::LuUpload />
                {t!("Upload a zip")}
                <input type="file" accept=".zip" class="visually-hidden" on:change=upload />
            </label>
        </InlineForm>
        <TaskError task />
        <Note text=t!("owner/repo, a git URL, the URL of a zip, or the path of a folder or zip.") />
    }
}

#[component]
pub fn AddingPreview(adding: Adding) -> impl IntoView {
    let receipt = |(id, name): (String, String)| {
        view! {
            <div class="banner">
                <Callout tone=Tone::Good text=t!("%{name} is installed.", name) />
                <LinkButton
                    icon=lu::LuPlay
                    label=t!("Use")
                    address=form_address(&id)
                    kind=ButtonStyle::Primary
                />
            </div>
        }
    };
    view! {
        <div id="adding" class="adding" tabindex="-1" role="region" aria-label=t!("Add a preset")>
            <TaskError task=adding.task />
            <Show when=move || adding.task.busy.get() && adding.staged.read().is_none()>
                <Note text=t!("Fetching…") />
                <Loading />
            </Show>
            {move || adding.staged.get().map(|staged| view! { <Offer adding staged /> })}
            {move || adding.added.get().into_iter().map(receipt).collect_view()}
        </div>
    }
}

#[component]
fn Offer(adding: Adding, staged: StagedPresets) -> impl IntoView {
    let has_error = |staged: &&StagedPreset| {
        let mut diagnostics = staged.details.preset.summary.diagnostics.iter();
        diagnostics.any(|found| found.severity == Severity::Error)
    };
    let faulty = staged.presets.iter().filter(has_error).count();
    let refusal = (faulty > 0).then(|| {
        view! { <Callout tone=Tone::Bad text=t!("A package with an error cannot be installed.") /> }
    });
    let ticket = StoredValue::new(staged.ticket);
    let edited = RwSignal::new(None::<OwnFiles>);
    let install = move || adding.install(ticket.get_value());
    let install_unless_edited = move || {
        adding.task.run(
            api::preview_package_install(ticket.get_value()),
            move |files| {
                let was_cancelled = ticket.is_disposed();
                if was_cancelled {
                    return;
                }
                if files.paths.is_empty() {
                    install();
                } else {
                    edited.set(Some(files));
                }
            },
        );
    };
    let install_button = (faulty < staged.presets.len()).then(|| {
        view! {
            <Button
                icon=lu::LuDownload
                label=t!("Install")
                kind=ButtonStyle::Primary
                is_busy=adding.task.busy
                on_click=install_unless_edited
            />
        }
    });
    let presets = staged
        .presets
        .into_iter()
        .map(|preset| view! { <Description details=preset.details replaces=preset.replaces /> });
    view! {
        <div class="panel staged">
            {presets.collect_view()} <LeftOut all=staged.skipped /> {refusal}
            <Actions>
                {install_button}
                <Button
                    icon=lu::LuX
                    label=t!("Cancel")
                    kind=ButtonStyle::Quiet
                    on_click=move || adding.staged.set(None)
                />
            </Actions>
            <GoAhead
                files=edited
                icon=lu::LuDownload
                label=t!("Install, and keep the copies")
                on_click=install
            />
        </div>
    }
}

/// All that a preset will ask for and run.
#[component]
pub fn Description(
    details: PresetDetails,
    #[prop(optional_no_strip)] replaces: Option<PresetSummary>,
) -> impl IntoView {
    let summary = details.preset.summary.clone();
    let replaces = replaces.map(|old| {
        let text = t!(
            "It takes the place of %{name} %{version}.",
            name = old.name,
            version = old.version.unwrap_or_default()
        );
        view! { <Callout text /> }
    });
    view! {
        <h2>{summary.name}{summary.version.map(|text| view! { <Badge text /> })}</h2>
        <p class="description">{summary.description}</p>
        {replaces}
        <Requirements preset=details.preset />
        <Diagnostics all=summary.diagnostics />
        {details
            .store_page_html
            .map(|html| {
                view! {
                    <div class="store-page" tabindex="0">
                        <Markdown html />
                    </div>
                }
            })}
    }
}
