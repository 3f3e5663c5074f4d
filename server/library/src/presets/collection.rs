//! All presets by id, loaded when they are first needed and again after a change on disk.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use fs_err as fs;
use goalpost_model::{
    Locale, Problem, phrase,
    preset::{Origin, Preset, PresetDetails, PresetSummary, TeamPreset, Trust, TrustRequest},
};
use goalpost_support::{FolderWatcher, Result, lock, text::path_text};

use super::{
    loading::{Entries, Entry, load_all, missing_folder},
    notes::Notes,
    team::{TrustStore, offers_in},
};
use crate::package::Package;

const MOST_IDS_IN_HINT: usize = 30;

type Listener = Box<dyn Fn() + Send + Sync>;

pub struct Presets {
    installed: PathBuf,
    extra: Vec<PathBuf>,
    /// None after a change on disk.
    loaded: Mutex<Option<Arc<Entries>>>,
    watcher: Mutex<Option<FolderWatcher>>,
    listeners: Mutex<Vec<Listener>>,
}

impl Presets {
    pub(crate) fn new(installed: &Path, extra: &[PathBuf]) -> Result<Self> {
        let mut real_folders = Vec::new();
        for folder in extra {
            if !folder.is_dir() {
                let hint = phrase!("Give --presets a package's folder, or a folder of packages.");
                return Err(missing_folder(folder).hint(hint));
            }
            real_folders.push(fs::canonicalize(folder)?);
        }
        Ok(Self {
            installed: installed.to_owned(),
            extra: real_folders,
            loaded: Mutex::default(),
            watcher: Mutex::default(),
            listeners: Mutex::default(),
        })
    }

    pub fn package(&self, id: &str) -> Result<Arc<Package>> {
        Ok(self.entry(id)?.package)
    }

    pub fn packages(&self) -> Vec<Arc<Package>> {
        let entries = self.entries();
        entries
            .values()
            .filter(|entry| entry.is_current())
            .map(|entry| Arc::clone(&entry.package))
            .collect()
    }

    /// The id under which a `--presets` folder that is itself a package is known.
    pub fn id_at(&self, folder: &Path) -> Result<String> {
        let real = fs::canonicalize(folder)?;
        for package in self.packages() {
            if package.files.root() == real {
                return Ok(package.id.clone());
            }
        }
        let message = phrase!("%{folder} has no manifest.json.", folder = folder.display());
        Err(Problem::bad_input("preset-unknown", message)
            .hint(phrase!("Give a package's folder or zip.")))
    }

    /// The id of the preset that a name means in a project. Refuses with `preset-untrusted` if that
    /// can only be the team's own, and the user has not trusted it.
    pub fn id_in(&self, project: &Path, name: &str) -> Result<String> {
        let mut offers = offers_in(project).into_iter();
        let Some(offer) = offers.find(|offer| offer.package.id == name) else {
            return Ok(name.to_owned());
        };
        let entries = self.entries();
        let mut trusted = entries.iter();
        match trusted.find(|(_, entry)| entry.receipt.as_ref() == Some(&offer.receipt)) {
            Some((id, _)) => Ok(id.clone()),
            None if entries
                .get(name)
                .is_some_and(|other| other.receipt.is_none()) =>
            {
                Ok(name.to_owned())
            }
            None => Err(offer.receipt.refusal()),
        }
    }

    /// Nothing of them is run.
    pub fn of_team(&self, project: &Path, locale: Locale) -> Vec<TeamPreset> {
        let store = TrustStore::beside(&self.installed);
        let mut presets = Vec::new();
        for offer in offers_in(project) {
            let trust = store.trust_in(&offer.receipt);
            let mut details = self.describe_in_full(Origin::Project, &offer.package, locale);
            details.preset.summary.enabled &= trust == Trust::Trusted;
            presets.push(TeamPreset {
                project: path_text(&offer.receipt.project),
                digest: offer.receipt.digest,
                details,
                trust,
            });
        }
        presets
    }

    pub fn trust(&self, request: &TrustRequest) -> Result<()> {
        let mut offers = offers_in(Path::new(&request.project)).into_iter();
        let Some(offer) = offers.find(|offer| offer.package.id == request.id) else {
            let message = phrase!("No preset is called “%{id}”.", id = request.id);
            return Err(Problem::not_found("preset-unknown", message));
        };
        if offer.receipt.digest != request.digest {
            return Err(offer.receipt.refusal());
        }
        offer.package.ensure_valid()?;
        TrustStore::beside(&self.installed).add(&offer.receipt)?;
        self.reload();
        Ok(())
    }

    /// Fails if the package has an error, says that it is disabled, or was turned off.
    pub fn ensure_on(&self, package: &Package) -> Result<()> {
        package.ensure_enabled()?;
        if self.notes(&package.id).is_turned_off() {
            let message = phrase!("The preset “%{id}” is turned off.", id = package.id);
            return Err(Problem::bad_input("preset-disabled", message)
                .hint(phrase!("Turn it on on the Presets page.")));
        }
        Ok(())
    }

    pub fn set_enabled(&self, id: &str, enabled: bool, locale: Locale) -> Result<PresetSummary> {
        let entry = self.entry(id)?;
        if enabled {
            self.notes(id).turn_on()?;
        } else {
            self.notes(id).turn_off()?;
        }
        self.reload();
        Ok(self.summarize(entry.origin, &entry.package, locale))
    }

