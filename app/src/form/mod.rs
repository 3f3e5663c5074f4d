//! A preset's form, drawn from its panel. Nothing here knows a preset by name.

mod agent;
mod checks;
mod commands;
mod draft;
mod fields;
mod folders;
mod page;
mod preview;
mod proof;
mod references;
mod requirements;
mod side;
mod starting;
mod state;
mod usual;

pub use self::{
    agent::{AgentList, AgentTrouble, ModelFields, Warnings},
    checks::CheckFields,
    draft::KeptDraft,
    folders::ProjectField,
    page::FormPage,
    state::State,
};
