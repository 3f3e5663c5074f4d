//! Sets and unsets the keys of `config.toml`, so that its comments stay.

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use toml_edit::{Decor, DocumentMut, Item, Key, RawString, Table, TableLike, Value};

/// They count only above the first table.
const TOP_KEYS: [&str; 8] = [
    "max_parallel_runs",
    "max_processes",
    "max_memory_mb",
    "retry_seconds",
    "outage_seconds",
    "daily_cost_usd",
    "allowed_hosts",
    "notify",
];
/// A project's or a preset's table has these too.
const LIST_KEYS: [&str; 6] = [
    "readable",
    "writable",
    "variables",
    "reachable",
    "hidden",
    "devices",
];
const TABLES: [&str; 3] = ["agents", "projects", "presets"];

/// A key with dots, as TOML writes it.
pub fn path_of(typed: &str) -> Result<Vec<String>> {
    let keys = Key::parse(typed.trim()).unwrap_or_default();
    let path: Vec<String> = keys.iter().map(|key| key.get().to_owned()).collect();
    let known = || TOP_KEYS.into_iter().chain(LIST_KEYS).chain(TABLES);
    if path
        .first()
        .is_some_and(|first| known().any(|key| key == first))
    {
        return Ok(path);
    }
    let likeness = |other: &&str| strsim::jaro_winkler(&typed.to_lowercase(), other);
    let nearest = known().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    let message = phrase!(
        "There is no key `%{key}`. The nearest is `%{nearest}`.",
        key = typed,
        nearest = nearest.unwrap_or_default()
    );
    Err(Problem::bad_input("key-unknown", message).hint(phrase!(
        "In a key with dots, a folder needs quotes: `%{example}`",
        example = r#"projects."~/shop".reachable"#
    )))
}

/// What a typed value may mean, the likeliest first.
pub fn readings_of(typed: &str) -> Vec<Value> {
    let text = Value::from(typed.trim());
    let list = Value::Array([text.clone()].into_iter().collect());
    typed
        .trim()
        .parse()
        .into_iter()
        .chain([text, list])
        .collect()
}

/// The paths of the keys that were written below a table's heading, where they would not count.
pub fn misplaced(top: &Table) -> Vec<(Vec<String>, &Key)> {
    let mut found = Vec::new();
    let mut unread: Vec<(Vec<String>, &Table)> = vec![(Vec::new(), top)];
    while let Some((path, table)) = unread.pop() {
        let is_in_profile = path.len() > 1 && path[0] == "agents";
        for (name, item) in table {
            let own = [&path[..], &[name.to_owned()]].concat();
            let is_top_key =
                TOP_KEYS.contains(&name) || (is_in_profile && LIST_KEYS.contains(&name));
            match item {
                Item::Table(inner) => unread.push((own, inner)),
                Item::ArrayOfTables(all) => unread.extend(
                    all.iter()
                        .enumerate()
                        .map(|(place, inner)| ([&own[..], &[place.to_string()]].concat(), inner)),
                ),
                _ if is_top_key && !path.is_empty() => {
                    found.extend(table.key(name).map(|key| (own, key)));
                }
                _ => {}
            }
        }
    }
    found
}

/// A key of the top that stands below a heading is moved there.
pub fn set(document: &mut DocumentMut, path: &[String], mut value: Value) -> Option<()> {
    let (name, outer) = path.split_last()?;
    if outer.is_empty() {
        unset_misplaced(document, name);
    }
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in outer {
        let mut empty = Table::new();
        empty.set_implicit(true);
        table = table
            .entry(name)
            .or_insert(Item::Table(empty))
            .as_table_like_mut()?;
    }
    if let Some(Item::Value(old)) = table.get_mut(name) {
        let within = old.as_array().map(|list| {
            let around = list.iter().map(|entry| comments_in(entry.decor()));
            around
                .chain([comments_of(Some(list.trailing()))])
                .collect::<String>()
        });
        value.decor_mut().clone_from(old.decor());
        *old = value;
        let mut key = table.key_mut(name)?;
        let above = key
            .leaf_decor()
            .prefix()
            .and_then(RawString::as_str)
            .unwrap_or_default()
            .to_owned();
        if let Some(within) = within.filter(|comments| !comments.is_empty()) {
            key.leaf_decor_mut().set_prefix(above + &within);
        }
        return Some(());
    }
    unset(document, path);
    let table = table_at(document, outer)?;
    table.insert(name, Item::Value(value));
    Some(())
}

pub fn unset_misplaced(document: &mut DocumentMut, name: &str) {
    let paths: Vec<_> = misplaced(document.as_table())
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    for path in paths
        .iter()
        .filter(|path| path.last().is_some_and(|last| last == name))
    {
        unset(document, path);
    }
}

