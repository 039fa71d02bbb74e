//! Rewrites a function to compute, beside each value, a *bound* on its error, as an `f64`.
//!
//! An integer or a condition that rounding could change is *in doubt*, and has an infinite bound. So
//! is whatever depends on the order of atomic operations. If doubt decides where something is
//! stored, whether a check fails, or when a loop ends, the rewritten function sets a flag.

use super::Tolerance;
use super::rounding::Rounding;
use crate::backend::{Builder, Closure, Column};
use crate::ir::{Builtin, Callee, Inst, Op, Type, Update, Value};

/// The function in which each argument and result is followed by its bound. It also stores bounds
/// in the `shadows` of the columns that have them. `closure` must have no traced callees.
pub(super) fn rewrite(
    closure: &Closure,
    shadows: &[Option<&Column>],
    flag: &Column,
    tolerance: Tolerance,
) -> Closure {
    Builder::build(|b| {
        b.allow_races();
        let function = &closure.function;
        let args = function.args.iter().map(|&ty| (b.arg(ty), b.arg(Type::F64))).collect();
        let [exact, doubt] =
            [0.0, f64::INFINITY].map(|bound| b.constant(Type::F64, bound.to_bits()));
        let mut rewriter = Rewriter {
            b,
            closure,
            shadows,
            flag,
            tolerance,
            args,
            exact,
            doubt,
            pairs: Vec::new(),
            open: Vec::new(),
            returned: Vec::new(),
        };
        for inst in &function.insts {
            let pair = rewriter.pair(inst);
            rewriter.pairs.push(pair);
        }
        function
            .results
            .iter()
            .flat_map(|v| <[Value; 2]>::from(rewriter.pairs[v.index()]))
            .collect()
    })
}

/// Sets the flag unless `bound` is zero.
pub(super) fn require_exact(b: &mut Builder, flag: &Column, bound: Value) {
    let (is_exact, [first, one]) =
        (b.apply_const(Builtin::Eq, bound, 0), [0, 1].map(|n| b.word(n)));
    let is_in_doubt = b.not(is_exact);
    b.when(is_in_doubt, |b| b.store(flag, first, one));
}

struct Rewriter<'a> {
    b: &'a mut Builder,
    closure: &'a Closure,
    shadows: &'a [Option<&'a Column>],
    flag: &'a Column,
    tolerance: Tolerance,
    args: Vec<(Value, Value)>,
    exact: Value,
    doubt: Value,
    /// The new value and the bound of each instruction so far.
    pairs: Vec<(Value, Value)>,
    /// The instructions that opened the regions around the next one.
    open: Vec<usize>,
    /// The results of the latest call, which no bound may come between.
    returned: Vec<Value>,
}

