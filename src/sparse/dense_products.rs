//! Products of a sparse tensor with dense arrays. Each is one reduction, whose terms gather and multiply.

use std::sync::Arc;

use super::axis::Axis;
use super::entries::Entries;
use super::infer::Target;
use super::pattern::{Pattern, Tier};
use super::semiring::Rule;
use super::tensor::Tensor;
use super::{Format, Level};
use crate::array::{Flat, Word};
use crate::backend::{Closure, Extent};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::Handle;
use crate::{Error, Result, lit};

/// The most terms of a dot product that are added one after another.
const SERIAL_RUN: u32 = 128;

/// A stored row-major matrix.
pub(super) struct Dense {
    pub items: Flat,
    pub columns: u32,
}

impl Dense {
    fn at(&self, row: Word, column: Word) -> Vec<Handle> {
        self.items.get(row * lit(self.columns) + column).rest()
    }
}

impl Entries {
    /// Each value times the item of `x` at its coordinate on `dimension`.
    fn times(&self, dimension: usize, x: &Flat, rule: &Rule, at: SourceLine) -> Result<Flat> {
        let own = self.axes[dimension].listed(at)?;
        own.generate(at, |entry| {
            rule.multiply.call_on(&[&self.values.get(entry).rest(), &x.get(own.word(entry)).rest()])
        })
    }

    /// As for [`Tensor::mttkrp`], for each of `rows`.
    fn contract(
        &self,
        rows: &Rows,
        columns: u32,
        factors: &[(usize, Dense)],
        rule: &Rule,
        at: SourceLine,
    ) -> Result<Flat> {
        let dimensions: Vec<usize> = factors.iter().map(|(dimension, _)| *dimension).collect();
        let keys = self.keys(&dimensions, at)?;
        let term = |entry, column| {
            let items =
                factors.iter().zip(keys.words(entry)).map(|((_, own), row)| own.at(row, column));
            items.fold(self.values.get(entry).rest(), |term, item| {
                rule.multiply.call_on(&[&term, &item])
            })
        };
        rows.reduce_wide(columns, &rule.add, &term, at)
    }
}

impl Tensor {
    /// The user's matrix, which must have a row for each coordinate on `dimension`.
    pub fn dense_operand(
        &self,
        dimension: usize,
        (items, columns): (&Flat, u32),
        at: SourceLine,
    ) -> Result<Dense> {
        let shape = [self.size(dimension, at)?, columns as usize];
        Ok(Dense { items: self.operand(items, &shape, at)?, columns })
    }

    /// `finish` is as for [`Flat::reduce`].
    pub fn matvec(
        &self,
        x: &Flat,
        rule: &Rule,
        finish: Option<Closure>,
        at: SourceLine,
    ) -> Result<Flat> {
        let [_, columns] = self.matrix_shape(at)?;
        let (x, entries) = (self.operand(x, &[columns], at)?, self.along(0, at)?);
        entries.rows(0, at)?.reduce(&entries.times(1, &x, rule, at)?, &rule.add, finish, at)
    }

    /// For each coordinate on `dimension` and each column, the total of the values there, each times
    /// that column of each of `factors`, at its coordinate on the factor's dimension.
    pub fn mttkrp(
        &self,
        dimension: usize,
        factors: &[(usize, Dense)],
        rule: &Rule,
        at: SourceLine,
    ) -> Result<Flat> {
        let Some((_, first)) = factors.first() else {
            return Error::invalid("expected a tensor of at least two dimensions", at);
        };
        let entries = self.along(dimension, at)?;
        entries.contract(&entries.rows(dimension, at)?, first.columns, factors, rule, at)
    }

    /// Sums over `dimension`, with each value times the item of `x` there.
    pub fn times_vector(
        &self,
        dimension: usize,
        x: &Flat,
        rule: &Rule,
        at: SourceLine,
    ) -> Result<(Entries, Format)> {
        let [kept, _] = self.without(&[dimension], at)?;
        let (x, format) =
            (self.operand(x, &[self.shape[dimension]], at)?, self.format.reduced_to(&kept));
        let entries = self.ending_with(dimension, at)?.stored_entries(at)?;
        let terms = Entries { values: entries.times(dimension, &x, rule, at)?, ..entries };
        Ok((terms.with_dimensions(&kept).reduced(&format.order(), &rule.add, at)?, format))
    }

    /// The same for each column of `matrix`, which become a dense last level.
    pub fn times_matrix(
        &self,
        dimension: usize,
        matrix: Dense,
        rule: &Rule,
        at: SourceLine,
    ) -> Result<Self> {
        let [kept, _] = self.without(&[dimension], at)?;
        if kept.is_empty() {
            let root = Axis::Zero(self.canonical(at)?.values).rows(&Extent::exactly(1), at)?;
            let (entries, columns) = (self.entries(at)?, matrix.columns);
            let values = entries.contract(&root, columns, &[(dimension, matrix)], rule, at)?;
            return Self::dense(&[columns as usize], &values, at);
        }
        let (source, columns) = (self.ending_with(dimension, at)?, matrix.columns);
        let (entries, most) =
            (source.stored_entries(at)?, source.pattern.tiers[kept.len() - 1].entries.capacity);
        let (fibres, rows) = entries.with_dimensions(&kept).distinct(most, at)?;
        let values = entries.contract(&rows, columns, &[(dimension, matrix)], rule, at)?;

        let outer = self.format.reduced_to(&kept).ending_sparse();
        let packing = fibres.packing(&Target::inferred(outer), at)?;
        let (outer, device) = (&packing.format, &values.device);
        let mut tiers: Vec<Tier> = packing.pattern.tiers.clone();
        tiers.push(Tier::dense(columns, &rows.each_row(), at)?);

        let levels = outer.levels().iter().map(|own| Level::new(own.kind, kept[own.dimension]));
        let format = Format::of(levels.chain([Level::dense(dimension)])).with_widths_of(outer);
        let mut shape = self.shape.clone();
        shape[dimension] = columns as usize;
        let pattern = Arc::new(Pattern::new(device, tiers, true));
        Ok(Self::new(
            &shape,
            format,
            pattern.clone(),
            Flat { extent: pattern.each_entry().extent, ..values },
        ))
    }

    /// The tensor in the order of its format, with `dimension` moved to the end. Any copy is kept.
    fn ending_with(&self, dimension: usize, at: SourceLine) -> Result<Self> {
        let mut order = self.format.order();
        order.sort_by_key(|&own| own == dimension);
        self.kept_in_order(&order, at)
    }

    /// Each value times the dot product of its row of `left` and its column's row of `right`.
    pub fn sddmm(&self, [left, right]: [Dense; 2], rule: &Rule, at: SourceLine) -> Result<Self> {
        Error::check_features(left.columns as usize, right.columns as usize, at)?;
        let (tensor, len) = (self.canonical(at)?, left.columns);
        let values = tensor.stored_entries(at)?.generate(at, |own, value| {
            let term =
                |k| vec![rule.multiply.call_on(&[&left.at(own[0], k), &right.at(own[1], k)])];
            let run = |run: Word| {
                let start = run * lit(SERIAL_RUN);
                rule.add.fold([start, (start + lit(SERIAL_RUN)).min(lit(len))], 1, term)
            };
            let dot = match len <= SERIAL_RUN {
                true => run(lit(0)),
                false => rule.add.fold([lit(0), lit(len.div_ceil(SERIAL_RUN))], 1, run),
            };
            rule.multiply.call_on(&[&value, &dot[0]])
        })?;
        tensor.with_values(&values, at)
    }
}
