//! Reads a package's files, in long or short form.

use std::collections::BTreeMap;

use goalpost_model::{phrase, requirement::Requirement};
use goalpost_support::text;
use serde_json::Value;

use super::{
    definition::Definition,
    document::Document,
    files::{Files, MANIFEST},
    finding::{Code, Findings, Place},
    locale::Locales,
    pointer, requirements, spec,
    templates::Templates,
};

/// All that could be read of a package.
#[derive(Default)]
pub struct Contents {
    /// None where the manifest gives no usable one.
    pub id: Option<String>,
    pub manifest: spec::Manifest,
    pub definition: Definition,
    pub requirements: Vec<Requirement>,
    pub templates: Templates,
    pub documents: Documents,
    /// Whether every file could be read. If not, a check across files would blame the wrong one.
    pub is_complete: bool,
}

/// The parsed files, kept while loading so that a finding can point into them.
#[derive(Default)]
pub struct Documents {
    pub manifest: Document,
    pub panel: Document,
    pub commands: Document,
    pub task: Document,
    pub prompts: Document,
}

/// One of the files that a manifest names.
#[derive(Clone, Copy)]
struct Part {
    /// Where the manifest names it.
    pointer: &'static str,
    /// Where it is looked for when nothing names it: in the short form, then in the long one.
    usual_paths: [&'static str; 2],
}

const PANEL: Part = Part {
    pointer: "/ui/panel",
    usual_paths: ["panel.json", "frontend/panel.json"],
};
const COMMANDS: Part = Part {
    pointer: "/ui/commands",
    usual_paths: ["commands.json", "frontend/commands.json"],
};
const TASK: Part = Part {
    pointer: "/backend/taskPreset",
    usual_paths: ["task-preset.json", "backend/task-preset.json"],
};
const PROMPTS: Part = Part {
    pointer: "/backend/prompts",
    usual_paths: ["prompts.json", "backend/prompts.json"],
};

/// None if the manifest cannot be read.
pub fn read(files: &Files, findings: &mut Findings) -> Option<Contents> {
    let mut documents = Documents {
        manifest: open_at(files, MANIFEST, findings)?,
        ..Documents::default()
    };
    let manifest: spec::Manifest = documents.manifest.read(findings);
    let id = read_id(&manifest, &documents.manifest, findings);

    let errors_before = findings.errors().count();
    documents.panel = open_part(files, &documents.manifest, PANEL, findings);
    let panel: spec::Panel = documents.panel.read(findings);
    documents.commands = match data_source_pointer(&panel) {
        Some(pointer) if manifest.ui.commands.is_none() => {
            open_named(files, &documents.panel, &pointer, findings).unwrap_or_default()
        }
        _ => open_part(files, &documents.manifest, COMMANDS, findings),
    };
    let commands: spec::Commands = documents.commands.read(findings);
    documents.task = open_part(files, &documents.manifest, TASK, findings);
    let task: spec::TaskPreset = documents.task.read(findings);
    documents.prompts = open_part(files, &documents.manifest, PROMPTS, findings);
    let prompts: spec::Prompts = documents.prompts.read(findings);
    let is_complete = findings.errors().count() == errors_before;

    let bundles = read_bundles(files, &manifest, &documents.manifest, findings);
    let locales = Locales::new(&manifest.localization, &prompts, bundles);
    let of_task = requirements::read(&task.requirements, &documents.task, files, findings);
    let of_prompts = requirements::read(&prompts.requirements, &documents.prompts, files, findings);
    let templates = Templates::load(&prompts, &documents.prompts, files, findings);

    Some(Contents {
        id,
        manifest,
        definition: Definition {
            panel,
            commands,
            task,
            prompts,
            locales,
        },
        requirements: [of_task, of_prompts].concat(),
        templates,
        documents,
        is_complete,
    })
}

fn read_id(
    manifest: &spec::Manifest,
    document: &Document,
    findings: &mut Findings,
) -> Option<String> {
    if let Some(id) = &manifest.task_preset_id
        && text::is_plain_name(id.trim())
    {
        return Some(id.trim().to_owned());
    }
    let place = || document.place("/taskPresetId");
    let message = phrase!("taskPresetId is missing, or is not a plain name.");
    let hint = phrase!("Use letters, digits and hyphens, as in “my-preset”.");
    findings.add(Code::ID_INVALID, place, message, hint);
    None
}

/// Where the panel's command picker names its `commands.json`, if it does.
fn data_source_pointer(panel: &spec::Panel) -> Option<String> {
    for (pointer, field) in panel.fields_by_pointer() {
        if field.renderer.as_deref() == Some("command-picker") && field.data_source.is_some() {
            return Some(format!("{pointer}/dataSource"));
        }
    }
    None
}

/// Opens the file that the manifest names, else the one at a usual path. Empty if there is none.
fn open_part(files: &Files, manifest: &Document, part: Part, findings: &mut Findings) -> Document {
    if manifest.text_at(part.pointer).is_some() {
        return open_named(files, manifest, part.pointer, findings).unwrap_or_default();
    }
    for path in part.usual_paths {
        if files.exists(path) {
            return open_at(files, path, findings).unwrap_or_default();
        }
    }
    Document::default()
}

/// Opens the file whose path stands in `owner` at `pointer`.
fn open_named(
    files: &Files,
    owner: &Document,
    pointer: &str,
    findings: &mut Findings,
) -> Option<Document> {
    let path = owner.text_at(pointer)?;
    let file = files.follow(&owner.path, path, || owner.place(pointer), findings)?;
    Document::parse(file, findings)
}

fn open_at(files: &Files, path: &str, findings: &mut Findings) -> Option<Document> {
    let file = files.follow(MANIFEST, path, || Place::start_of(path), findings)?;
    Document::parse(file, findings)
}

/// The texts of each locale.
fn read_bundles(
    files: &Files,
    manifest: &spec::Manifest,
    document: &Document,
    findings: &mut Findings,
) -> BTreeMap<String, Value> {
    let mut paths = manifest.localization.bundles.clone();
    if paths.is_empty() {
        paths = usual_bundle_paths(files);
    }
    let mut bundles = BTreeMap::new();
    // The cap keeps one large file, named over and over, from filling the memory.
    for (locale, path) in paths.into_iter().take(Findings::MOST_PER_CODE) {
        let place = || document.place(&pointer::child("/localization/bundles", &locale));
        if let Some(file) = files.follow(MANIFEST, &path, place, findings)
            && let Some(bundle) = Document::parse(file, findings)
        {
            bundles.insert(locale, bundle.value);
        }
    }
    bundles
}

/// Each `locales/LOCALE.json`, by its locale.
fn usual_bundle_paths(files: &Files) -> BTreeMap<String, String> {
    let mut paths = BTreeMap::new();
    for name in files.list("locales") {
        if let Some(locale) = name.strip_suffix(".json")
            && !locale.starts_with('.')
        {
            paths.insert(locale.to_owned(), format!("locales/{name}"));
        }
    }
    paths
}
