//! Dates as files and people spell them. One without a time zone is taken as UTC.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// Day numbers of a spreadsheet, from 1954 to 2119.
const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;
const SERIAL_OF_1970: f64 = 25_569.0;

/// How to read a date such as 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// What a text can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// One moment, however the file orders day and month.
    Plain(Timestamp),
    /// One moment, which shows the order.
    Ordered(Timestamp, DateOrder),
    /// Day first, and month first.
    Either(Timestamp, Timestamp),
}

/// Reads one date that stands alone. The error is a sentence.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    match read(text) {
        Some(Reading::Plain(date) | Reading::Ordered(date, _)) => not_in_future(date),
        Some(Reading::Either(..)) => {
            Err("The date may start with the day or the month. Write it as 2024-01-31.".to_owned())
        }
        None => Err("The date cannot be read. Write it as 2024-01-31.".to_owned()),
    }
}

/// Refuses a date on which nothing can have been saved yet.
pub fn not_in_future(date: Timestamp) -> Result<Timestamp, String> {
    // Tomorrow has begun in some time zones.
    if date > Timestamp::now() + SignedDuration::from_hours(24) {
        return Err("The date lies in the future.".to_owned());
    }
    Ok(date)
}

/// What `text` can mean, if it is a date.
pub fn read(text: &str) -> Option<Reading> {
    let text = text.trim();
    let exact = (text.parse().ok())
        .or_else(|| {
            jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(text)
                .ok()
        })
        .or_else(|| from_number(text));
    exact.map(Reading::Plain).or_else(|| from_words(text))
}

/// Seconds, milliseconds or microseconds since 1970, `20240131`, or a spreadsheet's day number.
fn from_number(text: &str) -> Option<Timestamp> {
    let number: f64 = text.replace(',', ".").parse().ok()?;
    // A spreadsheet's 1.7E+09 has lost the digits that tell the day.
    if !text
        .bytes()
        .all(|b| b.is_ascii_digit() || b".,".contains(&b))
    {
        return None;
    }
    let milliseconds = match number {
        1e14..1e16 => number / 1e3,
        1e11..1e13 => number,
        1e8..1e10 => number * 1e3,
        _ if SERIAL_DAYS.contains(&number) => ((number - SERIAL_OF_1970) * 86_400.0).round() * 1e3,
        _ => return at_utc(text.parse().ok()?, Time::midnight()),
    };
    Timestamp::from_millisecond(milliseconds as i64).ok()
}

fn at_utc(date: Date, time: Time) -> Option<Timestamp> {
    Offset::UTC.to_timestamp(date.to_datetime(time)).ok()
}

fn from_words(text: &str) -> Option<Reading> {
    let text = text.to_lowercase();
    // The time starts with the digits before the first colon.
    let start = text.find(':').and_then(|colon| text.get(..colon));
    let start = start.map(|head| head.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (day, clock) = text.split_at(start.unwrap_or(text.len()));
    let (time, offset) = time_of(clock)?;

    let (mut numbers, mut month) = (Vec::new(), None);
    // The `T` before a time, but not the end of a month's name.
    let day = day
        .strip_suffix('t')
        .filter(|_| !clock.is_empty())
        .unwrap_or(day);
    let words = day.split(|c: char| !c.is_ascii_alphanumeric());
    for word in words.filter(|word| !["", "at", "of"].contains(word)) {
        let digits = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|end| word.strip_suffix(end));
        let named = MONTHS
            .iter()
            .position(|name| word.len() >= 3 && name.starts_with(word));
        if let Ok(number) = digits.unwrap_or(word).parse::<i16>() {
            numbers.push(number);
        } else if let Some(index) = named.filter(|_| month.is_none()) {
            month = Some(index as i16 + 1);
        } else if !WEEKDAYS.iter().any(|name| word.starts_with(name)) {
            return None;
        }
    }
    let moment = |year: i16, month: i16, day: i16| {
        let year = match year {
            0..70 => year + 2000,
            70..100 => year + 1900,
            1000.. => year,
            _ => return None,
        };
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        offset.to_timestamp(date.to_datetime(time)).ok()
    };
    match (month, numbers.as_slice()) {
        (Some(month), &[year @ (1000..), day] | &[day, year]) => {
            moment(year, month, day).map(Reading::Plain)
        }
        (None, &[year @ (1000..), month, day]) => moment(year, month, day).map(Reading::Plain),
        // `24-01-15` may as well start with the year.
        (None, &[a, b, c @ ..100]) if day.contains('-') && a != c && moment(a, b, c).is_some() => {
            None
        }
        (None, &[a, b, year]) => match (moment(year, b, a), moment(year, a, b)) {
            // No country writes the month first with dots.
            (Some(first), Some(second)) if first == second || day.contains('.') => {
                Some(Reading::Plain(first))
            }
            (Some(first), Some(second)) => Some(Reading::Either(first, second)),
            (Some(date), None) => Some(Reading::Ordered(date, DateOrder::Dmy)),
            (None, date) => Some(Reading::Ordered(date?, DateOrder::Mdy)),
        },
        _ => None,
    }
}

