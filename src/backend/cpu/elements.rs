//! Elements of several components, as the interpreter passes them around.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::loops::{by_size, splat};
use crate::ir::{Lane, Type};

/// The bits of each component of one element.
pub(super) type Element = SmallVec<[u64; 4]>;

/// The lanes of each component of some elements.
pub(super) type Slices<'a> = SmallVec<[&'a [u8]; 4]>;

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
    components: Vec<Vec<u64>>,
}

impl<'t> Elements<'t> {
    pub fn zeroed(types: &'t [Type], len: usize) -> Self {
        let components =
            types.iter().map(|ty| vec![0; (len * ty.lane_size()).div_ceil(8)]).collect();
        Self { types, len, components }
    }

    pub fn repeat(types: &'t [Type], element: &[u64], len: usize) -> Self {
        let mut elements = Self::zeroed(types, len);
        for ((ty, out), &bits) in elements.components_mut().zip(element) {
            by_size!(ty, T => splat::<T>(out, bits));
        }
        elements
    }

    pub fn from_list(types: &'t [Type], list: &[Element]) -> Self {
        let mut elements = Self::zeroed(types, list.len());
        list.iter().enumerate().for_each(|(index, element)| elements.set(index, element));
        elements
    }

    /// `len` of the elements in `slices`, every other one from `first`.
    pub fn alternate(types: &'t [Type], slices: &[&[u8]], first: usize, len: usize) -> Self {
        let mut elements = Self::zeroed(types, len);
        for ((ty, out), lanes) in elements.components_mut().zip(slices) {
            by_size!(ty, T => {
                let source = cast_slice::<u8, T>(lanes)[first..].chunks(2);
                cast_slice_mut(out).iter_mut().zip(source).for_each(|(out, pair)| *out = pair[0]);
            });
        }
        elements
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn slices(&self, range: Range<usize>) -> Slices<'_> {
        let whole: Slices<'_> =
            self.components.iter().map(|component| cast_slice(component)).collect();
        part(self.types, &whole, range)
    }

    pub fn all(&self) -> Slices<'_> {
        self.slices(0..self.len)
    }

    pub fn components_mut(&mut self) -> impl Iterator<Item = (Type, &mut [u8])> {
        let len = self.len;
        let components = self.types.iter().zip(&mut self.components);
        components.map(move |(&ty, component)| {
            (ty, &mut cast_slice_mut(component)[..len * ty.lane_size()])
        })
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

    /// Copies all of `slices` to every `step`th place from `first`.
    pub fn write(&mut self, first: usize, step: usize, slices: &[&[u8]]) {
        for ((ty, out), lanes) in self.components_mut().zip(slices) {
            if step == 1 {
                out[first * ty.lane_size()..][..lanes.len()].copy_from_slice(lanes);
                continue;
            }
            by_size!(ty, T => {
                let places = cast_slice_mut::<u8, T>(out)[first..].chunks_mut(step);
                places.zip(cast_slice(lanes)).for_each(|(place, &value)| place[0] = value);
            });
        }
    }
}
