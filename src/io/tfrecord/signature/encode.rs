//! A row as an `Example`. A hidden slot is written as a blank, so the lengths always add up.

use std::ops::Range;

use super::{Node, Shape, Signature};
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::codec::Doubles;
use crate::io::tfrecord::columns::Shown;
use crate::io::tfrecord::wire::{Map, put_entry, put_integers, put_map};
use crate::nested::HostBatch;

impl Signature {
    /// Adds the message for a row of a batch that has this schema.
    pub fn put_row(
        &self,
        batch: &HostBatch,
        row: usize,
        doubles: Doubles,
        out: &mut Vec<u8>,
    ) -> Outcome {
        put_map(out, Map::Features, |out| {
            Example { keys: &self.keys, doubles, out }.put(
                &self.root,
                batch,
                row..row + 1,
                &Shown::All,
            )
        })
    }
}

struct Example<'a> {
    keys: &'a [String],
    doubles: Doubles,
    out: &'a mut Vec<u8>,
}

impl Example<'_> {
    /// Adds the features of `node` and of all below it.
    fn put(
        &mut self,
        node: &Node,
        column: &HostBatch,
        slots: Range<usize>,
        shown: &Shown,
    ) -> Outcome {
        let (own, children) = (column.layout.scalars(), column.layout.children());
        let items = column.start(slots.start)..column.start(slots.end);
        match &node.shape {
            Shape::Values(codec) => put_entry(self.out, &self.keys[node.position()], |out| {
                codec.write(column, slots, shown, self.doubles, out)
            }),
            Shape::Optional(inner) => {
                let masked = own.map(|mask| Shown::Where(shown, mask, 1));
                let shown = masked.as_ref().unwrap_or(shown);
                self.put_integers(node, slots.map(|slot| shown.has(slot).into()))?;
                self.put(inner, &children[0], items, shown)
            }
            Shape::List(item) => {
                self.put_integers(node, slots.map(|slot| column.items(slot).len() as i64))?;
                self.put(item, &children[0], items, &Shown::All)
            }
            Shape::Array(len, item) => {
                self.put(item, &children[0], items, &Shown::Items(shown, *len))
            }
            Shape::Struct(fields) => (fields.iter().zip(children))
                .try_for_each(|(field, child)| self.put(field, child, slots.clone(), shown)),
            Shape::Union(variants) => {
                let tags = own.expect("a union has tags");
                self.put_integers(node, slots.map(|slot| tags[slot].into()))?;
                variants.iter().zip(children).zip(0..).try_for_each(|((variant, child), tag)| {
                    self.put(variant, child, items.clone(), &Shown::Where(shown, tags, tag))
                })
            }
        }
    }

    fn put_integers(&mut self, node: &Node, values: impl ExactSizeIterator<Item = i64>) -> Outcome {
        put_entry(self.out, &self.keys[node.position()], |out| {
            put_integers(out, values);
            Ok(())
        })
    }
}
