//! Means, variances, norms, and the places of extremes. The typed reductions do the work.

use std::ops::Add;

use half::f16;

use super::reductions::{accumulator, group_size};
use crate::array::{Flat, Groups};
use crate::dynamic::elementwise::apply;
use crate::dynamic::folds::{Fold, Over};
use crate::dynamic::kernel::Item;
use crate::dynamic::maths::floating;
use crate::dynamic::{AnyExpr, Data, ElementType, Value};
use crate::error::SourceLine;
use crate::{Array, Float, Number, Result, ScalarType, Traced, Type};

pub(super) fn mean(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Value> {
    let (ty, size) = (floating(a.element(at)?.value), group_size(a, over));
    if size.is_none() && !ty.is_complex() {
        return statistic(a, over, Statistic::Mean, at);
    }
    let sum = |own: &Value, ty| own.fold(over, &Fold::infer(ty, 0.into(), at, &Add::add)?, at);
    let count = match size.filter(|_| a.element_type().is_some_and(|own| !own.is_nullable)) {
        Some(size) => Value::new(size)?,
        None => sum(&a.each(at, |item| item.is_valid().into())?, Type::U32.into())?,
    };
    apply(&[&sum(a, accumulator(ty))?, &count], &[], at, &|own| {
        let is_some = (own[0].is_valid() & own[1].value.gt(0)).typed::<bool>();
        Item { is_some: Some(is_some), value: (own[0].value / own[1].value).cast(ty) }
    })
}

pub(super) fn norm(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Value> {
    let ty = floating(a.element(at)?.value);
    let sizes = a.each(at, |item| item.value.cast(ty).abs().into())?;
    match (sizes.data(), over) {
        (Data::Sparse(tensor), Over::All) => {
            statistic(&sizes.with(Data::Flat(tensor.values().clone())), over, Statistic::Norm, at)
        }
        (Data::Sparse(_), _) => sizes
            .fold(
                over,
                &Fold::infer(accumulator(ty.part().into()), 0.into(), at, &AnyExpr::hypot)?,
                at,
            )?
            .cast_at(ty.part().into(), at),
        _ => statistic(&sizes, over, Statistic::Norm, at),
    }
}

/// The items of a flat or a ragged array that are not null, with their places if any are dropped.
struct Present {
    values: Value,
    places: Option<Value>,
}

impl Present {
    fn of(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Self> {
        let (own, element) = (a.unnested(at)?, a.element(at)?);
        if !element.is_nullable {
            return Ok(Self { values: own, places: None });
        }
        let count = element.value.parts().len();
        let [values, places] = match over {
            Over::All => {
                let items = own.items(at)?.settled(at)?;
                let [mask, rest] = items.zip(&items.indices(at)?, at)?.unzip(1);
                rest.filter(&mask, at)?.unzip(count).map(Data::Flat)
            }
            _ => {
                let lists = own.lists(at)?.series(at)?;
                let [mask, rest] = lists
                    .generate(at, |p| [lists.own(p).rest(), p.place.handles()].concat())?
                    .unzip(1);
                rest.filter(&mask, at)?.unzip(count).map(Data::Ragged)
            }
        };
        Ok(Self { values: values.of(element.value), places: Some(places.of(Type::U32)) })
    }

    /// The values as `T`s.
    fn groups<T: ScalarType>(&self, over: Over<'_>, at: SourceLine) -> Result<Groups<T>> {
        let (items, by) = self.values.cast_at(T::TYPE.into(), at)?.groups(over, at)?;
        Ok(Groups { items: items.typed(), by })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Statistic {
    Mean,
    /// With this many degrees of freedom lost.
    Variance(u32),
    Norm,
}

pub(super) fn statistic(
    a: &Value,
    over: Over<'_>,
    which: Statistic,
    at: SourceLine,
) -> Result<Value> {
    fn of<T: Float>(groups: Groups<T>, which: Statistic) -> Result<Flat> {
        match which {
            Statistic::Mean => groups.mean()?.flat().cloned(),
            Statistic::Variance(lost) => groups.variance(lost)?.flat().cloned(),
            Statistic::Norm => groups.norm()?.flat().cloned(),
        }
    }
    let (present, ty) = (Present::of(a, over, at)?, floating(a.element(at)?.value).part());
    let totals = match ty {
        Type::F16 => of::<f16>(present.groups(over, at)?, which),
        Type::F32 => of::<f32>(present.groups(over, at)?, which),
        _ => of::<f64>(present.groups(over, at)?, which),
    };
    let element = ElementType { value: ty.into(), is_nullable: !matches!(which, Statistic::Norm) };
    a.of_totals(over, totals?, element, at)
}

pub(super) fn place_of_best(
    a: &Value,
    over: Over<'_>,
    is_least: bool,
    at: SourceLine,
) -> Result<Value> {
    fn of<T: Number>(groups: Result<Groups<T>>, is_least: bool) -> Result<Array<Option<u32>>> {
        if is_least { groups?.argmin() } else { groups?.argmax() }
    }
    let present = Present::of(a, over, at)?;
    let best = match accumulator(a.element(at)?.value).part() {
        Type::U32 => of::<u32>(present.groups(over, at), is_least),
        Type::I32 => of::<i32>(present.groups(over, at), is_least),
        Type::F32 => of::<f32>(present.groups(over, at), is_least),
        Type::U64 => of::<u64>(present.groups(over, at), is_least),
        Type::I64 => of::<i64>(present.groups(over, at), is_least),
        _ => of::<f64>(present.groups(over, at), is_least),
    }?;
    let best = match present.places.as_ref().map(Value::data) {
        Some(Data::Ragged(places)) => places.clone().typed::<u32>().pick(&best),
        Some(Data::Flat(places)) => best.map(|best| best.map(|place| places.word(place))),
        _ => best,
    };
    a.of_totals(over, best.flat()?.clone(), ElementType::from(Type::U32).nullable(), at)
}
