//! Tasks in the terminal: before they start, and as they stand.

use goalpost_model::{
    plan::{HELD_BACK, Split, Stage, TaskList},
    run::Run,
};

use super::{
    summary::standing,
    terminal::{self, BOLD, DIM, PLAIN, WARNING, styled},
};

/// With every command that would be run, and all that no agent would get.
pub fn describe_list(list: &TaskList) -> String {
    let mut lines: Vec<String> = list.title.iter().map(|title| styled(BOLD, title)).collect();
    let width = list
        .tasks
        .iter()
        .map(|task| task.id.len())
        .max()
        .unwrap_or(0);
    let indent = " ".repeat(width + 4);
    for task in &list.tasks {
        lines.push(styled(
            PLAIN,
            &format!("  {:<width$}  {}", task.id, task.title),
        ));
        if list.split != Split::Plan {
            let details = task
                .text
                .lines()
                .skip(1)
                .filter(|line| task.checks.iter().all(|check| !line.contains(check)));
            lines.extend(details.map(|line| styled(DIM, &format!("{indent}{line}"))));
        }
        if !task.after.is_empty() {
            lines.push(styled(
                DIM,
                &format!("{indent}after {}", task.after.join(", ")),
            ));
        }
        if let Some(found) = &task.command {
            let skill = found
                .command
                .skill
                .as_ref()
                .filter(|_| found.has_skill == Some(false));
            let lack = skill
                .map(|skill| format!(", whose skill {skill} is not installed"))
                .unwrap_or_default();
            lines.push(styled(
                DIM,
                &format!("{indent}a command of {}{lack}", found.preset),
            ));
        }
        lines.extend(
            task.checks
                .iter()
                .map(|check| styled(PLAIN, &format!("{indent}$ {check}"))),
        );
    }
    if !list.checks.is_empty() {
        lines.push("For all of them:".to_owned());
        lines.extend(
            list.checks
                .iter()
                .map(|check| styled(PLAIN, &format!("  $ {check}"))),
        );
    }
    if !list.context.is_empty() {
        let count = list
            .context
            .lines()
            .filter(|line| !line.trim().is_empty())
            .count();
        lines.push(styled(
            DIM,
            &format!("Lines of other text that each agent gets: {count}"),
        ));
    }
    if list.ticked > 0 {
        lines.push(styled(
            DIM,
            &format!("Left out, since they are ticked: {}", list.ticked),
        ));
    }
    lines.extend(
        list.left_out
            .iter()
            .map(|what| styled(WARNING, &format!("Left out: {what}"))),
    );
    lines.join("\n")
}

/// No lines for a run that is no plan.
pub fn lines(plan: &Run) -> Vec<String> {
    if let Some(task) = &plan.task {
        return vec![format!("It is task {} of the plan {}.", task.id, task.plan)];
    }
    if plan.tasks.is_empty() {
        return Vec::new();
    }
    let row = |run: &Run| {
        let (id, stage) = run
            .task
            .as_ref()
            .map(|task| (task.id.clone(), task.stage))
            .unwrap_or_default();
        let status = match stage {
            Stage::Skipped => "skipped".to_owned(),
            Stage::Withheld => "withheld".to_owned(),
            _ if run.reason_code.as_deref() == Some(HELD_BACK) => HELD_BACK.to_owned(),
            _ => standing(run),
        };
        [id, run.id.clone(), status, run.title.clone()]
    };
    let mut lines = vec![terminal::table(
        ["TASK", "RUN", "STATUS", "TITLE"],
        plan.tasks.iter().map(row),
    )];
    if let Some(failed) = plan
        .tasks
        .iter()
        .find(|task| task.is_failed_task())
        .filter(|_| !plan.is_decided())
    {
        let id = &failed.id;
        lines.push(styled(
            DIM,
            &format!(
                "  goalpost runs continue {id} MESSAGE    or: runs edit, runs skip, runs accept"
            ),
        ));
    }
    lines
}
