//! The table of builtin operators: for each, its types, its WGSL and its meaning on the CPU.
//!
//! In the WGSL, `{a}` and `{b}` are the operands, `{T}` their type and `{BITS}` its width.
//! Functions such as `min_{T}` are in `shaders/maths.wgsl`, and mend the places where WGSL's own
//! answer is not Rust's. On the CPU a `bool` is a `u32`, and a unary operator ignores `b`.

use super::{Lane, Type, exp::exp};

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

impl Builtin {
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

    fn commutative<A: Lane>(
        self,
        f: impl Fn(A, A) -> A + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        self.any(f)
    }
}

/// The Rust type behind each [`Type`].
mod lane {
    pub use std::primitive::{f32 as F32, f64 as F64, i32 as I32, i64 as I64};
    pub use std::primitive::{u32 as Bool, u32 as U32, u64 as U64};
}

macro_rules! builtins {
    ($($name:ident: $signature:ident { $([$($ty:ident)+] $wgsl:literal, $meaning:expr;)+ })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Builtin { $($name),* }

        impl Builtin {
            pub fn signature(self) -> Signature {
                match self { $(Self::$name => Signature::$signature),* }
            }

            /// The WGSL template for operands of type `ty`, if the builtin takes them.
            pub fn wgsl(self, ty: Type) -> Option<&'static str> {
                match (self, ty.lane()) {
                    $($((Self::$name, $(Type::$ty)|+) => Some($wgsl),)+)*
                    _ => None,
                }
            }

            /// Hands `to` the meaning for operands of type `ty`, if the builtin takes them.
            pub fn meaning<M: Meaning>(self, ty: Type, to: M) -> Option<M::Output> {
                match (self, ty.lane()) {
                    $($($((Self::$name, Type::$ty) => Some(builtins!(@$signature to, $ty, $meaning)),)+)+)*
                    _ => None,
                }
            }
        }
    };
    (@Commutative $to:ident, $ty:ident, $meaning:expr) => { $to.commutative::<lane::$ty>($meaning) };
    (@$other:ident $to:ident, $ty:ident, $meaning:expr) => { $to.any::<lane::$ty, _>($meaning) };
}

builtins! {
    Add: Commutative {
        [U32 I32 U64 I64] "{a} + {b}", |a, b| a.wrapping_add(b);
        [F32 F64] "{a} + {b}", |a, b| a + b;
    }
    Sub: Binary {
        [U32 I32 U64 I64] "{a} - {b}", |a, b| a.wrapping_sub(b);
        [F32 F64] "{a} - {b}", |a, b| a - b;
    }
    Mul: Commutative {
        [U32 I32 U64 I64] "{a} * {b}", |a, b| a.wrapping_mul(b);
        [F32 F64] "{a} * {b}", |a, b| a * b;
    }
    Div: Binary {
        [U32 I32 U64 I64] "{a} / {b}", |a, b| a.checked_div(b).unwrap_or(a);
        [F32 F64] "{a} / {b}", |a, b| a / b;
    }
    Rem: Binary {
        [U32 I32 U64 I64] "{a} % {b}", |a, b| a.checked_rem(b).unwrap_or(0);
        [F32 F64] "rem_{T}({a}, {b})", |a, b| a % b;
    }
    Min: Commutative {
        [U32 I32 U64 I64] "min({a}, {b})", |a, b| a.min(b);
        [F32 F64] "min_{T}({a}, {b})", |a, b| if (a < b) | a.is_nan() { a } else { b };
    }
    Max: Commutative {
        [U32 I32 U64 I64] "max({a}, {b})", |a, b| a.max(b);
        [F32 F64] "max_{T}({a}, {b})", |a, b| if (a > b) | a.is_nan() { a } else { b };
    }
    Neg: Unary {
        [I32 I64] "-{a}", |a, _| a.wrapping_neg();
        [F32 F64] "-{a}", |a, _| -a;
    }
    Abs: Unary {
        [I32 I64] "abs({a})", |a, _| a.wrapping_abs();
        [F32 F64] "abs({a})", |a, _| a.abs();
    }

    And: Commutative { [Bool U32 I32 U64 I64] "{a} & {b}", |a, b| a & b; }
    Or: Commutative { [Bool U32 I32 U64 I64] "{a} | {b}", |a, b| a | b; }
    Xor: Commutative {
        [Bool] "{a} != {b}", |a, b| a ^ b;
        [U32 I32 U64 I64] "{a} ^ {b}", |a, b| a ^ b;
    }
    Not: Unary {
        [Bool] "!{a}", |a, _| a ^ 1;
        [U32 I32 U64 I64] "~{a}", |a, _| !a;
    }
    Shl: Binary {
        [U32 I32 U64 I64] "{a} << (u32({b}) & ({BITS}u - 1u))", |a, b| a.wrapping_shl(b as _);
    }
    Shr: Binary {
        [U32 I32 U64 I64] "{a} >> (u32({b}) & ({BITS}u - 1u))", |a, b| a.wrapping_shr(b as _);
    }

    Eq: Comparison {
        [Bool U32 I32 U64 I64] "{a} == {b}", |a, b| u32::from(a == b);
        [F32 F64] "({a} == {b}) & ordered_{T}({a}, {b})", |a, b| u32::from(a == b);
    }
    Lt: Comparison {
        [U32 I32 U64 I64] "{a} < {b}", |a, b| u32::from(a < b);
        [F32 F64] "({a} < {b}) & ordered_{T}({a}, {b})", |a, b| u32::from(a < b);
    }
    Le: Comparison {
        [U32 I32 U64 I64] "{a} <= {b}", |a, b| u32::from(a <= b);
        [F32 F64] "({a} <= {b}) & ordered_{T}({a}, {b})", |a, b| u32::from(a <= b);
    }
    IsNan: Predicate { [F32 F64] "is_nan_{T}({a})", |a, _| u32::from(a.is_nan()); }

    Floor: Unary { [F32 F64] "with_sign_{T}(floor({a}), {a})", |a, _| a.floor(); }
    Ceil: Unary { [F32 F64] "with_sign_{T}(ceil({a}), {a})", |a, _| a.ceil(); }
    Trunc: Unary { [F32 F64] "with_sign_{T}(trunc({a}), {a})", |a, _| a.trunc(); }
    Round: Unary { [F32 F64] "round_{T}({a})", |a, _| a.round(); }
    Sqrt: Unary { [F32 F64] "sqrt({a})", |a, _| a.sqrt(); }
    Exp: Unary { [F32] "exp_f32({a})", |a, _| exp(a); }
    Ln: Unary { [F32] "ln_f32({a})", |a, _| a.ln(); }
    Sin: Unary { [F32] "sin_f32({a})", |a, _| a.sin(); }
    Cos: Unary { [F32] "cos_f32({a})", |a, _| a.cos(); }
    Tanh: Unary { [F32] "tanh_f32({a})", |a, _| a.tanh(); }
    Powf: Binary { [F32] "powf_f32({a}, {b})", |a, b| a.powf(b); }
}
