//! Sorting by keys of any type, which first become scalars that order the same way.

use super::collate::string_keys;
use super::layout::Layout;
use super::node::Node;
use super::take::{Room, at_once};
use super::{Batch, Kind, Path, ToBatch};
use crate::array::{Flat, reversed};
use crate::backend::Builder;
use crate::error::SourceLine;
use crate::{Element, Result, Traced, Type, lit};

/// More would make each pass of the radix sort move more, and its kernel larger.
const KEYS_IN_A_PASS: usize = 4;

/// Two words that order as a 64-bit scalar does, for a device that cannot hold one.
fn ordered_halves(values: &Flat, at: SourceLine) -> Result<Flat> {
    const SIGN: u32 = 1 << 31;
    let halves = values.halves(at)?;
    halves.generate(at, |slot| {
        let (low, high) = <(u32, u32)>::join(&mut halves.get(slot));
        match values.types()[0] {
            Type::U64 => (high, low),
            Type::I64 => (high ^ lit(SIGN), low),
            _ => {
                let magnitude = high & lit(!SIGN);
                let is_negative = high.ge(lit(SIGN)) & (magnitude | low).ne(lit(0));
                let is_nan = (magnitude | low.min(lit(1))).gt(lit(0x7ff0_0000));
                let number =
                    is_negative.select::<(u32, u32)>((!high, !low), (high | lit(SIGN), low));
                is_nan.select::<(u32, u32)>((lit(u32::MAX), lit(0)), number)
            }
        }
        .handles()
    })
}

impl Node {
    /// Arrays whose scalars order as its slots do, or the other way round.
    fn keys(&self, is_descending: bool, path: &Path, at: SourceLine) -> Result<Vec<Flat>> {
        let turned = |own: Flat| match is_descending {
            true => own.with_items(
                Builder::build(|b| {
                    let scalars = own.emit(b);
                    reversed(b, &scalars)
                }),
                at,
            ),
            false => Ok(own),
        };
        let child = |place: usize, is_shown: Option<&Flat>| {
            let path = self.schema.path_to(place, path);
            let keys = self.layout.children()[place].keys(is_descending, &path, at)?;
            keys.into_iter()
                .map(|key| is_shown.map_or(Ok(key.clone()), |own| key.zeroed_unless(own, at)))
                .collect()
        };
        let parts: Result<Vec<Vec<Flat>>> = match (self.schema.kind(), &self.layout) {
            (Kind::Enum(dictionary), Layout::Values(codes)) => {
                let key = |entry| match entry {
                    super::Datum::Null => 0,
                    entry => dictionary.code(&entry).expect("it is an entry") + 1,
                };
                Ok(vec![vec![turned(
                    codes.looked_up(dictionary.entries().rows().map(key).collect(), at)?,
                )?]])
            }
            (_, Layout::Values(values)) if values.is_computable() => {
                Ok(vec![vec![turned(values.clone())?]])
            }
            (_, Layout::Values(values)) => {
                let words = ordered_halves(values, at)?;
                let is_nan = |slot| words.word(slot).eq(lit(u32::MAX)).handles();
                let nans_last = (values.types() == [Type::F64]).then(|| words.generate(at, is_nan));
                Ok(vec![
                    nans_last.into_iter().chain([turned(words.clone())]).collect::<Result<_>>()?,
                ])
            }
            (_, Layout::Nullable(..)) => {
                let mask = self.validity(at)?;
                [mask.clone().map(turned).into_iter().collect(), child(0, mask.as_ref())]
                    .into_iter()
                    .collect()
            }
            (_, Layout::List(rows, item)) if self.schema.is_string() => {
                let bytes = item.layout.scalars().expect("a string has bytes");
                Ok(vec![vec![turned(string_keys(rows, bytes, at)?)?]])
            }
            (_, Layout::Struct(fields)) => {
                (0..fields.len()).map(|place| child(place, None)).collect()
            }
            (_, Layout::Union(tags, variants)) => {
                let variant = |place| child(place, Some(&tags.has_tag(place, at)?));
                [turned(tags.clone()).map(|own| vec![own])]
                    .into_iter()
                    .chain((0..variants.len()).map(variant))
                    .collect()
            }
            (_, Layout::List(..) | Layout::Array(..)) => {
                Err(self.mismatch("a key with no list or array in it", path, at))
            }
        };
        Ok(parts?.concat())
    }
}

