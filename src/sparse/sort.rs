//! Putting entries in order, by as few digits as what is known of their order allows.

use super::axis::Axis;
use super::entries::Entries;
use crate::Result;
use crate::backend::Builder;
use crate::error::SourceLine;
use crate::ir::{Builtin, Value};

/// The most bytes of a value that move in every pass. Past it an index does, and they follow once.
const CARRIED_BYTES: usize = 8;
/// The greatest mean length of rows that are sorted one by one.
const SHORT_ROWS: usize = 48;
/// Fewer entries than this take a radix sort whatever their rows, which is fewer kernels.
const BY_ROWS_FROM: u32 = 1 << 14;

impl Entries {
    /// The entries by these dimensions, from the most significant. Ties keep their order.
    pub fn sorted(self, order: &[usize], at: SourceLine) -> Result<Self> {
        let is_enough = |&count: &usize| self.order_after(&order[..count]).starts_with(order);
        let keys = &order[..(0..order.len()).find(is_enough).unwrap_or(order.len())];
        let sorted = match *keys {
            _ if keys.iter().all(|&k| self.shape[k] <= 1) => self.clone(),
            [outer, inner] if self.has_short_rows(outer) => {
                self.clone().sorted(&[outer], at)?.sorted_in_rows(outer, inner, at)?
            }
            _ => self.radix_sorted(keys, at)?,
        };
        Ok(Self { order: self.order_after(keys), ..sorted })
    }

    /// What is known of the order after a stable sort by `keys`.
    fn order_after(&self, keys: &[usize]) -> Vec<usize> {
        keys.iter().chain(self.order.iter().filter(|own| !keys.contains(own))).copied().collect()
    }

    fn has_short_rows(&self, dimension: usize) -> bool {
        let (rows, entries) = (self.shape[dimension], self.values.extent.capacity);
        let is_grouped = matches!(self.axes[dimension], Axis::Rows(_));
        entries >= BY_ROWS_FROM
            && (is_grouped || rows <= entries as usize)
            && entries as usize / SHORT_ROWS <= rows
    }

    /// Sorts by `inner` among the entries of each coordinate on `outer`, which are adjacent.
    fn sorted_in_rows(&self, outer: usize, inner: usize, at: SourceLine) -> Result<Self> {
        let rows = self.rows(outer, at)?;
        let others = (0..self.shape.len()).filter(|&k| k != outer && k != inner);
        let moved: Vec<usize> = [inner].into_iter().chain(others).collect();
        let items = rows.blank(1, at)?.with_scalars(self.with_dimensions(&moved).items(at)?);
        let items = items.sorted(1, false, at)?;
        let mut sorted = Self { values: items.unzip(moved.len())[1].clone(), ..self.clone() };
        sorted.axes[outer] = Axis::Rows(rows);
        for (k, &dimension) in moved.iter().enumerate() {
            sorted.axes[dimension] = Axis::Listed(items.components(k..k + 1));
        }
        Ok(sorted)
    }

    fn radix_sorted(&self, keys: &[usize], at: SourceLine) -> Result<Self> {
        let values = &self.values;
        if values.types().iter().map(|ty| ty.size()).sum::<usize>() > CARRIED_BYTES {
            let sorted =
                Self { values: values.indices(at)?, ..self.clone() }.radix_sorted(keys, at)?;
            return Ok(Self { values: values.gather(&sorted.values, at)?, ..sorted });
        }
        let bits = |&dimension: &usize| self.shape[dimension].next_power_of_two().ilog2();
        let key = |b: &mut Builder, item: &[Value]| {
            packed(b, keys.iter().rev().map(|dimension| (item[*dimension], bits(dimension))))
        };
        let items = self.items(at)?;
        let columns = items.sort_by_words(keys.iter().map(bits).sum(), key, at)?;
        Ok(self.with_items(&items.sibling(&items.extent, &columns)))
    }
}

/// The words that hold some numbers side by side, given each with its bits, from the lowest.
fn packed(b: &mut Builder, numbers: impl Iterator<Item = (Value, u32)>) -> Vec<Value> {
    let (mut words, mut filled) = (Vec::new(), 0);
    for (number, bits) in numbers.filter(|&(_, bits)| bits > 0) {
        let used = filled % 32;
        filled += bits;
        let Some(last) = words.last_mut().filter(|_| used > 0) else {
            words.push(number);
            continue;
        };
        let [left, right] = [used, 32 - used].map(|shift| b.number(shift));
        let low = b.apply(Builtin::Shl, &[number, left]);
        *last = b.or(*last, low);
        if used + bits > 32 {
            words.push(b.apply(Builtin::Shr, &[number, right]));
        }
    }
    words
}
