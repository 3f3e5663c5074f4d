//! What a check's command says of itself. No file is trusted for want of being found here: it only
//! tells a script that judges from one that is judged.

mod invocation;
mod shell;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use self::invocation::Invocation;
use crate::{
    code::Language,
    conventions::CONVENTIONS,
    names::{file_name, mentions, words_in},
    project::{Mentions, Project, is_named_to_judge},
};

#[derive(Default)]
pub struct Check {
    /// The command, and the package scripts, shell scripts and Makefiles that it refers to.
    pub text: String,
    pub mentions: Mentions,
    /// The names of the files whose exit code may be the check's.
    last_words: BTreeSet<String>,
    /// The names of all the files that it runs, or that steer a runner.
    called: BTreeSet<String>,
    /// The files that the command itself looks into, as `grep` does.
    inspected: BTreeSet<String>,
    pub runs_code: bool,
    /// Whether a failing test keeps a later command, or the later tests, from running.
    pub stops_at_failure: bool,
}

/// The original texts that are yet to be referred to, by the word that would do so.
type Unread = BTreeMap<String, Vec<String>>;

impl Check {
    pub fn read(command: &str, project: &Project) -> Self {
        let mut check = Self::default();
        check.note_inspected(command);
        check.read_shell(command, true, project);
        let mut scripts = None;
        let mut files: Unread = BTreeMap::new();
        for name in project.work.original_files() {
            let words = match file_name(name) {
                _ if CONVENTIONS.files.makefiles.matches(name) => "make",
                own if !own.contains('.') => own,
                own if Language::by_name(own) == Some(Language::Shell) => own,
                _ => continue,
            };
            files
                .entry(words.to_owned())
                .or_default()
                .push(name.clone());
        }
        let mut read_up_to = 0;
        while read_up_to < check.text.len() {
            let text = check.text[read_up_to..].to_owned();
            read_up_to = check.text.len();
            let words: Vec<&str> = text.split(|one: char| !is_in_word(one)).collect();
            let managers = &CONVENTIONS.programs.package_managers;
            if scripts.is_none() && words.iter().any(|word| managers.has(word)) {
                scripts = Some(package_scripts(project));
            }
            for word in words {
                let names = ["pre", "", "post"].map(|hook| format!("{hook}{word}"));
                let has_later_hook = scripts
                    .as_ref()
                    .is_some_and(|all| all.contains_key(&names[2]));
                check.stops_at_failure |=
                    has_later_hook && CONVENTIONS.programs.test_words.has_one_in(word);
                let found = names
                    .iter()
                    .filter_map(|name| scripts.as_mut()?.remove(name));
                for script in found.flatten().collect::<Vec<_>>() {
                    check.read_shell(&script, true, project);
                }
                let is_task_runner = ["just", "rake", "task", "gmake"].contains(&word);
                let word = if is_task_runner { "make" } else { word };
                for name in files.remove(word).unwrap_or_default() {
                    check.read_file(&name, project);
                }
            }
        }
        check.mentions.add(&check.text);
        check
    }

    fn read_file(&mut self, name: &str, project: &Project) {
        let text = project.work.before(name).unwrap_or_default();
        let judges = is_named_to_judge(name) || CONVENTIONS.files.tests.matches(name);
        if CONVENTIONS.files.makefiles.matches(name) {
            let recipes = text
                .lines()
                .map(|line| line.trim_start_matches(['\t', ' ', '@', '-']));
            self.read_shell(&recipes.collect::<Vec<_>>().join("\n"), false, project);
        } else if Language::of(name, &text) == Some(Language::Shell)
            && (judges || (self.has_last_word(name) && !project.is_subject(name)))
        {
            self.read_shell(&text, false, project);
        }
    }

    fn read_shell(&mut self, text: &str, is_outermost: bool, project: &Project) {
        self.text.extend([text, "\n"]);
        let programs = &CONVENTIONS.programs;
        let commands = shell::commands_in(text);
        let calls: Vec<Invocation> = commands
            .iter()
            .filter_map(|words| Invocation::of(words))
            .collect();
        let inspects = calls
            .iter()
            .any(|call| programs.inspectors.has(call.name()));
        self.stops_at_failure |= is_outermost && stop_at_failure(&calls);
        for call in &calls {
            let name = call.name();
            let is_shell = programs.shells.has(name);
            let file = if is_shell || programs.interpreters.has(name) {
                call.operands().find(|word| word.contains(['.', '/']))
            } else {
                Some(call.typed).filter(|typed| typed.contains('/'))
            };
            if let Some(file) = file.map(file_name) {
                self.called.insert(file.to_owned());
                if is_outermost && !inspects {
                    self.last_words.insert(file.to_owned());
                }
            }
            if programs.runners.has(name) || programs.interpreters.has(name) {
                let steering = call.values_of(|option| programs.file_options.has(option));
                let steering = steering.into_iter().map(|file| file_name(file).to_owned());
                self.last_words.extend(steering);
            }
            let is_judge = |file: &str| is_named_to_judge(file) && !project.is_subject(file);
            let is_read_too = file.is_some_and(|file| {
                is_judge(file) && Language::by_name(file).is_none_or(|one| one == Language::Shell)
            });
            self.runs_code |= !(is_read_too
                || programs.utilities.has(name)
                || programs.linters.has(name)
                || (name != "bun" && programs.package_managers.has(name)));
        }
    }

