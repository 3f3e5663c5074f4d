//! Adds and removes presets. A package is fetched and shown before it is added.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use fs_err as fs;
use goalpost_model::{
    Locale, Problem, phrase,
    preset::{CatalogEntry, Origin, PackageSource, PresetSummary, StagedPreset, StagedPresets},
    skill::{OwnFiles, Skipped},
};
use goalpost_support::Result;

use super::{
    catalog::Catalog,
    collection::Presets,
    loading::packages_in,
    stage::{Staged, stage},
};
use crate::{
    own_files::{Backups, Displaced, Inventory, Provenance},
    source::{Fetched, Fetcher, Replacement, Staging, files_in},
};

pub struct PresetInstaller {
    presets: Arc<Presets>,
    fetcher: Fetcher,
    backups: Backups,
    staging: Staging<Staged>,
}

impl PresetInstaller {
    pub(crate) fn new(presets: Arc<Presets>, fetcher: Fetcher, backups: Backups) -> Self {
        Self {
            presets,
            fetcher,
            backups,
            staging: Staging::default(),
        }
    }

    pub fn browse_catalog(&self, address: &str, locale: Locale) -> Result<Vec<CatalogEntry>> {
        let catalog = Catalog::fetch(&self.fetcher, address)?;
        Ok(catalog.entries(locale, |id| self.installed_version(id)))
    }

    /// Fetches packages to be looked at.
    pub fn inspect(&self, request: &PackageSource, locale: Locale) -> Result<StagedPresets> {
        let fetched = match &request.catalog {
            Some(address) => Catalog::fetch(&self.fetcher, address)?
                .fetch_package(&self.fetcher, &request.source)?,
            None => self.fetcher.fetch(&request.source)?,
        };
        let source = PackageSource {
            source: fetched.source.clone(),
            catalog: request.catalog.clone(),
        };
        self.offer(&fetched, Some(source), locale)
    }

    pub fn inspect_upload(&self, zip: &[u8], locale: Locale) -> Result<StagedPresets> {
        self.offer(&self.fetcher.unpack_upload(zip)?, None, locale)
    }

    /// The user's files that installing these packages would take away.
    pub fn preview_install(&self, ticket: &str) -> Result<OwnFiles> {
        let staged = self.staging.get(ticket)?;
        let mut changes = Vec::new();
        for package in staged.installable()? {
            changes.push(self.own_files(&package.id, &self.target(&package.id))?);
        }
        Ok(self.backups.announce(&changes))
    }

    pub fn install(&self, ticket: &str, locale: Locale) -> Result<Vec<PresetSummary>> {
        let staged = self.staging.get(ticket)?;
        let packages = staged.installable()?;
        let mut replacements = Vec::new();
        for package in &packages {
            let target = self.target(&package.id);
            replacements.push(Replacement::prepare(&target, package.files.root())?);
            self.backups.keep(&self.own_files(&package.id, &target)?)?;
        }
        Replacement::commit(replacements)?;
        let recorded = self.record(&staged);
        self.presets.reload();
        recorded?;

        let summaries = packages
            .iter()
            .map(|package| self.presets.summarize(Origin::Installed, package, locale));
        Ok(summaries.collect())
    }

    /// The user's files that removing this preset would take away.
    pub fn preview_removal(&self, id: &str) -> Result<OwnFiles> {
        let displaced = self.own_files(id, &self.removable_folder(id)?)?;
        Ok(self.backups.announce([&displaced]))
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        let folder = self.removable_folder(id)?;
        self.backups.keep(&self.own_files(id, &folder)?)?;
        fs::remove_dir_all(&folder)?;
        tracing::info!(preset = id, "removed a preset");
        let forgotten = self.presets.notes(id).remove_all();
        self.presets.reload();
        forgotten
    }

    pub(crate) fn discard_staged(&self) {
        self.staging.clear();
    }

    fn offer(
        &self,
        fetched: &Fetched,
        source: Option<PackageSource>,
        locale: Locale,
    ) -> Result<StagedPresets> {
        let staged = stage(fetched, source, self.fetcher.scratch()?)?;
        let mut presets = Vec::new();
        for package in &staged.packages {
            let replaced = self.presets.preset(&package.id, locale).ok();
            presets.push(StagedPreset {
                details: self
                    .presets
                    .describe_in_full(Origin::Folder, package, locale),
                replaces: replaced.map(|preset| preset.summary),
            });
        }
        Ok(StagedPresets {
            skipped: Skipped::all(&staged.skipped, locale),
            ticket: self.staging.hold(staged),
            presets,
        })
    }

    fn record(&self, staged: &Staged) -> Result<()> {
        for package in staged.installable()? {
            let folder = package.files.root();
            let inventory = Inventory::of(folder, &files_in(folder)?)?;
            self.presets
                .notes(&package.id)
                .record_install(staged.source.as_ref(), &inventory)?;
            tracing::info!(preset = %package.id, "installed a preset");
        }
        Ok(())
    }

    fn target(&self, id: &str) -> PathBuf {
        self.presets.installed_folder().join(id)
    }

    fn installed_version(&self, id: &str) -> Option<String> {
        let entry = self.presets.entry(id).ok()?;
        if entry.origin != Origin::Installed {
            return None;
        }
        Some(entry.package.version().unwrap_or_default())
    }

