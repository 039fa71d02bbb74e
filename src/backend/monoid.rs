//! An associative operator with its identity, in the IR.

use super::{Builder, Closure};
use crate::ir::{Builtin, Place, Type};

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

    pub fn types(&self) -> Vec<Type> {
        self.identity.function.result_types()
    }

    /// The monoid on elements with a flag as a last component, which starts afresh at each flag.
    pub(super) fn restarting(&self) -> Self {
        let identity = Builder::build(|b| {
            let mut values = b.inline(&self.identity, Place::Here, &[]);
            values.push(b.constant(Type::Bool, 0));
            values
        });
        let types = self.types();
        let combine = Builder::build(|b| {
            let (left, left_flag) = (b.args(&types), b.arg(Type::Bool));
            let (right, right_flag) = (b.args(&types), b.arg(Type::Bool));
            let mut values = b.inline(&self.combine, Place::Here, &[&left[..], &right].concat());
            for (value, &alone) in values.iter_mut().zip(&right) {
                *value = b.select(right_flag, alone, *value);
            }
            values.push(b.apply(Builtin::Or, &[left_flag, right_flag]));
            values
        });
        Self { identity, combine }
    }
}
