//! The steps that the interpreter takes lane by lane, and only in lanes that are switched on.

use bytemuck::cast_slice;

use super::loops::{active, any_false, any_true, by_size};
use super::machine::Machine;
use super::memory::Cells;
use super::program::Step;
use crate::backend::fault::Fault;
use crate::ir::{Callee, Inst, Lane, Stored, Value};

impl Machine<'_> {
    pub(super) fn scatter<S: Stored>(
        &self,
        cells: Cells<'_>,
        mask: Option<&[u32]>,
        index: Value,
        value: Value,
    ) {
        let stores = self.words_of(index).iter().zip(cast_slice(self.lanes_of(value)));
        match mask {
            None => cells.scatter::<S>(stores.map(|(&i, &value)| (i as usize, value, true))),
            Some(mask) if any_true(mask) => {
                cells.scatter::<S>(stores.zip(mask).map(|((&i, &v), &on)| (i as usize, v, on != 0)))
            }
            Some(_) => {}
        }
    }

    pub(super) fn check(&self, holds: Value, mask: Option<&[u32]>, details: [Value; 4]) {
        let holds = self.words_of(holds);
        if !any_false(holds) {
            return;
        }
        let faults = active(self.lanes, mask).filter(|&lane| holds[lane] == 0).map(|lane| {
            let [site, item, found, limit] = details.map(|v| self.words_of(v)[lane]);
            Fault { site, item, found, limit }
        });
        if let Some(fault) = faults.min_by_key(|fault| fault.item) {
            self.routine.fault.raise(fault);
        }
    }

    /// Runs the twin of a foreign function, and returns its results for one lane after another.
    pub(super) fn call(&self, callee: usize, inst: &Inst, step: &Step) -> Vec<u64> {
        let Callee::Foreign(foreign) = &self.function().callees[callee] else {
            unreachable!("traced callees have been inlined")
        };
        let (mut args, mut results) = (Vec::new(), Vec::new());
        for lane in active(self.lanes, step.mask.map(|mask| self.words_of(mask))) {
            args.clear();
            args.extend(inst.operands.iter().zip(&foreign.args).map(|(&arg, ty)| {
                by_size!(ty, T => cast_slice::<u8, T>(self.lanes_of(arg))[lane].to_word())
            }));
            results.resize(lane * foreign.results.len(), 0);
            (foreign.twin)(&args, &mut results);
        }
        results.resize(self.lanes * foreign.results.len(), 0);
        results
    }
}
