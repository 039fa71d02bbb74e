//! Work on each item of some values, whatever their layouts.

use std::cmp::Reverse;
use std::panic::Location;

use super::kernel::{Body, Item, Kernel};
use super::{AnyExpr, Data, HostNumber, Layout, Value};
use crate::array::Flat;
use crate::backend::{Builder, Closure};
use crate::error::SourceLine;
use crate::ir::Place;
use crate::ragged::Lists;
use crate::sparse::AnyTensor;
use crate::{Error, Result, Type, ValueType};

/// What `body` makes of each item of the `operands`.
///
/// It is not given the items that a tensor does not store if that tensor's place is among those
/// `stored`: the result is then zero.
pub(super) fn apply(
    operands: &[&Value],
    stored: &[usize],
    at: SourceLine,
    body: Body<'_>,
) -> Result<Value> {
    let originals = operands;
    let operands = originals.iter().map(|own| own.unnested(at)).collect::<Result<Vec<_>>>()?;
    let has_nulls = operands.len() > 1
        && operands.iter().any(|own| own.element_type().is_some_and(|own| own.is_nullable));
    let is_mask = |place: usize| {
        stored.contains(&place) && !has_nulls && operands[place].layout() == Layout::Sparse
    };

    // The first of these gives the result its shape.
    let mut places = Vec::from_iter(0..operands.len());
    places.sort_by_key(|&k| {
        Reverse((
            operands[k].layout() as u8,
            depth(&operands[k]),
            is_mask(k),
            originals[k].layout() as u8,
        ))
    });
    let Some(&first) = places.first() else {
        return Error::invalid("found no values, expected at least one", at);
    };
    originals.iter().try_for_each(|own| own.require_beside(originals[first], at))?;
    places.retain(|&place| operands[place].layout() as u8 >= Layout::Flat as u8);
    if operands[first].layout() == Layout::Number {
        return Ok(Data::Number(HostNumber::compute(&operands, at, body)?).value());
    }

    let kernel = Kernel::trace(&operands, &places, at, body)?;
    let arrays = Vec::from_iter(places.iter().map(|&place| &operands[place]));
    let items = match operands[first].data() {
        Data::Sparse(_) => {
            return on_tensors(
                &arrays,
                places.iter().filter(|&&k| is_mask(k)).count(),
                &kernel,
                at,
            );
        }
        Data::Ragged(lists) if originals[first].layout() == Layout::Ragged => {
            let lists = side_by_side(lists, &arrays[1..], at)?;
            let result = Data::Ragged(lists.with_scalars(kernel.map(&lists.flat(), at)?));
            return Ok(result.of(kernel.result));
        }
        Data::Ragged(lists) => side_by_side(lists, &arrays[1..], at)?.detached(at)?,
        Data::Scalar(one) => one.components(0..0),
        _ => zipped(&arrays, at)?,
    };
    let result = originals[first].with_items(kernel.map(&items, at)?, kernel.result, at)?;
    places.iter().skip(1).try_fold(result, |result, &place| {
        match (result.data(), originals[place].data()) {
            (Data::Nested(own), Data::Nested(other)) => {
                Ok(Data::Nested(own.with_null_lists_of(other, at)?).value())
            }
            _ => Ok(result),
        }
    })
}

fn depth(value: &Value) -> usize {
    if let Data::Ragged(lists) = value.data() { lists.outer.len() + 1 } else { 0 }
}

impl Value {
    /// Requires this to be an operand that goes with `first`.
    fn require_beside(&self, first: &Self, at: SourceLine) -> Result<()> {
        let layouts = [self.layout(), first.layout()];
        let is_listed = layouts.iter().any(|own| matches!(own, Layout::Ragged | Layout::Nested));
        match self.device().zip(first.device()) {
            _ if layouts[0] == Layout::Text => Err(self.mismatch("numbers", at)),
            _ if is_listed && layouts.contains(&Layout::Sparse) => {
                Err(self.mismatch(format!("numbers that go with {first}"), at))
            }
            Some((own, others)) if own != others => Err(Error::WrongDevice { at }),
            _ => Ok(()),
        }
    }
}

/// The items of all of `arrays` together.
fn zipped(arrays: &[&Value], at: SourceLine) -> Result<Flat> {
    arrays[1..].iter().try_fold(arrays[0].items(at)?, |all, own| all.zip(&own.items(at)?, at))
}

/// Each scalar of `first` with that of each ragged array, and its row's value in any with a level less.
fn side_by_side(first: &Lists, others: &[&Value], at: SourceLine) -> Result<Lists> {
    others.iter().try_fold(first.clone(), |all, own| match own.data() {
        Data::Ragged(lists) if depth(own) == all.outer.len() => {
            let beside = lists.aligned(&all.parents(at)?, at)?;
            all.zip_rows(&beside.flatten(at)?, at)
        }
        Data::Ragged(lists) if lists.features == 1 && all.features != 1 => all.zip_items(lists, at),
        Data::Ragged(lists) if all.features == 1 && lists.features != 1 => {
            let (both, count) = (lists.zip_items(&all, at)?, lists.scalars.types().len());
            let [own, earlier] = both.unzip(count);
            earlier.zip(&own, at)
        }
        Data::Ragged(lists) => all.zip(lists, at),
        _ => all.zip_rows(&own.items(at)?, at),
    })
}

