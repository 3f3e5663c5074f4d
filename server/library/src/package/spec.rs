//! A package's JSON files as they are written. The served JSON Schemas come from these types.

use std::collections::BTreeMap;

use goalpost_model::scope::Access;
use macro_rules_attribute::apply;
use schemars::JsonSchema;
use serde::Deserialize;

macro_rules! spec {
    ($item:item) => {
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, rename_all = "camelCase")]
        $item
    };
}

/// Plain text, or `{"key": "a.b"}` to look it up in the locale bundles.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text or {\"key\": \"...\"}")]
pub enum Text {
    Plain(String),
    Key { key: String },
}

/// One name or a list of them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text or a list of text")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Names {
    pub fn list(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

/// `manifest.json`: the package's id, names and the paths of its other files.
#[apply(spec)]
pub struct Manifest {
    /// The only mandatory key.
    pub task_preset_id: Option<String>,
    pub version: Option<serde_json::Value>,
    /// The name of a Lucide icon.
    pub icon: Option<String>,
    /// `disabled` turns the preset off.
    pub status: Option<String>,
    pub display_name: Option<Text>,
    pub description: Option<Text>,
    pub localization: Localization,
    pub ui: UiPaths,
    pub site: SitePaths,
    pub backend: BackendPaths,
}

#[apply(spec)]
pub struct Localization {
    pub default_locale: Option<String>,
    pub supported_locales: Vec<String>,
    /// The path of each locale's text.
    pub bundles: BTreeMap<String, String>,
    /// The locales to try for one that is not supported.
    pub fallback_locale_map: BTreeMap<String, Names>,
}

#[apply(spec)]
pub struct UiPaths {
    pub panel: Option<String>,
    pub commands: Option<String>,
}

#[apply(spec)]
pub struct SitePaths {
    /// The folder that holds `index.<locale>.md`.
    pub store_page: Option<String>,
}

#[apply(spec)]
pub struct BackendPaths {
    pub task_preset: Option<String>,
    pub prompts: Option<String>,
}

/// `panel.json`: the form.
#[apply(spec)]
pub struct Panel {
    pub submit_label: Option<Text>,
    pub sections: Vec<Section>,
}

impl Panel {
    pub fn field_named(&self, name: &str) -> Option<&Field> {
        self.sections
            .iter()
            .flat_map(|section| &section.fields)
            .find(|field| field.name() == Some(name))
    }

    /// Each field after its JSON pointer.
    pub fn fields_by_pointer(&self) -> Vec<(String, &Field)> {
        let mut fields = Vec::new();
        for (section_number, section) in self.sections.iter().enumerate() {
            for (field_number, field) in section.fields.iter().enumerate() {
                let pointer = format!("/sections/{section_number}/fields/{field_number}");
                fields.push((pointer, field));
            }
        }
        fields
    }
}

#[apply(spec)]
pub struct Section {
    pub title: Option<Text>,
    pub description: Option<Text>,
    /// `stack`, `split` or `sidebar`.
    pub layout: Option<String>,
    pub fields: Vec<Field>,
}

#[apply(spec)]
pub struct Field {
    pub id: Option<String>,
    /// `text`, `multiline-text`, `radio-group`, `command-picker`, `project-picker`, `repository-access-selector`,
    /// `project-reference-selector`, `vault-role-selector` or `claude-md-scope-selector`.
    pub renderer: Option<String>,
    /// `text`, `boolean`, `single` or `multiple`.
    pub value_type: Option<String>,
    pub label: Option<Text>,
    pub hint: Option<Text>,
    pub placeholder: Option<Text>,
    pub required: bool,
    /// The name of the value. Defaults to `id`.
    pub output: Option<String>,
    /// `single` or `multiple`.
    pub selection_mode: Option<String>,
    /// A command picker's `commands.json`.
    pub data_source: Option<String>,
    pub component_props: ComponentProps,
}

impl Field {
    pub fn name(&self) -> Option<&str> {
        self.output.as_deref().or(self.id.as_deref())
    }
}

#[apply(spec)]
pub struct ComponentProps {
    pub options: Vec<FieldOption>,
    pub target_selection_id: Option<String>,
    /// Makes a vault selector choose the one vault that the run writes.
    pub allow_output_selection: bool,
    pub require_output_selection: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected text or {\"value\": \"...\", \"label\": ...}"
)]
pub enum FieldOption {
    Plain(String),
    Labelled { value: String, label: Option<Text> },
}

/// `commands.json`: the choices of the command picker.
#[apply(spec)]
pub struct Commands {
    /// `single` or `multiple`.
    pub selection_mode: Option<String>,
    pub docs: Docs,
    pub groups: Vec<Group>,
    /// Chosen commands run in this order.
    #[serde(rename = "commands")]
    pub entries: Vec<Command>,
}

#[apply(spec)]
pub struct Docs {
    pub base_url: Option<String>,
    /// Follows `baseUrl`. May hold `{lang}` and `{commandId}`.
    pub route_template: Option<String>,
}

#[apply(spec)]
pub struct Group {
    pub id: String,
    pub title: Option<Text>,
    pub description: Option<Text>,
}

#[apply(spec)]
pub struct Command {
    pub id: String,
    pub group_id: Option<String>,
    pub label: Option<Text>,
    pub description: Option<Text>,
    /// The one skill to route to. A requirement must name it.
    #[serde(alias = "skills")]
    pub skill: Names,
    pub docs_slug: Option<String>,
    /// The step's first line. May hold `{commandId}` and `{NAME}` of any value.
    pub prelude_template: Option<String>,
    /// Short for `preludeTemplate`.
    pub prompt: Option<String>,
}

impl Command {
    pub fn skills(&self) -> Vec<&str> {
        self.skill
            .list()
            .iter()
            .flat_map(|names| names.split([',', ' ', '\t', '\n']))
            .map(|word| word.trim().trim_start_matches('/'))
            .filter(|word| !word.is_empty())
            .collect()
    }

    pub fn template(&self) -> &str {
        self.prelude_template
            .as_deref()
            .or(self.prompt.as_deref())
            .unwrap_or_default()
    }
}

/// `task-preset.json`: requirements, targets and the names of values.
#[apply(spec)]
pub struct TaskPreset {
    /// `repository`, `project`, or `vault` to let the output vault stand as the project.
    pub default_target_type: Option<String>,
    pub requirements: Vec<Requirement>,
    pub targets: Targets,
    pub input_bindings: Vec<Binding>,
    pub compatibility: Compatibility,
}

#[apply(spec)]
pub struct Requirement {
    /// `skills` (the default), `cli` or `agent`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub key: Option<String>,
    pub name: Option<String>,
    /// The agent families that will do.
    pub names: Vec<String>,
    pub cache_key: Option<String>,
    /// A program that must exit 0 within 10 seconds.
    pub command: Option<String>,
    pub args: Vec<String>,
    /// Where the skill comes from: a git source, or a folder in the package.
    pub source: Option<String>,
}

#[apply(spec)]
pub struct Targets {
    pub repositories: Target,
    pub projects: Target,
}

#[apply(spec)]
pub struct Target {
    pub enabled: Option<bool>,
    pub selections: Vec<Selection>,
}

#[apply(spec)]
pub struct Selection {
    pub id: Option<String>,
    pub output: Option<String>,
    #[serde(rename = "selectionMode")]
    pub mode: Option<String>,
    #[schemars(with = "Vec<String>")]
    pub allowed_access_types: Vec<Access>,
    #[schemars(with = "Option<String>")]
    pub access_type: Option<Access>,
    pub required: bool,
}

#[apply(spec)]
pub struct Binding {
    /// The value's name in the form.
    pub input: String,
    /// Another name for it in templates.
    pub prompt_parameter: Option<String>,
    pub aliases: Vec<String>,
    pub value_type: Option<String>,
    /// `trim`, `string-list` or `url-list`.
    pub transform: Option<String>,
    /// `field-output`, or `frontend-computed` or `runtime-defaulted` for a value that is never asked for.
    pub producer: Option<String>,
    pub required: bool,
}

#[apply(spec)]
pub struct Compatibility {
    pub deprecated_inputs: Vec<DeprecatedInput>,
}

#[apply(spec)]
pub struct DeprecatedInput {
    pub legacy: String,
    pub binding: String,
}

/// `prompts.json`: the Handlebars templates, by language or by variant.
#[apply(spec)]
pub struct Prompts {
    pub default_locale: Option<String>,
    pub supported_locales: Vec<String>,
    pub inputs: Vec<Input>,
    /// The path of each partial, by name.
    pub partials: BTreeMap<String, String>,
    pub rendering: Rendering,
    pub locales: BTreeMap<String, Variant>,
    pub variants: Option<Variants>,
    /// A template's path, by command id and locale.
    pub command_system_prompts: BTreeMap<String, BTreeMap<String, String>>,
    pub requirements: Vec<Requirement>,
}

#[apply(spec)]
pub struct Input {
    pub name: String,
}

#[apply(spec)]
pub struct Rendering {
    /// Makes a name that nothing declares an error.
    pub strict_variables: bool,
}

#[apply(spec)]
pub struct Variants {
    /// `agent`, `language` or both.
    pub selectors: Option<Vec<String>>,
    /// The first that matches wins.
    pub entries: Vec<Variant>,
    pub fallback: Option<Variant>,
}

#[apply(spec)]
pub struct Variant {
    pub id: Option<String>,
    /// The values that each selector may have.
    #[serde(rename = "match")]
    pub conditions: BTreeMap<String, Names>,
    pub system_template: Option<String>,
    pub developer_template: Option<String>,
    pub user_template: Option<String>,
}

/// The JSON Schema of each file, by the name under which it is served.
pub fn schemas() -> [(&'static str, schemars::Schema); 5] {
    [
        ("manifest.schema.json", schemars::schema_for!(Manifest)),
        ("panel.schema.json", schemars::schema_for!(Panel)),
        ("commands.schema.json", schemars::schema_for!(Commands)),
        ("task-preset.schema.json", schemars::schema_for!(TaskPreset)),
        ("prompts.schema.json", schemars::schema_for!(Prompts)),
    ]
}
