//! An IR function as WGSL, in the forms that its role asks for.
//!
//! The form for a quad takes its first index `i` and the count `n`, which is above zero. It makes
//! each stream, and any other [bulk](Spread::Bulk) access, one access. For an item past the count it repeats an earlier one, without that
//! item's effects, and returns the identity, if there is one, in its place. A long function is not
//! written out four times, and skips such items instead.

use super::body::{Body, Form};
use super::scalar::four;
use super::{element, list};
use crate::backend::gpu::fit::is_heavy;
use crate::backend::gpu::skeleton::{Returns, Role};
use crate::ir::{Inst, Op, Spread, Type};

pub(super) struct Writer<'a> {
    pub role: &'a Role,
    pub body: Body<'a>,
    pub element: &'a [Type],
    pub has_identity: bool,
}

impl Writer<'_> {
    pub fn define(&self, out: &mut String) {
        if let Some(places) = self.role.single {
            self.define_single(out, places);
        }
        if self.role.quad {
            self.define_quad(out);
        }
    }

    fn define_single(&self, out: &mut String, places: &[&str]) {
        let places = places.iter().map(|name| format!("{name}: u32"));
        let params =
            list(places.chain(self.role.elements.iter().map(|name| format!("{name}: Element"))));
        let (returns, result) = match self.role.returns {
            Returns::Nothing => ("", String::new()),
            Returns::Element => (" -> Element", format!(" {}", self.result())),
            Returns::Word => (" -> u32", format!(" {}", self.body.function.results[0])),
        };
        emit!(out, "fn {}({params}){returns} {{", self.role.name);
        self.body.statements(out, Form::Single, &|k| self.arg(k, ""));
        emit!(out, "    return{result};\n}}\n");
    }

    fn define_quad(&self, out: &mut String) {
        let Body { function, columns, .. } = &self.body;
        let has_result = self.role.returns == Returns::Element;
        let elements: String =
            self.role.elements.iter().map(|name| format!(", {name}: Quad")).collect();
        let returns = if has_result { " -> Quad" } else { "" };
        emit!(out, "fn {}4(i: u32, n: u32{elements}){returns} {{", self.role.name);
        emit!(out, "    let first = clamp_quad(i, n);");
        if function.uses(Op::Row) {
            emit!(out, "    let rows = rows4(i, n);");
        }
        self.body.statements(out, Form::First, &|k| self.arg(k, ""));
        let insts = function.insts.iter().enumerate().zip(function.spreads(4));
        let streams: Vec<_> =
            insts.filter_map(|(inst, spread)| (spread == Spread::Bulk).then_some(inst)).collect();
        // Where an access starts, and where the items from the quad at `from` would end there.
        let place = |inst: &Inst, from: &str| match inst.operands[0] {
            index if function.inst(index).op == Op::Index => format!("{from}, n"),
            index => format!("{index}, {index} + max(n, {from}) - {from}"),
        };
        for &(k, inst) in &streams {
            match inst.op {
                Op::Load(c) => emit!(
                    out,
                    "    let stream{k} = load4_{}({});",
                    columns[c],
                    place(inst, "first")
                ),
                _ => emit!(out, "    var stream{k}: {};", four(function.type_of(inst.operands[1]))),
            }
        }
        let none = if self.has_identity { "identity()" } else { "Element()" };
        if has_result {
            emit!(out, "    let none = {none};\n    var result = Quad(none, none, none, none);");
        }
        match is_heavy(function) {
            true => emit!(out, "    for (var k = 0u; k < min(max(n, i) - i, 4u); k++) {{"),
            false => emit!(out, "    for (var k = 0u; k < 4u; k++) {{ // unrolled"),
        }
        emit!(out, "        let live = i + k < n;");
        self.body.statements(out, Form::Quad, &|k| self.arg(k, "[k]"));
        match (has_result, self.has_identity) {
            (true, true) => {
                emit!(out, "        result[k] = choose(live, {}, none);", self.result())
            }
            (true, false) => emit!(out, "        result[k] = {};", self.result()),
            (false, _) => {}
        }
        emit!(out, "    }}");
        for &(k, inst) in &streams {
            if let Op::Store(c) = inst.op {
                emit!(out, "    store4_{}({}, stream{k});", columns[c], place(inst, "i"));
            }
        }
        emit!(out, "{}}}\n", if has_result { "    return result;\n" } else { "" });
    }

    /// An argument, which is a component of one of the elements, or of that `item` of their quads.
    fn arg(&self, k: usize, item: &str) -> String {
        let name = self.role.elements[k / self.element.len()];
        element::component(self.element, &format!("{name}{item}"), k % self.element.len())
    }

    fn result(&self) -> String {
        element::join(self.element, &self.body.function.results)
    }
}
