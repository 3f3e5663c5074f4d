//! What a package says of its form and its prompts.

use super::{
    locale::Locales,
    spec::{Binding, Commands, Panel, Prompts, TaskPreset},
};

/// The files that the manifest names, as read. One that is missing or broken stands as empty.
#[derive(Default)]
pub struct Definition {
    pub panel: Panel,
    pub commands: Commands,
    pub task: TaskPreset,
    pub prompts: Prompts,
    pub locales: Locales,
}

impl Definition {
    /// Whether the output vault stands as the project.
    pub fn runs_in_vault(&self) -> bool {
        self.task.default_target_type.as_deref() == Some("vault")
    }

    /// The bindings of a field, which may name it by its output or by its id.
    pub fn bindings_of(&self, name: &str) -> Vec<&Binding> {
        let id = self.unambiguous_id_of(name);
        self.task
            .input_bindings
            .iter()
            .filter(|binding| binding.input == name || Some(binding.input.as_str()) == id)
            .collect()
    }

    /// The id of the field with this name, unless that id is also the name of a field.
    fn unambiguous_id_of(&self, name: &str) -> Option<&str> {
        let id = self.panel.field_named(name)?.id.as_deref()?;
        if self.panel.field_named(id).is_some() {
            return None;
        }
        Some(id)
    }
}
