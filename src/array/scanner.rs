//! Scans, typed: the plain ones, and the builder for the rest.

use std::marker::PhantomData;
use std::panic::Location;

use super::flat::Items;
use super::{Array, Position, Scalar, Scan};
use crate::backend::{Allocate, Builder, Closure, Extent};
use crate::error::SourceLine;
use crate::trace::{Handle, Scope, monoid};
use crate::{Element, Expr, IntoExpr, Operator, Result, Sum};

/// What a scan's output function is given for an item. Only the fields that it uses cost anything.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Prefix<T: Element> {
    /// The item's index.
    pub index: Expr<u32>,
    /// The array's length.
    pub len: Expr<u32>,
    /// The item itself.
    pub item: T::Expr,
    /// The items that the scan met before it, combined. At a segment's start, this is the identity.
    pub exclusive: T::Expr,
    /// Those and the item itself.
    pub inclusive: T::Expr,
    /// The inclusive result of the item that the scan ends at. Using it takes one more pass.
    pub last: T::Expr,
}

/// A scan that has not run yet, from [`Array::scanner`].
///
/// ```
/// # let device = sprag::Device::auto()?;
/// // What is left of each episode's reward. An episode starts at each multiple of three.
/// let rewards = device.array(&[1u32, 2, 3, 10, 20])?;
/// let scanner = rewards.scanner(sprag::Sum).segmented(|_, at| (at.index % 3).eq(0)).reverse();
/// assert_eq!(scanner.inclusive()?.read().wait()?, [6, 5, 3, 30, 20]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a scanner does nothing until a result is asked for"]
pub struct Scanner<T> {
    scan: Result<Scan>,
    element: PhantomData<T>,
}

/// # Scans
///
/// A GPU reads the input once, or twice if it holds floats or is overwritten.
impl<T: Element> Array<T> {
    /// For each item, the combination of all the items up to and including it.
    #[track_caller]
    pub fn scan(&self, operator: impl Operator<T>) -> Result<Self> {
        self.scanner(operator).inclusive()
    }

    /// For each item, the combination of all the items before it.
    #[track_caller]
    pub fn exclusive_scan(&self, operator: impl Operator<T>) -> Result<Self> {
        self.scanner(operator).exclusive()
    }

    /// The running sum: [`scan`](Self::scan) with [`Sum`].
    #[track_caller]
    pub fn cumsum(&self) -> Result<Self>
    where
        Sum: Operator<T>,
    {
        self.scan(Sum)
    }

    /// Starts a scan that can be reversed, segmented, or given an output function.
    #[track_caller]
    pub fn scanner(&self, operator: impl Operator<T>) -> Scanner<T> {
        self.clone().into_scanner(operator)
    }

    /// Like [`scanner`](Self::scanner), in place: unless another array shares these items,
    /// [`inclusive`](Scanner::inclusive) and [`exclusive`](Scanner::exclusive) overwrite them.
    #[track_caller]
    pub fn into_scanner(self, operator: impl Operator<T>) -> Scanner<T> {
        let monoid = monoid(&operator, Location::caller());
        Scanner {
            scan: self.flat.and_then(|flat| Ok(Scan::new(flat, monoid?))),
            element: PhantomData,
        }
    }
}

impl<T: Element> Scanner<T> {
    fn change(self, change: impl FnOnce(&mut Scan) -> Result<()>) -> Self {
        Self { scan: self.scan.and_then(|mut scan| change(&mut scan).map(|()| scan)), ..self }
    }

    /// Goes from the last item to the first. Operands still keep the order of the array.
    pub fn reverse(self) -> Self {
        Self { scan: self.scan.map(|scan| Scan { is_reverse: !scan.is_reverse, ..scan }), ..self }
    }

    /// Starts afresh at each segment. One starts at item 0, and wherever `is_head` holds.
    #[track_caller]
    pub fn segmented(self, is_head: impl FnOnce(T::Expr, Position) -> Expr<bool>) -> Self {
        let at = Location::caller();
        self.change(|scan| {
            let is_in_place = scan.items.own_columns().is_some();
            let heads =
                scan.items.with_items(scan.items.clone().typed::<T>().trace(at, is_head)?, at)?;
            // Flags that depend on the items must be found before those are overwritten.
            let is_shared = is_in_place && scan.items.own_columns().is_none();
            scan.heads = Some(if is_shared { heads.collect(at)? } else { heads });
            Ok(())
        })
    }

