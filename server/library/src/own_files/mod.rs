//! The user's own work in the folder of an installed skill or preset: telling it from what was
//! installed, and keeping a copy before it is overwritten or deleted.

mod backups;
mod inventory;

pub use self::{
    backups::{Backups, Displaced},
    inventory::{Inventory, Provenance},
};
