//! Skills against agents, with update and removal.

use goalpost_model::{
    agent::Agent,
    folder::{FolderKind, distinct_name},
    share,
    skill::{OwnFiles, Skill, SkillUpdate, short_commit},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    install::own_files::{GoAhead, OwnFilesWarning},
    patch::Patch,
};
use crate::{
    api::{self, Common, Task},
    navigation::{self, Navigation},
    route::form_address,
    widgets::{
        AfterLoading, Badge, Button, ButtonStyle, Callout, Chips, Code, ConfirmButton, Empty, Fact,
        Facts, LinkButton, PageHeader, Row, Rows, Select, TaskError, Tone, show_loaded,
    },
};

#[component]
pub fn SkillsPage() -> impl IntoView {
    let project = RwSignal::new(navigation::parameter("project"));
    let navigation = Navigation::get();
    Effect::new(move || {
        let address = share::filled_address("/skills", &[("project", &project.read())]);
        navigation.show(&address);
    });
    let skills = api::load(move || Some(api::skills(&project.read())));
    let agents = Common::get().agents;
    let folders = Common::get().folders;
    let places = move || {
        let mut projects = folders.get().unwrap_or_default();
        projects.retain(|folder| folder.kind == FolderKind::Project);
        let mut places = vec![(String::new(), t!("All skills"))];
        for folder in &projects {
            places.push((
                folder.path.clone(),
                t!(
                    "Those that %{name} sees",
                    name = distinct_name(&folder.path, &projects)
                ),
            ));
        }
        places
    };
    let list = show_loaded(skills, move |skills| {
        if skills.is_empty() {
            return view! {
                <Empty
                    icon=lu::LuPuzzle
                    title=t!("No skills yet")
                    next_step=t!("Add some from a git repository, a folder or a zip.")
                />
            }
            .into_any();
        }
        let rows = move || {
            let mut agents = agents.get().unwrap_or_default();
            agents.retain(|agent| agent.path.is_some());
            let draw =
                |skill: &Skill| view! { <SkillRow skill=skill.clone() agents=agents.clone() /> };
            skills.iter().map(draw).collect_view()
        };
        view! { <Rows>{rows}</Rows> }.into_any()
    });
    view! {
        <AfterLoading until=vec![skills.pending()]>
            <PageHeader
                title=t!("Skills")
                lead=t!("A skill counts as installed where an agent really finds it.")
            >
                <Select id="skills-project" name=t!("Project") options=places value=project />
                <LinkButton
                    icon=lu::LuPlus
                    label=t!("Add skills")
                    address=share::address("/skills/install", [("return", "/skills")])
                    kind=ButtonStyle::Primary
                />
            </PageHeader>
            {list}
        </AfterLoading>
    }
}

#[component]
fn SkillRow(skill: Skill, agents: Vec<Agent>) -> impl IntoView {
    let project = StoredValue::new(skill.project.clone().unwrap_or_default());
    let (name, task) = (StoredValue::new(skill.name.clone()), Task::new());
    let update = RwSignal::new(None::<SkillUpdate>);
    let edited = RwSignal::new(None::<OwnFiles>);
    let look_for_update = move || {
        let call = api::preview_skill_update(&name.read_value(), &project.read_value());
        task.run(call, move |found| update.set(Some(found)));
    };
    let apply = move |ticket: String| {
        let call = api::update_skill(&name.read_value(), &project.read_value(), ticket);
        task.run(call, move |_| update.set(None));
    };
    let remove = move || {
        task.run(
            api::remove_skill(&name.read_value(), &project.read_value()),
            move |_| edited.set(None),
        );
    };
    let remove_unless_edited = move || {
        let preview = api::preview_skill_removal(&name.read_value(), &project.read_value());
        task.run(preview, move |files| {
            if files.paths.is_empty() {
                remove();
            } else {
                edited.set(Some(files));
            }
        });
    };
    let manage = skill.source.is_some().then(|| {
        view! {
            <Button
                icon=lu::LuRefreshCw
                label=t!("Check for updates")
                kind=ButtonStyle::Quiet
                is_busy=task.busy
                on_click=look_for_update
            />
            <ConfirmButton
                icon=lu::LuTrash2
                label=t!("Remove")
                question=t!("Remove %{name}?", name = name.read_value())
                on_confirm=remove_unless_edited
            >
                <p>{t!("You can install it again from its source.")}</p>
            </ConfirmButton>
        }
    });
    let install = install_link(&skill, &agents)
        .map(|address| view! { <LinkButton icon=lu::LuDownload label=t!("Install") address /> });
    let reach = skill.project.as_ref().map(|path| {
        view! {
            <Badge
                tone=Tone::Accent
                icon=lu::LuFolder
                text=t!(
                    "Only the project %{path}", path = path.rsplit('/').next().unwrap_or_default()
                )
            />
        }
    });
    let title = view! {
        <strong>{skill.name.clone()}</strong>
        {reach}
    }
    .into_any();
    let actions = view! {
        {install}
        {manage}
    }
    .into_any();
    view! {
        <Row title actions>
            <p class="description">{skill.description.clone()}</p>
            <Presence skill=skill.clone() agents />
            <SkillFacts skill />
            <TaskError task />
            <GoAhead
                files=edited
                icon=lu::LuTrash2
                label=t!("Remove, and keep the copies")
                on_click=remove
            />
            {move || { update.get().map(|update| view! { <UpdateOffer update on_apply=apply /> }) }}
        </Row>
    }
}

