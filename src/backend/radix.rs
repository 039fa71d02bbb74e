//! Splits a sort into passes, each a stable partition by one digit.

use super::{Allocate, Builder, Closure, Column, Sort, loader};
use crate::Result;
use crate::ir::{Builtin, Place, Type};

pub(super) struct Pass {
    pub input: Closure,
    /// From an element to its digit.
    pub digit: Closure,
    pub output: Vec<Column>,
}

/// Which digit comes first. The rest follow from the least significant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum First {
    Lowest,
    /// The later passes must then keep to the buckets that the first one makes.
    Highest,
}

/// The passes go back and forth between the sort's output and one spare copy of it.
pub(super) fn passes(
    backend: &impl Allocate,
    sort: &Sort,
    capacity: u32,
    digit_bits: u32,
    first: First,
) -> Result<Vec<Pass>> {
    let types = sort.input.function.result_types();
    let word_digits = |word| (0..32).step_by(digit_bits as usize).map(move |shift| (word, shift));
    let mut digits: Vec<(u32, u32)> = (0..)
        .flat_map(word_digits)
        .take_while(|(word, shift)| 32 * word + shift < sort.bits.max(1))
        .collect();
    if first == First::Highest {
        digits.rotate_right(1);
    }
    let spare = if digits.len() > 1 { backend.columns(&types, capacity)? } else { Vec::new() };

    let mut passes: Vec<Pass> = Vec::new();
    for (k, &(word, shift)) in digits.iter().enumerate() {
        // The word and the shift are parameters, so that all the passes share their kernels.
        let digit = Builder::build(|b| {
            let element = b.args(&types);
            let words = b.inline(&sort.key, Place::Here, &element);
            let chosen = (1..words.len()).fold(words[0], |chosen, w| {
                let is_chosen = b.param(Type::Bool, (w as u32 == word).into());
                b.select(is_chosen, words[w], chosen)
            });
            let shift = b.number(shift);
            let shifted = b.apply(Builtin::Shr, &[chosen, shift]);
            vec![b.apply_const(Builtin::And, shifted, (1 << digit_bits) - 1)]
        });
        let input = passes.last().map_or_else(|| sort.input.clone(), |last| loader(&last.output));
        let output = if (digits.len() - k) % 2 == 1 { &sort.output } else { &spare };
        passes.push(Pass { input, digit, output: output.clone() });
    }
    Ok(passes)
}