/// # Sorting
///
/// Sorts are stable, and do not wait. As with a [mask](Self::filter_at), the keys are one for each
/// row, or one for each item of a list.
///
/// Numbers order as in [`Array::sort`](crate::Array::sort), strings by their bytes, enums by their
/// place in the dictionary, structs field by field, and unions by variant and then by value. Nulls
/// come first. Strings take a few radix sorts, of about one item for every three bytes in all.
impl Batch {
    /// The rows, or the items of this batch's own lists, in the order of `keys`.
    ///
    /// ```
    /// # use sprag::{Batch, HostBatch};
    /// # let device = sprag::Device::auto()?;
    /// let name = Batch::from_host(&device, &HostBatch::from_rows(&"text".parse()?, ["b", "a", "b"])?)?;
    /// let score = Batch::new(device.array(&[1, 2, 3])?)?;
    /// let keys = Batch::record([("name", &name), ("score", &score.descending()?)])?;
    /// assert_eq!(score.sort_by(keys)?.array::<i32>()?.read().wait()?, [2, 3, 1]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_by(&self, keys: impl ToBatch) -> Result<Self> {
        self.sort_at(Path::ROOT, keys)
    }

    /// Like [`sort_by`](Self::sort_by), for a list inside the rows.
    #[track_caller]
    pub fn sort_at(&self, path: impl Into<Path>, keys: impl ToBatch) -> Result<Self> {
        let keys = keys.to_batch()?;
        self.derive(|root, at| {
            let (mut cursor, depth) =
                (self.cursor(path.into().names(), Some(&keys), at)?, keys.node.depth());
            let list = (depth > 0).then(|| cursor.go_to_list(depth)).transpose()?;
            let own = match list {
                Some(_) => cursor.operand_items()?,
                None => cursor.stay().map(|()| cursor.operand().clone())?,
            };
            // Each pass is stable, so the keys that count most come last.
            let mut order = own.slots.indices(at)?;
            for keys in own.keys(false, &keys.path, at)?.rchunks(KEYS_IN_A_PASS) {
                let keys = Flat::side_by_side(keys, at)?.gather(&order, at)?;
                let count = keys.types().len();
                order = match &list {
                    None => keys.sort_pairs(&order, at)?[1].clone(),
                    Some((rows, _)) => {
                        let pairs = rows.blank(1, at)?.with_scalars(keys.zip(&order, at)?);
                        pairs.sorted(count, false, at)?.components(count..count + 1)
                    }
                };
            }
            let Some((rows, item)) = list else { return root.pick(&order, at) };
            let sources = rows.blank(1, at)?.with_scalars(order);
            let list = at_once(cursor.node.relisted(&item, &sources, Room::Spare(0), at))?;
            cursor.finish(list)
        })
    }

    /// Keys that sort the other way round, in the same lists. Nulls and NaNs then come last.
    #[track_caller]
    pub fn descending(&self) -> Result<Self> {
        self.derive(|root, at| {
            root.around(root.depth(), at, |node| {
                let keys = node.keys(true, &self.path, at)?;
                let scalars = keys
                    .iter()
                    .flat_map(|key| (0..key.types().len()).map(|own| key.components(own..own + 1)));
                Node::record(
                    &node.slots,
                    scalars.zip(0..).map(|(own, place)| (format!("{place}"), Node::values(own))),
                )
            })
        })
    }
}
