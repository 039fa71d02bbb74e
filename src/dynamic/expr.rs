//! Expressions whose types are found as they are traced, and their arithmetic.
//!
//! As with any traced operator, a mistake cannot be returned: the trace keeps it, and goes on.

use std::ops;
use std::panic::Location;

use super::HostNumber;
use crate::array::choose;
use crate::error::SourceLine;
use crate::ir::Builtin;
use crate::trace::{Handle, Handles, with};
use crate::{Element, Error, Expr, Result, Traced, Type, ValueType};

/// A number of any type in a kernel. The operands of each operation are first
/// [promoted](crate::manual::dynamic#promotion) to one type, and either may be a plain number.
///
/// It has the operators and the main methods of [`Expr`]. Using one on a type that lacks it is an
/// [`Error::TypeMismatch`] with that line, from the call that was given the closure.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct AnyExpr(Term);

#[derive(Clone, Copy, Debug)]
enum Term {
    Plain(HostNumber),
    /// Only a complex one has a second part.
    Traced(ValueType, [Handle; 2]),
}

/// Applies `$formula` to complex operands of the type `$ty`, whichever their parts are.
macro_rules! on_complex {
    ($ty:expr, |$($operand:ident),+| $formula:expr) => {
        match $ty.part() {
            Type::F32 => on_complex!(@as f32, $($operand),+; $formula),
            _ => on_complex!(@as f64, $($operand),+; $formula),
        }
    };
    (@as $part:ty, $($operand:ident),+; $formula:expr) => {{
        $(let $operand = $operand.typed::<num_complex::Complex<$part>>();)+
        Traced::handles($formula)
    }};
}
pub(super) use on_complex;

impl AnyExpr {
    pub(super) fn new(ty: impl Into<ValueType>, parts: impl Into<Handles>) -> Self {
        let mut parts = parts.into();
        Self(Term::Traced(ty.into(), [parts.take(), parts.take()]))
    }

    /// The expression that `build` gives, or one that has ended the trace with its error.
    pub(super) fn attempt(build: impl FnOnce() -> Result<Self>) -> Self {
        build().unwrap_or_else(|error| Self::new(Type::Bool, with(&[], |_, _| Err(error))))
    }

    /// Its type. By itself, a plain integer is an `i32` and a plain float an `f32`.
    pub fn value_type(self) -> ValueType {
        match self.0 {
            Term::Plain(number) => number.type_beside(Type::Bool.into()),
            Term::Traced(ty, _) => ty,
        }
    }

    pub(super) fn plain(self) -> Option<HostNumber> {
        if let Term::Plain(number) = self.0 { Some(number) } else { None }
    }

    /// `operation` of promoted operands. If all are plain, it is worked out now in 64 bits, and is plain.
    pub(super) fn of_promoted<const N: usize>(
        operands: [Self; N],
        adjust: fn(ValueType) -> ValueType,
        at: SourceLine,
        operation: impl Fn(ValueType, [Self; N]) -> Result<Self>,
    ) -> Self {
        let in_type = |ty| {
            Self::attempt(|| {
                let widened =
                    operands.iter().map(|own| own.widened(ty, at)).collect::<Result<Vec<_>>>()?;
                operation(ty, std::array::from_fn(|place| widened[place]))
            })
        };
        Self::attempt(|| match operands.iter().map(|own| own.plain()).collect::<Option<Vec<_>>>() {
            None => Ok(in_type(adjust(Self::common_type(&operands, at)?))),
            Some(numbers) => {
                let rank = |ty: &ValueType| {
                    (
                        ty.is_complex(),
                        ty.part().is_float(),
                        ty.part() == Type::U64,
                        ty.part().bits(),
                    )
                };
                let widest =
                    numbers.into_iter().map(HostNumber::widest_type).max_by_key(rank).map(adjust);
                let ty = widest.filter(|&ty| ty != Type::F32.into()).unwrap_or(Type::F64.into());
                HostNumber::compute(&[], at, &|_| in_type(ty).into()).map(Self::from)
            }
        })
    }

    /// Its scalars, once it has been [widened](Self::widened).
    pub(super) fn parts(self) -> Vec<Handle> {
        let Term::Traced(ty, parts) = self.0 else { unreachable!("it has been given a type") };
        parts[..ty.parts().len()].to_vec()
    }

    pub(super) fn typed<T: Element>(self) -> T::Expr {
        T::join(&mut self.parts().into())
    }

