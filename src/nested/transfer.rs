//! Moving batches between the host and a device.

use bytemuck::cast_slice;

use super::layout::Layout;
use super::node::Node;
use super::{Batch, HostBatch, Kind, Path};
use crate::array::Flat;
use crate::backend::{Column, Extent};
use crate::error::SourceLine;
use crate::ragged::{Offsets, Rows};
use crate::{Device, Error, Pending, Result};

impl Node {
    pub(super) fn upload(device: &Device, host: &HostBatch) -> Result<Self> {
        let slots = Flat::blank(device, &Extent::exactly(host.len as u32));
        let layout = host.layout.try_map(
            |bytes| {
                let column = device.backend().upload(host.schema.scalar_type(), bytes)?;
                Ok(slots.sibling(&slots.extent, &[column]))
            },
            |offsets| Rows::upload(device, Offsets::from_ends(&offsets[1..])),
            |child| Self::upload(device, child),
        )?;
        Ok(Self { schema: host.schema.clone(), slots, layout })
    }

    /// The same tree with no buffers, whose own go in `parts`. A list gives its ends.
    fn outline(&self, parts: &mut Vec<(Column, Extent)>, at: SourceLine) -> Result<HostBatch> {
        let own = match &self.layout {
            Layout::List(rows, _) => Some(rows.ends()),
            layout => layout.scalars().cloned(),
        };
        if let Some(own) = own {
            parts.push((own.columns(at)?[0].clone(), own.extent));
        }
        let layout = self.layout.try_map(
            |_| Ok(Vec::new()),
            |_| Ok(vec![0]),
            |child| child.outline(parts, at),
        )?;
        Ok(HostBatch { schema: self.schema.clone(), len: 0, layout })
    }
}

impl HostBatch {
    /// Gives an outline its `len` and its buffers.
    fn fill<'a>(&mut self, len: usize, parts: &mut impl Iterator<Item = &'a [u8]>) {
        let mut next = || parts.next().expect("each was read");
        match &mut self.layout {
            Layout::Values(bytes) | Layout::Union(bytes, _) => bytes.extend(next()),
            Layout::Nullable(mask, _) => {
                *mask =
                    mask.as_ref().map(|_| next()).filter(|flags| flags.contains(&0)).map(Vec::from);
            }
            Layout::List(offsets, _) => offsets.extend(cast_slice(next())),
            Layout::Array(..) | Layout::Struct(_) => {}
        }
        self.len = len;
        let below = self.start(len);
        self.layout.children_mut().iter_mut().for_each(|child| child.fill(below, parts));
    }

    /// Makes each hidden slot blank, given which of its own are shown. Its lists already are.
    fn blank(&mut self, is_shown: Option<&[u8]>) {
        if let (
            Layout::Values(own) | Layout::Nullable(Some(own), _) | Layout::Union(own, _),
            Some(is_shown),
        ) = (&mut self.layout, is_shown)
        {
            let slots = own.chunks_exact_mut(self.schema.scalar_type().size()).zip(is_shown);
            slots.filter(|&(_, &is_shown)| is_shown == 0).for_each(|(slot, _)| slot.fill(0));
        }
        match &mut self.layout {
            Layout::Values(_) => {}
            Layout::Nullable(mask, inner) => inner.blank(mask.as_deref().or(is_shown)),
            Layout::List(_, item) => item.blank(None),
            Layout::Array(len, item) => {
                let spread = |&flag| std::iter::repeat_n(flag, *len as usize);
                let flags = is_shown.map(|own| own.iter().flat_map(spread).collect::<Vec<_>>());
                item.blank(flags.as_deref());
            }
            Layout::Struct(fields) => fields.iter_mut().for_each(|field| field.blank(is_shown)),
            Layout::Union(tags, variants) => {
                for (variant, tag) in variants.iter_mut().zip(0..) {
                    let flag = |slot: usize| {
                        u8::from(tags[slot] == tag) & is_shown.map_or(1, |own| own[slot])
                    };
                    variant.blank(Some(&(0..tags.len()).map(flag).collect::<Vec<_>>()));
                }
            }
        }
    }

    /// Requires all of its text to be UTF-8, which bytes that a kernel wrote need not be.
    fn check_text(&self, path: &Path, at: SourceLine) -> Result<()> {
        if *self.schema.kind() == Kind::Text {
            let text = std::str::from_utf8(
                self.layout.children()[0].layout.scalars().expect("it has bytes"),
            );
            let is_whole = text.is_ok_and(|text| {
                (0..self.len).all(|slot| text.is_char_boundary(self.start(slot)))
            });
            let is_broken = |&slot: &usize| std::str::from_utf8(self.string(slot)).is_err();
            if !is_whole && let Some(slot) = (0..self.len).find(is_broken) {
                return Err(Error::field_mismatch(
                    path,
                    "UTF-8",
                    format!("other bytes in item {slot}"),
                    at,
                ));
            }
        }
        let mut children = self.layout.children().iter().enumerate();
        children
            .try_for_each(|(place, child)| child.check_text(&self.schema.path_to(place, path), at))
    }
}

/// # To and from the host
impl Batch {
    /// Copies a batch to a device. Its 64-bit columns go even to one that cannot compute with them.
    ///
    /// # Errors
    ///
    /// As for [`Device::array`].
    pub fn from_host(device: &Device, batch: &HostBatch) -> Result<Self> {
        Node::upload(device, batch).map(Self::of)
    }

    /// Brings the whole batch to the host, with one wait.
    #[track_caller]
    pub fn read_host(&self) -> Pending<HostBatch> {
        let (at, path) = (self.line(), self.path.clone());
        Pending::try_start(|| {
            let Flat { device, extent, .. } = &self.node.slots;
            let mut parts =
                Vec::from_iter(extent.count.clone().map(|count| (count, Extent::exactly(1))));
            let mut host = self.node.outline(&mut parts, at)?;
            let len = extent.count.is_none().then_some(extent.capacity);
            let parts: Vec<_> = parts.iter().map(|(column, extent)| (column, extent)).collect();
            let filled = device.backend().read(&parts, at, move |parts: &[&[u8]]| {
                let len_or_count = len.unwrap_or_else(|| cast_slice(parts[0])[0]);
                host.fill(
                    len_or_count as usize,
                    &mut parts[usize::from(len.is_none())..].iter().copied(),
                );
                host.blank(None);
                host
            });
            Ok(filled.and_then(move |host| host.check_text(&path, at).map(|()| host)))
        })
    }
}
