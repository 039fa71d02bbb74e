//! A value of any layout and type.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::matcher::Traits;
use super::{ElementType, FromValue, HostNumber, Layout, ToValue};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::ragged::Lists;
use crate::sparse::AnyTensor;
use crate::{Batch, Device, Error, Format, Result};

/// A scalar or an array whose layout, element type and format are known only at run time. It is
/// cheap to clone, and shares its columns with the typed array that it comes from or goes to.
///
/// ```
/// use sprag::dynamic::Value;
/// # let device = sprag::Device::auto()?;
/// let counts = Value::new(device.array(&[70_000u32, 300])?)?;
/// let used = Value::new(device.array(&[200u8, 1])?)?;
/// let left = counts.zip_with(&used, |count, used| count - used)?;
/// assert_eq!(left.to_string(), "flat<u32>");
/// assert_eq!(left.to::<sprag::Array<u32>>()?.read().wait()?, [69_800, 299]);
/// assert!(left.to::<sprag::Array<f32>>().is_err());
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Value(Arc<Described>);

struct Described {
    data: Data,
    element: Option<ElementType>,
    traits: Traits,
}

#[derive(Clone)]
pub(crate) enum Data {
    Text(String),
    Number(HostNumber),
    /// One item, stored.
    Scalar(Flat),
    Flat(Flat),
    Sparse(AnyTensor),
    Ragged(Lists),
    Nested(Batch),
}

impl Data {
    pub fn layout(&self) -> Layout {
        match self {
            Self::Text(_) => Layout::Text,
            Self::Number(_) => Layout::Number,
            Self::Scalar(_) => Layout::Scalar,
            Self::Flat(_) => Layout::Flat,
            Self::Sparse(_) => Layout::Sparse,
            Self::Ragged(_) => Layout::Ragged,
            Self::Nested(_) => Layout::Nested,
        }
    }

    /// The value whose items have this type.
    pub fn of(self, element: impl Into<ElementType>) -> Value {
        self.described(Some(element.into()))
    }

    /// The value of text, a number or a batch, which say what they hold.
    pub fn value(self) -> Value {
        let numbers = if let Self::Nested(batch) = &self { batch.number_type() } else { None };
        self.described(
            numbers.map(|(ty, is_nullable)| ElementType { value: ty.into(), is_nullable }),
        )
    }

    fn described(self, element: Option<ElementType>) -> Value {
        Value(Arc::new(Described { traits: Traits::of(&self, element), data: self, element }))
    }
}

impl Value {
    /// A number, text, or a typed scalar, array, tensor or batch, without a copy.
    ///
    /// # Errors
    ///
    /// Any that an array carries.
    #[track_caller]
    pub fn new(value: impl ToValue) -> Result<Self> {
        value.to_value()
    }

    /// The value as a `T`, without a copy.
    ///
    /// # Errors
    ///
    /// [`Error::TypeMismatch`] unless it has `T`'s layout and element type, and
    /// [`Error::NumberOutOfRange`] for a plain number that does not fit.
    #[track_caller]
    pub fn to<T: FromValue>(&self) -> Result<T> {
        T::from_value(self, Location::caller())
    }

    /// What kind of thing it is.
    pub fn layout(&self) -> Layout {
        self.data().layout()
    }

    /// The type of its items. Text, a plain number, and a batch that is not of numbers have none.
    pub fn element_type(&self) -> Option<ElementType> {
        self.0.element
    }

    /// How it is stored, if it is a tensor.
    pub fn format(&self) -> Option<&Format> {
        self.tensor().map(AnyTensor::format)
    }

    /// The size of each dimension, if it is a tensor.
    pub fn shape(&self) -> Option<&[usize]> {
        self.tensor().map(AnyTensor::shape)
    }

    /// The device that it is on, unless it is on the host.
    pub fn device(&self) -> Option<&Device> {
        match self.data() {
            Data::Text(_) | Data::Number(_) => None,
            Data::Scalar(items) | Data::Flat(items) => Some(&items.device),
            Data::Sparse(tensor) => Some(&tensor.values().device),
            Data::Ragged(lists) => Some(&lists.rows.device),
            Data::Nested(batch) => Some(batch.device()),
        }
    }

