//! Bindings, and the accessors through which everything else touches a column.
//!
//! Column `c` has `load_c(i)` and `store_c(i, value)`. A stream also has `load4_c(i, n)` or
//! `store4_c(i, n, values)` for the quad at `i`, which is below the count `n` but may straddle it.

use super::scalar::{self, four, one};
use super::{list, word};
use crate::backend::gpu::layout::{ColumnSpec, Spec};
use crate::ir::{Op, Type};

pub(super) struct Columns<'a> {
    spec: &'a Spec,
    first_word: usize,
    uses: Vec<Uses>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// Whether some function on quads loads or stores it as a stream.
    streamed: bool,
    /// Whether it is stored to in any other way.
    scattered: bool,
}

impl<'a> Columns<'a> {
    pub fn new(spec: &'a Spec, first_word: usize) -> Self {
        let mut uses = Vec::with_capacity(spec.columns.len());
        for (role, function) in &spec.functions {
            let first = uses.len();
            uses.resize(first + function.columns.len(), Uses::default());
            for (inst, is_stream) in function.insts.iter().zip(function.streams()) {
                match inst.op {
                    Op::Load(k) | Op::Store(k) if is_stream && role.quad => {
                        uses[first + k].streamed = true
                    }
                    Op::Store(k) => uses[first + k].scattered = true,
                    _ => {}
                }
            }
        }
        let others = spec.columns[uses.len()..].iter();
        uses.extend(others.map(|column| Uses { streamed: false, scattered: column.written }));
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

    /// Whether a binding is an array of `vec4`s. A store to one component may rewrite the whole
    /// vector, so then each vector must belong to one thread.
    fn is_vector(&self, binding: usize) -> bool {
        let is_whole =
            |column: &ColumnSpec| column.is_aligned && column.ty.unsigned() == self.unit(binding);
        self.in_binding(binding).any(|(column, uses)| uses.streamed && is_whole(column))
            && self
                .in_binding(binding)
                .all(|(column, uses)| !column.written || (is_whole(column) && !uses.scattered))
    }

    pub fn define(&self, out: &mut String) {
        let bindings = self.spec.binding_count();
        for binding in 0..bindings {
            let access = if self.spec.writes(Some(binding)) { "read_write" } else { "read" };
            let unit = if self.is_vector(binding) { four } else { one }(self.unit(binding));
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
        let unit = |at: &str| {
            if self.is_vector(binding) {
                format!("data{binding}[{at} >> 2u][{at} & 3u]")
            } else {
                format!("data{binding}[{at}]")
            }
        };
        let half = |k: usize| unit(&format!("(2u * at + {k}u)"));
        let (value, stores) = if ty.unsigned() == self.unit(binding) {
            (
                scalar::from_bits(ty, &unit("at"), one),
                format!("{} = {};", unit("at"), scalar::to_bits(ty, "value", one)),
            )
        } else {
            let words = scalar::to_words(ty, "value");
            (
                scalar::from_words(ty, half),
                format!("{} = {}; {} = {};", half(0), words[0], half(1), words[1]),
            )
        };
        if written {
            emit!(out, "fn store_{c}(i: u32, value: {ty}) {{ {at} {stores} }}");
        } else {
            emit!(out, "fn load_{c}(i: u32) -> {ty} {{ {at} return {value}; }}");
        }
    }

    fn define_quad(&self, out: &mut String, c: usize) {
        let ColumnSpec { ty, written, binding, is_aligned, .. } = self.spec.columns[c];
        let whole = binding.filter(|&binding| {
            is_aligned && self.is_vector(binding) && ty.unsigned() == self.unit(binding)
        });
        let vector = whole.map(|binding| format!("data{binding}[({} + i) >> 2u]", self.offset(c)));
        if !written {
            let singly = || {
                format!(
                    "vec4({})",
                    list((0..4).map(|k| format!("load_{c}(min(i + {k}u, n - 1u))")))
                )
            };
            let values = vector.map_or_else(singly, |vector| scalar::from_bits(ty, &vector, four));
            return emit!(out, "fn load4_{c}(i: u32, n: u32) -> vec4<{ty}> {{ return {values}; }}");
        }
        emit!(out, "fn store4_{c}(i: u32, n: u32, values: vec4<{ty}>) {{");
        if let Some(vector) = vector {
            emit!(
                out,
                "    if i + 4u <= n {{ {vector} = {}; return; }}",
                scalar::to_bits(ty, "values", four)
            );
        }
        emit!(
            out,
            "    for (var k = 0u; k < 4u && i + k < n; k++) {{ store_{c}(i + k, values[k]); }}\n}}"
        );
    }
}
