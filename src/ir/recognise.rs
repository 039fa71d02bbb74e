//! Functions so plain that their work can take a shorter way.

use smallvec::SmallVec;

use super::{Builtin, Function, Inst, Op, Signature, Type, Value};

impl Function {
    /// The column, if all that this does is read one at its own index.
    pub fn as_stream(&self) -> Option<usize> {
        let is_all = |load: Value| self.results == [load] && self.inst(Value(0)).op == Op::Index;
        match self.insts[..] {
            [_, Inst { op: Op::Load(column), .. }] if is_all(Value(1)) => Some(column),
            _ => None,
        }
    }

    /// If this operator only applies one commutative builtin to each pair of components, those.
    pub fn as_builtins(&self) -> Option<SmallVec<[Builtin; 2]>> {
        self.builtins_of(self.results.iter().copied())
    }

    /// The same for one whose last component counts heads, at which the others start afresh.
    pub fn as_restarting_builtins(&self) -> Option<SmallVec<[Builtin; 2]>> {
        let (&heads, totals) = self.results.split_last()?;
        let width = self.results.len();
        let joined = |(k, &total): (usize, &Value)| {
            let Inst { op: Op::Select, operands, .. } = self.inst(total) else { return None };
            let test = self.inst(operands[0]);
            let compared = test.operands.iter().map(|&v| self.inst(v).op);
            let at_heads = test.op == Op::Apply(Builtin::Lt)
                && compared.eq([Op::Const(0), Op::Arg(2 * width - 1)]);
            (at_heads && self.inst(operands[1]).op == Op::Arg(width + k)).then_some(operands[2])
        };
        let joined = totals.iter().enumerate().map(joined).collect::<Option<Vec<_>>>()?;
        let builtins = self.builtins_of(joined.into_iter().chain([heads]))?;
        (self.type_of(heads) == Type::U32 && builtins[width - 1] == Builtin::Add)
            .then_some(builtins)
    }

    /// Whether it applies a commutative builtin to each component, with any casts around that.
    pub fn is_commutative_builtins(&self) -> bool {
        let uncast = |value: Value| match self.inst(value) {
            Inst { op: Op::Cast, operands, .. } => operands[0],
            _ => value,
        };
        let mut results = self.results.iter().enumerate();
        results.all(|(k, &result)| self.builtin_on(k, result, uncast).is_some())
    }

    /// The builtin that gives each of `results` from that component of two elements.
    fn builtins_of(&self, results: impl Iterator<Item = Value>) -> Option<SmallVec<[Builtin; 2]>> {
        // Out of order, a product of floats can overflow where no prefix of it does.
        let builtin = |(k, result): (usize, Value)| {
            let is_float = self.type_of(result).is_float();
            self.builtin_on(k, result, |value| value)
                .filter(|&own| own != Builtin::Mul || !is_float)
        };
        let builtins = results.enumerate().map(builtin);
        builtins.collect::<Option<_>>().filter(|_| !self.uses(Op::Check))
    }

    /// The commutative builtin on component `k` of two elements that `value` is, with each value
    /// taken as what it `stands_for`.
    fn builtin_on(
        &self,
        k: usize,
        value: Value,
        stands_for: impl Fn(Value) -> Value,
    ) -> Option<Builtin> {
        let Inst { op: Op::Apply(builtin), operands, .. } = self.inst(stands_for(value)) else {
            return None;
        };
        let operands = operands.iter().map(|&v| self.inst(stands_for(v)).op);
        let is_paired = operands.eq([Op::Arg(k), Op::Arg(self.results.len() + k)]);
        (is_paired && builtin.signature() == Signature::Commutative).then_some(*builtin)
    }
}
