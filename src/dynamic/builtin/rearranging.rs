//! Sorting, filtering, joining, and going from one layout to another.

use crate::array::Flat;
use crate::dynamic::kernel::Item;
use crate::dynamic::matcher::FORMATS;
use crate::dynamic::{Call, Data, ElementType, Layout, Registry, Value};
use crate::error::SourceLine;
use crate::ragged::{Lists, checked, concat_items, concat_rows};
use crate::sparse::AnyTensor;
use crate::{Batch, Error, Family, Result, Type};

pub(super) fn add(registry: &mut Registry) {
    for (suffix, layout) in [("", "flat"), ("_rows", "ragged")] {
        let pattern = format!("(a: {layout}, descending: number<bool> = false)");
        registry.add(&format!("sort{suffix}"), &pattern, sort);
        registry.add(&format!("argsort{suffix}"), &pattern, argsort);
    }
    registry.add("sort_by", "(a: flat, keys: flat)", |call| {
        let (a, keys) = (call.a()?, call.get::<Value>("keys")?);
        let [_, sorted] = keys.items(call.at)?.sort_pairs(&a.items(call.at)?, call.at)?;
        Ok(a.with(Data::Flat(sorted)))
    });
    registry
        .add("sort_by", "(a: ragged, keys: ragged)", |call| on_rows(call, "keys", Lists::sort_by));
    registry.add("sort_by", "(a: flat | ragged | nested, keys: flat | ragged | nested)", |call| {
        let a = call.a()?;
        like(&a, call.batch()?.sort_by(call.get::<Batch>("keys")?)?, call.at)
    });

    registry.add("filter", "(a: flat | ragged | sparse, mask: flat<?bool>)", filter);
    registry.add("filter", "(a: ragged, mask: ragged<?bool>)", filter);
    registry.add("filter", "(a: sparse, mask: sparse<?bool>)", filter);
    registry.add(
        "filter",
        "(a: flat | ragged | nested, mask: flat<?bool> | ragged<?bool> | nested<?bool>)",
        |call| like(&call.a()?, call.batch()?.filter_by(call.get::<Batch>("mask")?)?, call.at),
    );
    registry.add("drop_nulls", "(a: flat | ragged)", |call| {
        let (a, at) = (call.a()?, call.at);
        let is_valid = a.each(at, |item| item.is_valid().into())?;
        keep(&a.each(at, |item| item.value.into())?, &is_valid, at)
    });
    registry.add("drop_nulls", "(a: nested, path: text)", |call| {
        call.batch()?.drop_nulls(&call.get::<String>("path")?)
    });
    registry.add("take", "(a: flat, indices: flat<integer>)", |call| {
        let (a, at) = (call.a()?, call.at);
        let (items, indices) = (a.items(at)?, indices(call)?.items(at)?);
        Ok(a.with(Data::Flat(items.gather(&checked(&indices, &items, at)?, at)?)))
    });
    registry.add(
        "take",
        "(a: ragged | nested, indices: flat<integer> | ragged<integer>)",
        |call| {
            let (a, at) = (call.a()?, call.at);
            Ok(call.batch()?.take(indices(call)?).and_then(move |own| like(&a, own, at)))
        },
    );

    registry.add("concat", "(a: device_scalar | flat, *more: device_scalar | flat)", |call| {
        joined(call, Value::items, |parts, at| {
            Flat::concat(&parts[0].device, &parts[0].types(), &Vec::from_iter(parts), at)
                .map(Data::Flat)
        })
    });
    for (name, join) in
        [("concat", concat_rows as fn(&[_], _) -> _), ("concat_items", concat_items)]
    {
        registry.add(name, "(a: ragged, *more: ragged)", move |call| {
            joined(call, Value::lists, |parts, at| join(parts, at).map(Data::Ragged))
        });
    }
    registry.add("concat", "(a: sparse, *more: sparse, dimension: number<u32> = 0)", |call| {
        let dimension = call.get("dimension")?;
        joined(
            call,
            |own, _| Ok(tensor(own).clone()),
            |parts, at| AnyTensor::concat(parts, dimension, at).map(Data::Sparse),
        )
    });
    registry.add("concat", "(a: nested, *more: nested)", |call| {
        Batch::concat([&call.batch()?].into_iter().chain(&call.get::<Vec<Batch>>("more")?))
    });
    add_conversions(registry);
}

