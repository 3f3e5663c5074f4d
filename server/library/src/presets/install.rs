//! Adds, turns off and removes presets. A package is fetched and shown before it is added.

use std::{fs, io::Write};

use goalpost_model::{
    Locale, Problem, phrase,
    preset::{Origin, PackageSource, PresetSummary, StagedPreset, StagedPresets},
};
use tempfile::TempDir;

use crate::{
    Engine, Result,
    package::{MANIFEST, Package},
    source::{self, Fetched, Replacement},
};

const SEARCH_DEPTH: usize = 4;

pub(crate) struct Staged {
    /// None for an upload, which cannot be fetched again.
    source: Option<PackageSource>,
    packages: Vec<Package>,
    _scratch: TempDir,
}

impl Engine {
    pub fn inspect_package(
        &self,
        request: &PackageSource,
        locale: Locale,
    ) -> Result<StagedPresets> {
        let fetched = match &request.catalog {
            Some(catalog) => self.fetch_from_catalog(catalog, &request.source)?,
            None => self.fetch(&request.source)?,
        };
        self.stage_packages(
            &fetched,
            Some(PackageSource {
                source: fetched.source.clone(),
                catalog: request.catalog.clone(),
            }),
            locale,
        )
    }

    pub fn inspect_upload(&self, zip: &[u8], locale: Locale) -> Result<StagedPresets> {
        let mut file = tempfile::NamedTempFile::new_in(self.home.staging())?;
        file.write_all(zip)?;
        self.stage_packages(
            &self.fetch_archive("zip".to_owned(), file.path())?,
            None,
            locale,
        )
    }

    fn stage_packages(
        &self,
        fetched: &Fetched,
        source: Option<PackageSource>,
        locale: Locale,
    ) -> Result<StagedPresets> {
        let is_package = fetched.folder.join(MANIFEST).exists();
        let folders = source::folders_holding(
            &fetched.folder,
            MANIFEST,
            if is_package { 0 } else { SEARCH_DEPTH },
        );
        let (scratch, mut packages) = (self.scratch()?, Vec::<Package>::new());
        // Other programs have files of that name too.
        for (number, folder) in folders
            .iter()
            .filter(|folder| is_package || Package::from_folder(folder).has_own_id)
            .enumerate()
        {
            let copy = scratch
                .path()
                .join(number.to_string())
                .join(crate::text::file_name(folder));
            source::copy_tree(folder, &copy, &fetched.root)?;
            let package = Package::from_folder(&copy);
            if !packages.iter().any(|earlier| earlier.id == package.id) {
                packages.push(package);
            }
        }
        if packages.is_empty() {
            let problem = Problem::bad_input(
                "package-missing",
                phrase!("%{folder} has no manifest.json.", folder = fetched.source),
            );
            return Err(problem.hint(phrase!("Give a package's folder or zip.")));
        }
        let describe = |package: &Package| StagedPreset {
            details: self.detail(Origin::Folder, package, locale),
            replaces: self
                .preset(&package.id, locale)
                .ok()
                .map(|preset| preset.summary),
        };
        let presets = packages.iter().map(describe).collect();
        Ok(StagedPresets {
            ticket: self.staged_presets.keep(Staged {
                source,
                packages,
                _scratch: scratch,
            }),
            presets,
        })
    }

    /// A package with an error is refused, so that it never takes the place of one that works.
    pub fn install_packages(&self, ticket: &str, locale: Locale) -> Result<Vec<PresetSummary>> {
        let staged = self.staged_presets.get(ticket)?;
        staged
            .packages
            .iter()
            .try_for_each(Package::ensure_valid)
            .map_err(|problem| {
                problem.hint(phrase!("A package with an error cannot be installed."))
            })?;
        let prepare = |package: &Package| {
            Replacement::prepare(
                &self.library.installed.join(&package.id),
                package.files.root(),
            )
        };
        Replacement::commit(
            &staged
                .packages
                .iter()
                .map(prepare)
                .collect::<Result<Vec<_>>>()?,
        )?;
        for package in &staged.packages {
            fs::write(
                self.library.note(&package.id, "source.json"),
                serde_json::to_string(&staged.source).map_err(Problem::internal)?,
            )?;
        }
        self.reload_presets();
        Ok(staged
            .packages
            .iter()
            .map(|package| self.summarize(Origin::Installed, package, locale))
            .collect())
    }

    pub fn switch_preset(&self, id: &str, enabled: bool, locale: Locale) -> Result<PresetSummary> {
        let off = self.library.note(&self.package(id)?.id, "off");
        match (enabled, off.exists()) {
            (true, true) => fs::remove_file(off)?,
            (false, false) => fs::write(off, "")?,
            _ => {}
        }
        self.reload_presets();
        Ok(self.preset(id, locale)?.summary)
    }

    pub fn remove_preset(&self, id: &str) -> Result<()> {
        let (origin, package) = self.entry(id)?;
        // By the name it has here: a link to a package elsewhere goes, and that package stays.
        let is_it = |folder: &std::path::PathBuf| {
            folder
                .canonicalize()
                .is_ok_and(|real| real == package.files.root())
        };
        let Some(folder) = super::packages_in(&self.library.installed)
            .into_iter()
            .find(is_it)
            .filter(|_| origin == Origin::Installed)
        else {
            let problem = Problem::bad_input(
                "preset-not-installed",
                phrase!("“%{id}” was not installed, so it cannot be removed.", id),
            );
            return Err(problem.hint(phrase!("Turn it off on the Presets page instead.")));
        };
        fs::remove_dir_all(folder)?;
        for kind in ["source.json", "off"] {
            drop(fs::remove_file(self.library.note(id, kind)));
        }
        self.reload_presets();
        Ok(())
    }
}
