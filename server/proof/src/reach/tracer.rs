//! Follows a check from one command to the next.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    Reach,
    invocation::Invocation,
    makefile::{self, Makefile},
    shell::{Output, commands_in},
};
use crate::{
    conventions::CONVENTIONS,
    names::{ending, folder_of, folders_above, join},
    work::Work,
};

const PACKAGE_MANAGERS: [&str; 8] = [
    "npm",
    "pnpm",
    "yarn",
    "turbo",
    "lerna",
    "run-s",
    "run-p",
    "npm-run-all",
];
const FOLDER_OPTIONS: [&str; 5] = ["--prefix", "--cwd", "--dir", "--directory", "-C"];
const WORKSPACE_WORDS: [&str; 9] = [
    "-r",
    "--recursive",
    "--filter",
    "-F",
    "-w",
    "-ws",
    "--workspace",
    "workspace",
    "workspaces",
];
/// Programs after which the output is only shown.
const SHOWING: [&str; 4] = ["tee", "tail", "head", "cat"];
/// What `npm init` writes.
const NO_TEST_YET: &str = "no test specified";
const DEEPEST_CALL: usize = 16;

/// Whether what the program runs is followed, so that its name says nothing more.
pub fn is_followed(program: &str) -> bool {
    PACKAGE_MANAGERS.contains(&program) || CONVENTIONS.shells.has(program) || program == "make"
}

/// Where a command stands.
#[derive(Clone, Default)]
struct Place {
    folder: String,
    /// The shell script that holds it.
    script: Option<String>,
    depth: usize,
}

impl Place {
    fn deeper(&self, folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            script: self.script.clone(),
            depth: self.depth + 1,
        }
    }
}

pub struct Tracer<'a> {
    work: &'a dyn Work,
    reach: Reach,
}

impl<'a> Tracer<'a> {
    pub fn trace(check: &str, work: &'a dyn Work) -> Reach {
        let mut tracer = Self {
            work,
            reach: Reach::default(),
        };
        tracer.follow_text(check, Place::default());
        tracer.reach
    }

    fn follow_text(&mut self, text: &str, mut place: Place) {
        if place.depth > DEEPEST_CALL {
            return;
        }
        self.reach.text.extend([text, "\n"]);
        let commands = commands_in(text);
        for (index, command) in commands.iter().enumerate() {
            let Some(invocation) = Invocation::of(&command.words) else {
                continue;
            };
            if invocation.typed == "cd" {
                let path = invocation.operands().next().unwrap_or_default();
                if !path.contains('$') {
                    place.folder = self.name_of(&place.folder, path);
                }
                continue;
            }
            let next = commands.get(index + 1).map(|next| next.words[0].as_str());
            let is_shown = match command.output {
                Output::Shown | Output::PutAway => true,
                Output::Piped => next.is_some_and(|next| SHOWING.contains(&next)),
                Output::Captured => false,
            };
            let name = invocation.name();
            let is_whole = command.output == Output::Shown || next == Some("tee");
            let may_run_tests = !CONVENTIONS.utilities.has(name) && !CONVENTIONS.idle.has(name);
            self.reach.hides_output |= may_run_tests && !is_whole;
            self.follow(&invocation, &place, is_shown && place.script.is_none());
        }
    }

    fn follow(&mut self, invocation: &Invocation, place: &Place, has_last_word: bool) {
        let name = invocation.name();
        let is_shell = CONVENTIONS.shells.has(name) || ["source", "."].contains(&name);
        for wrapper in &invocation.wrappers {
            if CONVENTIONS.is_runner_or_linter(wrapper) && wrapper != "python" {
                self.note_program(wrapper, place);
            }
        }
        if is_shell {
            let takes_text = |option: &str| option.starts_with('-') && option.ends_with('c');
            if let Some(text) = invocation.values_of(takes_text).first() {
                return self.follow_text(text, place.deeper(&place.folder));
            }
        } else if invocation.typed.contains('/')
            && !CONVENTIONS.is_runner_or_linter(name)
            && let Some(script) = self.find_file(invocation.typed, place)
        {
            let is_bare = invocation.operands().next().is_none();
            return self.follow_script(&script, place, has_last_word && is_bare, false);
        } else {
            self.follow_program(invocation, place);
        }
        if is_shell || CONVENTIONS.interpreters.has(name) {
            let options = invocation.values_of(|option| CONVENTIONS.file_options.has(option));
            let mut operands = invocation.operands().filter(|one| !options.contains(one));
            match operands.find_map(|path| self.find_file(path, place)) {
                Some(script) => {
                    let is_bare = operands.next().is_none();
                    self.follow_script(&script, place, has_last_word && is_bare, is_shell);
                }
                None if is_shell => {
                    self.note_program(invocation.operands().next().unwrap_or(name), place);
                }
                None => {}
            }
        }
    }

