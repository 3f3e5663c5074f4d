//! The times that a cron expression names, in one time zone.

use std::iter;

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds},
};
use goalpost_model::{Phrase, Problem, phrase};
use goalpost_support::Result;
use jiff::tz::TimeZone;

use crate::clock;

pub struct Rhythm {
    cron: Cron,
    zone: TimeZone,
}

impl Rhythm {
    /// Without a zone, it is the machine's.
    pub fn new(expression: &str, zone: Option<&str>) -> Result<Self> {
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            // As in Vixie cron, `30 2,14 * * *` neither skips nor repeats when the clocks change.
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .build();
        let cron = parser.parse(expression.trim()).map_err(|error| {
            bad_cron(phrase!(
                "“%{expression}” is not a cron expression: %{error}",
                expression,
                error
            ))
        })?;
        let zone = match zone {
            None => TimeZone::system(),
            Some(name) => TimeZone::get(name).map_err(|_| {
                Problem::bad_input(
                    "zone-unknown",
                    phrase!("There is no time zone “%{name}”.", name),
                )
                .hint(phrase!("Give a name such as Europe/Berlin."))
                .at("timeZone")
            })?,
        };
        Ok(Self { cron, zone })
    }

    pub fn zone_name(&self) -> Option<String> {
        self.zone.iana_name().map(str::to_owned)
    }

    pub fn next_after(&self, time: i64) -> Option<i64> {
        let whole_second = clock::in_zone(time - time.rem_euclid(1000), self.zone.clone());
        let next = self.cron.find_next_occurrence(&whole_second, false).ok()?;
        Some(next.timestamp().as_millisecond())
    }

    pub fn times_from(&self, first: Option<i64>) -> impl Iterator<Item = i64> {
        iter::successors(first, |time| self.next_after(*time))
    }
}

pub fn bad_cron(message: Phrase) -> Problem {
    Problem::bad_input("cron-invalid", message)
        .hint(phrase!(
            "Give minute, hour, day, month and weekday: `0 2 * * 1-5` is 2:00 from Monday to Friday."
        ))
        .at("cron")
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    fn times_in_berlin(expression: &str, after: &str) -> Vec<String> {
        let rhythm = Rhythm::new(expression, Some("Europe/Berlin")).unwrap();
        let first = rhythm.next_after(after.parse::<Timestamp>().unwrap().as_millisecond());
        let shown = |time| {
            clock::in_zone(time, rhythm.zone.clone())
                .strftime("%d %H:%M%z")
                .to_string()
        };
        rhythm.times_from(first).take(3).map(shown).collect()
    }

    #[test]
    fn an_hour_that_comes_twice_fires_once() {
        let expected = ["31 02:30+0200", "31 14:30+0100", "01 02:30+0100"];
        assert_eq!(
            times_in_berlin("30 2,14 * * *", "2027-10-30T20:00Z"),
            expected
        );
        // Also when it is asked between the two, or in the second.
        for time in ["2027-10-31T00:30:00.4Z", "2027-10-31T01:10Z"] {
            assert_eq!(times_in_berlin("30 2 * * *", time)[0], "01 02:30+0100");
        }
    }

    #[test]
    fn an_hour_that_is_left_out_still_fires() {
        let expected = ["28 03:00+0200", "29 02:30+0200", "30 02:30+0200"];
        assert_eq!(times_in_berlin("30 2 * * *", "2027-03-27T20:00Z"), expected);
    }

    #[test]
    fn words_are_understood() {
        assert_eq!(
            times_in_berlin("@daily", "2027-01-01T12:00Z")[0],
            "02 00:00+0100"
        );
        assert_eq!(
            times_in_berlin(" 0 9 * * mon ", "2027-01-01T12:00Z")[0],
            "04 09:00+0100"
        );
    }

    #[test]
    fn a_wrong_expression_is_refused_and_an_impossible_one_has_no_time() {
        for expression in ["", "* * *", "61 * * * *", "* * * * * *", "nightly"] {
            let code = Rhythm::new(expression, None)
                .err()
                .map(|problem| problem.code);
            assert_eq!(code, Some("cron-invalid"), "{expression}");
        }
        assert_eq!(Rhythm::new("0 0 30 2 *", None).unwrap().next_after(0), None);
    }
}
