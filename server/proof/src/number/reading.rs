//! The number in a line of output, as people and their tools write it.

use std::sync::LazyLock;

use goalpost_model::{
    Phrase,
    metric::{Direction, Metric},
    phrase,
};
use regex::Regex;
use serde::{Deserialize, Serialize};

/// Digits that follow a letter, as in `p95`, are part of a name.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r"(?:^|[^A-Za-z0-9_.,−-])(?<sign>[-−])?(?:(?<minutes>[0-9]+)m)?",
        r"(?<digits>(?:[0-9]{1,3}(?:[_'\u{a0}\u{202f}][0-9]{3})+|[0-9]+)(?:[.,][0-9]+)*|\.[0-9]+)(?<power>[eE][-+]?[0-9]+)?",
        r"(?:[ \t\u{a0}\u{2009}\u{202f}]*(?<unit>%|[A-Za-zµμ]+(?:/[A-Za-z]+)?(?-u:\b)))?",
    ];
    Regex::new(&parts.concat()).expect("the pattern is valid")
});

/// Tools change the unit as a number grows or shrinks. Each row's names are worth its factor.
const TIMES: [(&str, f64); 6] = [
    ("ns nsec nanoseconds", 1e-9),
    ("us µs μs usec microseconds", 1e-6),
    ("ms msec millisecond milliseconds", 1e-3),
    ("s sec secs second seconds", 1.0),
    ("min mins minute minutes", 60.0),
    ("h hour hours", 3600.0),
];
const SIZES: [(&str, f64); 7] = [
    ("b byte bytes", 1.0),
    ("k kb", 1e3),
    ("m mb", 1e6),
    ("g gb", 1e9),
    ("kib", 1024.0),
    ("mib", 1024.0 * 1024.0),
    ("gib", 1024.0 * 1024.0 * 1024.0),
];

/// What a command has been seen to mean by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comma {
    Thousands,
    Decimal,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub value: f64,
    pub unit: String,
    pub comma: Option<Comma>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unreadable {
    NoNumber,
    SeveralNumbers,
    Ambiguous { digits: String },
    OtherUnit { unit: String, expected: String },
}

impl Unreadable {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NoNumber => phrase!("It holds no number."),
            Self::SeveralNumbers => phrase!("It holds several numbers."),
            Self::Ambiguous { digits } => phrase!(
                "Does %{digits} mean %{whole} or %{decimal}?",
                digits,
                whole = digits.replace(',', ""),
                decimal = digits.replace(',', ".")
            ),
            Self::OtherUnit { unit, expected } => phrase!(
                "Its unit “%{unit}” does not go with “%{expected}”.",
                unit,
                expected
            ),
        }
    }
}

impl Reading {
    pub fn of_line(line: &str, comma: Option<Comma>) -> Result<Self, Unreadable> {
        // What follows is the spread.
        let line = line
            .split('±')
            .next()
            .and_then(|line| line.split("+/-").next())
            .unwrap_or(line);
        let found: Vec<_> = NUMBER.captures_iter(line).collect();
        let is_share =
            |one: &regex::Captures| one.name("unit").is_some_and(|unit| unit.as_str() == "%");
        let one = match found.as_slice() {
            [] => return Err(Unreadable::NoNumber),
            // Such as the total of a coverage report, after its counts.
            [others @ .., last]
                if others.is_empty() || (is_share(last) && !others.iter().any(is_share)) =>
            {
                last
            }
            _ => return Err(Unreadable::SeveralNumbers),
        };
        let part = |name| one.name(name).map_or("", |part| part.as_str());
        let (digits, comma) = plain_digits(part("digits"), comma)?;
        let parse = |text: &str| text.parse::<f64>().ok().filter(|value| value.is_finite());
        let size = parse(&(digits + part("power"))).ok_or(Unreadable::NoNumber)?
            + 60.0 * parse(part("minutes")).unwrap_or(0.0);
        Ok(Self {
            value: if part("sign").is_empty() { size } else { -size },
            unit: part("unit").to_owned(),
            comma,
        })
    }

