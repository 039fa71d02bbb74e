//! The table of builtins: for each, its signature, its accuracy unless it is exact, and for each
//! type its WGSL and its meaning on the CPU.
//!
//! In the WGSL, `{a}` and `{b}` are the operands, `{T}` their type and `{BITS}` its width.
//! Functions such as `min_{T}` are in `shaders/maths/`, and supply what WGSL lacks or answers
//! differently from Rust. On the CPU a `bool` is a `u32`, and a unary operator ignores `b`.
//! After a `=>` comes the meaning wherever the first, faster one gives a NaN.

use super::hyperbolic::{acosh, asinh, atanh};
use super::vectorisable::{cbrt, exp, turned_sin};
use super::{Accuracy, Meaning, Signature, Type};

/// The Rust type behind each [`Type`].
mod lane {
    pub use std::primitive::{f32 as F32, f64 as F64, i32 as I32, i64 as I64};
    pub use std::primitive::{u32 as Bool, u32 as U32, u64 as U64};
}

/// `a / b`, or `a` if `b` is zero. In `f64` it is exact, and a compiler can vectorise it.
#[inline(always)]
fn quotient(a: u32, b: u32) -> u32 {
    // Adding this leaves a whole number in the low bits.
    const WHOLE: f64 = (1u64 << 52) as f64;
    ((f64::from(a) / f64::from(b.max(1))).floor() + WHOLE).to_bits() as u32
}

