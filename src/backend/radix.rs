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

/// Some bits of one word of a key.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub word: u32,
    pub shift: u32,
    pub bits: u32,
}

/// The digits of the lowest `bits` bits of a key, from the least significant. Those of a word have
/// the `width` that is right for as many bits as it has.
pub(super) fn digits(bits: u32, width: impl Fn(u32) -> u32) -> Vec<Digit> {
    let of_word = |word: u32| {
        let own = (bits - 32 * word).min(32);
        let bits = width(own);
        (0..own).step_by(bits as usize).map(move |shift| Digit { word, shift, bits })
    };
    (0..bits.div_ceil(32)).flat_map(of_word).collect()
}

/// A pass for each of `digits`. They go back and forth between the sort's output and one spare copy.
pub(super) fn passes(
    backend: &impl Allocate,
    sort: &Sort,
    capacity: u32,
    digits: &[Digit],
) -> Result<Vec<Pass>> {
    let types = sort.input.function.result_types();
    let spare = if digits.len() > 1 { backend.columns(&types, capacity)? } else { Vec::new() };

    let mut passes: Vec<Pass> = Vec::new();
    for (k, &Digit { word, shift, bits }) in digits.iter().enumerate() {
        // The word, the shift and the mask are parameters, so that all the passes share their kernels.
        let digit = Builder::build(|b| {
            let element = b.args(&types);
            let words = b.inline(&sort.key, Place::Here, &element);
            let chosen = (1..words.len()).fold(words[0], |chosen, w| {
                let is_chosen = b.param(Type::Bool, (w as u32 == word).into());
                b.select(is_chosen, words[w], chosen)
            });
            let shift = b.number(shift);
            let shifted = b.apply(Builtin::Shr, &[chosen, shift]);
            let mask = b.number((1 << bits) - 1);
            vec![b.and(shifted, mask)]
        });
        let input = passes.last().map_or_else(|| sort.input.clone(), |last| loader(&last.output));
        let output = if (digits.len() - k) % 2 == 1 { &sort.output } else { &spare };
        passes.push(Pass { input, digit, output: output.clone() });
    }
    Ok(passes)
}