/// The tensors come first among the `arrays`. Only places that the first `masks` all store count.
fn on_tensors(arrays: &[&Value], masks: usize, kernel: &Kernel, at: SourceLine) -> Result<Value> {
    let tensors = Vec::from_iter(arrays.iter().map_while(|own| own.tensor()));
    let first = tensors[0];
    tensors.iter().try_for_each(|own| own.require_shape(first.shape(), at))?;
    let are_aligned = tensors[1..].iter().all(|own| own.is_aligned_with(first));
    let is_sparse = masks > 0 || (tensors.len() == arrays.len() && kernel.keeps_zero(at)?);
    let result = match tensors[..] {
        _ if !is_sparse => {
            return arrays[0].with_items(kernel.map(&zipped(arrays, at)?, at)?, kernel.result, at);
        }
        [_, second] if masks == 2 && !are_aligned => {
            first.intersection(second, &kernel.function, at)?
        }
        _ if masks > 0 || are_aligned => {
            let first = first.canonical(at)?;
            let beside = |all: Flat, own: &&Value| all.zip(&own.at_entries_of(&first, at)?, at);
            first.with_values(
                &kernel.map(&arrays[1..].iter().try_fold(first.values().clone(), beside)?, at)?,
            )
        }
        _ => (1..tensors.len()).try_fold(first.clone(), |all, next| {
            let last = (next + 1 == tensors.len()).then_some(&kernel.function);
            all.union(tensors[next], &joining([&all, tensors[next]], last), at)
        })?,
    };
    Ok(Data::Sparse(result).of(kernel.result))
}

/// For a union: the values of two tensors side by side, or any `function` of those.
fn joining(tensors: [&AnyTensor; 2], function: Option<&Closure>) -> Closure {
    Builder::build(|b| {
        let values =
            tensors.map(|own| (b.arg(Type::Bool), b.args(&own.values().types())).1).concat();
        function.map_or(values.clone(), |function| b.inline(function, Place::Here, &values))
    })
}

/// The body that applies `function` to values, and keeps nulls.
pub(super) fn on_values(function: impl Fn(&[AnyExpr]) -> AnyExpr) -> impl Fn(&[Item]) -> Item {
    move |items| {
        Item::unless_null(items, function(&Vec::from_iter(items.iter().map(|item| item.value))))
    }
}

/// # Elementwise work
///
/// The closure is traced for the operands' types at each call, and compiled once for each set of
/// them. The result is null wherever an operand is. Results are lazy, so chains fuse, unless they
/// are scalars or have new entries. The [manual](crate::manual::dynamic#layouts) says which layouts go together.
impl Value {
    /// `function` of each item. A tensor is as if dense, and stays sparse if zero gives zero.
    ///
    /// # Errors
    ///
    /// [`Error::TypeMismatch`], [`Error::NoCommonType`] or [`Error::NumberOutOfRange`], with the
    /// line in the closure.
    #[track_caller]
    pub fn map<R: Into<AnyExpr>>(&self, function: impl Fn(AnyExpr) -> R) -> Result<Self> {
        Self::map_all(&[self], |own| function(own[0]))
    }

    /// Like [`map`](Self::map), but what a tensor does not store stays zero.
    #[track_caller]
    pub fn map_stored<R: Into<AnyExpr>>(&self, function: impl Fn(AnyExpr) -> R) -> Result<Self> {
        apply(&[self], &[0], Location::caller(), &on_values(|own| function(own[0]).into()))
    }

    /// `function` of each item and of `other`'s.
    #[track_caller]
    pub fn zip_with<R: Into<AnyExpr>>(
        &self,
        other: &Self,
        function: impl Fn(AnyExpr, AnyExpr) -> R,
    ) -> Result<Self> {
        Self::map_all(&[self, other], |own| function(own[0], own[1]))
    }

    /// `function` of an item of each of `values`, of which there must be at least one.
    #[track_caller]
    pub fn map_all<R: Into<AnyExpr>>(
        values: &[&Self],
        function: impl Fn(&[AnyExpr]) -> R,
    ) -> Result<Self> {
        apply(values, &[], Location::caller(), &on_values(|own| function(own).into()))
    }

    /// Each item [as](AnyExpr::cast) another type.
    #[track_caller]
    pub fn cast(&self, ty: impl Into<ValueType>) -> Result<Self> {
        self.cast_at(ty.into(), Location::caller())
    }

    pub(super) fn cast_at(&self, ty: ValueType, at: SourceLine) -> Result<Self> {
        if self.element_type().is_some_and(|own| own.value == ty) {
            return Ok(self.clone());
        }
        self.each(at, |item| Item { value: item.value.cast(ty), ..item })
    }

    /// The same values, in a type that can be null.
    pub(super) fn to_nullable(&self, at: SourceLine) -> Result<Self> {
        if self.element(at)?.is_nullable {
            return Ok(self.clone());
        }
        let is_some = || Some(crate::lit(true));
        apply(&[self], &[], at, &|own| Item { is_some: is_some(), ..own[0] })
    }

    /// The library's own `function` of each item, whose mistakes are for the line `at`.
    pub(super) fn each(&self, at: SourceLine, function: impl Fn(Item) -> Item) -> Result<Self> {
        apply(&[self], &[], at, &|own| function(own[0])).map_err(|error| error.moved_to(at))
    }
}

impl Error {
    /// A type error in one of the library's own closures, as one in the user's call.
    pub(super) fn moved_to(mut self, line: SourceLine) -> Self {
        if let Self::TypeMismatch { at, .. }
        | Self::NoCommonType { at, .. }
        | Self::NumberOutOfRange { at, .. }
        | Self::UnsupportedType { at, .. } = &mut self
        {
            *at = line;
        }
        self
    }
}
