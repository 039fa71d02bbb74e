//! Between values and Rust types, without a copy.

use std::panic::Location;

use super::number::for_host_numbers;
use super::{Data, Dynamic, HostNumber, Layout, Value};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::nested::{Datum, Kind, Schema, ToBatch};
use crate::trace::{Form, Lanes};
use crate::{Array, Batch, Element, HostBatch, Pending, Ragged, Result, Scalar, Sparse, Type};

/// What can become a [`Value`]: a plain number, text, a typed scalar, array, tensor or batch, or a
/// reference to one.
pub trait ToValue {
    /// See [`Value::new`].
    ///
    /// # Errors
    ///
    /// Any that an array carries.
    fn to_value(&self) -> Result<Value>;
}

/// What a [`Value`] can become. Any flat, ragged or nested one is also a [`Batch`].
pub trait FromValue: Sized {
    /// The values that are one of these, as the text of a [`Matcher`](super::Matcher).
    fn matcher() -> String;

    /// See [`Value::to`]. An error is for the line `at`.
    ///
    /// # Errors
    ///
    /// If the value is not one of these.
    fn from_value(value: &Value, at: SourceLine) -> Result<Self>;
}

impl<T: ToValue + ?Sized> ToValue for &T {
    #[track_caller]
    fn to_value(&self) -> Result<Value> {
        T::to_value(self)
    }
}

impl Value {
    /// Its data, whose items must be `T`s. It gains a flag that is always set if only that is lacking.
    fn data_of<T: Dynamic>(&self, layout: Layout, at: SourceLine) -> Result<Data> {
        let own = match self.element_type().filter(|_| self.layout() == layout) {
            Some(own) if own == T::ELEMENT_TYPE => self,
            Some(own) if own.nullable() == T::ELEMENT_TYPE => &self.to_nullable(at)?,
            _ => return Err(self.mismatch(format!("{}<{}>", layout.name(), T::ELEMENT_TYPE), at)),
        };
        Ok(if layout == Layout::Sparse { own.stored(at)? } else { own.clone() }.data().clone())
    }
}

macro_rules! arrays {
    ($($typed:ident as $layout:ident: |$own:ident| $untyped:expr, $retype:expr;)*) => {$(
        impl<T: Dynamic> ToValue for $typed<T> {
            #[track_caller]
            fn to_value(&self) -> Result<Value> {
                let $own = self;
                Ok(Data::$layout($untyped).of(T::ELEMENT_TYPE))
            }
        }

        impl<T: Dynamic> FromValue for $typed<T> {
            fn matcher() -> String {
                format!("{}<{}>", Layout::$layout.name(), T::ELEMENT_TYPE)
            }

            fn from_value(value: &Value, at: SourceLine) -> Result<Self> {
                match value.data_of::<T>(Layout::$layout, at)? {
                    Data::$layout($own) => Ok($retype),
                    _ => unreachable!("it has that layout"),
                }
            }
        }
    )*};
}

arrays! {
    Scalar as Scalar: |own| own.flat.clone(), Scalar::new(own);
    Array as Flat: |own| own.flat()?.clone(), own.typed();
    Ragged as Ragged: |own| own.lists()?, own.typed();
    Sparse as Sparse: |own| own.untyped(), own.typed();
}

macro_rules! to_values {
    ($($ty:ty: |$own:ident| $value:expr;)*) => {$(
        impl ToValue for $ty {
            fn to_value(&self) -> Result<Value> {
                let $own = self;
                Ok($value)
            }
        }
    )*};
}

to_values! {
    Value: |own| own.clone();
    Batch: |own| Data::Nested(own.clone()).value();
    str: |own| Data::Text(own.into()).value();
    String: |own| Data::Text(own.clone()).value();
    HostNumber: |own| Data::Number(*own).value();
    usize: |own| Data::Number(HostNumber::Int(*own as i128)).value();
}

macro_rules! from_values {
    ($($ty:ty, $matcher:literal: $data:pat => $typed:expr;)*) => {$(
        impl FromValue for $ty {
            fn matcher() -> String {
                $matcher.into()
            }

            fn from_value(value: &Value, at: SourceLine) -> Result<Self> {
                let $data = value.data() else { return Err(value.mismatch($matcher, at)) };
                Ok($typed)
            }
        }
    )*};
}

from_values! {
    String, "text": Data::Text(text) => text.clone();
    HostNumber, "number": Data::Number(number) => *number;
}

impl FromValue for Value {
    fn matcher() -> String {
        "any".into()
    }

    fn from_value(value: &Value, _: SourceLine) -> Result<Self> {
        Ok(value.clone())
    }
}

impl FromValue for usize {
    fn matcher() -> String {
        u32::matcher()
    }

    fn from_value(value: &Value, at: SourceLine) -> Result<Self> {
        u32::from_value(value, at).map(|size| size as Self)
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        to_values! { $ty: |own| Data::Number((*own).into()).value(); }

        impl FromValue for $ty {
            fn matcher() -> String {
                format!("number<{}>", Self::ELEMENT_TYPE)
            }

            fn from_value(value: &Value, at: SourceLine) -> Result<Self> {
                let lanes = HostNumber::from_value(value, at)?.fit(Self::ELEMENT_TYPE.value, at)?;
                Ok(Element::take(&mut Lanes(lanes.into_iter())))
            }
        }
    )*};
}

for_host_numbers!(numbers);

impl FromValue for Batch {
    fn matcher() -> String {
        "flat | ragged | nested".into()
    }

    fn from_value(value: &Value, at: SourceLine) -> Result<Self> {
        match value.data() {
            Data::Flat(items) => Self::of_elements(items, &value.element(at)?.form(), at),
            Data::Ragged(lists) => Self::of_lists(lists.clone(), &value.element(at)?.form(), at),
            Data::Nested(batch) => Ok(batch.clone()),
            _ => Err(value.mismatch(Self::matcher(), at)),
        }
    }
}

impl ToBatch for Value {
    #[track_caller]
    fn to_batch(&self) -> Result<Batch> {
        self.to()
    }
}

impl Value {
    /// Brings any value to the host, as rows that print as a table.
    ///
    /// A scalar is one row. A tensor has a row for each entry, of a `value` and where it is `at`. A
    /// complex number is an array of its two parts.
    #[track_caller]
    pub fn read_host(&self) -> Pending<HostBatch> {
        let at = Location::caller();
        let of = |items: &Flat, form: Form| {
            Ok(Batch::of_elements(items, &form, at)?.blaming(at).read_host())
        };
        Pending::try_start(|| match self.data() {
            Data::Text(text) => {
                let schema = Schema::new(Kind::Text)?;
                Ok(Pending::ready(HostBatch::from_rows(&schema, [Datum::from(&**text)])))
            }
            Data::Number(number) => Ok(Pending::ready(number.to_host_batch())),
            Data::Scalar(items) => of(items, self.element(at)?.form()),
            Data::Sparse(tensor) => {
                let place = Form::Tuple(vec![Form::Scalar(Type::U32); tensor.shape().len()]);
                of(
                    &tensor.entries(at)?,
                    Form::Struct(vec![("at", place), ("value", self.element(at)?.form())]),
                )
            }
            _ => Ok(Batch::from_value(self, at)?.blaming(at).read_host()),
        })
    }
}
