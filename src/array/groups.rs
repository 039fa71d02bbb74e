//! Reductions, written once for a whole array and for each row of one.

use std::panic::Location;

use half::f16;

use super::{Array, Flat, Word};
use crate::backend::{Allocate, Builder, Closure, Extent, Fold, Monoid, Primitive, storer};
use crate::error::SourceLine;
use crate::ir::Place;
use crate::trace::{Scope, monoid, trace, with};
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

/// Items to reduce to a value for each group: each of their rows, or else all of them together.
pub(crate) struct Groups<T>(pub Array<T>);

/// Where a group's items are.
pub(crate) struct Span {
    pub start: Word,
    pub len: Word,
}

impl<T: Element> Groups<T> {
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Groups<U> {
        Groups(self.0.map(function))
    }

    /// The first item of the group that the kernel's own item is in.
    pub(super) fn first(&self) -> T::Expr {
        let row = u32::join(&mut with(&[], |trace, _| Ok(vec![trace.builder.row()])));
        self.0.item(self.span(row).start)
    }

    fn span(&self, row: Word) -> Span {
        match self.0.flat().map(|flat| &flat.segments) {
            Ok(Some(segments)) => Span { start: segments.start(row), len: segments.len(row) },
            _ => Span { start: lit(0), len: self.0.len_expr() },
        }
    }

    #[track_caller]
    pub fn reduce(&self, operator: impl Operator<T>) -> Result<Array<T>> {
        let at = Location::caller();
        Ok(self.0.flat()?.reduce(monoid(&operator, at)?, None, at)?.typed())
    }

    /// What `finish` makes of each total, in the same kernel.
    #[track_caller]
    pub fn reduce_then<U: Element, R: IntoExpr<U>>(
        &self,
        operator: impl Operator<T>,
        finish: impl FnOnce(T::Expr, Span) -> R,
    ) -> Result<Array<U>> {
        let at = Location::caller();
        let inputs = |b: &mut Builder| [b.args(&T::types()), vec![b.index()]].concat();
        let finish = trace(at, Scope::Operator, inputs, |inputs| {
            let (total, group) = <(T, u32)>::join(inputs);
            U::split(finish(total, self.span(group)).into_expr())
        })?;
        Ok(self.0.flat()?.reduce(monoid(&operator, at)?, Some(finish), at)?.typed())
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
        let halves = Groups(self.0.flat()?.clone().typed::<f16>());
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
        self.reduce_then(Min, |least, group| group.len.gt(lit(0)).then_some::<T>(least))
    }

    #[track_caller]
    pub fn max(&self) -> Result<Array<Option<T>>> {
        self.reduce_then(Max, |greatest, group| group.len.gt(lit(0)).then_some::<T>(greatest))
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
        Groups(self.0.enumerate()).reduce_then(best, |(index, _), group| {
            index.ne(lit(NONE)).then_some(index - group.start)
        })
    }
}
