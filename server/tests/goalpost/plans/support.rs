//! A project whose runner names its tests, and an agent that has a script for each task.

use goalpost_model::{plan::Stage, run::Run};

use crate::harness::{Folder, Outcome, PlainAgent, World, cli};

pub const CHECK: [&str; 2] = ["--done-when", "sh tests/run.sh"];

const RUNNER: &str = r#"for file in src/*.sh tests/*_test.sh; do . ./$file; done; count=0
for name in $(sed -n 's/^test_\([a-zA-Z_0-9]*\).*/\1/p' tests/*_test.sh); do
  count=$((count + 1))
  if test_$name 2> /dev/null; then echo ok - $name; else echo not ok - $name; failed=1; fi
done
echo 1..$count; [ -z "$failed" ]
"#;

/// `code NAME BODY` writes a function, `spec NAME CONDITION` a test, and `feature NAME` one of each.
/// `told WORDS` asks whether the prompt has them. `meet A B` returns once both tasks are at work.
const TOOLS: &str = r#"task=$(sed -n 's/.*Your goal is task \([^ ]*\) of.*/\1/p' "$prompt" | head -1)
code() { echo "$1() { $2; }" > src/$1.sh; }
spec() { echo "test_$1() { $2; }" > tests/$1_test.sh; }
feature() { code $1 "echo $1"; spec $1 "[ \"\$($1)\" = $1 ]"; }
told() { grep -q "$1" "$prompt"; }
meet() { touch "$state/$task"; for other; do until [ -e "$state/$other" ]; do sleep 0.02; done; done; }
block() { echo "GOAL_STATUS: blocked"; exit; }
"#;

pub struct Site {
    pub project: Folder,
    pub world: World,
}

impl Site {
    /// The plan is committed as `specs/tasks.md`.
    pub fn new(plan: &str) -> Self {
        let world = World::new();
        let files = [
            (".gitignore", "node_modules/\n"),
            ("package.json", "{}\n"),
            ("specs/tasks.md", plan),
            ("src/price.sh", "price() { echo 10; }\n"),
            (
                "tests/price_test.sh",
                "test_price() { [ $(price) -gt 0 ]; }\n",
            ),
            ("tests/run.sh", RUNNER),
        ];
        Self {
            project: world.projects.repository("site", &files),
            world,
        }
    }

    /// One for a run that is no plan.
    pub fn worker(&self, script: &str) -> PlainAgent {
        self.agent(&format!("*) {script};;"))
    }

    /// A run in a copy, with the project's tests as its check.
    #[track_caller]
    pub fn goal(&self, agents: &[&PlainAgent], flags: &[&str]) -> Outcome {
        let mut args = vec!["goal", "Lower the price"];
        args.extend(
            agents
                .iter()
                .flat_map(|agent| ["--agent", agent.name.as_str()]),
        );
        self.exec(&[&args[..], &CHECK, flags].concat())
    }

    /// `cases` are those of a `case` on the task's id.
    pub fn agent(&self, cases: &str) -> PlainAgent {
        self.world.plain_agent(&format!(
            "{TOOLS}case $task in\n{cases}\nesac\necho \"Report of $task.\"; met"
        ))
    }

    #[track_caller]
    pub fn exec(&self, args: &[&str]) -> Outcome {
        cli::exec_json(
            &self.world,
            &[args, &["--project", self.project.path_text()]].concat(),
        )
    }

    #[track_caller]
    pub fn start(&self, agent: &str, flags: &[&str]) -> Outcome {
        let file = self.project.at("specs/tasks.md");
        self.exec(&[&["plan", file.to_str().unwrap(), "--agent", agent], flags].concat())
    }

    /// The plan's run, with the project's tests as its check.
    #[track_caller]
    pub fn run(&self, agent: &PlainAgent, flags: &[&str]) -> Run {
        self.start(&agent.name, &[&CHECK, flags].concat()).json()
    }

    #[track_caller]
    pub fn act(&self, args: &[&str]) -> Run {
        self.exec(&[&["runs"], args].concat()).json()
    }

    /// The oldest first, without the project's own first commit.
    pub fn subjects(&self, branch: &str) -> Vec<String> {
        let log = self
            .project
            .git(&["log", "--reverse", "--format=%s", branch]);
        log.lines().skip(1).map(str::to_owned).collect()
    }
}

#[track_caller]
pub fn task<'a>(plan: &'a Run, id: &str) -> &'a Run {
    let mut tasks = plan.tasks.iter();
    tasks
        .find(|run| run.task.as_ref().unwrap().id == id)
        .unwrap()
}

/// For each task its stage, or its reason code while that is open.
pub fn standings(plan: &Run) -> Vec<String> {
    let standing = |run: &Run| match run.task.as_ref().unwrap().stage {
        Stage::Open => run.reason_code.clone().unwrap_or_default(),
        stage => format!("{stage:?}").to_lowercase(),
    };
    plan.tasks.iter().map(standing).collect()
}

pub fn prompts_of(agent: &PlainAgent, id: &str) -> Vec<String> {
    let mut prompts = agent.prompts();
    prompts.retain(|prompt| prompt.contains(&format!("Your goal is task {id} of")));
    prompts
}

#[track_caller]
pub fn assert_proven(plan: &Run) {
    assert!(
        plan.is_proven(),
        "{:?} {:?} {:?}\n{:#?}",
        plan.reason,
        plan.warnings,
        standings(plan),
        plan.evidence
    );
}
