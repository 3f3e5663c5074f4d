//! Makes a submission into a preview, or into the request of a run.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use goalpost_agents::{Agent, Roster, delivery::BOUNDARY_BRIEFING};
use goalpost_library::{
    Presets,
    command_search::command_of_task,
    gate,
    gate::{Probing, Question},
    package::Package,
    prompt::NamedFolder,
    task_list,
};
use goalpost_model::{
    Locale, Problem, ProblemKind,
    answers::Answers,
    copy::Workspace,
    folder::FolderKind,
    limits::Limits,
    phrase,
    plan::{Split, TaskList},
    prompt::Rendered,
    run::RunRequest,
    scope::Boundary,
    submission::{Submission, Value},
};
use goalpost_support::{Result, RunId, text};
use goalpost_workspace::{Changes, ensure_copyable};

use super::{criteria, prepared::Prepared, scope::scope_of, start_time, targets::TargetFinder};
use crate::{
    boundary::{Boundaries, required_by},
    checks::check,
    clock,
    project::projects::Projects,
    run::{AccessTerms, Agents, Record, Request, Subject, Terms, Wording},
    settings::{Settings, config::Config, host::backend_for, project_file},
    store::attachments::Offered,
    work::turns,
};

/// Stands in a preview until a project is chosen.
const NO_PROJECT_YET: &str = "<project>";

#[derive(Clone)]
pub struct Planner {
    presets: Arc<Presets>,
    pub(super) settings: Arc<Settings>,
    projects: Projects,
    boundaries: Boundaries,
    /// By its real path.
    goalposts_folder: PathBuf,
}

/// All that is stored of a new run.
pub(crate) struct NewRun {
    pub record: Record,
    pub request: Request,
    pub submitted: RunRequest,
    pub offered: Offered,
    /// Empty, unless it starts where another run did.
    pub changes: Changes,
    pub project_kind: FolderKind,
    pub config: Arc<Config>,
    /// A plan's tasks, or a set's attempts.
    pub children: Vec<NewRun>,
    pub papers: Offered,
}

impl Planner {
    pub(crate) fn new(
        presets: &Arc<Presets>,
        settings: &Arc<Settings>,
        projects: &Projects,
        boundaries: &Boundaries,
        goalposts_folder: &Path,
    ) -> Self {
        Self {
            presets: Arc::clone(presets),
            settings: Arc::clone(settings),
            projects: projects.clone(),
            boundaries: boundaries.clone(),
            goalposts_folder: goalposts_folder.to_owned(),
        }
    }

    /// Needs no agent or skill. An unknown agent's name is taken for a family, and a `draft` may
    /// lack required answers.
    pub fn render(&self, submission: &Submission, draft: bool) -> Result<Rendered> {
        let submission = &super::issues::in_text(self, submission)?;
        let prepared = self.prepare(submission, draft)?;
        let Some(name) = submission.agent.as_deref().filter(|name| !name.is_empty()) else {
            return Ok(prepared.render(None)?.0);
        };
        let agent = match self.settings.roster()?.agent(name) {
            Err(problem) if problem.code == "agent-unknown" => {
                return Ok(prepared.render(Some(name))?.0);
            }
            found => found?,
        };
        let (mut rendered, steps) = prepared.render_for(&agent, &self.settings.environment)?;
        let mut wording = Some(Wording::of(&rendered));
        for step in steps {
            let wording = wording.take();
            let mut turn = turns::beginning(&step, wording.as_ref(), agent.protocol, true);
            if wording.is_some() && submission.boundary != Some(Boundary::Advisory) {
                turn = turn.with_message(BOUNDARY_BRIEFING);
            }
            let system = wording.unwrap_or_default().system;
            rendered
                .delivery
                .push(turn.describe(agent.protocol, step.command, &system));
        }
        Ok(rendered)
    }

    /// An agent that is installed, and meets what the run's preset requires.
    pub(super) fn agent_to_take_over(&self, record: &Record, name: &str) -> Result<Agent> {
        let roster = self.settings.roster()?;
        let agent = roster.agent(name)?;
        roster.installed_program(&agent)?;
        // Without the preset, the request still has the text of its skills.
        if agent.name != record.agents.current
            && let Ok(package) = self.presets.package(&record.subject.preset)
        {
            self.boundaries.pass_gate(
                &package,
                &roster,
                &agent,
                Path::new(&record.subject.project),
            )?;
        }
        Ok(agent)
    }

