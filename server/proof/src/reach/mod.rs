//! All that a check calls, followed through package scripts, Makefiles and shell scripts as they
//! were before the agent's work. One that did not exist then is followed as the agent wrote it.

mod invocation;
pub mod makefile;
mod shell;
mod tracer;

use std::collections::{BTreeMap, BTreeSet};

use self::{invocation::Invocation, tracer::Tracer};
use crate::{
    conventions::{CONVENTIONS, Ecosystem},
    work::Work,
};

#[derive(Debug, Default)]
pub struct Reach {
    /// By their plain names. A linter that is a subcommand has both words, as in `cargo clippy`.
    pub(crate) programs: BTreeSet<String>,
    /// The project's files that are run.
    pub(crate) scripts: BTreeMap<String, Call>,
    /// The files that an option gives to a runner or a linter.
    pub(crate) option_files: BTreeSet<String>,
    /// The names of the scripts that are run, for each `package.json`.
    pub(crate) package_scripts: BTreeMap<String, BTreeSet<String>>,
    /// Each Makefile, and each file that one includes.
    pub(crate) makefiles: BTreeMap<String, Making>,
    /// The scripts and targets that the agent has written, since they did not exist.
    pub(crate) written_by_agent: BTreeSet<String>,
    /// Whether a part of what a runner prints may never be seen.
    pub(crate) hides_output: bool,
    /// Every command line, and the text of every script.
    pub(crate) text: String,
}

/// What a check asks of a Makefile.
#[derive(Debug, Default)]
pub struct Making {
    pub targets: BTreeSet<String>,
    /// The original text of the Makefile and of all that it includes.
    pub whole_text: String,
}

/// How a script is called.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    /// Whether nothing but its exit code counts, and no other script stands above it.
    pub has_last_word: bool,
    /// Whether it calls a runner, a linter or a script that is there to judge.
    pub calls_judge: bool,
}

impl Reach {
    pub fn of(check: &str, work: &dyn Work) -> Self {
        Tracer::trace(check, work)
    }

    pub fn calls(&self, program: &str) -> bool {
        self.programs.contains(program)
    }

    /// Whether nothing about a script says that it judges.
    pub(crate) fn only_builds(&self, script: &str) -> bool {
        let calls_judge = self
            .scripts
            .get(script)
            .is_some_and(|call| call.calls_judge);
        !calls_judge && !CONVENTIONS.is_named_to_judge(script)
    }

    /// Whether it runs something of which the conventions say nothing, and which may start anything.
    fn is_opaque(&self) -> bool {
        self.programs.iter().any(|program| {
            !CONVENTIONS.is_runner_or_linter(program)
                && !CONVENTIONS.utilities.has(program)
                && !CONVENTIONS.idle.has(program)
                && !tracer::is_followed(program)
        })
    }

    /// The ecosystems whose tests it may run.
    pub(crate) fn testing(&self) -> Vec<&'static Ecosystem> {
        let is_opaque = self.is_opaque();
        with_common(|tools| is_opaque || self.programs.iter().any(|one| tools.runners.has(one)))
    }

    pub(crate) fn linting(&self) -> Vec<&'static Ecosystem> {
        with_common(|tools| self.programs.iter().any(|one| tools.linters.has(one)))
    }

    /// Whether it does nothing that could fail.
    pub(crate) fn is_idle(&self) -> bool {
        let mut programs = self.programs.iter();
        programs.all(|program| CONVENTIONS.idle.has(program) || tracer::is_followed(program))
    }
}

fn with_common(is_used: impl Fn(&Ecosystem) -> bool) -> Vec<&'static Ecosystem> {
    let all = CONVENTIONS.ecosystems.iter();
    let mut used: Vec<&Ecosystem> = all.filter(|tools| is_used(tools)).collect();
    if !used.is_empty() || is_used(&CONVENTIONS.common) {
        used.push(&CONVENTIONS.common);
    }
    used
}

/// The programs that a command line itself starts, as they are typed.
pub fn programs_in(check: &str) -> Vec<String> {
    let mut programs = Vec::new();
    for command in shell::commands_in(check) {
        if let Some(invocation) = Invocation::of(&command.words) {
            programs.extend(invocation.wrappers);
            programs.push(invocation.typed.to_owned());
        }
    }
    programs
}
