//! The product of two sparse matrices: list each row's partial products, sort them by column, and
//! add up those that meet. Rows go in batches, so memory follows the result.

use std::ops::Range;

use bytemuck::cast_slice;

use super::axis::Axis;
use super::entries::Entries;
use super::mask::Test;
use super::semiring::Rule;
use super::tensor::Tensor;
use crate::array::{Flat, Word};
use crate::backend::{Builder, Extent, Monoid};
use crate::error::SourceLine;
use crate::ir::Place;
use crate::ragged::Rows;
use crate::{Result, Traced, Type};

/// The most partial products in a batch of several rows. One row has no more than the right
/// operand has entries.
const BATCH: u64 = 1 << 22;
/// The same for the CPU, whose batches then stay in its caches.
const INTERPRETED_BATCH: u64 = 1 << 20;

pub(super) struct Multiplication {
    shape: [usize; 2],
    /// The entries on the left, in rows, and which row of the matrix each of those is.
    rows: Rows,
    row_ids: Flat,
    lefts: Flat,
    /// For each of those entries, the first entry and the length of the row that it meets.
    starts: Flat,
    lengths: Flat,
    /// The column and the value of each entry on the right.
    rights: Flat,
    rule: Rule,
    mask: Option<Test>,
    at: SourceLine,
}

impl Multiplication {
    pub fn new(
        [left, right]: [&Tensor; 2],
        rule: Rule,
        mask: Option<Test>,
        at: SourceLine,
    ) -> Result<Self> {
        let ([_, inner], [_, columns]) = (left.matrix_shape(at)?, right.matrix_shape(at)?);
        right.require_shape(&[inner, columns], at)?;
        Self::start(left.kept_in_order(&[0, 1], at)?.stored_entries(at)?, right, rule, mask, at)
    }

    /// The product of a matrix and a vector, as that of one row and the matrix's transpose.
    pub fn by_vector(
        matrix: &Tensor,
        vector: &Tensor,
        rule: Rule,
        mask: Option<Test>,
        at: SourceLine,
    ) -> Result<Self> {
        vector.require_shape(&matrix.matrix_shape(at)?[1..], at)?;
        let mut row = vector.entries(at)?;
        row.shape.insert(0, 1);
        row.axes
            .insert(0, Axis::Rows(Axis::Zero(row.values.clone()).rows(&Extent::exactly(1), at)?));
        let multiply = Builder::build(|b| {
            let [item, entry] = [vector, matrix].map(|operand| b.args(&operand.values.types()));
            b.inline(&rule.multiply, Place::Here, &[entry, item].concat())
        });
        let mask = mask.map(|is_wanted| Box::new(move |own: &[Word]| is_wanted(&own[1..])) as Test);
        Self::start(row, &matrix.permuted(&[1, 0]), Rule { multiply, ..rule }, mask, at)
    }

    fn start(
        lefts: Entries,
        right: &Tensor,
        rule: Rule,
        mask: Option<Test>,
        at: SourceLine,
    ) -> Result<Self> {
        lefts.values.require_same_device(&right.values, at)?;
        let ([rows, columns], right) =
            ([lefts.shape[0], right.shape[1]], right.kept_in_order(&[0, 1], at)?);
        let (row_ids, own_rows) = match &lefts.axes[0] {
            Axis::Rows(all) => (all.each_row().indices(at)?, all.clone()),
            some => Rows::of_runs(&some.listed(at)?, rows as u64, at)?,
        };
        let (finder, inners) = (right.finder(at)?, lefts.axes[1].listed(at)?);
        let [starts, lengths] = finder.spans(&inners, at, |entry| inners.word(entry))?;
        let rights = right.stored_entries(at)?.with_dimensions(&[1]).items(at)?;
        let (shape, rows, lefts) = ([rows, columns], own_rows, lefts.values);
        Ok(Self { shape, rows, row_ids, lefts, starts, lengths, rights, rule, mask, at })
    }

    /// The whole product in one batch, with room for this many partial products.
    pub fn at_once(&self, capacity: u32) -> Result<Entries> {
        let products = Rows::with_room_for(&self.lengths, capacity, u32::MAX, self.at)?;
        let items = self.batch(&self.rows.each_row(), [0, 0], &products, u32::MAX)?;
        Ok(self.entries(&items))
    }

