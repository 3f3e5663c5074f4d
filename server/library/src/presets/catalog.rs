//! A catalog: static files that list packages.

use std::{collections::BTreeMap, error::Error, path::Path};

use goalpost_model::{Locale, Phrase, Problem, phrase, phrase::language_of, preset::CatalogEntry};
use goalpost_support::{Result, text};
use semver::Version;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{
    package::print,
    source::{Fetched, Fetcher, sha256_of},
};

const INDEX: &str = "index.json";

pub struct Catalog {
    /// Ends with a slash.
    base: Url,
    listings: Vec<Listing>,
}

#[derive(Deserialize)]
struct Index {
    tasks: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listing {
    #[serde(rename = "taskId")]
    id: String,
    version: Value,
    name: Value,
    summary: Value,
    category: Option<String>,
    tags: Vec<String>,
    package_url: String,
    integrity: BTreeMap<String, Value>,
    /// Why the entry cannot be read.
    #[serde(skip)]
    fault: Option<Phrase>,
}

impl Catalog {
    pub fn fetch(fetcher: &Fetcher, typed: &str) -> Result<Self> {
        let base = base_address(typed)?;
        let address = base
            .join(INDEX)
            .map_err(|error| not_a_catalog(typed, error))?;
        let file = fetcher.download(address.as_str())?;
        let json = text::read(file.path())?;
        let index: Index =
            serde_json::from_str(&json).map_err(|error| not_a_catalog(typed, error))?;
        Ok(Self {
            base,
            listings: index.tasks.iter().map(Listing::read).collect(),
        })
    }

    pub fn entries(
        &self,
        locale: Locale,
        installed_version: impl Fn(&str) -> Option<String>,
    ) -> Vec<CatalogEntry> {
        self.listings
            .iter()
            .map(|listing| listing.entry(locale, installed_version(&listing.id)))
            .collect()
    }

    pub fn fetch_package(&self, fetcher: &Fetcher, id: &str) -> Result<Fetched> {
        let listing = self.listing(id)?;
        if let Some(fault) = listing.fault.clone() {
            let hint = phrase!("Nothing was installed. Try again, or tell the catalog's keeper.");
            return Err(Problem::bad_input("catalog-invalid", fault).hint(hint));
        }
        // A leading slash means the catalog's own root, which need not be the site's.
        let path = listing.package_url.trim_start_matches('/');
        let address = self.base.join(path).map_err(Problem::internal)?;
        let archive = fetcher.download(address.as_str())?;
        listing.verify(archive.path())?;
        fetcher.unpack(id, archive.path())
    }

    fn listing(&self, id: &str) -> Result<&Listing> {
        if let Some(listing) = self.listings.iter().find(|listing| listing.id == id) {
            return Ok(listing);
        }
        let ids: Vec<&str> = self
            .listings
            .iter()
            .map(|listing| listing.id.as_str())
            .collect();
        let message = phrase!("The catalog has no preset “%{id}”.", id);
        Err(Problem::not_found("preset-unknown", message)
            .hint(phrase!("Choose one of: %{known}.", known = ids.join(", "))))
    }
}

impl Listing {
    /// One that is malformed is listed with its fault, and the others are not affected.
    fn read(value: &Value) -> Self {
        Self::deserialize(value).unwrap_or_else(|error| Self {
            id: print(&value["taskId"]),
            fault: Some(phrase!(
                "The catalog's entry cannot be read: %{error}",
                error
            )),
            ..Self::default()
        })
    }

    fn entry(&self, locale: Locale, installed_version: Option<String>) -> CatalogEntry {
        let version = print(&self.version);
        let mut tags = self.tags.clone();
        if let Some(category) = &self.category {
            tags.retain(|tag| tag != category);
            tags.insert(0, category.clone());
        }
        let update_available = installed_version
            .as_ref()
            .is_some_and(|installed| is_newer(&version, installed));
        CatalogEntry {
            id: self.id.clone(),
            name: localized(&self.name, locale).unwrap_or(&self.id).to_owned(),
            summary: match &self.fault {
                Some(fault) => fault.text(locale),
                None => localized(&self.summary, locale)
                    .unwrap_or_default()
                    .to_owned(),
            },
            version,
            tags,
            installed_version,
            update_available,
        }
    }

