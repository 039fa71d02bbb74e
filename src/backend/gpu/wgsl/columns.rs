//! Bindings, and the accessors through which everything else touches a column.
//!
//! Column `c` has `load_c(i)` and `store_c(i, value)`. A stream also has `load4_c(i, n)` or
//! `store4_c(i, n, values)` for the quad at `i`, which is below the count `n` but may straddle it.

use super::scalar::{self, four, one};
use super::{atomic, list, word};
use crate::backend::gpu::layout::{ColumnSpec, Spec};
use crate::ir::{Builtin, Op, Spread, Type, Update};

pub(super) struct Columns<'a> {
    spec: &'a Spec,
    first_word: usize,
    uses: Vec<Uses>,
}

#[derive(Clone, Default)]
struct Uses {
    /// Whether some function on quads loads or stores it as a stream.
    streamed: bool,
    /// Whether it is stored to in any other way.
    scattered: bool,
    ranked: bool,
    searched: bool,
    updates: Vec<Update>,
}

/// What a binding is an array of.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Scalars,
    /// A store to one component may rewrite the whole vector, so each must belong to one thread.
    Vectors,
    /// For atomic operations, and for packed values whose words several threads store to.
    Atomics,
    /// For sums of `f32`s alone, where the device can add those atomically.
    FloatAtomics,
}

impl<'a> Columns<'a> {
    pub fn new(spec: &'a Spec, first_word: usize) -> Self {
        let mut uses = Vec::with_capacity(spec.columns.len());
        for (role, function) in &spec.functions {
            let first = uses.len();
            uses.resize(first + function.columns.len(), Uses::default());
            for (inst, spread) in function.insts.iter().zip(function.spreads(4)) {
                match inst.op {
                    Op::Load(k) | Op::Store(k) if spread == Spread::Bulk && role.quad => {
                        uses[first + k].streamed = true
                    }
                    Op::Rank(k) => uses[first + k].ranked = true,
                    Op::Search(k) => uses[first + k].searched = true,
                    Op::Store(k) => uses[first + k].scattered = true,
                    Op::Atomic(k, update) if !uses[first + k].updates.contains(&update) => {
                        uses[first + k].updates.push(update)
                    }
                    _ => {}
                }
            }
        }
        let others = spec.columns[uses.len()..].iter();
        uses.extend(others.map(|column| Uses { scattered: column.written, ..Uses::default() }));
        Self { spec, first_word, uses }
    }

    pub fn offset(&self, c: usize) -> String {
        word(self.first_word + 2 * self.spec.columns[c].original)
    }

    fn in_binding(&self, binding: usize) -> impl Iterator<Item = (&ColumnSpec, &Uses)> {
        self.spec
            .columns
            .iter()
            .zip(&self.uses)
            .filter(move |(column, _)| column.binding == Some(binding))
    }

    /// The unsigned type that a binding is an array of.
    fn unit(&self, binding: usize) -> Type {
        if self.in_binding(binding).all(|(column, _)| column.ty.is_wide()) {
            Type::U64
        } else {
            Type::U32
        }
    }

    fn kind(&self, binding: usize) -> Kind {
        let columns = || self.in_binding(binding);
        let is_whole = |column: &ColumnSpec| {
            column.is_aligned && column.ty.size() == self.unit(binding).size()
        };
        let owns_quads = |column: &ColumnSpec, uses: &Uses| column.is_aligned && !uses.scattered;
        let shares_words = |(column, uses): (&ColumnSpec, &Uses)| {
            !uses.updates.is_empty()
                || (column.written && column.ty.is_packed() && !owns_quads(column, uses))
        };
        let is_float_sum = |(column, uses): (&ColumnSpec, &Uses)| {
            column.ty == Type::F32 && uses.updates.iter().all(|&u| u == Update::Apply(Builtin::Add))
        };
        if columns().any(shares_words) {
            let adds_floats = self.spec.has_float_atomics && columns().all(is_float_sum);
            if adds_floats { Kind::FloatAtomics } else { Kind::Atomics }
        } else if columns().any(|(column, uses)| uses.streamed && is_whole(column))
            && columns().all(|(column, uses)| {
                !column.written || (is_whole(column) && owns_quads(column, uses))
            })
        {
            Kind::Vectors
        } else {
            Kind::Scalars
        }
    }

