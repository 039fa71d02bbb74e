//! Records as a table with a column for each key.

use std::collections::BTreeMap;
use std::fs::File;

use indexmap::IndexMap;

use super::column::Column;
use crate::Schema;
use crate::io::Problem;
use crate::io::entries::check_count;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::blame::Place;
use crate::io::tfrecord::columns::offset;
use crate::io::tfrecord::entries::Entries;
use crate::io::tfrecord::pipeline::{self, Decoder};
use crate::io::tfrecord::record::Record;
use crate::io::tfrecord::wire::Map;
use crate::nested::{Field, HostBatch, Kind, Layout};

pub const MOST_COLUMNS: u32 = 1 << 16;

/// A null takes memory but nothing in the file. So rows times columns may be this many, and
/// [`CELLS_PER_BYTE`] more for each byte of the file so far.
const FREE_CELLS: u64 = 1 << 24;
const CELLS_PER_BYTE: u64 = 8;

/// What follows the name of a feature list that another column has too.
const CLASH: &str = "#steps";

type Key = (Map, String);

#[derive(Clone, Default)]
pub struct Table {
    columns: IndexMap<Key, Column>,
    len: usize,
    /// Its last record.
    last: Place,
    /// Why decoding stopped. One of its kinds may have differed from an earlier table's before that.
    problem: Option<Problem>,
}

impl Table {
    /// Takes on the keys and kinds of `more`, and none of its rows.
    fn widen(&mut self, more: &Self) -> Outcome {
        let changes = more.columns.iter().filter_map(|(key, column)| {
            let own = self.columns.entry(key.clone()).or_insert_with(|| Column::new(key.0));
            let (kind, place) = column.kind?;
            Some((place, own.settle(kind, place).err()?.in_feature(&key.1)))
        });
        let first = changes.min_by_key(|(place, _)| place.record);
        let change = first.map(|(place, problem)| problem.in_record(place));
        change.or_else(|| more.problem.clone()).map_or(Ok(()), Err)
    }

    /// Adds the record that `entries` has loaded. They number its keys as the columns are.
    fn push(&mut self, entries: &Entries, place: Place) -> Outcome {
        for &(map, name) in &entries.keys[self.columns.len()..] {
            let text = str::from_utf8(name);
            let name = text.map_err(|_| Problem::bad_string("a key in UTF-8", name))?;
            self.columns.insert((map, name.into()), Column::new(map));
        }
        for &number in &entries.present {
            let message = entries.values[number].as_deref().unwrap_or_default();
            let pushed = self.columns[number].push(self.len, message, place);
            pushed.map_err(|problem| problem.in_feature(entries.keys[number].1))?;
        }
        (self.len, self.last) = (offset(self.len + 1)? as usize, place);
        Ok(())
    }
}

/// Refuses a file that has this many columns by the record at `place`, if they are too many.
#[inline]
fn check_width(columns: usize, place: Place) -> Outcome {
    let rows = place.record + 1;
    let checked = match rows * columns as u64 > FREE_CELLS + CELLS_PER_BYTE * place.offset {
        true => Err(Problem::TooSparse { rows, columns }),
        false => check_count("number of features", columns as u64, MOST_COLUMNS).map(drop),
    };
    checked.map_err(|problem| problem.in_record(place))
}

#[derive(Default)]
pub struct FeatureDecoder {
    /// The columns of the whole file, with no rows, if it has been through a first pass.
    surveyed: Option<Table>,
}

impl FeatureDecoder {
    /// A decoder that gives every batch of this file the same columns.
    pub fn survey(file: File) -> Outcome<Self> {
        let mut table = Table::default();
        pipeline::run(file, &Self::default(), |more| {
            table.widen(&more)?;
            check_width(table.columns.len(), more.last)
        })?;
        Ok(Self { surveyed: Some(table) })
    }

    fn check_width(&self, columns: usize, place: Place) -> Outcome {
        if self.surveyed.is_some() { Ok(()) } else { check_width(columns, place) }
    }
}

impl Decoder for FeatureDecoder {
    type Rows = Table;

    fn empty(&self) -> Table {
        self.surveyed.clone().unwrap_or_default()
    }

    fn decode<'a>(
        &'a self,
        mut records: impl Iterator<Item = Outcome<Record<'a>>>,
    ) -> Outcome<Table> {
        let (mut table, mut entries) = (Table::default(), Entries::new(std::iter::empty()));
        let decoded = records.try_for_each(|record| {
            let Record { place, data } = record?;
            (entries.load(data))
                .and_then(|()| self.check_width(entries.keys.len(), place))
                .and_then(|()| table.push(&entries, place))
                .map_err(|problem| problem.in_record(place))
        });
        table.problem = decoded.err();
        Ok(table)
    }

    fn append(&self, table: &mut Table, more: Table) -> Outcome {
        table.widen(&more)?;
        self.check_width(table.columns.len(), more.last)?;
        for (key, column) in &more.columns {
            let appended = table.columns[key].append(table.len, column);
            appended.map_err(|problem| problem.in_feature(&key.1))?;
        }
        (table.len, table.last) = (offset(table.len + more.len)? as usize, more.last);
        Ok(())
    }

    /// Sorts the columns by name, since a protobuf map's order can change from one file to the next.
    fn finish(&self, Table { mut columns, len, problem, .. }: Table) -> Outcome<HostBatch> {
        problem.map_or(Ok(()), Err)?;
        // Features take their names first, and then lists from the longest, so that only a name that
        // the file has twice is changed.
        columns.sort_by_cached_key(|(map, name), _| (*map as u32, std::cmp::Reverse(name.len())));
        let mut named = BTreeMap::new();
        for ((_, mut name), column) in columns {
            while named.contains_key(&name) {
                name += CLASH;
            }
            named.insert(name, column.finish(len));
        }
        let field =
            |(name, column): (_, HostBatch)| (Field::new(name, column.schema.clone()), column);
        let (fields, columns) = named.into_iter().map(field).unzip();
        let schema = Schema::new(Kind::Struct(fields)).map_err(Problem::past_limit)?;
        Ok(HostBatch { schema, len, layout: Layout::Struct(columns) })
    }
}