    /// By the name it has here: a link to a package elsewhere goes, and that package stays.
    fn removable_folder(&self, id: &str) -> Result<PathBuf> {
        let entry = self.presets.entry(id)?;
        if entry.origin == Origin::Installed {
            for folder in packages_in(self.presets.installed_folder()) {
                if fs::canonicalize(&folder)? == entry.package.files.root() {
                    return Ok(folder);
                }
            }
        }
        let message = phrase!("“%{id}” was not installed, so it cannot be removed.", id);
        Err(Problem::bad_input("preset-not-installed", message)
            .hint(phrase!("Turn it off on the Presets page instead.")))
    }

    /// Added files go too, unlike a skill's: they could break the package that was checked.
    fn own_files(&self, id: &str, folder: &Path) -> Result<Displaced> {
        if folder.is_symlink() || !folder.is_dir() {
            return Displaced::everything_at(folder);
        }
        let inventory = self.presets.notes(id).inventory();
        let mut displaced = Displaced::nothing_in(folder);
        for file in files_in(folder)? {
            if inventory.provenance(folder, &file)? != Provenance::Installed {
                displaced.files.push(folder.join(file));
            }
        }
        Ok(displaced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Machine;

    const MANIFEST: &str = r#"{"taskPresetId": "tea"}"#;

    /// Installs the starter package as the preset `tea`, and returns a ticket to do so again.
    fn install_tea(machine: &Machine) -> String {
        crate::presets::write_starter(&machine.home.at("tea"), crate::presets::Starter::Full)
            .unwrap();
        let ticket = inspect_tea(machine);
        machine
            .preset_installer
            .install(&ticket, Locale::English)
            .unwrap();
        ticket
    }

    fn inspect_tea(machine: &Machine) -> String {
        let source = PackageSource {
            source: "~/tea".to_owned(),
            catalog: None,
        };
        machine
            .preset_installer
            .inspect(&source, Locale::English)
            .unwrap()
            .ticket
    }

    #[test]
    fn an_untouched_preset_is_replaced_and_removed_without_a_trace() {
        let machine = Machine::new();
        let ticket = install_tea(&machine);

        machine
            .preset_installer
            .install(&ticket, Locale::English)
            .unwrap();
        machine.preset_installer.remove("tea").unwrap();

        assert!(
            machine
                .home
                .folder("data")
                .listing()
                .keys()
                .all(|path| path.starts_with("staging/"))
        );
    }

    #[test]
    fn installing_again_names_and_keeps_the_users_work() {
        let machine = Machine::new();
        let ticket = install_tea(&machine);
        let tea = machine.home.folder("data/presets/tea");
        tea.write("notes.md", "added")
            .write("templates/task.hbs", "edited");

        let named = machine.preset_installer.preview_install(&ticket).unwrap();
        machine
            .preset_installer
            .install(&ticket, Locale::English)
            .unwrap();

        assert_eq!(
            machine.relative(&named.paths),
            [
                "data/presets/tea/notes.md",
                "data/presets/tea/templates/task.hbs"
            ]
        );
        assert_eq!(
            machine.kept(),
            ["tea/notes.md: added", "tea/templates/task.hbs: edited"]
        );
        assert!(!tea.has("notes.md"));
    }

    #[test]
    fn removing_a_preset_without_an_inventory_keeps_all_of_it() {
        let machine = Machine::new();
        machine
            .home
            .write("data/presets/mine/manifest.json", MANIFEST);

        let named = machine.preset_installer.preview_removal("tea").unwrap();
        machine.preset_installer.remove("tea").unwrap();

        assert_eq!(
            machine.relative(&named.paths),
            ["data/presets/mine/manifest.json"]
        );
        assert_eq!(machine.kept(), [format!("mine/manifest.json: {MANIFEST}")]);
        assert!(!machine.home.has("data/presets/mine"));
    }

    #[test]
    fn a_broken_package_does_not_hold_up_the_others_of_its_source() {
        let machine = Machine::new();
        for name in ["tea", "cake", "soup"] {
            let folder = machine.home.folder("all").at(name);
            crate::presets::write_starter(&folder, crate::presets::Starter::Full).unwrap();
        }
        machine.home.write("all/cake/panel.json", "{");
        machine.home.symlink("all/soup/secret", "/etc/hostname");
        let source = PackageSource {
            source: "~/all".to_owned(),
            catalog: None,
        };
        let installer = &machine.preset_installer;

        let staged = installer.inspect(&source, Locale::English).unwrap();
        let added = installer.install(&staged.ticket, Locale::English).unwrap();

        assert_eq!(
            (staged.presets.len(), &*staged.skipped[0].name),
            (2, "soup")
        );
        assert_eq!((added.len(), &*added[0].id), (1, "tea"));
        assert!(machine.presets.package("cake").is_err());
    }

    #[test]
    fn a_package_with_an_error_does_not_replace_one_that_works() {
        let machine = Machine::new();
        install_tea(&machine);
        machine.home.write("tea/panel.json", "{");

        let refusal = machine
            .preset_installer
            .install(&inspect_tea(&machine), Locale::English);

        assert_eq!(refusal.unwrap_err().code, "preset-disabled");
        assert!(machine.presets.package("tea").unwrap().is_enabled());
    }
}
