//! The arguments of a call.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;

use smallvec::SmallVec;

use super::{ToValue, Value};
use crate::Error;
use crate::notation::{Name, enclose};

/// Values by position, and then values by name. An array or a tuple of [`ToValue`]s converts into
/// the positional ones. It prints as their types.
///
/// It carries any error in making a value, or a name that is given twice, to the call.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Arguments {
    positional: SmallVec<[Value; 4]>,
    named: Vec<(Cow<'static, str>, Value)>,
    error: Option<Box<Error>>,
}

impl Arguments {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// These, and one more by position.
    #[track_caller]
    pub fn with(mut self, value: impl ToValue) -> Self {
        match value.to_value() {
            Ok(value) => self.positional.push(value),
            Err(error) => _ = self.error.get_or_insert(error.into()),
        }
        self
    }

    /// These, and one more by name.
    #[track_caller]
    pub fn named(mut self, name: impl Into<Cow<'static, str>>, value: impl ToValue) -> Self {
        let name = name.into();
        let value = match self.get(&name) {
            Some(_) => {
                Error::invalid(format!("the argument {name:?} is given twice"), Location::caller())
            }
            None => value.to_value(),
        };
        match value {
            Ok(value) => self.named.push((name, value)),
            Err(error) => _ = self.error.get_or_insert(error.into()),
        }
        self
    }

    /// Those by position.
    pub fn positional(&self) -> &[Value] {
        &self.positional
    }

    /// Those by name, in the order that they were given.
    pub fn names(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.named.iter().map(|(name, value)| (&**name, value))
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.names().find(|&(own, _)| own == name).map(|(_, value)| value)
    }

    pub(super) fn error(&self) -> Option<&Error> {
        self.error.as_deref()
    }
}

impl fmt::Display for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self
            .positional
            .iter()
            .map(|own| (None, own))
            .chain(self.names().map(|(name, own)| (Some(name), own)));
        enclose(f, ["(", ")"], all, |f, (name, value)| match name {
            Some(name) => write!(f, "{} = {value}", Name(name)),
            None => write!(f, "{value}"),
        })
    }
}

impl<T: ToValue> FromIterator<T> for Arguments {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        values.into_iter().fold(Self::new(), Self::with)
    }
}

impl<T: ToValue, const N: usize> From<[T; N]> for Arguments {
    fn from(values: [T; N]) -> Self {
        Self::from_iter(values)
    }
}

impl From<&Self> for Arguments {
    fn from(arguments: &Self) -> Self {
        arguments.clone()
    }
}

macro_rules! tuples {
    ($(($($T:ident $k:tt),+))*) => {$(
        impl<$($T: ToValue),+> From<($($T,)+)> for Arguments {
            #[track_caller]
            fn from(values: ($($T,)+)) -> Self {
                Self::new()$(.with(values.$k))+
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