    pub async fn in_batches(self) -> Result<Entries> {
        let at = self.at;
        let work = self.rows.reduce(&self.lengths, &Monoid::sum(&[Type::U32]), None, at)?;
        let decode = |lists: &[&[u8]]| [0, 1].map(|k| cast_slice::<u8, u32>(lists[k]).to_vec());
        let [work, ends] = work.zip(&self.rows.ends(), at)?.read(at, decode)?.await?;

        let (device, mut pieces) = (&self.rows.device, Vec::new());
        let most = if device.backend().interprets() { INTERPRETED_BATCH } else { BATCH };
        for (rows, total) in batches(&work, most) {
            let first = rows.start.checked_sub(1).map_or(0, |before| ends[before]);
            let lengths =
                Flat { extent: Extent::exactly(ends[rows.end - 1]), ..self.lengths.clone() };
            let lengths = lengths.view(first as usize, 1, usize::MAX, at)?;
            let products = Rows::within(&lengths, total, u32::MAX, at)?.totalling(total);
            let longest = work[rows.clone()].iter().copied().max().unwrap_or(0);
            let each_row = Flat::blank(device, &Extent::exactly(rows.len() as u32));
            let items = self.batch(&each_row, [rows.start as u32, first], &products, longest)?;
            pieces.push(items.shrunk(at).await?);
        }
        let types = [vec![Type::U32; 2], self.rule.add.types()].concat();
        Ok(self.entries(&Flat::concat(device, &types, &pieces.iter().collect::<Vec<_>>(), at)?))
    }

    /// The row, the column and the value of each entry of the result in some rows, given the first
    /// of those and of their entries, a row of `products` for each entry, and the most in a row.
    fn batch(
        &self,
        each_row: &Flat,
        [first_row, first_entry]: [u32; 2],
        products: &Rows,
        longest: u32,
    ) -> Result<Flat> {
        let Self { rows, rule, at, .. } = self;
        let terms = products.blank(1, at)?.generate(at, |p| {
            let entry = p.row + first_entry;
            let mut right = self.rights.get(self.starts.word(entry) + p.place);
            let column = right.word().handles();
            [column, rule.multiply.call_on(&[&self.lefts.get(entry).rest(), &right.rest()])]
                .concat()
        })?;
        let ends = each_row
            .generate_words(at, |row| products.start(rows.end(row + first_row) - first_entry))?;
        let by_row = Rows::from_ends(&ends, products.items.clone(), longest, at)?;
        let [columns, values] = terms.collect(at)?.scalars.unzip(1);
        let mut terms = Entries {
            shape: vec![each_row.extent.capacity as usize, self.shape[1]],
            axes: vec![Axis::Rows(by_row), Axis::Listed(columns)],
            values,
            order: vec![0],
            is_unique: false,
        };
        let row_id = |row: Word| self.row_ids.word(row + first_row);
        if let Some(is_wanted) = &self.mask {
            terms = terms.filter(at, |own, _| is_wanted(&[row_id(own[0]), own[1]]))?;
        }
        let mut sums = terms.merged(&[0, 1], &rule.add, at)?;
        sums.axes[0] = sums.axes[0].map(at, row_id)?;
        sums.items(at)
    }

    fn entries(&self, items: &Flat) -> Entries {
        Entries { order: vec![0, 1], is_unique: true, ..Entries::from_items(&self.shape, items) }
    }
}

/// Runs of rows that have some `work`, and at most `most` unless they are one row, with their totals.
fn batches(work: &[u32], most: u64) -> Vec<(Range<usize>, u32)> {
    let mut batches: Vec<(Range<usize>, u32)> = Vec::new();
    for (row, &own) in work.iter().enumerate().filter(|&(_, &own)| own > 0) {
        match batches.last_mut() {
            Some((rows, total)) if u64::from(*total) + u64::from(own) <= most => {
                (rows.end, *total) = (row + 1, *total + own);
            }
            _ => batches.push((row..row + 1, own)),
        }
    }
    batches
}
