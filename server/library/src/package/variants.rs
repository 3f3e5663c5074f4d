//! Which templates serve an agent and a language.

use std::collections::BTreeSet;

use goalpost_model::{
    phrase,
    preset::{Routing, RoutingRow},
};

use super::{
    document::Document,
    finding::{Code, Findings},
    locale::same_locale,
    pointer,
    spec::{Names, Variant, Variants},
};

const SELECTORS: [&str; 2] = ["agent", "language"];
/// How many entries each later one is compared with. Comparing all pairs is quadratic.
const MOST_COMPARED: usize = 1000;

pub struct Winner<'a> {
    pub id: String,
    /// None where no entry matches and the fallback is missing.
    pub templates: Option<&'a Variant>,
    pub is_fallback: bool,
}

/// The first entry that matches, else the fallback.
pub fn winner<'a>(variants: &'a Variants, family: Option<&str>, locale: &str) -> Winner<'a> {
    for (number, entry) in variants.entries.iter().enumerate() {
        if matches(entry, family, locale) {
            return Winner {
                id: entry_id(variants, number),
                templates: Some(entry),
                is_fallback: false,
            };
        }
    }
    Winner {
        id: fallback_id(variants),
        templates: variants.fallback.as_ref(),
        is_fallback: true,
    }
}

fn entry_id(variants: &Variants, number: usize) -> String {
    match &variants.entries[number].id {
        Some(id) => id.clone(),
        None => format!("#{}", number + 1),
    }
}

fn fallback_id(variants: &Variants) -> String {
    if let Some(fallback) = &variants.fallback
        && let Some(id) = &fallback.id
    {
        return id.clone();
    }
    "fallback".to_owned()
}

fn matches(entry: &Variant, family: Option<&str>, locale: &str) -> bool {
    entry
        .conditions
        .iter()
        .all(|(selector, allowed)| match selector.as_str() {
            "agent" => family.is_some_and(|family| is_among(family, allowed)),
            "language" => is_among(locale, allowed),
            _ => false,
        })
}

/// Families are compared as loosely as locales are.
fn is_among(value: &str, allowed: &Names) -> bool {
    allowed.list().iter().any(|name| same_locale(name, value))
}

/// Whether `earlier` matches everything that `later` does.
fn shadows(earlier: &Variant, later: &Variant) -> bool {
    earlier.conditions.iter().all(|(selector, allowed)| {
        let Some(values) = later.conditions.get(selector) else {
            return false;
        };
        values.list().iter().all(|value| is_among(value, allowed))
    })
}

fn declares(variants: &Variants, selector: &str) -> bool {
    match &variants.selectors {
        Some(declared) => declared.iter().any(|name| name == selector),
        None => SELECTORS.contains(&selector),
    }
}

pub fn check(variants: &Variants, prompts: &Document, findings: &mut Findings) {
    if variants.fallback.is_none() {
        let place = || prompts.place("/variants");
        let message = phrase!("The variants have no fallback.");
        let hint = phrase!("Add a fallback: the templates to use when no entry matches.");
        findings.add(Code::FALLBACK_MISSING, place, message, hint);
    }
    for (number, entry) in variants.entries.iter().enumerate() {
        let id = entry_id(variants, number);
        let entry_pointer = format!("/variants/entries/{number}");
        let match_pointer = format!("{entry_pointer}/match");

        for selector in entry.conditions.keys() {
            if declares(variants, selector) {
                continue;
            }
            let place = || prompts.place(&pointer::child(&match_pointer, selector));
            let message = phrase!(
                "The variant “%{id}” matches on “%{selector}”, which selectors does not declare.",
                id,
                selector
            );
            let hint = phrase!("Declare it. Goalpost knows agent and language.");
            findings.add(Code::SELECTOR_UNDECLARED, place, message, hint);
        }

        let compared = &variants.entries[..number.min(MOST_COMPARED)];
        if let Some(shadowing) = compared.iter().position(|earlier| shadows(earlier, entry)) {
            let place = || prompts.place(&entry_pointer);
            let message = phrase!(
                "The variant “%{id}” never wins: “%{earlier}” matches all that it does.",
                id,
                earlier = entry_id(variants, shadowing)
            );
            let hint = phrase!("Put the narrower entry first.");
            findings.add(Code::VARIANT_SHADOWED, place, message, hint);
        }
    }
}

/// The winners for every family that the entries name, and for any other agent.
pub fn routing(variants: &Variants, languages: &[String]) -> Routing {
    let mut rows: Vec<RoutingRow> = Vec::new();
    for family in named_families(variants) {
        let winners = winner_ids(variants, Some(&family), languages);
        match rows.iter_mut().find(|row| row.variants == winners) {
            Some(row) => row.families.push(family),
            None => rows.push(RoutingRow {
                families: vec![family],
                variants: winners,
            }),
        }
    }
    rows.push(RoutingRow {
        families: Vec::new(),
        variants: winner_ids(variants, None, languages),
    });

    let mut unreachable = all_ids(variants);
    unreachable.retain(|id| !rows.iter().any(|row| row.variants.contains(id)));
    Routing {
        languages: languages.to_vec(),
        rows,
        unreachable,
    }
}

fn named_families(variants: &Variants) -> BTreeSet<String> {
    variants
        .entries
        .iter()
        .filter_map(|entry| entry.conditions.get("agent"))
        .flat_map(Names::list)
        .map(|family| family.to_lowercase())
        .collect()
}

fn winner_ids(variants: &Variants, family: Option<&str>, languages: &[String]) -> Vec<String> {
    languages
        .iter()
        .map(|locale| winner(variants, family, locale).id)
        .collect()
}

fn all_ids(variants: &Variants) -> Vec<String> {
    let mut ids: Vec<String> = (0..variants.entries.len())
        .map(|number| entry_id(variants, number))
        .collect();
    ids.push(fallback_id(variants));
    ids
}
