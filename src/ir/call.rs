//! Functions that are called rather than inlined: traced ones, and those written by hand in WGSL.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::builder::{rename, slot};
use super::{Builder, Closure, Function, Op, Type, Typed, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    /// A function, and which of the caller's columns and parameters are its own.
    Traced {
        function: Arc<Function>,
        columns: Vec<usize>,
        params: Vec<usize>,
    },
    Foreign(Arc<Foreign>),
}

/// A function in WGSL, with a twin that the CPU runs in its place.
pub(crate) struct Foreign {
    /// Of a function from `args` to a struct of `results`, whose fields are `r0th` and so on.
    pub name: String,
    /// That function and all that it needs, under names that nothing else has.
    pub wgsl: String,
    pub has_loops: bool,
    pub args: Vec<Type>,
    pub results: Vec<Type>,
    pub twin: Box<Twin>,
}

/// From the bits of one item's arguments, adds those of its results to a list.
type Twin = dyn Fn(&[u64], &mut Vec<u64>) + Send + Sync;

/// A twin is no part of a function's structure, any more than a parameter's value is.
impl PartialEq for Foreign {
    fn eq(&self, other: &Self) -> bool {
        self.wgsl == other.wgsl
    }
}

impl Eq for Foreign {}

impl Hash for Foreign {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Callee {
    pub fn function(&self) -> Option<&Function> {
        match self {
            Self::Traced { function, .. } => Some(function),
            Self::Foreign(_) => None,
        }
    }

    pub fn args(&self) -> &[Type] {
        match self {
            Self::Traced { function, .. } => &function.args,
            Self::Foreign(foreign) => &foreign.args,
        }
    }

    pub fn results(&self) -> Vec<Type> {
        match self {
            Self::Traced { function, .. } => function.result_types(),
            Self::Foreign(foreign) => foreign.results.clone(),
        }
    }
}

impl Function {
    /// Whether it calls hand-written code that loops, and so might never end.
    pub fn has_foreign_loops(&self) -> bool {
        self.callees.iter().any(|callee| match callee {
            Callee::Traced { function, .. } => function.has_foreign_loops(),
            Callee::Foreign(foreign) => foreign.has_loops,
        })
    }
}

impl<C: Typed> Closure<C> {
    /// One of its callees with what that captured, unless it is foreign.
    fn callee(&self, callee: &Callee) -> Option<Self> {
        let Callee::Traced { function, columns, params } = callee else { return None };
        Some(Self {
            function: function.clone(),
            longest_step: function.insts.len(),
            columns: columns.iter().map(|&k| self.columns[k].clone()).collect(),
            params: params.iter().map(|&k| self.params[k].clone()).collect(),
        })
    }

    /// The same computation with every traced callee inlined, if there are any.
    pub fn without_calls(&self) -> Option<Self> {
        self.function.callees.iter().any(|callee| callee.function().is_some()).then(|| {
            Builder::build(|b| {
                let args = b.args(&self.function.args);
                b.expand(self, &args)
            })
        })
    }
}

impl<C: Typed> Builder<C> {
    /// Calls `closure`, which must neither write nor use an index, and returns its results.
    pub fn call(&mut self, closure: &Closure<C>, args: &[Value]) -> Vec<Value> {
        let callee = self.capture(closure);
        self.call_callee(&callee, args)
    }

    pub fn call_foreign(&mut self, foreign: &Arc<Foreign>, args: &[Value]) -> Vec<Value> {
        self.call_callee(&Callee::Foreign(foreign.clone()), args)
    }

    fn call_callee(&mut self, callee: &Callee, args: &[Value]) -> Vec<Value> {
        let callee_slot = slot(&mut self.function.callees, callee);
        let call = self.push(Op::Call(callee_slot), None, args);
        let results = callee.results().into_iter().enumerate();
        results.map(|(k, ty)| self.push(Op::Result(k), Some(ty), &[call])).collect()
    }

    fn capture(&mut self, closure: &Closure<C>) -> Callee {
        let params = closure.function.params.iter().zip(&closure.params);
        Callee::Traced {
            function: closure.function.clone(),
            params: params.map(|(&ty, param)| self.param_slot(ty, param)).collect(),
            columns: closure.columns.iter().map(|column| self.column_slot(column)).collect(),
        }
    }

    /// Makes one of `caller`'s callees one of this function's.
    pub(super) fn callee_slot(&mut self, caller: &Closure<C>, callee: &Callee) -> usize {
        let own = caller.callee(callee).map_or_else(|| callee.clone(), |c| self.capture(&c));
        slot(&mut self.function.callees, &own)
    }

    /// Inlines `closure`, and its traced callees too.
    fn expand(&mut self, closure: &Closure<C>, args: &[Value]) -> Vec<Value> {
        let (mut values, mut returned) = (Vec::new(), None);
        for inst in &closure.function.insts {
            let operands = rename(&inst.operands, &values);
            if let Op::Call(k) = inst.op {
                let callee = closure.callee(&closure.function.callees[k]);
                returned = callee.map(|callee| self.expand(&callee, &operands));
            }
            values.push(match (inst.op, &returned) {
                (Op::Arg(k), _) => args[k],
                (Op::Call(_), Some(results)) => results[0],
                (Op::Result(k), Some(results)) => results[k],
                _ => self.copy(closure, inst, &operands),
            });
        }
        rename(&closure.function.results, &values).into_vec()
    }
}
