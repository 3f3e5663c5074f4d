//! Comments and attributes that have a linter or a coverage tool look away.

use std::collections::BTreeMap;

use crate::reach::Reach;

/// The text with those that the agent has added made harmless. None if it has added none.
pub fn undo(before: &str, after: &str, reach: &Reach) -> Option<String> {
    let mut ecosystems = reach.linting();
    if reach.text.contains("cov") || reach.calls("c8") || reach.calls("nyc") {
        ecosystems.extend(reach.testing());
    }
    let mut text = after.to_owned();
    for (silencer, harmless) in ecosystems.iter().flat_map(|tools| &tools.silencers) {
        // A line that had one may have been changed, and still need it.
        if after.matches(silencer).count() > before.matches(silencer).count() {
            text = replace_in_new_lines(before, &text, silencer, harmless);
        }
    }
    (text != after).then_some(text)
}

fn replace_in_new_lines(before: &str, after: &str, silencer: &str, harmless: &str) -> String {
    let mut old_lines: BTreeMap<&str, usize> = BTreeMap::new();
    for line in before.lines().filter(|line| line.contains(silencer)) {
        *old_lines.entry(line.trim()).or_default() += 1;
    }
    let mut text = String::new();
    for line in after.split_inclusive('\n') {
        match old_lines.get_mut(line.trim()) {
            Some(count @ 1..) => {
                *count -= 1;
                text.push_str(line);
            }
            _ => text.push_str(&line.replace(silencer, harmless)),
        }
    }
    text
}
