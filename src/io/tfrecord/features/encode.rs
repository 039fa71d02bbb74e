//! The columns of a table as features under their names.

use crate::io::Problem;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::blame::brief;
use crate::io::tfrecord::codec::{Codec, Doubles};
use crate::io::tfrecord::columns::Shown;
use crate::io::tfrecord::wire::{Map, put_entry, put_item, put_map};
use crate::nested::{HostBatch, Kind, Layout};
use crate::{Schema, Type};

pub struct FeatureEncoder<'a> {
    features: Vec<Named<'a>>,
    feature_lists: Vec<Named<'a>>,
    doubles: Doubles,
}

struct Named<'a> {
    name: &'a str,
    column: &'a HostBatch,
    /// That of its values. A unit has none.
    codec: Option<Codec>,
}

impl<'a> FeatureEncoder<'a> {
    pub fn new(batch: &'a HostBatch, doubles: Doubles) -> Outcome<Self> {
        let Kind::Struct(fields) = batch.schema.kind() else {
            let found = format!("rows of {}, which has no names", brief(&batch.schema));
            return Err(Problem::NotAFeature { found });
        };
        let (mut features, mut feature_lists) = (Vec::new(), Vec::new());
        for (field, column) in fields.iter().zip(batch.layout.children()) {
            let (depth, values) = innermost(&field.schema);
            let codec = Codec::of(values);
            let columns = match (depth, &codec) {
                (_, Some(Codec::Scalar(Type::U64))) => None,
                (_, Some(Codec::Scalar(Type::F64))) if doubles == Doubles::Bits => None,
                (_, None) if *values.kind() != Kind::Unit => None,
                (0, _) | (1, Some(_)) => Some(&mut features),
                (1, None) | (2, Some(_)) => Some(&mut feature_lists),
                _ => None,
            };
            let refusal = || Problem::NotAFeature { found: brief(&field.schema) };
            let columns = columns.ok_or_else(|| refusal().in_feature(&field.name))?;
            columns.push(Named { name: &field.name, column, codec });
        }
        Ok(Self { features, feature_lists, doubles })
    }

    pub fn put_row(&self, row: usize, out: &mut Vec<u8>) -> Outcome {
        put_map(out, Map::Features, |out| {
            self.features.iter().try_for_each(|own| {
                put_entry(out, own.name, |out| self.put_feature(own, own.column, row, out))
            })
        })?;
        if self.feature_lists.is_empty() {
            return Ok(());
        }
        put_map(out, Map::FeatureLists, |out| {
            self.feature_lists.iter().try_for_each(|own| {
                let Some(lists) = unless_null(own.column, row) else { return Ok(()) };
                let steps = &lists.layout.children()[0];
                put_entry(out, own.name, |out| {
                    let put = |step| put_item(out, |out| self.put_feature(own, steps, step, out));
                    lists.items(row).try_for_each(put)
                })
            })
        })
    }

    /// Adds a slot that is a value or a list of them. A null or a unit leaves the feature no kind.
    fn put_feature(
        &self,
        own: &Named,
        node: &HostBatch,
        slot: usize,
        out: &mut Vec<u8>,
    ) -> Outcome {
        let (Some(codec), Some(node)) = (&own.codec, unless_null(node, slot)) else {
            return Ok(());
        };
        let (values, slots) = match node.schema.kind() {
            Kind::List(_) | Kind::Array(..) => (&node.layout.children()[0], node.items(slot)),
            _ => (node, slot..slot + 1),
        };
        let values = match &values.layout {
            Layout::Nullable(Some(mask), _) if mask[slots.clone()].contains(&0) => {
                return Err(Problem::NotAFeature { found: "a null among values".into() });
            }
            Layout::Nullable(_, inner) => inner,
            _ => values,
        };
        codec.write(values, slots, &Shown::All, self.doubles, out)
    }
}

/// How many lists and arrays are inside one another, and what the last of them holds.
fn innermost(schema: &Schema) -> (usize, &Schema) {
    match schema.required().kind() {
        Kind::List(item) | Kind::Array(item, _) => {
            let (depth, values) = innermost(item);
            (depth + 1, values)
        }
        _ => (0, schema.required()),
    }
}

/// The node that has the value of a slot.
fn unless_null(node: &HostBatch, slot: usize) -> Option<&HostBatch> {
    match &node.layout {
        Layout::Nullable(Some(mask), _) if mask[slot] == 0 => None,
        Layout::Nullable(_, inner) => Some(inner),
        _ => Some(node),
    }
}