    fn follow_program(&mut self, invocation: &Invocation, place: &Place) {
        let name = invocation.name();
        let with_subcommand = format!("{name} {}", invocation.operands().next().unwrap_or(""));
        if CONVENTIONS.is_runner_or_linter(&with_subcommand) {
            self.note_program(&with_subcommand, place);
        } else {
            self.note_program(name, place);
        }
        if CONVENTIONS.is_runner_or_linter(name) {
            for path in invocation.values_of(|option| CONVENTIONS.file_options.has(option)) {
                let file = self.find_file(path, place);
                self.reach.option_files.extend(file);
            }
        }
        let folders = invocation.values_of(|option| FOLDER_OPTIONS.contains(&option));
        let folder = self.name_of(&place.folder, folders.first().unwrap_or(&""));
        if name == "make" {
            self.follow_make(invocation, &place.deeper(&folder));
        } else if PACKAGE_MANAGERS.contains(&name) {
            self.follow_package_manager(invocation, &place.deeper(&folder));
        } else if invocation
            .wrappers
            .iter()
            .any(|one| one.starts_with("python"))
            && !CONVENTIONS.is_runner_or_linter(name)
            && let Some(script) = self.find_file(&format!("{}.py", name.replace('.', "/")), place)
        {
            self.follow_script(&script, place, false, false);
        }
    }

    fn note_program(&mut self, program: &str, place: &Place) {
        self.reach.programs.insert(program.to_owned());
        if CONVENTIONS.is_runner_or_linter(program) && !CONVENTIONS.interpreters.has(program) {
            self.note_call_of_judge(place);
        }
    }

    fn note_call_of_judge(&mut self, place: &Place) {
        if let Some(caller) = &place.script {
            let call = self.reach.scripts.entry(caller.clone()).or_default();
            call.calls_judge = true;
        }
    }

    fn follow_script(&mut self, script: &str, place: &Place, has_last_word: bool, by_shell: bool) {
        if CONVENTIONS.is_named_to_judge(script) {
            self.note_call_of_judge(place);
        }
        let is_known = self.reach.scripts.contains_key(script);
        let call = self.reach.scripts.entry(script.to_owned()).or_default();
        call.has_last_word |= has_last_word;
        if is_known {
            return;
        }
        let text = self.work.before(script).unwrap_or_else(|| {
            self.reach.written_by_agent.insert(script.to_owned());
            self.work.after(script).unwrap_or_default()
        });
        let first_line = text.lines().next().unwrap_or_default();
        let names_shell = first_line.starts_with("#!") && CONVENTIONS.shells.has_one_in(first_line);
        if by_shell || names_shell || ending(script) == "sh" {
            let inside = Place {
                script: Some(script.to_owned()),
                ..place.deeper(&place.folder)
            };
            self.follow_text(&text, inside);
        } else {
            self.reach.programs.insert(script.to_owned());
            self.reach.hides_output |= !CONVENTIONS.common.tests.matches(script);
            self.reach.text.extend([&text, "\n"]);
        }
    }

    fn follow_package_manager(&mut self, invocation: &Invocation, place: &Place) {
        let inside = join(&place.folder, "package.json");
        let nearest = folders_above(&inside).find(|folder| self.has_manifest(folder));
        let mut folders = BTreeSet::from([nearest.unwrap_or(&place.folder)]);
        let mut options = invocation.arguments.iter();
        let is_for_workspaces = ["turbo", "lerna"].contains(&invocation.name())
            || options.any(|word| WORKSPACE_WORDS.iter().any(|one| word.starts_with(one)));
        if is_for_workspaces {
            // A package in which nothing has changed has nothing to put back.
            let work = self.work;
            let above = work.changed().iter().flat_map(|name| folders_above(name));
            folders.extend(above.collect::<BTreeSet<_>>());
            folders.retain(|folder| self.has_manifest(folder));
            self.note_program("workspaces", place);
        }
        let mut is_followed = false;
        for folder in folders {
            for word in invocation.operands() {
                let script = if word == "t" { "test" } else { word };
                is_followed |= self.follow_package_script(script, &place.deeper(folder));
            }
        }
        // As in `yarn mocha`.
        if !is_followed && let Some(program) = invocation.operands().next() {
            self.note_program(program, place);
        }
    }

    fn has_manifest(&self, folder: &str) -> bool {
        self.exists(&join(folder, "package.json"))
    }

