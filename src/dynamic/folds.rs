//! Reductions and scans by an untyped operator.

use std::panic::Location;
use std::rc::Rc;

use super::kernel::{Item, Kernel};
use super::{AnyExpr, Data, ElementType, HostNumber, Value};
use crate::array::{Flat, Grouping, Scan};
use crate::backend::{Extent, Monoid};
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::sparse::AnyTensor;
use crate::trace::{Scope, trace};
use crate::{Error, Result, ValueType};

/// Which items go together.
#[derive(Clone, Copy)]
pub(super) enum Over<'a> {
    All,
    Rows,
    /// These dimensions of a tensor.
    Dimensions(&'a [usize]),
}

/// An operator on one type.
pub(super) struct Fold {
    pub monoid: Monoid,
    pub ty: ValueType,
    identity: HostNumber,
}

impl Fold {
    /// The type is the narrowest that holds the items, the identity and the operator's results.
    pub fn infer(
        items: ValueType,
        identity: HostNumber,
        at: SourceLine,
        combine: &dyn Fn(AnyExpr, AnyExpr) -> AnyExpr,
    ) -> Result<Self> {
        let (ty, mut wider) = (identity.type_beside(items), None);
        let traced = trace(
            at,
            Scope::Operator,
            |b| b.args(&ty.parts().repeat(2)),
            |scalars| {
                let [a, b] = [(); 2].map(|()| Item::take(ty.into(), scalars).value);
                let result = combine(a, b);
                let widened = AnyExpr::attempt(|| {
                    result.widened(*wider.insert(AnyExpr::common_type(&[a, result], at)?), at)
                });
                widened.parts()
            },
        )?;
        if let Some(wider) = wider.filter(|&wider| wider != ty) {
            return Self::infer(wider, identity, at, combine);
        }
        let start = trace(
            at,
            Scope::Operator,
            |_| Vec::new(),
            |_| AnyExpr::attempt(|| AnyExpr::from(identity).widened(ty, at)).parts(),
        )?;
        Ok(Self { monoid: Monoid { identity: start, combine: traced }, ty, identity })
    }

    /// The items of `value` in this type, with the identity in place of each null.
    fn input(&self, value: &Value, at: SourceLine) -> Result<Value> {
        if value.element(at)? == self.ty.into() {
            return Ok(value.clone());
        }
        value.each(at, |item| {
            Item { value: item.value.cast(self.ty), ..item }.or(self.identity.into()).into()
        })
    }
}

impl Value {
    /// Its rows, which it must have.
    pub(super) fn lists(&self, at: SourceLine) -> Result<Lists> {
        match self.unnested(at)?.data() {
            Data::Ragged(lists) => Ok(lists.clone()),
            _ => Err(self.mismatch("a ragged array or a batch of lists", at)),
        }
    }

    /// A flat or a ragged array with the same groups. Those of a tensor have only what it stores.
    pub(super) fn stored_groups<'a>(
        &self,
        over: Over<'a>,
        is_ordered: bool,
        at: SourceLine,
    ) -> Result<(Self, Over<'a>)> {
        let Some(tensor) = self.tensor() else { return Ok((self.unnested(at)?, over)) };
        Ok((
            self.with(Data::Ragged(tensor.grouped(&over.dimensions(tensor), is_ordered, at)?)),
            Over::Rows,
        ))
    }

    /// Its items, and how they go together. It must not be a tensor.
    pub(super) fn groups(
        &self,
        over: Over<'_>,
        at: SourceLine,
    ) -> Result<(Flat, Rc<dyn Grouping>)> {
        Ok(match over {
            Over::All => self.items(at).map(|items| (items.clone(), Rc::new(items.extent) as _))?,
            _ => self.lists(at).map(|lists| (lists.flat(), Rc::new(lists) as _))?,
        })
    }

    /// The value whose items are the `totals` of this one's groups.
    pub(super) fn of_totals(
        &self,
        over: Over<'_>,
        totals: Flat,
        element: ElementType,
        at: SourceLine,
    ) -> Result<Self> {
        Ok(match (over, self.data()) {
            (Over::All, _) => Data::Scalar(totals.collect(at)?).of(element),
            (_, Data::Nested(batch)) => batch.with_values(1, &totals, element, at)?,
            _ => Data::Flat(totals).of(element),
        })
    }

    /// The total of each group.
    pub(super) fn totals(&self, over: Over<'_>, fold: &Fold, at: SourceLine) -> Result<Flat> {
        if !self.element(at)?.is_nullable
            && let Some(tensor) = self.tensor()
        {
            let input = fold.input(self, at)?;
            return input.tensor().expect("it is one").reduce_as_dense(
                &over.dimensions(tensor),
                &fold.monoid,
                at,
            );
        }
        let (own, over) = self.stored_groups(over, !fold.monoid.is_plain(), at)?;
        let (items, by) = fold.input(&own, at)?.groups(over, at)?;
        by.reduce(&items, fold.monoid.clone(), None, at)
    }

    pub(super) fn fold(&self, over: Over<'_>, fold: &Fold, at: SourceLine) -> Result<Self> {
        self.of_totals(over, self.totals(over, fold, at)?, fold.ty.into(), at)
    }

    pub(super) fn running(&self, over: Over<'_>, fold: &Fold, at: SourceLine) -> Result<Self> {
        if let (Data::Sparse(tensor), Over::Rows) = (self.data(), over) {
            let rows = self.with(Data::Ragged(dense_rows(tensor, at)?)).running(over, fold, at)?;
            return self.with_items(rows.items(at)?, rows.element(at)?, at);
        }
        let (own, monoid) = (self.unnested(at)?, fold.monoid.clone());
        let input = fold.input(&own, at)?;
        let totals = match over {
            Over::All => Scan::new(input.items(at)?, monoid).inclusive(at)?,
            _ => {
                let lists = input.lists(at)?;
                lists.with_series(lists.scan(monoid, at)?.inclusive(at)?, at)?.flatten(at)?
            }
        };
        if !self.element(at)?.is_nullable {
            return self.with_items(totals, fold.ty.into(), at);
        }
        let sides = [own.with(Data::Flat(own.items(at)?)), Data::Flat(totals.clone()).of(fold.ty)];
        let kernel =
            Kernel::trace(&sides, &[0, 1], at, &|own| Item::unless_null(own, own[1].value))?;
        let items =
            Flat { extent: totals.extent.clone(), ..sides[0].items(at)? }.zip(&totals, at)?;
        self.with_items(kernel.map(&items, at)?, kernel.result, at)
    }

    #[track_caller]
    fn operator<R: Into<AnyExpr>>(
        &self,
        identity: HostNumber,
        combine: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Fold> {
        let at = Location::caller();
        Fold::infer(self.element(at)?.value, identity, at, &|a, b| combine(a, b).into())
    }
}

