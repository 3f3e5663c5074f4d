//! Finds, in what a program printed, the files and variables that the boundary kept from it.
//!
//! The kernel tells nobody of these. So each suspect is held against the rules and the user's real files,
//! and is named only if allowing it would change something.

use std::{
    os::unix::fs::{FileTypeExt, PermissionsExt},
    path::{Path, PathBuf},
};

use goalpost_model::allowance::{AllowKind, Allowance};
use goalpost_sandbox::{
    boundary::{Permission, Rules},
    contents::is_system,
};
use goalpost_support::{
    Environment,
    text::{self, path_text},
};

use crate::run::{Cure, Denied};

/// All in lower case.
const READ_ONLY: &str = "read-only file system";
const FILE_SIGNS: [&str; 12] = [
    READ_ONLY,
    "no such file",
    "permission denied",
    "not permitted",
    "not found",
    "does not exist",
    "nonexistent",
    "enoent",
    "eacces",
    "cannot find",
    "can't open",
    "cannot open",
];
const WRITE_SIGNS: [&str; 6] = [READ_ONLY, "create", "touch", "mkdir", "writ", "remove"];
const VARIABLE_SIGNS: [&str; 12] = [
    "not set",
    "unset",
    "undefined",
    "not defined",
    "missing",
    "required",
    "unbound",
    "keyerror",
    "must be",
    "empty",
    "not found",
    "not present",
];
/// Shells and desktops set them, and nobody misses them.
const OF_SESSION: [&str; 7] = [
    "PWD", "OLDPWD", "SHLVL", "DISPLAY", "HOSTNAME", "GOALPOST", "DBUS_",
];
const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
/// A longer line is the content of a file, and no error.
const LONGEST_LINE: usize = 1000;
const MOST_LINES: usize = 200;

pub struct RefusalFinder<'a> {
    pub rules: &'a Rules,
    pub has_variable: Box<dyn Fn(&str) -> bool + 'a>,
    /// The working folder.
    pub folder: &'a Path,
    /// The user's folder of which that is a copy.
    pub project: &'a Path,
    pub environment: &'a Environment,
    pub goalpost_home: &'a Path,
    pub has_mounts: bool,
}

fn has_any(line: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| line.contains(sign))
}