    /// Computes and stores whatever is lazy.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`](crate::Array::collect). Every operation can fail in those ways.
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        self.stored(Location::caller())
    }

    pub(super) fn stored(&self, at: SourceLine) -> Result<Self> {
        let data = match self.data() {
            Data::Flat(items) => Data::Flat(items.keep(at)?),
            Data::Ragged(lists) => Data::Ragged(lists.with_scalars(lists.flat().keep(at)?)),
            Data::Sparse(tensor) => Data::Sparse(tensor.stored(at)?),
            Data::Nested(batch) => Data::Nested(batch.clone().blaming(at).collect()?),
            _ => return Ok(self.clone()),
        };
        Ok(self.with(data))
    }

    pub(crate) fn data(&self) -> &Data {
        &self.0.data
    }

    pub(super) fn tensor(&self) -> Option<&AnyTensor> {
        if let Data::Sparse(tensor) = self.data() { Some(tensor) } else { None }
    }

    /// The items of a tensor or a row-major array, at each canonical entry of `tensor`.
    pub(super) fn at_entries_of(&self, tensor: &AnyTensor, at: SourceLine) -> Result<Flat> {
        match self.tensor() {
            Some(own) => tensor.look_up_in(own, at),
            None => {
                tensor.at_entries(&Vec::from_iter(0..tensor.shape().len()), &self.items(at)?, at)
            }
        }
    }

    pub(super) fn traits(&self) -> Traits {
        self.0.traits
    }

    /// Other data with the same element type.
    pub(super) fn with(&self, data: Data) -> Self {
        data.described(self.element_type())
    }

    /// The type of its items, which it must have.
    pub(crate) fn element(&self, at: SourceLine) -> Result<ElementType> {
        self.element_type().ok_or_else(|| self.mismatch("numbers on a device", at))
    }

    /// A batch of numbers as a flat or a ragged array. Any other value is as it was.
    pub(super) fn unnested(&self, at: SourceLine) -> Result<Self> {
        let Data::Nested(batch) = self.data() else { return Ok(self.clone()) };
        let (mut outer, scalars) = batch.numbers(&self.element(at)?.form(), at)?;
        Ok(self.with(match outer.pop() {
            Some(rows) => Data::Ragged(Lists { outer, rows, features: 1, scalars }),
            None => Data::Flat(scalars),
        }))
    }

    /// All of its items in order: of a tensor, as if it were dense.
    pub(super) fn items(&self, at: SourceLine) -> Result<Flat> {
        match self.unnested(at)?.data() {
            Data::Scalar(items) | Data::Flat(items) => Ok(items.clone()),
            Data::Sparse(tensor) => tensor.to_dense(at),
            Data::Ragged(lists) => lists.flatten(at),
            _ => Err(self.mismatch("numbers on a device", at)),
        }
    }

    /// The same shape, with other [`items`](Self::items). A tensor becomes dense.
    pub(super) fn with_items(
        &self,
        items: Flat,
        element: ElementType,
        at: SourceLine,
    ) -> Result<Self> {
        Ok(match self.data() {
            Data::Scalar(_) => Data::Scalar(items.collect(at)?).of(element),
            Data::Sparse(tensor) if *tensor.format() == Format::dense(tensor.shape().len()) => {
                Data::Sparse(tensor.with_values(&items.with_extent(&tensor.values().extent, at)?))
                    .of(element)
            }
            Data::Sparse(tensor) => {
                Data::Sparse(AnyTensor::dense(tensor.shape(), &items, at)?).of(element)
            }
            Data::Ragged(lists) => Data::Ragged(lists.with_scalars(items)).of(element),
            Data::Nested(batch) => batch.with_values(0, &items, element, at)?,
            _ => Data::Flat(items).of(element),
        })
    }

    /// The error for finding this value where something else was `expected`.
    pub(crate) fn mismatch(&self, expected: impl ToString, at: SourceLine) -> Error {
        Error::type_mismatch(expected, self, at)
    }
}

impl Batch {
    /// See [`with_numbers`](Self::with_numbers).
    pub(super) fn with_values(
        &self,
        up: usize,
        items: &Flat,
        element: ElementType,
        at: SourceLine,
    ) -> Result<Value> {
        if element.value.is_complex() {
            return Err(Error::type_mismatch("real numbers for a batch", element, at));
        }
        Ok(Data::Nested(self.with_numbers(up, items, &element.form(), at)?).value())
    }
}

/// Its type, much as a [`Pattern`](super::Pattern) would give it, or itself if it is on the host.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.data(), self.element_type()) {
            (Data::Text(text), _) => write!(f, "{text:?}"),
            (Data::Number(number), _) => write!(f, "{number}"),
            (Data::Nested(batch), _) => {
                write!(f, "nested<{}>", crate::nested::clip(batch.schema(), 120))
            }
            (Data::Sparse(tensor), Some(element)) => match self.traits().format_name() {
                Some(name) => write!(f, "sparse<{element}>[{name}]"),
                None => write!(f, "sparse<{element}>[{}]", tensor.format()),
            },
            (data, element) => {
                write!(f, "{}<{}>", data.layout().name(), element.ok_or(fmt::Error)?)
            }
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({self})")
    }
}
