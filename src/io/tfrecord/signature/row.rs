//! What one record has for each node of a schema.

use std::ops::Range;

use super::{Node, Shape};
use crate::io::Problem;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::codec::check_kind;
use crate::io::tfrecord::entries::Entry;
use crate::io::tfrecord::wire::{self, Feature, ListKind};

/// A record, or one step of its feature lists. Each slice goes by the positions of the leaves.
pub struct Row<'a> {
    pub keys: &'a [String],
    pub features: &'a [Entry<'a>],
    /// It is empty for a step.
    pub feature_lists: &'a [Entry<'a>],
}

impl<'a> Row<'a> {
    /// Names the feature of `node` in a problem. A node that has none takes the first below it.
    #[cold]
    pub fn blame(&self, node: &Node, problem: Problem) -> Problem {
        match node.witness() {
            Some(node) => problem.in_feature(&self.keys[node.position()]),
            None => problem,
        }
    }

    #[inline]
    fn at(&self, position: usize) -> Outcome<Option<Feature<'a>>> {
        let message = self.features[position].as_deref().unwrap_or_default();
        Feature::parse(message).map_err(|problem| problem.in_feature(&self.keys[position]))
    }

    /// The feature of `node`, unless it is absent or has no kind.
    #[inline]
    pub fn feature(&self, node: &Node) -> Outcome<Option<Feature<'a>>> {
        self.at(node.position())
    }

    /// Has `read` take the feature of `node`, once it is known to have a value for each slot.
    #[inline]
    pub fn read(
        &self,
        node: &Node,
        feature: Option<Feature>,
        count: usize,
        read: impl FnOnce(&Feature) -> Outcome,
    ) -> Outcome {
        let outcome = match feature {
            Some(feature) => (feature.count())
                .and_then(|found| Problem::check_length(values(count), count, found))
                .and_then(|()| read(&feature)),
            None if count == 0 => Ok(()),
            None => Err(Problem::MissingFeature),
        };
        outcome.map_err(|problem| self.blame(node, problem))
    }

    /// Visits each slot with its flag, length or tag, which is at most `greatest`.
    #[inline]
    pub fn read_integers(
        &self,
        node: &Node,
        feature: Option<Feature>,
        slots: Range<usize>,
        greatest: usize,
        mut visit: impl FnMut(usize, usize) -> Outcome,
    ) -> Outcome {
        self.read(node, feature, slots.len(), |feature| {
            check_kind(feature, &[ListKind::Int64])?;
            let mut slot = slots.start;
            feature.each_integer(|value| {
                let own = usize::try_from(value).ok().filter(|&own| own <= greatest);
                let refusal = || Problem::unexpected(format!("from 0 to {greatest}"), value);
                visit(slot, own.ok_or_else(refusal)?)?;
                slot += 1;
                Ok(())
            })
        })
    }

    /// Whether any feature at or below `node` has a kind.
    pub fn has_features(&self, node: &Node) -> Outcome<bool> {
        for position in node.leaves.clone() {
            if self.at(position)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn has_feature_lists(&self, node: &Node) -> bool {
        self.feature_lists.get(node.leaves.clone()).into_iter().flatten().any(Option::is_some)
    }

    /// Whether an optional that has no mask has a value, given the node inside it.
    pub fn has_value(&self, inner: &Node) -> Outcome<bool> {
        let has_features = match inner.shape {
            // Some programs write a missing value as an empty list.
            Shape::Values(_) => self.count(inner)?.is_some_and(|count| count > 0),
            _ => self.has_features(inner)?,
        };
        Ok(has_features || self.has_feature_lists(inner))
    }

    /// How many slots of `node` there are values for, by the first feature that tells.
    pub fn count(&self, node: &Node) -> Outcome<Option<usize>> {
        match &node.shape {
            Shape::Array(len, item) => Ok(self.count(item)?.and_then(|all| all.checked_div(*len))),
            Shape::Struct(fields) => {
                fields.iter().find_map(|field| self.count(field).transpose()).transpose()
            }
            shape => match (self.feature(node)?, shape) {
                (Some(feature), _) => {
                    feature.count().map(Some).map_err(|problem| self.blame(node, problem))
                }
                (None, Shape::Optional(inner)) => self.count(inner),
                (None, _) => Ok(None),
            },
        }
    }

    /// Visits each step of the feature lists below `node`. One that ends early is absent from then on.
    pub fn each_step(&self, node: &Node, mut visit: impl FnMut(&Row) -> Outcome) -> Outcome {
        let mut lists = Vec::new();
        for position in node.leaves.clone() {
            let mut steps = Vec::new();
            let message = self.feature_lists[position].as_deref().unwrap_or_default();
            let listed = wire::each_item(message, |step| {
                steps.push(step);
                Ok(())
            });
            listed.map_err(|problem| problem.in_feature(&self.keys[position]))?;
            lists.push(steps);
        }
        let mut features = vec![None; node.leaves.end];
        (0..lists.iter().map(Vec::len).max().unwrap_or(0)).try_for_each(|step| {
            for (feature, steps) in features[node.leaves.clone()].iter_mut().zip(&lists) {
                *feature = steps.get(step).map(|&message| message.into());
            }
            visit(&Row { keys: self.keys, features: &features, feature_lists: &[] })
        })
    }
}

fn values(count: usize) -> &'static str {
    if count == 1 { "value" } else { "values" }
}
