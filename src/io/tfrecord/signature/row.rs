//! What one record has for each node of a schema.

use std::ops::Range;

use super::{Node, Shape};
use crate::io::Problem;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::codec::check_kind;
use crate::io::tfrecord::entries::Entry;
use crate::io::tfrecord::wire::{self, Feature, ListKind};

/// A record, or one step of its feature lists. Each of its parts goes by the leaves' positions.
pub struct Row<'a> {
    keys: &'a [String],
    /// Those that have a kind, with their numbers of values.
    features: Vec<Option<(Feature<'a>, usize)>>,
    /// It is empty for a step.
    feature_lists: &'a [Entry<'a>],
}

impl<'a> Row<'a> {
    /// A row whose features are these messages, each with its position.
    pub fn new(
        keys: &'a [String],
        messages: impl Iterator<Item = (usize, &'a [u8])>,
        feature_lists: &'a [Entry<'a>],
    ) -> Outcome<Self> {
        let mut features: Vec<_> = keys.iter().map(|_| None).collect();
        for (position, message) in messages {
            let blame = |problem: Problem| problem.in_feature(&keys[position]);
            if let Some(feature) = Feature::parse(message).map_err(blame)? {
                let count = feature.count().map_err(blame)?;
                features[position] = Some((feature, count));
            }
        }
        Ok(Self { keys, features, feature_lists })
    }

    /// Names the feature of `node` in a problem. A node that has none takes the first below it.
    #[cold]
    pub fn blame(&self, node: &Node, problem: Problem) -> Problem {
        match node.witness() {
            Some(node) => problem.in_feature(&self.keys[node.position()]),
            None => problem,
        }
    }

    /// Whether the feature of `node` is there, and has a kind.
    pub fn has_feature(&self, node: &Node) -> bool {
        self.features[node.position()].is_some()
    }

    /// Has `read` take the feature of `node`, once it is known to have a value for each slot.
    #[inline]
    pub fn read(
        &self,
        node: &Node,
        count: usize,
        read: impl FnOnce(&Feature) -> Outcome,
    ) -> Outcome {
        let outcome = match &self.features[node.position()] {
            Some((feature, found)) if *found == count => read(feature),
            Some((_, found)) => Problem::check_length(values(count), count, *found),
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
        slots: Range<usize>,
        greatest: usize,
        mut visit: impl FnMut(usize, usize) -> Outcome,
    ) -> Outcome {
        self.read(node, slots.len(), |feature| {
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
    pub fn has_features(&self, node: &Node) -> bool {
        self.features[node.leaves.clone()].iter().any(Option::is_some)
    }

    pub fn has_feature_lists(&self, node: &Node) -> bool {
        self.feature_lists.get(node.leaves.clone()).into_iter().flatten().any(Option::is_some)
    }

    /// Whether an optional that has no mask has a value, given the node inside it.
    pub fn has_value(&self, inner: &Node) -> bool {
        let has_features = match inner.shape {
            // Some programs write a missing value as an empty list.
            Shape::Values(_) => self.count(inner).is_some_and(|count| count > 0),
            _ => self.has_features(inner),
        };
        has_features || self.has_feature_lists(inner)
    }

    /// How many slots of `node` there are values for, by the first feature that tells.
    pub fn count(&self, node: &Node) -> Option<usize> {
        match &node.shape {
            Shape::Array(len, item) => self.count(item)?.checked_div(*len),
            Shape::Struct(fields) => fields.iter().find_map(|field| self.count(field)),
            Shape::Optional(inner) if !self.has_feature(node) => self.count(inner),
            _ => self.features[node.position()].as_ref().map(|&(_, count)| count),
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
        (0..lists.iter().map(Vec::len).max().unwrap_or(0)).try_for_each(|step| {
            let lists = node.leaves.clone().zip(&lists);
            let messages =
                lists.filter_map(|(position, steps)| Some((position, *steps.get(step)?)));
            visit(&Row::new(self.keys, messages, &[])?)
        })
    }
}

fn values(count: usize) -> &'static str {
    if count == 1 { "value" } else { "values" }
}
