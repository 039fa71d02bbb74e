//! Builds functions, merging equal subexpressions.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::{Builtin, Closure, Function, Inst, Op, Operands, Param, Type, Typed, Update, Value};

/// Where an inlined closure is evaluated: what its [`Op::Index`] becomes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// At the item, and in the row, of the function being built.
    Here,
    /// At another index, in the same row.
    Index(Value),
    /// At another index, in another row.
    InRow(Value, Value),
}

/// A function under construction, over columns of type `C`.
pub(crate) struct Builder<C> {
    pub(super) function: Function,
    pub(super) columns: Vec<C>,
    pub(super) params: Vec<Param>,
    param_slots: FxHashMap<u64, usize>,
    /// What an equal instruction can merge with.
    pure: FxHashMap<Inst, Value>,
    loads: FxHashMap<Inst, Value>,
    /// What opened each instruction's innermost region.
    pub(super) regions: Vec<Option<Value>>,
    open: Vec<Value>,
    /// How many of the instructions were inlined, and the longest step among those.
    pub(super) inlined: (usize, usize),
}

impl<C: Typed> Builder<C> {
    pub fn new() -> Self {
        Self {
            function: Function::default(),
            columns: Vec::new(),
            params: Vec::new(),
            param_slots: FxHashMap::default(),
            pure: FxHashMap::default(),
            loads: FxHashMap::default(),
            regions: Vec::new(),
            open: Vec::new(),
            inlined: (0, 0),
        }
    }

    /// The closure that returns what `body` does.
    pub fn build(body: impl FnOnce(&mut Self) -> Vec<Value>) -> Closure<C> {
        let mut builder = Self::new();
        let results = body(&mut builder);
        builder.finish(results)
    }

    /// A closure that is run for its stores.
    pub fn effect(body: impl FnOnce(&mut Self)) -> Closure<C> {
        Self::build(|b| {
            body(b);
            Vec::new()
        })
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn is_index(&self, value: Value) -> bool {
        self.function.inst(value).op == Op::Index
    }

    /// Whether `value`'s region is still open.
    pub fn is_visible(&self, value: Value) -> bool {
        self.regions[value.index()].is_none_or(|region| self.open.contains(&region))
    }

    /// Adds any instruction, or finds an equal one.
    pub fn push(&mut self, op: Op, ty: Option<Type>, operands: &[Value]) -> Value {
        let inst = Inst { op, ty, operands: Operands::from_slice(operands) };
        let value = Value(self.function.insts.len() as u32);
        match op {
            // A loop may store later in its body, before it loads again.
            Op::Store(_) | Op::Atomic(..) | Op::Loop => self.loads.clear(),
            Op::Var | Op::Array(_) | Op::Get | Op::Set | Op::If | Op::Break | Op::End => {}
            _ => match self.known(op).get(&inst).copied() {
                Some(equal) if self.is_visible(equal) => return equal,
                _ => _ = self.known(op).insert(inst.clone(), value),
            },
        }
        self.regions.push(self.open.last().copied());
        self.function.insts.push(inst);
        match op {
            Op::If | Op::Loop => self.open.push(value),
            Op::End => _ = self.open.pop(),
            _ => {}
        }
        value
    }

    fn known(&mut self, op: Op) -> &mut FxHashMap<Inst, Value> {
        if matches!(op, Op::Load(_) | Op::Rank(_) | Op::Search(_)) {
            &mut self.loads
        } else {
            &mut self.pure
        }
    }

    pub fn index(&mut self) -> Value {
        self.push(Op::Index, Some(Type::U32), &[])
    }

    pub fn row(&mut self) -> Value {
        self.push(Op::Row, Some(Type::U32), &[])
    }

    /// Declares the function's next argument.
    pub fn arg(&mut self, ty: Type) -> Value {
        self.function.args.push(ty);
        self.push(Op::Arg(self.function.args.len() - 1), Some(ty), &[])
    }

    pub fn args(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.arg(ty)).collect()
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.push(Op::Const(bits), Some(ty), &[])
    }

    pub fn param(&mut self, ty: Type, bits: u64) -> Value {
        self.new_param(ty, bits, None)
    }

