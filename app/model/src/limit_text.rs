//! A run's limits as people type them.

use crate::{Phrase, limits::RequestedLimits, phrase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Rounds,
    Time,
    Cost,
    Silence,
    Check,
}

/// What is typed for each limit, in the order of [`Limit::ALL`].
pub type TypedLimits = [String; 5];

impl Limit {
    pub const ALL: [Self; 5] = [
        Self::Rounds,
        Self::Time,
        Self::Cost,
        Self::Silence,
        Self::Check,
    ];

    /// As in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rounds => "maxRounds",
            Self::Time => "timeoutSeconds",
            Self::Cost => "maxCostUsd",
            Self::Silence => "silenceSeconds",
            Self::Check => "checkSeconds",
        }
    }

    pub fn label(self) -> Phrase {
        match self {
            Self::Rounds => phrase!("Rounds"),
            Self::Time => phrase!("Time (minutes)"),
            Self::Cost => phrase!("Cost (USD)"),
            Self::Silence => phrase!("Silence (minutes)"),
            Self::Check => phrase!("Check (minutes)"),
        }
    }

    /// Empty if it is not set.
    pub fn text_in(self, limits: RequestedLimits) -> String {
        let time = |seconds: u64| match seconds % 60 {
            0 => (seconds / 60).to_string(),
            _ => format!("{seconds}s"),
        };
        let text = match self {
            Self::Rounds => limits.max_rounds.map(|rounds| rounds.to_string()),
            Self::Time => limits.timeout_seconds.map(time),
            Self::Cost => limits.max_cost_usd.map(|cost| cost.to_string()),
            Self::Silence => limits.silence_seconds.map(time),
            Self::Check => limits.check_seconds.map(time),
        };
        text.unwrap_or_default()
    }

    /// An empty text leaves the limit as it is.
    pub fn read_into(self, limits: &mut RequestedLimits, typed: &str) -> Result<(), Phrase> {
        let typed: String = typed.split_whitespace().collect();
        if typed.is_empty() {
            return Ok(());
        }
        if typed.starts_with('-') {
            return Err(must_be_positive());
        }
        let time = || {
            seconds_in(&typed.to_ascii_lowercase())
                .ok_or_else(|| phrase!("Write minutes, or a time such as 90m or 1h30m."))
        };
        match self {
            Self::Rounds => {
                let rounds = typed
                    .parse()
                    .map_err(|_| phrase!("Write a whole number."))?;
                limits.max_rounds = Some(rounds);
            }
            Self::Cost => {
                let cost = number_in(typed.trim_matches('$'));
                let cost = cost.ok_or_else(|| phrase!("Write an amount such as 1.50."))?;
                limits.max_cost_usd = Some(cost);
            }
            Self::Time => limits.timeout_seconds = Some(time()?),
            Self::Silence => limits.silence_seconds = Some(time()?),
            Self::Check => limits.check_seconds = Some(time()?),
        }
        if limits.unusable().any(|name| name == self.name()) {
            return Err(must_be_positive());
        }
        Ok(())
    }
}

pub fn must_be_positive() -> Phrase {
    phrase!("A limit must be more than zero.")
}

/// Those that can be read, and what is wrong with the others.
pub fn read_limits(typed: &TypedLimits) -> (RequestedLimits, Vec<(Limit, Phrase)>) {
    let mut limits = RequestedLimits::default();
    let mut faults = Vec::new();
    for (limit, text) in Limit::ALL.into_iter().zip(typed) {
        let mut with_it = limits;
        match limit.read_into(&mut with_it, text) {
            Ok(()) => limits = with_it,
            Err(fault) => faults.push((limit, fault)),
        }
    }
    (limits, faults)
}

/// A comma is a decimal sign. Before three digits it could also group them, so that is refused.
fn number_in(text: &str) -> Option<f64> {
    let is_ambiguous = text
        .split_once(',')
        .is_some_and(|(_, rest)| rest.len() == 3);
    let number = text.replace(',', ".").parse::<f64>().ok()?;
    (number.is_finite() && !is_ambiguous).then_some(number)
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates, and zero is refused"
)]
fn seconds_in(mut text: &str) -> Option<u64> {
    let is_in_number = |character: char| character.is_ascii_digit() || ".,".contains(character);
    let mut seconds = 0.0;
    while !text.is_empty() {
        let unit_start = text.find(|next| !is_in_number(next)).unwrap_or(text.len());
        let (number, rest) = text.split_at(unit_start);
        let (unit, rest) = rest.split_at(rest.find(is_in_number).unwrap_or(rest.len()));
        let factor = match unit {
            "s" | "sec" | "seconds" | "秒" => 1.0,
            "" | "m" | "min" | "minutes" | "分" | "分钟" => 60.0,
            "h" | "hour" | "hours" | "小时" => 3600.0,
            _ => return None,
        };
        seconds += number_in(number)? * factor;
        text = rest;
    }
    Some(seconds.round().min(f64::from(u32::MAX)) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(limit: Limit, typed: &str) -> String {
        let mut limits = RequestedLimits::default();
        match limit.read_into(&mut limits, typed) {
            Ok(()) => limit.text_in(limits),
            Err(fault) => fault.to_string(),
        }
    }

    #[test]
    fn a_limit_is_read_as_it_was_meant_or_refused_with_the_cause() {
        let cases = [
            (Limit::Time, "90m", "90"),
            (Limit::Time, " 1H 30 min", "90"),
            (Limit::Time, "1,5", "90s"),
            (
                Limit::Time,
                "soon",
                "Write minutes, or a time such as 90m or 1h30m.",
            ),
            (Limit::Check, "0", "A limit must be more than zero."),
            (Limit::Cost, "1,50", "1.5"),
            (Limit::Cost, "$2", "2"),
            (Limit::Cost, "1,000", "Write an amount such as 1.50."),
            (Limit::Rounds, "2.7", "Write a whole number."),
            (Limit::Rounds, "-1", "A limit must be more than zero."),
        ];
        for (limit, typed, expected) in cases {
            assert_eq!(read(limit, typed), expected, "{typed}");
        }
    }
}
