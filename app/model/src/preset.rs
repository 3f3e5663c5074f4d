//! Presets as the interface shows them: loaded, staged for adding, or listed in a catalog.

use macro_rules_attribute::apply;

use crate::{
    form::{Command, Form},
    requirement::Requirement,
};

pub const PUBLIC_CATALOG: &str = "https://tasks.hagicode.com";

#[apply(wire)]
pub struct PresetSummary {
    pub id: String,
    pub name: String,
    pub description: String,
    pub icon: Option<String>,
    pub version: Option<String>,
    pub origin: Origin,
    /// False when the package has an error, says it is disabled, or was turned off.
    pub enabled: bool,
    pub turned_off: bool,
    /// What an installed preset was added from.
    pub installed_from: Option<PackageSource>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Where a package comes from. For one id, a later origin beats an earlier one.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Origin {
    Bundled,
    Installed,
    Folder,
    /// A team's, from a project's `.goalpost/presets`. It beats the others only in that project.
    Project,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Trust {
    New,
    /// It was trusted as it once was.
    Changed,
    Trusted,
}

/// A preset as a project has it now.
#[apply(wire)]
pub struct TeamPreset {
    pub project: String,
    pub details: PresetDetails,
    pub trust: Trust,
    /// Of all its files.
    pub digest: String,
}

/// Trusts a team's preset, if it still is as it was shown.
#[apply(wire)]
pub struct TrustRequest {
    pub project: String,
    pub id: String,
    pub digest: String,
}

#[apply(wire)]
pub struct Preset {
    #[serde(flatten)]
    pub summary: PresetSummary,
    pub form: Form,
    pub requirements: Vec<Requirement>,
}

impl Preset {
    pub fn admits(&self, family: Option<&str>) -> bool {
        self.requirements
            .iter()
            .all(|requirement| requirement.admits(family))
    }
}

/// A command that a search through all presets has found.
#[apply(wire)]
pub struct FoundCommand {
    pub preset: String,
    pub preset_name: String,
    pub command: Command,
    /// Whether the agent has the command's skill. Null if it needs none.
    pub has_skill: Option<bool>,
    /// All that its preset needs before it can start, and the agent lacks.
    #[serde(default)]
    pub missing_skills: Vec<String>,
    /// The form's main field for text.
    pub text_field: Option<String>,
}

/// What a preset's own page shows.
#[apply(wire)]
pub struct PresetDetails {
    pub preset: Preset,
    pub path: String,
    pub store_page_html: Option<String>,
    pub routing: Option<Routing>,
}

/// Which variant wins for each agent family and language.
#[apply(wire)]
pub struct Routing {
    pub languages: Vec<String>,
    pub rows: Vec<RoutingRow>,
    /// Variants that win nowhere.
    pub unreachable: Vec<String>,
}

#[apply(wire)]
pub struct RoutingRow {
    /// Families that are routed alike. None listed stands for every other agent.
    pub families: Vec<String>,
    /// The winner for each language.
    pub variants: Vec<String>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[apply(wire)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: String,
    /// Relative to the package.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub hint: String,
    pub source_line: String,
}

#[apply(wire)]
pub struct PackageSource {
    /// A folder, a zip, a URL or a git source. With `catalog`, a task's id.
    pub source: String,
    pub catalog: Option<String>,
}

/// Packages that were fetched and can be looked at before they are added.
#[apply(wire)]
pub struct StagedPresets {
    pub ticket: String,
    /// Those with an error are shown, and are not installed.
    pub presets: Vec<StagedPreset>,
    #[serde(default)]
    pub skipped: Vec<crate::skill::Skipped>,
}

#[apply(wire)]
pub struct StagedPreset {
    pub details: PresetDetails,
    /// The preset of the same id that this one would replace.
    pub replaces: Option<PresetSummary>,
}

#[apply(wire)]
pub struct Ticket {
    pub ticket: String,
}

#[apply(wire)]
pub struct PresetSwitch {
    pub enabled: bool,
}

#[apply(wire)]
pub struct CatalogAddress {
    pub url: String,
}

#[apply(wire)]
pub struct CatalogEntry {
    pub id: String,
    pub name: String,
    pub summary: String,
    pub version: String,
    pub tags: Vec<String>,
    pub installed_version: Option<String>,
    pub update_available: bool,
}