    /// A parameter that each replay of a plan reads from `source` again.
    pub fn varying_param(&mut self, ty: Type, source: &Arc<AtomicU64>) -> Value {
        self.new_param(ty, source.load(Ordering::Relaxed), Some(source.clone()))
    }

    fn new_param(&mut self, ty: Type, bits: u64, source: Option<Arc<AtomicU64>>) -> Value {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let slot = self.param_slot(ty, &Param { id, bits, source });
        self.push(Op::Param(slot), Some(ty), &[])
    }

    /// A `u32` parameter.
    pub fn number(&mut self, number: u32) -> Value {
        self.param(Type::U32, number.into())
    }

    pub(super) fn param_slot(&mut self, ty: Type, param: &Param) -> usize {
        *self.param_slots.entry(param.id).or_insert_with(|| {
            self.function.params.push(ty);
            self.params.push(param.clone());
            self.params.len() - 1
        })
    }

    /// On a type that is narrower than its lane, a builtin has the lane's answer, wrapped or
    /// rounded. A shift then uses only as much of its count as the narrow type needs.
    pub fn apply(&mut self, builtin: Builtin, operands: &[Value]) -> Value {
        if let Some(simpler) = self.simplified(builtin, operands) {
            return simpler;
        }
        let ty = self.type_of(operands[0]);
        let result = builtin.signature().result(ty);
        if ty == ty.lane() || builtin.stays_in_range() {
            return self.push(Op::Apply(builtin), Some(result), operands);
        }
        let mut wide: Operands = operands.iter().map(|&v| self.cast(v, ty.lane())).collect();
        if matches!(builtin, Builtin::Shl | Builtin::Shr) {
            wide[1] = self.apply_const(Builtin::And, wide[1], u64::from(ty.bits()) - 1);
        }
        let wide = self.apply(builtin, &wide);
        self.cast(wide, result)
    }

    /// Cheaper arithmetic on an index and a constant. An index that stays itself can be a stream.
    fn simplified(&mut self, builtin: Builtin, operands: &[Value]) -> Option<Value> {
        let &[a, b] = operands else { return None };
        let &Inst { op: Op::Const(bits), ty: Some(Type::U32), .. } = self.function.inst(b) else {
            return None;
        };
        let shift = bits.is_power_of_two().then(|| bits.ilog2().into());
        match (builtin, bits, shift) {
            (Builtin::Add, 0, _) | (Builtin::Mul | Builtin::Div, 1, _) => Some(a),
            (Builtin::Rem, 1, _) => Some(self.word(0)),
            (Builtin::Div, _, Some(shift)) => Some(self.apply_const(Builtin::Shr, a, shift)),
            (Builtin::Rem, _, Some(_)) => Some(self.apply_const(Builtin::And, a, bits - 1)),
            (Builtin::Rem, 3.., _) => {
                let quotient = self.div(a, b);
                let whole = self.mul(quotient, b);
                Some(self.sub(a, whole))
            }
            _ => None,
        }
    }

