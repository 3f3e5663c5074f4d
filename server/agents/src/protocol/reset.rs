//! When a rate limit ends, as an error's words state it.

use jiff::{civil::DateTime, tz::TimeZone};

/// When a rate limit ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reset {
    /// In milliseconds since 1970.
    At(i64),
    AfterSeconds(u64),
}

impl Reset {
    pub(super) fn at_second(second: i64) -> Self {
        Self::At(second.saturating_mul(1000))
    }

    /// A CLI words a date for the machine that it runs on.
    pub(super) fn stated_in(error: &str) -> Option<Self> {
        let delay = stated_delay(error).map(Self::AfterSeconds);
        delay.or_else(|| stated_date(error, TimeZone::system()))
    }
}

/// As in "reset on April 19, 2026 at 9:00 PM".
fn stated_date(error: &str, zone: TimeZone) -> Option<Reset> {
    let (_, rest) = error.split_once("reset on ")?;
    let words: Vec<&str> = rest.split_whitespace().take(6).collect();
    let date = words.join(" ");
    let date = date.trim_end_matches(|c: char| !c.is_alphanumeric());
    let time = DateTime::strptime("%B %d, %Y at %I:%M %p", date).ok()?;
    let time = time.to_zoned_datetime(zone).ok()?;
    Some(Reset::At(time.timestamp().as_millisecond()))
}

/// The seconds in "retry after 30s" or "reset after 1h2m3s", rounded up.
pub(super) fn stated_delay(error: &str) -> Option<u64> {
    let error = error.to_lowercase();
    let leads = [
        "retry after ",
        "retry in ",
        "reset after ",
        "reset in ",
        "resets in ",
        "try again in ",
    ];
    let (_, delay) = leads.iter().find_map(|lead| error.split_once(lead))?;
    let mut rest = delay.trim_start_matches('~');
    let mut total: Option<u64> = None;
    while let Some((seconds, after)) = leading_duration(rest) {
        total = Some(seconds.saturating_add(total.unwrap_or(0)));
        rest = after.trim_start();
    }
    total
}

/// The seconds of one number with its unit, and the text after them.
fn leading_duration(text: &str) -> Option<(u64, &str)> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = text.strip_suffix(after_number)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut amount: u64 = whole.parse().ok()?;
    if fraction.contains(|digit: char| digit != '0') {
        amount = amount.saturating_add(1);
    }
    let from_unit = after_number.trim_start();
    let after_unit = from_unit.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let unit_seconds = match from_unit.strip_suffix(after_unit)? {
        "s" | "second" | "seconds" => 1,
        "m" | "min" | "minute" | "minutes" => 60,
        "h" | "hour" | "hours" => 3600,
        "d" | "day" | "days" => 86_400,
        _ => return None,
    };
    Some((amount.saturating_mul(unit_seconds), after_unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_delay_is_read_in_any_unit() {
        for (error, seconds) in [
            ("Please retry in 34.07s.", Some(35)),
            ("Your quota will reset after 1h2m3s", Some(3723)),
            ("try again in 2 minutes 5 seconds", Some(125)),
            ("Try again in ~12 min.", Some(720)),
            (
                "Please wait for your limit to reset in 2 hours 5 minutes or switch",
                Some(7500),
            ),
            ("retry after lunch", None),
        ] {
            assert_eq!(stated_delay(error), seconds, "{error}");
        }
    }

    #[test]
    fn a_stated_date_is_in_the_machines_zone() {
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let expected: jiff::Timestamp = "2026-04-09T19:00Z".parse().unwrap();
        for ending in ["9:00 PM or switch models.", "9:00\u{202f}PM."] {
            let error = format!("Wait for your limit to reset on April 9, 2026 at {ending}");
            assert_eq!(
                stated_date(&error, zone.clone()),
                Some(Reset::At(expected.as_millisecond()))
            );
        }
        assert_eq!(stated_date("It will reset on Monday.", zone), None);
    }
}
