//! Combinations of the items within each row.
//!
//! Each is worked out from its index alone, so they are lazy, and fuse into a reduction without
//! ever being stored. Counted from the end of their row, combinations are in the order of the
//! combinatorial number system, in which the largest member follows from a root.

use super::lists::Lists;
use super::rows::Rows;
use super::sizing::Recipe;
use super::{ItemPosition, Ragged, Unsized};
use crate::array::{Flat, Word};
use crate::error::SourceLine;
use crate::trace::Handle;
use crate::{Element, Result, lit};

/// How many pairs there are of `n` things, if that fits a `u32`.
fn pairs_of(n: Word) -> Word {
    (n >> lit(1)) * ((n - lit(1)) | lit(1))
}

/// How many triples there are of `n` things, if that fits a `u32`.
fn triples_of(n: Word) -> Word {
    // This undoes a factor of three, even after the product has wrapped.
    pairs_of(n) * (n - lit(2)) * lit(0xaaaa_aaab)
}

/// The most things of which `count_of` gives no more than `rank`, which is `guess` or one more.
fn largest(rank: Word, guess: Word, count_of: fn(Word) -> Word) -> Word {
    guess + count_of(guess + lit(1)).le(rank).cast::<u32>()
}

/// The pair with this rank, the larger first.
fn pair(rank: Word) -> [Word; 2] {
    let first = largest(rank, (rank.cast::<f32>() * lit(2.0)).sqrt().cast(), pairs_of);
    [first, rank - pairs_of(first)]
}

/// The triple with this rank, the largest first.
fn triple(rank: Word) -> [Word; 3] {
    let root = (rank.cast::<f32>() * lit(6.0) + lit(1.0)).cbrt();
    let first = largest(rank, (root + lit(0.5)).cast(), triples_of);
    let [second, third] = pair(rank - triples_of(first));
    [first, second, third]
}

/// How the combinations of `N` items are counted and found.
struct Combinations<const N: usize> {
    count_of: fn(Word) -> Word,
    /// The most items for which that fits a `u32`.
    most: u32,
    with_rank: fn(Word) -> [Word; N],
}

impl Lists {
    fn combinations<const N: usize>(&self, of: Combinations<N>, at: SourceLine) -> Result<Recipe> {
        let own = self.settled(at)?;
        let lengths = own.rows.each_row().generate_words(at, |row| {
            let len = own.rows.len(row);
            len.le(lit(of.most)).select::<u32>((of.count_of)(len), lit(u32::MAX))
        })?;
        let longest = own.rows.longest.saturating_pow(N as u32);
        Ok(own.expanded(lengths, longest, at, move |own, rows, p| {
            let [last, last_result] = [&own.rows, rows].map(|rows| rows.end(p.row) - lit(1));
            let members = (of.with_rank)(last_result - p.item);
            members
                .into_iter()
                .flat_map(|back| own.get(p.row, last - back, p.feature).rest())
                .collect()
        }))
    }

    fn cartesian(&self, other: &Self, at: SourceLine) -> Result<Recipe> {
        other.require_features(self.features, at)?;
        let (own, other) = (self.beside(other, at)?.settled(at)?, other.settled(at)?);
        let lengths = own
            .rows
            .each_row()
            .generate_words(at, |row| own.rows.len(row).saturating_mul(other.rows.len(row)))?;
        let longest = own.rows.longest.saturating_mul(other.rows.longest);
        Ok(own.expanded(lengths, longest, at, move |own, _, p| {
            let (first, len) = (p.place / other.rows.len(p.row), other.rows.len(p.row));
            let item = |lists: &Self, place| {
                lists.get(p.row, lists.rows.start(p.row) + place, p.feature).rest()
            };
            [item(own, first), item(&other, p.place - first * len)].concat()
        }))
    }

    fn expanded(
        self,
        lengths: Flat,
        longest: u32,
        at: SourceLine,
        scalar: impl FnOnce(&Self, &Rows, ItemPosition) -> Vec<Handle> + Send + Sync + 'static,
    ) -> Recipe {
        let fill = Box::new(move |rows: &_| {
            self.reshaped(rows, self.features, at)?.generate(at, |p| scalar(&self, rows, p))
        });
        Recipe { lengths, longest, fill, at }
    }
}

/// # Combinations
///
/// Each feature of a result holds that feature of each member. The items are lazy, so a reduction
/// of them never stores them. For their places, combine the [`local_indices`](Self::local_indices).
impl<T: Element> Ragged<T> {
    /// Each pair of items of a row, once, in the order of their places. See [`Unsized`] for an example.
    #[track_caller]
    pub fn pairs(&self) -> Unsized<(T, T)> {
        Unsized::new(self.with(|lists, at| {
            lists.combinations(
                Combinations { count_of: pairs_of, most: 92_682, with_rank: pair },
                at,
            )
        }))
    }

    /// Each triple of items of a row, once, in the order of their places.
    #[track_caller]
    pub fn triples(&self) -> Unsized<(T, T, T)> {
        Unsized::new(self.with(|lists, at| {
            lists.combinations(
                Combinations { count_of: triples_of, most: 2_954, with_rank: triple },
                at,
            )
        }))
    }

    /// Each item of a row with each item of that row of `other`, which has the same features.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Ragged::from_rows(&device, &[vec![1, 2], vec![3]])?;
    /// let b = sprag::Ragged::from_rows(&device, &[vec![true, false], vec![]])?;
    /// let all = a.cartesian(&b).exact().wait()?.read().wait()?;
    /// assert_eq!(all, [vec![(1, true), (1, false), (2, true), (2, false)], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn cartesian<U: Element>(&self, other: &Ragged<U>) -> Unsized<(T, U)> {
        let other = other.lists();
        Unsized::new(self.with(|lists, at| lists.cartesian(&other?, at)))
    }
}
