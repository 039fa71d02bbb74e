//! The `Element` that a kernel combines or sorts, with a field for each component.
//!
//! A `bool` is kept as a `u32`, since workgroup arrays of them give wrong results on NVIDIA.

use super::{list, scalar};
use crate::ir::{Type, Value};

fn field_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::U32 } else { ty.lane() }
}

/// The element with these components.
pub(super) fn join(types: &[Type], values: &[Value]) -> String {
    let field =
        |(&ty, value)| if ty == Type::Bool { format!("u32({value})") } else { format!("{value}") };
    format!("Element({})", list(types.iter().zip(values).map(field)))
}

/// Component `k` of an element.
pub(super) fn component(types: &[Type], element: &str, k: usize) -> String {
    format!("{element}.c{k}{}", if types[k] == Type::Bool { " != 0u" } else { "" })
}

pub(super) fn define(out: &mut String, types: &[Type]) {
    if types.is_empty() {
        return;
    }
    let fields = || types.iter().copied().map(field_type).enumerate();
    emit!(out, "struct Element {{ {} }}", list(fields().map(|(k, ty)| format!("c{k}: {ty}"))));
    emit!(out, "alias Quad = array<Element, 4>;");
    emit!(out, "alias Words = array<u32, WORDS>;\n");

    let chosen = list(fields().map(|(k, _)| format!("select(b.c{k}, a.c{k}, first)")));
    emit!(
        out,
        "fn choose(first: bool, a: Element, b: Element) -> Element {{ return Element({chosen}); }}"
    );

    let words = list(fields().flat_map(|(k, ty)| scalar::to_words(ty, &format!("element.c{k}"))));
    emit!(out, "fn to_words(element: Element) -> Words {{ return Words({words}); }}");

    let component = |(k, ty): (usize, Type)| {
        let first: usize = types[..k].iter().map(|ty| ty.words()).sum();
        scalar::from_words(ty, |word| format!("words[{}]", first + word))
    };
    let components = list(fields().map(component));
    emit!(out, "fn from_words(words: Words) -> Element {{ return Element({components}); }}\n");
}
