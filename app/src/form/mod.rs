//! A preset's form, drawn from its panel. Nothing here knows a preset by name.

mod agent;
mod attempts;
mod boundary;
mod checks;
mod commands;
mod draft;
mod fields;
mod folders;
mod issue_preview;
mod later;
mod list_preview;
mod metric;
mod page;
mod preview;
mod proof;
mod references;
mod repetition;
mod requirements;
mod side;
mod starting;
mod state;
mod stored_draft;
mod usual;

pub use self::{
    agent::{AgentList, AgentTrouble, ModelFields, Warnings},
    checks::CheckFields,
    draft::KeptDraft,
    folders::ProjectField,
    later::LaterFields,
    list_preview::ListPreview,
    page::FormPage,
    state::{Basis, State},
};
