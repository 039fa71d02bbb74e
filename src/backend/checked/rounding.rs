//! The error bound of one operation, from those of its operands, as IR.
//!
//! A sum's bound is the tolerance times its absolute terms, in any order. Any other operation's is
//! how far its result moves when each operand moves by its bound, plus its own rounding.

use super::Tolerance;
use crate::backend::Builder;
use crate::ir::{Accuracy, Builtin, Inst, Op, Type, Value};

pub(super) struct Rounding<'a> {
    pub b: &'a mut Builder,
    pub tolerance: Tolerance,
}

impl Rounding<'_> {
    /// The bound of `result`, which `inst` made from `values` that have `bounds`.
    pub fn bound(
        &mut self,
        inst: &Inst,
        values: &[Value],
        bounds: &[Value],
        result: Value,
    ) -> Value {
        use Builtin::{Abs, Add, Copysign, Eq, Le, Lt, Max, Min, Neg, Sub};
        let bounds: Vec<_> =
            values.iter().zip(bounds).map(|(&value, &bound)| self.flushed(value, bound)).collect();
        let (carried, bounds) = (self.sum(&bounds), &bounds[..]);
        match inst.op {
            Op::Select => {
                let chosen = self.b.select(values[0], bounds[1], bounds[2]);
                self.sum(&[chosen, bounds[0]])
            }
            Op::Bitcast => {
                let terms = [self.doubt_unless_zero(carried), self.doubt_if_nan(values[0])];
                self.sum(&terms)
            }
            Op::Cast if self.b.type_of(result).is_float() => {
                let rounding = self.rounding(result);
                self.sum(&[carried, rounding])
            }
            _ if !self.b.type_of(values[0]).is_float() => carried,
            Op::Apply(Neg | Abs) => carried,
            Op::Apply(Min | Max) => self.b.apply(Max, bounds),
            Op::Apply(Add | Sub) => {
                let terms = self.loosen(values, bounds);
                self.sum(&terms)
            }
            Op::Apply(Eq | Lt | Le) => {
                let gap = self.distance(values[0], values[1]);
                let is_clear = self.b.apply(Lt, &[carried, gap]);
                let (zero, doubt) = (self.number(0.0), self.doubt_unless_zero(carried));
                self.b.select(is_clear, zero, doubt)
            }
            Op::Apply(Copysign) => {
                let terms =
                    [self.movement(inst, values, bounds, result), self.doubt_if_nan(values[1])];
                self.sum(&terms)
            }
            Op::Apply(builtin) if builtin.accuracy() != Accuracy::Exact => {
                self.inexact(builtin, inst, values, bounds, result)
            }
            // What is left is exact, but jumps.
            _ => {
                let movement = self.movement(inst, values, bounds, result);
                if self.b.type_of(result).is_float() {
                    movement
                } else {
                    self.doubt_unless_zero(movement)
                }
            }
        }
    }

    /// The bound of a builtin that rounds or approximates.
    fn inexact(
        &mut self,
        builtin: Builtin,
        inst: &Inst,
        values: &[Value],
        bounds: &[Value],
        result: Value,
    ) -> Value {
        let mut terms = vec![self.rounding(result)];
        if builtin.accuracy() == Accuracy::Rounded {
            terms.push(self.movement(inst, values, bounds, result));
            terms.push(self.out_of_range(values, result));
        } else {
            let loose = self.loosen(values, bounds);
            terms.push(self.movement(inst, values, &loose, result));
        }
        // The ends of an interval say nothing of a pole, or of a whole wave, between them.
        if let Some(k) = builtin.pole() {
            let (size, _) = self.size(values[k]);
            terms.push(self.doubt_if_above(bounds[k], size));
        }
        if builtin.accuracy() == Accuracy::Periodic {
            let (size, _) = self.size(result);
            let steepness = self.b.apply_const(Builtin::Max, size, 1f64.to_bits());
            let (reach, half) =
                (self.b.apply(Builtin::Mul, &[bounds[0], steepness]), self.number(0.5));
            terms.push(self.doubt_if_above(reach, half));
        }
        self.sum(&terms)
    }

    fn number(&mut self, number: f64) -> Value {
        self.b.constant(Type::F64, number.to_bits())
    }

    fn sum(&mut self, terms: &[Value]) -> Value {
        terms[1..].iter().fold(terms[0], |sum, &term| self.b.apply(Builtin::Add, &[sum, term]))
    }

    fn doubt_unless_zero(&mut self, bound: Value) -> Value {
        let (is_zero, doubt) =
            (self.b.apply_const(Builtin::Eq, bound, 0), self.number(f64::INFINITY));
        self.b.select(is_zero, bound, doubt)
    }

    fn doubt_if(&mut self, condition: Value) -> Value {
        let (zero, doubt) = (self.number(0.0), self.number(f64::INFINITY));
        self.b.select(condition, doubt, zero)
    }

    fn doubt_if_above(&mut self, bound: Value, limit: Value) -> Value {
        let is_above = self.b.apply(Builtin::Lt, &[limit, bound]);
        self.doubt_if(is_above)
    }

    /// Backends differ in the sign and the payload of a NaN.
    fn doubt_if_nan(&mut self, value: Value) -> Value {
        if !self.b.type_of(value).is_float() {
            return self.number(0.0);
        }
        let is_nan = self.b.apply(Builtin::IsNan, &[value]);
        self.doubt_if(is_nan)
    }

    /// The error of rounding `value` once, or of flushing it to zero. Infinities and NaNs have none.
    fn rounding(&mut self, value: Value) -> Value {
        let ((tolerance, least), (size, _)) = (self.limits(value), self.size(value));
        let relative = self.b.apply_const(Builtin::Mul, size, tolerance.to_bits());
        let error = self.b.apply_const(Builtin::Max, relative, least.to_bits());
        let (is_finite, zero) =
            (self.b.apply_const(Builtin::Lt, size, f64::INFINITY.to_bits()), self.number(0.0));
        self.b.select(is_finite, error, zero)
    }

    /// A GPU may read a subnormal operand as zero.
    fn flushed(&mut self, value: Value, bound: Value) -> Value {
        if !self.b.type_of(value).is_float() {
            return bound;
        }
        let (size, is_tiny) = self.size(value);
        let widened = self.b.apply(Builtin::Max, &[bound, size]);
        self.b.select(is_tiny, widened, bound)
    }

    /// `|value|`, and whether it is subnormal or zero.
    fn size(&mut self, value: Value) -> (Value, Value) {
        let (least, wide) = (self.limits(value).1, self.b.cast(value, Type::F64));
        let size = self.b.apply(Builtin::Abs, &[wide]);
        (size, self.b.apply_const(Builtin::Lt, size, least.to_bits()))
    }

    /// The tolerance for a value's type, and its least normal number.
    fn limits(&self, value: Value) -> (f64, f64) {
        let [tolerance, least, _] = self.tolerance.limits(self.b.type_of(value));
        (tolerance, least)
    }

    /// Doubt if ordinary operands overflowed or underflowed, which in another grouping they might not.
    fn out_of_range(&mut self, values: &[Value], result: Value) -> Value {
        let mut is_extreme = |value| {
            let (size, is_tiny) = self.size(value);
            let is_infinite = self.b.apply_const(Builtin::Eq, size, f64::INFINITY.to_bits());
            self.b.apply(Builtin::Or, &[is_tiny, is_infinite])
        };
        let [first, last, result] =
            [values[0], values[values.len() - 1], result].map(&mut is_extreme);
        let (zero, bound) = (self.number(0.0), self.doubt_if(result));
        let was_extreme = self.b.apply(Builtin::Or, &[first, last]);
        self.b.select(was_extreme, zero, bound)
    }

    /// Each bound, made at least one rounding of its value.
    fn loosen(&mut self, values: &[Value], bounds: &[Value]) -> Vec<Value> {
        let loosen = |(&value, &bound)| {
            let rounding = self.rounding(value);
            self.b.apply(Builtin::Max, &[bound, rounding])
        };
        values.iter().zip(bounds).map(loosen).collect()
    }

    /// `|a - b|`: zero between equal infinities or two NaNs, and infinite between a NaN and a number.
    fn distance(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|value| self.b.cast(value, Type::F64));
        let nans = [a, b].map(|value| self.b.apply(Builtin::IsNan, &[value]));
        let same = [self.b.apply(Builtin::And, &nans), self.b.apply(Builtin::Eq, &[a, b])];
        let (is_same, has_nan) =
            (self.b.apply(Builtin::Or, &same), self.b.apply(Builtin::Or, &nans));
        let difference = self.b.apply(Builtin::Sub, &[a, b]);
        let (size, zero, infinity) = (
            self.b.apply(Builtin::Abs, &[difference]),
            self.number(0.0),
            self.number(f64::INFINITY),
        );
        let apart = self.b.select(has_nan, infinity, size);
        self.b.select(is_same, zero, apart)
    }

    /// How far `result` moves as each operand in turn moves by its bound, summed.
    fn movement(
        &mut self,
        inst: &Inst,
        values: &[Value],
        bounds: &[Value],
        result: Value,
    ) -> Value {
        let mut terms = Vec::new();
        for (k, &bound) in bounds.iter().enumerate() {
            let step = self.b.cast(bound, self.b.type_of(values[k]));
            let moves = [Builtin::Add, Builtin::Sub].map(|direction| {
                let mut moved = values.to_vec();
                moved[k] = self.b.apply(direction, &[values[k], step]);
                let other = self.b.push(inst.op, inst.ty, &moved);
                self.distance(other, result)
            });
            // An operand that is exact does not move, and one in doubt could be anything.
            let furthest = self.b.apply(Builtin::Max, &moves);
            let is_exact = self.b.apply_const(Builtin::Eq, bound, 0);
            let is_in_doubt = self.b.apply_const(Builtin::Eq, bound, f64::INFINITY.to_bits());
            let is_settled = self.b.apply(Builtin::Or, &[is_exact, is_in_doubt]);
            terms.push(self.b.select(is_settled, bound, furthest));
        }
        self.sum(&terms)
    }
}
