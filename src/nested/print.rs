//! A batch on the host as a table.

use std::fmt::{self, Debug, Display, Formatter, Write};

use chrono::{DateTime, NaiveTime, Utc};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::layout::Layout;
use super::{DateUnit, Datum, HostBatch, Kind, TimeUnit};
use crate::Type;
use crate::notation::{Name, enclose};

/// The rows that a table shows at each end.
const SHOWN_ROWS: usize = 10;
/// The widest column of a table.
const WIDEST: usize = 48;

/// Text that stops at a width, so that a huge value takes no longer to print than a small one.
struct Clipped {
    text: String,
    room: usize,
}

impl Write for Clipped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            let width = character.width().unwrap_or(0).max(1);
            self.room = self.room.checked_sub(width).ok_or(fmt::Error)?;
            self.text.push(character);
        }
        Ok(())
    }
}

/// `value` in at most `width` columns, and then an ellipsis if there was more.
pub(crate) fn clip(value: impl Display, width: usize) -> String {
    let mut clipped = Clipped { text: String::new(), room: width };
    if write!(clipped, "{value}").is_err() {
        clipped.text.push('…');
    }
    clipped.text
}

impl HostBatch {
    /// A slot that is not hidden, as text on one line.
    pub(crate) fn cell(&self, slot: usize) -> impl Display + '_ {
        fmt::from_fn(move |f| self.write_cell(f, slot))
    }

    fn write_cell(&self, f: &mut Formatter<'_>, slot: usize) -> fmt::Result {
        let name = |place: usize| Name(&self.schema.fields()[place].name);
        match (self.schema.kind(), &self.layout) {
            (Kind::Unit, _) => f.write_str("()"),
            (Kind::Text, _) => write!(f, "{:?}", String::from_utf8_lossy(self.string(slot))),
            (Kind::Bytes | Kind::Id, _) => write!(f, "b\"{}\"", self.string(slot).escape_ascii()),
            (Kind::Enum(dictionary), _) => dictionary.entries().write_cell(f, self.code(slot)),
            (kind, Layout::Values(_)) => write_scalar(f, kind, &self.datum(slot)),
            (_, Layout::Nullable(Some(mask), _)) if mask[slot] == 0 => f.write_str("null"),
            (_, Layout::Nullable(_, inner)) => inner.write_cell(f, slot),
            (Kind::Map(..), Layout::List(_, entry)) => {
                let part = |place: usize, slot| entry.layout.children()[place].cell(slot);
                enclose(f, ["{", "}"], self.items(slot), |f, slot| {
                    write!(f, "{}: {}", part(0, slot), part(1, slot))
                })
            }
            (_, Layout::List(_, item) | Layout::Array(_, item)) => {
                enclose(f, ["[", "]"], self.items(slot), |f, slot| item.write_cell(f, slot))
            }
            (_, Layout::Struct(fields)) => enclose(f, ["{", "}"], 0..fields.len(), |f, place| {
                write!(f, "{}: {}", name(place), fields[place].cell(slot))
            }),
            (_, Layout::Union(tags, variants)) => {
                let tag = usize::from(tags[slot]);
                write!(f, "{}({})", name(tag), variants[tag].cell(slot))
            }
        }
    }
}

/// The moment `count` units after 1970 began, if the calendar reaches it.
fn moment(count: i64, unit: TimeUnit) -> Option<DateTime<Utc>> {
    let per_second = unit.per_second();
    let nanoseconds = count.rem_euclid(per_second) * (1_000_000_000 / per_second);
    DateTime::from_timestamp(count.div_euclid(per_second), nanoseconds as u32)
}

/// A date or a time in ISO 8601, if it is one that can be so written.
fn iso(kind: &Kind, count: i64) -> Option<String> {
    Some(match *kind {
        Kind::Date(DateUnit::Day) => {
            moment(count * 86_400, TimeUnit::Second)?.date_naive().to_string()
        }
        Kind::Date(DateUnit::Millisecond) => {
            let moment = moment(count, TimeUnit::Millisecond)?;
            (moment.time() == NaiveTime::MIN).then(|| moment.date_naive().to_string())?
        }
        Kind::Time(unit) if (0..86_400 * unit.per_second()).contains(&count) => {
            moment(count, unit)?.time().to_string()
        }
        Kind::DateTime(unit, None) => format!("{:?}", moment(count, unit)?.naive_utc()),
        Kind::DateTime(unit, Some(_)) => format!("{:?}", moment(count, unit)?),
        _ => return None,
    })
}

fn write_scalar(f: &mut Formatter<'_>, kind: &Kind, scalar: &Datum) -> fmt::Result {
    match (kind, scalar) {
        (Kind::Scalar(Type::F16 | Type::F32), &Datum::Float(value)) => {
            write!(f, "{:?}", value as f32)
        }
        (Kind::Duration(unit), Datum::Int(count)) => write!(f, "{count}{unit}"),
        (_, &Datum::Int(count)) if let Some(text) = iso(kind, count as i64) => f.write_str(&text),
        _ => f.write_str(&scalar.describe()),
    }
}

/// A table with a column for each field. It leaves out the middle of many rows, and the ends of
/// long values. With `{:#}` it leaves out nothing. A datetime with a zone is shown in UTC.
impl Display for HostBatch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_cut = !f.alternate() && self.len > 2 * SHOWN_ROWS;
        let rows: Vec<Option<usize>> = match is_cut {
            true => {
                let (first, last) = (0..SHOWN_ROWS, self.len - SHOWN_ROWS..self.len);
                first.map(Some).chain([None]).chain(last.map(Some)).collect()
            }
            false => (0..self.len).map(Some).collect(),
        };
        let widest = if f.alternate() { usize::MAX } else { WIDEST };
        let column = |name: Option<&str>, values: &Self| {
            let heads = name.map(|name| clip(Name(name), widest)).into_iter();
            let mut cells: Vec<String> = heads.chain([clip(&values.schema, widest)]).collect();
            let rule = cells.len();
            cells.extend(
                rows.iter()
                    .map(|row| row.map_or("…".into(), |row| clip(values.cell(row), widest))),
            );
            let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
            cells.insert(rule, "-".repeat(width));
            (width, cells)
        };
        let columns: Vec<_> = match (self.schema.kind(), &self.layout) {
            (Kind::Struct(fields), Layout::Struct(children)) if !fields.is_empty() => fields
                .iter()
                .zip(children)
                .map(|(own, child)| column(Some(&own.name), child))
                .collect(),
            _ => vec![column(None, self)],
        };
        for line in 0..columns[0].1.len() {
            let padded = columns.iter().map(|(width, cells)| {
                cells[line].clone() + &" ".repeat(width + 2 - cells[line].width())
            });
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        write!(f, "{} {}", self.len, if self.len == 1 { "row" } else { "rows" })
    }
}

impl Debug for HostBatch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "HostBatch<{}>", self.schema)?;
        f.debug_list()
            .entries((0..self.len).map(|row| fmt::from_fn(move |f| self.write_cell(f, row))))
            .finish()
    }
}
