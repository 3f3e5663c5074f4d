//! The install page: look at skills, choose the agents, install, and go back.

pub mod own_files;
mod source;

use goalpost_model::{
    agent::Agent,
    folder::FolderKind,
    share,
    skill::{SkillInstall, SkillSource},
};
use icondata_lu as lu;
use leptos::prelude::*;

pub use self::source::LeftOut;
use self::source::{Source, SourcePanel};
use crate::{
    api::{self, Common, Task},
    navigation::{self, Navigation},
    route::preset_of_form,
    widgets::{
        AfterLoading, Binding, Button, ButtonStyle, Callout, Checkbox, Field, LinkButton, Output,
        PageHeader, Select, TaskError, Tone, show_loaded, toggled,
    },
};

/// What the address asks for.
#[derive(Default)]
struct Wanted {
    skills: Vec<String>,
    agents: Vec<String>,
    project: String,
    /// Only fills the input in. A link must not make Goalpost fetch what its author chose.
    source: String,
    back: String,
}

fn read_address() -> Wanted {
    let mut wanted = Wanted {
        back: "/skills".into(),
        ..Wanted::default()
    };
    for (name, value) in form_urlencoded::parse(navigation::query().as_bytes()).into_owned() {
        match name.as_str() {
            "skill" => wanted.skills.push(value),
            "agent" => wanted.agents.push(value),
            "project" => wanted.project = value,
            "source" => wanted.source = value,
            "return" if share::is_local_path(&value) => wanted.back = value,
            _ => {}
        }
    }
    wanted
}

#[component]
pub fn InstallPage() -> impl IntoView {
    let wanted = StoredValue::new(read_address());
    let title = match &wanted.read_value().skills[..] {
        [] => t!("Add skills"),
        skills => t!("Install %{name}", name = skills.join(", ")),
    };
    let back = wanted.read_value().back.clone();
    let preset = preset_of_form(&back).unwrap_or_default();
    let known = api::load(move || Some(api::skill_sources(&wanted.read_value().skills, &preset)));
    let content = show_loaded(known, move |known| {
        let sources = by_source(known, &wanted.read_value().source);
        let panels = sources
            .iter()
            .map(|source| view! { <SourcePanel source=*source /> })
            .collect_view();
        view! {
            <div class="task-form">
                <div class="task-fields">{panels}</div>
                <Destination sources wanted />
            </div>
        }
    });
    view! {
        <AfterLoading until=vec![known.pending()]>
            <PageHeader
                title
                lead=t!(
                    "Look before you install: an agent follows a skill's text and may run its scripts. Installing runs nothing."
                )
            >
                <LinkButton
                    icon=lu::LuArrowLeft
                    label=t!("Back")
                    address=back
                    kind=ButtonStyle::Quiet
                />
            </PageHeader>
            {content}
        </AfterLoading>
    }
}

/// Skills of one source are fetched together. One without a known source has a panel of its own.
fn by_source(known: Vec<SkillSource>, suggested: &str) -> Vec<Source> {
    let mut groups: Vec<(Option<String>, Vec<String>)> = Vec::new();
    for SkillSource { name, source } in known {
        let source = source.filter(|source| suggested.is_empty() || source == suggested);
        match groups
            .iter_mut()
            .find(|(other, _)| other.is_some() && *other == source)
        {
            Some((_, names)) => names.push(name),
            None => groups.push((source, vec![name])),
        }
    }
    if groups.is_empty() {
        groups.push((None, Vec::new()));
    }
    groups
        .into_iter()
        .enumerate()
        .map(|(number, (known, skills))| Source::new(number, known, suggested, skills))
        .collect()
}

#[component]
fn Destination(sources: Vec<Source>, wanted: StoredValue<Wanted>) -> impl IntoView {
    let agents = Common::get().agents;
    let offered = move || {
        let all = agents.get().into_iter().flatten();
        all.filter(move |agent| {
            agent.path.is_some() || wanted.read_value().agents.contains(&agent.name)
        })
    };
    let picked = RwSignal::new(None::<Vec<String>>);
    let chosen = Memo::new(move |_| {
        let asked = Some(wanted.read_value().agents.clone()).filter(|asked| !asked.is_empty());
        picked
            .get()
            .or(asked)
            .unwrap_or_else(|| offered().map(|agent| agent.name).collect())
    });
    let boxes = move || {
        let draw = |agent: Agent| {
            let name = StoredValue::new(agent.name);
            let checked = Binding::new(
                move || chosen.read().contains(&name.read_value()),
                move |is_on| {
                    picked.set(Some(toggled(
                        chosen.get_untracked(),
                        name.get_value(),
                        is_on,
                        true,
                    )));
                },
            );
            view! { <Checkbox checked>{agent.label}</Checkbox> }
        };
        offered().map(draw).collect_view()
    };
    let no_agent = Memo::new(move |_| {
        if chosen.read().is_empty() {
            t!("Choose the agents to install the skill for.")
        } else {
            String::new()
        }
    });
    let project = RwSignal::new(String::new());
    view! {
        <aside class="task-side" aria-label=t!("Where to install")>
            <Field label=t!("Agents") error=no_agent>
                {boxes}
            </Field>
            <Field control="install-for" label=t!("Install for")>
                <Places wanted project />
            </Field>
            <InstallButtons sources agents=chosen project back=wanted.read_value().back.clone() />
        </aside>
    }
}