    /// This as a `ty`. Unless that is complex, nor may this be.
    pub(super) fn widened(self, ty: ValueType, at: SourceLine) -> Result<Self> {
        let parts = match self.0 {
            Term::Plain(number) => {
                let lanes = ty.parts().into_iter().zip(number.fit(ty, at)?);
                with(&[], |trace, _| {
                    Ok(lanes.map(|(ty, bits)| trace.builder.param(ty, bits)).collect())
                })
            }
            Term::Traced(..) => with(&self.parts(), |trace, parts| {
                let b = &mut trace.builder;
                let mut parts: Vec<_> = parts.iter().map(|&part| b.cast(part, ty.part())).collect();
                parts.resize_with(ty.parts().len(), || b.constant(ty.part(), 0));
                Ok(parts)
            }),
        };
        Ok(Self::new(ty, parts))
    }

    /// The type that all of `operands` promote to.
    pub(super) fn common_type(operands: &[Self], at: SourceLine) -> Result<ValueType> {
        let mut ty = ValueType::from(Type::Bool);
        for operand in operands {
            if let Term::Traced(own, _) = operand.0 {
                ty = ty.promote_at(own, at)?;
            }
        }
        let beside = |ty, operand: &Self| {
            if let Term::Plain(own) = operand.0 { own.type_beside(ty) } else { ty }
        };
        Ok(operands.iter().fold(ty, beside))
    }

    /// `builtin` of operands that have the type `ty`, which it must take.
    pub(super) fn builtin(
        builtin: Builtin,
        ty: ValueType,
        operands: &[Self],
        at: SourceLine,
    ) -> Result<Self> {
        if ty.is_complex()
            && let Some(result) =
                Self::complex(builtin, ty, operands[0], operands[operands.len() - 1])
        {
            return Ok(result);
        }
        if ty.is_complex() || builtin.wgsl(ty.part()).is_none() {
            let takes = |ty| builtin.wgsl(ty).is_some();
            let expected = match [Type::Bool, Type::U32, Type::F32].map(takes) {
                [true, ..] => "a bool or an integer",
                [_, true, true] => "an integer or a float",
                [_, true, false] => "an integer",
                _ if takes(Type::I32) => "a signed integer or a float",
                _ => "a float",
            };
            return Err(Error::type_mismatch(expected, ty, at));
        }
        let handles: Vec<_> = operands.iter().flat_map(|operand| operand.parts()).collect();
        let result = with(&handles, |trace, values| Ok(vec![trace.builder.apply(builtin, values)]));
        Ok(Self::new(builtin.signature().result(ty.part()), result))
    }

    /// `builtin` of promoted operands.
    #[track_caller]
    pub(super) fn apply<const N: usize>(
        builtin: Builtin,
        operands: [Self; N],
        adjust: fn(ValueType) -> ValueType,
    ) -> Self {
        let at = Location::caller();
        Self::of_promoted(operands, adjust, at, |ty, operands| {
            Self::builtin(builtin, ty, &operands, at)
        })
    }

    /// What a builtin means for complex operands, if anything. A unary one ignores `b`.
    fn complex(builtin: Builtin, ty: ValueType, a: Self, b: Self) -> Option<Self> {
        let parts = match builtin {
            Builtin::Add => on_complex!(ty, |a, b| a + b),
            Builtin::Sub => on_complex!(ty, |a, b| a - b),
            Builtin::Mul => on_complex!(ty, |a, b| a * b),
            Builtin::Div => on_complex!(ty, |a, b| a / b),
            Builtin::Powf => on_complex!(ty, |a, b| a.powc(b)),
            Builtin::Neg => on_complex!(ty, |a| -a),
            Builtin::Sqrt => on_complex!(ty, |a| a.sqrt()),
            Builtin::Exp => on_complex!(ty, |a| a.exp()),
            Builtin::Ln => on_complex!(ty, |a| a.ln()),
            Builtin::Abs => return Some(Self::new(ty.part(), on_complex!(ty, |a| a.norm()))),
            Builtin::Eq => return Some(Self::new(Type::Bool, on_complex!(ty, |a, b| a.eq(b)))),
            _ => return None,
        };
        Some(Self::new(ty, parts))
    }

