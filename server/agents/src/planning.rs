//! What an agent is told about a plan: as one of its tasks, or to draft one.

use std::fmt::Write;

use crate::turn::paragraphs;

pub const RESOLVE_MARKERS: &str = "Some files still have conflict markers. Resolve each conflict so \
    that both intentions hold, and remove the markers.";

pub struct PlanBriefing<'a> {
    pub id: &'a str,
    pub tasks: Vec<PlanTask<'a>>,
    pub context: &'a str,
    pub papers: Vec<PlanPaper<'a>>,
    pub reports: Vec<TaskReport<'a>>,
    pub guards: &'a [String],
}

pub struct PlanTask<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub standing: &'a str,
}

pub struct PlanPaper<'a> {
    pub name: &'a str,
    pub path: String,
    /// None if the agent is to open it.
    pub text: Option<String>,
}

pub struct TaskReport<'a> {
    pub id: &'a str,
    pub text: String,
}

impl PlanBriefing<'_> {
    pub fn text(&self) -> String {
        let id = self.id;
        let opening = format!(
            "Your goal is task {id} of a plan. Do that task and no other: other agents do the rest, \
             some of them right now. Your files hold the work of the tasks that are done, uncommitted. \
             Do not tick anything in the plan's file. End with a short report for the later tasks."
        );
        let guards = match self.guards {
            [] => String::new(),
            guards => format!(
                "`{}` need not pass before the whole plan is done, but break no test that passes now. \
                 If your task is only to write tests, they may fail.",
                guards.join("`, `")
            ),
        };
        let mut tasks = String::new();
        for PlanTask {
            id,
            title,
            standing,
        } in &self.tasks
        {
            let _ = writeln!(tasks, "- {id} ({standing}): {title}");
        }
        let mut parts = vec![
            opening,
            guards,
            tagged("plan-tasks", &tasks),
            tagged("plan-notes", self.context),
        ];
        for PlanPaper { name, path, text } in &self.papers {
            parts.push(match text {
                Some(text) => format!("This is {name}:\n\n{}", tagged("document", text)),
                None => format!("You can read all of {name} at {path}"),
            });
        }
        for TaskReport { id, text } in &self.reports {
            parts.push(format!(
                "The agent of {id} reported:\n\n{}",
                tagged("report", text)
            ));
        }
        paragraphs(&parts.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

fn tagged(tag: &str, text: &str) -> String {
    match text.trim() {
        "" => String::new(),
        text => format!("<{tag}>\n{text}\n</{tag}>"),
    }
}

pub fn task_breaks_plan(command: &str, output: &str) -> String {
    format!(
        "Your work was merged with that of the plan's other tasks, and `{command}` fails on the result. \
         Mend that, and keep what your task and the others have achieved.\n\n{}",
        tagged("output", output)
    )
}

pub fn check_withdrawn(commands: &[String]) -> String {
    format!(
        "The user has withdrawn the check `{}`, which was outdated. \
         Take back what you did only for its sake, and finish your task.",
        commands.join("` and `")
    )
}

pub fn request_for_draft(goal: &str, checks: &[String]) -> String {
    let checks = match checks {
        [] => String::new(),
        checks => format!(
            "The finished whole must pass `{}`. No task needs to repeat that.\n",
            checks.join("`, `")
        ),
    };
    format!(
        "Draft a plan for the goal below. Study the project first, and change nothing.

{}

Each task goes to another agent, which sees only the plan and the project. Make each one worth a \
commit, and name the files that it touches. Tasks that do not need each other work side by side, so \
they should touch different files. Give each task a shell command that fails now and passes once it is \
done, where there is one. The command runs in the project's folder, with the project's own tools.
{checks}
Answer in exactly this form, in the goal's language:

<plan>
# A title

The goal, and what every task must know.

- [ ] T1 What to do
  Details.
  Done when: `a command`
  After: none
- [ ] T2 What to do next
  Done when: `a command`
  After: T1
</plan>",
        tagged("goal", goal)
    )
}