/// Reads `9:05`, `09:05:30.5 pm` or `09:05 +02:00`, in lower case.
fn time_of(clock: &str) -> Option<(Time, Offset)> {
    if clock.is_empty() {
        return Some((Time::midnight(), Offset::UTC));
    }
    let rest = clock.trim_start_matches(|c: char| c.is_ascii_digit() || ":.".contains(c));
    let (hour, minutes) = clock.strip_suffix(rest)?.split_once(':')?;
    let rest = rest.replace(|c: char| c.is_whitespace() || c == '.', "");
    let hour: u8 = hour.parse().ok()?;
    let (hour, zone) = match rest.split_at_checked(2) {
        Some(("am", zone)) => (hour % 12, zone),
        Some(("pm", zone)) => (hour % 12 + 12, zone),
        _ => (hour, rest.as_str()),
    };
    let offset = match zone.trim_start_matches("utc").trim_start_matches("gmt") {
        "" | "z" => Offset::UTC,
        zone => {
            let midnight: Timestamp = format!("1970-01-01T00:00{zone}").parse().ok()?;
            Offset::from_seconds((-midnight.as_second()).try_into().ok()?).ok()?
        }
    };
    Some((format!("{hour:02}:{minutes}").parse().ok()?, offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_moment() {
        let days = "2024-08-31|2024/8/31|20240831|31.08.2024|31/8/24|8/31/2024|31-Aug-24|45535|\
                    August 31st, 2024|Saturday, 31 AUGUST 2024|2024年8月31日|1725062400";
        let times = "2024-08-31T14:05:00Z|2024-08-31 14:05|2024-08-31t14:05:00.000|\
                     2024-08-31 16:05:00 +0200|8/31/2024 2:05 PM|Sat, 31 Aug 2024 14:05:00 GMT|\
                     1725113100000|1725113100000000|Aug 31, 2024 at 2:05pm UTC";
        for (all, moment) in [
            (days, "2024-08-31T00:00:00Z"),
            (times, "2024-08-31T14:05:00Z"),
        ] {
            for text in all.split('|') {
                assert_eq!(parse(text), Ok(moment.parse().unwrap()), "{text}");
            }
        }
        assert_eq!(parse("2024 31 August"), parse("2024-08-31"));
    }

    #[test]
    fn nothing_is_guessed() {
        for (text, cause) in [
            ("01/02/2024", "day or the month"),
            ("9999-01-01", "future"),
            ("1.7E+09", "cannot be read"),
            ("2024", "cannot be read"),
            ("24-01-15", "Write it as 2024-01-31"),
            ("2024-02-30", "cannot be read"),
            ("2024-02-03 10:00 CET", "cannot be read"),
            ("é:1", "cannot be read"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
