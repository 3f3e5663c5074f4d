//! Decides which lines of a Markdown file begin its tasks: headings, checkboxes or plain items.

use std::ops::Range;

use super::{
    cues::{
        addresses_all, is_description, is_rule_for_all, names_checklist, names_legend, names_notes,
        names_part_of_one_goal, names_part_of_report,
    },
    document::State,
    lines::{Kind, Line},
    wording::{has_task_number, id_in, is_instruction},
};

/// The lines of one task. The first begins it.
pub struct Block {
    pub lines: Range<usize>,
    /// The items that it is a part of, the outermost first.
    pub groups: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Shape {
    pub blocks: Vec<Block>,
    /// Whether the tasks are sections such as `### Task 1:`.
    pub has_task_headings: bool,
    pub is_one_goal: bool,
}

pub fn shape_of(lines: &[Line]) -> Shape {
    let plain = |ranges: Vec<Range<usize>>| {
        let block = |lines| Block {
            lines,
            groups: Vec::new(),
        };
        ranges.into_iter().map(block).collect()
    };
    if let Some(sections) = task_sections(lines) {
        return Shape {
            blocks: plain(sections),
            has_task_headings: true,
            is_one_goal: false,
        };
    }
    let mut items = items_in(lines, 0..lines.len());
    items.retain(|item| {
        let line = &lines[item.start];
        line.is_checkbox() || !(is_note(lines, item.start) || is_rule_for_all(line.text()))
    });
    // In a numbered list, the checkboxes under an item are its steps.
    let is_numbered = |item: &Range<usize>| {
        lines[item.start].number().is_some() && !lines[item.start].is_checkbox()
    };
    let has_ids = (lines.iter()).any(|line| line.is_checkbox() && id_in(line.text()).is_some());
    if has_ids || (lines.iter().any(Line::is_checkbox) && !items.iter().all(is_numbered)) {
        let blocks = checkboxes(lines);
        let is_in_task = |place: &usize| blocks.iter().any(|block| block.lines.contains(place));
        let mut around = (0..lines.len()).filter(|place| !is_in_task(place));
        return Shape {
            is_one_goal: !has_ids && around.any(|place| names_part_of_report(&lines[place])),
            blocks,
            ..Shape::default()
        };
    }
    let sections = repeated_sections(lines);
    let has_items = |section: &Range<usize>| items.iter().any(|item| section.contains(&item.start));
    // Between two items, such a line is about the first of them.
    let is_between = |place: &usize| items.iter().rev().skip(1).any(|item| item.contains(place));
    let mut around = (0..lines.len()).filter(|place| !is_between(place));
    let is_report = around.any(|place| names_part_of_one_goal(&lines[place]));
    if !sections.iter().all(has_items) {
        let is_title_of_part =
            |section: &Range<usize>| names_part_of_one_goal(&lines[section.start]);
        let is_one_goal = sections.iter().any(is_title_of_part);
        return Shape {
            blocks: plain(sections),
            is_one_goal,
            ..Shape::default()
        };
    }
    let is_described = |first: &Range<usize>| is_description(&lines[..first.start]);
    let is_one_goal =
        !items.is_empty() && (is_report || (sections.is_empty() && is_described(&items[0])));
    Shape {
        blocks: plain(items),
        is_one_goal,
        ..Shape::default()
    }
}

/// The number and the title in `Task 3: Title`, `Iteration 2` or `T012 Title`.
pub fn task_heading(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('*');
    let numbered = ["Task ", "Iteration "]
        .iter()
        .find_map(|word| text.strip_prefix(word));
    match numbered {
        Some(rest) => {
            let id = rest.split([' ', ':', '*']).next()?.trim_end_matches('.');
            id.starts_with(|c: char| c.is_ascii_digit())
                .then_some(id)
                .or(id_in(rest))
        }
        None => id_in(text).filter(|id| has_task_number(id)),
    }
}

/// Where the section under a heading ends.
pub fn section_at(lines: &[Line], start: usize) -> Range<usize> {
    let level = lines[start].heading_level();
    let ends_it = |line: &Line| {
        line.heading_level()
            .is_some_and(|other| Some(other) <= level)
    };
    let length = lines[start + 1..].iter().position(ends_it);
    start..length.map_or(lines.len(), |length| start + 1 + length)
}

fn sections_where(lines: &[Line], begins: impl Fn(&Line) -> bool) -> Vec<Range<usize>> {
    let mut sections: Vec<Range<usize>> = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        let is_inside = sections.last().is_some_and(|last| last.contains(&place));
        if !is_inside && line.heading_level().is_some() && begins(line) {
            sections.push(section_at(lines, place));
        }
    }
    if let Some(last) = sections.last_mut() {
        let is_closing = |place: &usize| match lines[*place].kind {
            Kind::Text => addresses_all(lines[*place].text()),
            Kind::Rule => lines[*place - 1].kind == Kind::Blank,
            _ => false,
        };
        last.end = last.clone().find(is_closing).unwrap_or(last.end);
    }
    sections
}

