//! The block interpreter.
//!
//! Every value is a pointer to its lanes. That is usually a register, but an argument or a stream
//! is read where it lies, and a result that is streamed out is computed in its place.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::LANES;
use super::elements::Slices;
use super::loops::{self, by_size, by_storage};
use super::memory::{Cells, finish_writes};
use super::program::{Program, Step};
use crate::backend::Closure;
use crate::backend::fault::Fault;
use crate::ir::{Inst, Op, Stored, Type, Value};

/// A closure that is ready to run.
pub(super) struct Routine<'a> {
    pub program: Arc<Program>,
    pub closure: &'a Closure,
    pub fault: &'a Mutex<Option<Fault>>,
}

/// A cache line of lanes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "reached through pointers")] [u8; 64]);

/// One thread's registers for a routine.
pub(super) struct Machine<'a> {
    routine: &'a Routine<'a>,
    registers: Vec<Line>,
    register_lines: usize,
    columns: SmallVec<[Cells<'a>; 4]>,
    capacity: usize,
    /// Where each value's lanes are.
    places: Vec<*mut u8>,
    /// How many lanes the current block has.
    lanes: usize,
}

impl<'a> Routine<'a> {
    /// A machine for blocks of a job with this many items.
    pub fn machine(&'a self, items: usize) -> Machine<'a> {
        let capacity = items.clamp(1, LANES);
        let widest = self
            .closure
            .function
            .insts
            .iter()
            .filter_map(|inst| inst.ty)
            .map(Type::lane_size)
            .max();
        // The extra line keeps registers from falling in the same cache sets.
        let register_lines = (capacity * widest.unwrap_or(4)).div_ceil(size_of::<Line>()) + 1;
        let mut machine = Machine {
            routine: self,
            registers: vec![Line([0; 64]); register_lines * self.program.registers],
            register_lines,
            columns: self.closure.columns.iter().map(Cells::new).collect(),
            capacity,
            places: vec![std::ptr::null_mut(); self.program.steps.len()],
            lanes: capacity,
        };
        machine.execute(true, &(0..capacity), &[], &[]);
        machine
    }
}

impl Machine<'_> {
    /// Runs the function for `items`, given their rows if it uses them, and returns its results.
    pub fn run<'r>(
        &'r mut self,
        items: Range<usize>,
        rows: &'r [u32],
        args: &[&'r [u8]],
    ) -> Slices<'r> {
        assert!(items.len() <= self.capacity);
        self.lanes = items.len();
        self.execute(false, &items, rows, args);
        self.routine.closure.function.results.iter().map(|&v| self.lanes_of(v)).collect()
    }

    /// The bytes in a block of `value`. An `If` holds a mask.
    fn size_of(&self, value: Value) -> usize {
        self.lanes * self.routine.closure.function.inst(value).ty.map_or(4, Type::lane_size)
    }

    fn lanes_of(&self, value: Value) -> &[u8] {
        // SAFETY: the function is valid, so `value` has been placed in this block, at memory that
        // is initialised, this long, and not written again while the value is in use.
        unsafe { std::slice::from_raw_parts(self.places[value.index()], self.size_of(value)) }
    }

    fn words_of(&self, value: Value) -> &[u32] {
        cast_slice(self.lanes_of(value))
    }

    /// Runs either the uniform steps or the rest.
    fn execute(&mut self, uniform: bool, items: &Range<usize>, rows: &[u32], args: &[&[u8]]) {
        let Routine { program, closure, .. } = self.routine;
        let steps = closure.function.insts.iter().zip(&program.steps).enumerate();
        for (k, (inst, step)) in steps.filter(|(_, (_, step))| step.is_uniform == uniform) {
            let value = Value(k as u32);
            let borrowed = match inst.op {
                Op::Row => Some(rows[..self.lanes].as_ptr().cast()),
                Op::Arg(arg) => Some(args[arg][..self.size_of(value)].as_ptr()),
                Op::Load(c) if step.is_stream && !closure.columns[c].ty.is_packed() => {
                    self.columns[c].stretch(items).map(<*mut u8>::cast_const)
                }
                _ => None,
            };
            if let Some(lanes) = borrowed {
                self.places[k] = lanes.cast_mut();
                continue;
            }
            let in_place = step.destination.and_then(|c| {
                Some(self.columns[c])
                    .filter(|cells| !cells.is_huge() && !closure.columns[c].ty.is_packed())?
                    .stretch(items)
            });
            let register =
                self.registers.as_mut_ptr().wrapping_add(step.register * self.register_lines);
            self.places[k] = in_place.unwrap_or(register.cast());
            // `Set` writes its variable, which is in a register.
            let target = if inst.op == Op::Set { inst.operands[0] } else { value };
            // SAFETY: this is a register that holds none of the lanes that the step reads, or this
            // block's stretch of a column that nothing reads. Either is long enough.
            let out = unsafe {
                std::slice::from_raw_parts_mut(self.places[target.index()], self.size_of(target))
            };
            if step.is_needed {
                self.step(inst, step, items, out);
            }
        }
    }

    fn step(&self, inst: &Inst, step: &Step, items: &Range<usize>, out: &mut [u8]) {
        let closure = self.routine.closure;
        let ty = inst
            .ty
            .or(inst.operands.last().map(|&v| closure.function.type_of(v)))
            .unwrap_or(Type::U32);
        match (inst.op, &inst.operands[..], &step.run) {
            (Op::If, &[condition], Some(and)) => {
                and(out, self.lanes_of(condition), self.lanes_of(step.mask.unwrap_or(condition)))
            }
            (_, &([a, b] | [a @ b]), Some(run)) => run(out, self.lanes_of(a), self.lanes_of(b)),
            (Op::Index, ..) => loops::count_from(out, items.start),
            (Op::Const(bits), ..) => by_size!(ty, T => loops::splat::<T>(out, bits)),
            (Op::Param(k), ..) => by_size!(ty, T => loops::splat::<T>(out, closure.params[k].bits)),
            (Op::Var, ..) => out.fill(0),
            (Op::Select, &[condition, a, b], _) => {
                by_size!(ty, T => loops::select::<T>(out, self.words_of(condition), self.lanes_of(a), self.lanes_of(b)));
            }
            (Op::Set, &[_, value], _) => match step.mask {
                Some(mask) => {
                    by_size!(ty, T => loops::blend::<T>(out, self.words_of(mask), self.lanes_of(value)))
                }
                None => out.copy_from_slice(self.lanes_of(value)),
            },
            (Op::Load(c), &[index], _) => {
                let cells = self.columns[c];
                if step.is_stream {
                    by_storage!(ty, S => cells.read::<S>(items, out));
                } else {
                    let indices = self.words_of(index).iter().map(|&i| i as usize);
                    by_storage!(ty, S => cells.gather::<S>(indices, out));
                }
            }
            (Op::Store(c), &[index, value], _) => {
                by_storage!(ty, S => self.store::<S>(self.columns[c], step, items, index, value));
            }
            (Op::Check, &[holds, site, item, found, limit], _) => {
                self.check(holds, step.mask, [site, item, found, limit])
            }
            (Op::End, ..) => {}
            _ => unreachable!("the function is valid"),
        }
    }

    fn store<S: Stored>(
        &self,
        cells: Cells<'_>,
        step: &Step,
        items: &Range<usize>,
        index: Value,
        value: Value,
    ) {
        let lanes = self.lanes_of(value);
        if step.is_stream {
            // SAFETY: every access to this column is a stream, and these items are this block's.
            return unsafe { cells.write::<S>(items, lanes) };
        }
        let stores = self.words_of(index).iter().zip(cast_slice(lanes));
        match step.mask.map(|mask| self.words_of(mask)) {
            None => cells.scatter::<S>(stores.map(|(&i, &value)| (i as usize, value, true))),
            Some(mask) if loops::any_true(mask) => {
                cells.scatter::<S>(stores.zip(mask).map(|((&i, &v), &on)| (i as usize, v, on != 0)))
            }
            Some(_) => {}
        }
    }

    fn check(&self, holds: Value, mask: Option<Value>, details: [Value; 4]) {
        let holds = self.words_of(holds);
        if !loops::any_false(holds) {
            return;
        }
        let is_failed = |&lane: &usize| {
            holds[lane] == 0 && mask.is_none_or(|mask| self.words_of(mask)[lane] != 0)
        };
        let faults = (0..self.lanes).filter(is_failed).map(|lane| {
            let [site, item, found, limit] = details.map(|v| self.words_of(v)[lane]);
            Fault { site, item, found, limit }
        });
        if let Some(fault) = faults.min_by_key(|fault| fault.item) {
            let lowest = &mut *self.routine.fault.lock();
            *lowest = lowest.filter(|lowest| lowest.item <= fault.item).or(Some(fault));
        }
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        if self.columns.iter().any(Cells::is_huge) {
            finish_writes();
        }
    }
}
