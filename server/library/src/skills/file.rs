//! A `SKILL.md` as people write it, and as every agent can read it.

use std::path::Path;

use serde_json::{Map, Value};

use crate::{Result, markdown, package::print, text};

pub const SKILL_FILE: &str = "SKILL.md";

pub struct SkillFile {
    /// The front matter's name, else the folder's.
    pub name: String,
    pub description: String,
    pub body: String,
    /// The whole file with valid front matter. Where it already had that, only BOM and CRLF are gone.
    pub tidy: String,
}

impl SkillFile {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(Self::parse(
            &text::read(&folder.join(SKILL_FILE))?,
            &text::file_name(folder),
        ))
    }

    fn parse(document: &str, folder_name: &str) -> Self {
        let (front, body) = markdown::split_front_matter(document);
        let parse = |yaml: &str| serde_saphyr::from_str::<Map<String, Value>>(yaml).ok();
        let valid = front.and_then(parse);
        let mut fields = valid
            .clone()
            .or_else(|| parse(&quote_values(front?)))
            .unwrap_or_default();
        let field = |name: &str| {
            fields
                .get(name)
                .map(|value| print(value).trim().to_owned())
                .filter(|text| !text.is_empty())
        };
        let name = field("name").unwrap_or_else(|| folder_name.to_owned());
        let first_line = || {
            body.lines()
                .map(|line| line.trim_start_matches('#').trim())
                .find(|line| !line.is_empty())
                .unwrap_or(&name)
                .to_owned()
        };
        let description = field("description").unwrap_or_else(first_line);

        let is_sound = valid.is_some()
            && ["name", "description"]
                .iter()
                .all(|name| field(name).is_some() && fields[*name].is_string());
        let tidy = if is_sound {
            document.trim_start().to_owned()
        } else {
            fields.extend([
                ("name".to_owned(), name.clone().into()),
                ("description".to_owned(), description.clone().into()),
            ]);
            // JSON is YAML, and quotes whatever needs it.
            let lines: Vec<String> = fields
                .iter()
                .map(|(name, value)| format!("{name}: {value}"))
                .collect();
            format!("---\n{}\n---\n\n{body}", lines.join("\n"))
        };
        Self {
            name,
            description,
            body: body.trim_end().to_owned(),
            tidy,
        }
    }
}

/// Quotes each top-level value that is not YAML as it stands, such as a sentence with a colon.
fn quote_values(yaml: &str) -> String {
    let mut entries: Vec<String> = Vec::new();
    for line in yaml.lines() {
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t', '-']) => entry.extend(["\n", line]),
            _ => entries.push(line.to_owned()),
        }
    }
    let repair = |entry: String| match entry.split_once(':') {
        Some((key, value)) if serde_saphyr::from_str::<Map<String, Value>>(&entry).is_err() => {
            format!(
                "{key}: {}",
                Value::from(value.split_whitespace().collect::<Vec<_>>().join(" "))
            )
        }
        _ => entry,
    };
    entries
        .into_iter()
        .map(repair)
        .collect::<Vec<_>>()
        .join("\n")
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
