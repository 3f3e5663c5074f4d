//! Sends a test to every target.

use std::{sync::Arc, thread};

use goalpost_model::{Phrase, Problem, notification::Delivery, phrase, run::Status};
use goalpost_support::{Result, RunId};

use super::sending::Sender;
use crate::{
    run::{Reason, Record},
    settings::{Settings, home::Home, notify_target::Target},
};

pub struct Notifier {
    pub(crate) home: Home,
    pub(crate) settings: Arc<Settings>,
}

impl Notifier {
    /// Each target gets one try, with the form of a real message.
    pub fn send_test(&self) -> Result<Vec<Delivery>> {
        let config = self.settings.read()?;
        if config.notify.is_empty() {
            let message = phrase!("Nobody is set to be notified.");
            let hint = phrase!(
                "Add a [[notify]] table to %{file}.",
                file = self.home.config().display()
            );
            return Err(Problem::bad_input("notify-missing", message).hint(hint));
        }
        let sender = Sender {
            home: &self.home,
            config: &config,
            environment: &self.settings.environment,
        };
        let deliver = |target: &Target| Delivery {
            target: target.name().to_owned(),
            error: sender.send(target, &sample()).err(),
        };
        thread::scope(|scope| {
            let tries: Vec<_> = config
                .notify
                .iter()
                .map(|target| scope.spawn(|| deliver(target)))
                .collect();
            let ended = tries.into_iter().map(thread::ScopedJoinHandle::join);
            ended
                .collect::<Result<_, _>>()
                .map_err(|_| Problem::internal("a test could not be sent"))
        })
    }
}

/// Its link leads to the list of runs.
fn sample() -> Record {
    let mut record = Record::new(RunId::from(""));
    "A test".clone_into(&mut record.subject.title);
    "Goalpost".clone_into(&mut record.subject.project);
    "no agent".clone_into(&mut record.agents.current);
    let reason = Reason::Worded {
        status: Status::Done,
        code: "test".to_owned(),
        text: Phrase::verbatim("Word of your runs will arrive like this."),
        hint: None,
    };
    record.enter(reason.into());
    record
}
