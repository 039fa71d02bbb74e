//! The entries of one record after another, found by their keys without a map for each record.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Outcome;
use super::wire::{self, Map};

pub type Key<'a> = (Map, &'a [u8]);

/// The message that a record has under a key, if any.
pub type Entry<'a> = Option<Cow<'a, [u8]>>;

/// Gives each key a number, in the order that they are first met.
pub struct Entries<'a> {
    pub keys: IndexSet<Key<'a>, FxBuildHasher>,
    /// What the latest record has for each key.
    pub values: Vec<Entry<'a>>,
    /// The keys that it has.
    pub present: Vec<usize>,
    /// The key that came first, and then the one that came after each. Most writers keep to one
    /// order, so a comparison with this saves a look-up.
    successors: Vec<usize>,
}

impl<'a> Entries<'a> {
    /// Starts with some distinct keys that are already `known`.
    pub fn new(known: impl Iterator<Item = Key<'a>>) -> Self {
        let keys: IndexSet<_, _> = known.collect();
        let (values, successors) = (vec![None; keys.len()], (0..=keys.len()).collect());
        Self { keys, values, present: Vec::new(), successors }
    }

    /// Moves on to another record. Of two entries with one key, the later counts.
    pub fn load(&mut self, record: &'a [u8]) -> Outcome {
        self.present.drain(..).for_each(|number| self.values[number] = None);
        let mut previous = 0;
        wire::each_entry(record, |map, name, value| {
            let mut number = self.successors[previous];
            if self.keys.get_index(number) != Some(&(map, name)) {
                number = self.look_up((map, name));
                self.successors[previous] = number;
            }
            if self.values[number].replace(value).is_none() {
                self.present.push(number);
            }
            previous = number + 1;
        })
    }

    fn look_up(&mut self, key: Key<'a>) -> usize {
        let (number, is_new) = self.keys.insert_full(key);
        if is_new {
            self.values.push(None);
            self.successors.push(number + 1);
        }
        number
    }
}
