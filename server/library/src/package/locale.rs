//! Which of a package's languages answers a request.

use std::collections::{BTreeMap, BTreeSet};

use goalpost_model::{Locale, Phrase, phrase::language_of};
use serde_json::Value;

use super::spec::{Localization, Names, Prompts, Text};

/// The languages that a package speaks, and its texts in each.
pub struct Locales {
    default: String,
    /// The locales to try for one that is not supported.
    fallbacks: BTreeMap<String, Names>,
    of_prompts: Vec<String>,
    bundles: BTreeMap<String, Value>,
}

impl Default for Locales {
    fn default() -> Self {
        Self::new(
            &Localization::default(),
            &Prompts::default(),
            BTreeMap::new(),
        )
    }
}

impl Locales {
    pub fn new(
        localization: &Localization,
        prompts: &Prompts,
        bundles: BTreeMap<String, Value>,
    ) -> Self {
        let default = prompts
            .default_locale
            .as_deref()
            .or(localization.default_locale.as_deref())
            .unwrap_or("en-US");
        let mut of_prompts = declared_prompt_locales(localization, prompts);
        if of_prompts.is_empty() {
            of_prompts = implied_prompt_locales(default, prompts, &bundles);
        }
        Self {
            default: default.to_owned(),
            fallbacks: localization.fallback_locale_map.clone(),
            of_prompts,
            bundles,
        }
    }

    /// The locales that prompts can be rendered in.
    pub fn of_prompts(&self) -> &[String] {
        &self.of_prompts
    }

    pub fn choose_for_prompt(&self, requested: &str) -> &str {
        let supported: Vec<&str> = self.of_prompts.iter().map(String::as_str).collect();
        self.choose(requested, &supported)
    }

    /// The requested locale, one that the manifest maps it to, one of its language, or the default.
    pub fn choose<'a>(&'a self, requested: &str, supported: &[&'a str]) -> &'a str {
        find_locale(requested, supported)
            .or_else(|| self.find_fallback(requested, supported))
            .or_else(|| find_language(requested, supported))
            .or_else(|| find_locale(&self.default, supported))
            .or(supported.first().copied())
            .unwrap_or(self.default.as_str())
    }

    fn find_fallback<'a>(&self, requested: &str, supported: &[&'a str]) -> Option<&'a str> {
        self.fallbacks
            .iter()
            .filter(|(locale, _)| same_locale(locale, requested))
            .flat_map(|(_, fallbacks)| fallbacks.list())
            .find_map(|fallback| find_locale(fallback, supported))
    }

    pub fn translator(&self, requested: &str) -> Translator<'_> {
        Translator {
            bundles: [self.bundle_for(requested), self.bundle_for(&self.default)],
            interface_locale: Locale::negotiate(requested),
        }
    }

    fn bundle_for(&self, requested: &str) -> Option<&Value> {
        let available: Vec<&str> = self.bundles.keys().map(String::as_str).collect();
        self.bundles.get(self.choose(requested, &available))
    }

    pub fn has_bundles(&self) -> bool {
        !self.bundles.is_empty()
    }

    /// The locales whose bundle has no text for `key`.
    pub fn lacking(&self, key: &str) -> Vec<&str> {
        self.bundles
            .iter()
            .filter(|(_, bundle)| look_up(bundle, key).is_none())
            .map(|(locale, _)| locale.as_str())
            .collect()
    }
}

/// Turns texts into one language.
pub struct Translator<'a> {
    /// The bundle of that language, then the default one, which stands in.
    bundles: [Option<&'a Value>; 2],
    interface_locale: Locale,
}

impl Translator<'_> {
    /// One of the package's texts.
    pub fn text(&self, text: Option<&Text>) -> Option<String> {
        match text? {
            Text::Plain(plain) => Some(plain.clone()),
            Text::Key { key } => {
                let mut bundles = self.bundles.iter().flatten();
                let translated = bundles.find_map(|bundle| look_up(bundle, key))?;
                Some(translated.to_owned())
            }
        }
    }

    /// Goalpost's own words.
    pub fn phrase(&self, phrase: &Phrase) -> String {
        phrase.text(self.interface_locale)
    }
}

pub fn same_locale(one: &str, other: &str) -> bool {
    one.replace('_', "-")
        .eq_ignore_ascii_case(&other.replace('_', "-"))
}

fn find_locale<'a>(wanted: &str, supported: &[&'a str]) -> Option<&'a str> {
    supported
        .iter()
        .copied()
        .find(|locale| same_locale(locale, wanted))
}

fn find_language<'a>(wanted: &str, supported: &[&'a str]) -> Option<&'a str> {
    supported
        .iter()
        .copied()
        .find(|locale| language_of(locale).eq_ignore_ascii_case(language_of(wanted)))
}

/// A bundle's text for `a.b`, whether its keys are flat or nested.
fn look_up<'a>(bundle: &'a Value, key: &str) -> Option<&'a str> {
    if let Some(flat) = bundle.get(key) {
        return flat.as_str();
    }
    let mut nested = bundle;
    for part in key.split('.') {
        nested = nested.get(part)?;
    }
    nested.as_str()
}

fn declared_prompt_locales(localization: &Localization, prompts: &Prompts) -> Vec<String> {
    if prompts.variants.is_none() && !prompts.locales.is_empty() {
        return prompts.locales.keys().cloned().collect();
    }
    if !prompts.supported_locales.is_empty() {
        return prompts.supported_locales.clone();
    }
    localization.supported_locales.clone()
}

/// The default locale, those with a bundle, and those that a variant matches on.
fn implied_prompt_locales(
    default: &str,
    prompts: &Prompts,
    bundles: &BTreeMap<String, Value>,
) -> Vec<String> {
    let mut implied: BTreeSet<String> = bundles.keys().cloned().collect();
    implied.insert(default.to_owned());
    if let Some(variants) = &prompts.variants {
        for entry in &variants.entries {
            if let Some(languages) = entry.conditions.get("language") {
                implied.extend(languages.list().iter().cloned());
            }
        }
    }
    implied.into_iter().collect()
}