#[component]
fn InstallButtons(
    sources: Vec<Source>,
    agents: Memo<Vec<String>>,
    project: RwSignal<String>,
    back: String,
) -> impl IntoView {
    let (sources, back) = (StoredValue::new(sources), StoredValue::new(back));
    let (task, navigation) = (Task::new(), Navigation::get());
    // While a click waits for the fetches: whether it was one on Replace.
    let is_asked = RwSignal::new(None);
    let has_no_skill = RwSignal::new(false);
    let last_sent = StoredValue::new(None::<SkillInstall>);
    Effect::new(move || {
        let Some(replace) = is_asked
            .get()
            .filter(|_| !sources.read_value().iter().any(|source| source.is_busy()))
        else {
            return;
        };
        is_asked.set(None);
        let Some(mut request) = untrack(|| request_for(&sources.read_value())) else {
            return;
        };
        request.agents = agents.get_untracked();
        request.project = Some(project.get_untracked());
        // The refusal named the files of one choice of skills, agents and project, and no other.
        let is_unchanged = last_sent.read_value().as_ref() == Some(&request);
        last_sent.set_value(Some(request.clone()));
        request.replace = replace && is_unchanged;
        has_no_skill.set(request.skills.is_empty());
        if !request.skills.is_empty() && !request.agents.is_empty() {
            task.run(api::install_skills(&request), move |_| {
                navigation.go(&back.read_value());
            });
        }
    });
    let ask = move |replace| {
        sources
            .read_value()
            .iter()
            .for_each(|source| source.fetch_if_needed());
        is_asked.set(Some(replace));
    };
    let in_the_way = move || {
        let refusal = task
            .error
            .get()
            .filter(|error| error.code == "skill-exists")?;
        let paths: Vec<String> = refusal.fields.into_keys().collect();
        Some(view! {
            <Output text=paths.join("\n") />
            <Button icon=lu::LuReplace label=t!("Replace it") on_click=move || ask(true) />
        })
    };
    view! {
        <div class="start">
            <TaskError task />
            <Show when=move || is_asked.get().is_some()>
                <Callout text=t!("Installing as soon as the source is fetched.") />
            </Show>
            <Show when=move || has_no_skill.get()>
                <Callout tone=Tone::Warning text=t!("Choose the skills to install.") />
            </Show>
            {in_the_way}
            <Button
                icon=lu::LuDownload
                label=t!("Install")
                kind=ButtonStyle::Primary
                is_busy=task.busy
                on_click=move || ask(false)
            />
        </div>
    }
}

/// The choice between the user's own skills and those of one project.
#[component]
fn Places(wanted: StoredValue<Wanted>, project: RwSignal<String>) -> impl IntoView {
    let folders = Common::get().folders;
    let options = move || {
        let own = wanted.read_value().project.clone();
        let mut known = folders.get().unwrap_or_default();
        known.retain(|folder| folder.kind == FolderKind::Project && folder.path != own);
        let paths = [own]
            .into_iter()
            .chain(known.into_iter().map(|folder| folder.path));
        let mut options = vec![(String::new(), t!("You, in every project"))];
        options.extend(
            paths
                .filter(|path| !path.is_empty())
                .map(|path| (path.clone(), t!("Only the project %{path}", path))),
        );
        options
    };
    view! { <Select id="install-for" options value=project /> }
}

/// The tickets and chosen skills of all sources. None until each is fetched.
fn request_for(sources: &[Source]) -> Option<SkillInstall> {
    let mut request = SkillInstall::default();
    for source in sources {
        let (ticket, skills) = source.picks()?;
        request.tickets.push(ticket);
        request.skills.extend(skills);
    }
    Some(request)
}