    /// The submission with this answer to its preset's main text field.
    pub(super) fn with_goal(&self, submission: &Submission, goal: &str) -> Result<Submission> {
        let form = self
            .package_of(submission)?
            .form(submission.locale.as_deref().unwrap_or_default());
        let Some(field) = form.main_text_field() else {
            let message = phrase!("This preset has no text field that could take a goal.");
            return Err(Problem::bad_input("invalid-answers", message).at("preset"));
        };
        let mut filled = submission.clone();
        filled
            .values
            .insert(field.name.clone(), Value::Text(goal.to_owned()));
        Ok(filled)
    }

    /// The answer to the preset's main text field.
    pub(super) fn goal_of(&self, submission: &Submission) -> Result<String> {
        let Prepared { answers, form, .. } = self.prepare(submission, false)?;
        Ok(answers.main_text(&form).unwrap_or_default())
    }

    /// The same, of a submission that may no longer be fit to start.
    pub(crate) fn written_goal(&self, submission: &Submission) -> Option<String> {
        let form = self
            .package_of(submission)
            .ok()?
            .form(submission.locale.as_deref().unwrap_or_default());
        Answers::read(&form, submission).main_text(&form)
    }

    pub(crate) fn preset_of(&self, submission: &Submission) -> Result<String> {
        Ok(self.package_of(submission)?.id.clone())
    }

    /// The tasks in a submission's text, if it is to be split.
    pub fn list_in(&self, submission: &Submission) -> Result<Option<TaskList>> {
        let Some(split) = submission.split.filter(|split| *split != Split::One) else {
            return Ok(None);
        };
        let locale = Locale::negotiate(submission.locale.as_deref().unwrap_or_default());
        // The limit of an answer is for each goal of a backlog, and not for its list.
        let form = self.package_of(submission)?.form("");
        let text = match form
            .main_text_field()
            .and_then(|field| submission.values.get(&field.name))
        {
            Some(Value::Text(text)) if !text.trim().is_empty() => text.clone(),
            _ => self.goal_of(submission)?,
        };
        let mut list = task_list::read(&text, Some(split), locale)?;
        self.add_commands(
            &mut list,
            submission.agent.as_deref(),
            Some(&submission.project),
            locale,
        )?;
        Ok(Some(list))
    }

    /// Finds the commands that the tasks' titles start with.
    pub fn add_commands(
        &self,
        list: &mut TaskList,
        agent: Option<&str>,
        project: Option<&str>,
        locale: Locale,
    ) -> Result<()> {
        let roster = self.settings.roster()?;
        let question = Question {
            agent,
            project,
            probing: Probing::DiskOnly,
        };
        for task in &mut list.tasks {
            task.command = command_of_task(&self.presets, &roster, &task.title, &question, locale);
        }
        Ok(())
    }

    /// One run, whatever its text holds.
    pub(crate) fn new_run(&self, submission: &Submission) -> Result<NewRun> {
        match submission.issues.as_slice() {
            [] => self.new_run_of_text(submission),
            _ => super::issues::new_run(self, submission),
        }
    }

