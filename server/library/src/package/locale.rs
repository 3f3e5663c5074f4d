//! Which of a package's languages answers a request.

use goalpost_model::phrase::language_of;
use serde_json::Value;

use super::{Package, spec::Text};

pub fn same_locale(one: &str, other: &str) -> bool {
    one.replace('_', "-")
        .eq_ignore_ascii_case(&other.replace('_', "-"))
}

/// A bundle's text for `a.b`, whether its keys are nested or flat.
pub fn look_up<'a>(bundle: &'a Value, key: &str) -> Option<&'a str> {
    bundle
        .get(key)
        .or_else(|| {
            key.split('.')
                .try_fold(bundle, |value, part| value.get(part))
        })?
        .as_str()
}

impl Package {
    fn default_locale(&self) -> &str {
        self.prompts
            .default_locale
            .as_deref()
            .or(self.manifest.localization.default_locale.as_deref())
            .unwrap_or("en-US")
    }

    /// The requested locale, one that the manifest maps it to, one of its language, or the default.
    pub fn choose_locale<'a>(&'a self, requested: &str, supported: &[&'a str]) -> &'a str {
        let exactly = |wanted: &str| {
            supported
                .iter()
                .copied()
                .find(|locale| same_locale(locale, wanted))
        };
        let map = &self.manifest.localization.fallback_locale_map;
        let mapped = map
            .iter()
            .filter(|(from, _)| same_locale(from, requested))
            .flat_map(|(_, to)| to.list());
        let same_language =
            |locale: &&str| language_of(locale).eq_ignore_ascii_case(language_of(requested));
        exactly(requested)
            .or_else(|| mapped.into_iter().find_map(|locale| exactly(locale)))
            .or_else(|| supported.iter().copied().find(same_language))
            .or_else(|| exactly(self.default_locale()))
            .or(supported.first().copied())
            .unwrap_or(self.default_locale())
    }

    /// The locales that prompts can be rendered in.
    pub fn prompt_locales(&self) -> Vec<&str> {
        let legacy = self
            .prompts
            .locales
            .keys()
            .filter(|_| self.prompts.variants.is_none());
        let entries = self
            .prompts
            .variants
            .iter()
            .flat_map(|variants| &variants.entries);
        let matched = entries
            .filter_map(|entry| entry.conditions.get("language"))
            .flat_map(super::spec::Names::list);
        let mut implied: Vec<&str> = matched
            .chain(self.bundles.keys())
            .map(String::as_str)
            .collect();
        implied.push(self.default_locale());
        implied.sort_unstable();
        implied.dedup();
        let declared = [
            &self.prompts.supported_locales,
            &self.manifest.localization.supported_locales,
        ];
        let declared =
            declared.map(|locales| locales.iter().map(String::as_str).collect::<Vec<_>>());
        let mut lists = [legacy.map(String::as_str).collect()]
            .into_iter()
            .chain(declared);
        lists.find(|locales| !locales.is_empty()).unwrap_or(implied)
    }

    /// Turns the package's texts into one language, with the default language standing in.
    pub(super) fn translator(
        &self,
        requested: &str,
    ) -> impl Fn(Option<&Text>) -> Option<String> + use<'_> {
        let locales: Vec<&str> = self.bundles.keys().map(String::as_str).collect();
        let bundles = [requested, self.default_locale()]
            .map(|wanted| self.bundles.get(self.choose_locale(wanted, &locales)));
        move |text| match text? {
            Text::Plain(text) => Some(text.clone()),
            Text::Key { key } => bundles
                .iter()
                .flatten()
                .find_map(|bundle| look_up(bundle, key))
                .map(str::to_owned),
        }
    }
}
