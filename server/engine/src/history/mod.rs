//! Reading runs, ended or not.

mod export;
mod list_cache;
mod reader;
mod review;
mod spending;

pub use self::{export::to_markdown, reader::History, spending::Accountant};
pub use crate::store::events::Window;
pub use review::{ChangeReader, FileName};