    /// It passes over the submission's issues.
    pub(super) fn new_run_of_text(&self, submission: &Submission) -> Result<NewRun> {
        let prepared = self.prepare(submission, false)?;
        let Prepared {
            package,
            form,
            answers,
            targets,
            ..
        } = &prepared;
        self.presets.ensure_on(package)?;
        let defaults = project_file::read(&targets.project.path)?;
        let config = Arc::new(self.settings.read()?);
        let roster = config.roster(&self.settings.environment);
        criteria::ensure_default_agents_exist(submission, &defaults, &roster)?;
        let submission = &criteria::with_defaults(submission, &defaults);
        let checks = check::accept_all(submission.done_when.as_deref(), &submission.checks)?;
        let agent = installed_agent(&prepared, &roster, submission.agent.as_deref())?;
        ensure_usable(&targets.project)?;
        self.boundaries
            .pass_gate(package, &roster, &agent, &targets.project.path)?;

        let (rendered, steps) = prepared.render_for(&agent, roster.environment())?;
        let limits = Limits::default().with(submission.limits);
        let scope = scope_of(targets)?;
        ensure_copyable(
            &scope,
            &self.settings.environment.home,
            &self.goalposts_folder,
        )?;
        let request = Request {
            scope,
            setup: defaults.setup,
            required: required_by(package),
            goal: answers.main_text(form).unwrap_or_default(),
            attachments: Vec::new(),
            wording: Wording::of(&rendered),
            other_wordings: prepared.other_wordings(&rendered),
            steps,
            allowance: limits,
            briefing: String::new(),
            outline: None,
        };
        let title = answers
            .title(form)
            .unwrap_or_else(|| package.name(&rendered.locale));
        let subject = Subject {
            title: text::printable(&title),
            preset: package.id.clone(),
            project: text::path_text(&request.scope.project),
            workspace: workspace_of(submission),
            after: predecessor_of(submission),
            ..Subject::default()
        };
        let agents = Agents {
            current: agent.name.clone(),
            model: agent.accept_model(submission.model.as_deref())?,
            effort: agent.accept_effort(submission.effort.as_deref())?,
            all: Vec::new(),
            fallbacks: usable_fallbacks(&prepared, submission, &roster, &agent, &self.boundaries)?,
        };
        let terms = terms_of(submission, &request, &roster)?;
        let mut record = Record {
            subject,
            terms,
            agents,
            ..Record::new(RunId::random())
        };
        record.set_checks(checks);
        record.outcome.metric = criteria::metric_of(submission)?;
        let submitted = RunRequest {
            goal: answers.main_text(form),
            attachments: Vec::new(),
            submission: as_stored(submission, &record, &defaults.protect),
        };
        let project_kind = match &targets.output_vault {
            Some(vault) if vault.path == request.scope.project => FolderKind::Vault,
            _ => FolderKind::Project,
        };
        Ok(NewRun {
            record,
            request,
            submitted,
            offered: Offered::read(&submission.attachments, &agent, roster.environment())?,
            changes: Changes::default(),
            project_kind,
            config,
            children: Vec::new(),
            papers: Offered::default(),
        })
    }

    fn package_of(&self, submission: &Submission) -> Result<Arc<Package>> {
        let project = self.settings.environment.expand_home(&submission.project);
        let package = self
            .presets
            .package(&self.presets.id_in(&project, &submission.preset)?)?;
        package.ensure_valid()?;
        Ok(package)
    }

    fn prepare(&self, submission: &Submission, draft: bool) -> Result<Prepared> {
        let package = self.package_of(submission)?;
        let locale = submission.locale.clone().unwrap_or_default();
        let form = package.form(&locale);
        let mut answers = Answers::read(&form, submission);
        if draft {
            answers.missing.clear();
        }
        if let Some(problem) = answers.problem() {
            return Err(problem);
        }
        let finder = TargetFinder {
            remembered: self.projects.remembered()?,
            environment: &self.settings.environment,
        };
        let mut targets = finder.find(&package, &form, &answers, submission)?;
        if draft && !targets.project.path.is_absolute() {
            targets.project = NamedFolder {
                name: NO_PROJECT_YET.into(),
                path: NO_PROJECT_YET.into(),
            };
        }
        Ok(Prepared {
            package,
            form,
            answers,
            targets,
            locale,
        })
    }
}

/// They have no checks yet.
fn terms_of(submission: &Submission, request: &Request, roster: &Roster) -> Result<Terms> {
    let proof = submission.proof.unwrap_or_default();
    let allows_old_failures = submission.allow_old_failures == Some(true);
    let mut terms = Terms {
        checks: Vec::new(),
        guards: Vec::new(),
        keep: submission.keep,
        pushes_answer: false,
        proof,
        allows_old_failures: criteria::allows_old_failures(allows_old_failures, proof)?,
        protect: criteria::protected_globs(submission, &request.scope)?,
        reviewer: criteria::installed_reviewer(submission, roster)?,
        limits: request.allowance,
        boundary: Boundary::Advisory,
        access: access_of(submission, &request.scope.project)?,
        start_at: match &submission.start_at {
            Some(time) => start_time::read(time, &clock::local(clock::now()))?,
            None => None,
        },
    };
    terms.set_backend(backend_for(submission.boundary)?);
    Ok(terms)
}