impl RefusalFinder<'_> {
    pub fn in_output(&self, output: &str) -> Vec<Denied> {
        let lines: Vec<&str> = output
            .lines()
            .filter(|line| line.len() <= LONGEST_LINE)
            .collect();
        let lower = lines.iter().map(|line| line.to_lowercase()).enumerate();
        let telling =
            lower.filter(|(_, line)| has_any(line, &FILE_SIGNS) || has_any(line, &VARIABLE_SIGNS));
        let mut found = Vec::new();
        for (number, line) in telling.take(MOST_LINES) {
            if has_any(&line, &VARIABLE_SIGNS) {
                found.extend(self.variables_in(lines[number], ""));
            }
            if !has_any(&line, &FILE_SIGNS) {
                continue;
            }
            // Rust's tools print the cause a few lines below the path.
            let above = if line.contains("(os error") { 3 } else { 0 };
            let near = &lines[number.saturating_sub(above)..=number];
            let Some(path) = near
                .iter()
                .rev()
                .find_map(|line| path_in(&text::printable(line)))
            else {
                continue;
            };
            let words = near.concat().replace(&path, "").to_lowercase();
            // A shell names its line where it cannot redirect.
            let is_redirect = words.contains(": line ") && !self.users_path(&path).exists();
            let is_write = has_any(&words, &WRITE_SIGNS) || is_redirect;
            if is_write && line.contains("permission denied") && self.is_shared_temporary(&path) {
                found.push(Denied {
                    cure: Cure::TemporaryFolder,
                    ..Denied::once(Allowance {
                        kind: AllowKind::Write,
                        what: path,
                    })
                });
                continue;
            }
            found.extend(self.for_path(&path, is_write, line.contains(READ_ONLY)));
        }
        found
    }

    pub fn in_call(&self, call: &str, has_failed: bool) -> Vec<Denied> {
        if call.len() > LONGEST_LINE || call.contains("<<") {
            return Vec::new();
        }
        let mut found = [self.variables_in(call, "$"), self.variables_in(call, "${")].concat();
        let words =
            call.split(|c: char| c.is_whitespace() || QUOTES.contains(&c) || ";|&<>()".contains(c));
        let paths =
            words.filter(|word| has_failed && (word.starts_with('/') || word.starts_with("~/")));
        found.extend(paths.filter_map(|path| self.for_path(path, false, false)));
        found
    }

    /// Those that the user has and the run lacks, where they follow `sign`.
    fn variables_in(&self, line: &str, sign: &str) -> Vec<Denied> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_named = |name: &&String| {
            line.match_indices(name.as_str()).any(|(start, _)| {
                let before = &line[..start];
                before.ends_with(sign)
                    && !before.ends_with(is_in_name)
                    && !line[start + name.len()..].starts_with(is_in_name)
            })
        };
        let withheld = self.environment.variables.keys().filter(|name| {
            let is_telling = name.len() > 3
                && name.contains(char::is_uppercase)
                && !OF_SESSION.iter().any(|start| name.starts_with(start));
            is_telling && !(self.has_variable)(name)
        });
        let denied = |name: &String| {
            Denied::once(Allowance {
                kind: AllowKind::Variable,
                what: name.clone(),
            })
        };
        withheld.filter(is_named).map(denied).collect()
    }

    /// Where nothing is mounted, `/tmp` is the user's.
    fn is_shared_temporary(&self, printed: &str) -> bool {
        let folder = Path::new(printed).with_file_name("");
        !self.has_mounts
            && ["/tmp", "/var/tmp"]
                .iter()
                .any(|usual| folder == Path::new(usual))
    }

    /// Where nothing is mounted, the run's home lies in Goalpost's folder, under the path of the user's.
    fn users_path(&self, printed: &str) -> PathBuf {
        let path = Rules::real(&self.folder.join(self.environment.expand_home(printed)));
        // A copy with a path of its own lies in a folder that mirrors the file system.
        let mirror = self.folder.ancestors().nth(self.project.iter().count() - 1);
        if let Some(rest) = mirror.and_then(|mirror| path.strip_prefix(mirror).ok())
            && self.folder != self.project
            && !self.rules.permission_for(&path).shows()
        {
            return Path::new("/").join(rest);
        }
        let home = Rules::real(&self.environment.home);
        let is_stand_in =
            |above: &&Path| *above != home && path_text(above).ends_with(&path_text(&home));
        match path.ancestors().find(is_stand_in) {
            Some(own_home) if !self.folder.starts_with(own_home) => {
                home.join(path.strip_prefix(own_home).unwrap_or(&path))
            }
            _ => path,
        }
    }

    fn for_path(&self, printed: &str, is_write: bool, is_read_only: bool) -> Option<Denied> {
        let path = self.users_path(printed);
        let permission = self.rules.permission_for(&path);
        let existing = path.ancestors().find(|above| above.exists())?;
        let denied = |kind, place: &Path, cure| {
            let subject = Allowance {
                kind,
                what: path_text(place),
            };
            Some(Denied {
                cure,
                ..Denied::once(subject)
            })
        };
        if path.starts_with(self.folder) {
            let is_refused = is_read_only && permission == Permission::ReadOnly;
            return denied(AllowKind::Write, &path, Cure::Scope).filter(|_| is_refused);
        }
        // The run has its own of these.
        let is_own = |place: &Path| self.rules.is_runs_own(place);
        let is_temporary = path.parent().is_some_and(|folder| {
            is_own(folder) && !folder.starts_with(Rules::real(&self.environment.home))
        });
        let is_socket = path
            .metadata()
            .is_ok_and(|found| found.file_type().is_socket());
        let is_refused = match permission {
            _ if path.starts_with("/proc")
                || path.starts_with("/dev")
                || self.rules.has_stand_in(&path) =>
            {
                false
            }
            Permission::Hidden | Permission::Fresh if is_socket => {
                return denied(AllowKind::Reach, &path, Cure::Allow);
            }
            Permission::Hidden | Permission::Fresh if is_write => {
                !is_own(existing) && (!is_temporary || is_read_only)
            }
            Permission::Hidden | Permission::Fresh => {
                existing == path && !is_own(existing) && !is_temporary
            }
            Permission::ReadOnly | Permission::Private => {
                is_write && (is_read_only || existing == path.parent()? || existing == path)
            }
            _ => false,
        };
        // What is written into a toolchain would run in the user's own shell.
        let is_closed = is_system(existing)
            || permission == Permission::Private
            || self.rules.hides_on_purpose(&path)
            || path.starts_with(self.goalpost_home);
        // All of the user's secrets lie below these.
        let is_too_wide =
            Rules::real(&self.environment.home).starts_with(existing) || is_own(existing);
        let (place, cure) = if is_closed || is_too_wide {
            (&*path, Cure::None)
        } else {
            (existing, Cure::Allow)
        };
        denied(
            if is_write {
                AllowKind::Write
            } else {
                AllowKind::Read
            },
            place,
            cure,
        )
        .filter(|_| is_refused)
    }
}

