//! An associative operator with its identity, in the IR.

use smallvec::SmallVec;

use super::{Builder, Closure};
use crate::ir::{Builtin, Place, Type, Value};

#[derive(Clone)]
pub(crate) struct Monoid {
    /// From nothing to an element.
    pub identity: Closure,
    /// From the components of two elements to those of one.
    pub combine: Closure,
}

impl Monoid {
    /// A builtin whose identity is zero, such as a sum or an unsigned maximum.
    pub fn from_zero(builtin: Builtin, ty: Type) -> Self {
        let identity = Builder::build(|b| vec![b.constant(ty, 0)]);
        let combine = Builder::build(|b| {
            let operands = b.args(&[ty, ty]);
            vec![b.apply(builtin, &operands)]
        });
        Self { identity, combine }
    }

    /// The sum of each component, which for a `bool` is whether any is true.
    pub fn sum(types: &[Type]) -> Self {
        let identity = Builder::build(|b| types.iter().map(|&ty| b.constant(ty, 0)).collect());
        let combine = Builder::build(|b| {
            let pairs = b.args(types).into_iter().zip(b.args(types)).zip(types);
            pairs
                .map(|((x, y), &ty)| if ty == Type::Bool { b.or(x, y) } else { b.add(x, y) })
                .collect()
        });
        Self { identity, combine }
    }

    pub fn types(&self) -> Vec<Type> {
        self.identity.function.result_types()
    }

    /// The builtin that it applies to each component, if it is no more than that.
    pub fn builtins(&self) -> Option<SmallVec<[Builtin; 2]>> {
        self.combine.function.as_builtins()
    }

    /// Whether it is a sum, a minimum or the like. Then order does not matter, nor do repeated zeros.
    pub fn is_plain(&self) -> bool {
        self.combine.function.is_commutative_builtins()
    }

    pub fn emit_identity(&self, b: &mut Builder) -> Vec<Value> {
        b.inline(&self.identity, Place::Here, &[])
    }

    pub fn emit_combine(&self, b: &mut Builder, left: &[Value], right: &[Value]) -> Vec<Value> {
        b.inline(&self.combine, Place::Here, &[left, right].concat())
    }

    /// The monoid that combines the same elements from the other end.
    pub fn flipped(&self) -> Self {
        let combine = Builder::build(|b| {
            let [left, right] = [(); 2].map(|()| b.args(&self.types()));
            self.emit_combine(b, &right, &left)
        });
        Self { combine, identity: self.identity.clone() }
    }

    /// The monoid on elements with a flag as a last component, which starts afresh at each flag.
    /// Flags are a `bool`, or a `u32` that counts them.
    pub fn restarting(&self, flag: Type) -> Self {
        let identity =
            Builder::build(|b| [self.emit_identity(b), vec![b.constant(flag, 0)]].concat());
        let types = self.types();
        let combine = Builder::build(|b| {
            let (left, left_flag) = (b.args(&types), b.arg(flag));
            let (right, right_flag) = (b.args(&types), b.arg(flag));
            let (restarts, flags) = if flag == Type::Bool {
                (right_flag, b.or(left_flag, right_flag))
            } else {
                let none = b.word(0);
                (b.lt(none, right_flag), b.add(left_flag, right_flag))
            };
            let joined = self.emit_combine(b, &left, &right);
            [b.select_all(restarts, &right, &joined), vec![flags]].concat()
        });
        Self { identity, combine }
    }
}
