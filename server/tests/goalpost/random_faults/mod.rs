//! Random kills, cancels, follow-ups, undos, keeps and saves leave every ending true and nothing
//! lost.
//!
//! `GOALPOST_FAULT_RUNS` says how many runs to submit, and `GOALPOST_FAULT_SEED` seeds the choices.
//! The choices also depend on which runs have ended, so a seed repeats a failure only by and large.
//! Run it with `--nocapture` to see the counts.

mod actions;
mod decisions;
mod diary;
mod endings;
mod journal;
mod oracles;
mod plans;
mod racing_saves;
mod scene;
mod stand_in;
mod task;
mod user;

use std::{env, fmt::Debug, str::FromStr};

use fastrand::Rng;

use self::{
    actions::{ACTIONS, Action, SUBMIT},
    diary::Diary,
    scene::Scene,
};

const DEFAULT_RUNS: usize = 60;
const DEFAULT_SEED: u64 = 1;
/// For this many runs, each kind of writing races once with the user's saves.
const RUNS_PER_RACE: usize = 20;

/// A plan counts as this many runs.
const RUNS_PER_PLAN: usize = 15;

fn setting<Number: FromStr<Err: Debug>>(variable: &str, default: Number) -> Number {
    match env::var(variable) {
        Ok(text) => text.parse().expect(variable),
        Err(_) => default,
    }
}

fn any_action(random: &mut Rng) -> Action {
    let mut lots = Vec::new();
    for &(action, weight) in ACTIONS {
        lots.resize(lots.len() + weight, action);
    }
    lots[random.usize(0..lots.len())]
}

#[test]
fn every_ending_is_true_and_nothing_is_lost() {
    let runs = setting("GOALPOST_FAULT_RUNS", DEFAULT_RUNS);
    let seed = setting("GOALPOST_FAULT_SEED", DEFAULT_SEED);
    let mut random = Rng::with_seed(seed);
    // Before the scene, so that a failure prints its steps after the programs' output.
    let mut diary = Diary::new(seed);
    let mut scene = Scene::new();

    while diary.count(SUBMIT) < runs {
        let action = any_action(&mut random);
        action(&mut scene, &mut diary, &mut random);
        endings::collect(&mut scene, &mut diary);
        oracles::agents_work_stands(&scene);
        oracles::users_work_is_kept(&scene);
    }

    for project in &scene.projects.clone() {
        endings::wait_for_all_in(&mut scene, &mut diary, project);
    }
    oracles::agents_work_stands(&scene);
    oracles::users_work_is_kept(&scene);
    oracles::no_agent_is_left(&scene);
    decisions::discard_the_rest_and_find_no_copy(&mut scene, &mut diary);
    oracles::no_draft_is_left(&scene);
    oracles::gits_state_is_untouched(&scene);
    diary.print_counts();
}

#[test]
fn no_save_is_lost_while_goalpost_writes_the_same_files() {
    let runs = setting("GOALPOST_FAULT_RUNS", DEFAULT_RUNS);
    let seed = setting("GOALPOST_FAULT_SEED", DEFAULT_SEED);
    let mut random = Rng::with_seed(seed);
    let mut diary = Diary::new(seed);

    for _ in 0..runs.div_ceil(RUNS_PER_RACE) {
        for writer in racing_saves::WRITERS {
            racing_saves::race_with(writer, &mut diary, &mut random);
        }
    }

    diary.print_counts();
}

#[test]
fn every_plan_comes_out_whole_whatever_befalls_it() {
    let runs = setting("GOALPOST_FAULT_RUNS", DEFAULT_RUNS);
    let seed = setting("GOALPOST_FAULT_SEED", DEFAULT_SEED);
    let (mut random, mut diary) = (Rng::with_seed(seed), Diary::new(seed));
    for _ in 0..runs.div_ceil(RUNS_PER_PLAN) {
        plans::see_one_through(&mut diary, &mut random);
    }
    diary.print_counts();
}
