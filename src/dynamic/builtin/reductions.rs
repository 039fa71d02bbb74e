//! Reductions and scans, of a whole value and of each row.

use std::ops::{Add, BitAnd, BitOr, Mul};

use super::statistics::{Statistic, mean, norm, place_of_best, statistic};
use crate::array::{Word, choose, zeros};
use crate::dynamic::folds::{Fold, Over};
use crate::dynamic::{AnyExpr, ElementType, HostNumber, Registry, Value};
use crate::error::SourceLine;
use crate::sparse::AnyTensor;
use crate::{Element, Expr, Result, Traced, Type, ValueType, lit};

type Reduction = fn(&Value, Over<'_>, SourceLine) -> Result<Value>;

/// These take a tensor too.
const OF_ANY: [(&str, Reduction); 9] = [
    ("sum", |a, over, at| accumulate(a, 0, Add::add, at, |a, fold| a.fold(over, fold, at))),
    ("product", |a, over, at| accumulate(a, 1, Mul::mul, at, |a, fold| a.fold(over, fold, at))),
    ("min", |a, over, at| extreme(a, over, 1, AnyExpr::min, at)),
    ("max", |a, over, at| extreme(a, over, 0, AnyExpr::max, at)),
    ("any", |a, over, at| logical(a, over, false, BitOr::bitor, at)),
    ("all", |a, over, at| logical(a, over, true, BitAnd::bitand, at)),
    ("count", |a, over, at| {
        let flags = a.cast_at(Type::Bool.into(), at)?;
        accumulate(&flags, 0, Add::add, at, |flags, fold| flags.fold(over, fold, at))
    }),
    ("mean", mean),
    ("norm", norm),
];

const OF_ARRAYS: [(&str, Reduction); 4] = [
    ("variance", |a, over, at| statistic(a, over, Statistic::Variance(0), at)),
    ("sample_variance", |a, over, at| statistic(a, over, Statistic::Variance(1), at)),
    ("argmin", |a, over, at| place_of_best(a, over, true, at)),
    ("argmax", |a, over, at| place_of_best(a, over, false, at)),
];

const SCANS: [(&str, Reduction); 4] = [
    ("cumsum", |a, over, at| accumulate(a, 0, Add::add, at, |a, fold| a.running(over, fold, at))),
    ("cumprod", |a, over, at| accumulate(a, 1, Mul::mul, at, |a, fold| a.running(over, fold, at))),
    ("cummin", |a, over, at| a.running(over, &bounded(a, 1, AnyExpr::min, at)?, at)),
    ("cummax", |a, over, at| a.running(over, &bounded(a, 0, AnyExpr::max, at)?, at)),
];

pub(super) fn add(registry: &mut Registry) {
    for (operations, tensors) in
        [(&OF_ANY[..], " | sparse"), (&OF_ARRAYS, " | sparse<any>[dense]"), (&SCANS, " | sparse")]
    {
        for &(name, reduce) in operations {
            let rows = format!("ragged{tensors} | nested<?any>");
            let whole = format!("(a: device_scalar | flat | {rows})");
            registry.add(name, &whole, move |call| reduce(&call.a()?, Over::All, call.at));
            registry.add(&format!("{name}_rows"), &format!("(a: {rows})"), move |call| {
                reduce(&call.a()?, Over::Rows, call.at)
            });
        }
    }
    for (name, reduce) in OF_ANY {
        registry.add(
            &format!("{name}_along"),
            "(a: sparse, *dimensions: number<u32>)",
            move |call| {
                reduce(
                    &call.a()?,
                    Over::Dimensions(&call.get::<Vec<usize>>("dimensions")?),
                    call.at,
                )
            },
        );
    }
}

type Operator = fn(AnyExpr, AnyExpr) -> AnyExpr;

/// The type that sums of a type are made in, which has at least 32 bits.
pub(super) fn accumulator(ty: ValueType) -> ValueType {
    match ty {
        ValueType::Scalar(Type::Bool) => Type::U32.into(),
        ValueType::Scalar(ty) => ty.lane().into(),
        complex => complex,
    }
}

/// What `run` makes of a sum or a product. That of `f16`s is rounded once, at the end.
fn accumulate(
    a: &Value,
    identity: i32,
    operator: Operator,
    at: SourceLine,
    run: impl FnOnce(&Value, &Fold) -> Result<Value>,
) -> Result<Value> {
    let ty = a.element(at)?.value;
    let result = run(a, &Fold::infer(accumulator(ty), identity.into(), at, &operator)?)?;
    if ty == Type::F16.into() { result.cast_at(ty, at) } else { Ok(result) }
}

fn logical(
    a: &Value,
    over: Over<'_>,
    identity: bool,
    operator: Operator,
    at: SourceLine,
) -> Result<Value> {
    let flag = Type::Bool.into();
    a.cast_at(flag, at)?.fold(over, &Fold::infer(flag, identity.into(), at, &operator)?, at)
}

/// The operator whose identity is at one `end` of the range of `a`'s type.
fn bounded(a: &Value, end: usize, operator: Operator, at: SourceLine) -> Result<Fold> {
    let ty = a.element(at)?.value;
    Fold::infer(ty, HostNumber::range(ty.part())[end], at, &operator)
}

/// The least or the greatest item of each group, or null if it may have none, and does.
fn extreme(
    a: &Value,
    over: Over<'_>,
    end: usize,
    operator: Operator,
    at: SourceLine,
) -> Result<Value> {
    let fold = bounded(a, end, operator, at)?;
    let totals = a.totals(over, &fold, at)?;
    if group_size(a, over, at)?.is_some() {
        return a.of_totals(over, totals, fold.ty.into(), at);
    }
    let has_any = has_any(a, over, at)?;
    let totals = totals.generate(at, |group| {
        let is_some = has_any(group);
        [is_some.handles(), choose(is_some, &totals.get(group).rest(), &zeros(&fold.ty.parts()))]
            .concat()
    })?;
    a.of_totals(over, totals, ElementType::from(fold.ty).nullable(), at)
}

type Test = Box<dyn Fn(Word) -> Expr<bool>>;

/// Whether a group has any item that is not null.
fn has_any(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Test> {
    let (own, over) = a.stored_groups(over, false, at)?;
    if a.element(at)?.is_nullable {
        let is_valid = own.each(at, |item| item.is_valid().into())?;
        let any = is_valid.totals(
            over,
            &Fold::infer(Type::Bool.into(), false.into(), at, &BitOr::bitor)?,
            at,
        )?;
        return Ok(Box::new(move |group| bool::join(&mut any.get(group))));
    }
    let (_, by) = own.groups(over, at)?;
    Ok(Box::new(move |group| by.len(group).gt(lit(0))))
}

/// The number of items in each group, if `a` is a tensor with no nulls, and there are some.
pub(super) fn group_size(a: &Value, over: Over<'_>, at: SourceLine) -> Result<Option<f64>> {
    let is_nullable = a.element(at)?.is_nullable;
    let size = |tensor: &AnyTensor| {
        let size =
            |dimension: &usize| tensor.shape().get(*dimension).map_or(0.0, |&size| size as f64);
        over.dimensions(tensor).iter().map(size).product()
    };
    Ok(a.tensor().map(size).filter(|&size| size > 0.0 && !is_nullable))
}
