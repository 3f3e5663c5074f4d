//! Reads the time at which a run is to start.

use goalpost_model::{Problem, phrase, submission::StartTime};
use goalpost_support::Result;
use jiff::{
    Timestamp, ToSpan, ZonedDateTime,
    civil::{DateTime, Time},
};

/// In milliseconds since 1970. None for an empty text.
pub fn read(given: &StartTime, now: &ZonedDateTime) -> Result<Option<i64>> {
    let (time, typed) = match given {
        StartTime::Typed(typed) if typed.trim().is_empty() => return Ok(None),
        StartTime::Typed(typed) => (parse(typed.trim(), now), typed.trim().to_owned()),
        StartTime::Milliseconds(time) => {
            (Timestamp::from_millisecond(*time).ok(), time.to_string())
        }
    };
    let hint = phrase!("Write it as 23:00, in 2h, tomorrow 6:30 or 2030-01-31 23:00.");
    let problem = match time {
        Some(time) if time >= now.timestamp() => return Ok(Some(time.as_millisecond())),
        Some(_) => Problem::bad_input("time-past", phrase!("“%{typed}” is in the past.", typed)),
        None => Problem::bad_input("time-invalid", phrase!("“%{typed}” is not a time.", typed)),
    };
    Err(problem.hint(hint).at("startAt"))
}

fn parse(typed: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let words = typed.to_lowercase().replace('：', ":");
    let here = |time: DateTime| {
        Some(
            time.to_zoned_datetime(now.time_zone().clone())
                .ok()?
                .timestamp(),
        )
    };
    let on_day = |days: i64, time: &str| {
        here(
            now.date()
                .saturating_add(days.days())
                .to_datetime(time_of_day(time)?),
        )
    };
    match words.split_once(' ') {
        Some(("in", delay)) => now
            .timestamp()
            .checked_add(humantime::parse_duration(delay).ok()?)
            .ok(),
        Some(("today", time)) => on_day(0, time),
        Some(("tomorrow", time)) => on_day(1, time),
        _ => match on_day(0, &words) {
            Some(today) if today > now.timestamp() => Some(today),
            Some(_) => on_day(1, &words),
            None => typed.parse().ok().or_else(|| {
                let (date, time) = words.split_once([' ', 't'])?;
                here(
                    date.parse::<jiff::civil::Date>()
                        .ok()?
                        .to_datetime(time_of_day(time)?),
                )
            }),
        },
    }
}

fn time_of_day(typed: &str) -> Option<Time> {
    let typed = typed.trim_start_matches("at ").replace(' ', "");
    // Without a colon or "pm", a number could be anything.
    let forms = ["%H:%M", "%H:%M:%S", "%H:%M:%S%.f", "%I:%M%P", "%I%P"];
    forms
        .iter()
        .find_map(|form| Time::strptime(form, &typed).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The clocks go forward that night.
    fn read_on_saturday_evening(typed: &str) -> Result<String, &'static str> {
        let now: ZonedDateTime = "2027-03-27T21:00[Europe/Berlin]".parse().unwrap();
        let time = read(&StartTime::Typed(typed.into()), &now).map_err(|problem| problem.code)?;
        let time = crate::clock::in_zone(time.unwrap(), now.time_zone().clone());
        Ok(time.strftime("%d %H:%M").to_string())
    }

    #[test]
    fn times_as_people_type_them() {
        for (typed, expected) in [
            ("23:00", "27 23:00"),
            (" 6:30 ", "28 06:30"),
            ("21:00", "28 21:00"),
            ("23：15", "27 23:15"),
            ("11pm", "27 23:00"),
            ("11:30 PM", "27 23:30"),
            ("2:30", "28 03:30"),
            ("in 2h", "27 23:00"),
            ("In 1 hour 30 minutes", "27 22:30"),
            ("in 6h", "28 04:00"),
            ("tomorrow at 22:00", "28 22:00"),
            ("2027-03-29 8:00", "29 08:00"),
            ("2027-03-29T08:00", "29 08:00"),
            ("2027-03-29T08:00:00Z", "29 10:00"),
            ("2027-03-29T08:00:00.000+08:00", "29 02:00"),
        ] {
            assert_eq!(
                read_on_saturday_evening(typed).as_deref(),
                Ok(expected),
                "{typed}"
            );
        }
    }

    #[test]
    fn a_refusal_tells_the_past_from_nonsense() {
        for typed in ["today 8:00", "2020-01-01 10:00", "2020-01-01T10:00:00Z"] {
            assert_eq!(read_on_saturday_evening(typed), Err("time-past"), "{typed}");
        }
        for typed in [
            "25:00",
            "23",
            "soon",
            "in",
            "in -2h",
            "in 99999y",
            "2027-02-30 10:00",
        ] {
            assert_eq!(
                read_on_saturday_evening(typed),
                Err("time-invalid"),
                "{typed}"
            );
        }
    }
}