    /// False if the package has no such script.
    fn follow_package_script(&mut self, script: &str, place: &Place) -> bool {
        let manifest = join(&place.folder, "package.json");
        let scripts_in = |text: Option<String>| {
            let text = text.unwrap_or_default();
            let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
            let scripts = package.get("scripts")?.as_object()?.clone();
            let own = scripts.get(script)?.as_str()?;
            (!own.contains(NO_TEST_YET)).then_some(scripts)
        };
        let original = scripts_in(self.work.before(&manifest));
        let is_original = original.is_some();
        let Some(scripts) = original.or_else(|| scripts_in(self.work.after(&manifest))) else {
            return false;
        };
        for name in [
            format!("pre{script}"),
            script.into(),
            format!("post{script}"),
        ] {
            if is_original {
                let known = self.reach.package_scripts.entry(manifest.clone());
                if !known.or_default().insert(name.clone()) {
                    continue;
                }
            } else if !scripts.contains_key(&name)
                || !self.reach.written_by_agent.insert(name.clone())
            {
                continue;
            }
            if let Some(text) = scripts.get(&name).and_then(Value::as_str) {
                self.follow_text(text, place.clone());
            }
        }
        true
    }

    fn follow_make(&mut self, invocation: &Invocation, place: &Place) {
        let named = invocation.values_of(|option| ["-f", "--file"].contains(&option));
        let candidates = named.iter().chain(&makefile::NAMES);
        let candidates: Vec<String> = candidates.map(|one| join(&place.folder, one)).collect();
        let original = candidates
            .iter()
            .find(|one| self.work.before(one).is_some());
        let Some(file) = original.or_else(|| candidates.iter().find(|one| self.exists(one))) else {
            return;
        };
        let (files, whole_text) = self.with_includes(file, place);
        let makefiles = [
            Makefile::parse(&whole_text),
            Makefile::parse(&self.work.after(file).unwrap_or_default()),
        ];
        let values = invocation.values_of(|option| ["-f", "-C", "-j"].contains(&option));
        let is_target = |word: &&str| !word.contains('=') && !values.contains(word);
        let mut targets: Vec<String> = invocation
            .operands()
            .filter(is_target)
            .map(str::to_owned)
            .collect();
        if targets.is_empty() {
            targets.extend(makefiles.iter().find_map(Makefile::default_target));
        }
        let asked = targets.clone();
        while let Some(target) = targets.pop() {
            let mut rules = makefiles[0].rules_for(&target);
            if rules.is_empty() && asked.contains(&target) {
                if !self.reach.written_by_agent.insert(target.clone()) {
                    continue;
                }
                rules = makefiles[1].rules_for(&target);
            } else {
                let mut is_new = false;
                for file in &files {
                    let making = self.reach.makefiles.entry(file.clone()).or_default();
                    making.whole_text.clone_from(&whole_text);
                    is_new |= !rules.is_empty() && making.targets.insert(target.clone());
                }
                if !is_new {
                    continue;
                }
            }
            for (prerequisites, recipe) in rules {
                targets.extend(prerequisites.split_whitespace().map(str::to_owned));
                // Each line has a shell of its own.
                for line in recipe.lines() {
                    self.follow_text(line, place.clone());
                }
            }
        }
    }

    /// A Makefile and the files that it included, with the original text of them all.
    fn with_includes(&self, makefile: &str, place: &Place) -> (Vec<String>, String) {
        let mut files = vec![makefile.to_owned()];
        let mut whole_text = String::new();
        let mut read = 0;
        while let Some(file) = files.get(read) {
            let text = self.work.before(file).unwrap_or_default();
            for path in Makefile::parse(&text).included() {
                let included = self.name_of(&place.folder, &path);
                if !files.contains(&included) {
                    files.push(included);
                }
            }
            whole_text.extend([&text, "\n"]);
            read += 1;
        }
        (files, whole_text)
    }

    /// A path may begin with a variable, which most often is the project or the script's own folder.
    fn find_file(&self, path: &str, place: &Place) -> Option<String> {
        let path = match path.rsplit_once('$') {
            Some((_, rest)) => rest.split_once('/')?.1,
            None => path,
        };
        let beside_script = folder_of(place.script.as_deref().unwrap_or_default());
        let folders = [&place.folder, beside_script, ""].into_iter();
        let mut names = folders.map(|folder| self.name_of(folder, path));
        names.find(|name| self.exists(name))
    }

    fn name_of(&self, folder: &str, path: &str) -> String {
        match path.strip_prefix(self.work.project()) {
            Some(inside) if inside.is_empty() || inside.starts_with('/') => {
                join("", inside.trim_start_matches('/'))
            }
            _ => join(folder, path),
        }
    }

    fn exists(&self, name: &str) -> bool {
        self.work.before(name).is_some() || self.work.after(name).is_some()
    }
}
