//! Turns a package's panel, commands and bindings into a form in one language.

use goalpost_model::{
    Locale, Phrase,
    form::{Choice, Command, CommandGroup, Field, Form, Layout, Section, Widget},
    phrase, share,
};

use super::{
    Package,
    spec::{self, FieldOption, Text},
};
use crate::{markdown, prompt};

pub const RENDERERS: [&str; 9] = [
    "text",
    "multiline-text",
    "radio-group",
    "command-picker",
    "project-picker",
    "repository-access-selector",
    "project-reference-selector",
    "vault-role-selector",
    "claude-md-scope-selector",
];

struct Builder<'a> {
    package: &'a Package,
    translate: &'a dyn Fn(Option<&Text>) -> Option<String>,
    requested: &'a str,
}

impl Package {
    pub fn form(&self, requested: &str) -> Form {
        let translate = self.translator(requested);
        let builder = Builder {
            package: self,
            translate: &translate,
            requested,
        };
        let group = |group: &spec::Group| CommandGroup {
            id: group.id.clone(),
            title: translate(group.title.as_ref()).unwrap_or_else(|| group.id.clone()),
            description: translate(group.description.as_ref()),
        };
        let mut form = Form {
            submit_label: translate(self.panel.submit_label.as_ref()),
            sections: self
                .panel
                .sections
                .iter()
                .map(|section| builder.section(section))
                .collect(),
            groups: self.commands.groups.iter().map(group).collect(),
            commands: self
                .commands
                .entries
                .iter()
                .map(|command| builder.command(command))
                .collect(),
        };
        builder.complete(&mut form);
        form
    }

    /// The bindings of a field, which may name it by its output or by its id.
    pub fn bindings_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a spec::Binding> {
        let fields = || {
            self.panel
                .sections
                .iter()
                .flat_map(|section| &section.fields)
        };
        let id = fields()
            .find(|field| field.name() == Some(name))
            .and_then(|field| field.id.as_deref());
        let id = id.filter(|id| !fields().any(|field| field.name() == Some(id)));
        self.task
            .input_bindings
            .iter()
            .filter(move |binding| binding.input == name || Some(binding.input.as_str()) == id)
    }
}

fn widget_of(field: &spec::Field) -> Widget {
    match (
        field.renderer.as_deref().unwrap_or_default(),
        field.value_type.as_deref().unwrap_or_default(),
    ) {
        ("command-picker", _) => Widget::Commands,
        ("project-picker", _) => Widget::Project,
        ("repository-access-selector", _) => Widget::Repositories,
        ("project-reference-selector", _) => Widget::ProjectReferences,
        ("vault-role-selector", _) if field.component_props.allow_output_selection => {
            Widget::OutputVault
        }
        ("vault-role-selector", _) => Widget::ReferenceVaults,
        (_, "boolean") => Widget::Checkbox,
        ("radio-group" | "claude-md-scope-selector", _) | (_, "single" | "multiple") => {
            Widget::Choice
        }
        ("multiline-text", _) => Widget::TextArea,
        _ => Widget::Text,
    }
}

