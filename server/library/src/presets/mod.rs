//! The presets at hand: bundled, installed, and from `--presets` folders.

mod catalog;
mod install;
mod starter;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use goalpost_model::{
    Locale, Problem, phrase,
    preset::{Origin, Preset, PresetDetails, PresetSummary},
};
use include_dir::{Dir, include_dir};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

pub(crate) use self::install::Staged;
pub use self::starter::write_starter;
use crate::{
    Engine, Result,
    bell::{self, Topic},
    lock,
    package::{Files, MANIFEST, Package},
    source, text,
};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../presets");

type Entries = BTreeMap<String, (Origin, Arc<Package>)>;

pub(crate) struct Library {
    installed: PathBuf,
    folders: Vec<PathBuf>,
    /// None after a change on disk.
    loaded: Mutex<Option<Arc<Entries>>>,
    watcher: Mutex<Option<RecommendedWatcher>>,
}

impl Library {
    pub fn new(installed: PathBuf, folders: &[PathBuf]) -> Result<Self> {
        let real = |folder: &PathBuf| {
            folder
                .canonicalize()
                .ok()
                .filter(|real| real.is_dir())
                .ok_or_else(|| {
                    Problem::bad_input(
                        "folder-missing",
                        phrase!(
                            "The folder %{typed} does not exist.",
                            typed = folder.display()
                        ),
                    )
                    .hint(phrase!(
                        "Give --presets a package's folder, or a folder of packages."
                    ))
                })
        };
        Ok(Self {
            installed,
            folders: folders.iter().map(real).collect::<Result<_>>()?,
            loaded: Mutex::default(),
            watcher: Mutex::default(),
        })
    }

    fn entries(&self) -> Arc<Entries> {
        Arc::clone(lock(&self.loaded).get_or_insert_with(|| Arc::new(self.load())))
    }

    fn load(&self) -> Entries {
        let bundled = BUNDLED
            .dirs()
            .map(|folder| (Origin::Bundled, Package::load(Files::Embedded(folder))));
        let folders = [(Origin::Installed, &self.installed)]
            .into_iter()
            .chain(self.folders.iter().map(|folder| (Origin::Folder, folder)));
        let on_disk = folders.flat_map(|(origin, folder)| {
            packages_in(folder)
                .into_iter()
                .map(move |path| (origin, Package::from_folder(&path)))
        });
        let mut entries = Entries::new();
        for (origin, mut package) in bundled.chain(on_disk) {
            // A broken package that only borrows its folder's name must not hide a sound one.
            while !package.has_own_id && entries.contains_key(&package.id) {
                package.id.push('_');
            }
            entries.insert(package.id.clone(), (origin, Arc::new(package)));
        }
        entries
    }

    /// A file beside the installed packages that says something of one preset.
    fn note(&self, id: &str, kind: &str) -> PathBuf {
        self.installed.join(format!("{id}.{kind}"))
    }
}

/// The folder if it is a package, else the packages in it.
pub fn packages_in(folder: &Path) -> Vec<PathBuf> {
    let mut folders = source::folders_holding(
        folder,
        MANIFEST,
        usize::from(!folder.join(MANIFEST).exists()),
    );
    folders.sort();
    folders
}

/// Loads a package that is given by its path, for `goalpost check`.
pub fn load_path(path: &Path) -> Result<Package> {
    if !path.exists() {
        let problem = Problem::bad_input(
            "folder-missing",
            phrase!(
                "The folder %{typed} does not exist.",
                typed = path.display()
            ),
        );
        return Err(problem.hint(phrase!("Give a package's folder or zip.")));
    }
    if path.is_dir() || path.ends_with(MANIFEST) {
        let real = path.canonicalize()?;
        return Ok(Package::from_folder(if real.is_dir() {
            &real
        } else {
            real.parent().unwrap_or(&real)
        }));
    }
    let scratch = tempfile::tempdir()?;
    Ok(source::unpack(path, scratch.path()).map_or_else(
        |problem| Package::from_broken_archive(path, problem),
        |folder| Package::from_folder(&folder),
    ))
}

