//! Which task needs which. Tasks are named by their places among the entries.

use std::collections::{HashMap, HashSet};

use goalpost_model::phrase;
use goalpost_support::Result;

use super::{
    document::{Entry, Need, Order, State, invalid},
    wording::key_of,
};

/// One that has none is called by its place, as in `T3`. So is one whose id an earlier one has.
pub fn ids_of(entries: &[Entry]) -> Vec<String> {
    let written = entries.iter().filter_map(|entry| entry.id.as_deref());
    let mut taken: HashSet<String> = written.map(key_of).collect();
    let mut used_by_open = HashSet::new();
    let mut ids = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        let is_free = |id: &&String| entry.state != State::Open || used_by_open.insert(key_of(id));
        ids.push(
            entry
                .id
                .as_ref()
                .filter(is_free)
                .cloned()
                .unwrap_or_else(|| {
                    let free = (number..usize::MAX).find(|number| taken.insert(number.to_string()));
                    format!("T{}", free.unwrap_or(number))
                }),
        );
    }
    ids
}

/// A ticked task may share its id with the open one that takes it up again.
pub fn ensure_distinct(entries: &[Entry]) -> Result<()> {
    let mut lines = HashMap::new();
    for entry in entries.iter().filter(|entry| entry.state == State::Open) {
        if let Some(id) = &entry.id
            && let Some(first) = lines.insert(key_of(id), entry.line)
        {
            let message = phrase!(
                "The id %{id} is already that of the task on line %{first}.",
                id,
                first
            );
            return Err(
                invalid(message, entry.line).hint(phrase!("Give each task an id of its own."))
            );
        }
    }
    Ok(())
}

/// For each open entry, the open ones that it needs.
pub fn needs_of(entries: &[Entry], ids: &[String], order: Order) -> Result<Vec<Vec<usize>>> {
    let is_open = |place: &usize| entries[*place].state == State::Open;
    let keys: Vec<String> = ids.iter().map(|id| key_of(id)).collect();
    let mut needs = vec![Vec::new(); entries.len()];
    for task in (0..entries.len()).filter(is_open) {
        let entry = &entries[task];
        for need in entry.after.iter().flatten().chain(&entry.depends_on) {
            for needed in places_of(need, entries, &keys)?.into_iter().filter(is_open) {
                if let Some(way) = way_between(&needs, needed, task) {
                    let circle: Vec<&str> = [task]
                        .iter()
                        .chain(&way)
                        .map(|place| ids[*place].as_str())
                        .collect();
                    let message = phrase!(
                        "These tasks wait for each other: %{ids}",
                        ids = circle.join(" → ")
                    );
                    return Err(
                        invalid(message, need.line).hint(phrase!("Take one of those needs out."))
                    );
                }
                needs[task].push(needed);
            }
        }
    }
    if order == Order::Written {
        add_written_order(entries, &mut needs);
    }
    for own in &mut needs {
        own.sort_unstable();
        own.dedup();
    }
    Ok(needs)
}

fn places_of(need: &Need, entries: &[Entry], keys: &[String]) -> Result<Vec<usize>> {
    let named = |id: &String| {
        let key = key_of(id);
        let all_where = |fits: &dyn Fn(&Entry, usize) -> bool| -> Vec<usize> {
            (0..entries.len())
                .filter(|place| fits(&entries[*place], *place))
                .collect()
        };
        let by_number =
            all_where(&|entry, _| entry.id.is_none() && entry.number.as_ref() == Some(id));
        let by_id = all_where(&|entry, place| {
            keys[place] == key || entry.group_ids.iter().any(|group| key_of(group) == key)
        });
        let places = if by_number.len() == 1 {
            by_number
        } else {
            by_id
        };
        if places.is_empty() {
            let hint = phrase!("A task's id is the first word of its line, such as T3 or 2.1.");
            return Err(invalid(phrase!("No task has the id %{id}.", id), need.line).hint(hint));
        }
        Ok(places)
    };
    let mut places = named(&need.first)?;
    if let Some(last) = &need.last {
        places.extend(named(last)?);
        places.sort_unstable();
        places = (places[0]..=places[places.len() - 1]).collect();
    }
    Ok(places)
}

/// Neighbours that are marked `[P]` in one section form a wave. Each wave needs the one before it.
fn add_written_order(entries: &[Entry], needs: &mut [Vec<usize>]) {
    let (mut earlier, mut wave): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    for (task, entry) in entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.state == State::Open)
    {
        let is_beside =
            |other: &usize| entries[*other].is_parallel && entries[*other].section == entry.section;
        if !(entry.is_parallel && wave.last().is_some_and(is_beside)) {
            // One that names its own needs does not stand for those before it.
            if wave.iter().any(|other| entries[*other].after.is_none()) {
                earlier.clear();
            }
            earlier.append(&mut wave);
        }
        wave.push(task);
        for &needed in earlier.iter().filter(|_| entry.after.is_none()) {
            // What the plan says outright counts for more than its order.
            if way_between(needs, needed, task).is_none() {
                needs[task].push(needed);
            }
        }
    }
}

/// The tasks through which `from` needs `to`, with both of them.
fn way_between(needs: &[Vec<usize>], from: usize, to: usize) -> Option<Vec<usize>> {
    let mut needed_by = HashMap::from([(from, None)]);
    let mut unvisited = vec![from];
    while let Some(task) = unvisited.pop() {
        if task == to {
            let mut way: Vec<usize> =
                std::iter::successors(Some(to), |task| needed_by[task]).collect();
            way.reverse();
            return Some(way);
        }
        for &need in &needs[task] {
            needed_by.entry(need).or_insert_with(|| {
                unvisited.push(need);
                Some(task)
            });
        }
    }
    None
}
