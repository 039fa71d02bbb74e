//! Short names for what algorithms build most often.

use super::{Builder, Builtin, Op, Type, Typed, Value};

macro_rules! binary {
    ($($name:ident $builtin:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.apply(Builtin::$builtin, &[a, b])
        }
    )*};
}

impl<C: Typed> Builder<C> {
    binary!(add Add, sub Sub, mul Mul, div Div, rem Rem, min Min, and And, or Or, eq Eq, lt Lt);

    pub fn not(&mut self, a: Value) -> Value {
        self.apply(Builtin::Not, &[a])
    }

    /// A `u32` constant.
    pub fn word(&mut self, number: u32) -> Value {
        self.constant(Type::U32, number.into())
    }

    pub fn next(&mut self, index: Value) -> Value {
        self.apply_const(Builtin::Add, index, 1)
    }

    pub fn previous(&mut self, index: Value) -> Value {
        self.apply_const(Builtin::Sub, index, 1)
    }

    pub fn select_all(
        &mut self,
        condition: Value,
        if_true: &[Value],
        if_false: &[Value],
    ) -> Vec<Value> {
        if_true.iter().zip(if_false).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    /// Runs `body` only where `condition` holds.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        self.push(Op::If, None, &[condition]);
        body(self);
        self.push(Op::End, None, &[]);
    }

    /// The values of these `types` that `body` gives where any `condition` holds, and zeros elsewhere.
    pub fn guarded(
        &mut self,
        condition: Option<Value>,
        types: &[Type],
        body: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let Some(condition) = condition else { return body(self) };
        let vars: Vec<Value> = types.iter().map(|&ty| self.push(Op::Var, Some(ty), &[])).collect();
        self.when(condition, |b| {
            vars.iter().zip(body(b)).for_each(|(&var, value)| b.set(var, value))
        });
        vars.into_iter().map(|var| self.get(var)).collect()
    }

    /// `index` where any `condition` holds, and zero elsewhere.
    pub fn index_or_zero(&mut self, condition: Option<Value>, index: Value) -> Value {
        let zero = self.word(0);
        condition.map_or(index, |holds| self.select(holds, index, zero))
    }

    /// Repeats `body` until it [breaks](Self::break_if), which it must, or `item` has faulted.
    pub fn repeat(&mut self, item: Value, body: impl FnOnce(&mut Self)) {
        self.push(Op::Loop, None, &[item]);
        body(self);
        self.push(Op::End, None, &[]);
    }

    pub fn break_if(&mut self, condition: Value) {
        self.push(Op::Break, None, &[condition]);
    }

    /// A mutable local that starts as `value`.
    pub fn var(&mut self, value: Value) -> Value {
        let var = self.push(Op::Var, Some(self.type_of(value)), &[]);
        self.set(var, value);
        var
    }

    pub fn get(&mut self, var: Value) -> Value {
        self.push(Op::Get, Some(self.type_of(var)), &[var])
    }

    pub fn set(&mut self, var: Value, value: Value) {
        self.push(Op::Set, None, &[var, value]);
    }
}
