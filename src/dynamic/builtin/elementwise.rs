//! Arithmetic, comparisons, maths and casts.

use std::ops::*;

use crate::dynamic::elementwise::{apply, on_values};
use crate::dynamic::kernel::Item;
use crate::dynamic::maths::{OF_FLOATS, ROUNDINGS, Unary};
use crate::dynamic::{AnyExpr, Registry, Value};
use crate::notation::Parser;
use crate::{Error, Result};

type Binary = fn(AnyExpr, AnyExpr) -> AnyExpr;

const UNARY: [(&str, Unary); 6] = [
    ("neg", Neg::neg),
    ("not", Not::not),
    ("abs", AnyExpr::abs),
    ("re", AnyExpr::re),
    ("im", AnyExpr::im),
    ("conj", AnyExpr::conj),
];

/// Each with the operands of which only the stored entries count.
const BINARY: [(&str, &[usize], Binary); 22] = [
    ("add", &[], Add::add),
    ("sub", &[], Sub::sub),
    ("mul", &[0, 1], Mul::mul),
    ("div", &[0], Div::div),
    ("rem", &[0], Rem::rem),
    ("pow", &[], AnyExpr::pow),
    ("min", &[], AnyExpr::min),
    ("max", &[], AnyExpr::max),
    ("hypot", &[], AnyExpr::hypot),
    ("atan2", &[], AnyExpr::atan2),
    ("with_im", &[], AnyExpr::with_im),
    ("and", &[0, 1], BitAnd::bitand),
    ("or", &[], BitOr::bitor),
    ("xor", &[], BitXor::bitxor),
    ("shl", &[0], Shl::shl),
    ("shr", &[0], Shr::shr),
    ("eq", &[], AnyExpr::eq),
    ("ne", &[], AnyExpr::ne),
    ("lt", &[], AnyExpr::lt),
    ("le", &[], AnyExpr::le),
    ("gt", &[], AnyExpr::gt),
    ("ge", &[], AnyExpr::ge),
];

/// The layouts that go together.
const FAMILIES: [&str; 2] = ["scalar | flat | sparse", "scalar | flat | ragged | nested<?any>"];

impl Registry {
    /// Adds an operation on an item of each of its parameters.
    fn add_each(
        &mut self,
        name: &str,
        names: &'static [&str],
        stored: &'static [usize],
        body: impl Fn(&[Item]) -> Item + Clone + Send + Sync + 'static,
    ) {
        let families = if names.len() == 1 { &["any<?any>"][..] } else { &FAMILIES };
        for family in families {
            let (parameters, body) =
                (Vec::from_iter(names.iter().map(|own| format!("{own}: {family}"))), body.clone());
            self.add(name, &format!("({})", parameters.join(", ")), move |call| {
                let operands =
                    names.iter().map(|own| call.get(own)).collect::<Result<Vec<Value>>>()?;
                apply(&Vec::from_iter(&operands), stored, call.at, &body)
            });
        }
    }
}

pub(super) fn add(registry: &mut Registry) {
    for (name, stored, function) in BINARY {
        registry.add_each(name, &["a", "b"], stored, move |own| {
            on_values(|own| function(own[0], own[1]))(own)
        });
    }
    for &(name, function) in UNARY.iter().chain(ROUNDINGS).chain(OF_FLOATS) {
        registry.add_each(name, &["a"], &[], move |own| on_values(|own| function(own[0]))(own));
    }
    registry.add_each("clamp", &["a", "low", "high"], &[], |own| {
        on_values(|own| own[0].clamp(own[1], own[2]))(own)
    });
    registry.add_each("select", &["condition", "a", "b"], &[], |own| {
        let &[condition, a, b] = own else { unreachable!("there are three") };
        let is_valid = condition.is_valid() & condition.value.select(a.is_valid(), b.is_valid());
        let is_some = own.iter().any(|own| own.is_some.is_some()).then(|| is_valid.to_flag());
        Item { is_some, value: condition.value.select(a.value, b.value) }
    });
    registry.add_each("is_valid", &["a"], &[], |own| own[0].is_valid().into());
    registry.add_each("fill_nulls", &["a", "b"], &[], |own| {
        let is_some = own[0].is_some.zip(own[1].is_some).map(|(a, b)| a | b);
        Item { is_some, value: own[0].is_valid().select(own[0].value, own[1].value) }
    });
    registry.add("cast", "(a: any<?any>, to: text)", |call| {
        let name = call.get::<String>("to")?;
        let ty =
            Parser::whole(&name, |problem| Error::InvalidPattern { problem }, Parser::value_type);
        let ty = ty.map_err(|_| {
            Error::type_mismatch("the name of a type", format!("{name:?}"), call.at)
        })?;
        call.a()?.cast_at(ty, call.at)
    });
}
