//! The parts that pages are built from. Each gives an `AnyView`, which keeps the wasm small.

mod buttons;
mod diff;
mod fields;
mod icons;
mod layout;
mod messages;
pub mod presets;
pub mod run_list;
pub mod status;
mod titles;

pub use self::{
    buttons::{Button, copy_button, link_button},
    diff::file_diff,
    fields::{Text, checkbox, field, field_error, segmented, select, toggled},
    icons::{Icon, icon, preset_icon},
    layout::{
        actions, all, code, dynamic, facts, flag, fold, folded, markdown, note, preformatted,
        prose, row, rows, section, text_of, when,
    },
    messages::{
        Tone, badge, callout, empty, loading, refusal, refusal_in_sight, requirement_title,
    },
    titles::{page_header, tab_title},
};
