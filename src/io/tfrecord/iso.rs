//! Dates, times and durations from ISO 8601 text, exactly or not at all.

use chrono::{NaiveDate, NaiveTime, Timelike};

use super::Outcome;
use super::blame::brief;
use crate::Schema;
use crate::io::Problem;
use crate::nested::{DateUnit, Kind, TimeUnit};

/// Every length of time here is in nanoseconds.
type Span = i128;

const SECOND: Span = 1_000_000_000;
const MINUTE: Span = 60 * SECOND;
const HOUR: Span = 60 * MINUTE;
const DAY: Span = 24 * HOUR;

/// The count that `text` stands for in a date, time, datetime or duration.
pub fn parse(schema: &Schema, text: &[u8]) -> Outcome<i64> {
    let tick = |unit: TimeUnit| SECOND / Span::from(unit.per_second());
    let (read, tick, form): (fn(&str) -> Option<Span>, _, _) = match *schema.kind() {
        Kind::Date(DateUnit::Day) => (date, DAY, "date"),
        Kind::Date(DateUnit::Millisecond) => (date, tick(TimeUnit::Millisecond), "date"),
        Kind::Time(unit) => (time, tick(unit), "time with no zone"),
        Kind::DateTime(unit, None) => (local, tick(unit), "datetime with no zone"),
        Kind::DateTime(unit, Some(_)) => (zoned, tick(unit), "datetime with `Z` or an offset"),
        Kind::Duration(unit) => (duration, tick(unit), "duration with no years or months"),
        _ => unreachable!("only these are read from text"),
    };
    let span = str::from_utf8(text).ok().and_then(read);
    let span = span.ok_or_else(|| Problem::bad_string(format!("an ISO 8601 {form}"), text))?;
    let count = i64::try_from(span / tick).ok().filter(|_| span % tick == 0);
    count.ok_or_else(|| {
        Problem::bad_string(format!("a value that {} holds exactly", brief(schema)), text)
    })
}

fn date(text: &str) -> Option<Span> {
    // chrono would take `24-01-02` to be in the first century.
    text.get(1..4).filter(|year| !year.contains('-'))?;
    let days = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.to_epoch_days();
    Some(Span::from(days) * DAY)
}

fn time(text: &str) -> Option<Span> {
    // chrono would drop any digits past the ninth, so it is given only whole seconds.
    let (whole, fraction) = split_fraction(text, SECOND)?;
    let has_seconds = whole != text || whole.matches(':').count() > 1;
    let time = NaiveTime::parse_from_str(whole, if has_seconds { "%H:%M:%S" } else { "%H:%M" });
    // No count stands for a leap second.
    let time = time.ok().filter(|time| time.nanosecond() == 0)?;
    Some(Span::from(time.num_seconds_from_midnight()) * SECOND + fraction)
}

fn local(text: &str) -> Option<Span> {
    let (day, clock) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00"));
    Some(date(day)? + time(clock)?)
}

fn zoned(text: &str) -> Option<Span> {
    let (clock, zone) = text.split_at(text.rfind(['Z', 'z', '+', '-'])?);
    let offset = match zone.split_at(1) {
        ("Z" | "z", "") => 0,
        ("+", offset) => zone_offset(offset)?,
        ("-", offset) => -zone_offset(offset)?,
        _ => return None,
    };
    Some(local(clock).filter(|_| clock.contains(':'))? - offset)
}

/// `hh`, `hhmm` or `hh:mm`.
fn zone_offset(text: &str) -> Option<Span> {
    let (hours, rest) = text.split_at_checked(2)?;
    let minutes = if rest.is_empty() { "00" } else { rest.strip_prefix(':').unwrap_or(rest) };
    let (hours, count) = (digits(hours)?, digits(minutes)?);
    (hours < 24 && count < 60 && minutes.len() == 2).then(|| hours * HOUR + count * MINUTE)
}

/// A day is taken to be 24 hours. Years and months have no one length.
fn duration(text: &str) -> Option<Span> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let text = text.strip_prefix('P').filter(|rest| !rest.is_empty() && !rest.ends_with('T'))?;
    let (days, clock) = text.split_once('T').unwrap_or((text, ""));
    let days = sum_of(days, &[('W', 7 * DAY), ('D', DAY)])?;
    Some(sign * (days + sum_of(clock, &[('H', HOUR), ('M', MINUTE), ('S', SECOND)])?))
}

/// Numbers that are each followed by the letter of one of these units, in order.
fn sum_of(mut text: &str, units: &[(char, Span)]) -> Option<Span> {
    let mut sum = 0;
    for &(letter, unit) in units {
        if let Some((number, rest)) = text.split_once(letter) {
            let (whole, fraction) = split_fraction(number, unit)?;
            (sum, text) = (sum + digits(whole)? * unit + fraction, rest);
        }
    }
    text.is_empty().then_some(sum)
}

/// What comes before any decimal mark, and the part of a `unit` that comes after it.
fn split_fraction(text: &str, unit: Span) -> Option<(&str, Span)> {
    let Some((whole, decimals)) = text.split_once(['.', ',']) else { return Some((text, 0)) };
    let decimals = decimals.get(..decimals.trim_end_matches('0').len().max(1))?;
    let scale = Span::checked_pow(10, decimals.len().try_into().ok()?)?;
    let scaled = digits(decimals)? * unit;
    (scaled % scale == 0).then_some((whole, scaled / scale))
}

/// A number small enough that no sum of them in any unit overflows.
fn digits(text: &str) -> Option<Span> {
    text.parse::<u64>().ok().filter(|_| !text.starts_with('+')).map(Span::from)
}
