//! Means, variances, norms, and the places of extremes. The typed reductions do the work.

use half::f16;

use super::reductions::{accumulator, group_size};
use crate::array::{Flat, Groups};
use crate::dynamic::elementwise::{apply, on_values};
use crate::dynamic::folds::Over;
use crate::dynamic::kernel::Item;
use crate::dynamic::maths::floating;
use crate::dynamic::{AnyExpr, Data, ElementType, Value};
use crate::error::SourceLine;
use crate::{Array, Float, Number, Result, ScalarType, Traced, Type};

pub(super) fn mean(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Value> {
    let ty = floating(a.element(at)?.value);
    if ty.is_complex() {
        let part = |part: fn(AnyExpr) -> AnyExpr| {
            mean(&a.each(at, |item| Item { value: part(item.value), ..item })?, over, at)
        };
        return apply(
            &[&part(AnyExpr::re)?, &part(AnyExpr::im)?],
            &[],
            at,
            &on_values(|own| own[0].with_im(own[1])),
        );
    }
    let Some(size) = group_size(a, over, at)? else {
        return statistic(a, over, Statistic::Mean, at);
    };
    // That of the stored entries, times their share of all the items.
    let (stored, rows) = a.stored_groups(over, false, at)?;
    let wide = stored.cast_at(accumulator(ty), at)?;
    let counts = Data::Flat(stored.lists(at)?.rows.lengths(at)?).of(Type::U32);
    let means =
        apply(&[&statistic(&wide, rows, Statistic::Mean, at)?, &counts], &[], at, &|own| {
            (own[0].value * (own[1].value.cast(accumulator(ty)) / size)).cast(ty).into()
        })?;
    a.of_totals(over, means.items(at)?, ty.into(), at)
}

pub(super) fn norm(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Value> {
    let ty = floating(a.element(at)?.value);
    statistic(&a.each(at, |item| item.value.cast(ty).abs().into())?, over, Statistic::Norm, at)
}

/// The stored items that are not null, with their places if any are dropped.
struct Present<'a> {
    values: Value,
    over: Over<'a>,
    places: Option<Value>,
}

impl<'a> Present<'a> {
    fn of(a: &Value, over: Over<'a>, is_ordered: bool, at: SourceLine) -> Result<Self> {
        let ((own, over), element) = (a.stored_groups(over, is_ordered, at)?, a.element(at)?);
        if !element.is_nullable {
            return Ok(Self { values: own, over, places: None });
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
        Ok(Self { values: values.of(element.value), over, places: Some(places.of(Type::U32)) })
    }

    /// The values as `T`s.
    fn groups<T: ScalarType>(&self, at: SourceLine) -> Result<Groups<T>> {
        let (items, by) = self.values.cast_at(T::TYPE.into(), at)?.groups(self.over, at)?;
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
    let (present, ty) = (Present::of(a, over, false, at)?, floating(a.element(at)?.value).part());
    let totals = match ty {
        Type::F16 => of::<f16>(present.groups(at)?, which),
        Type::F32 => of::<f32>(present.groups(at)?, which),
        _ => of::<f64>(present.groups(at)?, which),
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
    let present = Present::of(a, over, true, at)?;
    let best = match accumulator(a.element(at)?.value).part() {
        Type::U32 => of::<u32>(present.groups(at), is_least),
        Type::I32 => of::<i32>(present.groups(at), is_least),
        Type::F32 => of::<f32>(present.groups(at), is_least),
        Type::U64 => of::<u64>(present.groups(at), is_least),
        Type::I64 => of::<i64>(present.groups(at), is_least),
        _ => of::<f64>(present.groups(at), is_least),
    }?;
    let best = match present.places.as_ref().map(Value::data) {
        Some(Data::Ragged(places)) => places.clone().typed::<u32>().pick(&best),
        Some(Data::Flat(places)) => best.map(|best| best.map(|place| places.word(place))),
        _ => best,
    };
    a.of_totals(over, best.flat()?.clone(), ElementType::from(Type::U32).nullable(), at)
}
