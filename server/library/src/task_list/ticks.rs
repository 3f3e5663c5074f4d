//! Marks finished tasks in a plan's own file. All else in it stays, byte for byte.

use std::collections::BTreeSet;

use super::{
    document::{Entry, State, Tick},
    json,
    lines::{Kind, kind_of},
    parse, tidy,
};

const BOM: char = '\u{feff}';

/// `finished` are places among the open tasks of the `planned` text. The user may have edited the
/// file since, so each is looked up by its id and title.
pub fn with_ticks(present: &str, planned: &str, finished: &[usize]) -> String {
    let content = present.trim_start_matches(BOM);
    let bom = &present[..present.len() - content.len()];
    // The places of JSON's values must be those in the file.
    let readable = if json::is_json(content) {
        content.to_owned()
    } else {
        tidy(content)
    };
    let (Ok(now), Ok(then)) = (parse(&readable), parse(&tidy(planned))) else {
        return present.to_owned();
    };
    let is_same = |one: &Entry, other: &Entry| {
        one.id == other.id && one.title == other.title && one.section == other.section
    };
    let mut is_finished = vec![false; now.entries.len()];
    let open = (0..then.entries.len()).filter(|place| then.entries[*place].state == State::Open);
    for (_, place) in open
        .enumerate()
        .filter(|(number, _)| finished.contains(number))
    {
        let task = &then.entries[place];
        let earlier_twins = then.entries[..place]
            .iter()
            .filter(|other| is_same(other, task))
            .count();
        let mut twins = (0..now.entries.len()).filter(|other| is_same(&now.entries[*other], task));
        if let Some(found) = twins.nth(earlier_twins) {
            is_finished[found] = true;
        }
    }
    let ticked = if json::is_json(content) {
        with_values(content, &now.entries, &is_finished)
    } else {
        with_boxes(content, &now.entries, &is_finished)
    };
    format!("{bom}{ticked}")
}

/// Takes back what [`with_ticks`] has done, on the lines that are still as it left them.
pub fn without_ticks(present: &str, planned: &str, finished: &[usize]) -> String {
    let ticked = with_ticks(planned, planned, finished);
    let mut lines: Vec<String> = present.split('\n').map(str::to_owned).collect();
    for ((line, ticked), planned) in lines.iter_mut().zip(ticked.lines()).zip(planned.lines()) {
        if line.trim_matches([BOM, '\r']) == ticked {
            *line = line.replacen(ticked, planned, 1);
        }
    }
    lines.join("\n")
}

fn with_values(content: &str, entries: &[Entry], is_finished: &[bool]) -> String {
    let mut values = Vec::new();
    for (entry, _) in entries
        .iter()
        .zip(is_finished)
        .filter(|(_, is_finished)| **is_finished)
    {
        if let Tick::Values(own) = &entry.tick {
            values.extend(own.clone());
        }
    }
    values.sort_by_key(|(range, _)| range.start);
    let mut content = content.to_owned();
    for (range, value) in values.into_iter().rev() {
        content.replace_range(range, value);
    }
    content
}

fn with_boxes(content: &str, entries: &[Entry], is_finished: &[bool]) -> String {
    let [mut ticked, mut open_groups, mut open_items]: [BTreeSet<usize>; 3] = Default::default();
    for (entry, is_finished) in entries.iter().zip(is_finished) {
        let Tick::Lines { own, groups } = &entry.tick else {
            continue;
        };
        if *is_finished {
            ticked.extend(own.iter().chain(groups));
        } else if entry.state == State::Open {
            open_groups.extend(groups);
            open_items.insert(entry.line - 1);
        }
    }
    ticked.retain(|line| !open_groups.contains(line));
    if ticked.is_empty() {
        return content.to_owned();
    }
    let line_end = if content.contains('\n') { '\n' } else { '\r' };
    let lines = content.split_inclusive(line_end).enumerate();
    let mark = |(place, line): (usize, &str)| {
        let (label, is_item) = match kind_of(line.trim()) {
            Kind::Item { label, .. } => (label, true),
            Kind::Heading { label, .. } => (label, false),
            _ => return line.to_owned(),
        };
        let with_box = |checkbox| {
            let start = line.trim_end().len() - label.text.len();
            format!("{}{checkbox} {}", &line[..start], &line[start..])
        };
        match (label.checkbox, ticked.contains(&place)) {
            (Some((open @ ("☐" | "⬜"), State::Open)), true) => line.replacen(open, "✅", 1),
            (Some((open, State::Open)), true) => line.replacen(open, "[x]", 1),
            (None, true) => with_box("[x]"),
            // Where a list has checkboxes, only they are tasks.
            (None, false) if is_item && open_items.contains(&place) => with_box("[ ]"),
            _ => line.to_owned(),
        }
    };
    lines.map(mark).collect()
}
