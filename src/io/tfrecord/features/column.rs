//! The column of one feature or feature list, which can grow before its kind is known.

use crate::io::Problem;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::blame::Place;
use crate::io::tfrecord::columns::{append_offsets, offset, total};
use crate::io::tfrecord::wire::{self, Feature, ListKind, Map};
use crate::nested::{HostBatch, Kind, Layout};
use crate::{Schema, Type};

/// The mask and the offsets of optional lists.
#[derive(Clone)]
struct Lists {
    mask: Vec<u8>,
    offsets: Vec<u32>,
}

impl Lists {
    fn new() -> Self {
        Self { mask: Vec::new(), offsets: vec![0] }
    }

    #[inline]
    fn push(&mut self, is_present: bool, end: usize) -> Outcome {
        self.mask.push(is_present.into());
        self.offsets.push(offset(end)?);
        Ok(())
    }

    /// Adds nulls until there are `len`.
    #[inline]
    fn pad(&mut self, len: usize) {
        if self.mask.len() < len {
            self.mask.resize(len, 0);
            self.offsets.resize(len + 1, total(&self.offsets) as u32);
        }
    }

    fn append(&mut self, more: &Self) -> Outcome {
        offset(self.mask.len() + more.mask.len())?;
        self.mask.extend_from_slice(&more.mask);
        append_offsets(&mut self.offsets, &more.offsets)
    }

    fn around(self, item: HostBatch) -> HostBatch {
        let inner = list(Kind::List(item.schema.clone()), self.offsets, item);
        let (schema, len) = (inner.schema.optional(), inner.len);
        let mask = Some(self.mask).filter(|mask| mask.contains(&0));
        HostBatch { schema, len, layout: Layout::Nullable(mask, inner.into()) }
    }
}

fn list(kind: Kind, offsets: Vec<u32>, item: HostBatch) -> HostBatch {
    let (schema, len) = (Schema::unchecked(kind), offsets.len() - 1);
    HostBatch { schema, len, layout: Layout::List(offsets, item.into()) }
}

/// It stops at the last row that had its key, and the rest are null.
#[derive(Clone)]
pub struct Column {
    /// Its kind, and the first record that gave it one.
    pub kind: Option<(ListKind, Place)>,
    /// The steps of each row, if it is a feature list.
    steps: Option<Lists>,
    /// The values of each row, or of each step.
    features: Lists,
    /// The offsets of the values, if those are strings.
    strings: Vec<u32>,
    bytes: Vec<u8>,
}

impl Column {
    pub fn new(map: Map) -> Self {
        let steps = (map == Map::FeatureLists).then(Lists::new);
        Self { kind: None, steps, features: Lists::new(), strings: vec![0], bytes: Vec::new() }
    }

    /// Notes that the record at `place` has this kind.
    #[inline]
    pub fn settle(&mut self, kind: ListKind, place: Place) -> Outcome {
        match self.kind.get_or_insert((kind, place)).0 {
            earlier if earlier == kind => Ok(()),
            earlier => Err(Problem::KindChanged { earlier: earlier.name(), found: kind.name() }),
        }
    }

    #[inline]
    fn rows(&mut self) -> &mut Lists {
        self.steps.as_mut().unwrap_or(&mut self.features)
    }

    /// Makes `message` its value in a later `row` than any that it has.
    #[inline]
    pub fn push(&mut self, row: usize, message: &[u8], place: Place) -> Outcome {
        self.rows().pad(row);
        if self.steps.is_none() {
            return self.push_feature(message, place);
        }
        wire::each_item(message, |step| self.push_feature(step, place))?;
        let end = self.features.mask.len();
        self.rows().push(true, end)
    }

    fn push_feature(&mut self, message: &[u8], place: Place) -> Outcome {
        let Some(feature) = Feature::parse(message)? else {
            return self.features.push(false, total(&self.features.offsets));
        };
        self.settle(feature.kind, place)?;
        let Self { strings, bytes, .. } = self;
        let end = match feature.kind {
            ListKind::Bytes => {
                feature.each_run(|string| {
                    bytes.extend_from_slice(string);
                    strings.push(offset(bytes.len())?);
                    Ok(())
                })?;
                strings.len() - 1
            }
            ListKind::Float => {
                feature.copy_floats(bytes)?;
                bytes.len() / size_of::<f32>()
            }
            ListKind::Int64 => {
                feature.each_integer(|value| {
                    bytes.extend_from_slice(&value.to_ne_bytes());
                    Ok(())
                })?;
                bytes.len() / size_of::<i64>()
            }
        };
        self.features.push(true, end)
    }

    /// Adds a column of the same kind, whose first row is `row`.
    pub fn append(&mut self, row: usize, more: &Self) -> Outcome {
        self.rows().pad(row);
        if let (Some(steps), Some(more)) = (&mut self.steps, &more.steps) {
            steps.append(more)?;
        }
        self.features.append(&more.features)?;
        append_offsets(&mut self.strings, &more.strings)?;
        self.bytes.extend_from_slice(&more.bytes);
        Ok(())
    }

    /// The type of a column in `map` that has this kind.
    pub fn schema(map: Map, kind: Option<ListKind>) -> Schema {
        Self { kind: kind.map(|kind| (kind, Place::default())), ..Self::new(map) }.finish(0).schema
    }

    /// A column of `len` rows.
    pub fn finish(mut self, len: usize) -> HostBatch {
        self.rows().pad(len);
        let Self { kind, steps, features, strings, bytes } = self;
        let scalars = |ty: Type| HostBatch {
            schema: ty.into(),
            len: bytes.len() / ty.size(),
            layout: Layout::Values(bytes),
        };
        let features = match kind.map(|(kind, _)| kind) {
            Some(ListKind::Bytes) => features.around(list(Kind::Bytes, strings, scalars(Type::U8))),
            Some(ListKind::Float) => features.around(scalars(Type::F32)),
            Some(ListKind::Int64) => features.around(scalars(Type::I64)),
            None => {
                let units = HostBatch::empty(&Schema::unchecked(Kind::Unit));
                HostBatch { len: features.mask.len(), ..units }
            }
        };
        match steps {
            Some(steps) => steps.around(features),
            None => features,
        }
    }
}