fn add_conversions(registry: &mut Registry) {
    registry.add("collect", "(a: any)", |call| call.a()?.stored(call.at));
    registry.add("flatten", "(a: device_scalar | flat | ragged | sparse | nested<?any>)", |call| {
        call.a().and_then(|a| Ok(a.with(Data::Flat(a.items(call.at)?))))
    });
    registry.add("len", "(a: flat | ragged | nested)", |call| {
        Ok(match call.a()?.data() {
            Data::Flat(items) => items.read_len(call.at),
            Data::Ragged(lists) => lists.rows.each_row().read_len(call.at),
            _ => call.batch()?.len(),
        })
    });
    registry.add("lengths", "(a: ragged)", |call| {
        Ok(call.a()?.lists(call.at)?.rows.lengths(call.at)?.typed::<u32>())
    });
    registry.add("lengths", "(a: nested)", |call| call.batch()?.lengths());
    registry.add("field", "(a: nested, path: text)", |call| {
        let field = call.batch()?.field(&call.get::<String>("path")?)?;
        let is_plain = field.number_type().is_some() && !field.is_more_than_lists();
        if is_plain { Value::new(field)?.unnested(call.at) } else { Value::new(field) }
    });
    registry.add("with_field", "(a: nested, path: text, values: flat | ragged | nested)", |call| {
        call.batch()?.with_field(&call.get::<String>("path")?, call.get::<Batch>("values")?)
    });
    registry.add("values", "(a: sparse)", |call| {
        call.a()
            .and_then(|a| Ok(a.with(Data::Flat(tensor(&a).canonical(call.at)?.values().clone()))))
    });
    registry.add("transpose", "(a: sparse)", |call| {
        call.a().map(|a| a.with(Data::Sparse(tensor(&a).transpose())))
    });
    registry.add("prune", "(a: sparse)", |call| {
        call.a().and_then(|a| Ok(a.with(Data::Sparse(tensor(&a).prune(None, call.at)?))))
    });
    registry.add("to_tensor", "(a: flat, *shape: number<u32>)", |call| {
        let (a, shape) = (call.a()?, call.get::<Vec<usize>>("shape")?);
        Ok(a.with(Data::Sparse(AnyTensor::dense(&shape, &a.items(call.at)?, call.at)?)))
    });
    registry.add("to_format", "(a: sparse, format: text)", |call| {
        let (a, name) = (call.a()?, call.get::<String>("format")?);
        let Some((_, format)) = FORMATS.iter().find(|(own, _)| own.eq_ignore_ascii_case(&name))
        else {
            let names = FORMATS.map(|(own, _)| own).join(", ");
            return Error::invalid(format!("expected one of {names}, found {name:?}"), call.at);
        };
        // Out of a dense format, zeros are left behind.
        let (own, format) = (tensor(&a), format(tensor(&a).shape().len()));
        let is_thinned = own.format().is(Family::Dense) && !format.is(Family::Dense);
        let new = if is_thinned {
            own.prune(Some(&format), call.at)
        } else {
            own.to_format(&format, call.at)
        };
        Ok(a.with(Data::Sparse(new?)))
    });
}

/// What a pattern has found to be a tensor.
pub(super) fn tensor(value: &Value) -> &AnyTensor {
    value.tensor().expect("it has matched `sparse`")
}

/// A batch that was made of `a`, in `a`'s layout.
fn like(a: &Value, batch: Batch, at: SourceLine) -> Result<Value> {
    match a.data() {
        Data::Nested(_) => Value::new(batch),
        Data::Ragged(_) => Ok(a.with(Data::Ragged(batch.to_lists(&a.element(at)?.form(), at)?))),
        _ => Ok(a.with(Data::Flat(batch.to_elements(&a.element(at)?.form(), at)?))),
    }
}

