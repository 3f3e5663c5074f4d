//! Small files beside the installed packages, each of which says one thing about one preset.

use std::{
    io,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, preset::PackageSource};
use goalpost_support::Result;
use serde::{Serialize, de::DeserializeOwned};

use crate::own_files::Inventory;

const OFF: &str = "off";
const SOURCE: &str = "source.json";
const INVENTORY: &str = "files.json";

pub struct Notes<'a> {
    installed: &'a Path,
    id: &'a str,
}

impl<'a> Notes<'a> {
    pub fn of(installed: &'a Path, id: &'a str) -> Self {
        Self { installed, id }
    }

    pub fn is_turned_off(&self) -> bool {
        self.path(OFF).exists()
    }

    pub fn turn_off(&self) -> Result<()> {
        Ok(fs::write(self.path(OFF), "")?)
    }

    pub fn turn_on(&self) -> Result<()> {
        self.remove(OFF)
    }

    pub fn source(&self) -> Option<PackageSource> {
        self.read(SOURCE)
    }

    /// Empty where none was taken, so that every file counts as the user's.
    pub fn inventory(&self) -> Inventory {
        self.read(INVENTORY).unwrap_or_default()
    }

    pub fn record_install(
        &self,
        source: Option<&PackageSource>,
        inventory: &Inventory,
    ) -> Result<()> {
        self.write(SOURCE, &source)?;
        self.write(INVENTORY, inventory)
    }

    pub fn remove_all(&self) -> Result<()> {
        for kind in [SOURCE, INVENTORY, OFF] {
            self.remove(kind)?;
        }
        Ok(())
    }

    fn path(&self, kind: &str) -> PathBuf {
        self.installed.join(format!("{}.{kind}", self.id))
    }

    fn read<T: DeserializeOwned>(&self, kind: &str) -> Option<T> {
        let json = fs::read(self.path(kind)).ok()?;
        serde_json::from_slice(&json).ok()
    }

    fn write(&self, kind: &str, note: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(note).map_err(Problem::internal)?;
        Ok(fs::write(self.path(kind), json)?)
    }

    fn remove(&self, kind: &str) -> Result<()> {
        match fs::remove_file(self.path(kind)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}
