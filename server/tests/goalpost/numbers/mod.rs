//! Goals that are numbers.

mod bad_input;
mod rounds;

use goalpost_model::{metric::Metric, run::Run};

use crate::{harness::PlainAgent, plans::support::Site};

const MEASURE: [&str; 2] = ["--minimize", "sh bench.sh"];

/// Its price of 10 is the number, and must stay above 0.
fn site() -> Site {
    let site = Site::new("");
    site.project.write(
        "bench.sh",
        ". ./src/price.sh; echo Measuring; echo \"$(price) ms\"\n",
    );
    site
}

/// It runs one script in each round, and then has no more ideas. `to N` sets the price.
fn playing(site: &Site, rounds: &[&str]) -> PlainAgent {
    let cases: Vec<String> = (1..)
        .zip(rounds)
        .map(|(round, script)| format!("{round}) echo Idea {round}; {script};;"))
        .collect();
    site.worker(&format!(
        "to() {{ code price \"echo $1\"; }}; case $round in {} esac",
        cases.join(" ")
    ))
}

#[track_caller]
fn metric(run: &Run) -> &Metric {
    run.metric.as_ref().unwrap()
}

fn history(run: &Run) -> Vec<String> {
    metric(run)
        .history()
        .iter()
        .map(|round| round.result.to_string())
        .collect()
}
