//! A tensor as its constituent arrays.

use std::panic::Location;

use super::tensor::Tensor;
use super::validate::validated;
use super::{Format, LevelKind, Sparse, Width};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::{Array, Element, Result, Type};

/// An array of positions or coordinates. Each kind of array converts to one.
#[derive(Clone, Debug)]
pub enum Indices {
    /// Of 8 bits.
    U8(Array<u8>),
    /// Of 16 bits.
    U16(Array<u16>),
    /// Of 32 bits.
    U32(Array<u32>),
    /// Of 64 bits.
    U64(Array<u64>),
}

macro_rules! widths {
    ($($width:ident $index:ty),*) => {
        $(impl From<Array<$index>> for Indices {
            fn from(array: Array<$index>) -> Self {
                Self::$width(array)
            }
        })*

        impl Indices {
            /// The width of each.
            pub fn width(&self) -> Width {
                match self { $(Self::$width(_) => Width::$width),* }
            }

            fn flat(&self) -> Result<&Flat> {
                match self { $(Self::$width(array) => array.flat()),* }
            }

            fn of(flat: Flat) -> Self {
                match flat.types()[0] {
                    $(Type::$width => Self::$width(flat.typed()),)*
                    _ => unreachable!("indices are unsigned"),
                }
            }
        }
    };
}

widths!(U8 u8, U16 u16, U32 u32, U64 u64);

/// The arrays of a tensor, in the order of [`Format::part_names`].
#[derive(Clone, Debug)]
pub struct Parts<T> {
    /// For each level from the outermost, its positions and then its coordinates, if it has them.
    pub indices: Vec<Indices>,
    /// The value of each entry of the last level.
    pub values: Array<T>,
}

impl Format {
    /// The name of each of a tensor's [`Parts`]. The number is the level's. Interleaved levels
    /// have one array of coordinates, named after the first.
    ///
    /// ```
    /// assert_eq!(sprag::Format::csr().part_names(), ["positions_1", "coordinates_1", "values"]);
    /// ```
    pub fn part_names(&self) -> Vec<String> {
        let compressed =
            self.runs().filter(|run| self.levels()[run.start].kind != LevelKind::Dense);
        let names = compressed.flat_map(|run| {
            let positions = format!("positions_{}", run.start);
            let coordinates = self.sharing(run).map(|own| format!("coordinates_{}", own.start));
            [positions].into_iter().chain(coordinates)
        });
        names.chain(["values".into()]).collect()
    }
}

impl Tensor {
    fn indices(&self, at: SourceLine) -> Result<Vec<Flat>> {
        let (Self { format, pattern, values, .. }, mut arrays) = (self, Vec::new());
        for levels in format.runs().flat_map(|run| format.sharing(run)) {
            let tier = &pattern.tiers[levels.start];
            if let Some(positions) = &tier.positions {
                let extent = positions.extent(&values.device, at)?;
                arrays.push(values.sibling(&extent, std::slice::from_ref(&positions.column)));
            }
            if let Some(mut column) = tier.coordinates.clone() {
                column.stride = 1;
                let extent = values.sibling(&tier.entries, &[]).len_times(levels.len(), at)?;
                arrays.push(values.sibling(&extent, &[column]));
            }
        }
        Ok(arrays)
    }
}

/// # Constituent arrays
impl<T: Element> Sparse<T> {
    /// The tensor that is made of these arrays, without a copy.
    ///
    /// The device checks them: positions start at zero, never fall, and end at the number of
    /// coordinates; coordinates are inside the shape; and levels are ordered and unique if the
    /// format says so. To accept any coordinates, give a [non-canonical](Format::non_canonical) one.
    /// A slot's arrays, and any in a plan, are copied.
    ///
    /// ```
    /// use sprag::{Format, Parts, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let (positions, columns) = (device.array(&[0u32, 0, 2])?, device.array(&[0u32, 2])?);
    /// let indices = vec![positions.into(), columns.into()];
    /// let parts = Parts { indices, values: device.array(&[4, 7])? };
    /// let a = Sparse::from_parts(&[2, 3], &Format::csr(), &parts)?;
    /// assert_eq!(a.to_dense()?.read().wait()?, [0, 0, 0, 4, 0, 7]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if an array is missing, extra or of the
    /// wrong width. What the device finds is an error when any result is read:
    /// [`LengthMismatch`](crate::Error::LengthMismatch), [`NotSorted`](crate::Error::NotSorted),
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) or
    /// [`DuplicateEntry`](crate::Error::DuplicateEntry).
    #[track_caller]
    pub fn from_parts(shape: &[usize], format: &Format, parts: &Parts<T>) -> Result<Self> {
        let indices = parts.indices.iter().map(Indices::flat).collect::<Result<Vec<_>>>()?;
        Ok(validated(shape, format, &indices, parts.values.flat()?, Location::caller())?.typed())
    }

    /// The arrays that it is made of, without a copy.
    #[track_caller]
    pub fn to_parts(&self) -> Result<Parts<T>> {
        let indices = self.tensor.indices(Location::caller())?.into_iter().map(Indices::of);
        Ok(Parts { indices: indices.collect(), values: self.values() })
    }
}
