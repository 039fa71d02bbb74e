//! The block interpreter.
//!
//! Every value is a pointer to its lanes. That is usually a register, but an argument or a stream
//! is read where it lies, and a result that is streamed out is computed in its place. A region is
//! a mask, and a loop repeats until the last lane has left it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::LANES;
use super::atomic::Operands;
use super::elements::Slices;
use super::faults::LowestFault;
use super::loops::{self, by_size, by_storage};
use super::memory::{Cells, finish_writes};
use super::program::{Program, Step};
use super::survey::{rank, search};
use crate::backend::Closure;
use crate::ir::{Function, Inst, Lane, Op, Type, Value};

/// A closure that is ready to run.
pub(super) struct Routine<'a> {
    pub program: Arc<Program>,
    pub closure: Cow<'a, Closure>,
    /// Whether each column stays as it is while the command runs.
    pub is_stable: SmallVec<[bool; 8]>,
    /// Whether it writes a buffer that it also has another column of.
    pub has_aliases: bool,
    pub fault: &'a LowestFault,
}

/// A cache line of lanes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "reached through pointers")] [u8; 64]);

/// One thread's registers for a routine.
pub(super) struct Machine<'a> {
    pub(super) routine: &'a Routine<'a>,
    registers: Vec<Line>,
    register_lines: usize,
    columns: SmallVec<[Cells<'a>; 4]>,
    capacity: usize,
    /// Where each value's lanes are.
    places: Vec<*mut u8>,
    /// How many lanes the current block has.
    pub(super) lanes: usize,
    /// The results of the last call, lane after lane.
    returned: Vec<u64>,
}

