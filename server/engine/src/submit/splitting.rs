//! Makes a text with a list into a plan, or into a run for each item.

use std::path::Path;

use goalpost_agents::delivery::request_for_draft;
use goalpost_library::task_list::{self, at_line, checks_in, command_in};
use goalpost_model::{
    Locale, Problem,
    copy::{KeepAs, Workspace},
    limits::RequestedLimits,
    phrase,
    plan::{ListedTask, Split, TaskCounts, TaskList, depths},
    scope::{Access, Mark, ROOT},
    submission::Submission,
};
use goalpost_support::{Result, text};
use goalpost_workspace::find_repositories;

use super::{
    attempts::{contenders_of, with_attempts},
    issues,
    planner::{NewRun, Planner},
};
use crate::{
    checks::check,
    run::{Outline, PlanState, Reason, Record, Request, TaskState},
    store::attachments::Offered,
};

/// What planning tools keep beside the tasks.
const SPECS: [&str; 5] = [
    "spec.md",
    "plan.md",
    "requirements.md",
    "design.md",
    "proposal.md",
];
const TITLE_OF_DRAFT_CHARACTERS: usize = 100;

pub struct Splitter<'a>(pub &'a Planner);

impl Splitter<'_> {
    /// All that a submission starts.
    pub fn new_runs(&self, submission: &Submission) -> Result<Vec<NewRun>> {
        match submission.split {
            Some(Split::Runs) => self.backlog(submission, None),
            _ if submission.issues.len() > 1 => self.backlog(submission, None),
            _ => Ok(vec![self.one(submission)?]),
        }
    }

    /// A run, which may be a plan.
    pub fn one(&self, submission: &Submission) -> Result<NewRun> {
        match submission.split.unwrap_or_default() {
            Split::One => with_attempts(self.0, self.0.new_run(submission)?),
            Split::Plan => self.plan(submission),
            Split::Runs => {
                let message = phrase!("A run for each item is a backlog, and not one run.");
                let hint = phrase!("Use `goalpost backlog`, or POST /api/backlog.");
                Err(Problem::bad_input("request-invalid", message)
                    .hint(hint)
                    .at("split"))
            }
        }
    }

    /// Without `goals`, they are the items of the submission's own text. Each comes after those it needs.
    pub fn backlog(
        &self,
        submission: &Submission,
        goals: Option<&[String]>,
    ) -> Result<Vec<NewRun>> {
        let runs = self.items_as_runs(submission, goals)?.into_iter();
        runs.map(|run| with_attempts(self.0, run)).collect()
    }

    fn items_as_runs(
        &self,
        submission: &Submission,
        goals: Option<&[String]>,
    ) -> Result<Vec<NewRun>> {
        let submission = &Submission {
            split: None,
            ..submission.clone()
        };
        if !submission.issues.is_empty() {
            return issues::backlog(self.0, submission);
        }
        if let Some(goals) = goals {
            task_list::ensure_fitting_count(goals.len())?;
            let new_run = |goal: &String| {
                with_checks(
                    self.0.new_run(&self.0.with_goal(submission, goal)?)?,
                    &checks_in(goal),
                )
            };
            return goals.iter().map(new_run).collect();
        }
        let list = self.list_in(submission, Split::Runs)?;
        let goals = task_list::backlog_of(&list).goals;
        let mut runs: Vec<NewRun> = Vec::new();
        let order = chains_of(&list.tasks);
        for (task, predecessor) in &order {
            let (item, goal) = (&list.tasks[*task], &goals[*task]);
            let earlier = order
                .iter()
                .position(|(other, _)| Some(*other) == *predecessor);
            let new_run = self
                .for_item(submission, item, goal)
                .and_then(|own| self.0.new_run(&own));
            let checks = [&item.checks[..], &list.checks].concat();
            let mut run = new_run
                .and_then(|run| with_checks(run, &checks))
                .map_err(|problem| in_item(problem, item))?;
            if let Some(earlier) = earlier {
                run.record.subject.after = Some(runs[earlier].record.id.clone());
            }
            runs.push(run);
        }
        Ok(runs)
    }

    fn plan(&self, submission: &Submission) -> Result<NewRun> {
        let list = self.list_in(submission, Split::Plan)?;
        let mut plan = self.0.new_run(submission)?;
        let contenders = contenders_of(self.0, &plan)?;
        let named = check::accept_all(None, &list.checks)?;
        let checks = check::accept_all(None, &[&plan.record.terms.checks[..], &named].concat())?;

        let file = submission
            .plan_file
            .as_deref()
            .map(fs_err::canonicalize)
            .and_then(Result::ok);
        let title = list
            .title
            .clone()
            .or_else(|| file.as_deref().map(text::file_name));
        let Record { subject, terms, .. } = &mut plan.record;
        subject.title = text::printable(&title.unwrap_or_else(|| list.tasks[0].title.clone()));
        subject.has_listed_checks = true;
        if subject.workspace == Workspace::InPlace {
            // Only a whole that has succeeded goes into the user's files unseen.
            (subject.workspace, terms.keep) = (Workspace::Copy, Some(KeepAs::Files));
        }
        // A limit that the user has set is for the whole. The usual ones are for each task.
        let count = u32::try_from(list.tasks.len() * contenders.len()).unwrap_or(u32::MAX);
        let (usual, set) = (terms.limits, submission.limits);
        terms.limits.max_rounds = set
            .max_rounds
            .unwrap_or(usual.max_rounds.saturating_mul(count));
        terms.limits.timeout_seconds =
            (set.timeout_seconds).unwrap_or(usual.timeout_seconds.saturating_mul(count.into()));
        plan.request.allowance = terms.limits;
        plan.submitted.submission.limits = set;
        plan.record.set_checks(checks.clone());
        plan.record.plan = Some(PlanState {
            counts: TaskCounts {
                total: list.tasks.len(),
                ..TaskCounts::default()
            },
            checks,
            ..PlanState::default()
        });
        plan.papers = papers_of(&plan.request.goal, file.as_deref());
        plan.request.outline = Some(Outline {
            file,
            context: list.context.clone(),
            papers: Vec::new(),
        });

        for item in &list.tasks {
            let task = self.task(
                &plan.record,
                &plan.request,
                &plan.submitted.submission,
                item,
            );
            let mut task = task.map_err(|problem| in_item(problem, item))?;
            if let Some(state) = &mut task.record.task {
                state.contenders = contenders[1..].to_vec();
            }
            plan.children.push(task);
        }
        Ok(plan)
    }

    /// It has its plan's terms, agents and attachments.
    pub fn task(
        &self,
        plan: &Record,
        request: &Request,
        submitted: &Submission,
        item: &ListedTask,
    ) -> Result<NewRun> {
        let submission = Submission {
            agent: Some(plan.agents.current.clone()),
            model: plan.agents.model.clone(),
            effort: plan.agents.effort.clone(),
            attachments: Vec::new(),
            done_when: Some(String::new()),
            checks: Vec::new(),
            // The plan's have been found, and a task may remove the files.
            protect: Some(Vec::new()),
            limits: RequestedLimits {
                max_rounds: None,
                timeout_seconds: None,
                ..plan.terms.limits.into()
            },
            workspace: Some(Workspace::Copy),
            keep: None,
            split: None,
            plan_file: None,
            contenders: Vec::new(),
            attempts: None,
            ..self.for_item(submitted, item, &item.text)?
        };
        let mut task = self.0.new_run(&submission)?;
        let checks = check::accept_all(None, &item.checks)?;
        let guards = plan.plan.as_ref().map_or(&[][..], |plan| &plan.checks);
        task.record.set_guarded_checks(&checks, guards);
        task.record.terms.protect.clone_from(&plan.terms.protect);
        task.record.subject.title = text::printable(&item.title);
        task.record.task = Some(TaskState {
            after: item.after.clone(),
            checks,
            ..TaskState::new(plan.id.clone(), item.id.clone())
        });
        task.record.enter(Reason::AwaitsTasks.into());
        task.request.scope = request.scope.clone();
        task.request.attachments.clone_from(&request.attachments);
        Ok(task)
    }

    /// A run that only reads, and whose answer is a plan for the submission's goal.
    pub fn draft(&self, submission: &Submission) -> Result<NewRun> {
        let goal = self.0.written_goal(submission).unwrap_or_default();
        let usual = self.0.new_run(&Submission {
            split: None,
            ..submission.clone()
        })?;
        let repositories = find_repositories(&usual.request.scope.project)?
            .into_iter()
            .map(|found| found.path);
        let mut paths: Vec<String> = repositories.filter(|path| path != ROOT).collect();
        paths.push(ROOT.to_owned());

        let mut draft = self.0.new_run(&Submission {
            repositories: paths
                .into_iter()
                .map(|path| Mark {
                    path,
                    access: Access::Read,
                })
                .collect(),
            done_when: Some(String::new()),
            checks: Vec::new(),
            reviewer: Some(String::new()),
            minimize: None,
            maximize: None,
            target: None,
            workspace: Some(Workspace::Copy),
            keep: None,
            split: None,
            start_at: None,
            after: None,
            ..self.0.with_goal(
                submission,
                &request_for_draft(&goal, &usual.record.terms.checks),
            )?
        })?;
        let title: String = usual
            .record
            .subject
            .title
            .chars()
            .take(TITLE_OF_DRAFT_CHARACTERS)
            .collect();
        draft.record.subject.title =
            phrase!("Draft a plan: %{title}", title).text(locale_of(submission));
        draft.record.subject.drafts_plan = true;
        // With it the draft can be started as a plan, on the terms that the user has chosen.
        draft.submitted = usual.submitted;
        Ok(draft)
    }

    pub fn with_command(&self, item: ListedTask, submission: &Submission) -> Result<ListedTask> {
        let mut list = TaskList {
            tasks: vec![item],
            ..TaskList::default()
        };
        self.0.add_commands(
            &mut list,
            submission.agent.as_deref(),
            Some(&submission.project),
            Locale::default(),
        )?;
        Ok(list.tasks.remove(0))
    }

    fn list_in(&self, submission: &Submission, split: Split) -> Result<TaskList> {
        let list = self.0.list_in(&Submission {
            split: Some(split),
            ..submission.clone()
        })?;
        Ok(list.unwrap_or_default())
    }

    /// An item that starts with a preset's command is a run of that preset.
    fn for_item(
        &self,
        submission: &Submission,
        item: &ListedTask,
        goal: &str,
    ) -> Result<Submission> {
        let (Some(found), Some((word, _))) = (&item.command, command_in(&item.title)) else {
            return self.0.with_goal(submission, goal);
        };
        let mut own = Submission {
            preset: found.preset.clone(),
            commands: vec![found.command.id.clone()],
            ..submission.clone()
        };
        if found.preset != submission.preset {
            own.values.clear();
        }
        if found.text_field.is_none() {
            return Ok(own);
        }
        self.0
            .with_goal(&own, goal.replacen(&format!("/{word}"), "", 1).trim())
    }
}

