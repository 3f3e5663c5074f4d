//! One live line for each run. Where stderr is no terminal, it prints a line for each change.

use std::collections::HashMap;

use goalpost_engine::history::History;
use goalpost_model::{
    event::Update,
    run::{Run, Status},
};
use goalpost_support::RunId;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::{
    common::LOCALE,
    summary::{next_time, standing, style_of},
    terminal::{self, DIM, PLAIN, styled},
};

pub struct Board<'a> {
    history: &'a History,
    /// Among the updates of all runs.
    position: i64,
    screen: MultiProgress,
    lines: HashMap<String, ProgressBar>,
}

impl<'a> Board<'a> {
    pub fn new(history: &'a History, position: i64, runs: impl Iterator<Item = Run>) -> Self {
        let screen = MultiProgress::new();
        // It cuts a line to the terminal's width.
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let mut lines = HashMap::new();
        for run in runs {
            let line = screen.add(ProgressBar::no_length().with_style(style.clone()));
            line.set_message(describe(&run));
            lines.insert(run.id, line);
        }
        Self {
            history,
            position,
            screen,
            lines,
        }
    }

    /// What cannot be read now is shown later, or in the table at the end.
    pub fn catch_up(&mut self) {
        for (position, update) in self
            .history
            .updates(self.position, LOCALE)
            .unwrap_or_default()
        {
            self.position = position;
            match update {
                Update::Run(run) => self.show(&run),
                Update::Output { id }
                    if !self.screen.is_hidden() && self.lines.contains_key(&id) =>
                {
                    if let Ok(run) = self.history.run(&RunId::from(id.as_str()), LOCALE) {
                        self.show(&run);
                    }
                }
                _ => {}
            }
        }
    }

    fn show(&self, run: &Run) {
        let text = describe(run);
        let Some(line) = self
            .lines
            .get(&run.id)
            .filter(|line| line.message() != text)
        else {
            return;
        };
        if self.screen.is_hidden() {
            terminal::tell(&text);
        }
        line.set_message(text);
        // Or a change that closely follows another would stay unseen.
        line.force_draw();
    }
}

impl Drop for Board<'_> {
    fn drop(&mut self) {
        self.lines.values().for_each(ProgressBar::finish_and_clear);
    }
}

fn describe(run: &Run) -> String {
    let news = match run.status {
        Status::Running if run.rounds > 0 => format!("{}, round {}", run.agent, run.rounds),
        Status::Waiting => {
            let code = run.reason_code.as_deref().unwrap_or_default();
            format!("{code}. {}", next_time(run).unwrap_or_default())
        }
        _ => next_time(run).unwrap_or_default(),
    };
    let standing = styled(style_of(run), &format!("{:<24}", standing(run)));
    let title = styled(PLAIN, &run.title.replace(['\n', '\t'], " "));
    format!(
        "{}  {standing}  {title}  {}",
        styled(DIM, &run.id),
        styled(DIM, &news)
    )
}
