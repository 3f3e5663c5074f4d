//! A preset's form and commands, in one language.

use macro_rules_attribute::apply;

use crate::{prelude::split_slash_word, scope::Access};

#[apply(wire)]
#[derive(Default)]
pub struct Form {
    pub submit_label: Option<String>,
    pub sections: Vec<Section>,
    pub groups: Vec<CommandGroup>,
    /// In catalog order, which is also the order of a run's steps.
    pub commands: Vec<Command>,
}

#[apply(wire)]
pub struct Section {
    pub title: Option<String>,
    pub description: Option<String>,
    pub layout: Layout,
    pub fields: Vec<Field>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Layout {
    Stack,
    Split,
    Sidebar,
}

#[apply(wire)]
pub struct Field {
    /// The name of its value: the field's `output`, else its `id`.
    pub name: String,
    /// Other names by which the value may be given.
    pub aliases: Vec<String>,
    pub label: String,
    pub hint: Option<String>,
    pub placeholder: Option<String>,
    pub required: bool,
    pub widget: Widget,
    /// Whether several options, commands or folders may be chosen.
    pub multiple: bool,
    pub options: Vec<Choice>,
    /// How repositories or projects may be marked.
    pub allowed_access: Vec<Access>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Widget {
    Text,
    TextArea,
    Checkbox,
    Choice,
    Commands,
    Project,
    Repositories,
    ProjectReferences,
    ReferenceVaults,
    OutputVault,
    /// An optional input with no field of its own. Only the command line and the API set it.
    Hidden,
}

#[apply(wire)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

#[apply(wire)]
pub struct CommandGroup {
    pub id: String,
    pub title: String,
    pub description: Option<String>,
}

#[apply(wire)]
pub struct Command {
    pub id: String,
    pub group: Option<String>,
    pub label: String,
    pub description: Option<String>,
    pub skill: Option<String>,
    pub prelude_template: String,
    pub docs_url: Option<String>,
}

impl Field {
    /// An optional field with nothing but a name and a label.
    pub fn new(name: &str, label: String, widget: Widget) -> Self {
        Self {
            name: name.to_owned(),
            aliases: Vec::new(),
            label,
            hint: None,
            placeholder: None,
            required: false,
            widget,
            multiple: false,
            options: Vec::new(),
            allowed_access: vec![Access::Read, Access::Write],
        }
    }
}

impl Form {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sections.iter().flat_map(|section| &section.fields)
    }

    /// The field with this name, else the one with this alias.
    pub fn field(&self, name: &str) -> Option<&Field> {
        if let Some(field) = self.fields().find(|field| field.name == name) {
            return Some(field);
        }
        self.fields()
            .find(|field| field.aliases.iter().any(|alias| alias == name))
    }

    pub fn field_with(&self, widget: Widget) -> Option<&Field> {
        self.fields().find(|field| field.widget == widget)
    }

    /// Where the user says what the run is for.
    pub fn main_text_field(&self) -> Option<&Field> {
        let texts = || {
            self.fields()
                .filter(|field| matches!(field.widget, Widget::Text | Widget::TextArea))
        };
        let required = texts().find(|field| field.required);
        required
            .or(self.field_with(Widget::TextArea))
            .or(texts().next())
    }

    /// Commands under their groups, in declared order. Those of no known group come last.
    pub fn grouped_commands(&self) -> Vec<(Option<&CommandGroup>, Vec<&Command>)> {
        let mut grouped = Vec::new();
        for group in &self.groups {
            grouped.push((Some(group), self.commands_in(Some(group))));
        }
        grouped.push((None, self.commands_in(None)));
        grouped.retain(|(_, commands)| !commands.is_empty());
        grouped
    }

    fn commands_in(&self, group: Option<&CommandGroup>) -> Vec<&Command> {
        self.commands
            .iter()
            .filter(|command| self.group_of(command) == group)
            .collect()
    }

    fn group_of(&self, command: &Command) -> Option<&CommandGroup> {
        let id = command.group.as_ref()?;
        self.groups.iter().find(|group| group.id == *id)
    }
}

impl Command {
    /// Only the template decides this, never what the user typed.
    pub fn is_goal(&self) -> bool {
        let template = self.prelude_template.trim_start();
        matches!(split_slash_word(template), Some(("goal", _)))
    }

    pub fn matches(&self, search: &str) -> bool {
        let search = search.trim().to_lowercase();
        let texts = [
            Some(&self.id),
            Some(&self.label),
            self.description.as_ref(),
            self.skill.as_ref(),
        ];
        texts
            .into_iter()
            .flatten()
            .any(|text| text.to_lowercase().contains(&search))
    }
}
