//! `goalpost notify`.

use clap::Subcommand;
use goalpost_model::notification::Delivery;
use goalpost_support::Result;

use super::{
    common::{Common, Exit},
    terminal::{BAD, GOOD, PLAIN, styled},
};

#[derive(Subcommand)]
pub enum Notify {
    /// Send a test to each address and command
    Test,
}

impl Notify {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let Self::Test = self;
        let deliveries = common.engine()?.notifier.send_test()?;
        common.terminal().answer(&deliveries, |all| {
            all.iter().map(describe).collect::<Vec<_>>().join("\n")
        });
        Ok(Exit::success_if(
            deliveries.iter().all(|delivery| delivery.error.is_none()),
        ))
    }
}

fn describe(Delivery { target, error }: &Delivery) -> String {
    match error {
        None => format!("{} {}", styled(GOOD, "✓"), styled(PLAIN, target)),
        Some(error) => format!(
            "{} {}",
            styled(BAD, "✗"),
            styled(PLAIN, &format!("{target}: {error}"))
        ),
    }
}
