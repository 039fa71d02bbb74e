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
    let Some(leader) = operands.iter().rev().max_by_key(|own| own.layout() as u8) else {
        return Error::invalid("found no values, expected at least one", at);
    };
    let is_listed = matches!(leader.layout(), Layout::Ragged | Layout::Nested);
    let is_stray = |own: &&&Value| {
        own.layout() == Layout::Text || (is_listed && own.layout() == Layout::Sparse)
    };
    if let Some(stray) = operands.iter().find(is_stray) {
        let expected =
            if is_listed { format!("numbers that go with {leader}") } else { "numbers".into() };
        return Err(stray.mismatch(expected, at));
    }
    if leader.layout() == Layout::Number {
        return on_host(operands, at, body);
    }

    let operands = operands.iter().map(|own| own.unnested(at)).collect::<Result<Vec<_>>>()?;
    let mut places = Vec::from_iter(
        (0..operands.len()).filter(|&k| operands[k].layout() as u8 >= Layout::Flat as u8),
    );
    places.sort_by_key(|&place| Reverse(operands[place].layout() as u8));
    let kernel = Kernel::trace(&operands, &places, at, body)?;
    let arrays = Vec::from_iter(places.iter().map(|&place| &operands[place]));
    match arrays.first().map(|first| first.data()) {
        Some(Data::Sparse(_)) => {
            let has_nulls =
                arrays.iter().any(|own| own.element_type().is_some_and(|own| own.is_nullable));
            let is_stored =
                |place: &usize| stored.contains(place) && (!has_nulls || operands.len() == 1);
            let is_masked =
                places.iter().filter(|&&k| operands[k].layout() == Layout::Sparse).all(is_stored);
            on_tensors(&arrays, is_masked, &kernel, at)
        }
        Some(Data::Ragged(first)) if leader.layout() == Layout::Ragged => {
            let lists = side_by_side(first, &arrays[1..], at)?;
            Ok(Data::Ragged(lists.with_scalars(kernel.map(&lists.flat(), at)?)).of(kernel.result))
        }
        Some(Data::Ragged(first)) => {
            let items = side_by_side(first, &arrays[1..], at)?.detached(at)?;
            leader.with_items(kernel.map(&items, at)?, kernel.result, at)
        }
        Some(_) => leader.with_items(kernel.map(&zipped(&arrays, at)?, at)?, kernel.result, at),
        None => leader.with_items(
            kernel.map(&leader.items(at)?.components(0..0), at)?,
            kernel.result,
            at,
        ),
    }
}

fn on_host(operands: &[&Value], at: SourceLine, body: Body<'_>) -> Result<Value> {
    let scalars = operands
        .iter()
        .map(|own| own.to::<HostNumber>()?.to_scalar(at))
        .collect::<Result<Vec<_>>>()?;
    let result = apply(&Vec::from_iter(&scalars), &[], at, body)?;
    Ok(Data::Number(HostNumber::of_scalar(&result, at)?).value())
}

/// The items of all of `arrays` together.
fn zipped(arrays: &[&Value], at: SourceLine) -> Result<Flat> {
    arrays[1..].iter().try_fold(arrays[0].items(at)?, |all, own| all.zip(&own.items(at)?, at))
}

/// Each scalar of `first` with that of each ragged array, and its row's value in each flat one.
fn side_by_side(first: &Lists, others: &[&Value], at: SourceLine) -> Result<Lists> {
    others.iter().try_fold(first.clone(), |all, own| match own.data() {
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

/// The tensors come first among the `arrays`. If they are a mask, only places that all store count.
fn on_tensors(
    arrays: &[&Value],
    is_masked: bool,
    kernel: &Kernel,
    at: SourceLine,
) -> Result<Value> {
    let tensors: Vec<&AnyTensor> = arrays
        .iter()
        .map_while(|own| if let Data::Sparse(own) = own.data() { Some(own) } else { None })
        .collect();
    let dense = &arrays[tensors.len()..];
    tensors.iter().try_for_each(|own| own.require_shape(tensors[0].shape(), at))?;
    let result = match tensors[..] {
        _ if !is_masked && !(dense.is_empty() && kernel.keeps_zero(at)?) => {
            let items = kernel.map(&zipped(arrays, at)?, at)?;
            return dense.first().unwrap_or(&arrays[0]).with_items(items, kernel.result, at);
        }
        [only] => {
            let only = only.canonical(at)?;
            let beside =
                |all: Flat, own: &&Value| all.zip(&only.at_entries(&own.items(at)?, at)?, at);
            let items = dense.iter().try_fold(only.values().clone(), beside)?;
            only.with_values(&kernel.map(&items, at)?, at)
        }
        [first, second] if is_masked => first.intersection(second, &kernel.function, at),
        _ => (1..tensors.len()).try_fold(tensors[0].clone(), |all, next| {
            let last = (next + 1 == tensors.len()).then_some(&kernel.function);
            all.union(tensors[next], &joining([&all, tensors[next]], last), at)
        }),
    };
    Ok(Data::Sparse(result?).of(kernel.result))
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
/// them. The result is null wherever an operand is. Flat and ragged results are lazy, so chains
/// fuse. The [manual](crate::manual::dynamic#layouts) says which layouts go together.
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