    /// The unit at an index of a binding.
    fn place(&self, binding: usize, at: &str) -> String {
        match self.kind(binding) {
            Kind::Vectors => format!("data{binding}[({at}) >> 2u][({at}) & 3u]"),
            _ => format!("data{binding}[{at}]"),
        }
    }

    fn read(&self, binding: usize, at: &str) -> String {
        let place = self.place(binding, at);
        match self.kind(binding) {
            Kind::Atomics => format!("atomicLoad(&{place})"),
            Kind::FloatAtomics => format!("bitcast<u32>(atomicLoad(&{place}))"),
            _ => place,
        }
    }

    fn write(&self, binding: usize, at: &str, bits: &str) -> String {
        let place = self.place(binding, at);
        match self.kind(binding) {
            Kind::Atomics => format!("atomicStore(&{place}, {bits});"),
            Kind::FloatAtomics => format!("atomicStore(&{place}, bitcast<f32>({bits}));"),
            _ => format!("{place} = {bits};"),
        }
    }

    pub fn define(&self, out: &mut String) {
        let bindings = self.spec.binding_count();
        for binding in 0..bindings {
            let access = if self.spec.writes(Some(binding)) { "read_write" } else { "read" };
            let unit = match self.kind(binding) {
                Kind::Scalars => one(self.unit(binding)),
                Kind::Vectors => four(self.unit(binding)),
                Kind::Atomics => "atomic<u32>".into(),
                Kind::FloatAtomics => "atomic<f32>".into(),
            };
            emit!(
                out,
                "@group(0) @binding({}) var<storage, {access}> data{binding}: array<{unit}>;",
                binding + 1
            );
        }
        if self.spec.has_board {
            emit!(
                out,
                "@group(0) @binding({}) var<storage, read_write> board: array<atomic<u32>>;",
                bindings + 1
            );
        }
        out.push('\n');

        for (c, column) in self.spec.columns.iter().enumerate() {
            match column.binding {
                Some(binding) => self.define_single(out, c, binding),
                None if column.written => {
                    emit!(
                        out,
                        "fn store_{c}(i: u32, value: u32) {{ atomicStore(&status[{}], value); }}",
                        self.offset(c)
                    );
                }
                // `begin` reads each count once.
                None => emit!(
                    out,
                    "var<private> count{c}: u32;\nfn load_{c}(i: u32) -> u32 {{ return count{c}; }}"
                ),
            }
            if self.uses[c].streamed {
                self.define_quad(out, c);
            }
            let needed = [self.uses[c].ranked, self.uses[c].searched];
            for (source, _) in shaders!("rank", "search").iter().zip(needed).filter(|(_, is)| *is) {
                emit!(out, "{}", source.replace("COLUMN", &c.to_string()));
            }
        }
        let first_table =
            self.spec.columns.len() - usize::from(self.spec.is_counted) - self.spec.tables.len();
        for (c, name) in (first_table..).zip(&self.spec.tables) {
            if self.spec.columns[c].written {
                emit!(out, "fn set_{name}(i: u32, value: u32) {{ store_{c}(i, value); }}");
            } else {
                emit!(out, "fn {name}(i: u32) -> u32 {{ return load_{c}(i); }}");
            }
        }
        out.push('\n');
    }