fn locale_of(submission: &Submission) -> Locale {
    Locale::negotiate(submission.locale.as_deref().unwrap_or_default())
}

fn in_item(problem: Problem, item: &ListedTask) -> Problem {
    let is_its_own = item.command.is_some() || problem.code == "check-invalid";
    if is_its_own {
        at_line(problem, item.line)
    } else {
        problem
    }
}

/// An item's own checks come first, and the project's still hold.
fn with_checks(mut run: NewRun, own: &[String]) -> Result<NewRun> {
    if !own.is_empty() {
        let checks = check::accept_all(None, &[own, &run.record.terms.checks].concat())?;
        let stored = &mut run.submitted.submission;
        (stored.done_when, stored.checks) = (checks.first().cloned(), checks[1..].to_vec());
        run.record.set_checks(checks);
        run.record.subject.has_listed_checks = true;
    }
    Ok(run)
}

fn papers_of(plan: &str, file: Option<&Path>) -> Offered {
    let name = file.map_or("plan.md".to_owned(), text::file_name);
    let beside = SPECS
        .into_iter()
        .filter(|spec| *spec != name)
        .filter_map(|spec| {
            // A link could lead to anything of the user's.
            let path = file?.with_file_name(spec);
            let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
            Some((spec.to_owned(), is_file.then(|| text::read(&path).ok())??))
        });
    Offered::of_texts(
        [(name.clone(), plan.to_owned())]
            .into_iter()
            .chain(beside)
            .collect(),
    )
}

