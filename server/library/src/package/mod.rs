//! Preset packages. Loading never fails: it gives a package and what is wrong with it.

mod checks;
mod document;
mod files;
mod finding;
mod form;
mod load;
mod locale;
mod nesting;
mod requirements;
pub mod spec;
mod templates;
mod variants;

use std::{collections::BTreeMap, path::Path};

use goalpost_model::{Locale, Problem, phrase, preset::Diagnostic, requirement::Requirement};

pub use self::{files::Files, finding::Code, requirements::known_source, templates::print};
use self::{
    finding::{Findings, Place},
    templates::Templates,
};
use crate::{Result, markdown, text};

pub const MANIFEST: &str = "manifest.json";

pub struct Package {
    /// The folder's name, where the manifest gives no usable id.
    pub id: String,
    pub has_own_id: bool,
    pub files: Files,
    pub manifest: spec::Manifest,
    pub task: spec::TaskPreset,
    pub prompts: spec::Prompts,
    pub requirements: Vec<Requirement>,
    pub templates: Templates,
    panel: spec::Panel,
    commands: spec::Commands,
    bundles: BTreeMap<String, serde_json::Value>,
    findings: Findings,
}

impl Package {
    pub fn from_folder(folder: &Path) -> Self {
        Self::load(Files::Disk(
            folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
        ))
    }

    /// Stands for a zip that could not be unpacked.
    pub fn from_broken_archive(archive: &Path, problem: Problem) -> Self {
        let mut package = Self::empty(Files::Disk(archive.to_owned()));
        let hint = problem
            .hint
            .map_or_else(|| phrase!("Pack the package's folder again."), |hint| *hint);
        package.findings.add(
            Code::ARCHIVE_INVALID,
            || Place::start_of(&text::file_name(archive)),
            problem.message,
            hint,
        );
        package
    }

    fn empty(files: Files) -> Self {
        Self {
            id: text::file_name(files.root()),
            has_own_id: false,
            files,
            manifest: spec::Manifest::default(),
            task: spec::TaskPreset::default(),
            prompts: spec::Prompts::default(),
            requirements: Vec::new(),
            templates: Templates::default(),
            panel: spec::Panel::default(),
            commands: spec::Commands::default(),
            bundles: BTreeMap::new(),
            findings: Findings::default(),
        }
    }

    pub fn diagnostics(&self, locale: Locale) -> Vec<Diagnostic> {
        self.findings.localize(locale)
    }

    pub fn is_enabled(&self) -> bool {
        self.ensure_enabled().is_ok()
    }

    pub fn ensure_valid(&self) -> Result<()> {
        let Some(error) = self.findings.errors().next() else {
            return Ok(());
        };
        let (id, code, Place { file, line, .. }) = (&self.id, error.code.0, &error.place);
        let message = phrase!(
            "The preset “%{id}” is disabled by an error: %{code} at %{file}:%{line}.",
            id,
            code,
            file,
            line
        );
        let hint = phrase!("`goalpost check` and the preset's page show all its diagnostics.");
        let fields = [(format!("{file}:{line}"), error.message.clone())].into();
        Err(Problem {
            fields,
            ..Problem::bad_input("preset-disabled", message).hint(hint)
        })
    }

    pub fn ensure_enabled(&self) -> Result<()> {
        self.ensure_valid()?;
        if self.manifest.status.as_deref() == Some("disabled") {
            let message = phrase!("The manifest of “%{id}” says it is disabled.", id = self.id);
            return Err(Problem::bad_input("preset-disabled", message)
                .hint(phrase!("Change its status to “active”.")));
        }
        Ok(())
    }

    pub fn version(&self) -> Option<String> {
        self.manifest.version.as_ref().map(print)
    }

    pub fn name(&self, locale: &str) -> String {
        self.translator(locale)(self.manifest.display_name.as_ref())
            .unwrap_or_else(|| self.id.clone())
    }

    pub fn description(&self, locale: &str) -> String {
        self.translator(locale)(self.manifest.description.as_ref()).unwrap_or_default()
    }

    pub fn store_page_html(&self, locale: &str) -> Option<String> {
        let folder = files::resolve(
            MANIFEST,
            self.manifest
                .site
                .store_page
                .as_deref()
                .unwrap_or("store-page"),
        )
        .ok()?;
        let names = self.files.list(&folder);
        let locales: Vec<&str> = names
            .iter()
            .filter_map(|name| name.strip_prefix("index.")?.strip_suffix(".md"))
            .collect();
        let page = self
            .files
            .read(&format!(
                "{folder}/index.{}.md",
                self.choose_locale(locale, &locales)
            ))
            .ok()?;
        Some(markdown::to_html(markdown::split_front_matter(&page).1))
    }

    /// Whether the output vault stands as the project.
    pub fn runs_in_vault(&self) -> bool {
        self.task.default_target_type.as_deref() == Some("vault")
    }
}