    /// Computes lazy items exactly once, now, and stores them. Otherwise a scan computes them again
    /// rather than spend memory, which is faster unless they are costly. Put it before any
    /// [`segmented`](Self::segmented) whose closure uses an item that a loop computes.
    #[track_caller]
    pub fn once(self) -> Self {
        let at = Location::caller();
        self.change(|scan| {
            match (&scan.heads, &scan.items.items) {
                (Some(heads), Items::Lazy(_)) => {
                    let both = Builder::build(|b| [heads.emit(b), scan.items.emit(b)].concat());
                    let [heads, items] = heads.with_items(both, at)?.collect(at)?.unzip(1);
                    (scan.heads, scan.items) = (Some(heads), items);
                }
                _ => scan.items = scan.items.collect(at)?,
            }
            Ok(())
        })
    }

    /// Each item's [inclusive](Prefix::inclusive) result.
    #[track_caller]
    pub fn inclusive(self) -> Result<Array<T>> {
        Ok(self.scan?.inclusive(Location::caller())?.typed())
    }

    /// Each item's [exclusive](Prefix::exclusive) result.
    #[track_caller]
    pub fn exclusive(self) -> Result<Array<T>> {
        Ok(self.scan?.exclusive(Location::caller())?.typed())
    }

    /// What `output` makes of each item's results, which are never stored themselves.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let weights = device.array(&[1u32, 3, 4])?;
    /// let percent = weights.scanner(sprag::Sum).map(|sums| 100 * sums.inclusive / sums.last)?;
    /// assert_eq!(percent.read().wait()?, [12, 50, 100]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        self,
        output: impl FnOnce(Prefix<T>) -> R,
    ) -> Result<Array<U>> {
        let (at, scan) = (Location::caller(), self.scan?);
        let output =
            Self::trace(&scan, Scope::Pure, at, |prefix| U::split(output(prefix).into_expr()));
        Ok(scan.map(&output?, at)?.typed())
    }

    /// Runs `output` once for each item, which may write any array at any index. Returns the
    /// [last](Prefix::last) result at no cost, or the identity if there are no items.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// // The distinct items of a sorted array, in one scan.
    /// let sorted = device.array(&[3u32, 3, 5, 8, 8])?;
    /// let is_new = sorted.map_indexed(|v, at| at.index.eq(0) | v.ne(sorted.at(at.index.max(1) - 1)));
    /// let mut distinct = device.zeros::<u32>(5);
    /// let out = distinct.writer()?;
    /// let count = is_new.map(|is| is.cast::<u32>()).scanner(sprag::Sum).for_each(|new| {
    ///     new.item.eq(1).when(|| out.set(new.exclusive, sorted.at(new.index)));
    /// })?;
    /// distinct.truncate_to(&count)?;
    /// assert_eq!(distinct.read().wait()?, [3, 5, 8]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn for_each(self, output: impl FnOnce(Prefix<T>)) -> Result<Scalar<T>> {
        let (at, scan) = (Location::caller(), self.scan?);
        let output = Self::trace(&scan, Scope::Effects, at, |prefix| {
            output(prefix);
            Vec::new()
        })?;
        let total = scan.items.device.backend().columns(&T::types(), 1)?;
        scan.run(&output, Some(&total), at)?;
        Ok(Scalar::new(scan.items.sibling(&Extent::exactly(1), &total)))
    }

    fn trace(
        scan: &Scan,
        scope: fn(Extent) -> Scope,
        at: SourceLine,
        output: impl FnOnce(Prefix<T>) -> Vec<Handle>,
    ) -> Result<Closure> {
        scan.items.sibling(&scan.items.extent, &[]).trace(
            scope,
            &scan.output_args(),
            at,
            |inputs, Position { index, len }| {
                let [exclusive, inclusive, last, item] = <[T; 4]>::join(inputs);
                output(Prefix { index, len, item, exclusive, inclusive, last })
            },
        )
    }
}