/// What asks for the same run again.
fn as_stored(submission: &Submission, record: &Record, usual_protect: &[String]) -> Submission {
    let Terms {
        checks, protect, ..
    } = &record.terms;
    Submission {
        preset: record.subject.preset.clone(),
        agent: Some(record.agents.current.clone()),
        project: record.subject.project.clone(),
        done_when: checks.first().or(submission.done_when.as_ref()).cloned(),
        checks: checks.iter().skip(1).cloned().collect(),
        // Neither holds when the run is asked for again.
        start_at: None,
        after: None,
        protect: (!protect.is_empty() || !usual_protect.is_empty()).then(|| protect.clone()),
        ..submission.clone()
    }
}

fn installed_agent(prepared: &Prepared, roster: &Roster, name: Option<&str>) -> Result<Agent> {
    let Some(agent) = gate::choose_agent(&prepared.package, roster, name)? else {
        let message = phrase!("No agent that this preset can use is installed.");
        return Err(
            Problem::new(ProblemKind::RequirementUnmet, "agent-missing", message)
                .hint(phrase!(
                    "`goalpost doctor` and the Agents page say how to install one."
                ))
                .at("agent"),
        );
    };
    roster.installed_program(&agent)?;
    Ok(agent)
}

/// Each must be able to do all that the first agent can, or the night would find it out.
fn usable_fallbacks(
    prepared: &Prepared,
    submission: &Submission,
    roster: &Roster,
    first: &Agent,
    boundaries: &Boundaries,
) -> Result<Vec<String>> {
    let ensure_fit = |name: &str| {
        let agent = roster.agent(name)?;
        roster.installed_program(&agent)?;
        boundaries.pass_gate(
            &prepared.package,
            roster,
            &agent,
            &prepared.targets.project.path,
        )?;
        Offered::read(&submission.attachments, &agent, roster.environment()).map(drop)
    };
    let mut names = Vec::new();
    for name in submission.fallbacks.iter().flatten() {
        if name.is_empty() || *name == first.name || names.contains(name) {
            continue;
        }
        ensure_fit(name).map_err(|mut problem| {
            problem.message = phrase!("The fallback “%{name}” cannot take over: %{why}", name)
                .with("why", problem.message);
            problem.fields.clear();
            problem.at("fallbacks")
        })?;
        names.push(name.clone());
    }
    Ok(names)
}

fn access_of(submission: &Submission, project: &Path) -> Result<AccessTerms> {
    let read = |what: &String| {
        what.parse().map_err(|expected: &str| {
            let message = phrase!("“%{what}” cannot be allowed: %{expected}.", what, expected);
            Problem::bad_input("allowance-invalid", message).at("reach")
        })
    };
    Ok(AccessTerms {
        reach: submission.reach.iter().map(read).collect::<Result<_>>()?,
        services: project_file::read_needs(project)?.services,
        ..AccessTerms::default()
    })
}

fn workspace_of(submission: &Submission) -> Workspace {
    match submission.workspace {
        // Keeping takes the place of the merge at the end.
        _ if submission.keep.is_some() => Workspace::Copy,
        Some(workspace) => workspace,
        None if predecessor_of(submission).is_some() => Workspace::Copy,
        None => Workspace::InPlace,
    }
}

fn predecessor_of(submission: &Submission) -> Option<RunId> {
    let id = submission.after.as_deref()?.trim();
    (!id.is_empty()).then(|| RunId::from(id))
}

fn ensure_usable(project: &NamedFolder) -> Result<()> {
    if !project.path.is_absolute() {
        let message = phrase!("An answer to “%{label}” is required.", label = "project");
        return Err(Problem::bad_input("invalid-answers", message).at("project"));
    }
    if project.path.parent().is_none() {
        let message = phrase!("Choose a folder below the root.");
        return Err(Problem::bad_input("folder-missing", message)
            .hint(phrase!("Give the full path of an existing folder.")));
    }
    Ok(())
}
