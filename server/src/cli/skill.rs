//! `goalpost skill`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use goalpost_engine::Engine;
use goalpost_library::skills;
use goalpost_model::skill::{
    self, OwnFiles, SkillInstall, SkillRequest, Skipped, StagedSkills, short_commit,
};
use goalpost_support::Result;
use serde::Serialize;

use super::{
    common::{Common, Exit, LOCALE, full_path},
    terminal::{self, BOLD, DIM, PLAIN, Terminal, WARNING, styled},
};

#[derive(Subcommand)]
pub enum Skill {
    /// List skills, and the installed agents that find each
    List {
        /// Also the skills of this project
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
    },
    /// Show a source's skills, then install them
    Add(AddOptions),
    /// Show what changed at each skill's source, then update it
    Update(UpdateOptions),
    /// Delete what Goalpost installed of a skill
    Remove {
        name: String,
        /// If this project has its own copy, only that is removed
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
    },
}

#[derive(Args)]
pub struct AddOptions {
    /// owner/repo, a git URL, a folder or a zip
    source: String,
    /// Only this skill; repeatable [default: all]
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// For this agent; repeatable [default: all that are installed]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<String>,
    /// Install into this project instead of for yourself
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Replace your own files, or a skill of the same name from elsewhere; copies are kept
    #[arg(long)]
    replace: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

#[derive(Args)]
pub struct UpdateOptions {
    /// [default: all that Goalpost installed]
    names: Vec<String>,
    /// Also the skills of this project
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Only show the changes
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl Skill {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        match self {
            Self::List { project } => list(common, &project),
            Self::Add(options) => add(common, options),
            Self::Update(options) => update(common, &options),
            Self::Remove { name, project } => remove(common, &name, &project),
        }
    }
}

/// Names the user's files that a change is about to take away, and says where they will be.
pub fn announce_own_files(files: &OwnFiles) {
    if files.paths.is_empty() {
        return;
    }
    let warning = styled(WARNING, "These files are yours, or may hold your edits:");
    terminal::tell(&warning);
    for path in &files.paths {
        terminal::tell(&styled(PLAIN, &format!("  {path}")));
    }
    let place = format!("Copies will be kept in {}", files.kept_in);
    terminal::tell(&styled(PLAIN, &place));
}

fn list(common: &Common, project: &Path) -> Result<Exit> {
    let engine = common.engine()?;
    let roster = engine.settings.roster()?;
    let project = full_path(project)?;
    let skills = skills::list(&roster, &engine.library.presets, Some(&project))?;
    let installed = roster.installed();
    let installed_agents: Vec<String> = installed.into_iter().map(|agent| agent.name).collect();

    common.terminal().answer(&skills, |skills| {
        let rows = skills.iter().map(|skill| row(skill, &installed_agents));
        terminal::table(["SKILL", "AGENTS", "NEEDED BY", "SOURCE"], rows)
    });
    Ok(Exit::Success)
}

fn row(skill: &skill::Skill, installed_agents: &[String]) -> [String; 4] {
    let agents = if skill.folders.is_empty() {
        "not installed".to_owned()
    } else {
        let mut agents = skill.agents.clone();
        agents.retain(|agent| installed_agents.contains(agent));
        let reach = if skill.project.is_some() {
            " (this project only)"
        } else {
            ""
        };
        agents.join(", ") + reach
    };
    let source = match (&skill.source, &skill.commit) {
        (Some(source), Some(commit)) => format!("{source} @ {}", short_commit(commit)),
        (Some(source), None) => source.clone(),
        (None, _) => "-".to_owned(),
    };
    [
        skill.name.clone(),
        agents,
        skill.needed_by.join(", "),
        source,
    ]
}

fn add(common: &Common, options: AddOptions) -> Result<Exit> {
    let engine = common.engine()?;
    let roster = engine.settings.roster()?;
    let installer = &engine.library.skill_installer;
    let names_skills = !options.skills.is_empty();
    let wanted = SkillRequest {
        source: options.source,
        skills: options.skills,
    };
    let staged = installer.inspect(&roster, &wanted, LOCALE)?;
    terminal::tell(&preview(&staged));

    let project = match &options.project {
        Some(project) => Some(full_path(project)?),
        None => None,
    };
    let mut request = SkillInstall {
        tickets: vec![staged.ticket],
        skills: Vec::new(),
        agents: options.agents,
        project,
        replace: options.replace,
    };
    if let Err(problem) = installer.preview_install(&roster, &request)
        && problem.code == "skill-exists"
        && !options.yes
    {
        let question = styled(PLAIN, &format!("{problem} Replace?"));
        request.replace = terminal::ask(&question) == Some(true);
    }
    announce_own_files(&installer.preview_install(&roster, &request)?);
    terminal::confirm("Install?", options.yes)?;

    let folders = engine.install_skills(&request)?;
    common
        .terminal()
        .answer(&folders, |folders| folder_lines("Installed", folders));
    if names_skills && !staged.skipped.is_empty() {
        return Ok(Exit::Failure);
    }
    Ok(Exit::Success)
}

fn preview(staged: &StagedSkills) -> String {
    let commit = short_commit(staged.commit.as_deref().unwrap_or_default());
    let mut lines = vec![styled(DIM, &format!("From {} {commit}", staged.source))];
    for skill in &staged.skills {
        let name = styled(BOLD, &skill.name);
        lines.push(format!("{name}  {}", styled(PLAIN, &skill.description)));
        lines.push(styled(DIM, &format!("  files: {}", skill.files.len())));
        for script in skill.files.iter().filter(|file| file.script) {
            let path = styled(PLAIN, &script.path);
            lines.push(format!("  {} {path}", styled(WARNING, "script")));
        }
        for (number, copy) in skill.texts.iter().enumerate() {
            if skill.texts.len() > 1 {
                let readers = if number == 0 {
                    "most agents".to_owned()
                } else {
                    copy.agents.join(", ")
                };
                lines.push(styled(DIM, &format!("  SKILL.md for {readers}:")));
            }
            let shown = if staged.skills.len() == 1 {
                &copy.text
            } else {
                front_matter(&copy.text)
            };
            lines.extend(
                shown
                    .lines()
                    .map(|line| styled(PLAIN, &format!("    {line}"))),
            );
        }
    }
    if staged.skills.len() > 1 {
        lines.push(styled(DIM, "--skill NAME shows one skill's whole text."));
    }
    lines.extend(staged.skipped.iter().map(skipped_line));
    lines.join("\n")
}

fn front_matter(text: &str) -> &str {
    let (matter, _body) = text.split_once("\n---").unwrap_or((text, ""));
    matter.trim_start_matches("---\n")
}

pub fn skipped_line(skipped: &Skipped) -> String {
    styled(
        WARNING,
        &format!("{} is left out: {}", skipped.name, skipped.reason),
    )
}

/// How the update of one skill went.
#[derive(Serialize)]
struct Outcome {
    name: String,
    state: &'static str,
}

fn update(common: &Common, options: &UpdateOptions) -> Result<Exit> {
    let engine = common.engine()?;
    let project = full_path(&options.project)?;
    let mut skills: Vec<_> = options
        .names
        .iter()
        .map(|name| (name.clone(), Some(project.clone())))
        .collect();
    if skills.is_empty() {
        let roster = engine.settings.roster()?;
        for skill in skills::list(&roster, &engine.library.presets, Some(&project))? {
            if skill.source.is_some() {
                skills.push((skill.name, skill.project));
            }
        }
    }

    let mut outcomes = Vec::new();
    let mut exit = Exit::Success;
    for (name, project) in skills {
        // One skill whose source cannot be reached does not hold up the others.
        let state = match update_one(&engine, &name, project.as_deref(), options) {
            Ok(state) => state,
            Err(problem) => {
                Terminal { json: false }.refuse(&problem);
                exit = Exit::Failure;
                "failed"
            }
        };
        outcomes.push(Outcome { name, state });
    }
    common.terminal().answer(&outcomes, |outcomes| {
        let rows = outcomes
            .iter()
            .map(|outcome| [outcome.name.clone(), outcome.state.to_owned()]);
        terminal::table(["SKILL", "STATE"], rows)
    });
    Ok(exit)
}

/// Returns the skill's state afterwards.
fn update_one(
    engine: &Engine,
    name: &str,
    project: Option<&str>,
    options: &UpdateOptions,
) -> Result<&'static str> {
    let roster = engine.settings.roster()?;
    let installer = &engine.library.skill_installer;
    let update = installer.preview_update(&roster, name, project)?;
    if let Some(present) = &update.renamed_to {
        terminal::tell(&styled(
            PLAIN,
            &format!("The source now calls {name} {present}. It keeps its name here."),
        ));
    }
    if update.changes.is_empty() {
        return Ok("up to date");
    }
    for change in &update.changes {
        terminal::tell(&terminal::patch(&change.patch));
    }
    announce_own_files(&update.own_files);
    if options.dry_run {
        return Ok("not updated");
    }
    // Where nobody can be asked, it goes ahead.
    if !options.yes && terminal::ask("Update?") == Some(false) {
        return Ok("not updated");
    }
    installer.update(&roster, name, project, &update.ticket)?;
    Ok("updated")
}

fn remove(common: &Common, name: &str, project: &Path) -> Result<Exit> {
    let engine = common.engine()?;
    let roster = engine.settings.roster()?;
    let installer = &engine.library.skill_installer;
    let project = full_path(project)?;
    announce_own_files(&installer.preview_removal(&roster, name, Some(&project))?);

    let folders = installer.remove(&roster, name, Some(&project))?;
    common
        .terminal()
        .answer(&folders, |folders| folder_lines("Removed", folders));
    Ok(Exit::Success)
}

fn folder_lines(verb: &str, folders: &[String]) -> String {
    folders
        .iter()
        .map(|folder| styled(PLAIN, &format!("{verb} {folder}\n")))
        .collect()
}
