//! Formulas over a builder's values, for the operations that are made of several builtins.
//!
//! A [`Term`] has operators and methods as an `Expr` does, but its type is known only at run time.
//! Nothing is checked here: a formula on the wrong types fails validation.

mod float;
mod integer;
mod number;

use std::cell::RefCell;
use std::ops;

use super::{Builder, Builtin, Type, Typed, Value};

/// A value, with the builder that operations on it add to.
#[derive(Clone, Copy)]
pub(crate) struct Term<'b> {
    builder: &'b dyn Build,
    value: Value,
}

impl<C: Typed> Builder<C> {
    /// Adds `formula` of `operands`.
    pub fn compose(
        &mut self,
        operands: &[Value],
        formula: impl for<'b> FnOnce(&[Term<'b>]) -> Term<'b>,
    ) -> Value {
        let builder = &RefCell::new(self);
        formula(&operands.iter().map(|&value| Term { builder, value }).collect::<Vec<_>>()).value
    }
}

/// What terms ask of the builder that they share, whatever its columns are.
trait Build {
    fn type_of(&self, value: Value) -> Type;
    fn constant(&self, ty: Type, bits: u64) -> Value;
    fn apply(&self, builtin: Builtin, operands: &[Value]) -> Value;
    fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value;
    fn cast(&self, a: Value, to: Type) -> Value;
    fn bitcast(&self, a: Value, to: Type) -> Value;
}

impl<C: Typed> Build for RefCell<&mut Builder<C>> {
    fn type_of(&self, value: Value) -> Type {
        self.borrow().type_of(value)
    }

    fn constant(&self, ty: Type, bits: u64) -> Value {
        self.borrow_mut().constant(ty, bits)
    }

    fn apply(&self, builtin: Builtin, operands: &[Value]) -> Value {
        self.borrow_mut().apply(builtin, operands)
    }

    fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.borrow_mut().select(condition, if_true, if_false)
    }

    fn cast(&self, a: Value, to: Type) -> Value {
        self.borrow_mut().cast(a, to)
    }

    fn bitcast(&self, a: Value, to: Type) -> Value {
        self.borrow_mut().bitcast(a, to)
    }
}

/// What can stand beside a term: another, or a whole number, which becomes a constant of its type.
pub(crate) trait Operand<'b> {
    fn beside(self, term: Term<'b>) -> Term<'b>;
}

impl<'b> Operand<'b> for Term<'b> {
    fn beside(self, _: Term<'b>) -> Term<'b> {
        self
    }
}

impl<'b> Operand<'b> for i128 {
    fn beside(self, term: Term<'b>) -> Term<'b> {
        term.whole(self)
    }
}

impl<'b> Term<'b> {
    fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    fn ty(self) -> Type {
        self.builder.type_of(self.value)
    }

    /// The bits of its type.
    fn width(self) -> i128 {
        self.ty().bits().into()
    }

    /// A constant of its type, which must hold `number`.
    fn whole(self, number: i128) -> Self {
        match self.ty() {
            ty if ty.is_float() => self.real(number as f64),
            ty if ty.is_wide() => self.with(self.builder.constant(ty, number as u64)),
            ty => self.with(self.builder.constant(ty, (number as u32).into())),
        }
    }

    /// The constant of its float type that is nearest to `number`.
    fn real(self, number: f64) -> Self {
        let bits = match self.ty() {
            Type::F16 => half::f16::from_f64(number).to_f32().to_bits().into(),
            Type::F32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        };
        self.with(self.builder.constant(self.ty(), bits))
    }

    fn unary(self, builtin: Builtin) -> Self {
        self.with(self.builder.apply(builtin, &[self.value]))
    }

    fn binary(self, builtin: Builtin, other: impl Operand<'b>) -> Self {
        self.with(self.builder.apply(builtin, &[self.value, other.beside(self).value]))
    }

    fn select(self, if_true: Self, if_false: Self) -> Self {
        self.with(self.builder.select(self.value, if_true.value, if_false.value))
    }

    fn cast(self, to: Type) -> Self {
        self.with(self.builder.cast(self.value, to))
    }

    fn bitcast(self, to: Type) -> Self {
        self.with(self.builder.bitcast(self.value, to))
    }

    /// In the type that a kernel holds it in, where nothing is wrapped or rounded to a narrow type.
    fn widen(self) -> Self {
        self.cast(self.ty().lane())
    }

    fn eq(self, other: impl Operand<'b>) -> Self {
        self.binary(Builtin::Eq, other)
    }

    fn lt(self, other: impl Operand<'b>) -> Self {
        self.binary(Builtin::Lt, other)
    }

    fn gt(self, other: impl Operand<'b>) -> Self {
        other.beside(self).lt(self)
    }

    fn max(self, other: impl Operand<'b>) -> Self {
        self.binary(Builtin::Max, other)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $builtin:ident),*) => {$(
        impl<'b, R: Operand<'b>> ops::$trait<R> for Term<'b> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.binary(Builtin::$builtin, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Builtin::Not)
    }
}
