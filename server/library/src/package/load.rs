//! Reads a package's files, in long or short form.

use goalpost_model::phrase;

use super::{
    Files, MANIFEST, Package,
    document::{Document, child},
    finding::{Code, Findings, Place},
    requirements,
    templates::Templates,
};
use crate::text;

/// The parsed files, kept while loading so that a finding can point into them.
#[derive(Default)]
pub struct Documents {
    pub manifest: Document,
    pub panel: Document,
    pub commands: Document,
    pub task: Document,
    pub prompts: Document,
    /// Whether every file could be read. If not, a check across files would blame the wrong one.
    pub complete: bool,
}

impl Package {
    pub fn load(files: Files) -> Self {
        let mut package = Self::empty(files);
        let mut findings = Findings::default();
        package.read(&mut findings);
        Self {
            findings,
            ..package
        }
    }

    fn read(&mut self, findings: &mut Findings) -> Option<()> {
        let (path, text) =
            self.files
                .follow(MANIFEST, MANIFEST, || Place::start_of(MANIFEST), findings)?;
        let manifest = Document::parse(path, text, findings)?;
        self.manifest = manifest.read(findings);
        self.read_id(&manifest, findings);

        let errors_before = findings.errors().count();
        let panel = self.open(&manifest, "/ui/panel", "frontend/panel.json", findings);
        self.panel = panel.read(findings);
        let (owner, pointer) = match self.data_source_pointer() {
            Some(pointer) if self.manifest.ui.commands.is_none() => (&panel, pointer),
            _ => (&manifest, "/ui/commands".to_owned()),
        };
        let commands = self.open(owner, &pointer, "frontend/commands.json", findings);
        self.commands = commands.read(findings);
        let task = self.open(
            &manifest,
            "/backend/taskPreset",
            "backend/task-preset.json",
            findings,
        );
        self.task = task.read(findings);
        let prompts = self.open(
            &manifest,
            "/backend/prompts",
            "backend/prompts.json",
            findings,
        );
        self.prompts = prompts.read(findings);
        let complete = findings.errors().count() == errors_before;

        self.read_bundles(&manifest, findings);
        for (declared, document) in [
            (&self.task.requirements, &task),
            (&self.prompts.requirements, &prompts),
        ] {
            self.requirements.extend(requirements::read(
                declared,
                document,
                &self.files,
                findings,
            ));
        }
        self.templates = Templates::load(&self.prompts, &prompts, &self.files, findings);
        self.check(
            &Documents {
                manifest,
                panel,
                commands,
                task,
                prompts,
                complete,
            },
            findings,
        );
        Some(())
    }

    fn read_id(&mut self, manifest: &Document, findings: &mut Findings) {
        if let Some(id) = self
            .manifest
            .task_preset_id
            .as_deref()
            .map(str::trim)
            .filter(|id| text::is_plain_name(id))
        {
            (self.id, self.has_own_id) = (id.to_owned(), true);
        } else {
            let message = phrase!("taskPresetId is missing, or is not a plain name.");
            let hint = phrase!("Use letters, digits and hyphens, as in “my-preset”.");
            findings.add(
                Code::ID_INVALID,
                || manifest.place("/taskPresetId"),
                message,
                hint,
            );
        }
    }

    fn data_source_pointer(&self) -> Option<String> {
        let names_commands = |field: &super::spec::Field| {
            field.renderer.as_deref() == Some("command-picker") && field.data_source.is_some()
        };
        self.fields()
            .find(|(_, field)| names_commands(field))
            .map(|(pointer, _)| format!("{pointer}/dataSource"))
    }

    /// Opens the file that `owner` names at `pointer`, else the one under its usual name. Empty if there is none.
    fn open(
        &self,
        owner: &Document,
        pointer: &str,
        usual: &str,
        findings: &mut Findings,
    ) -> Document {
        let beside_manifest = usual.rsplit('/').next().unwrap_or(usual);
        let file = match owner.value.pointer(pointer).and_then(|path| path.as_str()) {
            Some(path) => self
                .files
                .follow(&owner.path, path, || owner.place(pointer), findings),
            None => [beside_manifest, usual]
                .into_iter()
                .find(|path| self.files.exists(path))
                .and_then(|path| {
                    self.files
                        .follow(MANIFEST, path, || Place::start_of(path), findings)
                }),
        };
        file.and_then(|(path, text)| Document::parse(path, text, findings))
            .unwrap_or_default()
    }

    fn read_bundles(&mut self, manifest: &Document, findings: &mut Findings) {
        let mut paths = self.manifest.localization.bundles.clone();
        if paths.is_empty() {
            let names = self.files.list("locales");
            let locales = names
                .iter()
                .filter_map(|name| name.strip_suffix(".json"))
                .filter(|l| !l.starts_with('.'));
            paths.extend(
                locales.map(|locale| (locale.to_owned(), format!("locales/{locale}.json"))),
            );
        }
        // The cap keeps one large file, named over and over, from filling the memory.
        for (locale, path) in paths.into_iter().take(Findings::MOST_PER_CODE) {
            let place = || manifest.place(&child("/localization/bundles", &locale));
            let file = self.files.follow(MANIFEST, &path, place, findings);
            if let Some(bundle) =
                file.and_then(|(path, text)| Document::parse(path, text, findings))
            {
                self.bundles.insert(locale, bundle.value);
            }
        }
    }

    /// The panel's fields, each with its JSON pointer.
    pub(super) fn fields(&self) -> impl Iterator<Item = (String, &super::spec::Field)> {
        self.panel
            .sections
            .iter()
            .enumerate()
            .flat_map(|(s, section)| {
                section
                    .fields
                    .iter()
                    .enumerate()
                    .map(move |(f, field)| (format!("/sections/{s}/fields/{f}"), field))
            })
    }
}
