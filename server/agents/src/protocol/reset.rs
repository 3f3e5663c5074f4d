//! When a rate limit ends, as an error's words state it.

use jiff::{
    Timestamp, ZonedDateTime,
    civil::{DateTime, Time},
    tz::TimeZone,
};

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
        let delay = delay.or_else(|| stated_date(error, TimeZone::system()));
        delay.or_else(|| {
            stated_time(
                error,
                &Timestamp::now().to_zoned_datetime(TimeZone::system()),
            )
        })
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

/// As in "try again at 3:00 PM", which is today, or "try again at Apr 2nd, 2026 3:00 PM".
fn stated_time(error: &str, now: &ZonedDateTime) -> Option<Reset> {
    let error = error.to_lowercase();
    let (_, rest) = error.split_once("try again at ")?;
    let end = [" am", " pm"]
        .iter()
        .filter_map(|half| rest.find(half))
        .min()?;
    let mut stated = rest[..end + " am".len()].to_owned();
    for ending in ["st,", "nd,", "rd,", "th,"] {
        stated = stated.replace(ending, ",");
    }
    let today = || Time::strptime("%I:%M %p", &stated).map(|time| now.date().to_datetime(time));
    let time = DateTime::strptime("%b %d, %Y %I:%M %p", &stated)
        .or_else(|_| today())
        .ok()?;
    // It leaves the seconds out.
    let second = time
        .to_zoned_datetime(now.time_zone().clone())
        .ok()?
        .timestamp()
        .as_second()
        + 60;
    (second > now.timestamp().as_second()).then(|| Reset::at_second(second))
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

    #[test]
    fn a_time_to_try_again_is_of_today_unless_it_has_a_date() {
        let at = |time: &str| time.parse::<Timestamp>().unwrap();
        let now = at("2027-01-02T09:00:00Z").to_zoned_datetime(TimeZone::UTC);
        let read = |time: &str| {
            stated_time(
                &format!("You've hit your usage limit. Try again at {time}."),
                &now,
            )
        };
        let reset = |time| Some(Reset::at_second(at(time).as_second()));
        assert_eq!(read("3:00 PM"), reset("2027-01-02T15:01:00Z"));
        assert_eq!(
            read("Jan 3rd, 2027 12:05 AM"),
            reset("2027-01-03T00:06:00Z")
        );
        assert_eq!(read("8:00 AM"), None);
    }
}
