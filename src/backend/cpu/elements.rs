//! Elements of several components, as the interpreter passes them around.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::loops::{by_size, splat, vectorised};
use crate::ir::{Lane, Type};

/// The bits of each component of one element.
pub(super) type Element = SmallVec<[u64; 4]>;

/// The lanes of each component of some elements.
pub(super) type Slices<'a> = SmallVec<[&'a [u8]; 8]>;

/// Some of the elements in `slices`.
pub(super) fn part<'a>(types: &[Type], slices: &[&'a [u8]], range: Range<usize>) -> Slices<'a> {
    types
        .iter()
        .zip(slices)
        .map(|(ty, lanes)| &lanes[range.start * ty.lane_size()..range.end * ty.lane_size()])
        .collect()
}

pub(super) fn element(types: &[Type], slices: &[&[u8]], index: usize) -> Element {
    let bits = |(ty, lanes): (&Type, &&[u8])| by_size!(ty, T => cast_slice::<u8, T>(lanes)[index].to_word());
    types.iter().zip(slices).map(bits).collect()
}

/// An owned list of elements, a component at a time.
pub(super) struct Elements<'t> {
    types: &'t [Type],
    len: usize,
    /// The words from the start of one component to that of the next.
    pitch: usize,
    words: Vec<u64>,
}

thread_local! {
    /// The memory of short lists that have been dropped, by its size's power of two.
    static SPARE: RefCell<[Vec<Vec<u64>>; 19]> = RefCell::default();
}

impl<'t> Elements<'t> {
    /// Elements whose values are unspecified.
    pub fn new(types: &'t [Type], len: usize) -> Self {
        let widest = types.iter().map(|ty| ty.lane_size()).max().unwrap_or(0);
        // The extra cache line keeps components from falling in the same cache sets.
        let pitch = (len * widest).div_ceil(64) * 8 + 8;
        let size = (pitch * types.len()).next_power_of_two();
        let spare = SPARE.with_borrow_mut(|spare| spare.get_mut(size.ilog2() as usize)?.pop());
        Self { types, len, pitch, words: spare.unwrap_or_else(|| vec![0; size]) }
    }

    pub fn repeat(types: &'t [Type], element: &[u64], len: usize) -> Self {
        let mut elements = Self::new(types, len);
        for ((ty, out), &bits) in elements.components_mut().zip(element) {
            by_size!(ty, T => splat::<T>(out, bits));
        }
        elements
    }

    pub fn from_list(types: &'t [Type], list: &[Element]) -> Self {
        let mut elements = Self::new(types, list.len());
        list.iter().enumerate().for_each(|(index, element)| elements.set(index, element));
        elements
    }

    /// The first and the second of each of the first `pairs` pairs in `slices`.
    pub fn split(types: &'t [Type], slices: &[&[u8]], pairs: usize) -> [Self; 2] {
        #[inline(always)]
        fn each<T: Lane>(firsts: &mut [T], seconds: &mut [T], pairs: &[[T; 2]]) {
            for ((first, second), pair) in firsts.iter_mut().zip(seconds).zip(pairs) {
                [*first, *second] = *pair;
            }
        }
        let [mut firsts, mut seconds] = [(); 2].map(|()| Self::new(types, pairs));
        for (((ty, a), (_, b)), lanes) in
            firsts.components_mut().zip(seconds.components_mut()).zip(slices)
        {
            by_size!(ty, T => vectorised(
                #[inline(always)]
                || each::<T>(cast_slice_mut(a), cast_slice_mut(b), cast_slice(lanes).as_chunks().0),
            ));
        }
        [firsts, seconds]
    }

    /// Writes one of `firsts` and one of `seconds` in turn from `start`, while all three last.
    pub fn interleave(&mut self, start: usize, firsts: &[&[u8]], seconds: &[&[u8]]) {
        #[inline(always)]
        fn each<T: Lane>(pairs: &mut [[T; 2]], firsts: &[T], seconds: &[T]) {
            for ((pair, &first), &second) in pairs.iter_mut().zip(firsts).zip(seconds) {
                *pair = [first, second];
            }
        }
        for ((ty, out), (a, b)) in self.components_mut().zip(firsts.iter().zip(seconds)) {
            by_size!(ty, T => vectorised(
                #[inline(always)]
                || each::<T>(cast_slice_mut(out)[start..].as_chunks_mut().0, cast_slice(a), cast_slice(b)),
            ));
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn slices(&self, range: Range<usize>) -> Slices<'_> {
        let whole: Slices<'_> =
            self.words.chunks(self.pitch).take(self.types.len()).map(cast_slice).collect();
        part(self.types, &whole, range)
    }

    pub fn all(&self) -> Slices<'_> {
        self.slices(0..self.len)
    }

    pub fn components_mut(&mut self) -> impl Iterator<Item = (Type, &mut [u8])> {
        let (len, components) = (self.len, self.words.chunks_mut(self.pitch));
        let lanes = move |(&ty, words): (&Type, _)| {
            (ty, &mut cast_slice_mut(words)[..len * ty.lane_size()])
        };
        self.types.iter().zip(components).map(lanes)
    }

    pub fn get(&self, index: usize) -> Element {
        element(self.types, &self.all(), index)
    }

    pub fn set(&mut self, index: usize, element: &[u64]) {
        for ((ty, lanes), &bits) in self.components_mut().zip(element) {
            by_size!(ty, T => cast_slice_mut(lanes)[index] = T::from_word(bits));
        }
    }

    /// Fills the first places with the elements of `slices` at `indices`, or with `otherwise`.
    pub fn pick<I: Iterator<Item = Option<usize>>>(
        &mut self,
        slices: &[&[u8]],
        otherwise: &[u64],
        indices: impl Fn() -> I,
    ) {
        for (k, (ty, out)) in self.components_mut().enumerate() {
            by_size!(ty, T => {
                let (source, otherwise) = (cast_slice::<u8, T>(slices[k]), T::from_word(otherwise[k]));
                let places = cast_slice_mut(out).iter_mut().zip(indices());
                places.for_each(|(out, index)| *out = index.map_or(otherwise, |index| source[index]));
            });
        }
    }

    /// Copies all of `slices` to the places from `start`.
    pub fn write(&mut self, start: usize, slices: &[&[u8]]) {
        for ((ty, out), lanes) in self.components_mut().zip(slices) {
            out[start * ty.lane_size()..][..lanes.len()].copy_from_slice(lanes);
        }
    }
}

impl Drop for Elements<'_> {
    fn drop(&mut self) {
        let words = std::mem::take(&mut self.words);
        SPARE.with_borrow_mut(|spare| {
            spare.get_mut(words.len().ilog2() as usize).map(|shelf| shelf.push(words))
        });
    }
}
