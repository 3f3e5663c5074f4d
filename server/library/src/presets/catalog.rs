//! A catalog: static files that list packages.

use std::{collections::BTreeMap, fs::File, io};

use goalpost_model::{
    Locale, Problem, phrase,
    phrase::language_of,
    preset::{CatalogEntry, Origin},
};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use crate::{
    Engine, Result,
    package::print,
    source::{Fetched, download},
    text,
};

#[derive(Deserialize)]
struct Index {
    tasks: Vec<Task>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Task {
    #[serde(rename = "taskId")]
    id: String,
    version: Value,
    name: Value,
    summary: Value,
    category: Option<String>,
    tags: Vec<String>,
    package_url: String,
    integrity: BTreeMap<String, Value>,
}

/// A plain text, or the best one of a text per locale.
fn localized(texts: &Value, locale: Locale) -> Option<String> {
    let in_language = |wanted: &str| {
        texts
            .as_object()?
            .iter()
            .find(|(tag, _)| language_of(tag) == language_of(wanted))
            .map(|(_, text)| text)
    };
    let any = || texts.as_object()?.values().next();
    texts
        .get(locale.tag())
        .or_else(|| in_language(locale.tag()))
        .or_else(|| in_language("en"))
        .or_else(any)
        .unwrap_or(texts)
        .as_str()
        .map(str::to_owned)
}

fn is_newer(offered: &str, installed: &str) -> bool {
    let parse = |version: &str| semver::Version::parse(version.trim_start_matches('v'));
    match (parse(offered), parse(installed)) {
        (Ok(offered), Ok(installed)) => offered > installed,
        _ => offered != installed,
    }
}

impl Engine {
    /// Returns the catalog's base address too.
    fn read_index(&self, typed: &str) -> Result<(Url, Vec<Task>)> {
        let invalid = |error: &dyn std::fmt::Display| {
            let message = match typed.trim() {
                "" => phrase!("No catalog was given."),
                _ => phrase!("%{typed} is not a catalog: %{error}", typed, error),
            };
            Problem::bad_input("catalog-invalid", message).hint(phrase!(
                "Give the web address of the folder that holds its index.json."
            ))
        };
        let base = typed
            .trim()
            .trim_end_matches("index.json")
            .trim_end_matches('/');
        let base = Url::parse(&format!("{base}/")).map_err(|error| invalid(&error))?;
        let file = download(
            base.join("index.json")
                .map_err(|error| invalid(&error))?
                .as_str(),
            &self.home.staging(),
        )?;
        let index: Index =
            serde_json::from_str(&text::read(file.path())?).map_err(|error| invalid(&error))?;
        Ok((base, index.tasks))
    }

    pub fn browse_catalog(&self, catalog: &str, locale: Locale) -> Result<Vec<CatalogEntry>> {
        let describe = |task: Task| {
            let installed = self
                .entry(&task.id)
                .ok()
                .filter(|(origin, _)| *origin == Origin::Installed);
            let (version, installed_version) = (
                print(&task.version),
                installed.map(|(_, package)| package.version().unwrap_or_default()),
            );
            CatalogEntry {
                name: localized(&task.name, locale).unwrap_or_else(|| task.id.clone()),
                summary: localized(&task.summary, locale).unwrap_or_default(),
                tags: task
                    .category
                    .iter()
                    .chain(
                        task.tags
                            .iter()
                            .filter(|tag| Some(*tag) != task.category.as_ref()),
                    )
                    .cloned()
                    .collect(),
                update_available: installed_version
                    .as_ref()
                    .is_some_and(|installed| is_newer(&version, installed)),
                id: task.id,
                version,
                installed_version,
            }
        };
        Ok(self
            .read_index(catalog)?
            .1
            .into_iter()
            .map(describe)
            .collect())
    }

    pub(super) fn fetch_from_catalog(&self, catalog: &str, id: &str) -> Result<Fetched> {
        let (base, tasks) = self.read_index(catalog)?;
        let task = tasks.iter().find(|task| task.id == id).ok_or_else(|| {
            let known = tasks
                .iter()
                .map(|task| task.id.as_str())
                .collect::<Vec<_>>()
                .join(", ");
            Problem::not_found(
                "preset-unknown",
                phrase!("The catalog has no preset “%{id}”.", id),
            )
            .hint(phrase!("Choose one of: %{known}.", known))
        })?;
        // A leading slash means the catalog's own root, which need not be the site's.
        let url = base
            .join(task.package_url.trim_start_matches('/'))
            .map_err(Problem::internal)?;
        let archive = download(url.as_str(), &self.home.staging())?;
        let mut hasher = Sha256::new();
        io::copy(&mut File::open(archive.path())?, &mut hasher)?;
        let (found, listed) = (
            hex::encode(hasher.finalize()),
            task.integrity.get("sha256").map(print).unwrap_or_default(),
        );
        if !found.eq_ignore_ascii_case(listed.trim()) {
            let message = phrase!(
                "The download's SHA-256 is %{found}, but the catalog lists “%{listed}”.",
                found,
                listed
            );
            return Err(Problem::bad_input("hash-mismatch", message).hint(phrase!(
                "Nothing was installed. Try again, or tell the catalog's keeper."
            )));
        }
        self.fetch_archive(id.to_owned(), archive.path())
    }
}
