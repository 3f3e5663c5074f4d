//! Preset packages. Loading never fails: it gives a package and what is wrong with it.

mod checks;
pub(crate) mod context;
mod definition;
mod document;
mod files;
mod finding;
mod form;
mod load;
mod locale;
mod pointer;
mod requirements;
pub mod spec;
pub(crate) mod templates;
mod typos;
pub(crate) mod variants;

use std::path::Path;

use goalpost_model::{
    Locale, Problem,
    form::Form,
    phrase,
    preset::{Diagnostic, Routing},
    requirement::Requirement,
};
use goalpost_support::{Result, text};

use self::{
    definition::Definition,
    finding::{Findings, Place},
    load::Contents,
    templates::Templates,
};
pub use self::{
    files::{Files, MANIFEST},
    finding::Code,
    requirements::known_source,
    templates::print,
};
use crate::markdown;

pub struct Package {
    /// The folder's name, where the manifest gives no usable id.
    pub id: String,
    pub has_own_id: bool,
    pub files: Files,
    pub manifest: spec::Manifest,
    pub requirements: Vec<Requirement>,
    pub(crate) definition: Definition,
    pub(crate) templates: Templates,
    findings: Findings,
}

impl Package {
    pub fn load(files: Files) -> Self {
        let mut findings = Findings::default();
        let Some(contents) = load::read(&files, &mut findings) else {
            return Self::new(files, Contents::default(), findings);
        };
        checks::check(&contents, &files, &mut findings);
        Self::new(files, contents, findings)
    }

    pub fn from_folder(folder: &Path) -> Self {
        // A folder that is not there is reported as a missing manifest.
        let root = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Self::load(Files::Disk(root))
    }

    /// Stands for a zip that could not be unpacked.
    pub fn from_broken_archive(archive: &Path, problem: Problem) -> Self {
        let hint = match problem.hint {
            Some(hint) => *hint,
            None => phrase!("Pack the package's folder again."),
        };
        let place = || Place::start_of(&text::file_name(archive));
        let mut findings = Findings::default();
        findings.add(Code::ARCHIVE_INVALID, place, problem.message, hint);

        let files = Files::Disk(archive.to_owned());
        Self::new(files, Contents::default(), findings)
    }

    fn new(files: Files, contents: Contents, findings: Findings) -> Self {
        let has_own_id = contents.id.is_some();
        let id = contents.id.unwrap_or_else(|| text::file_name(files.root()));
        Self {
            id,
            has_own_id,
            files,
            manifest: contents.manifest,
            requirements: contents.requirements,
            definition: contents.definition,
            templates: contents.templates,
            findings,
        }
    }

    pub fn diagnostics(&self, locale: Locale) -> Vec<Diagnostic> {
        self.findings.localize(locale)
    }

    pub fn is_enabled(&self) -> bool {
        self.ensure_enabled().is_ok()
    }

    /// Refuses a package that has an error.
    pub fn ensure_valid(&self) -> Result<()> {
        let Some(error) = self.findings.errors().next() else {
            return Ok(());
        };
        let Place { file, line, .. } = &error.place;
        let message = phrase!(
            "The preset “%{id}” is disabled by an error: %{code} at %{file}:%{line}.",
            id = self.id,
            code = error.code.name,
            file,
            line
        );
        let hint = phrase!("`goalpost check` and the preset's page show all its diagnostics.");
        let mut problem = Problem::bad_input("preset-disabled", message).hint(hint);
        let place = format!("{file}:{line}");
        problem.fields.insert(place, error.message.clone());
        Err(problem)
    }

    /// Also refuses a package that says it is disabled.
    pub fn ensure_enabled(&self) -> Result<()> {
        self.ensure_valid()?;
        if self.manifest.status.as_deref() == Some("disabled") {
            let message = phrase!("The manifest of “%{id}” says it is disabled.", id = self.id);
            let hint = phrase!("Change its status to “active”.");
            return Err(Problem::bad_input("preset-disabled", message).hint(hint));
        }
        Ok(())
    }

    pub fn version(&self) -> Option<String> {
        self.manifest.version.as_ref().map(print)
    }

    pub fn name(&self, locale: &str) -> String {
        let translator = self.definition.locales.translator(locale);
        let name = translator.text(self.manifest.display_name.as_ref());
        name.unwrap_or_else(|| self.id.clone())
    }

    pub fn description(&self, locale: &str) -> String {
        let translator = self.definition.locales.translator(locale);
        let description = translator.text(self.manifest.description.as_ref());
        description.unwrap_or_default()
    }

    pub fn form(&self, locale: &str) -> Form {
        form::build(&self.definition, locale)
    }

    /// Which variant wins for each agent and language. None for a package without variants.
    pub fn routing(&self) -> Option<Routing> {
        let declared = self.definition.prompts.variants.as_ref()?;
        let languages = self.definition.locales.of_prompts();
        Some(variants::routing(declared, languages))
    }

    pub fn store_page_html(&self, locale: &str) -> Option<String> {
        let declared_folder = self.manifest.site.store_page.as_deref();
        let folder = files::resolve(MANIFEST, declared_folder.unwrap_or("store-page")).ok()?;
        let names = self.files.list(&folder);
        let available: Vec<&str> = names
            .iter()
            .filter_map(|name| name.strip_prefix("index.")?.strip_suffix(".md"))
            .collect();
        let chosen = self.definition.locales.choose(locale, &available);

        let path = format!("{folder}/index.{chosen}.md");
        let page = self.files.read(&path).ok()?;
        let (_front_matter, body) = markdown::split_front_matter(&page);
        Some(markdown::to_html(body))
    }

    /// Whether the output vault stands as the project.
    pub fn runs_in_vault(&self) -> bool {
        self.definition.runs_in_vault()
    }
}