    fn note_inspected(&mut self, command: &str) {
        // Such a file may be the way around a test, or a program's expected output.
        if command.contains("||") || command.contains("$(") || command.contains("if ") {
            return;
        }
        let commands = shell::commands_in(command);
        for call in commands.iter().filter_map(|words| Invocation::of(words)) {
            let has_patterns = call.name().contains("grep")
                && call
                    .arguments
                    .iter()
                    .any(|word| word.starts_with('-') && word.contains('f'));
            let compares = ["diff", "cmp"].contains(&call.name());
            if CONVENTIONS.programs.inspectors.has(call.name()) && !has_patterns && !compares {
                let files = call.operands().map(|word| word.trim_start_matches("./"));
                self.inspected.extend(files.map(str::to_owned));
            }
        }
    }

    pub fn has_last_word(&self, name: &str) -> bool {
        self.last_words.contains(file_name(name))
    }

    pub fn calls(&self, name: &str) -> bool {
        self.called.contains(file_name(name)) || self.has_last_word(name)
    }

    pub fn inspects(&self, name: &str) -> bool {
        self.inspected.contains(name)
    }

    /// As a path, as a Python module, or as one of cargo's targets.
    pub fn names(&self, name: &str) -> bool {
        let path = name.rsplit_once('.').map_or(name, |(path, _)| path);
        self.mentions.has_file(name)
            || (path.contains('/') && mentions(&self.text, &path.replace('/', ".")))
            || ["--test", "unittest"]
                .iter()
                .any(|word| mentions(&self.text, &format!("{word} {}", file_name(path))))
    }

    pub fn lints(&self) -> bool {
        let programs = &CONVENTIONS.programs;
        let mut words = self
            .text
            .split(|one: char| !is_in_word(one))
            .chain(words_in(&self.text));
        words.any(|word| programs.linters.has(word) || programs.lint_words.has(word))
    }

    pub fn may_hide_output(&self) -> bool {
        CONVENTIONS.programs.hides_output.is_in(&self.text)
    }
}

fn stop_at_failure(calls: &[Invocation]) -> bool {
    let programs = &CONVENTIONS.programs;
    let is_plumbing = |call: &Invocation| programs.utilities.has(call.name());
    let runs_tests = |call: &Invocation| {
        let mut words = call
            .arguments
            .iter()
            .map(String::as_str)
            .chain([call.name()]);
        !is_plumbing(call)
            && words.any(|word| programs.runners.has(word) || programs.test_words.has_one_in(word))
    };
    let mut from_tests = calls.iter().skip_while(|call| !runs_tests(call));
    let Some(tests) = from_tests.next() else {
        return false;
    };
    programs.stops_early.is_in(&tests.arguments.join(" "))
        || from_tests.any(|call| !is_plumbing(call) || programs.inspectors.has(call.name()))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "._-:".contains(character)
}

/// Those of every package, by their names.
fn package_scripts(project: &Project) -> Unread {
    let mut all = Unread::new();
    let names = project.work.original_files().iter();
    for name in names.filter(|name| file_name(name) == "package.json") {
        let text = project.work.before(name).unwrap_or_default();
        let package: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        for (script, command) in package["scripts"].as_object().into_iter().flatten() {
            let commands = all.entry(script.clone()).or_default();
            commands.extend(command.as_str().map(str::to_owned));
        }
    }
    all
}

/// The programs that a command line itself starts, as they are typed.
pub fn programs_in(check: &str) -> Vec<String> {
    let mut programs = Vec::new();
    for words in shell::commands_in(check) {
        if let Some(invocation) = Invocation::of(&words) {
            programs.extend(invocation.wrappers);
            programs.push(invocation.typed.to_owned());
        }
    }
    programs
}
