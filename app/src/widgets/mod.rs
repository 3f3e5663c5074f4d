//! The components that pages are built from.

mod attachments;
mod binding;
mod buttons;
mod choices;
mod dialog;
mod field;
mod folder_input;
mod highlight;
mod icons;
mod layout;
mod limits;
mod loading;
mod messages;
mod near;
pub mod presets;
pub mod run_list;
pub mod status;
mod text;
mod text_input;

pub use self::{
    attachments::{AttachButton, AttachedFiles, DropZone, PendingFiles, Uploads},
    binding::Binding,
    buttons::{Button, ButtonStyle, CopyButton, LinkButton},
    choices::{Checkbox, Segmented, Select, toggled},
    dialog::{ConfirmButton, Dialog},
    field::{Field, FieldError},
    folder_input::{AddFolder, FolderInput},
    highlight::Highlight,
    icons::{Icon, PresetIcon, Symbol},
    layout::{Actions, Chips, Fact, Facts, Fold, FoldedLine, Menu, PageHeader, Row, Rows, Section},
    limits::LimitFields,
    loading::{AfterLoading, missing_page_header, removable, show_loaded},
    messages::{Badge, Callout, Empty, Loading, Refusal, TaskError, Tone},
    near::WhenNear,
    text::{Code, Markdown, Note, Output, Prose},
    text_input::{InlineForm, InputKind, TextField, TextInput, focus_on_arrival},
};
