//! From typed arrays to a batch.

use std::panic::Location;

use super::node::Node;
use super::{Batch, Path};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::trace::Form;
use crate::{Array, Element, Ragged, Result, lit};

/// What can be a field, a mask, indices or keys: a [`Batch`], an [`Array`] or a [`Ragged`] array,
/// or a reference to one.
pub trait ToBatch {
    /// See [`Batch::new`].
    ///
    /// # Errors
    ///
    /// Any that an array carries.
    fn to_batch(&self) -> Result<Batch>;
}

impl ToBatch for Batch {
    fn to_batch(&self) -> Result<Batch> {
        Ok(self.clone())
    }
}

impl<T: Element> ToBatch for Array<T> {
    #[track_caller]
    fn to_batch(&self) -> Result<Batch> {
        Batch::of_elements(self.flat()?, &T::form(), Location::caller())
    }
}

impl<T: Element> ToBatch for Ragged<T> {
    #[track_caller]
    fn to_batch(&self) -> Result<Batch> {
        Batch::of_lists(self.lists()?, &T::form(), Location::caller())
    }
}

impl<B: ToBatch + ?Sized> ToBatch for &B {
    #[track_caller]
    fn to_batch(&self) -> Result<Batch> {
        B::to_batch(self)
    }
}

impl Node {
    pub fn of_array<T: Element>(array: &Array<T>, at: SourceLine) -> Result<Self> {
        Self::of_elements(array.flat()?, &T::form(), at)
    }

    pub fn of_elements(elements: &Flat, form: &Form, at: SourceLine) -> Result<Self> {
        // Each scalar goes its own way from here, and must not repeat the work for all of them.
        let count = elements.types().len();
        let elements = if count > 1 { &elements.settled(at)? } else { elements };
        let mut scalars =
            (0..count).map(|own| Flat { segments: None, ..elements.components(own..own + 1) });
        Self::of_scalars(&mut scalars, form, &elements.blanks(), at)
    }

    fn of_scalars(
        scalars: &mut dyn Iterator<Item = Flat>,
        form: &Form,
        slots: &Flat,
        at: SourceLine,
    ) -> Result<Self> {
        let own =
            matches!(form, Form::Scalar(_) | Form::Optional(_)).then(|| scalars.next()).flatten();
        let mut part = |form| Self::of_scalars(scalars, form, slots, at);
        match form {
            Form::Scalar(_) => Ok(Self::values(own.expect("the element has that scalar"))),
            Form::Optional(inner) => part(inner)?.masked(own.as_ref(), at),
            Form::Struct(fields) => {
                let fields = fields.iter().map(|(name, form)| Ok((name.to_string(), part(form)?)));
                Self::record(slots, fields.collect::<Result<Vec<_>>>()?)
            }
            Form::Tuple(forms) => {
                let fields = forms
                    .iter()
                    .zip(0..)
                    .map(|(form, place)| Ok((format!("{place}"), part(form)?)));
                Self::record(slots, fields.collect::<Result<Vec<_>>>()?)
            }
            Form::Array(form, len) => {
                let parts = (0..*len).map(|_| part(form)).collect::<Result<Vec<_>>>()?;
                let all = Self::concat(&parts.iter().collect::<Vec<_>>(), &Path::ROOT, at)?;
                let len = *len as u32;
                let in_turn = |item| item % lit(len) * slots.extent.len() + item / lit(len);
                all.pick(&all.slots.generate_words(at, in_turn)?, at)?.grouped(len, slots.clone())
            }
        }
    }
}

impl Batch {
    pub(crate) fn of_elements(elements: &Flat, form: &Form, at: SourceLine) -> Result<Self> {
        Node::of_elements(elements, form, at).map(Self::of)
    }

    pub(crate) fn of_lists(lists: Lists, form: &Form, at: SourceLine) -> Result<Self> {
        let mut node = Node::of_elements(&lists.flatten(at)?, form, at)?;
        if lists.features != 1 {
            node = node.grouped(lists.features, lists.rows.each_item())?;
        }
        let listed = |item: Node, rows: Rows| item.fitted(&rows.each_item(), at)?.listed(rows);
        lists.outer.into_iter().chain([lists.rows]).rev().try_fold(node, listed).map(Self::of)
    }

    /// The items of an [`Array`] as rows, or the rows of a [`Ragged`] array as lists.
    ///
    /// A struct keeps the names of its fields, and a tuple's are `0`, `1` and so on. Several features
    /// become an array. Stored columns are shared, except those of arrays and vectors.
    ///
    /// # Errors
    ///
    /// Any that the array carries.
    #[track_caller]
    pub fn new(values: impl ToBatch) -> Result<Self> {
        values.to_batch()
    }
}
