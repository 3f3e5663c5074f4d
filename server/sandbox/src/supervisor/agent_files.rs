//! The agent works on copies of its own files. Only its sign-in and its conversations are copied back,
//! and nothing of the user's is ever removed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use goalpost_support::text::file_name;
use serde_json::Value;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::{layer::Layer, mirror::copy_with_date};
use crate::boundary::{AgentFiles, Rules};

const CONVERSATION_FOLDERS: [&str; 5] = ["projects", "sessions", "session-state", "history", "tmp"];
/// What other conversations have left. It may quote any secret.
const HISTORY_FOLDERS: [&str; 22] = [
    "archived_sessions",
    "backups",
    "debug",
    "file-history",
    "ide",
    "log",
    "logs",
    "paste-cache",
    "session-env",
    "shell-snapshots",
    "shell_snapshots",
    "tasks",
    "todos",
    "plans",
    "chats",
    "transcripts",
    "worktree",
    "worktrees",
    "repos",
    "snapshot",
    "storage",
    "tool-output",
];
const SIGN_IN_FOLDERS: [&str; 2] = ["credentials", "oauth"];
const SIGN_IN_WORDS: [&str; 8] = [
    "auth",
    "oauth",
    "creds",
    "credentials",
    "tokens",
    "accounts",
    "secrets",
    "providers",
];
const LARGEST_SETTING_BYTES: u64 = 32 * 1024 * 1024;

pub fn holds_conversations(name: &str) -> bool {
    CONVERSATION_FOLDERS.contains(&name)
}

pub fn is_history(name: &str) -> bool {
    HISTORY_FOLDERS.contains(&name)
}

/// Whether a folder of the agent's may have a sign-in in it.
pub fn holds_sign_in(name: &str) -> bool {
    SIGN_IN_FOLDERS.contains(&name) || ["data", "settings"].contains(&name)
}

/// Databases and logs hold the user's other conversations, so the run starts its own.
pub fn is_setting(file: &Path) -> bool {
    let name = file_name(file);
    let is_record = [
        ".db", ".sqlite", ".jsonl", ".log", ".lock", ".pid", ".backup",
    ]
    .iter()
    .any(|ending| name.contains(ending));
    !is_record
        && file
            .metadata()
            .is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SETTING_BYTES)
}

/// Claude keeps the tool servers of all projects in one file, with their tokens. None for any other file.
pub fn without_other_projects(file: &Path, project: &Path) -> Option<String> {
    if !file.ends_with(".claude.json") {
        return None;
    }
    let mut settings: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    let projects = settings.get_mut("projects")?.as_object_mut()?;
    projects.retain(|folder, _| project.starts_with(folder));
    Some(settings.to_string())
}

fn places_of_values(json: &Value) -> Vec<String> {
    let Some(fields) = json.as_object() else {
        return vec![String::new()];
    };
    let below = fields.iter().flat_map(|(name, value)| {
        let places = places_of_values(value).into_iter();
        places.map(move |place| format!("/{name}{place}"))
    });
    below.collect()
}

/// A refreshed sign-in has the shape of the old one. Half a file or a test's fixture has not.
fn renews(new: &[u8], old: &[u8]) -> bool {
    let places_in = |bytes| serde_json::from_slice(bytes).map(|json| places_of_values(&json));
    let (Ok(new_places), Ok(old_places)) = (places_in(new), places_in(old)) else {
        return false;
    };
    let kept = old_places.iter().filter(|place| new_places.contains(place));
    kept.count() * 4 > old_places.len() * 3 && new.len() * 2 > old.len()
}

fn is_sign_in(file: &Path) -> bool {
    let name = file_name(file);
    let Some(stem) = name.strip_suffix(".json") else {
        return false;
    };
    let folder = file.parent().map(file_name).unwrap_or_default();
    SIGN_IN_FOLDERS.contains(&folder.as_str())
        || stem
            .split(['.', '-', '_'])
            .any(|word| SIGN_IN_WORDS.contains(&word))
}

/// Notes and programs would steer the agent later, outside the boundary.
fn is_conversation(file: &Path) -> bool {
    let name = file_name(file);
    let is_record = [".json", ".jsonl", ".yaml", ".project_root"]
        .iter()
        .any(|ending| name.ends_with(ending));
    is_record && !file.iter().any(|part| part == "memory" || part == "bin")
}

