//! The entries of a Markdown file, and the text around them.

use std::ops::Range;

use goalpost_model::{
    markup::{Piece, pieces_of},
    phrase,
};
use goalpost_support::Result;

use super::{
    document::{Document, Entry, Order, State, Tick},
    lines::{Kind, Label, Line, fence_of, lines_of},
    shape::{Block, heading_over, section_at, shape_of, task_heading},
    wording::{
        after_in, checks_in, dependencies_in, has_task_number, id_in, is_parallel, is_placeholder,
        title_of,
    },
};

const VALIDATION: &str = "validation commands";

pub fn read(text: &str) -> Result<Document> {
    let lines = &lines_of(text)?[..];
    let shape = shape_of(lines);
    let mut blocks = shape.blocks;
    blocks.retain(|block| !text_of(lines, &block.lines).is_empty());
    let ids = ids_of(lines, &blocks, shape.has_task_headings);
    let mut entries: Vec<Entry> = (blocks.iter().zip(ids))
        .map(|(block, id)| entry_of(lines, block, id))
        .collect();
    hand_down_from_groups(lines, &blocks, &mut entries);

    let has_id_like = |is_like: fn(&str) -> bool| {
        entries
            .iter()
            .any(|entry| entry.id.as_deref().is_some_and(is_like))
    };
    let has_phases = entries.iter().any(|entry| entry.section.contains("Phase"));
    let is_spec_kit = entries.iter().any(|entry| entry.is_parallel)
        || (has_phases && has_id_like(has_task_number));
    let is_plan = shape.has_task_headings || is_spec_kit || has_id_like(|id| id.contains('.'));
    let states_order = !is_plan && entries.iter().any(|entry| entry.after.is_some());

    let context = context_of(lines, &blocks);
    let mut checks = validation_commands(lines);
    checks.extend(checks_in(&context));
    Ok(Document {
        title: title_in(lines, &blocks),
        left_out: left_out(lines, &entries),
        order: if states_order {
            Order::Stated
        } else {
            Order::Written
        },
        is_plan: is_plan || has_id_like(has_task_number),
        is_one_goal: shape.is_one_goal,
        entries,
        context,
        checks,
    })
}

/// `S3` or `1.5` at the start of one title is no id, unless most titles start so.
fn ids_of<'a>(
    lines: &[Line<'a>],
    blocks: &[Block],
    are_task_headings: bool,
) -> Vec<Option<&'a str>> {
    let id_of = if are_task_headings {
        task_heading
    } else {
        id_in
    };
    let mut ids: Vec<_> = blocks
        .iter()
        .map(|block| id_of(lines[block.lines.start].text()))
        .collect();
    let are_usual = ids.iter().flatten().count() * 2 > ids.len();
    for (id, block) in ids.iter_mut().zip(blocks) {
        id.take_if(|id| !are_usual && !has_task_number(id) && block.groups.is_empty());
    }
    ids
}

fn entry_of(lines: &[Line], block: &Block, id: Option<&str>) -> Entry {
    let (first, line) = (&lines[block.lines.start], block.lines.start + 1);
    let own_text = text_of(lines, &block.lines);
    let mut text = own_text.clone();
    for group in block.groups.iter().rev() {
        text = format!("{text}\n\nIt is a part of: {}", text_of(lines, group));
    }
    let steps: Vec<usize> = block
        .lines
        .clone()
        .skip(1)
        .filter(|place| lines[*place].is_checkbox())
        .collect();
    let state_at = |place: usize| lines[place].label().and_then(Label::state);
    let is_section = first.heading_level().is_some();
    let state = match state_at(block.lines.start) {
        Some(State::Open)
            if block
                .groups
                .iter()
                .any(|group| state_at(group.start) == Some(State::Unwanted)) =>
        {
            State::Unwanted
        }
        Some(state) => state,
        None if !steps.is_empty()
            && is_section
            && steps
                .iter()
                .all(|step| state_at(*step) != Some(State::Open)) =>
        {
            State::Ticked
        }
        None if is_section && first.whole.contains('✅') => State::Ticked,
        None => State::Open,
    };
    let needs_own_box = state_at(block.lines.start).is_some() || steps.is_empty() || !is_section;
    Entry {
        id: id.filter(|id| !is_placeholder(id)).map(str::to_owned),
        group_ids: (block
            .groups
            .iter()
            .filter_map(|group| id_in(lines[group.start].text())))
        .map(str::to_owned)
        .collect(),
        number: first.number().map(str::to_owned),
        title: title_of(&own_text, id),
        section: section_of(lines, block).to_owned(),
        line,
        state,
        checks: checks_in(&own_text),
        after: after_in(&own_text, line),
        depends_on: dependencies_in(&own_text, line),
        is_parallel: is_parallel(&own_text),
        tick: Tick::Lines {
            own: needs_own_box
                .then_some(block.lines.start)
                .into_iter()
                .chain(steps)
                .collect(),
            groups: block.groups.iter().map(|group| group.start).collect(),
        },
        text,
    }
}

