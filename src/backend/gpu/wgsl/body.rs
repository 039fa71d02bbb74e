//! The instructions of an IR function as WGSL statements, and the functions that those call.

use std::sync::Arc;

use super::scalar::{self, one};
use super::{atomic, list, word};
use crate::ir::{Builtin, Callee, Foreign, Function, Inst, Op, Spread, Type, Value};

/// A function, and where in its kernel it finds what it names by position.
pub(super) struct Body<'a> {
    pub name: String,
    pub function: &'a Function,
    /// The first word of each parameter.
    pub words: Vec<usize>,
    pub columns: Vec<usize>,
}

/// How the statements know their item.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// As `i`, in `row`.
    Single,
    /// As the `first` of a quad, for only what the others share or follow on from.
    First,
    /// As item `k` of the quad at `i`, which has effects only if it is `live`.
    Quad,
}

impl Body<'_> {
    /// Defines all that it calls, except the foreign functions that have been `defined`.
    pub fn define_callees(&self, out: &mut String, defined: &mut Vec<Arc<Foreign>>) {
        for (k, callee) in self.function.callees.iter().enumerate() {
            match callee {
                Callee::Foreign(foreign) if defined.contains(foreign) => {}
                Callee::Foreign(foreign) => {
                    emit!(out, "{}", foreign.wgsl);
                    defined.push(foreign.clone());
                }
                Callee::Traced { function, columns, params } => {
                    let body = Body {
                        name: self.callee_name(k),
                        function,
                        words: params.iter().map(|&param| self.words[param]).collect(),
                        columns: columns.iter().map(|&column| self.columns[column]).collect(),
                    };
                    body.define_callees(out, defined);
                    body.define_as_callee(out);
                }
            }
        }
    }

    fn callee_name(&self, k: usize) -> String {
        match &self.function.callees[k] {
            Callee::Traced { .. } => format!("{}_function{k}", self.name),
            Callee::Foreign(foreign) => foreign.name.clone(),
        }
    }

    fn define_as_callee(&self, out: &mut String) {
        let Self { name, function, .. } = self;
        emit!(out, "struct {name}_results {{ {} }}", fields("r", &function.result_types()));
        emit!(out, "fn {name}({}) -> {name}_results {{", fields("a", &function.args));
        self.statements(out, Form::Single, &|k| format!("a{k}th"));
        let results = list(function.results.iter().map(Value::to_string));
        emit!(out, "    return {name}_results({results});\n}}\n");
    }

    /// Writes the instructions, given an expression for each argument.
    pub fn statements(&self, out: &mut String, form: Form, arg: &dyn Fn(usize) -> String) {
        let mut depth = if form == Form::Quad { 2 } else { 1 };
        for (k, (inst, spread)) in
            self.function.insts.iter().zip(self.function.spreads(4)).enumerate()
        {
            let is_needed = match form {
                Form::Single => true,
                Form::First => spread.is_shared() || spread == Spread::Run,
                Form::Quad => !spread.is_shared(),
            };
            if !is_needed {
                continue;
            }
            depth -= usize::from(inst.op == Op::End);
            let stream =
                (spread == Spread::Bulk && form == Form::Quad).then(|| format!("stream{k}"));
            let statement = match (inst.op, inst.ty) {
                (Op::Var, Some(ty)) => format!("var v{k} = {}();", one(ty)),
                (Op::Array(len), Some(ty)) => format!("var v{k} = array<{}, {len}>();", one(ty)),
                // In a variable, a literal cannot make a constant expression that fails to compile.
                (Op::Const(bits), Some(ty)) => format!("var v{k} = {};", scalar::literal(ty, bits)),
                (Op::Arg(number), _) => format!("let v{k} = {};", arg(number)),
                (Op::Call(callee), _) => {
                    let args = list(inst.operands.iter().map(Value::to_string));
                    format!("let v{k} = {}({args});", self.callee_name(callee))
                }
                (Op::Atomic(c, update), Some(ty)) => {
                    let (name, operands) = (atomic::name(self.columns[c], update), &inst.operands);
                    let [index, value, expected] = [0, 1, operands.len() - 1].map(|k| operands[k]);
                    let update = format!("v{k} = {name}({index}, {value}, {expected});");
                    format!("var v{k} = {ty}(); {}", if_live(form, update))
                }
                (_, Some(ty)) => format!("let v{k} = {};", self.expression(inst, ty, form, stream)),
                (_, None) => self.effect(inst, form, stream),
            };
            emit!(out, "{}{statement}", "    ".repeat(depth));
            depth += usize::from(inst.op.nesting() > 0);
        }
    }

    fn expression(&self, inst: &Inst, ty: Type, form: Form, stream: Option<String>) -> String {
        let operand_type = || self.function.type_of(inst.operands[0]);
        match (inst.op, &inst.operands[..], stream) {
            (Op::Index, ..) if form == Form::Quad => "select(first, i + k, live)".into(),
            (Op::Index, ..) if form == Form::First => "first".into(),
            (Op::Index, ..) => "i".into(),
            (Op::Row, ..) if form == Form::Quad => "select(rows[0], rows[k], live)".into(),
            (Op::Row, ..) => "row".into(),
            (Op::Param(k), ..) => scalar::from_words(ty, |w| word(self.words[k] + w)),
            (Op::Apply(builtin), [a, .., b] | [a @ b], _) => {
                apply(builtin, operand_type(), &a.to_string(), &b.to_string())
            }
            (Op::Select, [condition, a, b], _) => format!("select({b}, {a}, {condition})"),
            (Op::Cast, [a], _) => scalar::cast(operand_type(), ty, &a.to_string()),
            (Op::Bitcast, [a], _) => scalar::bitcast(operand_type(), ty, &a.to_string()),
            (Op::Load(_), _, Some(stream)) => format!("select({stream}[0], {stream}[k], live)"),
            (Op::Load(c), [index], None) => format!("load_{}({index})", self.columns[c]),
            (Op::Rank(c), [index, start, end], _) => {
                format!("rank_{}({index}, {start}, {end})", self.columns[c])
            }
            (Op::Search(c), [value, start, end], _) => {
                format!("search_{}({value}, {start}, {end})", self.columns[c])
            }
            (Op::Get, [var], _) => var.to_string(),
            (Op::Get, [array, index], _) => format!("{array}[{index}]"),
            (Op::Result(k), [call], _) => format!("{call}.r{k}th"),
            _ => unreachable!("the function is valid"),
        }
    }

    fn effect(&self, inst: &Inst, form: Form, stream: Option<String>) -> String {
        match (inst.op, &inst.operands[..], stream) {
            (Op::Store(_), [_, value], Some(stream)) => format!("{stream}[k] = {value};"),
            (Op::Store(c), [index, value], None) => {
                if_live(form, format!("store_{}({index}, {value});", self.columns[c]))
            }
            (Op::Check, [holds, fault @ ..], _) => {
                let live = if form == Form::Quad { "live & " } else { "" };
                let fault = list(fault.iter().map(Value::to_string));
                format!("if {live}!{holds} {{ raise({fault}); }}")
            }
            (Op::Set, [var, value], _) => format!("{var} = {value};"),
            (Op::Set, [array, value, index], _) => format!("{array}[{index}] = {value};"),
            (Op::If, [condition], _) => format!("if {condition} {{"),
            (Op::Loop, [item], _) => format!("while !has_faulted({item}) {{"),
            (Op::Break, [condition], _) => format!("if {condition} {{ break; }}"),
            (Op::End, ..) => "}".into(),
            _ => unreachable!("the function is valid"),
        }
    }
}

/// A builtin on operands of type `ty`.
pub(super) fn apply(builtin: Builtin, ty: Type, a: &str, b: &str) -> String {
    let template = builtin.wgsl(ty).expect("the function is valid");
    let template =
        template.replace("{T}", &one(ty)).replace("{BITS}", &ty.lane().bits().to_string());
    template.replace("{a}", a).replace("{b}", b)
}

/// Numbered parameters or fields of these types. naga would change a name that ended in a digit.
pub(super) fn fields(prefix: &str, types: &[Type]) -> String {
    list(types.iter().enumerate().map(|(k, &ty)| format!("{prefix}{k}th: {}", one(ty))))
}

fn if_live(form: Form, statement: String) -> String {
    if form == Form::Quad { format!("if live {{ {statement} }}") } else { statement }
}
