//! Builds the engine's parts and hands each what it needs.

use std::{path::PathBuf, sync::Arc};

use goalpost_library::{Library, LibraryFolders};
use goalpost_model::skill::SkillInstall;
use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Environment, Result};

use crate::{
    boundary::Boundaries,
    checks::trying::CheckTrials,
    decide::{Decisions, dismissal::Dismisser, removal::Remover},
    follow::{Follower, ReviewDesk},
    history::{Accountant, ChangeReader, History},
    notify::Notifier,
    preview::Previews,
    project::projects::Projects,
    scheduler::Scheduler,
    schedules::{ScheduleBook, Ticker},
    settings::{Settings, editor::SettingsEditor, home::Home},
    store::{bell::Bell, storage::Storage},
    submit::{AttemptDesk, Planner, Resumer, Retrier, Steering, Submitter, TaskDesk},
    work::ModelLists,
};

pub struct Options {
    pub home: Home,
    /// More packages, which beat installed and bundled ones.
    pub preset_folders: Vec<PathBuf>,
    pub watchdog: WatchdogCommand,
    /// A command that calls [`Scheduler::settle_orphans`].
    pub recovery: Vec<String>,
    /// A command that works in the background, when the mark of `Role::Background` is added to it.
    pub background: Vec<String>,
    /// A command that finds a diff's colours, with JSON on stdin and stdout.
    pub colouring: Vec<String>,
    /// A command that serves a run's preview, when the run's id is added to it.
    pub previewing: Vec<String>,
}

/// The parts, for the command line and the API to pick from. No part knows this type.
pub struct Engine {
    pub home: Home,
    pub environment: Environment,
    pub settings: Arc<Settings>,
    pub bell: Arc<Bell>,
    pub library: Library,
    pub projects: Projects,
    pub boundaries: Boundaries,
    pub check_trials: CheckTrials,
    pub model_lists: ModelLists,
    pub planner: Planner,
    pub submitter: Submitter,
    pub resumer: Resumer,
    pub task_desk: TaskDesk,
    pub attempt_desk: AttemptDesk,
    pub scheduler: Scheduler,
    pub steering: Steering,
    pub retrier: Retrier,
    pub schedules: ScheduleBook,
    pub ticker: Ticker,
    pub notifier: Notifier,
    pub accountant: Accountant,
    pub history: History,
    pub change_reader: ChangeReader,
    pub dismisser: Dismisser,
    pub decisions: Decisions,
    pub remover: Remover,
    pub settings_editor: SettingsEditor,
    pub previews: Previews,
    pub reviews: ReviewDesk,
    pub follower: Follower,
}

impl Engine {
    /// Returns the folders that were written.
    pub fn install_skills(&self, request: &SkillInstall) -> Result<Vec<String>> {
        let installer = &self.library.skill_installer;
        let folders = installer.install(&self.settings.roster()?, request)?;
        if let Some(project) = request.project.as_deref().filter(|path| !path.is_empty()) {
            self.projects.note(project)?;
        }
        Ok(folders)
    }

    #[expect(clippy::too_many_lines, reason = "it only joins the parts")]
    pub fn open(options: Options) -> Result<Self> {
        let (home, environment) = (options.home, Environment::of_this_process());
        let storage = Arc::new(Storage::open(&home, options.recovery)?);
        let settings = Arc::new(Settings::new(home.config(), environment.clone()));
        let library_folders = LibraryFolders {
            installed: home.presets(),
            staging: home.staging(),
            extra: options.preset_folders,
        };
        let library = Library::open(&library_folders, &environment)?;

        let projects = Projects::new(&storage, &environment);
        let boundaries = Boundaries {
            settings: Arc::clone(&settings),
            home: home.clone(),
            watchdog: options.watchdog.clone(),
        };
        let planner = Planner::new(
            &library.presets,
            &settings,
            &projects,
            &boundaries,
            &storage.real_home,
        );
        let watchdog = options.watchdog.clone();
        let scheduler = Scheduler::new(&storage, &settings, watchdog, options.background);
        let submitter = Submitter {
            storage: Arc::clone(&storage),
            planner: planner.clone(),
            scheduler: scheduler.clone(),
        };
        let desk_submitter = submitter.clone();
        let resumer = Resumer {
            storage: Arc::clone(&storage),
            settings: Arc::clone(&settings),
            planner: planner.clone(),
            scheduler: scheduler.clone(),
        };
        let reviews = ReviewDesk {
            storage: Arc::clone(&storage),
            resumer: resumer.clone(),
            scheduler: scheduler.clone(),
        };
        Ok(Self {
            follower: Follower(reviews.clone()),
            reviews,
            retrier: Retrier {
                storage: Arc::clone(&storage),
                planner: planner.clone(),
            },
            schedules: ScheduleBook {
                storage: Arc::clone(&storage),
                planner: planner.clone(),
            },
            ticker: Ticker {
                storage: Arc::clone(&storage),
                planner: planner.clone(),
                submitter: submitter.clone(),
            },
            notifier: Notifier {
                home: home.clone(),
                settings: Arc::clone(&settings),
            },
            accountant: Accountant {
                storage: Arc::clone(&storage),
                settings: Arc::clone(&settings),
            },
            submitter,
            task_desk: TaskDesk(resumer.clone()),
            attempt_desk: AttemptDesk {
                submitter: desk_submitter,
                tasks: TaskDesk(resumer.clone()),
            },
            resumer,
            check_trials: CheckTrials {
                storage: Arc::clone(&storage),
                settings: Arc::clone(&settings),
                watchdog: options.watchdog.clone(),
            },
            model_lists: ModelLists {
                staging: home.staging(),
                settings: Arc::clone(&settings),
                watchdog: options.watchdog.clone(),
            },
            steering: Steering {
                storage: Arc::clone(&storage),
                settings: Arc::clone(&settings),
            },
            history: History::new(&storage, &settings),
            change_reader: ChangeReader {
                storage: Arc::clone(&storage),
                colouring: options.colouring,
            },
            previews: Previews {
                storage: Arc::clone(&storage),
                settings: Arc::clone(&settings),
                watchdog: options.watchdog.clone(),
                command: options.previewing,
            },
            settings_editor: SettingsEditor {
                settings: Arc::clone(&settings),
                bell: Arc::clone(&storage.bell),
            },
            dismisser: Dismisser(Arc::clone(&storage)),
            decisions: Decisions {
                storage: Arc::clone(&storage),
                settings: Arc::clone(&settings),
                scheduler: scheduler.clone(),
                watchdog: options.watchdog,
            },
            remover: Remover::new(&storage, &scheduler),
            bell: Arc::clone(&storage.bell),
            home,
            environment,
            settings,
            library,
            projects,
            boundaries,
            planner,
            scheduler,
        })
    }
}