    /// For a command that has given numbers before: of two meanings, the one nearer to the `last`.
    pub fn near(
        line: &str,
        comma: Option<Comma>,
        last: f64,
        unit: &str,
    ) -> Result<Self, Unreadable> {
        match Self::of_line(line, comma) {
            Err(Unreadable::Ambiguous { .. }) if last > 0.0 => {
                let (large, small) = (
                    Self::of_line(line, Some(Comma::Thousands))?,
                    Self::of_line(line, Some(Comma::Decimal))?,
                );
                Ok(
                    if large.in_unit(unit)? * small.in_unit(unit)? < last * last {
                        large
                    } else {
                        small
                    },
                )
            }
            other => other,
        }
    }

    /// A word that is no unit, such as `warnings`, may come and go.
    pub fn in_unit(&self, expected: &str) -> Result<f64, Unreadable> {
        match (scale(&self.unit), scale(expected)) {
            _ if self.unit == expected || self.value == 0.0 => Ok(self.value),
            (Some((kind, own)), Some((wanted, other))) if kind == wanted => {
                Ok(self.value * own / other)
            }
            (None, None) => Ok(self.value),
            // `ls -h` and `du -h` print bytes bare.
            (None, Some((1, other))) if self.unit.is_empty() => Ok(self.value / other),
            (Some((1, own)), None) if expected.is_empty() => Ok(self.value * own),
            _ => Err(Unreadable::OtherUnit {
                unit: self.unit.clone(),
                expected: expected.to_owned(),
            }),
        }
    }

    /// The number that it asks for, if it is a target.
    pub fn as_target(&self, before: f64, metric: &Metric) -> Result<f64, Unreadable> {
        let unit = metric.unit.as_str();
        // "Coverage to 90%" cannot mean less than there is.
        let is_percentage = unit == "%" || metric.command.contains("cov");
        let is_own_share =
            is_percentage && metric.direction == Direction::Maximize && self.value <= 100.0;
        match self.unit.as_str() {
            "%" if !is_own_share => Ok(before * self.value / 100.0),
            "" | "%" => Ok(self.value),
            // Neither is a share of the start, though it looks like one.
            "x" | "X" => Err(Unreadable::OtherUnit {
                unit: self.unit.clone(),
                expected: unit.to_owned(),
            }),
            _ => self.in_unit(unit),
        }
    }
}

/// Whether it is a time (0) or a size (1), and what it is worth.
fn scale(unit: &str) -> Option<(usize, f64)> {
    let unit = unit.to_lowercase();
    let unit = unit.split('/').next().unwrap_or_default();
    [&TIMES[..], &SIZES[..]]
        .iter()
        .enumerate()
        .find_map(|(kind, rows)| {
            let row = rows
                .iter()
                .find(|(names, _)| names.split(' ').any(|name| name == unit));
            row.map(|(_, factor)| (kind, *factor))
        })
}

pub(super) fn is_time(unit: &str) -> bool {
    matches!(scale(unit), Some((0, _)))
}