fn task_sections(lines: &[Line]) -> Option<Vec<Range<usize>>> {
    let sections = sections_where(lines, |line| task_heading(line.text()).is_some());
    let has_id =
        |line: &Line| line.is_checkbox() && id_in(line.text()).is_some_and(has_task_number);
    let is_title =
        |first: &Range<usize>| sections.len() == 1 && lines[first.start].heading_level() == Some(1);
    (!is_title(sections.first()?) && !lines.iter().any(has_id)).then_some(sections)
}

/// Those of the highest level that occurs more than once, so that a title is no goal.
fn repeated_sections(lines: &[Line]) -> Vec<Range<usize>> {
    let at_level = |level| {
        sections_where(lines, |line| {
            line.heading_level() == Some(level) && !names_notes(line.text())
        })
    };
    (1..=6)
        .map(at_level)
        .find(|sections| sections.len() > 1)
        .unwrap_or_default()
}

/// The outermost items.
fn items_in(lines: &[Line], range: Range<usize>) -> Vec<Range<usize>> {
    outermost(lines, range, Line::is_item)
}

fn outermost<'a>(
    lines: &[Line<'a>],
    range: Range<usize>,
    begins: fn(&Line<'a>) -> bool,
) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for place in range {
        if found.last().is_none_or(|last| last.end <= place) && begins(&lines[place]) {
            found.push(item_at(lines, place));
        }
    }
    found
}

/// An item with all that belongs to it.
fn item_at(lines: &[Line], start: usize) -> Range<usize> {
    let item = &lines[start];
    let is_followed = has_next_number(lines, start);
    let mut follows_blank = false;
    let mut follows_lead_in = false;
    for (place, line) in lines.iter().enumerate().skip(start + 1) {
        let is_detail = |line: &Line| {
            let is_plain = line.number().is_none() && !line.is_checkbox();
            is_plain && (item.number().is_some() || is_instruction(line.text()))
        };
        let ends_it = match line.kind {
            Kind::Hidden | Kind::Rule => continue,
            _ if line.is_nested_in(item) => false,
            Kind::Item { .. } => !is_detail(line) || line.indent < item.indent.saturating_sub(1),
            Kind::Heading { .. } => true,
            Kind::Text => {
                (follows_blank && !is_followed) || (addresses_all(line.text()) && !follows_lead_in)
            }
            Kind::Blank | Kind::Code => false,
        };
        if ends_it {
            return start..place;
        }
        follows_blank = line.kind == Kind::Blank;
        follows_lead_in = line.whole.trim_end().ends_with(',');
    }
    start..lines.len()
}

/// Whether the next item goes on counting, so that the words between the two belong to the first.
fn has_next_number(lines: &[Line], start: usize) -> bool {
    let number_of = |line: &Line| line.number()?.parse::<u32>().ok();
    let is_next = |line: &&Line| {
        line.heading_level().is_some()
            || (line.number().is_some() && !line.is_nested_in(&lines[start]))
    };
    number_of(&lines[start]).is_some_and(|own| {
        let next = lines[start + 1..].iter().find(is_next).and_then(number_of);
        next.and_then(|next| next.checked_sub(1)) == Some(own)
    })
}

