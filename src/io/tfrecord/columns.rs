//! What decoding and encoding need of a batch on the host.

use super::Outcome;
use crate::backend::Extent;
use crate::io::Problem;
use crate::nested::{HostBatch, Layout};

/// Which slots of a node are not hidden. It is worked out only for the slots that are asked about.
pub enum Shown<'a> {
    All,
    /// Those that are shown in the parent, and whose byte in its mask or its tags is this one.
    Where(&'a Shown<'a>, &'a [u8], u8),
    /// The items of those that are shown in an array of this length.
    Items(&'a Shown<'a>, usize),
}

impl Shown<'_> {
    #[inline]
    pub fn has(&self, mut slot: usize) -> bool {
        let mut node = self;
        loop {
            match *node {
                Self::All => return true,
                Self::Where(_, bytes, chosen) if bytes[slot] != chosen => return false,
                Self::Where(parent, ..) => node = parent,
                Self::Items(parent, len) => (node, slot) = (parent, slot / len),
            }
        }
    }
}

/// A number of slots as an offset, if a column can have so many.
#[inline]
pub fn offset(slots: usize) -> Outcome<u32> {
    match slots <= Extent::MAX as usize {
        true => Ok(slots as u32),
        false => Err(too_many(slots)),
    }
}

#[cold]
fn too_many(slots: usize) -> Problem {
    let what = "number of values or bytes in a column";
    Problem::TooLarge { what, found: slots.to_string(), limit: Extent::MAX }
}

/// The number of items in all of the lists that have these offsets.
#[inline]
pub fn total(offsets: &[u32]) -> usize {
    offsets[offsets.len() - 1] as usize
}

pub fn append_offsets(offsets: &mut Vec<u32>, more: &[u32]) -> Outcome {
    let before = total(offsets);
    offset(before + total(more))?;
    offsets.extend(more[1..].iter().map(|end| before as u32 + end));
    Ok(())
}

/// Gives every optional in a batch of no rows a mask, as it has for as long as it grows.
pub fn add_masks(batch: &mut HostBatch) {
    if let Layout::Nullable(mask, _) = &mut batch.layout {
        *mask = Some(Vec::new());
    }
    batch.layout.children_mut().iter_mut().for_each(add_masks);
}

/// Takes away each mask that has no nulls.
pub fn drop_full_masks(batch: &mut HostBatch) {
    if let Layout::Nullable(mask, _) = &mut batch.layout {
        mask.take_if(|mask| !mask.contains(&0));
    }
    batch.layout.children_mut().iter_mut().for_each(drop_full_masks);
}

/// Adds the rows of another batch with the same schema. Both have all of their masks.
pub fn append(batch: &mut HostBatch, more: &HostBatch) -> Outcome {
    batch.len = offset(batch.len + more.len)? as usize;
    match (&mut batch.layout, &more.layout) {
        (Layout::List(offsets, _), Layout::List(more, _)) => append_offsets(offsets, more)?,
        (Layout::Values(own) | Layout::Nullable(Some(own), _) | Layout::Union(own, _), more) => {
            own.extend_from_slice(more.scalars().expect("the two have one layout"));
        }
        _ => {}
    }
    let mut children = batch.layout.children_mut().iter_mut().zip(more.layout.children());
    children.try_for_each(|(child, more)| append(child, more))
}

/// The number of bytes in all of its buffers.
pub fn size(batch: &HostBatch) -> usize {
    let own = match &batch.layout {
        Layout::List(offsets, _) => size_of_val(&offsets[..]),
        layout => layout.scalars().map_or(0, Vec::len),
    };
    own + batch.layout.children().iter().map(size).sum::<usize>()
}
