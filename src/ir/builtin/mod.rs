//! What is known of each builtin operator. The table has a row for each.

mod hyperbolic;
mod table;
mod vectorisable;

pub(crate) use self::table::Builtin;
use super::{Lane, Type};

/// The shape of a builtin. All of its operands have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signature {
    /// `T -> T`.
    Unary,
    /// `T -> bool`.
    Predicate,
    /// `(T, T) -> T`.
    Binary,
    /// `(T, T) -> T`, associative and commutative up to rounding.
    Commutative,
    /// `(T, T) -> bool`.
    Comparison,
}

impl Signature {
    pub fn arity(self) -> usize {
        if matches!(self, Self::Unary | Self::Predicate) { 1 } else { 2 }
    }

    pub fn result(self, operand: Type) -> Type {
        if matches!(self, Self::Predicate | Self::Comparison) { Type::Bool } else { operand }
    }
}

/// How far apart two backends' answers may be, for the same floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accuracy {
    /// They are the same.
    Exact,
    /// Each is the true answer, rounded.
    Rounded,
    /// Each is the rounded answer for some nearby operands.
    Approximate,
    /// Approximate, and a function of an angle.
    Periodic,
}

impl Builtin {
    /// Which operand, if any, sends its result through infinity as it passes zero.
    pub fn pole(self) -> Option<usize> {
        match self {
            Self::Div => Some(1),
            Self::Powi => Some(0),
            _ => None,
        }
    }

    /// Roughly how many instructions its WGSL amounts to.
    pub fn weight(self, ty: Type) -> u32 {
        match (self, self.accuracy()) {
            (Self::Exp, _) if !ty.is_wide() => 1,
            (Self::Pow, _) | (_, Accuracy::Approximate) => 64,
            (_, Accuracy::Periodic) => 128,
            _ => 1,
        }
    }

    /// Whether its result on narrow types needs no wrapping or rounding.
    pub fn stays_in_range(self) -> bool {
        matches!(self.signature(), Signature::Predicate | Signature::Comparison)
            || matches!(self, Self::Min | Self::Max | Self::And | Self::Or | Self::Xor)
    }
}

/// Receives a builtin's meaning as a Rust closure, to compile it into a loop.
pub(crate) trait Meaning: Sized {
    type Output;

    fn any<A: Lane, R: Lane>(
        self,
        f: impl Fn(A, A) -> R + Copy + Send + Sync + 'static,
    ) -> Self::Output;

    /// A function of an `f32` that is `exact`, and that `fast` gives unless it gives a NaN.
    fn mostly(
        self,
        _fast: impl Fn(f32) -> f32 + Copy + Send + Sync + 'static,
        exact: fn(f32) -> f32,
    ) -> Self::Output {
        self.any(move |a, _| exact(a))
    }

    fn commutative<A: Lane>(
        self,
        f: impl Fn(A, A) -> A + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        self.any(f)
    }
}
