//! Converting a dictionary once, however many batches in a row share it.

use crate::Result;

/// For each enum of a schema, in order, the dictionary that it last had and what that became.
pub(super) struct Recent<K, V> {
    pairs: Vec<(K, V)>,
    next: usize,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { pairs: Vec::new(), next: 0 }
    }
}

impl<K: Clone, V: Clone> Recent<K, V> {
    /// Goes back to the first enum, for another batch.
    pub fn rewind(&mut self) {
        self.next = 0;
    }

    /// What the next enum's dictionary becomes.
    pub fn convert(
        &mut self,
        dictionary: &K,
        is_same: fn(&K, &K) -> bool,
        convert: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        match self.pairs.get_mut(self.next) {
            Some((last, _)) if is_same(last, dictionary) => {}
            Some(pair) => *pair = (dictionary.clone(), convert()?),
            None => self.pairs.push((dictionary.clone(), convert()?)),
        }
        self.next += 1;
        Ok(self.pairs[self.next - 1].1.clone())
    }
}