    pub fn list(&self, locale: Locale) -> Vec<PresetSummary> {
        let entries = self.entries();
        entries
            .values()
            .filter(|entry| entry.is_current())
            .map(|entry| self.summarize(entry.origin, &entry.package, locale))
            .collect()
    }

    pub fn preset(&self, id: &str, locale: Locale) -> Result<Preset> {
        let entry = self.entry(id)?;
        Ok(self.describe(entry.origin, &entry.package, locale))
    }

    pub fn details(&self, id: &str, locale: Locale) -> Result<PresetDetails> {
        let entry = self.entry(id)?;
        Ok(self.describe_in_full(entry.origin, &entry.package, locale))
    }

    /// Reloads the packages whenever one of their files is saved.
    pub fn watch(self: &Arc<Self>) -> Result<()> {
        let presets = Arc::downgrade(self);
        let mut watcher = FolderWatcher::new(move |paths: &[PathBuf]| {
            let only_git_wrote =
                !paths.is_empty() && paths.iter().all(|path| is_in_git_folder(path));
            if !only_git_wrote && let Some(presets) = presets.upgrade() {
                presets.reload();
            }
        })?;
        watcher.watch_tree(&self.installed)?;
        for folder in &self.extra {
            watcher.watch_tree(folder)?;
        }
        *lock(&self.watcher) = Some(watcher);
        Ok(())
    }

    /// Calls `listener` whenever the presets may have changed.
    pub fn on_reload(&self, listener: impl Fn() + Send + Sync + 'static) {
        lock(&self.listeners).push(Box::new(listener));
    }

    pub(super) fn reload(&self) {
        *lock(&self.loaded) = None;
        for listener in lock(&self.listeners).iter() {
            listener();
        }
    }

    pub(super) fn installed_folder(&self) -> &Path {
        &self.installed
    }

    pub(super) fn notes<'a>(&'a self, id: &'a str) -> Notes<'a> {
        Notes::of(&self.installed, id)
    }

    pub(super) fn entry(&self, id: &str) -> Result<Entry> {
        let entries = self.entries();
        if let Some(entry) = entries.get(id) {
            return match &entry.receipt {
                Some(receipt) if !entry.is_current() => Err(receipt.refusal()),
                _ => Ok(entry.clone()),
            };
        }
        let ids: Vec<&str> = entries
            .keys()
            .take(MOST_IDS_IN_HINT)
            .map(String::as_str)
            .collect();
        let message = phrase!("No preset is called “%{id}”.", id);
        Err(Problem::not_found("preset-unknown", message)
            .hint(phrase!("Choose one of: %{known}.", known = ids.join(", "))))
    }

    fn entries(&self) -> Arc<Entries> {
        let mut loaded = lock(&self.loaded);
        let entries =
            loaded.get_or_insert_with(|| Arc::new(load_all(&self.installed, &self.extra)));
        Arc::clone(entries)
    }

    pub(super) fn summarize(
        &self,
        origin: Origin,
        package: &Package,
        locale: Locale,
    ) -> PresetSummary {
        let notes = self.notes(&package.id);
        let turned_off = notes.is_turned_off();
        let installed_from = match origin {
            Origin::Installed => notes.source(),
            Origin::Bundled | Origin::Folder | Origin::Project => None,
        };
        PresetSummary {
            id: package.id.clone(),
            name: package.name(locale.tag()),
            description: package.description(locale.tag()),
            icon: package.manifest.icon.clone(),
            version: package.version(),
            origin,
            enabled: package.is_enabled() && !turned_off,
            turned_off,
            installed_from,
            diagnostics: package.diagnostics(locale),
        }
    }

    fn describe(&self, origin: Origin, package: &Package, locale: Locale) -> Preset {
        Preset {
            summary: self.summarize(origin, package, locale),
            form: package.form(locale.tag()),
            requirements: package.requirements.clone(),
        }
    }

    pub(super) fn describe_in_full(
        &self,
        origin: Origin,
        package: &Package,
        locale: Locale,
    ) -> PresetDetails {
        PresetDetails {
            preset: self.describe(origin, package, locale),
            path: path_text(package.files.root()),
            store_page_html: package.store_page_html(locale.tag()),
            routing: package.routing(),
        }
    }
}

fn is_in_git_folder(path: &Path) -> bool {
    path.iter().any(|part| part == ".git")
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_preset_that_is_turned_off_is_refused_and_listeners_hear_of_it() {
        let installed = Folder::temporary();
        let presets = Presets::new(installed.path(), &[]).unwrap();
        let (sender, reloads) = mpsc::channel();
        presets.on_reload(move || sender.send(()).unwrap());
        let goal = presets.package("goal").unwrap();

        let summary = presets.set_enabled("goal", false, Locale::English).unwrap();
        assert!(summary.turned_off && !summary.enabled);
        assert_eq!(
            presets.ensure_on(&goal).unwrap_err().code,
            "preset-disabled"
        );

        presets.set_enabled("goal", true, Locale::English).unwrap();
        presets.ensure_on(&goal).unwrap();
        assert_eq!(reloads.try_iter().count(), 2);
    }
}