impl Engine {
    /// Reloads the packages whenever one of their files is saved.
    pub fn watch_presets(self: &Arc<Self>) -> Result<()> {
        let engine = Arc::downgrade(self);
        let mut watcher = bell::watcher(move |paths| {
            let is_gits_own =
                |path: &PathBuf| path.components().any(|part| part.as_os_str() == ".git");
            if let Some(engine) = engine
                .upgrade()
                .filter(|_| paths.is_empty() || !paths.iter().all(is_gits_own))
            {
                engine.reload_presets();
            }
        })?;
        for folder in self.library.folders.iter().chain([&self.library.installed]) {
            watcher
                .watch(folder, RecursiveMode::Recursive)
                .map_err(bell::cannot_watch)?;
        }
        *lock(&self.library.watcher) = Some(watcher);
        Ok(())
    }

    fn reload_presets(&self) {
        *lock(&self.library.loaded) = None;
        self.bell.ring_here(Topic::Presets);
    }

    fn entry(&self, id: &str) -> Result<(Origin, Arc<Package>)> {
        let entries = self.library.entries();
        entries.get(id).cloned().ok_or_else(|| {
            let known = entries
                .keys()
                .take(30)
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(", ");
            Problem::not_found(
                "preset-unknown",
                phrase!("No preset is called “%{id}”.", id),
            )
            .hint(phrase!("Choose one of: %{known}.", known))
        })
    }

    pub(crate) fn package(&self, id: &str) -> Result<Arc<Package>> {
        Ok(self.entry(id)?.1)
    }

    pub(crate) fn packages(&self) -> Vec<Arc<Package>> {
        self.library
            .entries()
            .values()
            .map(|(_, package)| Arc::clone(package))
            .collect()
    }

    /// The id under which a `--presets` folder that is itself a package is known.
    pub fn preset_at(&self, folder: &Path) -> Result<String> {
        let real = folder.canonicalize()?;
        let found = self
            .packages()
            .into_iter()
            .find(|package| package.files.root() == real);
        found.map(|package| package.id.clone()).ok_or_else(|| {
            Problem::bad_input(
                "preset-unknown",
                phrase!("%{folder} has no manifest.json.", folder = folder.display()),
            )
            .hint(phrase!("Give a package's folder or zip."))
        })
    }

    pub(crate) fn ensure_on(&self, package: &Package) -> Result<()> {
        package.ensure_enabled()?;
        if self.library.note(&package.id, "off").exists() {
            let problem = Problem::bad_input(
                "preset-disabled",
                phrase!("The preset “%{id}” is turned off.", id = package.id),
            );
            return Err(problem.hint(phrase!("Turn it on on the Presets page.")));
        }
        Ok(())
    }

    pub fn presets(&self, locale: Locale) -> Vec<PresetSummary> {
        self.library
            .entries()
            .values()
            .map(|(origin, package)| self.summarize(*origin, package, locale))
            .collect()
    }

    pub fn preset(&self, id: &str, locale: Locale) -> Result<Preset> {
        let (origin, package) = self.entry(id)?;
        Ok(self.describe_preset(origin, &package, locale))
    }

    pub fn preset_details(&self, id: &str, locale: Locale) -> Result<PresetDetails> {
        let (origin, package) = self.entry(id)?;
        Ok(self.detail(origin, &package, locale))
    }

    fn summarize(&self, origin: Origin, package: &Package, locale: Locale) -> PresetSummary {
        let turned_off = self.library.note(&package.id, "off").exists();
        let source = (origin == Origin::Installed)
            .then(|| text::read(&self.library.note(&package.id, "source.json")).ok())
            .flatten();
        PresetSummary {
            id: package.id.clone(),
            name: package.name(locale.tag()),
            description: package.description(locale.tag()),
            icon: package.manifest.icon.clone(),
            version: package.version(),
            origin,
            enabled: package.is_enabled() && !turned_off,
            turned_off,
            installed_from: source.and_then(|source| serde_json::from_str(&source).ok()),
            diagnostics: package.diagnostics(locale),
        }
    }

    fn describe_preset(&self, origin: Origin, package: &Package, locale: Locale) -> Preset {
        Preset {
            summary: self.summarize(origin, package, locale),
            form: package.form(locale.tag()),
            requirements: package.requirements.clone(),
        }
    }

    fn detail(&self, origin: Origin, package: &Package, locale: Locale) -> PresetDetails {
        PresetDetails {
            preset: self.describe_preset(origin, package, locale),
            path: text::path_text(package.files.root()),
            store_page_html: package.store_page_html(locale.tag()),
            routing: package.routing(),
        }
    }
}
