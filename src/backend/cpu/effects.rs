//! The steps that the interpreter takes lane by lane, and only in lanes that are switched on.

use bytemuck::{cast_slice, cast_slice_mut};

use super::loops::{active, any_false, by_size, compress, is_compaction};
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
        spare: &mut [u8],
    ) {
        let (indices, values) = (self.words_of(index), self.lanes_of(value));
        let is_compressible = size_of::<S::Lane>() == 4 && !self.function().may_race;
        if let Some(mask) = mask.filter(|mask| is_compressible && is_compaction(indices, mask)) {
            let (first, kept) =
                (indices[0] as usize, compress(cast_slice(values), mask, cast_slice_mut(spare)));
            // SAFETY: these are the places that the block stores to, and no other item uses them.
            return unsafe { cells.write::<S>(&(first..first + kept), &spare[..4 * kept]) };
        }
        let Some(mask) = mask else { return cells.scatter_all::<S>(indices, cast_slice(values)) };
        let stores = indices.iter().zip(cast_slice(values)).zip(mask);
        cells.scatter::<S>(stores.map(|((&index, &value), &on)| (index as usize, value, on != 0)));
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
