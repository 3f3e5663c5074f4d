//! One source on the install page, and the skills that it turns out to have.

use goalpost_model::skill::{
    SkillFile, SkillRequest, SkillText, Skipped, StagedSkill, StagedSkills, short_commit,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    widgets::{
        Badge, Binding, Button, Callout, Checkbox, Code, Fact, Facts, Field, Fold, InlineForm,
        InputKind, Loading, Note, Output, TaskError, TextInput, Tone, toggled,
    },
};

const MOST_FILES: usize = 300;

#[derive(Clone, Copy)]
pub struct Source {
    number: usize,
    address: RwSignal<String>,
    /// Empty asks for all that it has.
    wanted: StoredValue<Vec<String>>,
    fetching: Task,
    staged: RwSignal<Option<StagedSkills>>,
    left_out: RwSignal<Vec<String>>,
}

impl Source {
    /// A source that Goalpost itself knows is fetched at once.
    pub fn new(number: usize, known: Option<String>, suggested: &str, wanted: Vec<String>) -> Self {
        let (is_known, address) = (
            known.is_some(),
            RwSignal::new(known.unwrap_or_else(|| suggested.to_owned())),
        );
        let source = Self {
            number,
            address,
            wanted: StoredValue::new(wanted),
            fetching: Task::new(),
            staged: RwSignal::new(None),
            left_out: RwSignal::new(Vec::new()),
        };
        if is_known {
            Effect::new(move || source.fetch());
        }
        source
    }

    fn fetch(self) {
        self.staged.set(None);
        let request = SkillRequest {
            source: self.address.get_untracked(),
            skills: self.wanted.get_value(),
        };
        self.fetching
            .run_instead(api::inspect_skills(&request), move |staged| {
                self.staged.set(Some(staged));
            });
    }

    pub fn fetch_if_needed(self) {
        if self.staged.read_untracked().is_none() {
            self.fetch();
        }
    }

    pub fn is_busy(self) -> bool {
        self.fetching.busy.get()
    }

    /// The ticket and the chosen skills, once fetched.
    pub fn picks(self) -> Option<(String, Vec<String>)> {
        let StagedSkills { ticket, skills, .. } = self.staged.get()?;
        Some((
            ticket,
            skills
                .into_iter()
                .map(|skill| skill.name)
                .filter(|name| !self.left_out.read().contains(name))
                .collect(),
        ))
    }
}

#[component]
pub fn SourcePanel(source: Source) -> impl IntoView {
    let retype = move |address| {
        source.address.set(address);
        source.staged.set(None);
    };
    let address = Binding::new(move || source.address.get(), retype);
    let id = format!("source-{}", source.number);
    let label = match &source.wanted.read_value()[..] {
        [] => t!("Source"),
        names => t!("Source of %{name}", name = names.join(", ")),
    };
    let found = move || {
        let staged = source.staged.get()?;
        let is_only = staged.skills.len() == 1;
        let commit = staged.commit.map(|commit| {
            view! {
                <Facts>
                    <Fact name=t!("Commit")>
                        <Code text=short_commit(&commit) />
                    </Fact>
                </Facts>
            }
        });
        let skills = staged
            .skills
            .into_iter()
            .map(|skill| view! { <SkillOffer source skill is_only /> });
        Some((
            commit,
            view! { <LeftOut all=staged.skipped /> },
            skills.collect_view(),
        ))
    };
    view! {
        <section class="form-section">
            <Field
                control=id.clone()
                label
                hint=t!(
                    "owner/repo, a git URL as pasted from a browser, or the path of a folder or zip."
                )
            >
                <InlineForm on_submit=move || source.fetch()>
                    <TextInput id text=address kind=InputKind::Code placeholder="owner/repo" />
                    <Button icon=lu::LuEye label=t!("Look") is_busy=source.fetching.busy />
                </InlineForm>
            </Field>
            <TaskError task=source.fetching />
            <Show when=move || source.fetching.busy.get()>
                <Note text=t!("Fetching…") />
                <Loading />
            </Show>
            {found}
        </section>
    }
}

#[component]
fn SkillOffer(source: Source, skill: StagedSkill, is_only: bool) -> impl IntoView {
    let name = StoredValue::new(skill.name.clone());
    let checked = Binding::new(
        move || !source.left_out.read().contains(&name.read_value()),
        move |is_on: bool| {
            source
                .left_out
                .update(|names| *names = toggled(names.clone(), name.get_value(), !is_on, true));
        },
    );
    let heading = view! { <h2>{skill.name}</h2> };
    let heading = if is_only {
        heading.into_any()
    } else {
        view! { <Checkbox checked>{heading}</Checkbox> }.into_any()
    };
    let count = skill.files.len();
    // Scripts first, so that none is among those left out.
    let (scripts, others): (Vec<_>, Vec<_>) = skill.files.into_iter().partition(|file| file.script);
    let title = t!(
        "Files: %{count}, of which scripts: %{scripts}",
        count,
        scripts = scripts.len()
    );
    let most = MOST_FILES.max(scripts.len());
    let files = scripts
        .into_iter()
        .chain(others)
        .take(most)
        .map(|file| view! { <FileLine file /> })
        .collect_view();
    view! {
        <article class="panel staged">
            {heading} <p class="description">{skill.description}</p> <Fold title opens_when=is_only>
                <ul class="file-names">{files}</ul>
            </Fold> <SkillTexts texts=skill.texts is_open=is_only />
        </article>
    }
}

/// Not rendered, since Markdown would hide comments and front matter, which the agent obeys.
#[component]
fn SkillTexts(texts: Vec<SkillText>, is_open: bool) -> impl IntoView {
    let has_several = texts.len() > 1;
    let draw = |(number, copy): (usize, SkillText)| {
        let title = match number {
            0 if has_several => t!("SKILL.md for every other agent"),
            0 => "SKILL.md".to_owned(),
            _ => t!("SKILL.md for %{agents}", agents = copy.agents.join(", ")),
        };
        view! {
            <Fold title opens_when=is_open>
                <Output text=copy.text />
            </Fold>
        }
    };
    texts.into_iter().enumerate().rev().map(draw).collect_view()
}

#[component]
pub fn LeftOut(all: Vec<Skipped>) -> impl IntoView {
    let draw = |Skipped { name, reason }| {
        view! { <Callout tone=Tone::Warning text=t!("%{name} is left out: %{reason}", name, reason) /> }
    };
    all.into_iter().map(draw).collect_view()
}

#[component]
fn FileLine(file: SkillFile) -> impl IntoView {
    view! {
        <li>
            <Code text=file.path />
            {file
                .script
                .then(|| {
                    view! { <Badge tone=Tone::Warning icon=lu::LuTerminal text=t!("Script") /> }
                })}
            <span class="note">{format!("{} KiB", file.bytes.div_ceil(1024))}</span>
        </li>
    }
}