fn date_of(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .follow_root_links(false)
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// At once, so that nobody reads half of it.
fn replace(target: &Path, source: &Path) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let draft = NamedTempFile::with_prefix_in(".goalpost-", folder)?;
    copy_with_date(source, draft.path())?;
    draft.persist(target)?;
    Ok(())
}

pub struct AgentCopies<'a> {
    files: &'a AgentFiles,
    rules: &'a Rules,
    layer: &'a Layer,
    /// Each sign-in as it was when both sides last had the same.
    agreed: BTreeMap<PathBuf, Vec<u8>>,
    /// The user's files of the conversation that is resumed.
    resumed: Vec<PathBuf>,
}

impl<'a> AgentCopies<'a> {
    pub fn bring_in(files: &'a AgentFiles, rules: &'a Rules, layer: &'a Layer) -> io::Result<Self> {
        let mut copies = Self {
            files,
            rules,
            layer,
            agreed: BTreeMap::new(),
            resumed: Vec::new(),
        };
        copies.resumed = copies.find_resumed();
        let memories = files.memories.iter().flat_map(|folder| files_below(folder));
        for file in copies
            .settings()
            .into_iter()
            .chain(memories)
            .chain(copies.resumed.clone())
        {
            let place = layer.room_for(&file)?;
            if !is_sign_in(&file) && date_of(&file) > date_of(&place) {
                replace(&place, &file)?;
                if let Some(settings) = without_other_projects(&file, &files.project) {
                    fs::write(&place, settings)?;
                    File::open(&place)?.set_modified(file.metadata()?.modified()?)?;
                }
            }
        }
        copies.share_sign_ins();
        Ok(copies)
    }

    fn may_copy(&self, file: &Path) -> bool {
        // The user may have hidden it, or let it in as it is.
        !self.rules.permission_for(file).shows() && !self.rules.hides_on_purpose(file)
    }

    fn settings(&self) -> Vec<PathBuf> {
        let entries = self
            .files
            .folders
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let all = entries
            .map(|entry| entry.path())
            .chain(self.files.loose_files.clone());
        all.filter(|file| is_setting(file) && self.may_copy(file))
            .collect()
    }

    fn conversation_folders(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.files.folders.iter();
        folders.flat_map(|folder| CONVERSATION_FOLDERS.map(|name| folder.join(name)))
    }

    /// The user may have carried it on by hand, or an earlier release may have begun it.
    fn find_resumed(&self) -> Vec<PathBuf> {
        let Some(id) = &self.files.conversation else {
            return Vec::new();
        };
        // Gemini names a file by the start of the id.
        let short = format!("-{}.json", id.get(..8).unwrap_or(id));
        let is_its = |file: &PathBuf| {
            file.to_str()
                .is_some_and(|path| path.contains(id) || path.contains(&short))
        };
        let all = self
            .conversation_folders()
            .flat_map(|folder| files_below(&folder.join("")));
        all.filter(is_its).collect()
    }

    /// The run's own copy of a file, unless a link is in the way.
    fn own(&self, file: &Path) -> Option<PathBuf> {
        let place = self.layer.place_of(file);
        (place.canonicalize().ok()? == place && place.is_file()).then_some(place)
    }

