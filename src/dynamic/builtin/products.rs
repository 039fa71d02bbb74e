//! Dot products, and products of matrices. Operands are widened inside the kernel, and not copied.

use std::ops::{Add, BitOr};

use super::rearranging::tensor;
use super::reductions::accumulator;
use crate::dynamic::elementwise::{apply, on_values};
use crate::dynamic::folds::{Fold, Over};
use crate::dynamic::kernel::Kernel;
use crate::dynamic::{AnyExpr, Call, Data, Registry, Value};
use crate::error::SourceLine;
use crate::sparse::Rule;
use crate::{Result, Type, ValueType};

pub(super) fn add(registry: &mut Registry) {
    for family in ["flat | sparse", "flat | ragged | nested<?any>"] {
        registry.add("dot", &format!("(a: {family}, b: {family})"), |call| dot(call, Over::All));
    }
    registry.add("dot_rows", "(a: ragged | nested<?any>, b: ragged | nested<?any>)", |call| {
        dot(call, Over::Rows)
    });

    for (name, dimension) in [("scale_rows", 0), ("scale_columns", 1)] {
        registry.add(name, "(a: sparse<any>, b: flat<any>)", move |call| {
            let (a, b, at) = (call.a()?, call.b()?, call.at);
            let own = tensor(&a).canonical(at)?;
            let factors = own.with_values(&own.at_entries(&[dimension], &b.items(at)?, at)?);
            let sides = [a.with(Data::Sparse(own)), b.with(Data::Sparse(factors))];
            apply(&sides.each_ref(), &[0, 1], at, &on_values(|own| own[0] * own[1]))
        });
    }

    registry.add("matmul", "(a: sparse<any>, b: flat<any>)", |call| {
        matvec(&call.a()?, &call.b()?, call.at)
    });
    registry.add("matmul", "(a: flat<any>, b: sparse<any>)", |call| {
        matvec(&transposed(&call.b()?), &call.a()?, call.at)
    });
    registry.add("matmul", "(a: sparse<any>, b: sparse<any>[dense])", |call| {
        by_dense(&call.a()?, &call.b()?, call.at)
    });
    registry.add("matmul", "(a: sparse<any>[dense], b: sparse<any>)", |call| {
        Ok(transposed(&by_dense(&transposed(&call.b()?), &transposed(&call.a()?), call.at)?))
    });
    registry.add("matmul", "(a: sparse<any>, b: sparse<any>)", |call| {
        let (mut a, mut b, at) = (call.a()?, call.b()?, call.at);
        if tensor(&a).shape().len() == 1 {
            (a, b) = (transposed(&b), a);
        }
        let product = Product::of(&a, &b, at)?;
        let pending = tensor(&a).matmul(tensor(&b), product.rule.clone(), at);
        Ok(pending.and_then(move |own| product.value(Data::Sparse(own), at)))
    });
}

/// How to multiply and add the items of two values. For `bool`s, that is and, and or.
struct Product {
    rule: Rule,
    /// The type that the two promote to.
    promoted: ValueType,
    /// The type that sums are made in.
    sums: ValueType,
}

impl Product {
    fn of(a: &Value, b: &Value, at: SourceLine) -> Result<Self> {
        let promoted = a.element(at)?.value.promote_at(b.element(at)?.value, at)?;
        let fold = addition(promoted, at)?;
        let multiply = Kernel::trace(
            &[a.clone(), b.clone()],
            &[0, 1],
            at,
            &on_values(|own| times(own, fold.ty)),
        )?;
        Ok(Self {
            rule: Rule { multiply: multiply.function, add: fold.monoid },
            promoted,
            sums: fold.ty,
        })
    }

    fn value(&self, sums: Data, at: SourceLine) -> Result<Value> {
        rounded(sums.of(self.sums), self.promoted, at)
    }
}

fn addition(promoted: ValueType, at: SourceLine) -> Result<Fold> {
    match promoted {
        ValueType::Scalar(Type::Bool) => Fold::infer(promoted, false.into(), at, &BitOr::bitor),
        _ => Fold::infer(accumulator(promoted), 0.into(), at, &Add::add),
    }
}

fn times(factors: &[AnyExpr], ty: ValueType) -> AnyExpr {
    let [a, b] = [factors[0], factors[1]];
    if ty == Type::Bool.into() { a & b } else { a.cast(ty) * b.cast(ty) }
}

/// Sums of `f16`s are rounded once, at the end.
fn rounded(sums: Value, promoted: ValueType, at: SourceLine) -> Result<Value> {
    if promoted == Type::F16.into() { sums.cast_at(promoted, at) } else { Ok(sums) }
}

fn dot(call: &Call<'_>, over: Over<'_>) -> Result<Value> {
    let (a, b, at) = (call.a()?, call.b()?, call.at);
    let promoted = a.element(at)?.value.promote_at(b.element(at)?.value, at)?;
    let fold = addition(promoted, at)?;
    let terms = apply(&[&a, &b], &[0, 1], at, &on_values(|own| times(own, fold.ty)))?;
    rounded(terms.fold(over, &fold, at)?, promoted, at)
}

/// A flat vector is its own transpose.
fn transposed(a: &Value) -> Value {
    a.tensor().map_or_else(|| a.clone(), |own| a.with(Data::Sparse(own.transpose())))
}

fn matvec(a: &Value, x: &Value, at: SourceLine) -> Result<Value> {
    let product = Product::of(a, x, at)?;
    product.value(Data::Flat(tensor(a).matvec(&x.items(at)?, &product.rule, at)?), at)
}

fn by_dense(a: &Value, b: &Value, at: SourceLine) -> Result<Value> {
    if tensor(b).shape().len() == 1 {
        return matvec(a, b, at);
    }
    if tensor(a).shape().len() == 1 {
        return matvec(&transposed(b), a, at);
    }
    let product = Product::of(a, b, at)?;
    product.value(Data::Sparse(tensor(a).matmul_dense(tensor(b), &product.rule, at)?), at)
}