impl Over<'_> {
    pub fn dimensions(self, tensor: &AnyTensor) -> Vec<usize> {
        match self {
            Self::All => (0..tensor.shape().len()).collect(),
            Self::Rows => (1..tensor.shape().len()).collect(),
            Self::Dimensions(dimensions) => dimensions.into(),
        }
    }
}

/// Every item of a tensor, in a row for each coordinate on its first dimension.
fn dense_rows(tensor: &AnyTensor, at: SourceLine) -> Result<Lists> {
    let Some(&rows) = tensor.shape().first() else {
        return Error::invalid("expected a tensor with rows, found one of no dimensions", at);
    };
    let items = tensor.to_dense(at)?;
    let len = items.extent.capacity / (rows as u32).max(1);
    let rows = Flat::blank(&items.device, &Extent::exactly(rows as u32));
    Ok(Rows::even(&rows, len, &items.extent, at)?.blank(1, at)?.with_scalars(items))
}

/// # Reductions and scans
///
/// `combine` must be associative, and `identity` must change nothing. The items are first widened
/// to a type that holds them, the identity, and whatever `combine` gives. Nulls are skipped, and a
/// tensor is as if dense. Errors are as for [`map`](Self::map).
impl Value {
    /// Combines all the items in order, into a scalar.
    ///
    /// ```
    /// use sprag::dynamic::{AnyExpr, Value};
    /// # let device = sprag::Device::auto()?;
    /// let length = |a: AnyExpr, b: AnyExpr| a.hypot(b);
    /// let sides = Value::new(device.array(&[Some(3u8), None, Some(4)])?)?;
    /// let diagonal = sides.reduce(0, length)?.to::<sprag::Scalar<f32>>()?;
    /// assert!((diagonal.read().wait()? - 5.0).abs() < 1e-5);
    /// assert_eq!(sides.scan(0, length)?.to_string(), "flat<?f32>");
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce<R: Into<AnyExpr>>(
        &self,
        identity: impl Into<HostNumber>,
        combine: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Self> {
        self.fold(Over::All, &self.operator(identity.into(), combine)?, Location::caller())
    }

    /// Combines the items of each row: of a ragged array, of a batch's innermost lists, or on a
    /// tensor's first dimension. A null list gives a null.
    #[track_caller]
    pub fn reduce_rows<R: Into<AnyExpr>>(
        &self,
        identity: impl Into<HostNumber>,
        combine: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Self> {
        self.fold(Over::Rows, &self.operator(identity.into(), combine)?, Location::caller())
    }

    /// For each item, the combination of all those up to and including it, in the same shape. A
    /// null stays null.
    #[track_caller]
    pub fn scan<R: Into<AnyExpr>>(
        &self,
        identity: impl Into<HostNumber>,
        combine: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Self> {
        self.running(Over::All, &self.operator(identity.into(), combine)?, Location::caller())
    }

    /// Like [`scan`](Self::scan), starting afresh at each [row](Self::reduce_rows).
    #[track_caller]
    pub fn scan_rows<R: Into<AnyExpr>>(
        &self,
        identity: impl Into<HostNumber>,
        combine: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Self> {
        self.running(Over::Rows, &self.operator(identity.into(), combine)?, Location::caller())
    }
}
