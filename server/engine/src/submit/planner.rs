//! Makes a submission into a preview, or into the plan of a run.

use std::sync::Arc;

use goalpost_agents::{Agent, Roster};
use goalpost_library::{Presets, gate, prompt::NamedFolder};
use goalpost_model::{
    Problem, ProblemKind, answers::Answers, copy::Workspace, folder::FolderKind, limits::Limits,
    phrase, prompt::Rendered, run::RunRequest, submission::Submission,
};
use goalpost_support::{Result, RunId, text};

use goalpost_workspace::{Changes, Scope, ensure_copyable};

use super::{criteria, prepared::Prepared, scope::scope_of, targets::TargetFinder};
use crate::{
    attachments::Offered,
    check,
    config::Config,
    host::best_boundary,
    project_file,
    projects::Projects,
    run::{Plan, Record, Wording},
    settings::Settings,
    turns,
};

/// Stands in a preview until a project is chosen.
const NO_PROJECT_YET: &str = "<project>";

#[derive(Clone)]
pub struct Planner {
    presets: Arc<Presets>,
    settings: Arc<Settings>,
    projects: Projects,
}

/// All that is stored of a new run.
pub(super) struct NewRun {
    pub record: Record,
    pub plan: Plan,
    pub request: RunRequest,
    pub offered: Offered,
    /// Empty, unless it starts where another run did.
    pub changes: Changes,
    pub project_kind: FolderKind,
    pub config: Arc<Config>,
}

impl Planner {
    pub(crate) fn new(
        presets: &Arc<Presets>,
        settings: &Arc<Settings>,
        projects: &Projects,
    ) -> Self {
        Self {
            presets: Arc::clone(presets),
            settings: Arc::clone(settings),
            projects: projects.clone(),
        }
    }

    /// Needs no agent or skill. An unknown agent's name is taken for a family, and a `draft` may
    /// lack required answers.
    pub fn render(&self, submission: &Submission, draft: bool) -> Result<Rendered> {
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
            let turn = turns::beginning(&step, wording.as_ref(), agent.protocol, true);
            let system = wording.unwrap_or_default().system;
            rendered
                .delivery
                .push(turn.describe(agent.protocol, step.command, &system));
        }
        Ok(rendered)
    }

    pub(super) fn plan(&self, submission: &Submission) -> Result<NewRun> {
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
        gate::pass(package, &roster, &agent, &targets.project.path)?;

        let (rendered, steps) = prepared.render_for(&agent, roster.environment())?;
        let limits = Limits::default().with(submission.limits);
        let scope = scope_of(targets)?;
        let workspace = self.workspace_for(submission, &scope)?;
        let home = &self.settings.environment.home;
        let proof = criteria::proof_for(submission, || match workspace {
            Workspace::Copy => Ok(()),
            Workspace::InPlace => ensure_copyable(&scope, home),
        })?;
        let protect = criteria::protected_globs(submission, &scope)?;
        let plan = Plan {
            scope,
            setup: defaults.setup,
            goal: answers.main_text(form).unwrap_or_default(),
            attachments: Vec::new(),
            wording: Wording::of(&rendered),
            other_wordings: prepared.other_wordings(&rendered),
            steps,
            allowance: limits,
        };
        let title = answers
            .title(form)
            .unwrap_or_else(|| package.name(&rendered.locale));
        let mut record = Record {
            title: text::printable(&title),
            preset: package.id.clone(),
            agent: agent.name.clone(),
            model: agent.accept_model(submission.model.as_deref())?,
            effort: agent.accept_effort(submission.effort.as_deref())?,
            project: text::path_text(&plan.scope.project),
            boundary: best_boundary(),
            limits,
            workspace,
            proof,
            protect,
            reviewer: criteria::installed_reviewer(submission, &roster)?,
            ..Record::new(RunId::random())
        };
        record.set_checks(checks);
        let request = RunRequest {
            goal: answers.main_text(form),
            attachments: Vec::new(),
            submission: Submission {
                preset: record.preset.clone(),
                agent: Some(record.agent.clone()),
                project: record.project.clone(),
                done_when: record.done_when.clone().or(submission.done_when.clone()),
                checks: record.checks.clone(),
                protect: (record.protect != defaults.protect || !record.protect.is_empty())
                    .then(|| record.protect.clone()),
                ..submission.clone()
            },
        };
        let project_kind = match &targets.output_vault {
            Some(vault) if vault.path == plan.scope.project => FolderKind::Vault,
            _ => FolderKind::Project,
        };
        Ok(NewRun {
            record,
            plan,
            request,
            offered: Offered::read(&submission.attachments, &agent, roster.environment())?,
            changes: Changes::default(),
            project_kind,
            config,
        })
    }

    fn workspace_for(&self, submission: &Submission, scope: &Scope) -> Result<Workspace> {
        let copy =
            || ensure_copyable(scope, &self.settings.environment.home).map(|()| Workspace::Copy);
        match submission.workspace {
            Some(Workspace::Copy) => copy(),
            None if submission.recommended_defaults => match copy() {
                Err(problem) if problem.code == "copy-impossible" => Ok(Workspace::InPlace),
                decided => decided,
            },
            Some(Workspace::InPlace) | None => Ok(Workspace::InPlace),
        }
    }

    fn prepare(&self, submission: &Submission, draft: bool) -> Result<Prepared> {
        let project = self.settings.environment.expand_home(&submission.project);
        let package = self
            .presets
            .package(&self.presets.id_in(&project, &submission.preset)?)?;
        package.ensure_valid()?;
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
