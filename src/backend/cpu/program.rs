//! Prepares a function for the interpreter: a loop for each instruction, and a register for its lanes.

use super::loops::{self, Elementwise, Loop};
use super::native::{Native, Natively};
use crate::Result;
use crate::ir::{Builtin, Function, Op, Type, Value};

pub(super) struct Program {
    pub steps: Vec<Step>,
    pub registers: usize,
    /// If the function is an operator made of builtins alone, the native loops for each component.
    pub native: Option<Vec<Box<dyn Native>>>,
}

/// What the interpreter needs to know of one instruction.
pub(super) struct Step {
    pub run: Option<Loop>,
    pub register: usize,
    /// The `If` whose lanes tell where it has an effect.
    pub mask: Option<Value>,
    pub is_stream: bool,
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
                (Op::Get, _) => Some(loops::bitcast(Type::U32, Type::U32)),
                (Op::If, _) => Builtin::And.meaning(Type::Bool, Elementwise),
                _ => None,
            };
            let is_pure = matches!(
                inst.op,
                Op::Const(_)
                    | Op::Param(_)
                    | Op::Apply(_)
                    | Op::Select
                    | Op::Cast
                    | Op::Bitcast
                    | Op::Load(_)
            );
            let is_uniform = is_pure && inst.operands.iter().all(|v| steps[v.index()].is_uniform);
            let is_needed = inst.op != Op::Index || function.results.contains(&Value(k as u32));
            inst.operands[usize::from(is_stream)..]
                .iter()
                .for_each(|v| steps[v.index()].is_needed = true);
            steps.push(Step {
                run,
                register: 0,
                mask: open.last().copied(),
                is_stream,
                is_uniform,
                is_needed,
                destination: None,
            });
            match inst.op {
                Op::If => open.push(Value(k as u32)),
                Op::End => _ = open.pop(),
                Op::Store(column) if is_stream => {
                    let stored = &mut steps[inst.operands[1].index()];
                    stored.destination = (!stored.is_uniform).then_some(column);
                }
                _ => {}
            }
        }
        let registers = allocate(function, &mut steps);
        Ok(Self { steps, registers, native: native(function) })
    }
}

fn native(function: &Function) -> Option<Vec<Box<dyn Native>>> {
    let components = function.as_builtins()?.into_iter().zip(function.result_types());
    components.map(|(builtin, ty)| builtin.meaning(ty, Natively).flatten()).collect()
}

/// Gives each step a register that is none of its operands', and returns how many there are.
fn allocate(function: &Function, steps: &mut [Step]) -> usize {
    let mut last_use: Vec<usize> = (0..steps.len()).collect();
    for (k, (inst, step)) in function.insts.iter().zip(&*steps).enumerate() {
        inst.operands.iter().chain(&step.mask).for_each(|v| last_use[v.index()] = k);
    }
    function.results.iter().for_each(|v| last_use[v.index()] = usize::MAX);

    let mut expiring = vec![Vec::new(); steps.len()];
    let (mut free, mut registers) = (Vec::new(), 0);
    for (k, step) in steps.iter_mut().enumerate() {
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
