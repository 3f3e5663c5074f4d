//! The presets at hand: bundled, installed, from `--presets` folders, and from projects.

mod catalog;
mod collection;
mod installer;
mod loading;
mod notes;
mod stage;
mod starter;
mod team;

pub use self::{
    collection::Presets,
    installer::PresetInstaller,
    loading::{load_path, packages_in},
    starter::{Starter, write_starter},
};
