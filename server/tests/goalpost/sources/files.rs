//! The content of a source, which can become a folder or a zip.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::harness::Folder;

#[derive(Clone)]
enum Entry {
    File(Vec<u8>),
    /// The source of an executable bash script.
    Script(String),
    /// A symlink's target.
    Link(String),
}

#[derive(Clone, Default)]
pub struct Files(BTreeMap<String, Entry>);

impl Files {
    pub fn one(path: &str, content: impl AsRef<[u8]>) -> Self {
        Self::default().with(path, content)
    }

    pub fn with(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.0
            .insert(path.to_owned(), Entry::File(content.as_ref().to_vec()));
        self
    }

    pub fn with_script(mut self, path: &str, source: &str) -> Self {
        self.0
            .insert(path.to_owned(), Entry::Script(source.to_owned()));
        self
    }

    pub fn with_link(mut self, path: &str, target: &str) -> Self {
        self.0
            .insert(path.to_owned(), Entry::Link(target.to_owned()));
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn under(self, folder: &str) -> Self {
        let mut moved = BTreeMap::new();
        for (path, entry) in self.0 {
            moved.insert(format!("{folder}/{path}"), entry);
        }
        Self(moved)
    }

    pub fn write_to(&self, folder: &Folder) {
        for (path, entry) in &self.0 {
            match entry {
                Entry::File(content) => {
                    folder.write(path, content);
                }
                Entry::Script(source) => {
                    folder.script(path, source);
                }
                Entry::Link(target) => folder.symlink(path, target),
            }
        }
    }

    /// Names are stored as they are given, also those that no honest tool would write.
    pub fn zip(&self) -> Vec<u8> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1));
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, entry) in &self.0 {
            match entry {
                // Setting up a compressor for each of many empty files is slow.
                Entry::File(content) if content.is_empty() => {
                    let stored =
                        SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
                    writer.start_file(path, stored).unwrap();
                }
                Entry::File(content) => {
                    writer
                        .start_file(path, options.unix_permissions(0o644))
                        .unwrap();
                    writer.write_all(content).unwrap();
                }
                Entry::Script(source) => {
                    writer
                        .start_file(path, options.unix_permissions(0o755))
                        .unwrap();
                    writeln!(writer, "#!/bin/bash\n{source}").unwrap();
                }
                Entry::Link(target) => {
                    writer
                        .add_symlink(path, target, SimpleFileOptions::default())
                        .unwrap();
                }
            }
        }
        writer.finish().unwrap().into_inner()
    }
}

pub fn skill_file(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: The {name} skill.\n---\n\n{body}\n")
}

/// A package whose prompt tells its version.
pub fn package(id: &str, version: &str) -> Files {
    let topic = json!({ "id": "topic", "renderer": "text", "label": "Topic", "required": true });
    let prompt = format!("Version {version} looks at {{topic}}");
    let command = json!({ "id": "look", "label": "Look", "prompt": prompt });
    let git = json!({ "type": "cli", "name": "git", "command": "git", "args": ["--version"] });

    let manifest = json!({ "taskPresetId": id, "version": version, "displayName": id });
    let panel = json!({ "sections": [{ "id": "main", "fields": [topic] }] });
    let commands = json!({ "version": "1.1", "commands": [command] });
    let settings = json!({ "requirements": [git] });
    Files::one("manifest.json", manifest.to_string())
        .with("panel.json", panel.to_string())
        .with("commands.json", commands.to_string())
        .with("task-preset.json", settings.to_string())
        .with(
            "store-page/index.en-US.md",
            format!("All about **{id}**.\n"),
        )
}
