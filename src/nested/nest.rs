//! From the arrays of a flat signature back to a batch, checking those that a user has given.

use std::panic::Location;

use futures::future::BoxFuture;
use rustc_hash::FxHashSet;

use super::flatten::Buffer;
use super::layout::Layout;
use super::node::{Node, both};
use super::wide::moved;
use super::{Batch, Kind, Leaves, Schema};
use crate::array::Flat;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::{Offsets, Rows};
use crate::{Array, Element, Error, Pending, Result, Type, lit};

/// The buffers that are left, in the order of the signature, each with its key.
struct Nesting {
    buffers: std::vec::IntoIter<(String, Buffer)>,
    at: SourceLine,
}

/// Which slots of a node are not hidden, and whether any given array has had a say in that.
#[derive(Clone, Default)]
struct Shown {
    mask: Option<Flat>,
    is_given: bool,
}

impl Shown {
    fn and(&self, mask: Option<&Flat>, buffer: &Buffer, at: SourceLine) -> Result<Self> {
        let is_given = self.is_given || matches!(buffer, Buffer::Given(_));
        Ok(Self { mask: both(self.mask.as_ref(), mask, at)?, is_given })
    }

    fn at(&self, slot: crate::Expr<u32>) -> crate::Expr<bool> {
        self.mask.as_ref().map_or(lit(true), |mask| mask.flag(slot))
    }
}

impl Nesting {
    fn node<'a>(
        &'a mut self,
        schema: &'a Schema,
        slots: &'a Flat,
        shown: &'a Shown,
    ) -> BoxFuture<'a, Result<Node>> {
        let at = self.at;
        Box::pin(async move {
            let layout = match schema.layout() {
                Layout::Values(_) => {
                    let (key, buffer) = self.next();
                    let values = self.sized(&key, &buffer, slots).await?;
                    if let Kind::Enum(dictionary) = schema.kind() {
                        let shown = shown.and(None, &buffer, at)?;
                        self.check_below(&key, &values, dictionary.entries().len(), &shown).await?;
                    }
                    Layout::Values(values)
                }
                Layout::Nullable(_, inner) => {
                    let (key, buffer) = self.next();
                    let mask = self.sized(&key, &buffer, slots).await?;
                    let mask = (!matches!(buffer, Buffer::NoNulls(_))).then_some(mask);
                    let inner =
                        self.node(&inner, slots, &shown.and(mask.as_ref(), &buffer, at)?).await?;
                    Layout::Nullable(mask, inner.into())
                }
                Layout::List((), item) => return self.list(schema, &item, slots, shown).await,
                Layout::Array(len, item) => {
                    let items = Flat::blank(&slots.device, &slots.len_times(len as usize, at)?);
                    let mask =
                        shown.mask.as_ref().map(|own| own.spread(len, &items, at)).transpose()?;
                    Layout::Array(
                        len,
                        self.node(&item, &items, &Shown { mask, ..*shown }).await?.into(),
                    )
                }
                Layout::Struct(fields) => {
                    let mut children = Vec::new();
                    for field in &fields {
                        children.push(self.node(field, slots, shown).await?);
                    }
                    Layout::Struct(children)
                }
                Layout::Union(_, variants) => {
                    let ((key, buffer), mut children) = (self.next(), Vec::new());
                    let tags = self.sized(&key, &buffer, slots).await?;
                    self.check_below(&key, &tags, variants.len(), &shown.and(None, &buffer, at)?)
                        .await?;
                    for (tag, variant) in variants.iter().enumerate() {
                        let shown = shown.and(Some(&tags.has_tag(tag, at)?), &buffer, at)?;
                        children.push(self.node(variant, slots, &shown).await?);
                    }
                    Layout::Union(tags, children)
                }
            };
            Ok(Node { schema: schema.clone(), slots: slots.clone(), layout })
        })
    }

    fn next(&mut self) -> (String, Buffer) {
        self.buffers.next().expect("there is one for each leaf")
    }

    async fn list(
        &mut self,
        schema: &Schema,
        item: &Schema,
        slots: &Flat,
        shown: &Shown,
    ) -> Result<Node> {
        let (at, (key, buffer)) = (self.at, self.next());
        let shown = shown.and(None, &buffer, at)?;
        let rows = match buffer {
            Buffer::Rows(rows) if rows.rows == slots.extent => rows,
            _ => self.rows(&key, &buffer.scalars(at)?, slots).await?,
        };
        let item = self.node(item, &rows.each_item(), &Shown::default()).await?;
        let mut has_hidden_items = false;
        if shown.is_given && shown.mask.is_some() {
            let hides = slots
                .generate_words(at, |slot| (!shown.at(slot)).cast::<u32>() * rows.len(slot))?;
            has_hidden_items = greatest(hides).await? > 0;
        }
        let list = Node {
            schema: schema.clone(),
            slots: slots.clone(),
            layout: Layout::List(rows, item.into()),
        };
        list.emptied(shown.mask.as_ref().filter(|_| has_hidden_items), at)
    }

    /// The rows between `offsets`, of which there must be one for each of `slots`.
    async fn rows(&self, key: &str, offsets: &Flat, slots: &Flat) -> Result<Rows> {
        let (at, stored) = (self.at, offsets.keep(self.at)?);
        let (len, found) = (slots.read_len(at).await?, stored.clone().typed::<u32>().read().await?);
        let mismatch =
            |expected: &str, found: String| Err(Error::field_mismatch(key, expected, found, at));
        if found.len() != len + 1 {
            return mismatch(&format!("{} offsets", len + 1), found.len().to_string());
        }
        if let Some(row) = found.array_windows().position(|[start, end]| start > end) {
            return mismatch(
                "offsets that never fall",
                format!("{} after {}", found[row + 1], found[row]),
            );
        }
        let (0, host) = Offsets::from_any(&found, at)? else {
            return mismatch("offsets that start at 0", found[0].to_string());
        };
        let column = &stored.columns(at)?[0];
        if column.offset == 0 && slots.extent.count.is_none() {
            return Ok(Rows::uploaded(&slots.device, column.clone(), host));
        }
        let ends = stored.sibling(&slots.extent, &[column.view(1, 1)]);
        Rows::from_ends(&ends, Extent::exactly(host.items()), host.longest() as u32, at)
    }

    /// The scalars of a buffer, of which there must be one for each of `slots`.
    async fn sized(&self, key: &str, buffer: &Buffer, slots: &Flat) -> Result<Flat> {
        let (at, own) = (self.at, buffer.scalars(self.at)?);
        if own.extent == slots.extent {
            return Ok(own);
        }
        let (expected, found) = (slots.read_len(at).await?, own.read_len(at).await?);
        if expected != found {
            return Err(Error::field_mismatch(key, format!("{expected} values"), found, at));
        }
        match own.extent.capacity >= slots.extent.capacity {
            true => Ok(Flat { extent: slots.extent.clone(), ..own }),
            false => moved(&[&own], at, |own| own[0].with_extent(&slots.extent, at)),
        }
    }

    /// Requires each tag or code that is shown to be below `limit`.
    async fn check_below(&self, key: &str, own: &Flat, limit: usize, shown: &Shown) -> Result<()> {
        if !shown.is_given {
            return Ok(());
        }
        let ends = own.generate_words(self.at, |slot| {
            let is_tag = own.types() == [Type::U8];
            let value = if is_tag { u8::join(&mut own.get(slot)).cast() } else { own.word(slot) };
            shown.at(slot).select::<u32>(value.saturating_add(lit(1)), lit(0))
        })?;
        match greatest(ends).await? as usize {
            end if end > limit => {
                Err(Error::field_mismatch(key, format!("values below {limit}"), end - 1, self.at))
            }
            _ => Ok(()),
        }
    }
}