fn indices(call: &Call<'_>) -> Result<Value> {
    // One that is negative or too large for a `u32` stays out of range.
    call.get::<Value>("indices")?.each(call.at, |Item { value, .. }| {
        let word = value.cast(Type::U32);
        (value.ge(0) & word.cast(value.value_type()).eq(value)).select(word, u32::MAX).into()
    })
}

/// What `change` makes of the rows of `a` and of another argument's.
fn on_rows(
    call: &Call<'_>,
    other: &str,
    change: fn(&Lists, &Lists, SourceLine) -> Result<Lists>,
) -> Result<Value> {
    let (a, other, at) = (call.a()?, call.get::<Value>(other)?, call.at);
    Ok(a.with(Data::Ragged(change(&a.lists(at)?, &other.lists(at)?, at)?)))
}

fn sort(call: &Call<'_>) -> Result<Value> {
    let (a, is_descending, at) = (call.a()?, call.get("descending")?, call.at);
    let count = a.element(at)?.scalars().len();
    Ok(a.with(match a.data() {
        Data::Flat(items) => Data::Flat(items.sort_by(&items.leading(count, is_descending), at)?),
        _ => Data::Ragged(a.lists(at)?.sort_features(count, is_descending, at)?),
    }))
}

fn argsort(call: &Call<'_>) -> Result<Value> {
    let (a, is_descending, at) = (call.a()?, call.get("descending")?, call.at);
    let count = a.element(at)?.scalars().len();
    let places = match a.data() {
        Data::Flat(items) => {
            let placed = items.zip(&items.indices(at)?, at)?;
            Data::Flat(
                placed
                    .sort_by(&placed.leading(count, is_descending), at)?
                    .components(count..count + 1),
            )
        }
        _ => Data::Ragged(a.lists(at)?.argsort(is_descending, at)?.unzip(count)[1].clone()),
    };
    Ok(places.of(Type::U32))
}

fn filter(call: &Call<'_>) -> Result<Value> {
    // The value of a null is false.
    keep(&call.a()?, &call.get::<Value>("mask")?.each(call.at, |flag| flag.value.into())?, call.at)
}

fn keep(a: &Value, mask: &Value, at: SourceLine) -> Result<Value> {
    Ok(a.with(match (a.data(), mask.layout()) {
        (Data::Ragged(lists), Layout::Ragged) => Data::Ragged(lists.filter(&mask.lists(at)?, at)?),
        (Data::Ragged(lists), _) => Data::Ragged(lists.filter_rows(&mask.items(at)?, at)?),
        (Data::Sparse(own), _) => {
            let own = own.canonical(at)?;
            Data::Sparse(own.filter(&mask.at_entries_of(&own, at)?, at)?)
        }
        _ => {
            let [mask, items] = mask.items(at)?.zip(&a.items(at)?, at)?.unzip(1);
            Data::Flat(items.filter(&mask, at)?)
        }
    }))
}

/// What `join` makes of a `part` of each argument, once they have all been promoted to one type.
fn joined<P>(
    call: &Call<'_>,
    part: fn(&Value, SourceLine) -> Result<P>,
    join: impl FnOnce(&[P], SourceLine) -> Result<Data>,
) -> Result<Value> {
    let (values, at) = ([vec![call.a()?], call.get("more")?].concat(), call.at);
    let mut common = ElementType::from(Type::Bool);
    for value in &values {
        let own = value.element(at)?;
        common.value = common.value.promote_at(own.value, at)?;
        common.is_nullable |= own.is_nullable;
    }
    let promoted = |own: &Value| {
        let own = own.cast_at(common.value, at)?;
        part(&if common.is_nullable { own.to_nullable(at)? } else { own }, at)
    };
    Ok(join(&values.iter().map(promoted).collect::<Result<Vec<_>>>()?, at)?.of(common))
}