fn is_program(text: &str) -> bool {
    Path::new(text)
        .metadata()
        .is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The last one, since some tools name their own file first.
fn path_in(line: &str) -> Option<String> {
    let quoted = line.split(QUOTES).skip(1).step_by(2);
    let is_path = |text: &&str| text.contains('/') && !text.contains("://");
    if let Some(path) = quoted
        .filter(is_path)
        .filter(|text| !text.contains(": "))
        .last()
    {
        return Some(path.to_owned());
    }
    let mut parts: Vec<&str> = line.split(": ").collect();
    // A shell or a script puts its own name first, which is not what was refused.
    if parts.len() > 2
        && (is_program(parts[0])
            || parts[1].starts_with("line ")
            || parts[1].parse::<u32>().is_ok())
    {
        parts.remove(0);
    }
    let parts: Vec<String> = parts
        .iter()
        .map(|part| part.replace("file://", ""))
        .collect();
    let part = parts.iter().map(String::as_str).rfind(is_path)?.trim();
    // Words may stand before the path, and the path may have spaces.
    let word = part.split(' ').find(is_path)?;
    let path = &part[part.find(word)?..];
    Some(path.trim_matches(QUOTES).to_owned())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    /// `HOME` stands for the home folder. Each comes back as `kind what cure`.
    fn found(find: impl Fn(&RefusalFinder, &str) -> Vec<Denied>, text: &str) -> Vec<String> {
        let home = Folder::temporary();
        for file in ["my notes/a", ".aws/keys", "shop/vendor/a", "secret/a"] {
            home.write(file, "");
        }
        let mut rules = Rules::default();
        goalpost_sandbox::contents::show_system(&mut rules);
        rules.set(home.path(), Permission::Fresh);
        rules.set(&home.at("shop"), Permission::Writable);
        rules.set(&home.at("shop/vendor"), Permission::ReadOnly);
        rules.set(&home.at("secret"), Permission::Hidden);
        rules.set(home.folder(".pyenv").path(), Permission::Private);
        let finder = RefusalFinder {
            rules: &rules,
            has_variable: Box::new(|name| name == "LET_IN"),
            folder: &home.at("shop"),
            project: &home.at("shop"),
            has_mounts: false,
            environment: &Environment {
                home: home.path().into(),
                variables: ["NPM_TOKEN", "LET_IN"]
                    .map(|name| (name.into(), "a".into()))
                    .into(),
            },
            goalpost_home: &home.at("goalpost"),
        };
        let all = find(&finder, &text.replace("HOME", home.path_text())).into_iter();
        let worded = all.map(|one| {
            format!(
                "{} {} {:?}",
                one.subject.kind.name(),
                one.subject.what,
                one.cure
            )
        });
        worded
            .map(|text| text.replace(home.path_text(), "HOME"))
            .collect()
    }

    fn in_output(output: &str) -> Vec<String> {
        found(|finder, text| finder.in_output(text.trim_end()), output)
    }

    #[test]
    fn a_refused_write_is_found_as_each_tool_words_it() {
        for output in [
            "touch: cannot touch 'HOME/my notes/b': No such file or directory",
            "mkdir: cannot create directory ‘../my notes/b’: No such file or directory",
            "/bin/bash: line 1: HOME/my notes/b: No such file or directory",
            "sh: 1: cannot create HOME/my notes/b: Directory nonexistent",
            "OSError: [Errno 30] Read-only file system: 'HOME/my notes/b'",
            "Error: EACCES: permission denied, mkdir '/layerHOME/my notes/b'",
            "error: failed to create `HOME/my notes/b`\n\nCaused by:\n  Read-only file system (os error 30)",
        ] {
            assert_eq!(in_output(output), ["write HOME/my notes Allow"], "{output}");
        }
    }

    #[test]
    fn only_what_allowing_would_change_is_offered() {
        for (output, expected) in [
            (
                "cat: HOME/.aws/keys: No such file or directory",
                "read HOME/.aws/keys Allow",
            ),
            (
                "cat: HOME/secret/a: No such file or directory",
                "read HOME/secret/a None",
            ),
            (
                "touch: cannot touch 'vendor/b': Read-only file system",
                "write HOME/shop/vendor/b Scope",
            ),
            (
                "touch: cannot touch '/usr/bin/tea': Read-only file system",
                "write /usr/bin/tea None",
            ),
            (
                "Could not create a file\n cause: Permission denied (os error 13) at path \"HOME/.pyenv/a\"",
                "write HOME/.pyenv/a None",
            ),
            (
                "bash: line 1: /tmp/goalpost-absent: Permission denied",
                "write /tmp/goalpost-absent TemporaryFolder",
            ),
            (
                "sh: NPM_TOKEN: unbound variable",
                "variable NPM_TOKEN Allow",
            ),
        ] {
            assert_eq!(in_output(output), [expected]);
        }
        for output in [
            "/bin/bash: line 1: notes.txt: Read-only file system",
            "cat: HOME/.aws/absent: No such file or directory",
            "cat: HOME/shop/absent: No such file or directory",
            "/usr/bin/env: 'tea': No such file or directory",
            "It is a read-only file system.",
            "LET_IN and MY_NPM_TOKEN and ABSENT are not set",
        ] {
            assert_eq!(in_output(output), [""; 0], "{output}");
        }
    }

    #[test]
    fn a_call_tells_of_a_variable_and_once_it_fails_of_a_file() {
        let call = "cat ~/.aws/keys 2>/dev/null; echo ${NPM_TOKEN}";
        assert_eq!(
            found(|finder, text| finder.in_call(text, false), call),
            ["variable NPM_TOKEN Allow"]
        );
        assert_eq!(
            found(|finder, text| finder.in_call(text, true), call)[1],
            "read HOME/.aws/keys Allow"
        );
    }
}
