//! Records with lists and missing values. The [manual](crate::manual::nested) has an overview.

mod build;
mod collate;
mod concat;
mod cursor;
mod datum;
mod dictionary;
mod fields;
mod flatten;
mod host;
mod layout;
mod nest;
mod node;
mod notation;
mod nulls;
mod numbers;
mod path;
mod print;
mod rearrange;
mod schema;
mod select;
mod signature;
mod sort;
mod take;
mod text;
mod transfer;
mod wide;
mod wrap;

use std::fmt;
use std::panic::Location;

pub use datum::Datum;
pub use dictionary::Dictionary;
pub(crate) use dictionary::Merging;
pub use flatten::Leaves;
pub use host::HostBatch;
#[cfg(any(feature = "arrow", feature = "tfrecord"))]
pub(crate) use layout::Layout;
pub use path::Path;
pub(crate) use print::clip;
pub use schema::{DateUnit, Field, Kind, Schema, TimeUnit};
pub use signature::{Leaf, Role};
pub use text::Comparand;
pub use wrap::ToBatch;

use self::node::Node;
use crate::error::SourceLine;
use crate::{Device, Error, Pending, Result};

/// Rows of one [`Schema`] on a device: usually records, but a [field](Self::field) of a batch is a
/// batch too. It is cheap to clone, and no operation changes it.
///
/// ```
/// use sprag::nested::{Batch, Datum, HostBatch};
/// # let device = sprag::Device::auto()?;
/// let rows = [("Ada", vec![3, 1]), ("Grace", vec![]), ("Alan", vec![7])]
///     .map(|(name, scores)| Datum::record([("name", name.into()), ("scores", scores.into())]));
/// let host = HostBatch::from_rows(&"{name: text, scores: [i32]}".parse()?, rows)?;
/// let people = Batch::from_host(&device, &host)?;
///
/// let some = people.filter_by(&people.field("name")?.starts_with("A")?)?;
/// assert_eq!(some.field("scores")?.ragged::<i32>()?.sum_rows()?.read().wait()?, [4, 7]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a batch does nothing until a result is asked for"]
pub struct Batch {
    node: Node,
    /// The field that it was taken from, for messages.
    path: Path,
    /// The user's line, if the library is making the next call on their behalf.
    line: Option<SourceLine>,
}

impl Batch {
    fn of(node: Node) -> Self {
        Self { node, path: Path::ROOT, line: None }
    }

    /// Other values for the same field.
    fn with(&self, node: Node) -> Self {
        Self { node, path: self.path.clone(), line: None }
    }

    /// This batch, for a call whose errors belong to `line`.
    pub(crate) fn blaming(self, line: SourceLine) -> Self {
        Self { line: Some(line), ..self }
    }

    #[track_caller]
    fn line(&self) -> SourceLine {
        self.line.unwrap_or(Location::caller())
    }

    /// The batch that `derive` makes, given the user's line.
    #[track_caller]
    fn derive(&self, derive: impl FnOnce(&Node, SourceLine) -> Result<Node>) -> Result<Self> {
        Ok(self.with(derive(&self.node, self.line())?))
    }

    /// The type of its rows.
    pub fn schema(&self) -> &Schema {
        &self.node.schema
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.node.slots.device
    }

    /// The number of rows. It is ready at once, unless it comes from a filter.
    #[track_caller]
    pub fn len(&self) -> Pending<usize> {
        self.node.slots.read_len(self.line())
    }

    /// Computes and stores each column that is lazy, in one pass for each.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`](crate::Array::collect). Every operation that returns a `Result`
    /// can fail in those ways.
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        self.derive(Node::collect)
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extent = &self.node.slots.extent;
        let bound = if extent.count.is_some() { "up to " } else { "" };
        write!(f, "Batch<{}>[{bound}{}]", self.schema(), extent.capacity)
    }
}

impl Error {
    /// An [`Error::FieldMismatch`], whose types are cut to a length that can be read.
    pub(crate) fn field_mismatch(
        path: impl ToString,
        expected: impl fmt::Display,
        found: impl fmt::Display,
        at: SourceLine,
    ) -> Self {
        let (expected, found) = (clip(expected, 120), clip(found, 120));
        Self::FieldMismatch { path: path.to_string(), expected, found, at }
    }
}
