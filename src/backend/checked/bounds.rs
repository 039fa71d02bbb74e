//! Works out how far a correct GPU may be from the CPU, by rewriting a primitive's functions.
//!
//! Beside each value the rewritten function computes its *bound*, an `f64`, and it stores bounds in
//! place of values. An integer or a condition that rounding could change is *in doubt*, and has an
//! infinite bound. If one decides where something is stored, or whether a check fails, the rewritten
//! function faults, and the whole primitive is in doubt.

use std::panic::Location;

use super::Tolerance;
use super::compare::bits;
use super::rounding::Rounding;
use crate::Result;
use crate::backend::cpu::Cpu;
use crate::backend::{Builder, Closure, Column, FaultKind, Primitive, Site, Sort};
use crate::ir::{Builtin, Op, Place, Type, Value};

pub(super) struct Bounds {
    tolerance: Tolerance,
    /// Each output, and the column that receives its bounds.
    shadows: Vec<(Column, Column)>,
    /// Whether the outputs are in another order than their bounds, and so each has the largest.
    is_permuted: bool,
}

impl Bounds {
    pub fn of(cpu: &Cpu, tolerance: Tolerance, primitive: &Primitive) -> Result<Self> {
        let zeros =
            |len: usize| cpu.upload(&vec![0; 8 * len]).map(|buffer| Column::new(buffer, Type::F64));
        let shadows =
            primitive.outputs().map(|output| Ok((output.clone(), zeros(bits(output).count())?)));
        let bounds = Self {
            tolerance,
            shadows: shadows.collect::<Result<_>>()?,
            is_permuted: matches!(primitive, Primitive::Sort(..)),
        };
        cpu.run(&match primitive {
            Primitive::Sort(extent, sort) => {
                Primitive::ForEach(extent.clone(), bounds.sort_body(sort))
            }
            _ => primitive.map(|closure| bounds.rewrite(closure), Column::clone),
        })?;
        Ok(bounds)
    }

    pub fn is_all_in_doubt(&self) -> bool {
        self.shadows.iter().any(|(_, shadow)| shadow.buffer.failure().is_some())
    }

    pub fn of_column(&self, output: &Column) -> impl Iterator<Item = f64> {
        // Terms that large overflow in some orders and not in others.
        let [tolerance, _, greatest] = self.tolerance.limits(output.ty);
        let overflow = tolerance * greatest;
        let bounds = || {
            bits(self.shadow(output))
                .map(f64::from_bits)
                .map(move |bound| if bound <= overflow { bound } else { f64::INFINITY })
        };
        let least = if self.is_permuted { bounds().fold(0.0, f64::max) } else { 0.0 };
        bounds().map(move |bound| bound.max(least))
    }

    fn shadow(&self, output: &Column) -> &Column {
        &self
            .shadows
            .iter()
            .find(|(column, _)| column == output)
            .expect("every output has a shadow")
            .1
    }

    /// A sort is in doubt unless its keys are exact. The bounds of its elements stay unsorted.
    fn sort_body(&self, sort: &Sort) -> Closure {
        Builder::effect(|b| {
            let element = b.inline(&self.rewrite(&sort.input), Place::Here, &[]);
            let key = b.inline(&self.rewrite(&sort.key), Place::Here, &element);
            key.chunks(2).for_each(|word| _ = require_exact(b, word[1]));
            let index = b.index();
            for (output, component) in sort.output.iter().zip(element.chunks(2)) {
                b.store(self.shadow(output), index, component[1]);
            }
        })
    }

    /// The function in which each argument and result is followed by its bound.
    fn rewrite(&self, closure: &Closure) -> Closure {
        Builder::build(|b| {
            let function = &closure.function;
            let args: Vec<_> =
                function.args.iter().map(|&ty| (b.arg(ty), b.arg(Type::F64))).collect();
            let exact = b.constant(Type::F64, 0);
            // The bound on the conditions of the regions that are open.
            let mut conditions = vec![exact];
            let mut pairs: Vec<(Value, Value)> = Vec::new();
            for inst in &function.insts {
                let (values, bounds): (Vec<_>, Vec<_>) =
                    inst.operands.iter().map(|v| pairs[v.index()]).unzip();
                let condition = conditions[conditions.len() - 1];
                let and_condition =
                    |b: &mut Builder, bound| b.apply(Builtin::Add, &[bound, condition]);
                let copy = |b: &mut Builder| b.copy(closure, inst, &values);
                pairs.push(match inst.op {
                    Op::Arg(k) => args[k],
                    Op::Index | Op::Row | Op::Const(_) | Op::Param(_) => (copy(b), exact),
                    Op::Load(_) => (copy(b), bounds[0]),
                    Op::Var => (copy(b), b.push(Op::Var, Some(Type::F64), &[])),
                    Op::Get => (copy(b), b.push(Op::Get, Some(Type::F64), &bounds)),
                    Op::Set => {
                        let bound = and_condition(b, bounds[1]);
                        (copy(b), b.push(Op::Set, None, &[bounds[0], bound]))
                    }
                    Op::Store(c) => {
                        require_exact(b, bounds[0]);
                        b.store(self.shadow(&closure.columns[c]), values[0], bounds[1]);
                        (exact, exact)
                    }
                    Op::Check => (require_exact(b, bounds[0]), exact),
                    Op::If => {
                        // A lane that skips a region that it might have entered must say so out here.
                        if has_effects(&function.insts[pairs.len()..]) {
                            require_exact(b, bounds[0]);
                        }
                        conditions.push(and_condition(b, bounds[0]));
                        (copy(b), exact)
                    }
                    Op::End => {
                        conditions.pop();
                        (copy(b), exact)
                    }
                    Op::Apply(_) | Op::Select | Op::Cast | Op::Bitcast => {
                        let result = copy(b);
                        (
                            result,
                            Rounding { b, tolerance: self.tolerance }
                                .bound(inst, &values, &bounds, result),
                        )
                    }
                });
            }
            function.results.iter().flat_map(|v| <[Value; 2]>::from(pairs[v.index()])).collect()
        })
    }
}

/// Whether the region that `insts` starts with stores or checks anything.
fn has_effects(insts: &[crate::ir::Inst]) -> bool {
    let mut depth = 0;
    let mut region = insts.iter().take_while(|inst| {
        depth += i32::from(inst.op == Op::If) - i32::from(inst.op == Op::End);
        depth > 0
    });
    region.any(|inst| matches!(inst.op, Op::Store(_) | Op::Check))
}

/// Faults unless `bound` is zero.
fn require_exact(b: &mut Builder, bound: Value) -> Value {
    let is_exact = b.apply_const(Builtin::Eq, bound, 0);
    let (found, one) = (b.cast(is_exact, Type::U32), b.constant(Type::U32, 1));
    Site(FaultKind::Length, Location::caller()).check(b, one, found, one)
}
