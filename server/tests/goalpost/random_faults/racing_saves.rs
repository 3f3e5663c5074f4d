//! The user saves a run's files at the very moment at which Goalpost writes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, SystemTime},
};

use fastrand::Rng;
use goalpost_model::{
    ApiError,
    copy::Review,
    run::{Run, Status},
};

use super::{
    diary::Diary,
    scene::git_state,
    user::{self, UserLine},
};
use crate::harness::{Folder, Outcome, PlainAgent, Process, World, cli, goal_args};

/// Enough that writing them takes a while.
const FILES: usize = 80;
/// Long enough for a line at its end to merge with a change at its start.
const ORIGINAL: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
const EDIT: &str = "sed -i '1s/$/, by the agent/' *.txt";
/// No save of either file can be merged.
const DELETE_AND_ADD: &str = "rm 1.txt; echo new > 0.txt";
const REFUSALS: [&str; 3] = ["keep-conflict", "undo-conflict", "project-busy"];

/// What writes the user's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    FinalMerge,
    Keep,
    Undo,
    ForcedUndo,
    Redo,
}

pub const WRITERS: [Writer; 5] = [
    Writer::FinalMerge,
    Writer::Keep,
    Writer::Undo,
    Writer::ForcedUndo,
    Writer::Redo,
];

struct Save {
    line: UserLine,
    is_by_renaming: bool,
    pause: Duration,
}

struct Race {
    writer: Writer,
    project: Folder,
    agent: PlainAgent,
    /// The files without the run's work, and with it.
    original: BTreeMap<String, String>,
    worked_on: BTreeMap<String, String>,
    world: World,
}

pub fn race_with(writer: Writer, diary: &mut Diary, random: &mut Rng) {
    let race = Race::new(writer, random);
    let git_before = git_state(&race.project);
    let saves = race.plan_saves(random);
    let waits_for_the_writing = random.u8(0..4) != 0;
    diary.note(&format!("race with {writer:?}"), race.project.path_text());

    let (outcome, saved) = race.play(&saves, waits_for_the_writing);

    let is_carried_out = race.is_carried_out(&outcome);
    diary.note(
        &format!("{writer:?}, carried out: {is_carried_out}"),
        &format!("with {} saves", saved.len()),
    );
    user::assert_none_is_lost(&race.world, saved.iter().copied());
    race.assert_the_rest_is_all_or_nothing(&saved, is_carried_out);
    assert_eq!(git_state(&race.project), git_before);
}

impl Race {
    fn new(writer: Writer, random: &mut Rng) -> Self {
        let world = World::new();
        let [project, twin] = ["shop", "twin"].map(|name| world.projects.folder(name));
        for number in 1..=FILES {
            project.write(format!("{number}.txt"), ORIGINAL);
            twin.write(format!("{number}.txt"), ORIGINAL);
        }
        world.projects.repository("shop", &[]);
        let mut work = EDIT.to_owned();
        if random.u8(0..3) == 0 {
            work = format!("{EDIT}; {DELETE_AND_ADD}");
        }
        twin.shell(&work);
        Self {
            writer,
            agent: world.plain_agent(&format!("{work}; hold; met")),
            original: project.listing(),
            worked_on: twin.listing(),
            project,
            world,
        }
    }

    /// One for each file, so that no save can overwrite another.
    fn plan_saves(&self, random: &mut Rng) -> Vec<Save> {
        let mut numbers: Vec<usize> = (0..=FILES).collect();
        random.shuffle(&mut numbers);
        let longest_pause = random.u64(50..4000);
        let mut saves = Vec::new();
        // The others show what became of the run's work.
        for number in &numbers[..FILES * 3 / 4] {
            saves.push(Save {
                line: UserLine {
                    file: self.project.at(format!("{number}.txt")),
                    text: format!("user-{number:07}"),
                },
                is_by_renaming: random.bool(),
                pause: Duration::from_micros(random.u64(0..longest_pause)),
            });
        }
        saves
    }