    /// `self as ty`, where a `bool` is whether it is not zero. A complex number stays complex: take
    /// its [`re`](Self::re) first.
    #[track_caller]
    pub fn cast(self, ty: impl Into<ValueType>) -> Self {
        let (at, ty) = (Location::caller(), ty.into());
        if ty == Type::Bool.into() {
            return self.ne(false);
        }
        Self::attempt(|| match self.0 {
            _ if !ValueType::all().any(|known| known == ty) => {
                Err(Error::type_mismatch("parts of f32 or f64", ty, at))
            }
            _ if self.value_type().is_complex() && !ty.is_complex() => {
                Err(Error::type_mismatch("a real number", self.value_type(), at))
            }
            Term::Plain(HostNumber::Float(real)) if ty.part().is_integer() => {
                Self::from(HostNumber::Int(real as i128)).widened(ty, at)
            }
            _ => self.widened(ty, at),
        })
    }

    /// `if_true` where this `bool` holds, and `if_false` elsewhere. Two plain numbers give an `i32` or
    /// an `f32`, so [cast](Self::cast) one for another type.
    #[track_caller]
    pub fn select(self, if_true: impl Into<Self>, if_false: impl Into<Self>) -> Self {
        let at = Location::caller();
        Self::attempt(|| {
            let sides = [if_true.into(), if_false.into()];
            let chosen = |ty, [a, b]: [Self; 2]| {
                Ok(Self::new(ty, choose(self.flag(at)?, &a.parts(), &b.parts())))
            };
            if self.plain().is_some() {
                return Ok(Self::of_promoted(sides, same, at, chosen));
            }
            let ty = Self::common_type(&sides, at)?;
            chosen(ty, [sides[0].widened(ty, at)?, sides[1].widened(ty, at)?])
        })
    }

    /// This, which is known to be a `bool`, unless the trace has failed.
    pub(super) fn to_flag(self) -> Expr<bool> {
        self.plain().map_or_else(|| self.typed::<bool>(), |own| (own == true.into()).capture())
    }

    /// This, which must be a `bool`.
    pub(super) fn flag(self, at: SourceLine) -> Result<Expr<bool>> {
        match self.value_type() {
            ValueType::Scalar(Type::Bool) => Ok(self.to_flag()),
            ty => Err(Error::type_mismatch("a bool", ty, at)),
        }
    }

    /// `self == other`.
    #[track_caller]
    pub fn eq(self, other: impl Into<Self>) -> Self {
        Self::apply(Builtin::Eq, [self, other.into()], same)
    }

    /// `self != other`.
    #[track_caller]
    pub fn ne(self, other: impl Into<Self>) -> Self {
        !self.eq(other)
    }

    /// `self < other`.
    #[track_caller]
    pub fn lt(self, other: impl Into<Self>) -> Self {
        Self::apply(Builtin::Lt, [self, other.into()], ordered)
    }

    /// `self <= other`.
    #[track_caller]
    pub fn le(self, other: impl Into<Self>) -> Self {
        Self::apply(Builtin::Le, [self, other.into()], ordered)
    }

    /// `self > other`.
    #[track_caller]
    pub fn gt(self, other: impl Into<Self>) -> Self {
        other.into().lt(self)
    }

    /// `self >= other`.
    #[track_caller]
    pub fn ge(self, other: impl Into<Self>) -> Self {
        other.into().le(self)
    }
}

pub(super) fn same(ty: ValueType) -> ValueType {
    ty
}

/// False comes before true.
fn ordered(ty: ValueType) -> ValueType {
    if ty == Type::Bool.into() { Type::U32.into() } else { ty }
}

impl<N: Into<HostNumber>> From<N> for AnyExpr {
    fn from(number: N) -> Self {
        Self(Term::Plain(number.into()))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $builtin:ident),*) => {$(
        impl<R: Into<AnyExpr>> ops::$trait<R> for AnyExpr {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: R) -> Self {
                Self::apply(Builtin::$builtin, [self, other.into()], same)
            }
        }

        // With one type of each kind, a literal on the left needs no suffix.
        operators!(@left $trait $method, i32, f64);
    )*};
    (@left $trait:ident $method:ident, $($number:ty),*) => {$(
        impl ops::$trait<AnyExpr> for $number {
            type Output = AnyExpr;

            #[track_caller]
            fn $method(self, other: AnyExpr) -> AnyExpr {
                ops::$trait::$method(AnyExpr::from(self), other)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr
);

impl ops::Neg for AnyExpr {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        Self::apply(Builtin::Neg, [self], same)
    }
}

impl ops::Not for AnyExpr {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        Self::apply(Builtin::Not, [self], same)
    }
}