macro_rules! builtins {
    ($($name:ident: $signature:ident $(, $accuracy:ident)? {
        $([$($ty:ident)+] $wgsl:literal, $meaning:expr $(=> $exact:expr)?;)+
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Builtin { $($name),* }

        impl Builtin {
            pub fn signature(self) -> Signature {
                match self { $(Self::$name => Signature::$signature),* }
            }

            pub fn accuracy(self) -> Accuracy {
                match self {
                    $($(Self::$name => Accuracy::$accuracy,)?)*
                    _ => Accuracy::Exact,
                }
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
                    $($((Self::$name, $(Type::$ty)|+) => {
                        builtins!(@meaning $signature to, ty, [$($ty)+], $meaning $(, $exact)?)
                    })+)*
                    _ => None,
                }
            }
        }
    };
    (@meaning Unary $to:ident, $lane:ident, [F32], $fast:expr, $exact:expr) => {
        Some($to.mostly($fast, $exact))
    };
    (@meaning $signature:ident $to:ident, $lane:ident, [$($ty:ident)+], $meaning:expr) => {
        match $lane.lane() {
            $(Type::$ty => Some(builtins!(@$signature $to, $ty, $meaning)),)+
            _ => None,
        }
    };
    (@Commutative $to:ident, $ty:ident, $meaning:expr) => { $to.commutative::<lane::$ty>($meaning) };
    (@$other:ident $to:ident, $ty:ident, $meaning:expr) => { $to.any::<lane::$ty, _>($meaning) };
}

builtins! {
    Add: Commutative, Rounded {
        [U32 I32 U64 I64] "{a} + {b}", |a, b| a.wrapping_add(b);
        [F32 F64] "{a} + {b}", |a, b| a + b;
    }
    Sub: Binary, Rounded {
        [U32 I32 U64 I64] "{a} - {b}", |a, b| a.wrapping_sub(b);
        [F32 F64] "{a} - {b}", |a, b| a - b;
    }
    Mul: Commutative, Rounded {
        [U32 I32 U64 I64] "{a} * {b}", |a, b| a.wrapping_mul(b);
        [F32 F64] "{a} * {b}", |a, b| a * b;
    }
    Div: Binary, Rounded {
        [U32] "{a} / {b}", quotient;
        [I32 U64 I64] "{a} / {b}", |a, b| a.checked_div(b).unwrap_or(a);
        [F32 F64] "{a} / {b}", |a, b| a / b;
    }
    Rem: Binary {
        [U32] "{a} % {b}", |a, b| a - quotient(a, b) * b.max(1);
        [I32 U64 I64] "{a} % {b}", |a, b| a.checked_rem(b).unwrap_or(0);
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

    CountOnes: Unary {
        [U32] "countOneBits({a})", |a, _| a.count_ones();
        [U64] "count_ones_u64({a})", |a, _| u64::from(a.count_ones());
    }
    LeadingZeros: Unary {
        [U32] "countLeadingZeros({a})", |a, _| a.leading_zeros();
        [U64] "leading_zeros_u64({a})", |a, _| u64::from(a.leading_zeros());
    }
    ReverseBits: Unary {
        [U32] "reverseBits({a})", |a, _| a.reverse_bits();
        [U64] "reverse_bits_u64({a})", |a, _| a.reverse_bits();
    }
    MulHigh: Binary { [U32 U64] "mul_high_{T}({a}, {b})", |a, b| a.carrying_mul(b, 0).1; }
    Pow: Binary { [U32 U64] "pow_{T}({a}, u32({b}))", |a, b| a.wrapping_pow(b as _); }
    Isqrt: Unary { [U32 U64] "isqrt_{T}({a})", |a, _| a.isqrt(); }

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
    IsFinite: Predicate { [F32 F64] "is_finite_{T}({a})", |a, _| u32::from(a.is_finite()); }

    Floor: Unary { [F32 F64] "floor_{T}({a})", |a, _| a.floor(); }
    Ceil: Unary { [F32 F64] "ceil_{T}({a})", |a, _| a.ceil(); }
    Trunc: Unary { [F32 F64] "trunc_{T}({a})", |a, _| a.trunc(); }
    Round: Unary { [F32 F64] "round_{T}({a})", |a, _| a.round(); }
    RoundTiesEven: Unary { [F32 F64] "round_ties_even_{T}({a})", |a, _| a.round_ties_even(); }
    Copysign: Binary { [F32 F64] "with_sign_{T}({a}, {b})", |a, b| a.copysign(b); }
    Midpoint: Binary, Approximate { [F32 F64] "midpoint_{T}({a}, {b})", |a, b| a.midpoint(b); }

    Sqrt: Unary, Rounded { [F32 F64] "sqrt_{T}({a})", |a, _| a.sqrt(); }
    Cbrt: Unary, Approximate {
        [F32] "cbrt_f32({a})", |a, _| cbrt(a);
        [F64] "cbrt_f64({a})", |a, _| a.cbrt();
    }
    Hypot: Binary, Approximate { [F32 F64] "hypot_{T}({a}, {b})", |a, b| a.hypot(b); }
    Powf: Binary, Approximate { [F32 F64] "powf_{T}({a}, {b})", |a, b| a.powf(b); }
    // The exponent is an `i32`, cast. The checked backend moves it slightly, and so it is rounded.
    Powi: Binary, Approximate { [F32 F64] "powi_{T}({a}, {b})", |a, b| a.powi(b.round() as i32); }

    Exp: Unary, Approximate {
        [F32] "exp_f32({a})", |a, _| exp(a);
        [F64] "exp_f64({a})", |a, _| a.exp();
    }
    Exp2: Unary, Approximate { [F32 F64] "exp2_{T}({a})", |a, _| a.exp2(); }
    ExpM1: Unary, Approximate { [F32 F64] "exp_m1_{T}({a})", |a, _| a.exp_m1(); }
    Ln: Unary, Approximate { [F32 F64] "ln_{T}({a})", |a, _| a.ln(); }
    Ln1p: Unary, Approximate { [F32 F64] "ln_1p_{T}({a})", |a, _| a.ln_1p(); }
    Log2: Unary, Approximate { [F32 F64] "log2_{T}({a})", |a, _| a.log2(); }
    Log10: Unary, Approximate { [F32 F64] "log10_{T}({a})", |a, _| a.log10(); }

    Sin: Unary, Periodic {
        [F32] "sin_f32({a})", |a| turned_sin(a, 0.0) => f32::sin;
        [F64] "sin_f64({a})", |a, _| a.sin();
    }
    Cos: Unary, Periodic {
        [F32] "cos_f32({a})", |a| turned_sin(a, 1.0) => f32::cos;
        [F64] "cos_f64({a})", |a, _| a.cos();
    }
    Tan: Unary, Periodic { [F32 F64] "tan_{T}({a})", |a, _| a.tan(); }
    Asin: Unary, Approximate { [F32 F64] "atan2_{T}({a}, other_leg_{T}({a}))", |a, _| a.asin(); }
    Acos: Unary, Approximate { [F32 F64] "atan2_{T}(other_leg_{T}({a}), {a})", |a, _| a.acos(); }
    Atan: Unary, Approximate { [F32 F64] "atan2_{T}({a}, 1.0)", |a, _| a.atan(); }
    Atan2: Binary, Approximate { [F32 F64] "atan2_{T}({a}, {b})", |a, b| a.atan2(b); }

    Sinh: Unary, Approximate { [F32 F64] "sinh_{T}({a})", |a, _| a.sinh(); }
    Cosh: Unary, Approximate { [F32 F64] "cosh_{T}({a})", |a, _| a.cosh(); }
    Tanh: Unary, Approximate { [F32 F64] "tanh_{T}({a})", |a, _| a.tanh(); }
    Asinh: Unary, Approximate {
        [F32] "asinh_f32({a})", |a, _| asinh(a.into()) as f32;
        [F64] "asinh_f64({a})", |a, _| asinh(a);
    }
    Acosh: Unary, Approximate {
        [F32] "acosh_f32({a})", |a, _| acosh(a.into()) as f32;
        [F64] "acosh_f64({a})", |a, _| acosh(a);
    }
    Atanh: Unary, Approximate {
        [F32] "atanh_f32({a})", |a, _| atanh(a.into()) as f32;
        [F64] "atanh_f64({a})", |a, _| atanh(a);
    }
}
