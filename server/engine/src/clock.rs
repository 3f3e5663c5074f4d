//! The clock that waits, schedules and budgets go by. Times are milliseconds since 1970.
//!
//! A test can put it forward. The times of files and events are always the system's.

use std::{env, fs, path::PathBuf, sync::LazyLock, time::Duration};

use jiff::{Timestamp, ToSpan, ZonedDateTime, tz::TimeZone};

/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const LONGEST_NAP: Duration = Duration::from_mins(1);

/// It holds the milliseconds by which the clock is ahead.
static LEAD_FILE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os("GOALPOST_CLOCK_LEAD").map(PathBuf::from));

pub fn now() -> i64 {
    let lead = LEAD_FILE
        .as_ref()
        .and_then(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
    goalpost_support::now().saturating_add(lead.unwrap_or(0))
}

/// How long to sleep before looking whether `time` has come.
pub(crate) fn nap_before(time: i64) -> Duration {
    let milliseconds = u64::try_from(time.saturating_sub(now())).unwrap_or(0);
    Duration::from_millis(milliseconds).min(LONGEST_NAP)
}

pub(crate) fn in_zone(time: i64, zone: TimeZone) -> ZonedDateTime {
    let timestamp = Timestamp::from_millisecond(time).unwrap_or(Timestamp::MAX);
    timestamp.to_zoned_datetime(zone)
}

pub(crate) fn local(time: i64) -> ZonedDateTime {
    in_zone(time, TimeZone::system())
}

/// As in `Thu 2026-12-31 23:00`.
pub fn local_text(time: i64) -> String {
    local(time).strftime("%a %Y-%m-%d %H:%M").to_string()
}

/// When the day begins that is `days` after that of `time`.
pub(crate) fn start_of_day(time: &ZonedDateTime, days: i64) -> i64 {
    let day = time.date().saturating_add(days.days());
    let start = day.to_zoned_datetime(time.time_zone().clone());
    start.map_or(i64::MAX, |start| start.timestamp().as_millisecond())
}

pub(crate) fn start_of_week(time: &ZonedDateTime) -> i64 {
    start_of_day(time, -i64::from(time.weekday().to_monday_zero_offset()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_on_which_the_clocks_change_is_not_24_hours() {
        let sunday: ZonedDateTime = "2027-03-28T12:00[Europe/Berlin]".parse().unwrap();
        let hours = |from: i64, to: i64| (to - from) / 3_600_000;
        assert_eq!(
            hours(start_of_day(&sunday, 0), start_of_day(&sunday, 1)),
            23
        );
        assert_eq!(
            hours(start_of_week(&sunday), start_of_day(&sunday, 0)),
            6 * 24
        );
    }
}
