//! Finishes a function, dropping what neither its results nor its effects need.

use std::sync::Arc;

use super::builder::rename;
use super::{Builder, Callee, Closure, ColumnUse, Function, Op, Typed, Value};

/// Numbers some of a list's entries afresh, in the order that they are asked for.
struct Slots {
    new: Vec<Option<usize>>,
    kept: Vec<usize>,
}

impl Slots {
    fn new(len: usize) -> Self {
        Self { new: vec![None; len], kept: Vec::new() }
    }

    fn renumber(&mut self, slot: &mut usize) {
        *slot = *self.new[*slot].get_or_insert_with(|| {
            self.kept.push(*slot);
            self.kept.len() - 1
        });
    }

    fn pick<T: Clone>(&self, list: &[T]) -> Vec<T> {
        self.kept.iter().map(|&k| list[k].clone()).collect()
    }
}

impl<C: Typed> Builder<C> {
    /// The finished closure.
    pub fn finish(self, results: Vec<Value>) -> Closure<C> {
        let live = self.live(&results);
        let longest_step = self.inlined.1.max(live.len() - self.inlined.0);
        let Function { args, params: param_types, callees, insts: all, may_race, .. } =
            self.function;
        let [mut columns, mut params, mut calls] =
            [self.columns.len(), self.params.len(), callees.len()].map(Slots::new);
        let (mut insts, mut names) = (Vec::new(), Vec::with_capacity(live.len()));
        for (mut inst, live) in all.into_iter().zip(live) {
            names.push(Value(insts.len() as u32));
            if !live {
                continue;
            }
            match &mut inst.op {
                Op::Param(k) => params.renumber(k),
                Op::Call(k) => calls.renumber(k),
                op => op.column_mut().into_iter().for_each(|k| columns.renumber(k)),
            }
            inst.operands = rename(&inst.operands, &names);
            insts.push(inst);
        }
        let mut callees = calls.pick(&callees);
        for callee in &mut callees {
            if let Callee::Traced { columns: read, params: captured, .. } = callee {
                read.iter_mut().for_each(|k| columns.renumber(k));
                captured.iter_mut().for_each(|k| params.renumber(k));
            }
        }

        let columns = columns.pick(&self.columns);
        let mut uses: Vec<_> =
            columns.iter().map(|column| ColumnUse { ty: column.ty(), written: false }).collect();
        let written = insts.iter().filter(|inst| inst.op.writes());
        written.filter_map(|inst| inst.op.column()).for_each(|k| uses[k].written = true);
        let results = rename(&results, &names).into_vec();
        let function = Function {
            args,
            params: params.pick(&param_types),
            columns: uses,
            callees,
            insts,
            results,
            may_race,
        };
        Closure {
            function: Arc::new(function),
            columns,
            params: params.pick(&self.params),
            longest_step,
        }
    }

    fn live(&self, results: &[Value]) -> Vec<bool> {
        let Function { insts, callees, .. } = &self.function;
        let mut needed = results.to_vec();
        // Statements that matter if an earlier instruction does: a variable's sets, a region's exits,
        // and all of a call's results, which then stay beside it when equal calls merge.
        let mut followers: Vec<(u32, Value)> = Vec::new();
        for ((inst, &region), k) in insts.iter().zip(&self.regions).zip((0..).map(Value)) {
            let mut around = std::iter::successors(region, |outer| self.regions[outer.index()]);
            let leader = match inst.op {
                Op::Set | Op::Result(_) => Some(inst.operands[0]),
                Op::Break => around.find(|outer| insts[outer.index()].op == Op::Loop),
                Op::End => region,
                _ => None,
            };
            followers.extend(leader.map(|leader| (leader.0, k)));
            let has_effect = match inst.op {
                Op::Call(callee) => callees[callee].function().is_some_and(|f| f.uses(Op::Check)),
                op => op.writes() || op == Op::Check,
            };
            needed.extend(has_effect.then_some(k));
        }
        followers.sort_by_key(|&(leader, _)| leader);

        let mut live = vec![false; insts.len()];
        while let Some(value) = needed.pop() {
            if !std::mem::replace(&mut live[value.index()], true) {
                needed.extend(
                    insts[value.index()].operands.iter().chain(&self.regions[value.index()]),
                );
                let own = &followers[followers.partition_point(|&(leader, _)| leader < value.0)..];
                needed.extend(own.iter().take_while(|(leader, _)| *leader == value.0).map(|f| f.1));
            }
        }
        live
    }
}