    /// Applies a builtin to `a` and a constant of its type.
    pub fn apply_const(&mut self, builtin: Builtin, a: Value, bits: u64) -> Value {
        let b = self.constant(self.type_of(a), bits);
        self.apply(builtin, &[a, b])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select, Some(self.type_of(if_true)), &[condition, if_true, if_false])
    }

    /// Rust's `a as to`.
    pub fn cast(&mut self, a: Value, to: Type) -> Value {
        let from = self.type_of(a);
        if from == to {
            return a;
        }
        let wide = self.convert(Op::Cast, a, from.lane());
        let mut wide = self.convert(Op::Cast, wide, to.lane());
        if from.is_float() && !to.is_float() && to.is_packed() {
            let most = (1 << (to.bits() - u32::from(to.is_signed_integer()))) - 1u32;
            wide = self.apply_const(Builtin::Min, wide, most.into());
            if to.is_signed_integer() {
                wide = self.apply_const(Builtin::Max, wide, (!most).into());
            }
        }
        self.convert(Op::Cast, wide, to)
    }

    /// `a`'s bits as another number of the same size.
    pub fn bitcast(&mut self, a: Value, to: Type) -> Value {
        match (self.type_of(a), to) {
            (from, to) if from == to => a,
            (Type::F16, _) => {
                let bits = self.convert(Op::Bitcast, a, Type::U16);
                self.cast(bits, to)
            }
            (_, Type::F16) => {
                let bits = self.cast(a, Type::U16);
                self.convert(Op::Bitcast, bits, to)
            }
            _ if to.is_packed() => self.cast(a, to),
            _ => self.convert(Op::Bitcast, a, to),
        }
    }

    fn convert(&mut self, op: Op, a: Value, to: Type) -> Value {
        if self.type_of(a) == to { a } else { self.push(op, Some(to), &[a]) }
    }

    pub(super) fn column_slot(&mut self, column: &C) -> usize {
        slot(&mut self.columns, column)
    }

    pub fn load(&mut self, column: &C, index: Value) -> Value {
        let slot = self.column_slot(column);
        self.push(Op::Load(slot), Some(column.ty()), &[index])
    }

    /// An [`Op::Rank`] or an [`Op::Search`].
    pub fn survey(&mut self, op: fn(usize) -> Op, column: &C, operands: &[Value]) -> Value {
        let slot = self.column_slot(column);
        self.push(op(slot), Some(Type::U32), operands)
    }

    pub fn store(&mut self, column: &C, index: Value, value: Value) {
        let slot = self.column_slot(column);
        self.push(Op::Store(slot), None, &[index, value]);
    }

    /// Returns what was there. `operands` are those of [`Op::Atomic`].
    pub fn atomic(&mut self, column: &C, update: Update, operands: &[Value]) -> Value {
        let slot = self.column_slot(column);
        self.push(Op::Atomic(slot, update), Some(column.ty()), operands)
    }

    pub fn load_all(&mut self, columns: &[C], index: Value) -> Vec<Value> {
        columns.iter().map(|column| self.load(column, index)).collect()
    }

    pub fn store_all(&mut self, columns: &[C], index: Value, values: &[Value]) {
        for (column, &value) in columns.iter().zip(values) {
            self.store(column, index, value);
        }
    }

    /// See [`Function::may_race`].
    pub fn allow_races(&mut self) {
        self.function.may_race = true;
    }

    pub fn is_in_loop(&self) -> bool {
        self.open.iter().any(|&region| self.function.inst(region).op == Op::Loop)
    }

    /// Adds one of `closure`'s instructions with new operands, capturing what it refers to.
    pub fn copy(&mut self, closure: &Closure<C>, inst: &Inst, operands: &[Value]) -> Value {
        self.function.may_race |= closure.function.may_race;
        let mut op = inst.op;
        match &mut op {
            Op::Param(k) => *k = self.param_slot(closure.function.params[*k], &closure.params[*k]),
            Op::Call(k) => *k = self.callee_slot(closure, &closure.function.callees[*k]),
            op => op
                .column_mut()
                .into_iter()
                .for_each(|k| *k = self.column_slot(&closure.columns[*k])),
        }
        self.push(op, inst.ty, operands)
    }

    /// Adds all of `closure`'s instructions, and returns its results.
    pub fn inline(&mut self, closure: &Closure<C>, place: Place, args: &[Value]) -> Vec<Value> {
        let before = self.function.insts.len();
        let mut values: Vec<Value> = Vec::with_capacity(closure.function.insts.len());
        for inst in &closure.function.insts {
            values.push(match (inst.op, place) {
                (Op::Index, Place::Index(index) | Place::InRow(index, _)) => index,
                (Op::Row, Place::InRow(_, row)) => row,
                (Op::Arg(k), _) => args[k],
                _ => self.copy(closure, inst, &rename(&inst.operands, &values)),
            });
        }
        let (count, longest) = self.inlined;
        self.inlined =
            (count + self.function.insts.len() - before, longest.max(closure.longest_step));
        rename(&closure.function.results, &values).into_vec()
    }
}

pub(super) fn rename(values: &[Value], names: &[Value]) -> Operands {
    values.iter().map(|v| names[v.index()]).collect()
}

/// Where `item` is in `list`, to which it is added if it is new.
pub(super) fn slot<T: Clone + PartialEq>(list: &mut Vec<T>, item: &T) -> usize {
    list.iter().position(|known| known == item).unwrap_or_else(|| {
        list.push(item.clone());
        list.len() - 1
    })
}