impl Builder<'_> {
    fn say(&self, phrase: &Phrase) -> String {
        phrase.text(Locale::negotiate(self.requested))
    }

    fn section(&self, section: &spec::Section) -> Section {
        Section {
            title: (self.translate)(section.title.as_ref()),
            description: (self.translate)(section.description.as_ref()),
            layout: match section.layout.as_deref() {
                Some("split") => Layout::Split,
                Some("sidebar") => Layout::Sidebar,
                _ => Layout::Stack,
            },
            fields: section
                .fields
                .iter()
                .map(|field| self.field(field))
                .collect(),
        }
    }

    fn field(&self, spec: &spec::Field) -> Field {
        let (name, widget) = (spec.name().unwrap_or_default(), widget_of(spec));
        // Published labels carry their own mark for "required", and the form draws one too.
        let label = (self.translate)(spec.label.as_ref())
            .map(|label| label.trim_end_matches([' ', '*']).to_owned());
        let mut field = Field::new(name, label.unwrap_or_else(|| name.to_owned()), widget);
        field.hint = (self.translate)(spec.hint.as_ref());
        field.placeholder = (self.translate)(spec.placeholder.as_ref());
        field.required = spec.required
            || spec.component_props.require_output_selection
            || widget == Widget::Project;
        field.options = self.options(spec);

        let selection = self.selection(spec, widget);
        let mode = spec
            .selection_mode
            .as_deref()
            .or(selection.and_then(|selection| selection.mode.as_deref()));
        field.multiple = match widget {
            Widget::Commands => {
                mode.or(self.package.commands.selection_mode.as_deref()) == Some("multiple")
            }
            Widget::Choice => spec.value_type.as_deref().or(mode) == Some("multiple"),
            Widget::Repositories | Widget::ProjectReferences | Widget::ReferenceVaults => {
                mode != Some("single")
            }
            _ => false,
        };
        if let Some(selection) = selection {
            field.required |= selection.required;
            if !selection.allowed_access_types.is_empty() {
                field
                    .allowed_access
                    .clone_from(&selection.allowed_access_types);
            } else if let Some(access) = selection.access_type {
                field.allowed_access = vec![access];
            }
        }
        self.bind(field)
    }

    fn bind(&self, mut field: Field) -> Field {
        let name = field.name.clone();
        for binding in self.package.bindings_of(&name) {
            field.required |= binding.required && !is_computed(binding);
            let deprecated = self.package.task.compatibility.deprecated_inputs.iter();
            let legacy = deprecated
                .filter(|old| old.binding == binding.input)
                .map(|old| &old.legacy);
            let names = binding
                .prompt_parameter
                .iter()
                .chain([&binding.input])
                .chain(&binding.aliases)
                .chain(legacy);
            field
                .aliases
                .extend(names.filter(|alias| **alias != name).cloned());
        }
        field
    }

    fn selection(&self, field: &spec::Field, widget: Widget) -> Option<&spec::Selection> {
        let targets = &self.package.task.targets;
        let wanted = field
            .component_props
            .target_selection_id
            .as_deref()
            .or(field.name());
        let is_wanted = |selection: &&spec::Selection| {
            [selection.id.as_deref(), selection.output.as_deref()].contains(&wanted)
        };
        match widget {
            Widget::Repositories => targets
                .repositories
                .selections
                .iter()
                .find(is_wanted)
                .or(targets.repositories.selections.first()),
            Widget::ProjectReferences => targets.projects.selections.iter().find(is_wanted),
            _ => None,
        }
    }

    fn options(&self, field: &spec::Field) -> Vec<Choice> {
        let choice = |value: &str, label: Option<String>| Choice {
            value: value.into(),
            label: label.unwrap_or_else(|| value.into()),
        };
        let declared = &field.component_props.options;
        if declared.is_empty() && field.renderer.as_deref() == Some("claude-md-scope-selector") {
            return vec![
                choice("root-only", Some(self.say(&phrase!("The root only")))),
                choice(
                    "root-and-children",
                    Some(self.say(&phrase!("The root and its repositories"))),
                ),
            ];
        }
        let option = |option: &FieldOption| match option {
            FieldOption::Plain(value) => choice(value, None),
            FieldOption::Labelled { value, label } => {
                choice(value, (self.translate)(label.as_ref()))
            }
        };
        declared.iter().map(option).collect()
    }

    fn command(&self, command: &spec::Command) -> Command {
        let docs = &self.package.commands.docs;
        let docs_url = docs
            .base_url
            .as_deref()
            .filter(|base| markdown::is_web_address(base))
            .map(|base| {
                let route = goalpost_model::prelude::fill(
                    docs.route_template.as_deref().unwrap_or("/{commandId}"),
                    |name| match name {
                        "lang" => Some(
                            self.package
                                .choose_locale(self.requested, &self.package.prompt_locales())
                                .to_owned(),
                        ),
                        "commandId" | "docsSlug" => Some(share::segment(
                            command.docs_slug.as_ref().unwrap_or(&command.id),
                        )),
                        _ => None,
                    },
                );
                format!(
                    "{}/{}",
                    base.trim_end_matches('/'),
                    route.trim_start_matches('/')
                )
            });
        Command {
            id: command.id.clone(),
            group: command.group_id.clone(),
            label: (self.translate)(command.label.as_ref()).unwrap_or_else(|| command.id.clone()),
            description: (self.translate)(command.description.as_ref()),
            skill: command.skills().first().map(|skill| (*skill).to_owned()),
            prelude_template: command.template().to_owned(),
            docs_url,
        }
    }

    /// Adds the fields that a run needs and the panel leaves out.
    fn complete(&self, form: &mut Form) {
        let package = self.package;
        let standard = |renderer: &str, name: &str, label: Phrase, required| {
            let label = Some(Text::Plain(self.say(&label)));
            self.field(&spec::Field {
                id: Some(name.into()),
                renderer: Some(renderer.into()),
                label,
                required,
                ..Default::default()
            })
        };
        let lacks = |widget| form.field_with(widget).is_none();
        let mut added = Vec::new();
        if lacks(Widget::Commands) && !form.commands.is_empty() {
            added.push(standard(
                "command-picker",
                "commandIds",
                phrase!("Commands"),
                true,
            ));
        }
        let vault_is_project = package.runs_in_vault() && !lacks(Widget::OutputVault);
        if lacks(Widget::Project) && !vault_is_project {
            added.push(standard(
                "project-picker",
                "projectId",
                phrase!("Project"),
                true,
            ));
        }
        if lacks(Widget::Repositories)
            && !vault_is_project
            && package.task.targets.repositories.enabled != Some(false)
        {
            added.push(standard(
                "repository-access-selector",
                "targetRepositories",
                phrase!("Repositories"),
                false,
            ));
        }
        // An output vault's field holds only that one.
        let reads_vaults = package
            .prompts
            .inputs
            .iter()
            .any(|input| input.name == "referenceVaults");
        if reads_vaults && lacks(Widget::ReferenceVaults) && !lacks(Widget::OutputVault) {
            added.push(standard(
                "vault-role-selector",
                "referenceVaults",
                phrase!("Reference vaults"),
                false,
            ));
        }
        for binding in &package.task.input_bindings {
            let name = &binding.input;
            if form.field(name).is_none()
                && !is_computed(binding)
                && !added.iter().any(|field| &field.name == name)
            {
                let widget = if binding.required {
                    Widget::Text
                } else {
                    Widget::Hidden
                };
                added.push(self.bind(Field::new(name, name.clone(), widget)));
            }
        }
        if !added.is_empty() {
            // The repository rows depend on the project, so its picker must stand above them.
            let place = if lacks(Widget::Project) && !lacks(Widget::Repositories) {
                0
            } else {
                form.sections.len()
            };
            form.sections.insert(
                place,
                Section {
                    title: None,
                    description: None,
                    layout: Layout::Stack,
                    fields: added,
                },
            );
        }
        let fields = form
            .sections
            .iter_mut()
            .flat_map(|section| &mut section.fields);
        fields
            .filter(|field| field.widget == Widget::Project)
            .for_each(|field| field.required = !vault_is_project);
    }
}

/// Whether the host supplies a binding's value, so that nobody is asked for it.
fn is_computed(binding: &spec::Binding) -> bool {
    binding
        .producer
        .as_deref()
        .is_some_and(|producer| producer != "field-output")
        || prompt::HOST_VARIABLES.contains(&binding.input.as_str())
}
