//! A goal that is a number: what measures it, and what each round has made of it.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

/// The bundled preset for such goals. It cannot start without a number.
pub const PRESET: &str = "improve";
const MOST_DECIMALS: usize = 12;

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Direction {
    #[default]
    Minimize,
    Maximize,
}

impl Direction {
    /// How much better `new` is than `old`. It is negative if `new` is worse.
    pub fn gain(self, old: f64, new: f64) -> f64 {
        match self {
            Self::Minimize => old - new,
            Self::Maximize => new - old,
        }
    }
}

#[apply(wire)]
#[serde(untagged, expecting = "a number, or text such as 50% or 200ms")]
pub enum Target {
    Number(f64),
    Typed(String),
}

impl Target {
    pub fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Typed(text) => text.trim().to_owned(),
        }
    }
}

/// All its numbers are in the `unit` of the first measurement.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct Metric {
    pub command: String,
    pub direction: Direction,
    /// As the user has given it.
    pub asked_target: Option<String>,
    pub target: Option<f64>,
    pub unit: String,
    /// Null until it has been measured.
    pub before: Option<f64>,
    /// Of the work that the run holds.
    pub best: Option<f64>,
    /// How far one measurement usually strays. It is 0 for a number that never varies.
    pub noise: f64,
    /// Those that were measured.
    pub rounds: Vec<MeasuredRound>,
    /// Those that were taken back without a number.
    pub failed_rounds: Vec<FailedRound>,
    /// Whether a fresh measurement of the result has shown a gain.
    pub is_confirmed: bool,
}

#[apply(wire)]
pub struct MeasuredRound {
    pub round: u32,
    pub value: f64,
    pub kept: bool,
    /// The start of what the agent said of it.
    pub tried: String,
}

#[apply(wire)]
pub struct FailedRound {
    pub round: u32,
    pub fault: RoundFault,
    pub tried: String,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum RoundFault {
    Checks,
    Shortcut,
    Unmeasurable,
    Unfinished,
}

impl RoundFault {
    pub fn title(self) -> Phrase {
        match self {
            Self::Checks => phrase!("The checks failed"),
            Self::Shortcut => phrase!("A shortcut"),
            Self::Unmeasurable => phrase!("It gave no number"),
            Self::Unfinished => phrase!("It was cut short"),
        }
    }
}

/// A round of either kind, for people.
pub struct RoundInWords<'a> {
    pub number: u32,
    pub result: Phrase,
    pub tried: &'a str,
}

impl Metric {
    /// All its rounds, in their order.
    pub fn history(&self) -> Vec<RoundInWords<'_>> {
        let measured = self.rounds.iter().map(|round| {
            let value = self.text_of(round.value);
            let result = if round.kept {
                phrase!("%{value}, kept", value)
            } else {
                phrase!("%{value}, taken back", value)
            };
            RoundInWords {
                number: round.round,
                result,
                tried: &round.tried,
            }
        });
        let mut all: Vec<RoundInWords> = measured.collect();
        for round in &self.failed_rounds {
            let result = phrase!("%{value}, taken back").with("value", round.fault.title());
            let place = all.partition_point(|earlier| earlier.number <= round.round);
            all.insert(
                place,
                RoundInWords {
                    number: round.round,
                    result,
                    tried: &round.tried,
                },
            );
        }
        all
    }

    /// Without a target, nothing is short of it.
    pub fn meets_target(&self, value: f64) -> bool {
        // A share of the start is computed, and so may be off in its last digit.
        let meets = |target: f64| self.direction.gain(target, value) >= -target.abs() * 1e-9;
        self.target.is_none_or(meets)
    }

    pub fn is_met(&self) -> bool {
        self.is_confirmed && self.best.is_some_and(|best| self.meets_target(best))
    }

    /// A number with its unit.
    pub fn text_of(&self, value: f64) -> String {
        let is_word = self.unit.starts_with(char::is_alphabetic);
        format!(
            "{}{}{}",
            rounded(value),
            if is_word { " " } else { "" },
            self.unit
        )
    }

    /// Such as `120 ms → 40 ms (−67%)`. None until it differs from the start.
    pub fn change(&self) -> Option<String> {
        let (before, best) = (self.before?, self.best?);
        let span = format!("{} → {}", self.text_of(before), self.text_of(best));
        let (low, high) = (before.min(best), before.max(best));
        let percent = (high - low) / before * 100.0;
        let sign = if best < before { '−' } else { '+' };
        Some(match () {
            () if low >= high => return None,
            // A share of a share would be taken for points.
            () if low <= 0.0 || self.unit == "%" => span,
            () if high >= 2.0 * low => format!("{span} ({:.1}×)", high / low),
            () if percent < 10.0 => format!("{span} ({sign}{percent:.1}%)"),
            () => format!("{span} ({sign}{percent:.0}%)"),
        })
    }

    /// The same, if a fresh measurement vouches for it.
    pub fn gain(&self) -> Option<String> {
        self.change().filter(|_| self.is_confirmed)
    }
}

/// To four digits, but a whole number keeps all of its own.
fn rounded(value: f64) -> String {
    let (mut decimals, mut size) = (0, value.abs());
    while size > 0.0 && size < 1000.0 && decimals < MOST_DECIMALS {
        (decimals, size) = (decimals + 1, size * 10.0);
    }
    let text = format!("{value:.decimals$}");
    match decimals {
        0 => text,
        _ => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_gain_reads_otherwise_than_a_large_one() {
        for (before, best, unit, text) in [
            (100.0, 98.0, "ms", Some("100 ms → 98 ms (−2.0%)")),
            (1.8, 0.1, "s", Some("1.8 s → 0.1 s (18.0×)")),
            (1000.0, 1234.56, "", Some("1000 → 1235 (+23%)")),
            (0.000_123_44, 0.0001, "", Some("0.0001234 → 0.0001 (−19%)")),
            (72.5, 90.0, "%", Some("72.5% → 90%")),
            (10.0, 0.0, "", Some("10 → 0")),
            (-3.0, -1.0, "", Some("-3 → -1")),
            (7.0, 7.0, "", None),
        ] {
            let metric = Metric {
                before: Some(before),
                best: Some(best),
                unit: unit.to_owned(),
                ..Metric::default()
            };
            assert_eq!(metric.change().as_deref(), text);
        }
    }
}