    /// Returns how the writer's command ended, and the lines that were saved meanwhile.
    fn play<'a>(
        &self,
        saves: &'a [Save],
        waits_for_the_writing: bool,
    ) -> (Outcome, Vec<&'a UserLine>) {
        let (mut command, untouched) = self.start_writer();
        let has_ended = AtomicBool::new(false);
        let is_over = || has_ended.load(Ordering::SeqCst);
        let (project, draft) = (&self.project, self.world.root.at("draft"));
        let save_all = || {
            // No pause, since the moment is short.
            while waits_for_the_writing && last_change(project) == untouched && !is_over() {
                thread::yield_now();
            }
            let mut saved = Vec::new();
            for save in saves.iter().take_while(|_| !is_over()) {
                if save.is_by_renaming {
                    save.line.save_by_renaming(&draft);
                } else {
                    save.line.save_by_appending();
                }
                saved.push(&save.line);
                thread::sleep(save.pause);
            }
            saved
        };
        thread::scope(|scope| {
            let saver = scope.spawn(save_all);
            let outcome = {
                // Also when the wait fails, or the scope would never end.
                let _signal = SetOnDrop(&has_ended);
                command.wait()
            };
            (outcome, saver.join().unwrap())
        })
    }

    /// Returns the command that is about to write, and the project's last change before that.
    fn start_writer(&self) -> (Process, SystemTime) {
        let words: &[&str] = match self.writer {
            Writer::FinalMerge => {
                let args = goal_args(&self.agent.name, &self.project, &["--json"]);
                let command = cli::spawn(&self.world, &args);
                self.agent.wait_until_holding();
                assert_eq!(self.project.listing(), self.original);
                let untouched = last_change(&self.project);
                self.agent.release();
                return (command, untouched);
            }
            Writer::Keep => &["keep"],
            Writer::Undo => &["undo"],
            Writer::ForcedUndo => &["undo", "--force"],
            Writer::Redo => &["redo"],
        };
        let id = self.end_a_run();
        let args = [&["runs"], words, &[id.as_str(), "--json"]].concat();
        let untouched = last_change(&self.project);
        (cli::spawn(&self.world, &args), untouched)
    }

    /// Returns the id of a run that the writer can act on.
    fn end_a_run(&self) -> String {
        self.agent.release();
        let flags: &[&str] = match self.writer {
            Writer::Keep => &["--workspace", "copy"],
            _ => &[],
        };
        let run = cli::goal(&self.world, &self.agent.name, &self.project, flags);
        assert_eq!(run.exit_code, Some(0), "{run:#?}");
        if self.writer == Writer::Redo {
            cli::exec(&self.world, &["runs", "undo", &run.id]).assert_code(0);
        }
        run.run.id
    }

    /// Fails unless the command and the stored run agree on it.
    fn is_carried_out(&self, outcome: &Outcome) -> bool {
        let run: Run = cli::runs(&self.world).remove(0);
        assert_eq!(run.status, Status::Done, "{run:#?}");
        let is_carried_out = match self.writer {
            Writer::FinalMerge => run.review.is_none(),
            Writer::Keep => run.review == Some(Review::Kept),
            Writer::Undo | Writer::ForcedUndo => run.undone,
            Writer::Redo => !run.undone,
        };
        outcome.assert_code(i32::from(!is_carried_out));
        if !is_carried_out && self.writer != Writer::FinalMerge {
            let error: ApiError = outcome.json();
            assert!(REFUSALS.contains(&error.code.as_str()), "{error:?}");
        }
        is_carried_out
    }

    /// The files that the user did not save hold all of the run's work, or none of it.
    fn assert_the_rest_is_all_or_nothing(&self, saved: &[&UserLine], is_carried_out: bool) {
        let removes_the_work = matches!(self.writer, Writer::Undo | Writer::ForcedUndo);
        let expected = if is_carried_out == removes_the_work {
            &self.original
        } else {
            &self.worked_on
        };
        let saved_files: BTreeSet<_> = saved.iter().map(|line| &line.file).collect();
        let [found, expected] = [self.project.listing(), expected.clone()].map(|mut files| {
            files.retain(|name, _| !saved_files.contains(&self.project.at(name)));
            files
        });
        assert_eq!(found, expected);
    }
}

/// It moves when a draft is made in the folder, or a file is swapped in.
fn last_change(folder: &Folder) -> SystemTime {
    fs::metadata(folder.path()).unwrap().modified().unwrap()
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}
