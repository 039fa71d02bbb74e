//! The format of a result, where the caller names none.

use super::{Format, Level, Width};

/// # Inference
///
/// An inferred format has dense levels, and then compressed ones. Its rank is the greatest of the
/// inputs', unless one is given, and so are its widths. It keeps the longest order among the inputs
/// if every other is a prefix of that, and is row-major otherwise.
///
/// ```
/// use sprag::Format;
/// let [csr, csc, coo] = [Format::csr(), Format::csc(), Format::coo(2)];
/// assert_eq!(Format::of_union(&[&csc, &csc], None), csc);
/// assert_eq!(Format::of_union(&[&csr, &csc], None), csr);
/// assert_eq!(Format::of_union(&[&coo, &coo], None), Format::dcsr());
/// assert_eq!(Format::of_intersection(&[&csr, &Format::dense(2)], None), csr);
/// ```
impl Format {
    /// For a sum or the like: as many dense levels as the input with the most.
    pub fn of_union(inputs: &[&Self], rank: Option<usize>) -> Self {
        Self::infer(inputs, rank, |_| most(inputs, Level::is_dense))
    }

    /// For a product or the like: as many sparse levels as the input with the most.
    pub fn of_intersection(inputs: &[&Self], rank: Option<usize>) -> Self {
        Self::infer(inputs, rank, |rank| rank.saturating_sub(most(inputs, |l| !l.is_dense())))
    }

    fn infer(inputs: &[&Self], rank: Option<usize>, dense: impl Fn(usize) -> usize) -> Self {
        let rank = rank.unwrap_or_else(|| most(inputs, |_| true));
        let orders = || inputs.iter().map(|input| input.order());
        let longest = orders().max_by_key(Vec::len);
        let kept = longest.filter(|longest| orders().all(|order| longest.starts_with(&order)));
        let mut order = kept.unwrap_or_default();
        order.retain(|&dimension| dimension < rank);
        order.extend(order.len()..rank);

        let level = |(k, dimension)| match k < dense(rank) {
            true => Level::dense(dimension),
            false => Level::compressed(dimension),
        };
        let widest = |width: fn(&Self) -> Width| inputs.iter().map(|input| width(input)).max();
        Self::of(order.into_iter().enumerate().map(level)).with_widths(
            widest(Self::position_width).unwrap_or_default(),
            widest(Self::coordinate_width).unwrap_or_default(),
        )
    }

    /// The same, with a last level that stores no more entries than it is given.
    pub(super) fn ending_sparse(&self) -> Self {
        let mut levels = self.levels().to_vec();
        if let Some(last) = levels.last_mut().filter(|last| last.is_dense()) {
            *last = Level::compressed(last.dimension);
        }
        Self::of(levels).with_widths_of(self)
    }

    pub(super) fn with_widths_of(self, other: &Self) -> Self {
        self.with_widths(other.position_width(), other.coordinate_width())
    }

    /// For a result that has only the `kept` dimensions, which ascend.
    pub(super) fn reduced_to(&self, kept: &[usize]) -> Self {
        let order = self.order().into_iter().filter_map(|own| kept.binary_search(&own).ok());
        Self::of_intersection(&[self], Some(kept.len())).storing(&order.collect::<Vec<_>>())
    }
}

/// The most levels of one input that pass `test`.
fn most(inputs: &[&Format], test: fn(&Level) -> bool) -> usize {
    let count = |input: &&Format| input.levels().iter().filter(|level| test(level)).count();
    inputs.iter().map(count).max().unwrap_or(0)
}

/// How to store a result.
#[derive(Clone)]
pub(super) struct Target {
    pub format: Format,
    /// Whether the widths grow if the host cannot tell that they do. A caller's own never do.
    may_widen: bool,
    /// The most entries that each level can have, where more is known than the result tells.
    pub capacities: Vec<u32>,
}

impl Target {
    pub fn named(format: Format) -> Self {
        Self { format, may_widen: false, capacities: Vec::new() }
    }

    pub fn inferred(format: Format) -> Self {
        Self { may_widen: true, ..Self::named(format) }
    }

    /// The caller's format if there is one, and otherwise what `infer` gives.
    pub fn or(named: Option<&Format>, infer: impl FnOnce() -> Format) -> Self {
        named.map_or_else(|| Self::inferred(infer()), |format| Self::named(format.clone()))
    }

    /// The format for a tensor with no position or coordinate above these.
    pub fn fitted(&self, position: u32, coordinate: u32) -> Format {
        let (positions, coordinates) =
            (self.format.position_width(), self.format.coordinate_width());
        match self.may_widen {
            true => self
                .format
                .clone()
                .with_widths(positions.holding(position), coordinates.holding(coordinate)),
            false => self.format.clone(),
        }
    }
}
