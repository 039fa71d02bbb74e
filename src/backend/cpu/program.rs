//! Prepares a function for the interpreter: a loop for each instruction, and a register for its lanes.

use super::atomic::{self, Updater};
use super::loops::{self, Elementwise, Loop};
use super::native::{Native, Natively};
use crate::Result;
use crate::ir::{Builtin, Function, Op, Type, Value};

pub(super) struct Program {
    pub steps: Vec<Step>,
    pub registers: usize,
    /// If the function is an operator made of builtins alone, the native loops for each component.
    pub native: Option<Vec<Box<dyn Native>>>,
    /// The same for one that [restarts](Function::as_restarting_builtins).
    pub restarting: Option<Vec<Box<dyn Native>>>,
}

/// What the interpreter needs to know of one instruction.
pub(super) struct Step {
    pub run: Option<Loop>,
    pub update: Option<Updater>,
    /// The first of its registers. Only an array has more than one.
    pub register: usize,
    /// The region whose lanes tell where it has an effect.
    pub mask: Option<Value>,
    /// The `End` of the region that it opens.
    pub end: usize,
    pub is_stream: bool,
    /// Whether its lanes are those of its operand, as they are.
    pub is_alias: bool,
    /// Whether it is the same in every lane of every block, and so runs only once.
    pub is_uniform: bool,
    /// False for an index that only streams use.
    pub is_needed: bool,
    /// A column that it is streamed to, where it can be computed in place.
    pub destination: Option<usize>,
}

impl Program {
    pub fn compile(function: &Function) -> Result<Self> {
        function.validate()?;
        let mut steps: Vec<Step> = Vec::with_capacity(function.insts.len());
        let mut open = Vec::new();
        for (k, (inst, is_stream)) in function.insts.iter().zip(function.streams()).enumerate() {
            let operand_type = || function.type_of(inst.operands[0]);
            let run = match (inst.op, inst.ty) {
                (Op::Apply(builtin), _) => builtin.meaning(operand_type(), Elementwise),
                (Op::Cast, Some(to)) => Some(loops::cast(operand_type(), to)),
                (Op::Bitcast, Some(to)) => Some(loops::bitcast(operand_type(), to)),
                _ => None,
            };
            let update = match (inst.op, inst.ty) {
                (Op::Atomic(_, update), Some(ty)) => atomic::updater(update, ty),
                _ => None,
            };
            let is_pure = match inst.op {
                Op::Load(column) => !function.columns[column].written,
                op => run.is_some() || matches!(op, Op::Const(_) | Op::Param(_) | Op::Select),
            };
            let is_alias = match (inst.op, inst.ty) {
                (Op::Cast, Some(Type::U32 | Type::I32)) => {
                    matches!(operand_type().lane(), Type::Bool | Type::U32 | Type::I32)
                }
                (Op::Cast, Some(to)) => operand_type().lane() == to,
                (Op::Bitcast, Some(to)) => !to.is_packed(),
                (op, _) => op == Op::If && open.is_empty(),
            };
            let is_uniform = is_pure && inst.operands.iter().all(|v| steps[v.index()].is_uniform);
            let is_needed = inst.op != Op::Index || function.results.contains(&Value(k as u32));
            inst.operands[usize::from(is_stream)..]
                .iter()
                .for_each(|v| steps[v.index()].is_needed = true);
            steps.push(Step {
                run,
                update,
                register: 0,
                mask: open.last().copied(),
                end: k,
                is_stream,
                is_alias,
                is_uniform,
                is_needed,
                destination: None,
            });
            match inst.op {
                Op::If | Op::Loop => open.push(Value(k as u32)),
                Op::End => open.pop().into_iter().for_each(|start| steps[start.index()].end = k),
                Op::Store(c) if is_stream => {
                    let stored = &mut steps[inst.operands[1].index()];
                    let is_direct =
                        !function.columns[c].ty.is_packed() && !function.uses(Op::Load(c));
                    stored.destination = (is_direct && !stored.is_uniform).then_some(c);
                }
                _ => {}
            }
        }
        let registers = allocate(function, &mut steps);
        let [native, restarting] = [function.as_builtins(), function.as_restarting_builtins()]
            .map(|builtins| native(function, &builtins?));
        Ok(Self { steps, registers, native, restarting })
    }

    /// The regions around an instruction, from the innermost.
    pub fn regions(&self, inst: usize) -> impl Iterator<Item = Value> {
        regions(&self.steps, inst)
    }
}

fn regions(steps: &[Step], inst: usize) -> impl Iterator<Item = Value> {
    std::iter::successors(steps[inst].mask, |region| steps[region.index()].mask)
}

pub(super) fn native(function: &Function, builtins: &[Builtin]) -> Option<Vec<Box<dyn Native>>> {
    let components = builtins.iter().copied().zip(function.result_types());
    let native = |(builtin, ty): (Builtin, Type)| {
        let is_word_sum = builtin == Builtin::Add && matches!(ty, Type::U32 | Type::I32);
        builtin.meaning(ty, Natively { is_word_sum }).flatten()
    };
    components.map(native).collect()
}

/// Gives each step a register that is none of its operands', and returns how many there are.
fn allocate(function: &Function, steps: &mut [Step]) -> usize {
    let mut last_use: Vec<usize> = (0..steps.len()).collect();
    for (k, (inst, step)) in function.insts.iter().zip(&*steps).enumerate() {
        for v in inst.operands.iter().chain(&step.mask) {
            // What a loop takes from outside, it needs in every turn.
            let is_later_loop = |r: &Value| r.0 >= v.0 && function.inst(*r).op == Op::Loop;
            let around = regions(steps, k).chain((inst.op == Op::Loop).then_some(Value(k as u32)));
            let until =
                around.filter(is_later_loop).map(|r| steps[r.index()].end).fold(k, usize::max);
            last_use[v.index()] = last_use[v.index()].max(until);
        }
    }
    function.results.iter().for_each(|v| last_use[v.index()] = usize::MAX);
    for k in (0..steps.len()).rev().filter(|&k| steps[k].is_alias) {
        let operand = function.insts[k].operands[0].index();
        last_use[operand] = last_use[operand].max(last_use[k]);
    }

    let mut expiring = vec![Vec::new(); steps.len()];
    let (mut free, mut registers) = (Vec::new(), 0);
    for (k, step) in steps.iter_mut().enumerate() {
        if let Op::Array(len) = function.insts[k].op {
            step.register = registers;
            registers += len;
            continue;
        }
        let reused = if step.is_uniform { None } else { free.pop() };
        step.register = reused.unwrap_or(registers);
        registers = registers.max(step.register + 1);
        if let Some(expiring) = expiring.get_mut(last_use[k]).filter(|_| !step.is_uniform) {
            expiring.push(step.register);
        }
        free.append(&mut expiring[k]);
    }
    registers
}