    fn verify(&self, archive: &Path) -> Result<()> {
        let found = sha256_of(archive)?;
        let listed = self.integrity.get("sha256").map(print).unwrap_or_default();
        if found.eq_ignore_ascii_case(listed.trim()) {
            return Ok(());
        }
        let message = phrase!(
            "The download's SHA-256 is %{found}, but the catalog lists “%{listed}”.",
            found,
            listed
        );
        Err(Problem::bad_input("hash-mismatch", message).hint(phrase!(
            "Nothing was installed. Try again, or tell the catalog's keeper."
        )))
    }
}

fn base_address(typed: &str) -> Result<Url> {
    let folder = typed.trim().trim_end_matches(INDEX).trim_end_matches('/');
    Url::parse(&format!("{folder}/")).map_err(|error| not_a_catalog(typed, error))
}

fn not_a_catalog(typed: &str, error: impl Error + Send + Sync + 'static) -> Problem {
    let message = if typed.trim().is_empty() {
        phrase!("No catalog was given.")
    } else {
        phrase!("%{typed} is not a catalog: %{error}", typed, error)
    };
    Problem::bad_input("catalog-invalid", message)
        .hint(phrase!(
            "Give the web address of the folder that holds its index.json."
        ))
        .caused_by(error)
}

/// A plain text, or the best one of a text per locale.
fn localized(texts: &Value, locale: Locale) -> Option<&str> {
    let Value::Object(by_tag) = texts else {
        return texts.as_str();
    };
    if let Some(text) = by_tag.get(locale.tag()) {
        return text.as_str();
    }
    for language in [language_of(locale.tag()), "en"] {
        if let Some((_, text)) = by_tag.iter().find(|(tag, _)| language_of(tag) == language) {
            return text.as_str();
        }
    }
    by_tag.values().next()?.as_str()
}

/// Of versions that cannot be ordered, any other counts as newer.
fn is_newer(offered: &str, installed: &str) -> bool {
    let parse = |version: &str| Version::parse(version.trim_start_matches('v'));
    match (parse(offered), parse(installed)) {
        (Ok(offered), Ok(installed)) => offered > installed,
        _ => offered != installed,
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;
    use serde_json::json;

    use super::*;

    fn listing(json: Value) -> Listing {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn the_address_may_name_the_folder_or_its_index() {
        for typed in [
            "http://localhost/a",
            " http://localhost/a/",
            "http://localhost/a/index.json",
        ] {
            assert_eq!(base_address(typed).unwrap().as_str(), "http://localhost/a/");
        }
        assert_eq!(base_address("").unwrap_err().code, "catalog-invalid");
    }

    #[test]
    fn a_text_is_taken_in_the_language_else_in_english_else_in_any() {
        for (texts, expected) in [
            (json!("plain"), "plain"),
            (json!({"zh": "language", "zh-CN": "exact"}), "exact"),
            (json!({"en": "english", "zh-TW": "language"}), "language"),
            (json!({"de": "other", "en-GB": "english"}), "english"),
            (json!({"de": "other"}), "other"),
        ] {
            assert_eq!(localized(&texts, Locale::Chinese), Some(expected));
        }
    }

    #[test]
    fn versions_are_compared_as_numbers_where_they_can_be() {
        assert!(is_newer("1.10.0", "v1.9.0"));
        assert!(!is_newer("1.9.0", "1.10.0"));
        assert!(is_newer("spring", "winter"));
        assert!(!is_newer("spring", "spring"));
    }

    #[test]
    fn an_entry_leads_with_its_category_and_offers_an_update() {
        let tea = listing(
            json!({"taskId": "tea", "version": "2.0.0", "category": "b", "tags": ["a", "b"]}),
        );

        let entry = tea.entry(Locale::English, Some("1.0.0".to_owned()));

        assert_eq!(entry.name, "tea");
        assert_eq!(entry.tags, ["b", "a"]);
        assert!(entry.update_available);
        assert!(!tea.entry(Locale::English, None).update_available);
    }

    #[test]
    fn a_download_must_have_the_listed_digest() {
        let folder = Folder::temporary();
        folder.write("a.zip", "abc");
        let archive = folder.at("a.zip");
        let digest = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";

        listing(json!({"integrity": {"sha256": digest}}))
            .verify(&archive)
            .unwrap();
        for wrong in [json!({"integrity": {"sha256": "00"}}), json!({})] {
            assert_eq!(
                listing(wrong).verify(&archive).unwrap_err().code,
                "hash-mismatch"
            );
        }
    }
}