/// Which agents find the skill.
#[component]
fn Presence(skill: Skill, agents: Vec<Agent>) -> impl IntoView {
    if skill.folders.is_empty() {
        return view! {
            <Chips>
                <Badge icon=lu::LuMinus text=t!("Not installed") />
            </Chips>
        }
        .into_any();
    }
    let badge = move |agent: Agent| {
        let (tone, icon, text) = if skill.agents.contains(&agent.name) {
            (
                Tone::Good,
                lu::LuCheck,
                t!("%{skill} · installed", skill = agent.label),
            )
        } else {
            (
                Tone::Neutral,
                lu::LuMinus,
                t!("%{skill} · missing", skill = agent.label),
            )
        };
        view! { <Badge tone icon text /> }
    };
    view! { <Chips>{agents.into_iter().map(badge).collect_view()}</Chips> }.into_any()
}

#[component]
fn SkillFacts(skill: Skill) -> impl IntoView {
    let presets = Common::get().presets;
    let needed_by = (!skill.needed_by.is_empty()).then(|| {
        let links = move || {
            let needing = presets
                .get()
                .into_iter()
                .flatten()
                .filter(|preset| skill.needed_by.contains(&preset.id));
            needing
                .map(|preset| view! { <a href=form_address(&preset.id)>{preset.name}</a> })
                .collect_view()
        };
        view! { <Fact name=t!("Needed by")>{links}</Fact> }
    });
    let folders = skill
        .folders
        .into_iter()
        .map(|text| view! { <Code text /> })
        .collect_view();
    view! {
        <Facts>
            {skill
                .source
                .map(|text| {
                    view! {
                        <Fact name=t!("Source")>
                            <Code text />
                        </Fact>
                    }
                })}
            {skill
                .commit
                .map(|commit| {
                    view! {
                        <Fact name=t!("Commit")>
                            <Code text=short_commit(&commit) />
                        </Fact>
                    }
                })} {needed_by}
            {(!folders.is_empty()).then(|| view! { <Fact name=t!("Folders")>{folders}</Fact> })}
        </Facts>
    }
}

/// Installs only for the agents that lack the skill, so that the others' copies are left alone.
fn install_link(skill: &Skill, agents: &[Agent]) -> Option<String> {
    let lacking = agents
        .iter()
        .filter(|agent| !skill.agents.contains(&agent.name));
    let mut pairs: Vec<_> = lacking
        .map(|agent| ("agent", agent.name.as_str()))
        .collect();
    if pairs.is_empty() && !skill.folders.is_empty() {
        return None;
    }
    pairs.push(("skill", skill.name.as_str()));
    pairs.push(("source", skill.source.as_deref().unwrap_or_default()));
    pairs.push(("project", skill.project.as_deref().unwrap_or_default()));
    pairs.push(("return", "/skills"));
    Some(share::filled_address("/skills/install", &pairs))
}

#[component]
fn UpdateOffer(update: SkillUpdate, #[prop(into)] on_apply: Callback<String>) -> impl IntoView {
    if update.changes.is_empty() {
        return view! { <Callout tone=Tone::Good text=t!("It is up to date.") /> }.into_any();
    }
    let label = match &update.to_commit {
        Some(commit) => t!("Update to %{version}", version = short_commit(commit)),
        None => t!("Update"),
    };
    view! {
        {update
            .renamed_to
            .map(|name| {
                view! {
                    <Callout text=t!(
                        "Its source now calls it %{name}. It keeps its name here.", name
                    ) />
                }
            })}
        <OwnFilesWarning files=update.own_files />
        <div class="diff">
            {update.changes.into_iter().map(|file| view! { <Patch file /> }).collect_view()}
        </div>
        <Button
            icon=lu::LuDownload
            label
            kind=ButtonStyle::Primary
            on_click=move || on_apply.run(update.ticket.clone())
        />
    }
    .into_any()
}
