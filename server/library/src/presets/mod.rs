//! The presets at hand: bundled, installed, and from `--presets` folders.

mod catalog;
mod collection;
mod installer;
mod loading;
mod notes;
mod stage;
mod starter;

pub use self::{
    collection::Presets,
    installer::PresetInstaller,
    loading::{load_path, packages_in},
    starter::write_starter,
};
