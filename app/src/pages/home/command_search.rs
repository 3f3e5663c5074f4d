//! `/` in the composer: the commands of all presets.

use std::collections::BTreeMap;

use goalpost_model::{
    draft::{split_command_search, with_command_as_task},
    preset::FoundCommand,
    share::install_link,
    submission::Submission,
};
use icondata_lu as lu;
use leptos::{ev::KeyboardEvent, prelude::*};

use crate::{
    api::{self, Loaded},
    browser,
    form::State,
    route::form_address,
    widgets::{Binding, Button, ButtonStyle, Highlight, LinkButton, Note, presets::SkillBadge},
};

#[derive(Clone, Copy)]
pub struct CommandSearch {
    state: StoredValue<State>,
    goal: Binding<String>,
    /// The word after the slash, with the slash. It is empty while nothing is searched for.
    word: Memo<String>,
    /// The word that the user has closed the list for.
    dismissed: RwSignal<String>,
    found: Loaded<Vec<FoundCommand>>,
    highlight: Highlight,
}

impl CommandSearch {
    pub fn new(state: State, goal: Binding<String>) -> Self {
        let typed = Memo::new(move |_| {
            split_command_search(&goal.get())
                .map(|(search, _)| format!("/{search}"))
                .unwrap_or_default()
        });
        let dismissed = RwSignal::new(String::new());
        Effect::watch(
            move || typed.get(),
            move |_, _, _| dismissed.set(String::new()),
            false,
        );
        let word = Memo::new(move |_| {
            Some(typed.get())
                .filter(|word| *word != dismissed.get())
                .unwrap_or_default()
        });
        let found = api::load_later(move || {
            Some(api::commands(
                word.get().strip_prefix('/')?,
                &state.agent_name.get(),
                &state.project_path.get(),
            ))
        });
        Self {
            state: StoredValue::new(state),
            goal,
            word,
            dismissed,
            found,
            highlight: Highlight::new("#found-commands", word.into()),
        }
    }

    pub fn obey(self, event: &KeyboardEvent) {
        let word = self.word.get_untracked();
        if word.is_empty() {
            return;
        }
        if event.key() == "Escape" {
            event.prevent_default();
            self.dismissed.set(word);
        } else if event.key() == "Enter" && untrack(|| self.found.is_stale()) {
            // The list is still that of fewer letters.
            event.prevent_default();
        } else if self.goal.get_untracked().ends_with(&word) {
            // Once the user has written on, Enter and the arrows belong to the text again.
            self.highlight.obey(event);
        }
    }

    /// The address of the command's form, with the text and the settings that were made here.
    fn link_to(self, found: &FoundCommand) -> String {
        let here = self.state.read_value().answers.get();
        // Checks that were only filled in are those of another preset.
        let typed = self.state.read_value().kept.draft.get().answers;
        let mut answers = Submission {
            preset: found.preset.clone(),
            commands: vec![found.command.id.clone()],
            values: BTreeMap::new(),
            done_when: typed.done_when,
            checks: typed.checks,
            issues: Vec::new(),
            ..here
        };
        if let (Some(name), Some((_, text))) =
            (&found.text_field, split_command_search(&self.goal.get()))
        {
            answers.push_value(name, text.to_owned());
        }
        answers.link()
    }
}

#[component]
pub fn CommandList(search: CommandSearch) -> impl IntoView {
    let is_all_of_the_text = Memo::new(move |_| search.word.get() == search.goal.get());
    move || {
        let found = search.found.get()?;
        if found.is_empty() {
            // Within a sentence, it is more likely a path.
            return is_all_of_the_text
                .get()
                .then(|| view! { <Note text=t!("No command matches.") /> }.into_any());
        }
        let lines = found
            .into_iter()
            .enumerate()
            .map(|(place, found)| view! { <FoundLine search found place /> });
        Some(
            view! {
                <ul id="found-commands" class="options" aria-label=t!("Commands")>
                    {lines.collect_view()}
                </ul>
                <Show when=move || {
                    !search.state.read_value().answers.read().attachments.is_empty()
                }>
                    <Note text=t!(
                        "The attached files stay here. Attach them again in the command's form."
                    ) />
                </Show>
            }
            .into_any(),
        )
    }
}

#[component]
fn FoundLine(search: CommandSearch, found: FoundCommand, place: usize) -> impl IntoView {
    /// A longer way back would not fit in an address. The text is still in the composer then.
    const LONGEST_WAY_BACK: usize = 8000;
    let FoundCommand {
        command,
        preset,
        preset_name,
        has_skill,
        missing_skills,
        ..
    } = found.clone();
    let name = format!("{preset}:{}", command.id);
    let add_as_task = move || {
        search
            .goal
            .update(|text| *text = with_command_as_task(text, &name));
        browser::focus_soon("#goal");
    };
    let address = Memo::new(move |_| search.link_to(&found));
    let install = (!missing_skills.is_empty()).then(|| {
        let state = search.state.get_value();
        let address = Memo::new(move |_| {
            let back = Some(address.get()).filter(|back| back.len() < LONGEST_WAY_BACK);
            let back = back.unwrap_or_else(|| form_address(&preset));
            install_link(
                &missing_skills,
                state.answers.read().agent.as_deref(),
                &back,
                &state.project_path.get(),
            )
        });
        view! { <LinkButton icon=lu::LuDownload label=t!("Install") address /> }
    });
    view! {
        <li>
            <a href=address data-option="" aria-current=search.highlight.mark(place)>
                <strong>{command.label}</strong>
                <span class="note">{preset_name}</span>
                <span class="note option-text">{command.description}</span>
                {command.skill.map(|skill| view! { <SkillBadge skill is_installed=has_skill /> })}
            </a>
            {install}
            <Button
                icon=lu::LuListPlus
                label=t!("As a task")
                kind=ButtonStyle::Quiet
                on_click=add_as_task
            />
        </li>
    }
}