/// Each item with the one on whose result it starts, in an order in which they can be submitted. A run
/// starts on only one other, so where an item needs two, all that are linked to it go one after another.
fn chains_of(items: &[ListedTask]) -> Vec<(usize, Option<usize>)> {
    let place_of = |id: &String| items.iter().position(|item| item.id == *id);
    let mut groups: Vec<usize> = (0..items.len()).collect();
    for (task, item) in items.iter().enumerate() {
        for need in item.after.iter().filter_map(place_of) {
            let (joined, into) = (groups[task], groups[need]);
            groups
                .iter_mut()
                .filter(|group| **group == joined)
                .for_each(|group| *group = into);
        }
    }
    let needs: Vec<_> = items
        .iter()
        .map(|item| (item.id.as_str(), item.after.as_slice()))
        .collect();
    let depths = depths(&needs);
    let mut order: Vec<usize> = (0..items.len()).collect();
    let is_written_in_order =
        (0..items.len()).all(|task| items[task].after.iter().all(|id| place_of(id) < Some(task)));
    if !is_written_in_order {
        order.sort_by_key(|task| depths[*task]);
    }

    let chain = |(turn, &task): (usize, &usize)| {
        let is_linked = |other: &usize| groups[*other] == groups[task];
        if (0..items.len()).any(|other| is_linked(&other) && items[other].after.len() > 1) {
            return (task, order[..turn].iter().copied().rfind(is_linked));
        }
        (task, items[task].after.first().and_then(place_of))
    };
    order.iter().enumerate().map(chain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chains(text: &str) -> Vec<(usize, Option<usize>)> {
        chains_of(
            &task_list::read(text, Some(Split::Runs), Locale::default())
                .unwrap()
                .tasks,
        )
    }

    #[test]
    fn items_start_on_all_that_they_need() {
        let tree = "- T1 a\n- T2 b\n  After: T1\n- T3 c\n  After: T1\n- T4 d";
        assert_eq!(
            chains(tree),
            [(0, None), (1, Some(0)), (2, Some(0)), (3, None)]
        );
        let joined = "- T1 a\n  After: T2, T4\n- T2 b\n- T3 c\n- T4 d";
        assert_eq!(
            chains(joined),
            [(1, None), (2, None), (3, Some(1)), (0, Some(3))]
        );
    }
}