/// A number in the path is a place in a list. The comments of what goes move to the next key, or else to the end.
pub fn unset(document: &mut DocumentMut, path: &[String]) {
    let Some((name, outer)) = path.split_last() else {
        return;
    };
    let mut comments = String::new();
    match item_at(document, outer) {
        Some(Item::ArrayOfTables(all)) => {
            if let Some(place) = name.parse().ok().filter(|place| *place < all.len()) {
                comments = all
                    .get(place)
                    .map(|table| comments_around(&Item::Table(table.clone())))
                    .unwrap_or_default();
                all.remove(place);
            }
        }
        Some(Item::Value(Value::Array(list))) => {
            if let Some(place) = name.parse().ok().filter(|place| *place < list.len()) {
                comments = comments_in(list.remove(place).decor());
            }
        }
        Some(item) => {
            let Some(table) = item.as_table_like_mut() else {
                return;
            };
            let later = table.iter().skip_while(|(key, _)| key != name).skip(1);
            let next = later
                .filter(|(_, item)| item.is_value())
                .map(|(key, _)| key.to_owned())
                .next();
            comments = table
                .key(name)
                .map(|key| comments_in(key.leaf_decor()))
                .unwrap_or_default();
            comments.extend(table.remove(name).as_ref().map(comments_around));
            if let Some(mut key) = next
                .and_then(|next| table.key_mut(&next))
                .filter(|_| !comments.is_empty())
            {
                let own = key
                    .leaf_decor()
                    .prefix()
                    .and_then(RawString::as_str)
                    .unwrap_or_default()
                    .to_owned();
                key.leaf_decor_mut()
                    .set_prefix(std::mem::take(&mut comments) + &own);
            }
        }
        None => {}
    }
    let trailing = document.trailing().as_str().unwrap_or_default();
    document.set_trailing(format!("{comments}{trailing}"));
}

pub fn item_at<'a>(document: &'a mut DocumentMut, path: &[String]) -> Option<&'a mut Item> {
    path.iter().try_fold(document.as_item_mut(), |item, name| {
        match name.parse::<usize>() {
            Ok(place) if !item.is_table_like() => item.get_mut(place),
            _ => item.as_table_like_mut()?.get_mut(name),
        }
    })
}

fn table_at<'a>(document: &'a mut DocumentMut, path: &[String]) -> Option<&'a mut dyn TableLike> {
    item_at(document, path)?.as_table_like_mut()
}

/// Each on a line of its own.
fn comments_around(item: &Item) -> String {
    match item {
        Item::Value(Value::Array(list)) => {
            let within = list.iter().map(|entry| comments_in(entry.decor()));
            within
                .chain([
                    comments_of(Some(list.trailing())),
                    comments_in(list.decor()),
                ])
                .collect()
        }
        Item::Value(value) => comments_in(value.decor()),
        Item::Table(table) => {
            let of_entry = |(name, item)| {
                table
                    .key(name)
                    .map(|key| comments_in(key.leaf_decor()))
                    .unwrap_or_default()
                    + &comments_around(item)
            };
            comments_in(table.decor()) + &table.iter().map(of_entry).collect::<String>()
        }
        Item::ArrayOfTables(all) => all
            .iter()
            .map(|table| comments_around(&Item::Table(table.clone())))
            .collect(),
        Item::None => String::new(),
    }
}

fn comments_in(decor: &Decor) -> String {
    comments_of(decor.prefix()) + &comments_of(decor.suffix())
}

fn comments_of(raw: Option<&RawString>) -> String {
    let lines = raw
        .and_then(RawString::as_str)
        .unwrap_or_default()
        .lines()
        .map(str::trim);
    lines
        .filter(|line| line.starts_with('#'))
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "# Mine.\nmax_parallel_runs = 2 # laptop\n# Secrets.\nhidden = [\n  \"~/a\", # taxes\n]\n\n[agents.cheap]\nfamily = \"pi\"\ndaily_cost_usd = 1 # a day\n";

    fn after(edit: impl FnOnce(&mut DocumentMut)) -> String {
        let mut document = FILE.parse().unwrap();
        edit(&mut document);
        let text = document.to_string();
        for comment in ["# Mine.", "# laptop", "# Secrets.", "# taxes", "# a day"] {
            assert_eq!(text.matches(comment).count(), 1, "{comment} in {text}");
        }
        text
    }

    #[test]
    fn no_edit_loses_a_comment() {
        let with = |key: &str, value: &str| {
            after(|document| set(document, &path_of(key).unwrap(), value.parse().unwrap()).unwrap())
        };
        assert!(
            with("max_parallel_runs", "8").starts_with("# Mine.\nmax_parallel_runs = 8 # laptop\n")
        );
        assert!(with("hidden", "[]").contains("# taxes\nhidden = []"));
        assert!(
            with("daily_cost_usd", "3")
                .ends_with("daily_cost_usd = 3\n\n[agents.cheap]\nfamily = \"pi\"\n# a day\n")
        );
        assert!(
            with(r#"projects."~/a.b".reachable"#, "[]")
                .contains("[projects.\"~/a.b\"]\nreachable = []")
        );
        for key in ["max_parallel_runs", "hidden", "agents.cheap", "agents"] {
            let text = after(|document| unset(document, &path_of(key).unwrap()));
            assert!(item_at(&mut text.parse().unwrap(), &path_of(key).unwrap()).is_none());
        }
    }
}