fn is_in_legend(lines: &[Line], place: usize) -> bool {
    let above = lines[..place]
        .iter()
        .rev()
        .skip_while(|line| line.is_item());
    let mut words = above.skip_while(|line| line.kind == Kind::Blank);
    words.next().is_some_and(|line| names_legend(line.text()))
}

fn checkboxes(lines: &[Line]) -> Vec<Block> {
    let id_at = |place: usize| id_in(lines[place].text());
    let mut outer = outermost(lines, 0..lines.len(), Line::is_checkbox);
    outer.retain(|item| !is_in_legend(lines, item.start));
    if outer.iter().any(|item| id_at(item.start).is_some()) {
        let is_checklist = |place| heading_over(lines, place).is_some_and(names_checklist);
        outer.retain(|item| id_at(item.start).is_some() || !is_checklist(item.start));
    }
    let mut blocks: Vec<Block> = Vec::new();
    for item in outer {
        add_with_parts(lines, item, Vec::new(), &mut blocks);
    }
    // Kiro often leaves the parts of `2.` unindented.
    let is_part = |part: &Block, whole: &Range<usize>| {
        let ids = id_at(part.lines.start).zip(id_at(whole.start));
        ids.is_some_and(|(part, whole)| {
            !has_task_number(whole) && part.starts_with(&format!("{whole}."))
        })
    };
    let mut leaves: Vec<Block> = Vec::new();
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut blocks = blocks.into_iter().peekable();
    while let Some(mut block) = blocks.next() {
        groups.retain(|group| is_part(&block, group));
        if blocks
            .peek()
            .is_some_and(|next| is_part(next, &block.lines))
        {
            groups.extend(
                block
                    .groups
                    .into_iter()
                    .filter(|own| !groups.contains(own))
                    .collect::<Vec<_>>(),
            );
            groups.push(block.lines);
        } else {
            block.groups.retain(|own| !groups.contains(own));
            block.groups.splice(..0, groups.clone());
            leaves.push(block);
        }
    }
    leaves
}

/// The checkboxes under an item are its steps, unless they have ids or it is ticked and they are not.
fn add_with_parts(
    lines: &[Line],
    item: Range<usize>,
    mut groups: Vec<Range<usize>>,
    blocks: &mut Vec<Block>,
) {
    let parts = outermost(lines, item.start + 1..item.end, Line::is_checkbox);
    let state_at = |place: usize| lines[place].label().and_then(super::lines::Label::state);
    let has_open_part =
        (item.start + 1..item.end).any(|place| state_at(place) == Some(State::Open));
    let are_tasks = parts
        .iter()
        .any(|part| id_in(lines[part.start].text()).is_some())
        || (state_at(item.start) == Some(State::Ticked) && has_open_part);
    if !are_tasks || parts.is_empty() {
        return blocks.push(Block {
            lines: item,
            groups,
        });
    }
    groups.push(item.start..parts[0].start);
    for part in parts {
        add_with_parts(lines, part, groups.clone(), blocks);
    }
}

pub fn heading_over<'a>(lines: &[Line<'a>], place: usize) -> Option<&'a str> {
    let heading = lines[..place]
        .iter()
        .rfind(|line| line.heading_level().is_some());
    heading.map(Line::text)
}

/// Whether an item stands in a list of notes, under such a heading or lead-in.
fn is_note(lines: &[Line], place: usize) -> bool {
    let is_lead_in = |line: &&Line| {
        line.heading_level().is_some()
            || (line.kind == Kind::Text && line.indent <= lines[place].indent)
    };
    let follows_item = |lead_in: usize| lines[..lead_in].iter().any(Line::is_item);
    let Some(lead_in) = lines[..place].iter().rposition(|line| is_lead_in(&line)) else {
        return false;
    };
    let text = lines[lead_in].text();
    let leads_in = match lines[lead_in].heading_level() {
        Some(level) => level > 1,
        None => text.trim_end_matches('*').ends_with([':', '：']) && follows_item(lead_in),
    };
    leads_in && names_notes(text)
}