    fn sign_ins(&self) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        for folder in &self.files.folders {
            let sides = [folder.clone(), self.layer.place_of(folder)];
            let entries = sides.into_iter().flat_map(fs::read_dir).flatten().flatten();
            found.extend(entries.map(|entry| folder.join(entry.file_name())));
        }
        found.retain(|file| is_sign_in(file) && self.may_copy(file));
        found
    }

    /// A token can be refreshed only once, so a new one must soon reach the user and every other run.
    pub fn share_sign_ins(&mut self) {
        for file in self.sign_ins() {
            // It is tried again in a moment.
            let _ = self.share_sign_in(&file);
        }
    }

    fn share_sign_in(&mut self, file: &Path) -> io::Result<()> {
        let own = self.own(file);
        if !file.exists() {
            // The user has signed out.
            let stale = own.filter(|_| self.agreed.remove(file).is_some());
            return stale.map_or(Ok(()), fs::remove_file);
        }
        let of_user = fs::read(file)?;
        let agreed = self.agreed.get(file);
        let is_users_new = agreed != Some(&of_user);
        if let Some(own) = &own
            && let Ok(of_run) = fs::read(own)
            && agreed != Some(&of_run)
            && of_run != of_user
            && renews(&of_run, &of_user)
            && (!is_users_new || date_of(own) > date_of(file))
        {
            replace(&Rules::real(file), own)?;
            self.agreed.insert(file.to_owned(), of_run);
        } else if is_users_new
            && (own.is_none() || serde_json::from_slice::<Value>(&of_user).is_ok())
        {
            replace(&self.layer.room_for(file)?, file)?;
            self.agreed.insert(file.to_owned(), of_user);
        }
        Ok(())
    }

    /// Afterwards the layer has no key of the user's.
    pub fn take_back(mut self) {
        self.share_sign_ins();
        for folder in self
            .conversation_folders()
            .filter(|folder| self.may_copy(folder))
        {
            let place = self.layer.place_of(&folder);
            for own in files_below(&place) {
                let name = own.strip_prefix(&place).unwrap_or(&own);
                let file = folder.join(name);
                // An index that the run began anew must not replace the user's.
                let loses_nothing = || {
                    self.resumed.contains(&file)
                        || !file.exists()
                        || fs::read(&file)
                            .is_ok_and(|old| fs::read(&own).is_ok_and(|new| new.starts_with(&old)))
                };
                if is_conversation(name)
                    && self.own(&file).is_some()
                    && date_of(&own) > date_of(&file)
                    && loses_nothing()
                {
                    let _ = replace(&file, &own);
                }
            }
        }
        for file in self.settings().into_iter().chain(self.sign_ins()) {
            if let Some(own) = self.own(&file).filter(|own| date_of(own) == date_of(&file)) {
                let _ = fs::remove_file(own);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;
    use crate::boundary::Policy;

    #[test]
    fn two_runs_share_a_sign_in_and_only_it_and_conversations_last() {
        let root = Folder::temporary();
        let agent = root.folder(".agent");
        agent.write("auth.json", r#"{"token":1}"#);
        agent.write("settings.json", "mine");
        agent.write("history.jsonl", "mine");
        agent.write("sessions/other.jsonl", "mine");
        agent.write("sessions/index.json", "mine");
        let mut policy = Policy::default();
        policy.agent.folders = vec![agent.path().into()];
        let layers = ["a", "b"].map(|name| Layer::open(&policy, &root.at(name)).unwrap());
        let [mut first, mut second] = layers
            .each_ref()
            .map(|layer| AgentCopies::bring_in(&policy.agent, &policy.rules, layer).unwrap());
        let [own, other] =
            ["a", "b"].map(|name| root.folder(format!("{name}/layer{}", agent.path_text())));
        assert!(own.has("settings.json") && !own.has("history.jsonl") && !own.has("sessions"));

        own.write("providers.json", r#"{"new":1}"#);
        for no_renewal in [r#"{"tok"#, r#"{"fixture":1}"#] {
            own.write("auth.json", no_renewal);
            first.share_sign_ins();
            assert_eq!(agent.read("auth.json"), r#"{"token":1}"#);
        }
        own.write("auth.json", r#"{"token":2}"#);
        first.share_sign_ins();
        second.share_sign_ins();
        assert_eq!(other.read("auth.json"), r#"{"token":2}"#);

        for file in [
            "settings.json",
            "hooks/start.json",
            "sessions/new.jsonl",
            "sessions/index.json",
            "sessions/memory/a.json",
        ] {
            own.write(file, "theirs");
        }
        own.remove("auth.json");
        first.take_back();
        second.take_back();

        assert_eq!(agent.read("settings.json"), "mine");
        assert!(agent.has("sessions/new.jsonl") && agent.has("auth.json"));
        assert!(!agent.has("hooks") && !agent.has("sessions/memory"));
        assert!(!other.has("auth.json") && !other.has("settings.json"));
        assert!(!agent.has("providers.json"));
        assert_eq!(agent.read("sessions/index.json"), "mine");

        let mut third = AgentCopies::bring_in(&policy.agent, &policy.rules, &layers[0]).unwrap();
        agent.remove("auth.json");
        third.share_sign_ins();
        assert!(
            !own.has("auth.json") && !agent.has("auth.json"),
            "signed out"
        );
    }

    #[test]
    fn claudes_settings_lose_other_projects() {
        let home = Folder::temporary();
        home.write(
            ".claude.json",
            r#"{"a":1,"projects":{"/other":{},"/shop":{}}}"#,
        );
        assert_eq!(
            without_other_projects(&home.at(".claude.json"), Path::new("/shop")).unwrap(),
            r#"{"a":1,"projects":{"/shop":{}}}"#
        );
    }
}
