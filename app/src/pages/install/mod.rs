//! The install page: look at skills, choose the agents, install, and go back.

pub mod own_files;
mod source;

use goalpost_model::{
    folder::FolderKind,
    share,
    skill::{SkillInstall, SkillSource},
};
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
};

use self::source::Source;
use crate::{
    api::{self, Task},
    widgets::{self, Button, Tone, all},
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
    for (name, value) in
        form_urlencoded::parse(use_location().search.get_untracked().as_bytes()).into_owned()
    {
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

pub fn install() -> AnyView {
    let wanted = StoredValue::new(read_address());
    let title = match &wanted.read_value().skills[..] {
        [] => t!("Add skills"),
        skills => t!("Install %{name}", name = skills.join(", ")),
    };
    let known = api::load(move || {
        let wanted = wanted.read_value();
        let preset = wanted
            .back
            .strip_prefix("/presets/")
            .and_then(|rest| form_urlencoded::parse(rest.split('?').next()?.as_bytes()).next());
        Some(api::skill_sources(
            &wanted.skills,
            &preset.map(|(id, _)| id).unwrap_or_default(),
        ))
    });
    let content = known.view(move |known| {
        let sources = by_source(known, &wanted.read_value().source);
        view! { <div class="task-form"><div class="task-fields">{all(sources.iter().map(|source| source.panel()))}</div>{destination(sources, wanted)}</div> }.into_any()
    });
    let back = widgets::link_button(
        "button quiet",
        lu::LuArrowLeft,
        t!("Back"),
        wanted.read_value().back.clone(),
    );
    all([
        widgets::page_header(
            title,
            &t!(
                "Look before you install: an agent follows a skill's text and may run its scripts. Installing runs nothing."
            ),
            back,
        ),
        content,
    ])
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

fn destination(sources: Vec<Source>, wanted: StoredValue<Wanted>) -> AnyView {
    let agents = api::load(|| Some(api::agents()));
    let (picked, project, task) = (
        RwSignal::new(None::<Vec<String>>),
        RwSignal::new(String::new()),
        Task::new(),
    );
    let offered = move || {
        agents.get().into_iter().flatten().filter(move |agent| {
            agent.path.is_some() || wanted.read_value().agents.contains(&agent.name)
        })
    };
    let chosen = move || {
        let asked = Some(wanted.read_value().agents.clone()).filter(|asked| !asked.is_empty());
        picked
            .get()
            .or(asked)
            .unwrap_or_else(|| offered().map(|agent| agent.name).collect())
    };
    let agent_boxes = widgets::dynamic(move || {
        all(offered().map(|agent| {
            let name = StoredValue::new(agent.name);
            let set = move |on| {
                picked.set(Some(widgets::toggled(
                    untrack(chosen),
                    name.get_value(),
                    on,
                    true,
                )));
            };
            widgets::checkbox(
                None,
                widgets::flag(move || chosen().contains(&name.read_value())),
                set,
                agent.label.into_any(),
            )
        }))
    });
    let places = places(wanted, project);

    let (sources, navigate, is_asked) = (
        StoredValue::new(sources),
        use_navigate(),
        RwSignal::new(None),
    );
    let go_back =
        Callback::new(move |()| navigate(&wanted.read_value().back, NavigateOptions::default()));
    let no_agent = widgets::text_of(move || {
        if chosen().is_empty() {
            t!("Choose the agents to install the skill for.")
        } else {
            String::new()
        }
    });
    let last_sent = StoredValue::new(None::<SkillInstall>);
    // A click waits for the fetches, so that one click is enough.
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
        request.agents = untrack(chosen);
        request.project = Some(project.get_untracked());
        // The refusal named the files of one choice of skills, agents and project, and no other.
        let is_unchanged = last_sent.read_value().as_ref() == Some(&request);
        last_sent.set_value(Some(request.clone()));
        request.replace = replace && is_unchanged;
        if !request.skills.is_empty() && !request.agents.is_empty() {
            task.run(api::install_skills(&request), move |_| go_back.run(()));
        }
    });
    let ask = move |replace| {
        sources
            .read_value()
            .iter()
            .for_each(|source| source.fetch_if_needed());
        is_asked.set(Some(replace));
    };
    view! {
        <aside class="task-side" aria-label=t!("Where to install")>
            {widgets::field(None, t!("Agents"), false, None, no_agent, agent_boxes)}
            {widgets::field(Some("install-for"), t!("Install for"), false, None, String::new().into(), places)}
            <div class="start">
                {task.error_view()}
                {widgets::when(move || is_asked.get().is_some(), || widgets::callout(Tone::Neutral, &t!("Installing as soon as the source is fetched.")))}
                {offer_to_replace(task, move || ask(true))}
                {Button::new(lu::LuDownload, t!("Install")).primary().busy_with(task).on_click(move || ask(false))}
            </div>
        </aside>
    }
    .into_any()
}

/// After a refusal for what is in the way: all its files, and the button that replaces them.
fn offer_to_replace(task: Task, replace: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    widgets::dynamic(move || match task.error.get() {
        Some(error) if error.code == "skill-exists" => {
            let paths: Vec<String> = error.fields.into_keys().collect();
            let button = Button::new(lu::LuReplace, t!("Replace it")).on_click(replace);
            all([own_files::list(&paths), button])
        }
        _ => ().into_any(),
    })
}

/// The choice between the user's own skills and those of one project.
fn places(wanted: StoredValue<Wanted>, project: RwSignal<String>) -> AnyView {
    let folders = api::load(|| Some(api::folders()));
    widgets::dynamic(move || {
        let own = Some(wanted.read_value().project.clone()).filter(|path| !path.is_empty());
        let known = folders.get().into_iter().flatten().filter(|folder| {
            folder.kind == FolderKind::Project && Some(&folder.path) != own.as_ref()
        });
        let projects = own
            .iter()
            .cloned()
            .chain(known.map(|folder| folder.path))
            .map(|path| (path.clone(), t!("Only the project %{path}", path)));
        widgets::select(
            "install-for",
            None,
            [(String::new(), t!("You, in every project"))]
                .into_iter()
                .chain(projects)
                .collect(),
            project.into(),
            move |path| project.set(path),
        )
    })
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