    fn define_single(&self, out: &mut String, c: usize, binding: usize) {
        let ColumnSpec { ty, written, is_contiguous, original, .. } = self.spec.columns[c];
        let stride = if is_contiguous {
            String::new()
        } else {
            format!(" * {}", word(self.first_word + 2 * original + 1))
        };
        let at = format!("let at = {} + i{stride};", self.offset(c));
        let (value, store) = if ty.is_packed() {
            let per_word = 4 / ty.size();
            let word = format!("at / {per_word}u");
            let shift = format!("(at % {per_word}u * {}u)", 8 * ty.size());
            let bits = format!("({} << {shift})", scalar::pack(ty, "value"));
            let others = format!("~({:#x}u << {shift})", scalar::mask(ty));
            let place = self.place(binding, &word);
            // In this order, threads that store the same value never show any other.
            let store = match self.kind(binding) {
                Kind::Atomics => {
                    format!("atomicOr(&{place}, {bits}); atomicAnd(&{place}, {bits} | {others});")
                }
                _ => format!("{place} = ({place} & {others}) | {bits};"),
            };
            (scalar::unpack(ty, &format!("{} >> {shift}", self.read(binding, &word))), store)
        } else if ty.size() == self.unit(binding).size() {
            let store = self.write(binding, "at", &scalar::to_bits(ty, "value", one));
            (scalar::from_bits(ty, &self.read(binding, "at"), one), store)
        } else {
            let half = |k: usize| format!("2u * at + {k}u");
            let words = scalar::to_words(ty, "value").into_iter().enumerate();
            let store = words.map(|(k, word)| self.write(binding, &half(k), &word)).collect();
            (scalar::from_words(ty, |k| self.read(binding, &half(k))), store)
        };
        emit!(out, "fn load_{c}(i: u32) -> {} {{ {at} return {value}; }}", one(ty));
        if written {
            emit!(out, "fn store_{c}(i: u32, value: {}) {{ {at} {store} }}", one(ty));
        }
        let (place, is_float) =
            (self.place(binding, "at"), self.kind(binding) == Kind::FloatAtomics);
        for &update in &self.uses[c].updates {
            atomic::define(
                out,
                &atomic::Access { column: c, ty, at: &at, place: &place, is_float },
                update,
            );
        }
    }

    /// An expression for the quad at `i` and statements that store `values` there, if those can
    /// move whole words or vectors.
    fn whole_quad(&self, c: usize) -> Option<(String, String)> {
        let ColumnSpec { ty, binding, is_aligned, .. } = self.spec.columns[c];
        let binding = binding.filter(|_| is_aligned)?;
        let quad = format!("(({} + i) >> 2u)", self.offset(c));
        if ty.is_packed() {
            let (size, per_word) = (ty.size(), 4 / ty.size());
            let word = |w: usize| format!("{size}u * {quad} + {w}u");
            let shift = |k: usize| 8 * size * (k % per_word);
            let value = |k| {
                let word = self.read(binding, &word(k / per_word));
                scalar::unpack(ty, &format!("{word} >> {}u", shift(k)))
            };
            let bits =
                |k| format!("({} << {}u)", scalar::pack(ty, &format!("values[{k}]")), shift(k));
            let store = |w| {
                let bits: Vec<_> = (w * per_word..(w + 1) * per_word).map(bits).collect();
                self.write(binding, &word(w), &bits.join(" | "))
            };
            return Some((
                format!("vec4({})", list((0..4).map(value))),
                (0..size).map(store).collect(),
            ));
        }
        let vector = format!("data{binding}[{quad}]");
        let store = format!("{vector} = {};", scalar::to_bits(ty, "values", four));
        let is_whole =
            self.kind(binding) == Kind::Vectors && ty.size() == self.unit(binding).size();
        is_whole.then(|| (scalar::from_bits(ty, &vector, four), store))
    }

    fn define_quad(&self, out: &mut String, c: usize) {
        let ColumnSpec { ty, written, .. } = self.spec.columns[c];
        let (values, store) = self.whole_quad(c).unzip();
        let singly = (0..4).map(|k| format!("load_{c}(min(i + {k}u, n - 1u))"));
        let values = values.unwrap_or_else(|| format!("vec4({})", list(singly)));
        emit!(out, "fn load4_{c}(i: u32, n: u32) -> {} {{ return {values}; }}", four(ty));
        if !written {
            return;
        }
        emit!(out, "fn store4_{c}(i: u32, n: u32, values: {}) {{", four(ty));
        if let Some(store) = store {
            emit!(out, "    if i + 4u <= n {{ {store} return; }}");
        }
        emit!(
            out,
            "    for (var k = 0u; k < 4u && i + k < n; k++) {{ store_{c}(i + k, values[k]); }}\n}}"
        );
    }
}
