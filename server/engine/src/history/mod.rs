//! Reading runs, ended or not.

mod export;
mod reader;

pub use self::{export::to_markdown, reader::History};
pub use crate::store::events::Window;
