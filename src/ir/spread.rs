//! What a group of adjacent items has in common, so that a backend can work it out once for all.
//!
//! A group is a power of two items, and starts at a multiple of that. If a ragged array's feature
//! count is such a multiple, a group lies in one item. Its row is then looked up once, and its
//! gathers and scatters move whole vectors.

use super::{Builtin, Function, Inst, Op, Type};

/// How an instruction's value differs among the items of a group.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    /// It is the same for all.
    Same,
    /// It is the same for all, and a multiple of their number.
    Aligned,
    /// It is such a multiple for the first, and one more for each of the others.
    Run,
    /// It is a load or a store at a run, which can be one access for all. Every stream is.
    Bulk,
    Any,
}

impl Spread {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Same | Self::Aligned)
    }
}

impl Function {
    /// The spread of each instruction, in groups of this many items.
    pub fn spreads(&self, group: u64) -> Vec<Spread> {
        let (mut spreads, mut depth) = (Vec::with_capacity(self.insts.len()), 0);
        for (inst, is_stream) in self.insts.iter().zip(self.streams()) {
            depth += inst.op.nesting();
            spreads.push(match (is_stream, depth) {
                (true, _) => Spread::Bulk,
                (false, 0) => self.spread(inst, &spreads, group),
                (false, _) => Spread::Any,
            });
        }
        spreads
    }

    fn spread(&self, inst: &Inst, earlier: &[Spread], group: u64) -> Spread {
        use Builtin::{Add, And, Div, Mul, Shr, Sub};
        use Spread::{Aligned, Any, Bulk, Run, Same};

        let operands: Vec<Spread> = inst.operands.iter().map(|v| earlier[v.index()]).collect();
        let constant = inst.operands.last().and_then(|&v| match self.inst(v).op {
            Op::Const(bits) => Some(bits),
            _ => None,
        });
        let accesses =
            |column| self.insts.iter().filter(|inst| inst.op.column() == Some(column)).count();
        match (inst.op, &operands[..], constant) {
            (Op::Index, ..) => Run,
            (Op::Const(bits), ..) if inst.ty == Some(Type::U32) && bits % group == 0 => Aligned,
            (Op::Apply(Add | Sub), [Run, Aligned], _) | (Op::Apply(Add), [Aligned, Run], _) => Run,
            (Op::Apply(And), [Run, _], Some(mask)) if mask % group == group - 1 => Run,
            (Op::Apply(Div), [Run, Aligned], Some(1..)) => Same,
            (Op::Apply(Shr), [Run, _], Some(shift @ ..32)) if 1 << shift >= group => Same,
            (Op::Apply(Add | Sub), [Aligned, Aligned], _) => Aligned,
            (Op::Apply(Mul), [Same | Aligned, Aligned] | [Aligned, Same], _) => Aligned,
            (Op::Load(column), ..) if self.columns[column].written => Any,
            (Op::Load(_), [Run], _) => Bulk,
            (Op::Store(column), [Run, _], _) if !self.may_race && accesses(column) == 1 => Bulk,
            (
                Op::Const(_)
                | Op::Param(_)
                | Op::Apply(_)
                | Op::Select
                | Op::Cast
                | Op::Bitcast
                | Op::Load(_),
                ..,
            ) if operands.iter().all(|operand| operand.is_shared()) => Same,
            _ => Any,
        }
    }
}