async fn greatest(words: Flat) -> Result<u32> {
    let words: Array<u32> = words.typed();
    let answer = words.reduce(crate::Max)?.read();
    answer.await
}

impl Batch {
    /// The batch of this schema whose [signature](Schema::signature) has these arrays, which it shares.
    ///
    /// It waits only to check what you have [inserted](Leaves::insert): offsets, tags, codes, masks
    /// over those, and lengths that only the device knows. A list that has items behind a null loses
    /// them. Text that is not UTF-8 is an error when it is [read](Self::read_host).
    ///
    /// # Errors
    ///
    /// [`Error::MissingField`], [`Error::ExtraField`] or [`Error::FieldMismatch`], with the key of
    /// the first array that is missing, is not in the signature, or does not fit.
    #[track_caller]
    pub fn nest(schema: &Schema, leaves: &Leaves) -> Pending<Self> {
        let at = Location::caller();
        Pending::try_start(|| {
            let is_own = leaves.schema.as_ref() == Some(schema);
            let buffer = |leaf: &super::Leaf| {
                let key = leaf.key();
                match leaves.buffer(&key, leaf.ty, at)? {
                    Buffer::Scalars(own) if !is_own => Ok((key, Buffer::Given(own.clone()))),
                    buffer => Ok((key, buffer.clone())),
                }
            };
            let buffers = schema.signature().iter().map(buffer).collect::<Result<Vec<_>>>()?;
            let known: FxHashSet<_> = buffers.iter().map(|(key, _)| key).collect();
            if let Some(extra) = leaves.buffers.keys().find(|key| !known.contains(key)) {
                return Err(Error::ExtraField { path: extra.clone(), at });
            }
            let (schema, slots) = (schema.clone(), leaves.slots.clone());
            Ok(Pending::of_steps(async move {
                let mut nesting = Nesting { buffers: buffers.into_iter(), at };
                nesting.node(&schema, &slots, &Shown::default()).await.map(Self::of)
            }))
        })
    }
}
