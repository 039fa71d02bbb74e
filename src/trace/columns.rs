//! Takes elements on the host apart into scalars, and puts them together again.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::{Element, ScalarType};
use crate::Result;
use crate::ir::Type;

/// Receives the scalars of an element, in order.
pub trait Sink {
    /// Receives the next one.
    fn put<S: ScalarType>(&mut self, scalar: S);
}

/// Supplies the scalars of an element, in order.
pub trait Source {
    /// Supplies the next one.
    fn take<S: ScalarType>(&mut self) -> S;
}

impl Sink for Vec<u64> {
    fn put<S: ScalarType>(&mut self, scalar: S) {
        self.push(scalar.to_lane());
    }
}

/// The bits that a kernel holds for each scalar. After the last come zeros.
pub struct Lanes<I>(pub I);

impl<I: Iterator<Item = u64>> Source for Lanes<I> {
    fn take<S: ScalarType>(&mut self) -> S {
        S::from_lane(self.0.next().unwrap_or(0))
    }
}

/// The bits that a kernel holds for each scalar of `element`.
pub(super) fn to_lanes(element: impl Element) -> Vec<u64> {
    let mut lanes = Vec::new();
    element.put(&mut lanes);
    lanes
}

/// One item of some columns, and the column that comes next.
struct Cursor<C> {
    columns: C,
    item: usize,
    next: usize,
}

impl Sink for Cursor<&mut [Vec<u8>]> {
    #[inline(always)]
    fn put<S: ScalarType>(&mut self, scalar: S) {
        let size = size_of::<S::Stored>();
        self.columns[self.next][self.item * size..][..size]
            .copy_from_slice(bytes_of(&scalar.to_stored()));
        self.next += 1;
    }
}

impl Source for Cursor<&[&[u8]]> {
    #[inline(always)]
    fn take<S: ScalarType>(&mut self) -> S {
        let size = size_of::<S::Stored>();
        self.next += 1;
        S::from_stored(pod_read_unaligned(&self.columns[self.next - 1][self.item * size..][..size]))
    }
}

pub(super) fn encode<T: Element>(
    values: &[T],
    column: &mut dyn FnMut(Type, &[u8]) -> Result<()>,
) -> Result<()> {
    let types = T::types();
    let mut columns: Vec<_> = types.iter().map(|ty| vec![0; values.len() * ty.size()]).collect();
    for (item, value) in values.iter().enumerate() {
        value.put(&mut Cursor { columns: &mut columns[..], item, next: 0 });
    }
    types.into_iter().zip(columns).try_for_each(|(ty, bytes)| column(ty, &bytes))
}

pub(super) fn decode<T: Element>(columns: &[&[u8]]) -> Vec<T> {
    let len = columns[0].len() / T::types()[0].size();
    (0..len).map(|item| T::take(&mut Cursor { columns, item, next: 0 })).collect()
}
