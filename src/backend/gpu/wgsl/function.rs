//! An IR function as WGSL, in the forms that its role asks for.
//!
//! The form for a quad takes its first index `i` and the count `n`, which is above zero. It makes
//! each stream one access. For an item past the count it repeats an earlier one, without that
//! item's effects, and returns the identity, if there is one, in its place.

use super::{element, list, scalar, word};
use crate::backend::gpu::skeleton::{Returns, Role};
use crate::ir::{Function, Inst, Op, Type, Value};

pub(super) struct Writer<'a> {
    pub role: &'a Role,
    pub function: &'a Function,
    pub element: &'a [Type],
    pub has_identity: bool,
    /// Where its parameters start among the kernel's, and its columns.
    pub first_word: usize,
    pub first_column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Single,
    Quad,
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
            Returns::Word => (" -> u32", format!(" {}", self.function.results[0])),
        };
        emit!(out, "fn {}({params}){returns} {{", self.role.name);
        self.body(out, Form::Single);
        emit!(out, "    return{result};\n}}\n");
    }

    fn define_quad(&self, out: &mut String) {
        let has_result = self.role.returns == Returns::Element;
        let elements: String =
            self.role.elements.iter().map(|name| format!(", {name}: Quad")).collect();
        let returns = if has_result { " -> Quad" } else { "" };
        emit!(out, "fn {}4(i: u32, n: u32{elements}){returns} {{", self.role.name);
        emit!(out, "    let first = clamp_quad(i, n);");
        if self.function.uses(Op::Row) {
            emit!(out, "    let rows = rows4(i, n);");
        }
        let streams = || {
            self.function
                .insts
                .iter()
                .zip(self.function.streams())
                .enumerate()
                .filter(|(_, (_, is))| *is)
        };
        for (k, (inst, _)) in streams() {
            match inst.op {
                Op::Load(c) => {
                    emit!(out, "    let stream{k} = load4_{}(first, n);", self.first_column + c)
                }
                _ => emit!(
                    out,
                    "    var stream{k}: vec4<{}>;",
                    self.function.type_of(inst.operands[1]).lane()
                ),
            }
        }
        if has_result {
            emit!(out, "    var result: Quad;");
        }
        emit!(out, "    for (var k = 0u; k < 4u; k++) {{ // unrolled");
        emit!(out, "        let live = i + k < n;");
        self.body(out, Form::Quad);
        if has_result {
            let element = self.result();
            let result = if self.has_identity {
                format!("choose(live, {element}, identity())")
            } else {
                element
            };
            emit!(out, "        result[k] = {result};");
        }
        emit!(out, "    }}");
        for (k, (inst, _)) in streams() {
            if let Op::Store(c) = inst.op {
                emit!(out, "    store4_{}(i, n, stream{k});", self.first_column + c);
            }
        }
        emit!(out, "{}}}\n", if has_result { "    return result;\n" } else { "" });
    }

    fn result(&self) -> String {
        element::join(self.element, &self.function.results)
    }

    fn body(&self, out: &mut String, form: Form) {
        let mut depth = if form == Form::Quad { 2 } else { 1 };
        for (k, (inst, is_stream)) in
            self.function.insts.iter().zip(self.function.streams()).enumerate()
        {
            depth -= usize::from(inst.op == Op::End);
            let stream = (is_stream && form == Form::Quad).then(|| format!("stream{k}"));
            let statement = match (inst.op, inst.ty) {
                (Op::Var, Some(ty)) => format!("var v{k}: {};", ty.lane()),
                // In a variable, a literal cannot make a constant expression that fails to compile.
                (Op::Const(bits), Some(ty)) => format!("var v{k} = {};", scalar::literal(ty, bits)),
                (_, Some(ty)) => format!("let v{k} = {};", self.expression(inst, ty, form, stream)),
                (_, None) => self.effect(inst, form, stream),
            };
            emit!(out, "{}{statement}", "    ".repeat(depth));
            depth += usize::from(inst.op == Op::If);
        }
    }

    fn expression(&self, inst: &Inst, ty: Type, form: Form, stream: Option<String>) -> String {
        let operand_type = || self.function.type_of(inst.operands[0]);
        let lane = if form == Form::Quad { "[k]" } else { "" };
        match (inst.op, &inst.operands[..], stream) {
            (Op::Index, ..) if form == Form::Quad => "select(first, i + k, live)".into(),
            (Op::Index, ..) => "i".into(),
            (Op::Row, ..) if form == Form::Quad => "select(rows[0], rows[k], live)".into(),
            (Op::Row, ..) => "row".into(),
            (Op::Arg(k), ..) => {
                let name = self.role.elements[k / self.element.len()];
                element::component(self.element, &format!("{name}{lane}"), k % self.element.len())
            }
            (Op::Param(k), ..) => {
                let before: usize = self.function.params[..k].iter().map(|ty| ty.words()).sum();
                scalar::from_words(ty, |w| word(self.first_word + before + w))
            }
            (Op::Apply(builtin), [a, .., b] | [a @ b], _) => builtin
                .wgsl(operand_type())
                .expect("the function is valid")
                .replace("{a}", &a.to_string())
                .replace("{b}", &b.to_string())
                .replace("{T}", operand_type().lane().name())
                .replace("{BITS}", &operand_type().lane().bits().to_string()),
            (Op::Select, [condition, a, b], _) => format!("select({b}, {a}, {condition})"),
            (Op::Cast, [a], _) => scalar::cast(operand_type(), ty, &a.to_string()),
            (Op::Bitcast, [a], _) => scalar::bitcast(operand_type(), ty, &a.to_string()),
            (Op::Load(_), _, Some(stream)) => format!("select({stream}[0], {stream}[k], live)"),
            (Op::Load(c), [index], None) => format!("load_{}({index})", self.first_column + c),
            (Op::Get, [var], _) => var.to_string(),
            _ => unreachable!("the function is valid"),
        }
    }

    fn effect(&self, inst: &Inst, form: Form, stream: Option<String>) -> String {
        let live = if form == Form::Quad { "live" } else { "true" };
        match (inst.op, &inst.operands[..], stream) {
            (Op::Store(_), [_, value], Some(stream)) => format!("{stream}[k] = {value};"),
            (Op::Store(c), [index, value], None) => {
                let store = format!("store_{}({index}, {value});", self.first_column + c);
                if form == Form::Quad { format!("if live {{ {store} }}") } else { store }
            }
            (Op::Check, [holds, fault @ ..], _) => {
                format!(
                    "if {live} & !{holds} {{ raise({}); }}",
                    list(fault.iter().map(Value::to_string))
                )
            }
            (Op::Set, [var, value], _) => format!("{var} = {value};"),
            (Op::If, [condition], _) => format!("if {condition} {{"),
            (Op::End, ..) => "}".into(),
            _ => unreachable!("the function is valid"),
        }
    }
}
