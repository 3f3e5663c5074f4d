//! A stretch of a file's lines, unified or side by side, with the user's comments between them.

use goalpost_model::review::{Comment, Row, Side, side_by_side};
use icondata_lu as lu;
use leptos::{ev::MouseEvent, prelude::*};

use super::Reading;
use crate::{
    browser,
    widgets::{Binding, Button, ButtonStyle, InputKind, Note, TextInput},
};

#[component]
pub fn Lines(file: String, rows: Vec<Row>, reading: Reading) -> impl IntoView {
    let (file, rows) = (StoredValue::new(file), StoredValue::new(rows));
    let comments = reading.draft.map(super::ReplyDraft::comments);
    // The places of the rows that have a comment. Typing in one does not change them.
    let commented = Memo::new(move |_| {
        let comments = comments.map(Binding::get).unwrap_or_default();
        let (file, rows) = (file.read_value(), rows.read_value());
        let has_comment = |row: &&Row| comments.iter().any(|comment| comment.is_on(&file, row));
        rows.iter()
            .filter(has_comment)
            .map(Row::place)
            .collect::<Vec<_>>()
    });
    // One listener serves all the rows, of which there may be many thousands.
    let start_comment = move |click: MouseEvent| {
        let Some(button) = browser::around_target(&click, "[data-place]") else {
            return;
        };
        let wanted = button.get_attribute("data-place");
        let rows = rows.read_value();
        if let Some((row, comments)) = rows
            .iter()
            .find(|row| Some(place_name(row)) == wanted)
            .zip(comments)
        {
            add_comment(comments, &file.read_value(), row);
        }
    };
    let can_comment = comments.is_some();
    let content = move || {
        let (rows, commented) = (rows.read_value(), commented.get());
        let comment_box = |row: &Row| {
            let comments = comments.filter(|_| commented.contains(&row.place()))?;
            Some(view! { <CommentBox file=file.get_value() row=row.clone() comments /> }.into_any())
        };
        let mut parts = Vec::new();
        if reading.is_side_by_side.get() {
            for [left, right] in side_by_side(&rows) {
                let half = |row: Option<&Row>, side| match row {
                    Some(row) => {
                        view! { <Line row=row.clone() only=side can_comment /> }.into_any()
                    }
                    None => view! { <div class="line" data-change="none"></div> }.into_any(),
                };
                parts.push(view! { <div class="line-pair">{half(left, Side::Before)}{half(right, Side::After)}</div> }.into_any());
                let removed = left.filter(|row| row.after.is_none());
                parts.extend(removed.into_iter().chain(right).filter_map(comment_box));
            }
        } else {
            for row in rows.iter() {
                parts.push(view! { <Line row=row.clone() can_comment /> }.into_any());
                parts.extend(comment_box(row));
            }
        }
        parts
    };
    view! {
        <div class="lines" on:click=start_comment>
            {content}
        </div>
    }
}

fn place_name(row: &Row) -> String {
    match row.place() {
        (Side::Before, line) => format!("before-{line}"),
        (Side::After, line) => format!("after-{line}"),
    }
}

fn comment_id(file: &str, row: &Row) -> String {
    format!(
        "comment-{}-{}",
        goalpost_model::share::segment(file),
        place_name(row)
    )
}

fn add_comment(comments: Binding<Vec<Comment>>, file: &str, row: &Row) {
    comments.update(|comments| {
        if !comments.iter().any(|comment| comment.is_on(file, row)) {
            let (side, line) = row.place();
            comments.push(Comment {
                file: file.to_owned(),
                side,
                line,
                code: row.text(),
                text: String::new(),
            });
        }
    });
    browser::focus_soon(&format!("[id='{}']", comment_id(file, row)));
}

#[component]
fn Line(
    row: Row,
    /// The side whose number is shown, where each side has a column.
    #[prop(optional)]
    only: Option<Side>,
    can_comment: bool,
) -> impl IntoView {
    let (change, sign) = match (row.before, row.after) {
        (None, _) => ("added", "+"),
        (_, None) => ("removed", "-"),
        _ => ("same", " "),
    };
    let numbers = [(Side::Before, row.before), (Side::After, row.after)].into_iter();
    let numbers = numbers.filter(|(side, _)| only.is_none_or(|only| only == *side));
    let numbers = numbers
        .map(|(_, number)| view! { <span>{number.map(|number| number.to_string())}</span> })
        .collect_view();
    let numbers = if can_comment {
        let label = match row.place() {
            (Side::Before, number) => t!("Comment on removed line %{number}", number),
            (Side::After, number) => t!("Comment on line %{number}", number),
        };
        view! {
            <button type="button" class="numbers" data-place=place_name(&row) aria-label=label>
                {numbers}
            </button>
        }
        .into_any()
    } else {
        view! { <span class="numbers">{numbers}</span> }.into_any()
    };
    let html = format!(r#"<span class="sign">{sign}</span>{}"#, row.html);
    view! {
        <div class="line" data-change=change>
            {numbers}
            <code inner_html=html></code>
        </div>
    }
}

#[component]
fn CommentBox(file: String, row: Row, comments: Binding<Vec<Comment>>) -> impl IntoView {
    let id = comment_id(&file, &row);
    let place = StoredValue::new((file, row));
    let is_own = move |comment: &Comment| place.with_value(|(file, row)| comment.is_on(file, row));
    let text = Binding::new(
        move || {
            comments
                .get()
                .into_iter()
                .find(is_own)
                .map(|comment| comment.text)
                .unwrap_or_default()
        },
        move |text| {
            comments.update(|comments| {
                _ = comments
                    .iter_mut()
                    .find(|comment| is_own(comment))
                    .map(|own| own.text = text);
            });
        },
    );
    let remove = move || comments.update(|comments| comments.retain(|comment| !is_own(comment)));
    view! {
        <div class="comment-box">
            <TextInput
                id
                name=t!("Comment")
                text
                kind=InputKind::Paragraphs
                placeholder=t!("What should change here?")
            />
            <div class="toolbar">
                <Note text=t!("It is saved, and goes to the agent with your next message.") />
                <Button
                    icon=lu::LuTrash2
                    label=t!("Remove the comment")
                    is_icon_only=true
                    kind=ButtonStyle::Quiet
                    on_click=remove
                />
            </div>
        </div>
    }
}
