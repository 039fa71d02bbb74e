//! Reductions, written once for a whole array and for each row of one.

use std::panic::Location;
use std::rc::Rc;

use half::f16;

use super::{Array, Flat, Word};
use crate::backend::{Allocate, Builder, Closure, Extent, Fold, Monoid, Primitive, storer};
use crate::error::SourceLine;
use crate::ir::Place;
use crate::trace::{Scope, monoid, trace};
use crate::{
    Element, Expr, IntoExpr, Max, Min, Number, Operator, Result, Sum, Type, lit, operator,
};

impl Flat {
    /// The total of each row, or of all the items if they have no rows, or what `finish` makes of it.
    pub fn reduce(&self, monoid: Monoid, finish: Option<Closure>, at: SourceLine) -> Result<Self> {
        let types = finish.as_ref().map_or_else(|| monoid.types(), |f| f.function.result_types());
        let extent =
            self.segments.as_ref().map_or(Extent::exactly(1), |segments| segments.rows.clone());
        let columns = self.device.backend().columns(&types, extent.capacity)?;
        let output = finish.map_or_else(
            || storer(&columns, 1),
            |finish| {
                Builder::effect(|b| {
                    let (index, total) = (b.index(), b.args(&finish.function.args));
                    let result = b.inline(&finish, Place::Here, &total);
                    b.store_all(&columns, index, &result);
                })
            },
        );
        let fold = Fold { input: self.input(), monoid, output };
        let primitive = match &self.segments {
            Some(segments) => Primitive::SegmentedReduce(segments.clone(), fold),
            None => Primitive::Reduce(self.extent.clone(), fold),
        };
        self.device.run(primitive, at)?;
        Ok(self.sibling(&extent, &columns))
    }
}

/// A division of items into groups, each of which is reduced to one value.
pub(crate) trait Grouping {
    /// As for [`Flat::reduce`].
    fn reduce(
        &self,
        items: &Flat,
        monoid: Monoid,
        finish: Option<Closure>,
        at: SourceLine,
    ) -> Result<Flat>;

    /// Each item, followed by the first of its group.
    fn with_firsts(&self, items: &Flat, at: SourceLine) -> Result<Flat>;

    /// The number of items in a group.
    fn len(&self, group: Word) -> Word;

    /// Where the item at `index` is in its group.
    fn place(&self, index: Word, group: Word) -> Word;
}

/// One group of all the items.
impl Grouping for Extent {
    fn reduce(
        &self,
        items: &Flat,
        monoid: Monoid,
        finish: Option<Closure>,
        at: SourceLine,
    ) -> Result<Flat> {
        items.reduce(monoid, finish, at)
    }

    fn with_firsts(&self, items: &Flat, at: SourceLine) -> Result<Flat> {
        items.generate(at, |index| [items.get(index).rest(), items.get(lit(0)).rest()].concat())
    }

    fn len(&self, _: Word) -> Word {
        self.len()
    }

    fn place(&self, index: Word, _: Word) -> Word {
        index
    }
}

pub(crate) struct Groups<T> {
    pub items: Array<T>,
    pub by: Rc<dyn Grouping>,
}

impl<T: Element> Groups<T> {
    fn of<U>(&self, items: Array<U>) -> Groups<U> {
        Groups { items, by: self.by.clone() }
    }

    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Groups<U> {
        self.of(self.items.map(function))
    }

    /// Each item and the first of its group.
    #[track_caller]
    pub(super) fn with_firsts(&self) -> Result<Groups<(T, T)>> {
        Ok(self.of(self.by.with_firsts(self.items.flat()?, Location::caller())?.typed()))
    }

    #[track_caller]
    pub fn reduce(&self, operator: impl Operator<T>) -> Result<Array<T>> {
        let at = Location::caller();
        Ok(self.by.reduce(self.items.flat()?, monoid(&operator, at)?, None, at)?.typed())
    }

    /// What `finish` makes of each total and of its group's index, in the same kernel.
    #[track_caller]
    pub fn reduce_then<U: Element, R: IntoExpr<U>>(
        &self,
        operator: impl Operator<T>,
        finish: impl FnOnce(T::Expr, Word) -> R,
    ) -> Result<Array<U>> {
        let at = Location::caller();
        let inputs = |b: &mut Builder| [b.args(&T::types()), vec![b.index()]].concat();
        let finish = trace(at, Scope::Operator, inputs, |inputs| {
            let (total, group) = <(T, u32)>::join(inputs);
            U::split(finish(total, group).into_expr())
        })?;
        Ok(self.by.reduce(self.items.flat()?, monoid(&operator, at)?, Some(finish), at)?.typed())
    }

    /// Reduces by `operator`, except that `f16`s go by `widened`, and are rounded once.
    #[track_caller]
    pub fn accumulate(
        &self,
        operator: impl Operator<T>,
        widened: impl Operator<f32>,
    ) -> Result<Array<T>> {
        if T::types() != [Type::F16] {
            return self.reduce(operator);
        }
        let halves = self.of(self.items.flat()?.clone().typed::<f16>());
        let totals =
            halves.map(Expr::cast::<f32>).reduce_then(widened, |total, _| total.cast::<f16>())?;
        Ok(Array::new(totals.flat))
    }

    #[track_caller]
    pub fn count(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<u32>> {
        self.map(|item| test(item).cast::<u32>()).reduce(Sum)
    }

    #[track_caller]
    pub fn any(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<bool>> {
        self.map(test).reduce(operator(false, |a, b| a | b))
    }

    #[track_caller]
    pub fn all(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<bool>> {
        self.map(test).reduce(operator(true, |a, b| a & b))
    }
}

impl<T: Number> Groups<T> {
    #[track_caller]
    pub fn min(&self) -> Result<Array<Option<T>>> {
        self.reduce_then(Min, |least, group| self.by.len(group).gt(lit(0)).then_some::<T>(least))
    }

    #[track_caller]
    pub fn max(&self) -> Result<Array<Option<T>>> {
        self.reduce_then(Max, |greatest, group| {
            self.by.len(group).gt(lit(0)).then_some::<T>(greatest)
        })
    }

    #[track_caller]
    pub fn argmin(&self) -> Result<Array<Option<u32>>> {
        self.find_best(T::HIGHEST, |a, b| a.lt(b))
    }

    #[track_caller]
    pub fn argmax(&self) -> Result<Array<Option<u32>>> {
        self.find_best(T::LOWEST, |a, b| a.gt(b))
    }

    #[track_caller]
    fn find_best(
        &self,
        worst: T,
        beats: fn(Expr<T>, Expr<T>) -> Expr<bool>,
    ) -> Result<Array<Option<u32>>> {
        const NONE: u32 = u32::MAX;
        let best = operator((NONE, worst), move |(i, a), (j, b)| {
            let is_first_nan = b.ne(b) & a.eq(a);
            (beats(b, a) | is_first_nan | i.eq(lit(NONE))).select::<(u32, T)>((j, b), (i, a))
        });
        self.of(self.items.enumerate()).reduce_then(best, |(index, _), group| {
            index.ne(lit(NONE)).then_some(self.by.place(index, group))
        })
    }
}
