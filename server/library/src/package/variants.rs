//! Which templates serve an agent and a language.

use goalpost_model::{
    phrase,
    preset::{Routing, RoutingRow},
};

use super::{
    Package,
    document::{Document, child},
    finding::{Code, Findings},
    locale::same_locale,
    spec::{Variant, Variants},
};

const SELECTORS: [&str; 2] = ["agent", "language"];

impl Variant {
    fn allows(&self, selector: &str, value: Option<&str>) -> bool {
        self.conditions.get(selector).is_none_or(|allowed| {
            value.is_some_and(|value| {
                allowed
                    .list()
                    .iter()
                    .any(|allowed| same_locale(allowed, value))
            })
        })
    }

    fn matches(&self, family: Option<&str>, locale: &str) -> bool {
        self.conditions
            .keys()
            .all(|selector| match selector.as_str() {
                "agent" => self.allows(selector, family),
                "language" => self.allows(selector, Some(locale)),
                _ => false,
            })
    }

    /// Whether this matches everything that `later` does.
    fn covers(&self, later: &Self) -> bool {
        self.conditions.keys().all(|selector| {
            later
                .conditions
                .get(selector)
                .is_some_and(|values| values.list().iter().all(|v| self.allows(selector, Some(v))))
        })
    }
}

impl Variants {
    /// The number of the first entry that matches. None means the fallback.
    pub fn winner(&self, family: Option<&str>, locale: &str) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| entry.matches(family, locale))
    }

    pub fn get(&self, winner: Option<usize>) -> Option<&Variant> {
        winner.map_or(self.fallback.as_ref(), |number| self.entries.get(number))
    }

    pub fn id(&self, winner: Option<usize>) -> String {
        let unnamed = || {
            winner.map_or_else(
                || "fallback".to_owned(),
                |number| format!("#{}", number + 1),
            )
        };
        self.get(winner)
            .and_then(|variant| variant.id.clone())
            .unwrap_or_else(unnamed)
    }
}

pub fn check(variants: &Variants, prompts: &Document, findings: &mut Findings) {
    if variants.fallback.is_none() {
        let hint = phrase!("Add a fallback: the templates to use when no entry matches.");
        findings.add(
            Code::FALLBACK_MISSING,
            || prompts.place("/variants"),
            phrase!("The variants have no fallback."),
            hint,
        );
    }
    let is_declared = |selector: &String| match &variants.selectors {
        Some(declared) => declared.contains(selector),
        None => SELECTORS.contains(&selector.as_str()),
    };
    for (number, entry) in variants.entries.iter().enumerate() {
        let (id, pointer) = (
            variants.id(Some(number)),
            format!("/variants/entries/{number}"),
        );
        for selector in entry
            .conditions
            .keys()
            .filter(|selector| !is_declared(selector))
        {
            let message = phrase!(
                "The variant “%{id}” matches on “%{selector}”, which selectors does not declare.",
                id,
                selector
            );
            let place = || prompts.place(&child(&format!("{pointer}/match"), selector));
            findings.add(
                Code::SELECTOR_UNDECLARED,
                place,
                message,
                phrase!("Declare it. Goalpost knows agent and language."),
            );
        }
        if let Some(earlier) = variants.entries[..number]
            .iter()
            .take(1000)
            .position(|earlier| earlier.covers(entry))
        {
            let earlier = variants.id(Some(earlier));
            let message = phrase!(
                "The variant “%{id}” never wins: “%{earlier}” matches all that it does.",
                id,
                earlier
            );
            findings.add(
                Code::VARIANT_SHADOWED,
                || prompts.place(&pointer),
                message,
                phrase!("Put the narrower entry first."),
            );
        }
    }
}

impl Package {
    /// The winner for every family that the package names, and for any other agent.
    pub fn routing(&self) -> Option<Routing> {
        let variants = self.prompts.variants.as_ref()?;
        let languages = self.prompt_locales();
        let winners = |family| {
            languages
                .iter()
                .map(|locale| variants.id(variants.winner(family, locale)))
                .collect::<Vec<_>>()
        };
        let named = variants
            .entries
            .iter()
            .filter_map(|entry| entry.conditions.get("agent"))
            .flat_map(super::spec::Names::list);
        let families: std::collections::BTreeSet<String> =
            named.map(|family| family.to_lowercase()).collect();

        let mut rows: Vec<RoutingRow> = Vec::new();
        for family in &families {
            let variants = winners(Some(family));
            match rows.iter_mut().find(|row| row.variants == variants) {
                Some(row) => row.families.push(family.clone()),
                None => rows.push(RoutingRow {
                    families: vec![family.clone()],
                    variants,
                }),
            }
        }
        rows.push(RoutingRow {
            families: Vec::new(),
            variants: winners(None),
        });
        let all = (0..variants.entries.len())
            .map(Some)
            .chain([None])
            .map(|winner| variants.id(winner));
        let unreachable = all
            .filter(|id| !rows.iter().any(|row| row.variants.contains(id)))
            .collect();
        Some(Routing {
            languages: languages.into_iter().map(str::to_owned).collect(),
            rows,
            unreachable,
        })
    }
}
