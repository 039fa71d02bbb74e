//! Records as rows of a schema.
//!
//! No slots are made on the word of a length. Some feature must first have a value for each.

use std::sync::Arc;

use super::row::Row;
use super::{Node, Shape, Signature};
use crate::backend::Extent;
use crate::io::Problem;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::columns::{self, Shown, offset, total};
use crate::io::tfrecord::entries::Entries;
use crate::io::tfrecord::pipeline::Decoder;
use crate::io::tfrecord::record::Record;
use crate::io::tfrecord::wire::Map;
use crate::nested::{HostBatch, Layout};

impl Decoder for Arc<Signature> {
    type Rows = HostBatch;

    fn empty(&self) -> HostBatch {
        self.empty.clone()
    }

    fn decode<'a>(
        &'a self,
        records: impl Iterator<Item = Outcome<Record<'a>>>,
    ) -> Outcome<HostBatch> {
        let keys_in = |map| self.keys.iter().map(move |key| (map, key.as_bytes()));
        let mut entries = Entries::new(keys_in(Map::Features).chain(keys_in(Map::FeatureLists)));
        let mut batch = self.empty();
        for record in records {
            let Record { place, data } = record?;
            let pushed = entries.load(data).and_then(|()| {
                let (features, feature_lists) = entries.values.split_at(self.keys.len());
                let message =
                    |&position: &usize| Some((position, features.get(position)?.as_deref()?));
                let row = Row::new(
                    &self.keys,
                    entries.present.iter().filter_map(message),
                    feature_lists,
                )?;
                row.fill(&self.root, &mut batch, Share::Whole, &Shown::All)
            });
            pushed.map_err(|problem| problem.in_record(place))?;
        }
        Ok(batch)
    }

    fn append(&self, batch: &mut HostBatch, more: HostBatch) -> Outcome {
        columns::append(batch, &more)
    }

    fn finish(&self, mut batch: HostBatch) -> Outcome<HostBatch> {
        columns::drop_full_masks(&mut batch);
        Ok(batch)
    }
}

/// The slots that a row has in a node.
#[derive(Clone, Copy)]
enum Share {
    /// The node is in no list or array, so it has one slot, which has all of the values below it.
    Whole,
    Items(usize),
}

impl Share {
    fn count(self) -> usize {
        if let Self::Items(count) = self { count } else { 1 }
    }
}

impl Row<'_> {
    /// Adds its slots to the column of `node`.
    fn fill(&self, node: &Node, column: &mut HostBatch, share: Share, shown: &Shown) -> Outcome {
        let (start, count) = (column.len, share.count());
        let end = offset(start.saturating_add(count)).map_err(|problem| self.blame(node, problem));
        column.len = end? as usize;
        let slots = start..column.len;
        match (&node.shape, &mut column.layout) {
            (Shape::Values(codec), _) => {
                self.read(node, count, |feature| codec.read(feature, column, slots, shown))
            }
            (Shape::Optional(inner), Layout::Nullable(Some(mask), child)) => {
                if self.has_feature(node) {
                    self.read_integers(node, slots, 1, |slot, flag| {
                        mask.push(u8::from(flag == 1 && shown.has(slot)));
                        Ok(())
                    })?;
                } else if self.has_value(inner) {
                    mask.extend(slots.map(|slot| u8::from(shown.has(slot))));
                } else {
                    mask.resize(slots.end, 0);
                    return child.push_blanks(count).map_err(Problem::past_limit);
                }
                self.fill(inner, child, share, &Shown::Where(&Shown::All, mask, 1))
            }
            (Shape::List(item), Layout::List(offsets, child))
                if matches!(share, Share::Whole) && !self.has_feature(node) =>
            {
                if shown.has(start) {
                    self.fill_only_list(item, child)?;
                }
                offsets.push(child.len as u32);
                Ok(())
            }
            (Shape::List(item), Layout::List(offsets, child)) => {
                self.read_integers(node, slots, Extent::MAX as usize, |slot, len| {
                    if len > 0 && !shown.has(slot) {
                        return Err(Problem::unexpected("0 for a list that is hidden", len));
                    }
                    offsets.push(offset(total(offsets) + len)?);
                    Ok(())
                })?;
                self.fill_items(item, child, total(offsets) - child.len)
            }
            (Shape::Array(len, item), Layout::Array(_, child)) => {
                let items = Share::Items(count.saturating_mul(*len));
                self.fill(item, child, items, &Shown::Items(shown, *len))
            }
            (Shape::Struct(fields), Layout::Struct(children)) => (fields.iter().zip(children))
                .try_for_each(|(field, child)| self.fill(field, child, share, shown)),
            (Shape::Union(variants), Layout::Union(tags, children)) => {
                let greatest = variants.len() - 1;
                self.read_integers(node, slots, greatest, |slot, tag| {
                    tags.push(if shown.has(slot) { tag as u8 } else { 0 });
                    Ok(())
                })?;
                variants.iter().zip(children).zip(0..).try_for_each(|((variant, child), tag)| {
                    self.fill(variant, child, share, &Shown::Where(shown, tags, tag))
                })
            }
            _ => unreachable!("the node and the column have one schema"),
        }
    }

    /// Adds as many items as some lists' lengths claim, if there are values for them.
    fn fill_items(&self, item: &Node, column: &mut HostBatch, count: usize) -> Outcome {
        if item.witness().is_some() {
            let checked = match self.count(item) {
                None if count > 0 => Err(Problem::MissingFeature),
                found => Problem::check_length("items by the lengths", count, found.unwrap_or(0)),
            };
            checked.map_err(|problem| self.blame(item, problem))?;
        }
        self.fill(item, column, Share::Items(count), &Shown::All)
    }

    /// Adds the items of a list that has no length: all of the values, or else one for each step.
    fn fill_only_list(&self, item: &Node, column: &mut HostBatch) -> Outcome {
        if self.has_feature_lists(item) && !self.has_features(item) {
            return self.each_step(item, |step| step.fill(item, column, Share::Whole, &Shown::All));
        }
        match self.count(item) {
            None if self.has_features(item) => Err(self.blame(item, Problem::MissingFeature)),
            count => self.fill(item, column, Share::Items(count.unwrap_or(0)), &Shown::All),
        }
    }
}
