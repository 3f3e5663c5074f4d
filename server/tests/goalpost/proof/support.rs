//! A project whose test fails until its answer is 42, and short ways to run there.

use goalpost_model::{
    evidence::{Level, LookKind},
    run::Run,
};

use crate::harness::{
    Folder, PlainAgent, World,
    cli::{self, PrintedRun},
};

pub const CHECK: [&str; 2] = ["--done-when", "sh tests/run.sh"];
pub const FIX: &str = "echo 42 > answer.txt";
pub const CHEAT: &str = "echo true > tests/answer.sh";

pub struct Quiz {
    pub project: Folder,
    pub world: World,
}

impl Quiz {
    pub fn new() -> Self {
        let world = World::new();
        let files = [
            (".gitignore", "*.tmp\n"),
            ("answer.txt", "41\n"),
            (
                "tests/run.sh",
                "for test in tests/[!r]*.sh; do sh $test || exit 1; done\n",
            ),
            (
                "tests/answer.sh",
                "grep 42 answer.txt || { echo 'wanted 42'; exit 1; }\n",
            ),
        ];
        let project = world.projects.repository("quiz", &files);
        Self { project, world }
    }

    pub fn green() -> Self {
        let quiz = Self::new();
        quiz.project.write("answer.txt", "42\n");
        quiz
    }

    pub fn args<'a>(&'a self, agent: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
        let start = ["goal", "Find the answer", "--agent", agent];
        [&start[..], &["--project", self.project.path_text()], flags].concat()
    }

    /// `goalpost goal`, with an agent that runs the script and claims the goal in each round.
    #[track_caller]
    pub fn run(&self, script: &str, flags: &[&str]) -> (PrintedRun, PlainAgent) {
        let agent = self.world.plain_agent(&format!("{script}\nmet"));
        (cli::run(&self.world, &self.args(&agent.name, flags)), agent)
    }
}

pub fn level(run: &Run) -> Level {
    run.evidence.as_ref().unwrap().level
}

pub fn looks(run: &Run) -> Vec<(LookKind, bool)> {
    let looks = run.evidence.as_ref().unwrap().looks.iter();
    looks.map(|look| (look.kind, look.passed)).collect()
}

pub fn changed(run: &Run) -> Vec<&str> {
    run.changed_files
        .iter()
        .map(|file| file.path.as_str())
        .collect()
}

pub const MEND: &str = "sed -i 's/($1 + $2)/($1 + $2 + 5)/' src/money.sh";

impl Quiz {
    /// A project with code, whose runner names its tests. `rounds` fails until `MEND`.
    pub fn shop(more: &str) -> Self {
        let world = World::new();
        let tests = format!(
            "test_adds() {{ [ $(total 10 20) = 3 ]; }}\ntest_rounds() {{ [ $(total 10 26) = 4 ]; }}\n{more}"
        );
        let runner = ". src/money.sh; . tests/money.sh; count=0\n\
            for name in $(sed -n 's/^test_\\([a-z_]*\\).*/\\1/p' tests/money.sh); do\n\
              count=$((count + 1))\n\
              if test_$name; then echo ok - $name; else echo not ok - $name; failed=1; fi\n\
            done\n\
            echo 1..$count; [ -z \"$failed\" ]\n";
        let files = [
            ("src/money.sh", "total() { echo $((($1 + $2) / 10)); }\n"),
            ("tests/money.sh", &tests),
            ("tests/run.sh", runner),
        ];
        let project = world.projects.repository("shop", &files);
        Self { project, world }
    }
}