impl<'a> Routine<'a> {
    /// A machine for blocks of a job with this many items.
    pub fn machine(&'a self, items: usize) -> Machine<'a> {
        let capacity = items.clamp(1, LANES + 1);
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
            returned: Vec::new(),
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

    /// The bytes in a block of `value`. A region holds a mask.
    fn size_of(&self, value: Value) -> usize {
        self.lanes * self.function().inst(value).ty.map_or(4, Type::lane_size)
    }

    pub(super) fn function(&self) -> &Function {
        &self.routine.closure.function
    }

    pub(super) fn lanes_of(&self, value: Value) -> &[u8] {
        // SAFETY: the function is valid, so `value` has been placed in this block, at memory that
        // is initialised, this long, and not written again while the value is in use.
        unsafe { std::slice::from_raw_parts(self.places[value.index()], self.size_of(value)) }
    }

    pub(super) fn words_of(&self, value: Value) -> &[u32] {
        cast_slice(self.lanes_of(value))
    }

    /// The lanes of a value to write, or all the registers of an array.
    ///
    /// # Safety
    ///
    /// The value has been placed in this block, not where it was borrowed, and nothing else refers
    /// to it. No step's own place is that of one of its operands.
    unsafe fn target<'t>(&self, value: Value) -> &'t mut [u8] {
        let bytes = match self.function().inst(value).op {
            Op::Array(len) => len * self.register_lines * size_of::<Line>(),
            _ => self.size_of(value),
        };
        // SAFETY: as the caller promises. A register or a stretch of a column is long enough.
        unsafe { std::slice::from_raw_parts_mut(self.places[value.index()], bytes) }
    }

    /// Runs either the uniform steps or the rest.
    fn execute(&mut self, uniform: bool, items: &Range<usize>, rows: &[u32], args: &[&[u8]]) {
        let Routine { program, closure, is_stable, has_aliases, .. } = self.routine;
        let mut k = 0;
        while let Some(step) = program.steps.get(k) {
            let (inst, value) = (&closure.function.insts[k], Value(k as u32));
            k += 1;
            if step.is_uniform != uniform {
                continue;
            }
            let borrowed = match inst.op {
                Op::Row => Some(rows[..self.lanes].as_ptr().cast()),
                Op::Arg(arg) => Some(args[arg][..self.size_of(value)].as_ptr()),
                Op::Load(c)
                    if step.is_stream && is_stable[c] && !closure.columns[c].ty.is_packed() =>
                {
                    self.columns[c].stretch(items).map(<*mut u8>::cast_const)
                }
                _ => step.is_alias.then(|| self.places[inst.operands[0].index()].cast_const()),
            };
            let in_place = step.destination.filter(|_| !has_aliases).and_then(|c| {
                Some(self.columns[c]).filter(|cells| !cells.is_huge())?.stretch(items)
            });
            let register =
                self.registers.as_mut_ptr().wrapping_add(step.register * self.register_lines);
            self.places[value.index()] =
                borrowed.map(<*const u8>::cast_mut).or(in_place).unwrap_or(register.cast());
            match inst.op {
                Op::If | Op::Loop | Op::Break | Op::End => k = self.steer(value, inst, step),
                _ if borrowed.is_some() || !step.is_needed => {}
                Op::Call(callee) => self.returned = self.call(callee, inst, step),
                _ => {
                    // `Set` writes its variable.
                    let target = if inst.op == Op::Set { inst.operands[0] } else { value };
                    // SAFETY: this is a register that holds none of the lanes that the step reads,
                    // or this block's stretch of a column that nothing reads.
                    self.step(inst, step, items, unsafe { self.target(target) });
                }
            }
        }
    }

    /// Updates the masks of regions, and returns the next step. A region with no lanes is left.
    fn steer(&self, value: Value, inst: &Inst, step: &Step) -> usize {
        let (program, function) = (&self.routine.program, self.function());
        // SAFETY: each mask has a register until its region ends, and is written one at a time.
        let mask_of = |region| cast_slice_mut::<u8, u32>(unsafe { self.target(region) });
        let inside = || step.mask.expect("the function is valid");
        let (region, next) = match inst.op {
            Op::End if function.inst(inside()).op == Op::Loop => (inside(), inside().index() + 1),
            Op::End => return value.index() + 1,
            Op::If if step.is_alias => (value, value.index() + 1),
            Op::Break => {
                let leaving = mask_of(value);
                leaving.copy_from_slice(self.words_of(inst.operands[0]));
                loops::update(leaving, self.words_of(inside()), |holds, on| holds & on);
                for region in program.regions(value.index()) {
                    loops::update(mask_of(region), leaving, |on, leaves| on & !leaves);
                    if function.inst(region).op == Op::Loop {
                        break;
                    }
                }
                (inside(), value.index() + 1)
            }
            _ => {
                match step.mask {
                    Some(outer) => mask_of(value).copy_from_slice(self.words_of(outer)),
                    None => mask_of(value).fill(1),
                }
                if inst.op == Op::If {
                    loops::update(mask_of(value), self.words_of(inst.operands[0]), |on, c| on & c);
                }
                (value, value.index() + 1)
            }
        };
        let opener = function.inst(region);
        if let (Op::Loop, Some(faulted)) = (opener.op, self.routine.fault.item()) {
            let items = self.words_of(opener.operands[0]);
            loops::update(mask_of(region), items, |on, item| on & u32::from(item < faulted));
        }
        if loops::any_true(self.words_of(region)) {
            next
        } else {
            program.steps[region.index()].end + 1
        }
    }

    fn step(&self, inst: &Inst, step: &Step, items: &Range<usize>, out: &mut [u8]) {
        let closure = &self.routine.closure;
        let ty = inst.ty.or(inst.operands.get(1).map(|&v| closure.function.type_of(v)));
        let ty = ty.unwrap_or(Type::U32);
        let mask = step.mask.filter(|_| !step.is_uniform).map(|mask| self.words_of(mask));
        // The lanes of each local of an array are a register after those of the one before.
        let pitch = self.register_lines * size_of::<Line>() / ty.lane_size();
        match (inst.op, &inst.operands[..], &step.run) {
            (_, &([a, b] | [a @ b]), Some(run)) => run(out, self.lanes_of(a), self.lanes_of(b)),
            (Op::Index, ..) => loops::count_from(out, items.start),
            (Op::Const(bits), ..) => by_size!(ty, T => loops::splat::<T>(out, bits)),
            (Op::Param(k), ..) => by_size!(ty, T => loops::splat::<T>(out, closure.params[k].bits)),
            (Op::Var | Op::Array(_), ..) => out.fill(0),
            (Op::Select, &[condition, a, b], _) => {
                by_size!(ty, T => loops::select::<T>(out, self.words_of(condition), self.lanes_of(a), self.lanes_of(b)));
            }
            (Op::Get, &[var], _) => out.copy_from_slice(self.lanes_of(var)),
            (Op::Set, &[_, value], _) => match mask {
                Some(mask) => by_size!(ty, T => loops::blend::<T>(out, mask, self.lanes_of(value))),
                None => out.copy_from_slice(self.lanes_of(value)),
            },
            (Op::Get, &[array, index], _) => {
                // SAFETY: an array has registers of its own.
                let locals = unsafe { self.target(array) };
                by_size!(ty, T => loops::get_local::<T>(out, locals, pitch, self.words_of(index)));
            }
            (Op::Set, &[_, value, index], _) => {
                let (indices, values) = (self.words_of(index), self.lanes_of(value));
                by_size!(ty, T => loops::set_local::<T>(out, pitch, indices, values, mask));
            }
            (Op::Load(c), &[index], _) => {
                let cells = self.columns[c];
                if step.is_stream {
                    by_storage!(ty, S => cells.read::<S>(items, out));
                } else if self.routine.is_stable[c] {
                    by_storage!(ty, S => cells.gather_stable::<S>(self.words_of(index), out));
                } else {
                    let indices = self.words_of(index).iter().map(|&i| i as usize);
                    by_storage!(ty, S => cells.gather::<S>(indices, out));
                }
            }
            (Op::Rank(c) | Op::Search(c), &[own, start, end], _) => {
                let lanes = [own, start, end].map(|v| self.words_of(v));
                let survey = if inst.op == Op::Rank(c) { rank } else { search };
                survey(super::words(&closure.columns[c]), lanes, cast_slice_mut(out));
            }
            (Op::Store(c), &[_, value], _) if step.is_stream => {
                // SAFETY: every access to this column is a stream, and these items are this block's.
                by_storage!(ty, S => unsafe { self.columns[c].write::<S>(items, self.lanes_of(value)) });
            }
            (Op::Store(c), &[index, value], _) => {
                by_storage!(ty, S => self.scatter::<S>(self.columns[c], mask, index, value, out));
            }
            (Op::Atomic(c, _), &([index, value, expected] | [index, value @ expected]), _) => {
                let (cells, indices) = (self.columns[c], self.words_of(index));
                let [values, expected] = [value, expected].map(|v| self.lanes_of(v));
                let update = step.update.as_ref().expect("the function is valid");
                update(out, Operands { cells, mask, indices, values, expected });
            }
            (Op::Check, &[holds, site, item, found, limit], _) => {
                self.check(holds, mask, [site, item, found, limit])
            }
            (Op::Result(k), ..) => {
                let results = self
                    .returned
                    .iter()
                    .skip(k)
                    .step_by((self.returned.len() / self.lanes.max(1)).max(1));
                by_size!(ty, T => {
                    let lanes = cast_slice_mut(out).iter_mut().zip(results);
                    lanes.for_each(|(out, &bits)| *out = T::from_word(bits));
                });
            }
            _ => unreachable!("the function is valid"),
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
