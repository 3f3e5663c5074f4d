//! `goalpost runs second-opinion` and `pick`, and attempts in the terminal.

use std::sync::Arc;

use clap::Subcommand;
use goalpost_engine::{Engine, history::History};
use goalpost_model::attempts::Ranking;
use goalpost_model::{
    attempts::Contender,
    copy::Review,
    evidence::test_title,
    metric::Metric,
    run::{Run, dollars, short_duration},
};
use goalpost_support::{Result, RunId};

use super::{
    common::{Exit, LOCALE},
    named_run::NamedRun,
    progress::{self, Attendance},
    summary::{standing, summary},
    terminal::{self, BOLD, DIM, PLAIN, Terminal, styled},
};

const MOST_TESTS_SHOWN: usize = 5;

#[derive(Subcommand)]
pub enum AttemptCommand {
    /// Add an attempt at a run's goal, from the same starting state, and wait for the end
    SecondOpinion {
        #[command(flatten)]
        run: NamedRun,
        /// The other agent
        #[arg(long)]
        agent: String,
        /// Its model
        #[arg(long)]
        model: Option<String>,
        #[command(flatten)]
        attendance: Attendance,
    },
    /// Make an attempt the result of its run, in place of the winner
    Pick(NamedRun),
}

impl AttemptCommand {
    pub fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::SecondOpinion {
                run,
                agent,
                model,
                attendance,
            } => second_opinion(
                engine,
                terminal,
                &run.find(engine)?,
                &Contender { agent, model },
                attendance,
            ),
            Self::Pick(run) => {
                let set = engine.attempt_desk.pick(&run.find(engine)?)?;
                terminal.answer(&engine.history.run(&set, LOCALE)?, |set| {
                    summary(&engine.history, set)
                });
                Ok(Exit::Success)
            }
        }
    }
}

fn second_opinion(
    engine: &Arc<Engine>,
    terminal: Terminal,
    id: &RunId,
    contender: &Contender,
    attendance: Attendance,
) -> Result<Exit> {
    let submit = || engine.attempt_desk.second_opinion(id, contender);
    let first = engine.history.run(id, LOCALE)?;
    if attendance.detach || first.task.is_some() {
        return attendance.see_through(engine, terminal, submit);
    }
    let others = first
        .siblings
        .iter()
        .chain(&first.attempts)
        .chain([&first.id]);
    let mut others =
        others.filter_map(|other| engine.history.run(&other.as_str().into(), LOCALE).ok());
    if others.any(|other| !other.status.is_final()) {
        // They are ranked once all have ended, which may be long after this one has.
        let accepted = submit()?;
        engine.scheduler.detach()?;
        return progress::watch(engine, terminal, accepted.id());
    }
    let attempt = progress::follow(engine, submit)?;
    if let Some(set) = &attempt.attempt_of {
        progress::show_until_end(engine, &set.as_str().into())?;
    }
    let exit = progress::conclude(
        engine,
        terminal,
        &engine.history.run(&attempt.id.as_str().into(), LOCALE)?,
    );
    progress::see_notices_off(engine);
    Ok(exit)
}

/// No lines for a run that has no attempts, and is none.
pub fn lines(history: &History, run: &Run) -> Vec<String> {
    let load = |id: &String| history.run(&id.as_str().into(), LOCALE).ok();
    if let Some(set) = run.attempt_of.as_ref().and_then(load) {
        let place = match &set.winner {
            Some(winner) if *winner == run.id => ", and its result".to_owned(),
            Some(winner) => format!(", whose result is {winner}"),
            None => String::new(),
        };
        return vec![format!("It is an attempt of run {}{place}.", set.id)];
    }
    let attempts: Vec<Run> = run.attempts.iter().filter_map(load).collect();
    let Some(ranking) = &run.ranking else {
        return attempts
            .iter()
            .map(|earlier| format!("An earlier attempt, by {}: {}", earlier.agent, earlier.id))
            .collect();
    };
    let mut lines = vec![table(run, ranking, &attempts)];
    let number_of = |id: &String| {
        run.attempts
            .iter()
            .position(|own| own == id)
            .map_or("?".to_owned(), |place| (place + 1).to_string())
    };
    if let (Some(winner), Some(lead)) = (&run.winner, ranking.lead) {
        lines.push(styled(
            BOLD,
            &format!(
                "Attempt {} is the result. {}",
                number_of(winner),
                lead.phrase()
            ),
        ));
    }
    lines.extend(ranking.note_on_disputes().map(|note| note.to_string()));
    for test in ranking
        .tests
        .iter()
        .filter(|test| !test.failed.is_empty())
        .take(MOST_TESTS_SHOWN)
    {
        let failing: Vec<String> = test.failed.iter().map(number_of).collect();
        lines.push(styled(
            PLAIN,
            &format!(
                "  {}  (written by {}, fails on {})",
                test_title(&test.name),
                number_of(&test.author),
                failing.join(", ")
            ),
        ));
    }
    if run.review == Some(Review::Pending) && run.status.is_final() && attempts.len() > 1 {
        lines.push(styled(
            DIM,
            "  goalpost runs pick RUN    take another attempt. Keeping one discards the rest",
        ));
    }
    lines
}

fn table(set: &Run, ranking: &Ranking, attempts: &[Run]) -> String {
    let row = |(number, attempt): (usize, &Run)| {
        let mark = if set.winner.as_ref() == Some(&attempt.id) {
            " winner"
        } else {
            ""
        };
        let model = attempt.model.as_deref().unwrap_or_default();
        let gain = attempt.metric.as_ref().and_then(Metric::gain);
        let score = ranking.score_of(&attempt.id);
        let stat = attempt.diffstat.unwrap_or_default();
        [
            format!("{number}{mark}"),
            attempt.id.clone(),
            format!("{} {model}", attempt.agent).trim().to_owned(),
            format!("{} {}", standing(attempt), gain.unwrap_or_default())
                .trim()
                .to_owned(),
            score
                .map(|(passed, all)| format!("{passed} of {all}"))
                .unwrap_or_default(),
            format!("+{} -{}", stat.added, stat.removed),
            short_duration(attempt.elapsed_ms).to_string(),
            attempt.usage.cost_usd.map(dollars).unwrap_or_default(),
        ]
    };
    let heading = [
        "ATTEMPT",
        "RUN",
        "AGENT",
        "STATUS",
        "OTHERS' TESTS",
        "LINES",
        "TIME",
        "COST",
    ];
    terminal::table(heading, (1..).zip(attempts).map(row))
}
