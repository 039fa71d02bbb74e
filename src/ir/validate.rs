//! Checks that a function is well typed and well nested. Backends do so before they compile one.

use super::{Callee, Function, Inst, Op, Type, Update, Value};
use crate::{Error, Result};

impl Function {
    pub fn validate(&self) -> Result<()> {
        let invalid =
            |what: String| Error::Compile { reason: format!("{what} is invalid in\n{self}") };
        let mut visible = Vec::with_capacity(self.insts.len());
        let mut open = Vec::new();
        let usable = |values: &[Value], visible: &[bool]| {
            values.iter().all(|v| visible.get(v.index()) == Some(&true))
        };
        for (k, inst) in self.insts.iter().enumerate() {
            let is_placed = match inst.op {
                Op::Break => open.iter().any(|&start: &usize| self.insts[start].op == Op::Loop),
                Op::Result(n) => {
                    inst.operands.first().is_some_and(|call| call.index() + n + 1 == k)
                }
                _ => true,
            };
            if !is_placed || !usable(&inst.operands, &visible) || !self.is_well_typed(inst) {
                return Err(invalid(format!("instruction {k}")));
            }
            visible.push(inst.ty.is_some() || matches!(inst.op, Op::Call(_)));
            match inst.op {
                Op::If | Op::Loop => open.push(k),
                Op::End => {
                    let start = open.pop().ok_or_else(|| invalid(format!("the end at {k}")))?;
                    visible[start..].fill(false);
                }
                _ => {}
            }
        }
        if !open.is_empty() || !usable(&self.results, &visible) {
            return Err(invalid("the return".into()));
        }
        self.callees.iter().filter_map(Callee::function).try_for_each(Self::validate)
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        use Type::{Bool, U32};
        let operands: Vec<Type> = inst.operands.iter().filter_map(|&v| self.inst(v).ty).collect();
        let column = |k: usize| self.columns.get(k).map(|column| column.ty);
        let first = || inst.operands.first().map(|&v| self.inst(v).op);
        match (inst.op, &operands[..], inst.ty) {
            (Op::Index | Op::Row, [], Some(U32))
            | (Op::Const(_) | Op::Var | Op::Array(1..), [], Some(_))
            | (Op::Check, [Bool, U32, U32, U32, U32], None)
            | (Op::If | Op::Break, [Bool], None)
            | (Op::Loop, [U32], None)
            | (Op::End, [], None) => true,
            (Op::Arg(k), [], Some(ty)) => self.args.get(k) == Some(&ty),
            (Op::Param(k), [], Some(ty)) => self.params.get(k) == Some(&ty),
            (Op::Apply(builtin), &[a, ..], Some(ty)) => {
                let signature = builtin.signature();
                builtin.wgsl(a).is_some()
                    && operands == vec![a; signature.arity()]
                    && ty == signature.result(a)
            }
            (Op::Select, &[Bool, a, b], Some(ty)) => a == ty && b == ty,
            (Op::Cast, &[a], Some(ty)) => {
                ty != Bool && (a.lane() == ty.lane() || (a == a.lane() && ty == ty.lane()))
            }
            (Op::Bitcast, &[a], Some(ty)) => {
                a.bits() == ty.bits() && (!ty.is_packed() || a.is_float() != ty.is_float())
            }
            (Op::Load(k), [U32], Some(ty)) | (Op::Store(k), &[U32, ty], None) => {
                column(k) == Some(ty)
            }
            (Op::Rank(k) | Op::Search(k), [U32, U32, U32], Some(U32)) => column(k) == Some(U32),
            (Op::Get, &[var], Some(ty)) | (Op::Set, &[var, ty], None) => {
                var == ty && first() == Some(Op::Var)
            }
            (Op::Get, &[array, U32], Some(ty)) | (Op::Set, &[array, ty, U32], None) => {
                array == ty && matches!(first(), Some(Op::Array(_)))
            }
            (Op::Atomic(k, update), [U32, values @ ..], Some(ty)) => {
                let count = 1 + usize::from(update == Update::CompareExchange);
                column(k) == Some(ty) && !ty.is_packed() && values == vec![ty; count]
            }
            (Op::Call(k), args, None) => self.callees.get(k).is_some_and(|f| f.args() == args),
            (Op::Result(k), [], Some(ty)) => {
                matches!(first(), Some(Op::Call(f)) if self.callees[f].results().get(k) == Some(&ty))
            }
            _ => false,
        }
    }
}
