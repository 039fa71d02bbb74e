//! Rows of rows, to any depth.

use super::lists::Lists;
use super::offsets::Offsets;
use super::rows::Rows;
use super::{Ragged, Selection};
use crate::error::SourceLine;
use crate::{Element, Error, Operator, Result, Traced};

impl Lists {
    /// The array whose levels are `levels`, of which the last are this one's rows or a copy of them.
    fn in_levels(&self, mut levels: Vec<Rows>, at: SourceLine) -> Result<Self> {
        let rows = levels.pop().expect("there is a level");
        Ok(Self { outer: levels, ..self.in_rows(&rows, at)? })
    }

    /// This array inside `outer`, whose last level must have an item for each of its outermost rows.
    fn inside(&self, mut outer: Vec<Rows>, at: SourceLine) -> Result<Self> {
        let mut count = outer.last().map(|parent| parent.items.clone());
        for own in self.levels() {
            let rows =
                count.map_or_else(|| Ok(own.clone()), |count| own.require_count(&count, at))?;
            count = (!rows.is_same(own)).then(|| rows.items.clone());
            outer.push(rows);
        }
        self.in_levels(outer, at)
    }

    /// The outer levels alone, with the index of a row as each item.
    pub fn parents(&self, at: SourceLine) -> Result<Self> {
        let Some((parent, outer)) = self.outer.split_last() else {
            return Error::invalid("expected a nested array, found one of depth 1", at);
        };
        Ok(Self {
            outer: outer.to_vec(),
            ..parent.blank(1, at)?.generate(at, |p| p.item.handles())?
        })
    }

    fn merge_rows(&self, at: SourceLine) -> Result<Self> {
        let parents = self.parents(at)?;
        let ends = parents
            .rows
            .each_row()
            .generate_words(at, |row| self.rows.start(parents.rows.end(row)))?;
        let longest = parents.rows.longest.saturating_mul(self.rows.longest);
        let rows = Rows::from_ends(&ends, self.rows.items.clone(), longest, at)?;
        Ok(Self {
            outer: parents.outer,
            rows,
            features: self.features,
            scalars: self.detached(at)?,
        })
    }

    fn select_outer(&self, selection: &Selection, at: SourceLine) -> Result<Self> {
        let levels: Vec<&Rows> = self.levels().collect();
        let ((mut rows, mut indices), mut outer) = (levels[0].select(selection, at)?, Vec::new());
        for pair in levels.windows(2) {
            let children = pair[0].blank(1, at)?.generate(at, |p| p.item.handles())?;
            indices = children.take_rows(&indices, &rows, at)?.collect(at)?.scalars;
            outer.push(std::mem::replace(
                &mut rows,
                pair[1].gather(&indices, selection.repeats(), at)?,
            ));
        }
        Ok(Self { outer, ..self.take_rows(&indices, &rows, at)? })
    }
}

/// # Nesting
///
/// A nested array has more levels of rows around its own. Operations along rows work on the
/// innermost, and keep the levels around them.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let words = sprag::Ragged::from_rows(&device, &[vec![1, 2], vec![3], vec![4, 5]])?;
/// let sentences = words.nest(&[2, 0, 1])?;
/// let sums = sentences.reduce_innermost(sprag::Sum)?;
/// assert_eq!(sums.read().wait()?, [vec![3, 3], vec![], vec![9]]);
/// assert_eq!(sentences.merge_rows()?.read().wait()?, [vec![1, 2, 3], vec![], vec![4, 5]]);
/// # Ok::<(), sprag::Error>(())
/// ```
impl<T: Element> Ragged<T> {
    /// The number of levels of rows, which is 1 unless it is nested, or the error that it carries.
    pub fn depth(&self) -> Result<usize> {
        Ok(self.state()?.lock().lists.outer.len() + 1)
    }

    /// One more level, which divides the outermost rows into groups of these lengths.
    #[track_caller]
    pub fn nest(&self, lengths: &[u32]) -> Result<Self> {
        self.compute(|lists, at| {
            let offsets = Offsets::from_lengths(lengths.iter().map(|&len| len as usize))?;
            lists.inside(vec![Rows::upload(&lists.rows.device, offsets)?], at)
        })
    }

    /// All the levels of `outer`, with one of this array's outermost rows in place of each item.
    #[track_caller]
    pub fn nest_in<U: Element>(&self, outer: &Ragged<U>) -> Result<Self> {
        let outer = outer.lists()?;
        self.compute(|lists, at| {
            lists.scalars.require_same_device(&outer.scalars, at)?;
            lists.inside(outer.levels().cloned().collect(), at)
        })
    }

    /// The innermost rows, without the levels around them.
    #[track_caller]
    pub fn unnest(&self) -> Self {
        self.derive(|lists, _| Ok(Lists { outer: Vec::new(), ..lists.clone() }))
    }

    /// The levels around the innermost rows, with the index of one of those as each item. With
    /// [`with_items`](Self::with_items), it puts any values for each row back in those levels.
    #[track_caller]
    pub fn outer(&self) -> Ragged<u32> {
        self.derive(Lists::parents)
    }

    /// One level less: each innermost row becomes one item, of its items combined in order.
    #[track_caller]
    pub fn reduce_innermost(&self, operator: impl Operator<T>) -> Result<Self> {
        self.outer().with_items(self.reduce_rows(operator)?.chunks(self.feature_count()?)).collect()
    }

    /// One level less: the innermost rows of each group become one row, without a copy.
    #[track_caller]
    pub fn merge_rows(&self) -> Result<Self> {
        self.compute(Lists::merge_rows)
    }

    /// The chosen outermost rows, with all that is inside them.
    #[track_caller]
    pub fn select_outer(&self, rows: impl Into<Selection>) -> Result<Self> {
        self.compute(|lists, at| lists.select_outer(&rows.into(), at))
    }
}
