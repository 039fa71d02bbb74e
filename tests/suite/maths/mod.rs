//! The maths methods of `Expr`, against Rust's own.

/// Runs every entry in one kernel, and compares each with plain Rust, as printed. An entry is its
/// own plain Rust, unless that follows an arrow. Answers are cast to one type, on the host by way of
/// one that all convert into.
macro_rules! compare {
    ($device:expr, $inputs:expr, |$arg:pat_param| -> $any:ty as $answer:ty {
        $($kernel:expr $(=> $plain:expr)?;)*
    }) => {{
        let inputs = &$inputs;
        let results = super::run($device, inputs, |$arg| [$($kernel.cast::<$answer>()),*])?;
        for (input, found) in inputs.iter().zip(results) {
            let $arg = *input;
            let expected = [$(<$any>::from(last!($kernel $(, $plain)?)) as $answer),*];
            super::assert_agree(&[$(stringify!($kernel)),*], input, &found, &expected);
        }
    }};
}

macro_rules! last {
    ($only:expr) => {
        $only
    };
    ($first:expr, $second:expr) => {
        $second
    };
}

pub mod accuracy;
pub mod floats;
pub mod integers;

use std::fmt::Debug;

use sprag::{Device, Element, Expr, Number, lit};

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// All of `kernel`'s answers for each input. Each answer is an item of its own, since one kernel with
/// one column compiles far sooner than many of either.
fn run<I: Element, T: Number, const N: usize>(
    device: &Device,
    inputs: &[I],
    kernel: impl FnOnce(I::Expr) -> [Expr<T>; N],
) -> sprag::Result<Vec<[T; N]>> {
    let repeated: Vec<I> = inputs.iter().flat_map(|&input| [input; N]).collect();
    let answers = device.array(&repeated)?.enumerate().map(|(i, input)| {
        let choose = |other, (k, answer)| (i % lit(N as u32)).eq(lit(k)).select(answer, other);
        (0..).zip(kernel(input)).fold(lit(T::ZERO), choose)
    });
    Ok(answers.read().wait()?.as_chunks().0.to_vec())
}

fn assert_agree<T: Debug>(names: &[&str], input: &dyn Debug, found: &[T], expected: &[T]) {
    for (name, (found, expected)) in names.iter().zip(found.iter().zip(expected)) {
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{name} at {input:?}");
    }
}