impl Rewriter<'_> {
    fn pair(&mut self, inst: &Inst) -> (Value, Value) {
        let (values, bounds): (Vec<_>, Vec<_>) =
            inst.operands.iter().map(|v| self.pairs[v.index()]).unzip();
        let position = self.pairs.len();
        let needs_exact = match inst.op {
            Op::Arg(k) => return self.args[k],
            Op::Call(k) => return (self.exact, self.call(k, &values, &bounds)),
            Op::Result(k) => return (self.returned[k], self.result(self.returned[k], bounds[0])),
            Op::Store(_) | Op::Atomic(..) | Op::Check | Op::Break => Some(bounds[0]),
            Op::Set => bounds.get(2).copied(),
            Op::If => self.has_effects(position).then_some(bounds[0]),
            _ => None,
        };
        needs_exact.into_iter().for_each(|bound| require_exact(self.b, self.flag, bound));

        let value = self.b.copy(self.closure, inst, &values);
        let bound = match inst.op {
            Op::Load(c) if self.updates(c).next().is_some() => self.doubt,
            Op::Load(c) => {
                let stored = self.shadows[c].filter(|_| self.closure.function.columns[c].written);
                let stored = stored.map_or(self.exact, |shadow| self.b.load(shadow, values[0]));
                let stored = self.b.apply(Builtin::Abs, &[stored]);
                self.b.apply(Builtin::Add, &[bounds[0], stored])
            }
            Op::Store(c) => self.store(c, values[0], bounds[1]),
            Op::Atomic(c, update) => self.atomic(c, update, &values, bounds[1], value),
            Op::Var | Op::Array(_) => self.b.push(inst.op, Some(Type::F64), &[]),
            Op::Get => {
                let held =
                    self.b.push(Op::Get, Some(Type::F64), &[&bounds[..1], &values[1..]].concat());
                self.b.apply(Builtin::Add, &[held, *bounds.get(1).unwrap_or(&self.exact)])
            }
            Op::Set => self.b.push(Op::Set, None, &[&bounds[..2], &values[2..]].concat()),
            Op::If | Op::Loop => {
                self.open.push(position);
                bounds[0]
            }
            Op::End => self.close(position),
            Op::Apply(_) | Op::Select | Op::Cast | Op::Bitcast => {
                Rounding { b: self.b, tolerance: self.tolerance }
                    .bound(inst, &values, &bounds, value)
            }
            _ => self.exact,
        };
        (value, bound)
    }

    /// Whether the region that opens at `start` does more than set variables.
    fn has_effects(&self, start: usize) -> bool {
        let function = &self.closure.function;
        function.insts[start..function.end_of(start)].iter().any(|inst| {
            let sets_array = inst.op == Op::Set && inst.operands.len() > 2;
            inst.op.writes() || sets_array || matches!(inst.op, Op::Check | Op::Break)
        })
    }

    /// Whichever way a branch went, the doubt in its condition passes to what it might have set.
    fn close(&mut self, end: usize) -> Value {
        let start = self.open.pop().expect("the function is valid");
        let insts = &self.closure.function.insts[start..end];
        let sets = insts.iter().filter(|inst| inst.op == Op::Set && inst.operands.len() == 2);
        for var in sets.map(|inst| inst.operands[0].index()).filter(|&var| var < start) {
            let held = self.b.get(self.pairs[var].1);
            let widened = self.b.apply(Builtin::Add, &[held, self.pairs[start].1]);
            self.b.set(self.pairs[var].1, widened);
        }
        self.exact
    }

    fn updates(&self, column: usize) -> impl Iterator<Item = Update> {
        self.closure.function.insts.iter().filter_map(move |inst| match inst.op {
            Op::Atomic(c, update) if c == column => Some(update),
            _ => None,
        })
    }

    /// Sets the bound of a place. Its sign marks the place as written, and a second write may race.
    fn store(&mut self, c: usize, index: Value, bound: Value) -> Value {
        let Some(shadow) = self.shadows[c] else { return self.exact };
        if self.updates(c).next().is_some() {
            self.b.store(shadow, index, self.doubt);
        } else if self.closure.function.may_race {
            let [marked, doubt] = [bound, self.doubt].map(|v| self.b.apply(Builtin::Neg, &[v]));
            let old = self.b.atomic(shadow, Update::Exchange, &[index, marked]);
            let bits = self.b.bitcast(old, Type::I64);
            let was_written = self.b.apply_const(Builtin::Lt, bits, 0);
            self.b.when(was_written, |b| b.store(shadow, index, doubt));
        } else {
            self.b.store(shadow, index, bound);
        }
        self.exact
    }

    /// Adds to the bound of the place that was updated. Returns that of its `old` value.
    fn atomic(
        &mut self,
        c: usize,
        update: Update,
        values: &[Value],
        bound: Value,
        old: Value,
    ) -> Value {
        let commutes = matches!(update, Update::Apply(_))
            && self.updates(c).all(|other| other == update)
            && !self.closure.function.uses(Op::Store(c));
        let error = match (commutes, update, self.b.type_of(old)) {
            (false, ..) => self.doubt,
            // The sum is serial, so each step may lose a bit of the total so far.
            (true, Update::Apply(Builtin::Add), Type::F32) => {
                let terms = [
                    self.share(values[1], self.tolerance.f32),
                    self.share(old, f32::EPSILON.into()),
                ];
                terms.into_iter().fold(bound, |sum, term| self.b.apply(Builtin::Add, &[sum, term]))
            }
            _ => bound,
        };
        if let Some(shadow) = self.shadows[c] {
            self.b.atomic(shadow, Update::Apply(Builtin::Add), &[values[0], error]);
        }
        self.doubt
    }

    /// `|value|` times `factor`.
    fn share(&mut self, value: Value, factor: f64) -> Value {
        let wide = self.b.cast(value, Type::F64);
        let size = self.b.apply(Builtin::Abs, &[wide]);
        self.b.apply_const(Builtin::Mul, size, factor.to_bits())
    }

    /// Nothing is known of a foreign function. From exact arguments, its results may be off by the
    /// tolerance of its float arguments, which is what this returns, and by their own.
    fn call(&mut self, callee: usize, args: &[Value], bounds: &[Value]) -> Value {
        let Callee::Foreign(foreign) = &self.closure.function.callees[callee] else {
            unreachable!("traced callees were inlined")
        };
        self.returned = self.b.call_foreign(foreign, args);
        args.iter().zip(bounds).fold(self.exact, |total, (&arg, &bound)| {
            let (is_exact, own) = (self.b.apply_const(Builtin::Eq, bound, 0), self.tolerated(arg));
            let term = self.b.select(is_exact, own, self.doubt);
            self.b.apply(Builtin::Add, &[total, term])
        })
    }

    fn result(&mut self, result: Value, carried: Value) -> Value {
        if self.b.type_of(result).is_float() {
            let own = self.tolerated(result);
            return self.b.apply(Builtin::Add, &[carried, own]);
        }
        let is_exact = self.b.apply_const(Builtin::Eq, carried, 0);
        self.b.select(is_exact, self.exact, self.doubt)
    }

    fn tolerated(&mut self, value: Value) -> Value {
        let ty = self.b.type_of(value);
        if ty.is_float() { self.share(value, self.tolerance.limits(ty)[0]) } else { self.exact }
    }
}
