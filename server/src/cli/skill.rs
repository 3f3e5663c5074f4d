//! `goalpost skill`.

use std::path::PathBuf;

use clap::Subcommand;
use goalpost_engine::{Engine, Result};
use goalpost_model::skill::{self, SkillInstall, SkillRequest, StagedSkills, short_commit};
use serde_json::json;

use super::{
    Common, Exit, full_path,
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
    Add {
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
        /// Replace a skill of the same name that Goalpost did not install
        #[arg(long)]
        replace: bool,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Show what changed at each skill's source, then update it
    Update {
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
    },
    /// Delete what Goalpost installed of a skill
    Remove {
        name: String,
        /// If this project has its own copy, only that is removed
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
    },
}

impl Skill {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, terminal) = (common.engine()?, common.terminal());
        let folders = |verb: &'static str| {
            move |folders: &Vec<String>| {
                folders
                    .iter()
                    .map(|folder| styled(PLAIN, &format!("{verb} {folder}\n")))
                    .collect()
            }
        };
        match self {
            Self::List { project } => {
                let installed: Vec<String> = engine
                    .agents()?
                    .into_iter()
                    .filter(|agent| agent.path.is_some())
                    .map(|agent| agent.name)
                    .collect();
                terminal.answer(&engine.skills(Some(&full_path(&project)?))?, |skills| {
                    list(skills, &installed)
                });
            }
            Self::Add {
                source,
                skills,
                agents,
                project,
                replace,
                yes,
            } => {
                let staged = engine.inspect_skills(&SkillRequest { source, skills })?;
                terminal::tell(&preview(&staged));
                terminal::confirm("Install?", yes)?;
                let request = SkillInstall {
                    tickets: vec![staged.ticket],
                    skills: Vec::new(),
                    agents,
                    project: project.as_deref().map(full_path).transpose()?,
                    replace,
                };
                terminal.answer(&engine.install_skills(&request)?, folders("Installed"));
            }
            Self::Update {
                names,
                project,
                dry_run,
                yes,
            } => {
                let agrees = || !dry_run && (yes || terminal::ask("Update?") != Some(false));
                return update(
                    &engine,
                    terminal,
                    names,
                    Some(&full_path(&project)?),
                    agrees,
                );
            }
            Self::Remove { name, project } => {
                terminal.answer(
                    &engine.remove_skill(&name, Some(&full_path(&project)?))?,
                    folders("Removed"),
                );
            }
        }
        Ok(Exit::Success)
    }
}

fn list(skills: &[skill::Skill], installed_agents: &[String]) -> String {
    let row = |skill: &skill::Skill| {
        let agents: Vec<&str> = skill
            .agents
            .iter()
            .filter(|agent| installed_agents.contains(agent))
            .map(String::as_str)
            .collect();
        let commit = skill
            .commit
            .as_deref()
            .map(|commit| format!(" @ {}", short_commit(commit)))
            .unwrap_or_default();
        let source = skill
            .source
            .as_ref()
            .map_or_else(|| "-".to_owned(), |source| format!("{source}{commit}"));
        let agents = if skill.folders.is_empty() {
            "not installed".to_owned()
        } else {
            agents.join(", ")
        };
        [
            skill.name.clone(),
            agents,
            skill.needed_by.join(", "),
            source,
        ]
    };
    terminal::table(
        ["SKILL", "AGENTS", "NEEDED BY", "SOURCE"],
        skills.iter().map(row),
    )
}

fn preview(staged: &StagedSkills) -> String {
    let mut lines = vec![styled(
        DIM,
        &format!(
            "From {} {}",
            staged.source,
            staged
                .commit
                .as_deref()
                .map(short_commit)
                .unwrap_or_default()
        ),
    )];
    for skill in &staged.skills {
        lines.push(format!(
            "{}  {}",
            styled(BOLD, &skill.name),
            styled(PLAIN, &skill.description)
        ));
        lines.push(styled(DIM, &format!("  files: {}", skill.files.len())));
        lines.extend(skill.files.iter().filter(|file| file.script).map(|file| {
            format!(
                "  {} {}",
                styled(WARNING, "script"),
                styled(PLAIN, &file.path)
            )
        }));
    }
    lines.join("\n")
}

/// One skill whose source cannot be reached does not hold up the others.
fn update(
    engine: &Engine,
    terminal: Terminal,
    mut names: Vec<String>,
    project: Option<&str>,
    agrees: impl Fn() -> bool,
) -> Result<Exit> {
    if names.is_empty() {
        names.extend(
            engine
                .skills(project)?
                .into_iter()
                .filter(|skill| skill.source.is_some())
                .map(|skill| skill.name),
        );
    }
    let update_one = |name: &str| {
        let update = engine.preview_skill_update(name, project)?;
        update
            .changes
            .iter()
            .for_each(|change| terminal::tell(&terminal::patch(&change.patch)));
        let state = match update.changes.is_empty() {
            true => "up to date",
            false if agrees() => engine
                .update_skill(name, project, &update.ticket)
                .map(|()| "updated")?,
            false => "not updated",
        };
        Ok(state)
    };
    let failed = |problem| (Terminal { json: false }.refuse(&problem), "failed").1;
    let states: Vec<(&str, &str)> = names
        .iter()
        .map(|name| (name.as_str(), update_one(name).unwrap_or_else(failed)))
        .collect();
    let json: Vec<_> = states
        .iter()
        .map(|(name, state)| json!({ "name": name, "state": state }))
        .collect();
    terminal.answer(&json, |_| {
        terminal::table(
            ["SKILL", "STATE"],
            states
                .iter()
                .map(|&(name, state)| [name, state].map(str::to_owned)),
        )
    });
    Ok(if states.iter().any(|(_, state)| *state == "failed") {
        Exit::Failure
    } else {
        Exit::Success
    })
}
