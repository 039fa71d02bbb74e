//! The maths methods of an untyped expression.

use std::panic::Location;

use super::AnyExpr;
use super::expr::{on_complex, same};
use crate::array::zeros;
use crate::ir::Builtin;
use crate::trace::with;
use crate::{Error, Traced, Type, ValueType};

/// An integer or a `bool` is worked on as an `f32`.
pub(super) fn floating(ty: ValueType) -> ValueType {
    if ty.part().is_float() { ty } else { Type::F32.into() }
}

pub(super) type Unary = fn(AnyExpr) -> AnyExpr;

/// Defines methods of one operand by their builtins, and a table of them by name.
macro_rules! unary {
    ($(#[$doc:meta])* $table:ident, |$own:ident, $builtin:ident| $body:expr; $($name:ident $which:ident),*) => {
        $(#[$doc])*
        impl AnyExpr {$(
            #[doc = concat!("As [`Expr::", stringify!($name), "`](crate::Expr::", stringify!($name), ").")]
            #[track_caller]
            pub fn $name(self) -> Self {
                let ($own, $builtin) = (self, Builtin::$which);
                $body
            }
        )*}

        pub(super) const $table: &[(&str, Unary)] = &[$((stringify!($name), AnyExpr::$name)),*];
    };
}

unary! {
    /// Functions of a float. An integer becomes an `f32`. `sqrt`, `exp` and `ln` also take a complex number.
    OF_FLOATS, |own, builtin| Self::apply(builtin, [own], floating);
    sqrt Sqrt, cbrt Cbrt, exp Exp, exp2 Exp2, exp_m1 ExpM1, ln Ln, ln_1p Ln1p, log2 Log2, log10 Log10,
    sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan,
    sinh Sinh, cosh Cosh, tanh Tanh, asinh Asinh, acosh Acosh, atanh Atanh,
    is_nan IsNan, is_finite IsFinite
}

unary! {
    /// Rounding, which leaves an integer as it is.
    ROUNDINGS, |own, builtin| if own.value_type().part().is_float() { Self::apply(builtin, [own], same) } else { own };
    floor Floor, ceil Ceil, trunc Trunc, round Round, round_ties_even RoundTiesEven
}

impl AnyExpr {
    /// The absolute value, which is real.
    #[track_caller]
    pub fn abs(self) -> Self {
        let part = self.value_type().part();
        if part.is_float() || part.is_signed_integer() {
            Self::apply(Builtin::Abs, [self], same)
        } else {
            self
        }
    }

    /// The lesser. It is NaN if either is.
    #[track_caller]
    pub fn min(self, other: impl Into<Self>) -> Self {
        self.extreme(other.into(), [Builtin::Min, Builtin::And])
    }

    /// The greater. It is NaN if either is.
    #[track_caller]
    pub fn max(self, other: impl Into<Self>) -> Self {
        self.extreme(other.into(), [Builtin::Max, Builtin::Or])
    }

    #[track_caller]
    fn extreme(self, other: Self, [of_numbers, of_flags]: [Builtin; 2]) -> Self {
        let are_flags = [self, other].iter().all(|own| own.value_type() == Type::Bool.into());
        Self::apply(if are_flags { of_flags } else { of_numbers }, [self, other], same)
    }

    /// `self.max(low).min(high)`.
    #[track_caller]
    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.max(low).min(high)
    }

    /// `sqrt(self² + other²)`, as a float.
    #[track_caller]
    pub fn hypot(self, other: impl Into<Self>) -> Self {
        Self::apply(Builtin::Hypot, [self, other.into()], floating)
    }

    /// The angle of the point (`x`, `self`), as a float.
    #[track_caller]
    pub fn atan2(self, x: impl Into<Self>) -> Self {
        Self::apply(Builtin::Atan2, [self, x.into()], floating)
    }

    /// This to a power. If both are integers it is one too, which wraps. A negative power is then
    /// rounded towards zero, as a quotient is.
    #[track_caller]
    pub fn pow(self, exponent: impl Into<Self>) -> Self {
        let at = Location::caller();
        Self::of_promoted([self, exponent.into()], same, at, |ty, [base, exponent]| {
            match ty.part().is_integer() {
                true => Ok(base.whole_power(exponent)),
                false => Self::builtin(Builtin::Powf, ty, &[base, exponent], at),
            }
        })
    }

    /// Both are integers of one type.
    fn whole_power(self, exponent: Self) -> Self {
        let ty = self.value_type().part();
        let by_word = |base: Self, exponent: Self| {
            let operands = [base.parts(), exponent.cast(Type::U32).parts()].concat();
            Self::new(
                ty,
                with(&operands, |trace, own| {
                    Ok(vec![trace.builder.compose(own, |own| own[0].pow(own[1]))])
                }),
            )
        };
        let mut power = by_word(self, exponent);
        if ty.is_wide() {
            let high = [1 << 16; 2]
                .map(Self::from)
                .into_iter()
                .fold(by_word(self, exponent >> 32), by_word);
            power = power * high;
        }
        (exponent.ge(0) | self.abs().eq(1)).select(power, 0)
    }

    /// The real part.
    #[track_caller]
    pub fn re(self) -> Self {
        self.part(0)
    }

    /// The imaginary part, which for a real number is zero.
    #[track_caller]
    pub fn im(self) -> Self {
        self.part(1)
    }

    #[track_caller]
    fn part(self, which: usize) -> Self {
        Self::of_promoted([self], same, Location::caller(), |ty, [own]| {
            let parts = [own.parts(), zeros(&[ty.part()])].concat();
            Ok(Self::new(ty.part(), parts.get(which..).unwrap_or_default().to_vec()))
        })
    }

    /// The conjugate, which for a real number is itself.
    #[track_caller]
    pub fn conj(self) -> Self {
        Self::of_promoted([self], same, Location::caller(), |ty, [z]| {
            Ok(if ty.is_complex() { Self::new(ty, on_complex!(ty, |z| z.conj())) } else { z })
        })
    }

    /// The complex number with this real part, and `im` as its imaginary part.
    #[track_caller]
    pub fn with_im(self, im: impl Into<Self>) -> Self {
        let at = Location::caller();
        let as_part =
            |ty: ValueType| ty.promote(Type::F32.into()).expect("a float promotes with anything");
        Self::of_promoted([self, im.into()], as_part, at, |ty, parts| match ty {
            ValueType::Scalar(part) => {
                Ok(Self::new(ValueType::Complex(part), parts.map(Self::parts).concat()))
            }
            _ => Err(Error::type_mismatch("a real number", ty, at)),
        })
    }
}
