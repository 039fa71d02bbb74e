//! Works out how far a correct GPU may be from the CPU, by rewriting a primitive's functions.
//!
//! Each output has a *shadow*, which receives the bound on the error of each of its values. If the
//! [rewritten](super::rewrite) functions set their flag, the whole primitive is in doubt.

use super::Tolerance;
use super::compare::bits;
use super::rewrite::{require_exact, rewrite};
use crate::Result;
use crate::backend::cpu::Cpu;
use crate::backend::{Builder, Closure, Column, Primitive, Sort};
use crate::ir::{Place, Type};

pub(super) struct Bounds {
    tolerance: Tolerance,
    /// Each output, and the column that receives its bounds.
    shadows: Vec<(Column, Column)>,
    flag: Column,
    /// Whether the outputs are in another order than their bounds, and so each has the largest.
    is_permuted: bool,
}

impl Bounds {
    /// This runs the primitive, which must not have run yet.
    pub fn of(cpu: &Cpu, tolerance: Tolerance, primitive: &Primitive) -> Result<Self> {
        let zeros =
            |len: usize| cpu.upload(&vec![0; 8 * len]).map(|buffer| Column::new(buffer, Type::F64));
        let shadows =
            primitive.outputs().map(|output| Ok((output.clone(), zeros(bits(output).count())?)));
        let bounds = Self {
            tolerance,
            shadows: shadows.collect::<Result<_>>()?,
            flag: Column::new(cpu.upload(&[0; 4])?, Type::U32),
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
        bits(&self.flag).any(|flag| flag != 0)
    }

    /// The bounds of one of the primitive's outputs, by its position among them.
    pub fn of_output(&self, position: usize) -> impl Iterator<Item = f64> {
        let (output, shadow) = &self.shadows[position];
        // Terms that large overflow in some orders and not in others.
        let [tolerance, _, greatest] = self.tolerance.limits(output.ty);
        let overflow = tolerance * greatest;
        let bounds = || {
            bits(shadow)
                .map(|bits| f64::from_bits(bits).abs())
                .map(move |bound| if bound <= overflow { bound } else { f64::INFINITY })
        };
        let least = if self.is_permuted { bounds().fold(0.0, f64::max) } else { 0.0 };
        bounds().map(move |bound| bound.max(least))
    }

    /// A sort is in doubt unless its keys are exact. The bounds of its elements stay unsorted.
    fn sort_body(&self, sort: &Sort) -> Closure {
        Builder::effect(|b| {
            let element = b.inline(&self.rewrite(&sort.input), Place::Here, &[]);
            let key = b.inline(&self.rewrite(&sort.key), Place::Here, &element);
            key.chunks(2).for_each(|word| require_exact(b, &self.flag, word[1]));
            let index = b.index();
            for ((_, shadow), component) in self.shadows.iter().zip(element.chunks(2)) {
                b.store(shadow, index, component[1]);
            }
        })
    }

    fn rewrite(&self, closure: &Closure) -> Closure {
        let closure = closure.without_calls().unwrap_or_else(|| closure.clone());
        let shadow = |column| self.shadows.iter().find(|(output, _)| output == column);
        let shadows: Vec<_> = closure.columns.iter().map(|c| shadow(c).map(|s| &s.1)).collect();
        rewrite(&closure, &shadows, &self.flag, self.tolerance)
    }
}
