//! The kernel IR: scalar, typed, structured SSA.
//!
//! A [`Function`] is a list of instructions. Each defines at most one [`Value`], named by its place
//! in the list, from values defined before it. A primitive calls the function once per item, with
//! the item's [`Op::Index`], its [`Op::Row`] in a segmented primitive, and any arguments.
//!
//! - **Regions.** The instructions between an [`Op::If`] and its [`Op::End`] run only where the
//!   condition holds. Their values are not visible after the `End`: results leave a region through
//!   an [`Op::Var`].
//! - **Memory.** A function names columns and parameters by position only, so two functions with
//!   the same structure are equal, and share compiled code. A [`Closure`] adds what they stand for.
//! - **Streams.** A load or store at `Index` outside any region is a *stream*, which backends
//!   access in bulk. Any other is a gather or a scatter. Accesses are not checked: whoever builds
//!   one either knows that it is in range or guards it with an [`Op::Check`].
//! - **Totality.** Every [`Builtin`] and cast has one answer for every input, and never traps.

mod builder;
mod builtin;
mod print;
mod term;
mod types;
mod validate;

use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use builder::{Builder, Place};
pub(crate) use builtin::{Accuracy, Builtin, Meaning, Signature};
pub use types::Type;
pub(crate) use types::{Lane, Stored};

/// The result of the instruction at this position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32);

impl Value {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What an instruction does. Its operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The index of the item that the function is called for.
    Index,
    /// The row that holds that item.
    Row,
    /// One of the function's arguments.
    Arg(usize),
    /// A number that is part of the function's structure, as bits.
    Const(u64),
    /// A number that is supplied with each run.
    Param(usize),
    /// `[a]` or `[a, b]`, of one type.
    Apply(Builtin),
    /// `[condition, if_true, if_false]`. Both sides have been evaluated.
    Select,
    /// `[a]` converted as by Rust's `as`. A number becomes a `bool` by comparison, not by a cast.
    /// A narrow type converts only to and from its [lane](Type::lane).
    Cast,
    /// `[a]`'s bits as another type of the same size.
    Bitcast,
    /// `[index]` of a column.
    Load(usize),
    /// `[index, value]` into a column.
    Store(usize),
    /// `[holds, site, item, found, limit]`: records a fault unless `holds`, and carries on.
    Check,
    /// A mutable local, zero at first.
    Var,
    /// `[var]`'s current value.
    Get,
    /// `[var, value]`.
    Set,
    /// `[condition]`: opens a region.
    If,
    /// Closes the innermost region.
    End,
}

pub(crate) type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    pub op: Op,
    /// The type of the value defined, if there is one.
    pub ty: Option<Type>,
    pub operands: Operands,
}

/// How a function uses one of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ColumnUse {
    pub ty: Type,
    pub written: bool,
}

/// The structure of a computation: all that its compiled code depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub args: Vec<Type>,
    pub params: Vec<Type>,
    pub columns: Vec<ColumnUse>,
    pub insts: Vec<Inst>,
    pub results: Vec<Value>,
}

impl Function {
    pub fn inst(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.inst(value).ty.expect("operands and results are values")
    }

    pub fn result_types(&self) -> Vec<Type> {
        self.results.iter().map(|&v| self.type_of(v)).collect()
    }

    pub fn uses(&self, op: Op) -> bool {
        self.insts.iter().any(|inst| inst.op == op)
    }

    /// For each instruction, whether it is a stream.
    pub fn streams(&self) -> Vec<bool> {
        let mut depth = 0;
        let is_stream = |inst: &Inst| {
            depth += i32::from(inst.op == Op::If) - i32::from(inst.op == Op::End);
            matches!(inst.op, Op::Load(_) | Op::Store(_))
                && depth == 0
                && self.inst(inst.operands[0]).op == Op::Index
        };
        self.insts.iter().map(is_stream).collect()
    }

    /// If this operator only applies one commutative builtin to each pair of components, those.
    pub fn as_builtins(&self) -> Option<SmallVec<[Builtin; 2]>> {
        let width = self.results.len();
        let builtin = |(k, &result): (usize, &Value)| {
            let inst = self.inst(result);
            let operands = inst.operands.iter().map(|&v| self.inst(v).op);
            let paired = operands.eq([Op::Arg(k), Op::Arg(width + k)]);
            match inst.op {
                // Out of order, a product of floats can overflow where no prefix of it does.
                Op::Apply(Builtin::Mul) if self.type_of(result).is_float() => None,
                Op::Apply(op) if paired && op.signature() == Signature::Commutative => Some(op),
                _ => None,
            }
        };
        let builtins = self.results.iter().enumerate().map(builtin);
        builtins.collect::<Option<_>>().filter(|_| !self.uses(Op::Check))
    }
}

/// A number captured by a closure. Parameters merge by identity, never by value, so that the
/// structure of a function does not depend on the numbers that it was traced with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Param {
    id: u64,
    pub bits: u64,
}

/// What the IR needs to know of a column, which is otherwise opaque to it.
pub(crate) trait Typed: Clone + PartialEq {
    fn ty(&self) -> Type;
}

/// A function with the columns and parameters that it captured.
#[derive(Clone)]
pub(crate) struct Closure<C> {
    pub function: Arc<Function>,
    pub columns: Vec<C>,
    pub params: Vec<Param>,
}

impl<C> Closure<C> {
    /// Each column, and whether it is written.
    pub fn accesses(&self) -> impl Iterator<Item = (&C, bool)> {
        let written = self.function.columns.iter().map(|column| column.written);
        self.columns.iter().zip(written)
    }
}
