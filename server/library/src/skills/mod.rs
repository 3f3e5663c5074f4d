//! Skills on disk. A skill counts as installed for an agent by that agent's own rules.

mod changes;
mod copies;
mod discovery;
mod file;
mod found;
mod installation;
mod installer;
mod listing;
mod placement;
mod preview;
mod receipt;
mod stage;
mod successor;
mod survey;
#[cfg(test)]
mod tests;

pub use self::{
    discovery::find,
    installer::SkillInstaller,
    listing::{list, list_with_projects, source_of},
};
