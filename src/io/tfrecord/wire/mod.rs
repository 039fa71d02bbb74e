//! TensorFlow's messages as protobuf's bytes.
//!
//! ```text
//! Example         { 1: Features }
//! SequenceExample { 1: Features, 2: FeatureLists }
//! Features        { 1: repeated { 1: key, 2: Feature } }
//! FeatureLists    { 1: repeated { 1: key, 2: FeatureList } }
//! FeatureList     { 1: repeated Feature }
//! Feature         { one of 1: BytesList, 2: FloatList, 3: Int64List }
//! each list       { 1: repeated value }
//! ```

mod read;
mod write;

pub use read::{Feature, each_entry, each_item};
pub use write::{put_entry, put_floats, put_integers, put_item, put_map, put_strings};

/// The field that holds whatever a message repeats.
const ITEM: u32 = 1;
const KEY: u32 = 1;
const VALUE: u32 = 2;

/// The two maps of a record, by their fields' numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Map {
    Features = 1,
    FeatureLists = 2,
}

/// The three lists that a feature can be, by their fields' numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Bytes = 1,
    Float = 2,
    Int64 = 3,
}

impl ListKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytes => "bytes_list",
            Self::Float => "float_list",
            Self::Int64 => "int64_list",
        }
    }
}
