//! A batch as the arrays of its flat signature.

use std::fmt;
use std::panic::Location;

use indexmap::IndexMap;

use super::layout::Layout;
use super::node::Node;
use super::{Batch, Schema};
use crate::array::Flat;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Array, Device, Error, Result, ScalarType, Type};

/// An array for each [`Leaf`](super::Leaf) of a signature, under its [key](super::Leaf::key), and
/// the number of rows that they make. [`Batch::flatten`] gives these, and [`Batch::nest`] takes them.
///
/// ```
/// # use sprag::{Batch, HostBatch};
/// # let device = sprag::Device::auto()?;
/// let words = Batch::from_host(&device, &HostBatch::from_rows(&"text".parse()?, ["ab", "c"])?)?;
/// let mut leaves = Batch::record([("word", words)])?.flatten();
/// assert_eq!(leaves.get::<u32>("word#rows")?.read().wait()?, [0, 2, 3]);
///
/// leaves.insert("word", &leaves.get::<u8>("word")?.map(|letter| letter - 32))?;
/// let loud = Batch::nest(&"{word: text}".parse()?, &leaves).wait()?.field("word")?;
/// assert_eq!(loud.read_host().wait()?.row(0), Some("AB".into()));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct Leaves {
    pub(super) slots: Flat,
    /// That of the batch that they came from.
    pub(super) schema: Option<Schema>,
    pub(super) buffers: IndexMap<String, Buffer>,
}

#[derive(Clone)]
pub(super) enum Buffer {
    /// One that a user has given.
    Given(Flat),
    Scalars(Flat),
    /// A mask for these slots, none of which is null.
    NoNulls(Flat),
    Rows(Rows),
}

impl Buffer {
    pub fn ty(&self) -> Type {
        match self {
            Self::Given(scalars) | Self::Scalars(scalars) => scalars.types()[0],
            Self::NoNulls(_) => Type::Bool,
            Self::Rows(_) => Type::U32,
        }
    }

    pub fn scalars(&self, at: SourceLine) -> Result<Flat> {
        match self {
            Self::Given(scalars) | Self::Scalars(scalars) => Ok(scalars.clone()),
            Self::NoNulls(slots) => slots.all_set(at),
            Self::Rows(rows) => {
                let extent = rows.each_row().len_plus(&Extent::exactly(1), at)?;
                Ok(Flat::stored(&rows.device, extent, std::slice::from_ref(&rows.offsets)))
            }
        }
    }
}

impl Leaves {
    /// No arrays yet, for a batch of this many rows.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] past 2^31 - 1 rows.
    pub fn new(device: &Device, rows: usize) -> Result<Self> {
        let slots = Flat::blank(device, &Extent::try_new(rows as u64)?);
        Ok(Self { slots, schema: None, buffers: IndexMap::new() })
    }

    /// The key and the type of each array: in the order of the signature, and then as they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Type)> {
        self.buffers.iter().map(|(key, buffer)| (key.as_str(), buffer.ty()))
    }

    /// The array under `key`. A mask with no nulls is lazy, and takes no memory.
    ///
    /// # Errors
    ///
    /// [`Error::MissingField`] if there is none, and [`Error::FieldMismatch`] if it is not of `T`s.
    #[track_caller]
    pub fn get<T: ScalarType>(&self, key: &str) -> Result<Array<T>> {
        let at = Location::caller();
        self.buffer(key, T::TYPE, at)?.scalars(at).map(Flat::typed)
    }

    pub(super) fn buffer(&self, key: &str, ty: Type, at: SourceLine) -> Result<&Buffer> {
        match self.buffers.get(key) {
            Some(buffer) if buffer.ty() == ty => Ok(buffer),
            Some(buffer) => Err(Error::field_mismatch(key, ty, buffer.ty(), at)),
            None => Err(Error::MissingField { path: key.into(), at }),
        }
    }

    /// Puts `array` under `key`, in place of any that is there.
    ///
    /// # Errors
    ///
    /// Any that the array carries, and [`Error::WrongDevice`].
    #[track_caller]
    pub fn insert<T: ScalarType>(
        &mut self,
        key: impl Into<String>,
        array: &Array<T>,
    ) -> Result<()> {
        self.slots.require_same_device(array.flat()?, Location::caller())?;
        self.buffers.insert(key.into(), Buffer::Given(array.flat()?.clone()));
        Ok(())
    }

    /// Removes the array under `key`, and returns whether there was one.
    pub fn remove(&mut self, key: &str) -> bool {
        self.buffers.shift_remove(key).is_some()
    }
}

impl fmt::Debug for Leaves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl Node {
    fn add_buffers(&self, buffers: &mut Vec<Buffer>) {
        buffers.extend(match &self.layout {
            Layout::List(rows, _) => Some(Buffer::Rows(rows.clone())),
            Layout::Nullable(None, _) => Some(Buffer::NoNulls(self.slots.clone())),
            layout => layout.scalars().cloned().map(Buffer::Scalars),
        });
        self.layout.children().iter().for_each(|child| child.add_buffers(buffers));
    }
}

impl Batch {
    /// The arrays of its schema's [signature](Schema::signature). Nothing is copied.
    ///
    /// A struct's fields and a union's variants each have a value for every one of their parent's,
    /// even behind a null or for another variant. Such a value means nothing, and such a list is empty.
    pub fn flatten(&self) -> Leaves {
        let mut buffers = Vec::new();
        self.node.add_buffers(&mut buffers);
        let keys = self.schema().signature().into_iter().map(|leaf| leaf.key());
        let (slots, schema) = (self.node.slots.clone(), Some(self.schema().clone()));
        Leaves { slots, schema, buffers: keys.zip(buffers).collect() }
    }
}
