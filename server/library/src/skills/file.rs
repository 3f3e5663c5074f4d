//! A `SKILL.md` as people write it, and as every agent can read it.

use std::path::Path;

use goalpost_support::{Result, text};
use serde_json::{Map, Value};

use crate::{markdown, package::print};

pub const SKILL_FILE: &str = "SKILL.md";

type Fields = Map<String, Value>;

pub struct SkillFile {
    /// The front matter's name, else the folder's.
    pub name: String,
    pub description: String,
    pub body: String,
    /// The whole file with valid front matter. Where it had that already, only BOM and CRLF are gone.
    pub tidy: String,
}

impl SkillFile {
    pub fn read(folder: &Path) -> Result<Self> {
        let document = text::read(&folder.join(SKILL_FILE))?;
        Ok(Self::parse(&document, &text::file_name(folder)))
    }

    /// With `name` in place of any other.
    pub fn read_as(folder: &Path, name: &str) -> Result<Self> {
        let file = Self::read(folder)?;
        if file.name == name {
            return Ok(file);
        }
        let (front_matter, body) = markdown::split_front_matter(&file.tidy);
        let mut fields = front_matter.and_then(parse_yaml).unwrap_or_default();
        fields.insert("name".to_owned(), name.into());
        Ok(Self::parse(&with_front_matter(&fields, body), name))
    }

    fn parse(document: &str, folder_name: &str) -> Self {
        let (front_matter, body) = markdown::split_front_matter(document);
        let as_written = front_matter.and_then(parse_yaml);
        let is_sound = as_written.as_ref().is_some_and(has_name_and_description);
        let mut fields = as_written
            .or_else(|| parse_yaml(&quote_values(front_matter?)))
            .unwrap_or_default();

        let name = field(&fields, "name").unwrap_or_else(|| folder_name.to_owned());
        let description = field(&fields, "description")
            .unwrap_or_else(|| first_line(body).unwrap_or(&name).to_owned());
        let tidy = if is_sound {
            document.trim_start().to_owned()
        } else {
            fields.insert("name".to_owned(), name.clone().into());
            fields.insert("description".to_owned(), description.clone().into());
            with_front_matter(&fields, body)
        };
        Self {
            name,
            description,
            body: body.trim_end().to_owned(),
            tidy,
        }
    }
}

fn parse_yaml(yaml: &str) -> Option<Fields> {
    serde_saphyr::from_str(yaml).ok()
}

fn field(fields: &Fields, name: &str) -> Option<String> {
    let text = print(fields.get(name)?).trim().to_owned();
    if text.is_empty() { None } else { Some(text) }
}

fn has_name_and_description(fields: &Fields) -> bool {
    ["name", "description"]
        .into_iter()
        .all(|name| field(fields, name).is_some() && fields[name].is_string())
}

fn first_line(body: &str) -> Option<&str> {
    body.lines()
        .map(|line| line.trim_start_matches('#').trim())
        .find(|line| !line.is_empty())
}

fn with_front_matter(fields: &Fields, body: &str) -> String {
    // JSON is YAML, and quotes whatever needs it.
    let lines: Vec<String> = fields
        .iter()
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    format!("---\n{}\n---\n\n{body}", lines.join("\n"))
}

/// Quotes each top-level value that is not YAML as it stands, such as a sentence with a colon.
fn quote_values(yaml: &str) -> String {
    let mut entries = top_level_entries(yaml);
    for entry in &mut entries {
        if parse_yaml(entry).is_none()
            && let Some((key, value)) = entry.split_once(':')
        {
            let words: Vec<&str> = value.split_whitespace().collect();
            *entry = format!("{key}: {}", Value::from(words.join(" ")));
        }
    }
    entries.join("\n")
}

/// Each line that starts a key, with the lines that belong to it.
fn top_level_entries(yaml: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in yaml.lines() {
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t', '-']) => {
                entry.push('\n');
                entry.push_str(line);
            }
            _ => entries.push(line.to_owned()),
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::SkillFile;

    #[test]
    fn a_sound_file_stays_as_it_is() {
        let document = "---\nname: tea # short\ndescription: >\n  Brews\n  tea.\n---\nBoil.\n";
        let file = SkillFile::parse(document, "folder");
        assert_eq!(
            [&file.name, &file.description, &file.body, &file.tidy],
            ["tea", "Brews tea.", "Boil.", document]
        );
    }

    #[test]
    fn an_unquoted_colon_is_quoted_and_other_keys_are_kept() {
        let file = SkillFile::parse(
            "---\nname: tea\ndescription: Use when: thirsty\ntools:\n  - Bash\n---\nBoil.",
            "folder",
        );
        assert_eq!(file.description, "Use when: thirsty");
        assert!(
            file.tidy.contains("description: \"Use when: thirsty\"\n")
                && file.tidy.contains("tools: [\"Bash\"]\n"),
            "{}",
            file.tidy
        );
    }

    #[test]
    fn without_front_matter_the_folder_and_first_line_serve() {
        let file = SkillFile::parse("# Brewing\nBoil.", "tea");
        let again = SkillFile::parse(&file.tidy, "other");
        assert_eq!(
            [again.name, again.description, again.body],
            ["tea", "Brewing", "# Brewing\nBoil."]
        );
    }
}