/// Without marks between thousands, and with a point before the decimals.
fn plain_digits(digits: &str, known: Option<Comma>) -> Result<(String, Option<Comma>), Unreadable> {
    let mut digits = digits.to_owned();
    digits.retain(|sign| sign.is_ascii_digit() || ".,".contains(sign));
    let comma = match digits.rsplit_once(',') {
        None if known == Some(Comma::Decimal) && digits.contains('.') => Comma::Decimal,
        None => return Ok((digits, known)),
        Some((start, end)) if end.contains('.') || start.contains(',') => Comma::Thousands,
        Some((start, end))
            if start.contains('.')
                || end.len() != 3
                || start.len() > 3
                || start.starts_with('0') =>
        {
            Comma::Decimal
        }
        Some(_) => known.ok_or_else(|| Unreadable::Ambiguous {
            digits: digits.clone(),
        })?,
    };
    let plain = match comma {
        Comma::Thousands => digits.replace(',', ""),
        Comma::Decimal => digits.replace('.', "").replace(',', "."),
    };
    Ok((plain, Some(comma)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Reading, Unreadable> {
        Reading::of_line(line, None)
    }

    #[test]
    fn numbers_are_read_as_tools_print_them() {
        for (line, value, unit) in [
            ("42", 42.0, ""),
            ("   7\r", 7.0, ""),
            ("-3.5", -3.5, ""),
            (".25", 0.25, ""),
            ("1.5e-3", 0.0015, ""),
            ("12.5ms", 12.5, "ms"),
            ("3 µs", 3.0, "µs"),
            ("3\u{a0}ms", 3.0, "ms"),
            ("3   ms", 3.0, "ms"),
            ("87.5 %", 87.5, "%"),
            ("1,234.5", 1234.5, ""),
            ("1,234,567 ops/s", 1_234_567.0, "ops/s"),
            ("1.234,5", 1234.5, ""),
            ("0,125 s", 0.125, "s"),
            ("12,5", 12.5, ""),
            ("1_000_000", 1e6, ""),
            ("1\u{202f}234,5", 1234.5, ""),
            ("$3.50", 3.5, ""),
            ("Found 3 errors.", 3.0, "errors"),
            ("p95 latency: 120 ms", 120.0, "ms"),
            ("score=0.91", 0.91, ""),
            ("sha-256: 5 ms", 5.0, "ms"),
            ("102.4 ms ± 1.1 ms", 102.4, "ms"),
            ("TOTAL    120     12    90%", 90.0, "%"),
            ("real\t1m2.500s", 62.5, "s"),
            ("1.2M\tdist", 1.2, "M"),
            ("耗时：35 毫秒", 35.0, ""),
        ] {
            let reading = read(line).unwrap_or_else(|why| panic!("{line}: {why:?}"));
            assert_eq!(
                (reading.value, reading.unit.as_str()),
                (value, unit),
                "{line}"
            );
        }
    }

    #[test]
    fn what_could_be_several_numbers_is_refused() {
        for line in ["", "done", "NaN", "inf", "v2", "1e999", "1.2.3"] {
            assert_eq!(read(line), Err(Unreadable::NoNumber), "{line}");
        }
        for line in [
            "3 errors, 9 warnings",
            "7/10",
            "80% 90%",
            "0:01.23",
            "1 234",
        ] {
            assert_eq!(read(line), Err(Unreadable::SeveralNumbers), "{line}");
        }
        let question = read("1,234").unwrap_err().phrase();
        assert_eq!(question.to_string(), "Does 1,234 mean 1234 or 1.234?");
    }

    #[test]
    fn a_comma_means_what_it_meant_before() {
        for (first, later, value) in [
            ("1,234,567", "1,234", 1234.0),
            ("12,5", "1,234", 1.234),
            ("1.234,5", "1.234", 1234.0),
        ] {
            let reading = Reading::of_line(later, read(first).unwrap().comma);
            assert_eq!(reading.map(|reading| reading.value), Ok(value));
        }
    }

    #[test]
    fn a_number_that_grows_past_a_thousand_is_not_taken_for_a_fraction() {
        let near = |last| Reading::near("1,234", None, last, "").map(|reading| reading.value);
        assert_eq!((near(987.0), near(2.0)), (Ok(1234.0), Ok(1.234)));
    }

    #[test]
    fn a_number_that_changes_its_unit_is_converted() {
        for (line, unit, value) in [
            ("900 ms", "s", Some(0.9)),
            ("2 MiB", "KiB", Some(2048.0)),
            ("1 warning", "warnings", Some(1.0)),
            ("500", "K", Some(0.5)),
            ("5 MB", "ms", None),
            ("5", "ms", None),
        ] {
            assert_eq!(read(line).unwrap().in_unit(unit).ok(), value, "{line}");
        }
    }

    #[test]
    fn a_target_is_a_number_or_a_share_of_the_start() {
        use Direction::{Maximize, Minimize};
        for (typed, unit, direction, value) in [
            ("50%", "s", Minimize, Some(40.0)),
            ("200%", "", Maximize, Some(160.0)),
            ("90%", "%", Maximize, Some(90.0)),
            ("90%", " by coverage report", Maximize, Some(90.0)),
            ("50%", "%", Minimize, Some(40.0)),
            ("500ms", "s", Minimize, Some(0.5)),
            ("3", "s", Minimize, Some(3.0)),
            ("2x", "", Minimize, None),
        ] {
            let (unit, command) = unit.split_once(" by ").unwrap_or((unit, ""));
            let metric = Metric {
                unit: unit.to_owned(),
                command: command.to_owned(),
                direction,
                ..Metric::default()
            };
            assert_eq!(
                read(typed).unwrap().as_target(80.0, &metric).ok(),
                value,
                "{typed}"
            );
        }
    }
}