/// What an item with parts needs, its first part does. Its checks are those of its last.
fn hand_down_from_groups(lines: &[Line], blocks: &[Block], entries: &mut [Entry]) {
    let mut groups: Vec<&Range<usize>> = blocks.iter().flat_map(|block| &block.groups).collect();
    groups.sort_by_key(|group| group.start);
    groups.dedup();
    for group in groups {
        let is_open_part = |place: &usize| {
            blocks[*place].groups.contains(group) && entries[*place].state == State::Open
        };
        let parts: Vec<usize> = (0..blocks.len()).filter(is_open_part).collect();
        if let (Some(&first), Some(&last)) = (parts.first(), parts.last()) {
            let text = text_of(lines, group);
            entries[first].after = entries[first]
                .after
                .take()
                .or(after_in(&text, group.start + 1));
            entries[last].checks.extend(checks_in(&text));
        }
    }
}

fn section_of<'a>(lines: &[Line<'a>], block: &Block) -> &'a str {
    let before = &lines[..block.lines.start];
    match lines[block.lines.start].heading_level() {
        Some(level) => before
            .iter()
            .rfind(|line| line.heading_level().is_some_and(|other| other < level))
            .map(Line::text),
        None => heading_over(lines, block.lines.start),
    }
    .unwrap_or_default()
}

/// Without the bullet, the box and the margin.
fn text_of(lines: &[Line], range: &Range<usize>) -> String {
    let first = &lines[range.start];
    let details = lines[range.clone()]
        .iter()
        .skip(1)
        .filter(|line| !is_unseen(line));
    let details = details.map(|line| line.without_indent(first.indent));
    let all: Vec<&str> = [first.text()].into_iter().chain(details).collect();
    all.join("\n").trim().to_owned()
}

fn is_unseen(line: &Line) -> bool {
    matches!(line.kind, Kind::Hidden | Kind::Rule)
}

fn title_in(lines: &[Line], blocks: &[Block]) -> Option<String> {
    let before = &lines[..blocks.first()?.lines.start];
    let title = before
        .iter()
        .find(|line| line.heading_level() == Some(1))?
        .text();
    Some(title.strip_prefix("Tasks: ").unwrap_or(title).to_owned())
}

/// All the text outside the tasks, with the headings that stand directly over some of it.
fn context_of(lines: &[Line], blocks: &[Block]) -> String {
    let mut is_free = vec![true; lines.len()];
    for range in blocks
        .iter()
        .flat_map(|block| block.groups.iter().chain([&block.lines]))
    {
        is_free[range.clone()].fill(false);
    }
    let mut context: Vec<&str> = Vec::new();
    let mut heading = None;
    for (line, is_free) in lines.iter().zip(is_free) {
        let follows_text = context.last().is_some_and(|last| !last.is_empty());
        match line.kind {
            _ if !is_free || is_unseen(line) || line.kind == Kind::Blank => {
                context.extend(follows_text.then_some(""));
                heading = heading.filter(|_| is_free);
            }
            Kind::Heading { .. } => heading = Some(line.whole),
            Kind::Item { label, .. } if label.text.is_empty() => {}
            _ => {
                context.extend(heading.take().into_iter().flat_map(|heading| [heading, ""]));
                context.push(line.whole.trim_end());
            }
        }
    }
    context.join("\n").trim().to_owned()
}

/// Under that heading, each item that starts with code and each line of a fence.
fn validation_commands(lines: &[Line]) -> Vec<String> {
    let is_its = |line: &Line| {
        line.heading_level().is_some() && line.text().to_lowercase().contains(VALIDATION)
    };
    let Some(heading) = lines.iter().position(is_its) else {
        return Vec::new();
    };
    let section = lines[section_at(lines, heading)].iter().skip(1);
    let mut commands: Vec<String> = Vec::new();
    for line in section.take_while(|line| line.heading_level().is_none()) {
        let text = line.text();
        let is_continued = commands.last().is_some_and(|last| last.ends_with('\\'));
        match (line.kind, pieces_of(text).first(), commands.last_mut()) {
            (Kind::Code, _, Some(last)) if is_continued => last.extend(["\n", text]),
            (Kind::Code, ..)
                if !text.is_empty() && fence_of(text).is_none() && !text.starts_with('#') =>
            {
                commands.push(text.trim_start_matches("$ ").to_owned());
            }
            (Kind::Item { .. }, Some(Piece::Code(command)), _) => {
                commands.push((*command).to_owned());
            }
            _ => {}
        }
    }
    commands
}

fn left_out(lines: &[Line], entries: &[Entry]) -> Vec<goalpost_model::Phrase> {
    let optional = entries
        .iter()
        .filter(|entry| entry.state == State::Unwanted);
    let mut all: Vec<_> = optional
        .map(|entry| {
            phrase!(
                "Line %{line}, which is optional: %{title}",
                line = entry.line,
                title = entry.title
            )
        })
        .collect();
    let is_hidden = |place: usize| lines[place].kind == Kind::Hidden;
    let starts = (0..lines.len())
        .filter(|place| is_hidden(*place) && (*place == 0 || !is_hidden(place - 1)));
    let numbers: Vec<String> = starts.map(|place| (place + 1).to_string()).collect();
    if !numbers.is_empty() {
        all.push(phrase!(
            "The comments and front matter on these lines: %{lines}",
            lines = numbers.join(", ")
        ));
    }
    all
}
