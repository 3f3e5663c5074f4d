//! The pictures and files that go with a message. A run has its own copies, which its agent can read.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use fs_err as fs;
use goalpost_agents::{Agent, delivery::Picture};
use goalpost_diff::picture_type;
use goalpost_model::{
    Problem,
    limits::{ATTACHMENT_BYTES, MOST_ATTACHMENTS},
    message::{Attachment, pictures_refused, too_large_to_attach},
    phrase,
};
use goalpost_support::{Environment, Result, RunId, random_word, text};

use crate::settings::home::Home;

/// Files that were read and accepted, and are not stored yet.
#[derive(Default)]
pub struct Offered(Vec<(String, Vec<u8>)>);

impl Offered {
    pub fn read(paths: &[String], agent: &Agent, environment: &Environment) -> Result<Self> {
        Self::read_each(paths, agent, environment).map_err(|problem| {
            let hint = phrase!(
                "Attach other files, or put them in the project and name them in the text."
            );
            problem.at("attachments").hint(hint)
        })
    }

    fn read_each(paths: &[String], agent: &Agent, environment: &Environment) -> Result<Self> {
        if paths.len() > MOST_ATTACHMENTS {
            let message = phrase!(
                "A message can have at most %{most} attachments.",
                most = MOST_ATTACHMENTS
            );
            return Err(Problem::too_large(message));
        }
        let mut files = Vec::new();
        for typed in paths {
            let path = environment.expand_home(typed);
            let bytes = read_within_limit(&path)?;
            if picture_type(&bytes).is_some() && !agent.takes_pictures() {
                return Err(Problem::bad_input(
                    "pictures-unsupported",
                    pictures_refused(agent.label()),
                ));
            }
            files.push((text::file_name(&path), bytes));
        }
        Ok(Self(files))
    }

    /// Files that Goalpost has read itself, each with its name.
    pub fn of_texts(texts: Vec<(String, String)>) -> Self {
        Self(
            texts
                .into_iter()
                .map(|(name, text)| (name, text.into_bytes()))
                .collect(),
        )
    }

    pub fn store(&self, home: &Home, run: &RunId) -> Result<Vec<Attachment>> {
        self.store_in(&home.attachments_of(run))
    }

    pub fn store_in(&self, folder: &Path) -> Result<Vec<Attachment>> {
        let files = self.0.iter();
        files
            .map(|(name, bytes)| save(folder, name, bytes))
            .collect()
    }
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !path.is_absolute() || !path.is_file() {
        let message = phrase!(
            "There is no file %{name} to attach. Give its full path, or attach it again.",
            name = path.display()
        );
        return Err(Problem::bad_input("attachment-missing", message));
    }
    let refusal = |_: &str| too_large_to_attach(&text::file_name(path));
    text::read_bytes_within(path, ATTACHMENT_BYTES, refusal)
}

/// One that has vanished is left out, and the agent still has its name.
pub fn pictures_among(attachments: &[Attachment]) -> Vec<Picture> {
    let picture = |file: &Attachment| {
        Some(Picture {
            media_type: file.picture_type.clone()?,
            base64: BASE64_STANDARD.encode(fs::read(&file.path).ok()?),
            path: file.path.clone(),
        })
    };
    attachments.iter().filter_map(picture).collect()
}

/// Stores the `found` pictures before the `known` ones, which they replace by name. The oldest go.
pub fn keep_pictures(
    home: &Home,
    run: &RunId,
    found: &[(String, PathBuf)],
    known: &mut Vec<Attachment>,
) {
    const MOST_PICTURES: usize = 12;
    let folder = home.attachments_of(run);
    let keep = |(name, file): &(String, PathBuf)| {
        let bytes = read_within_limit(file)
            .ok()
            .filter(|bytes| picture_type(bytes).is_some())?;
        let saved = save(&folder, &text::file_name(file), &bytes).ok()?;
        Some(Attachment {
            name: text::printable(name),
            ..saved
        })
    };
    let earlier = std::mem::replace(
        known,
        found.iter().filter_map(keep).take(MOST_PICTURES).collect(),
    );
    for picture in earlier {
        if known.len() < MOST_PICTURES && known.iter().all(|later| later.name != picture.name) {
            known.push(picture);
        } else {
            let _ = fs::remove_dir_all(folder.join(picture.id));
        }
    }
}

/// Keeps a browser's file for a day, so that a submission can name it.
pub fn upload(home: &Home, name: &str, bytes: &[u8]) -> Result<Attachment> {
    save(&home.staging(), name, bytes)
}

fn save(folder: &Path, name: &str, bytes: &[u8]) -> Result<Attachment> {
    const LONGEST_NAME: usize = 200;
    let name = name.replace(
        |character: char| character == '/' || character.is_control(),
        "_",
    );
    let name = match text::tail(&name, LONGEST_NAME) {
        "" | "." | ".." => "file",
        usable => usable,
    };
    let id = random_word()[..12].to_owned();
    let path = folder.join(&id).join(name);
    fs::create_dir_all(folder.join(&id))?;
    fs::write(&path, bytes)?;
    Ok(Attachment {
        id,
        name: name.to_owned(),
        path: text::path_text(&path),
        bytes: bytes.len() as u64,
        picture_type: picture_type(bytes).map(str::to_owned),
    })
}

/// Its name and its content.
pub fn open(home: &Home, run: &RunId, id: &str) -> Result<(String, Vec<u8>)> {
    let missing = || {
        let message = phrase!("The run has no such attachment.");
        Problem::not_found("attachment-missing", message)
    };
    if !text::is_plain_name(run.as_str()) || !text::is_plain_name(id) {
        return Err(missing());
    }
    let folder = home.attachments_of(run).join(id);
    let mut entries = folder.read_dir().map_err(|_| missing())?;
    let file = entries.next().ok_or_else(missing)?;
    let path = file?.path();
    Ok((text::file_name(&path), fs::read(path)?))
}

pub fn free(home: &Home, run: &RunId) -> Result<()> {
    let folder = home.attachments_of(run);
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
