//! Reading runs, ended or not.

mod export;
mod reader;
mod review;
mod spending;
mod track_record;

pub use review::{ChangeReader, FileName};

pub use self::{export::to_markdown, reader::History, spending::Accountant};
pub use crate::store::events::Window;
