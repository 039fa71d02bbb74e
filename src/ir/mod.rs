//! The kernel IR: scalar, typed, structured SSA.
//!
//! A [`Function`] is a list of instructions. Each defines at most one [`Value`], named by its place
//! in the list, from values defined before it. A primitive calls the function once per item, with
//! the item's [`Op::Index`], its [`Op::Row`] in a segmented primitive, and any arguments.
//!
//! - **Regions.** The instructions between an [`Op::If`] or an [`Op::Loop`] and its [`Op::End`] are
//!   a region. Their values are not visible after the `End`: results leave through an [`Op::Var`].
//! - **Memory.** A function names columns and parameters by position only, so two functions with
//!   the same structure are equal, and share compiled code. A [`Closure`] adds what they stand for.
//! - **Streams.** A load or store at `Index` outside any region is a *stream*, which backends
//!   access in bulk. Any other is a gather or a scatter. Accesses are not checked: whoever builds
//!   one either knows that it is in range or guards it with an [`Op::Check`]. An item sees its own
//!   stores in order.
//! - **Totality.** Every [`Builtin`] and cast has one answer for every input, and never traps.
//!   Whoever builds a loop bounds its turns, by a counter or by a check.

mod builder;
mod builtin;
mod call;
mod print;
mod promotion;
mod prune;
mod recognise;
mod shorthand;
mod spread;
mod term;
mod types;
mod validate;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

pub use self::promotion::ValueType;
pub(crate) use builder::{Builder, Place};
pub(crate) use builtin::{Accuracy, Builtin, Meaning, Signature};
pub(crate) use call::{Callee, Foreign};
pub(crate) use spread::Spread;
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
    /// `[index, start, end]`: how many of a `u32` column's values from `start` up to `end` a stable
    /// sort puts before the one at `index`. It takes time in proportion to that stretch, which should be
    /// that of the next item, or next to it.
    Rank(usize),
    /// `[value, start, end]`: the first index from `start` up to `end` where a `u32` column's values,
    /// which ascend there, reach `value`, or else `end`.
    Search(usize),
    /// `[index, value]` into a column.
    Store(usize),
    /// `[index, value]`, and then the expected value of a comparison: updates a column in one
    /// indivisible step, and gives what was there.
    Atomic(usize, Update),
    /// `[holds, site, item, found, limit]`: records a fault unless `holds`, and carries on.
    Check,
    /// A mutable local, zero at first.
    Var,
    /// This many mutable locals, zero at first.
    Array(usize),
    /// `[var]` or `[array, index]`: its current value.
    Get,
    /// `[var, value]` or `[array, value, index]`.
    Set,
    /// `[condition]`: opens a region that runs where that holds.
    If,
    /// `[item]`: opens a region that repeats until a `Break`. Since values mean nothing after a
    /// fault, it also ends once a check has failed for that item or a lower one.
    Loop,
    /// `[condition]`: leaves the innermost loop where that holds.
    Break,
    /// Closes the innermost region.
    End,
    /// `[arguments..]` to one of the function's callees, which have no effects but their checks.
    Call(usize),
    /// `[call]`: one of its results. These come straight after the call.
    Result(usize),
}

/// What an atomic operation makes of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    /// Combines it with the operand, by a commutative builtin.
    Apply(Builtin),
    Exchange,
    /// Exchanges it if it has the expected bits.
    CompareExchange,
}

impl Op {
    /// How it changes the number of open regions.
    pub fn nesting(self) -> isize {
        isize::from(matches!(self, Self::If | Self::Loop)) - isize::from(self == Self::End)
    }

    /// The column that it accesses.
    pub fn column(mut self) -> Option<usize> {
        self.column_mut().copied()
    }

    fn column_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Load(column)
            | Self::Rank(column)
            | Self::Search(column)
            | Self::Store(column)
            | Self::Atomic(column, _) => Some(column),
            _ => None,
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Store(_) | Self::Atomic(..))
    }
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
    pub callees: Vec<Callee>,
    pub insts: Vec<Inst>,
    pub results: Vec<Value>,
    /// Whether a user chose where it stores, so that items may meet in one place.
    pub may_race: bool,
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

    /// Whether any instruction passes `test`, here or in a callee.
    pub fn any(&self, test: &impl Fn(&Inst) -> bool) -> bool {
        self.insts.iter().any(test)
            || self.callees.iter().filter_map(Callee::function).any(|callee| callee.any(test))
    }

    pub fn uses(&self, op: Op) -> bool {
        self.any(&|inst| inst.op == op)
    }

    /// The `End` of the region that `start` opens.
    pub fn end_of(&self, start: usize) -> usize {
        let mut depth = 0;
        let length = self.insts[start..].iter().position(|inst| {
            depth += inst.op.nesting();
            depth == 0
        });
        start + length.expect("the function is valid")
    }

    /// For each instruction, whether it is a stream.
    ///
    /// A column that is written has streams only if that cannot reorder its accesses: all of them
    /// must qualify, and its one store must come last.
    pub fn streams(&self) -> Vec<bool> {
        let mut depth = 0;
        let mut is_ordered = vec![true; self.columns.len()];
        let mut is_stored = vec![false; self.columns.len()];
        let qualifies = |inst: &Inst| {
            depth += inst.op.nesting();
            let column = inst.op.column()?;
            let qualifies = depth == 0
                && matches!(inst.op, Op::Load(_) | Op::Store(_))
                && self.inst(inst.operands[0]).op == Op::Index;
            is_ordered[column] &=
                (qualifies || !self.columns[column].written) && !is_stored[column];
            is_stored[column] |= inst.op.writes();
            qualifies.then_some(column)
        };
        let columns: Vec<Option<usize>> = self.insts.iter().map(qualifies).collect();
        columns.into_iter().map(|column| column.is_some_and(|column| is_ordered[column])).collect()
    }
}

/// A number captured by a closure. Parameters merge by identity, never by value, so that the
/// structure of a function does not depend on the numbers that it was traced with.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    id: u64,
    pub bits: u64,
    /// Where each replay of a plan finds its bits, if they can change.
    pub source: Option<Arc<AtomicU64>>,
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
    /// The most instructions that it, or any closure inlined in it, was built from apart from those.
    pub longest_step: usize,
}

impl<C> Closure<C> {
    /// Each column, and whether it is written.
    pub fn accesses(&self) -> impl Iterator<Item = (&C, bool)> {
        let written = self.function.columns.iter().map(|column| column.written);
        self.columns.iter().zip(written)
    }
}
