//! Comparing and measuring strings.
//!
//! Unless all are short, they are cut into pieces, whose results are reduced.

use super::layout::Layout;
use super::node::Node;
use super::{Batch, Path};
use crate::array::{Flat, Word};
use crate::backend::{Extent, Monoid};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::monoid;
use crate::{Element, Expr, Min, Result, Traced, Type, Var, break_if, for_range, lit};

/// The longest strings that a thread goes through whole.
const SHORT: u32 = 32;
/// A block of lanes takes as long as its longest piece, so those are short too.
const PIECE: u32 = 16;
const NOWHERE: u32 = u32::MAX;

/// What strings are compared with: one for them all, or a batch with one for each.
#[derive(Clone, Copy, Debug)]
pub enum Comparand<'a> {
    /// From a `&str` or a `&[u8]`.
    One(&'a [u8]),
    /// From a `&Batch` in the same lists. Where it is null, so is the result.
    Each(&'a Batch),
}

impl<'a> From<&'a str> for Comparand<'a> {
    fn from(text: &'a str) -> Self {
        Self::One(text.as_bytes())
    }
}

impl<'a> From<&'a String> for Comparand<'a> {
    fn from(text: &'a String) -> Self {
        Self::One(text.as_bytes())
    }
}

impl<'a> From<&'a [u8]> for Comparand<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::One(bytes)
    }
}

impl<'a> From<&'a Batch> for Comparand<'a> {
    fn from(batch: &'a Batch) -> Self {
        Self::Each(batch)
    }
}

/// A string for each slot. Several slots may share one.
struct Strings {
    bytes: Flat,
    /// Where each starts among the bytes, and its length.
    spans: Flat,
    longest: u32,
    /// The most bytes that they have between them.
    total: u64,
}

impl Strings {
    fn of(node: &Node, path: &Path, at: SourceLine) -> Result<Self> {
        let node = node.required();
        if let Some((entries, places)) = node.entries(at)? {
            let entries = Self::of(&entries, path, at)?;
            return Ok(Self {
                spans: entries.spans.gather(&places, at)?,
                total: u64::MAX,
                ..entries
            });
        }
        match &node.layout {
            Layout::List(rows, item) if node.schema.is_string() => Ok(Self {
                bytes: item.layout.scalars().expect("a string has bytes").clone(),
                spans: node
                    .slots
                    .generate(at, |slot| (rows.start(slot), rows.len(slot)).handles())?,
                longest: rows.longest,
                total: rows.items.capacity.into(),
            }),
            _ => Err(node.mismatch("text, bytes, an id or an enum of those", path, at)),
        }
    }

    fn repeating(string: &[u8], slots: &Flat, at: SourceLine) -> Result<Self> {
        let bytes = slots.device.array(string)?.flat()?.clone();
        let longest = bytes.extent.capacity;
        let spans = slots.generate(at, |_| (lit(0u32), longest.capture()).handles())?;
        Ok(Self { bytes, spans, longest, total: u64::MAX })
    }

    fn len(&self, slot: Word) -> Word {
        self.spans.words(slot)[1]
    }

    fn byte(&self, slot: Word, place: Word) -> Expr<u8> {
        u8::join(&mut self.bytes.get(self.spans.words(slot)[0] + place))
    }

    /// For each slot, the total that `piece` gives each stretch of its first `len` places.
    fn reduce(
        &self,
        monoid: &Monoid,
        at: SourceLine,
        len: impl Fn(Word) -> Word,
        piece: impl FnOnce(Word, [Word; 2]) -> Word,
    ) -> Result<Flat> {
        let slots = self.spans.blanks();
        if self.longest <= SHORT {
            return slots.generate_words(at, |slot| piece(slot, [lit(0), len(slot)]));
        }
        let (count, longest) = (u64::from(slots.extent.capacity), self.longest.div_ceil(PIECE));
        let most = (count * u64::from(longest)).min(count + self.total / u64::from(PIECE));
        let lengths = slots.generate_words(at, |slot| len(slot).div_ceil(lit(PIECE)))?;
        let rows = Rows::within(&lengths, Extent::try_new(most)?.capacity, longest, at)?;
        let totals = rows.sources(at, |p| {
            let start = p.place * lit(PIECE);
            piece(p.row, [start, len(p.row).min(start + lit(PIECE))])
        })?;
        rows.reduce(&totals.collect(at)?.scalars, monoid, None, at)
    }

    /// For each slot, the first of its first `len` places at which `test` holds, or [`NOWHERE`].
    fn find(
        &self,
        at: SourceLine,
        len: impl Fn(Word) -> Word,
        test: impl Fn(Word, Word) -> Expr<bool>,
    ) -> Result<Flat> {
        self.reduce(&monoid::<u32>(&Min, at)?, at, len, |slot, places| {
            first(places, |place| test(slot, place))
        })
    }

    /// The first place at which each differs from `other`'s, if it is `worth` looking for that.
    fn first_difference(
        self,
        other: &Self,
        at: SourceLine,
        worth: impl Fn(Word, Word) -> Expr<bool>,
    ) -> Result<(Self, Flat)> {
        let shared = Self {
            longest: self.longest.min(other.longest),
            total: self.total.min(other.total),
            ..self
        };
        let len = |slot| {
            let (own, others) = (shared.len(slot), other.len(slot));
            worth(own, others).select::<u32>(own.min(others), lit(0))
        };
        let places = shared
            .find(at, len, |slot, place| shared.byte(slot, place).ne(other.byte(slot, place)))?;
        Ok((shared, places))
    }

    /// Whether each has lengths that `fit` with `other`'s, and no byte that differs.
    fn agree(
        self,
        other: &Self,
        at: SourceLine,
        fit: fn(Word, Word) -> Expr<bool>,
    ) -> Result<Flat> {
        let (own, places) = self.first_difference(other, at, fit)?;
        places.generate(at, |slot| {
            (fit(own.len(slot), other.len(slot)) & places.word(slot).eq(lit(NOWHERE))).handles()
        })
    }
}

/// The first of some places at which `test` holds, or [`NOWHERE`].
fn first([start, end]: [Word; 2], test: impl Fn(Word) -> Expr<bool>) -> Word {
    let found = Var::new(lit(NOWHERE));
    for_range(start, end, |place| {
        let holds = test(place);
        found.set(holds.select::<u32>(place, lit(NOWHERE)));
        break_if(holds);
    });
    found.get()
}

/// # Text
///
/// These take text, bytes, ids, or an enum of those, in any lists. They give a value for each
/// string, in the same lists, and null for a null. Strings compare by their bytes, which for text is
/// by code points. Where none has over 32 bytes, the result is lazy.
impl Batch {
    /// What `measure` makes of the strings.
    #[track_caller]
    fn measure(&self, measure: impl FnOnce(Strings, SourceLine) -> Result<Flat>) -> Result<Self> {
        self.derive(|root, at| {
            root.around(usize::MAX, at, |node| {
                // An enum's entries are measured once each.
                let results = match node.required().entries(at)? {
                    Some((entries, places)) => measure(Strings::of(&entries, &self.path, at)?, at)?
                        .collect(at)?
                        .gather(&places, at)?,
                    None => measure(Strings::of(node, &self.path, at)?, at)?,
                };
                Node::values(results).null_like(node, at)
            })
        })
    }

    /// What `compare` makes of the strings and of `other`'s.
    #[track_caller]
    fn compare(
        &self,
        other: Comparand<'_>,
        compare: impl FnOnce(Strings, &Strings, SourceLine) -> Result<Flat>,
    ) -> Result<Self> {
        let other = match other {
            Comparand::Each(other) => other,
            Comparand::One(string) => {
                return self.measure(|own, at| {
                    let other = Strings::repeating(string, &own.spans.blanks(), at)?;
                    compare(own, &other, at)
                });
            }
        };
        self.derive(|root, at| {
            let mut cursor = self.cursor(&[], Some(other), at)?;
            while cursor.node.item().is_some() {
                cursor.go_to_items()?;
            }
            let theirs = Strings::of(cursor.operand(), &other.path, at)?;
            root.around(usize::MAX, at, |node| {
                let results = compare(Strings::of(node, &self.path, at)?, &theirs, at)?;
                Node::values(results).null_like(node, at)?.null_like(cursor.operand(), at)
            })
        })
    }

    /// The number of bytes in each string, as a `u32`.
    #[track_caller]
    pub fn byte_count(&self) -> Result<Self> {
        self.measure(|strings, _| Ok(strings.spans.components(1..2)))
    }

    /// The number of `char`s in each text, as a `u32`.
    #[track_caller]
    pub fn char_count(&self) -> Result<Self> {
        self.measure(|strings, at| {
            let sum = Monoid::sum(&[Type::U32]);
            strings.reduce(
                &sum,
                at,
                |slot| strings.len(slot),
                |slot, places| {
                    let starts_one = |place| (strings.byte(slot, place) & lit(0xc0)).ne(lit(0x80));
                    let counts = sum
                        .fold(places, 1, |place| vec![starts_one(place).cast::<u32>().handles()]);
                    u32::join(&mut counts.concat().into())
                },
            )
        })
    }

    /// Whether each string equals `other`, as a `bool`.
    ///
    /// ```
    /// # use sprag::{Batch, HostBatch};
    /// # let device = sprag::Device::auto()?;
    /// let host = HostBatch::from_rows(&"?text".parse()?, [Some("Oslo"), None, Some("Ōsaka")])?;
    /// let cities = Batch::from_host(&device, &host)?;
    /// let is_oslo = cities.text_eq("Oslo")?.array::<Option<bool>>()?;
    /// assert_eq!(is_oslo.read().wait()?, [Some(true), None, Some(false)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn text_eq<'a>(&self, other: impl Into<Comparand<'a>>) -> Result<Self> {
        self.compare(other.into(), |own, other, at| {
            own.agree(other, at, |own, other| own.eq(other))
        })
    }

    /// Whether each string starts with `other`, as a `bool`.
    #[track_caller]
    pub fn starts_with<'a>(&self, other: impl Into<Comparand<'a>>) -> Result<Self> {
        self.compare(other.into(), |own, other, at| {
            own.agree(other, at, |own, other| own.ge(other))
        })
    }

    /// Whether `other` is anywhere in each string, as a `bool`. It is tried at each place in turn.
    #[track_caller]
    pub fn contains<'a>(&self, other: impl Into<Comparand<'a>>) -> Result<Self> {
        self.compare(other.into(), |own, other, at| {
            let starts =
                |slot| (own.len(slot) + lit(1)).saturating_sub(other.len(slot).max(lit(1)));
            let found = own.find(at, starts, |slot, start| {
                let differs = |place| own.byte(slot, start + place).ne(other.byte(slot, place));
                first([lit(0), other.len(slot)], differs).eq(lit(NOWHERE))
            })?;
            found.generate(at, |slot| {
                (found.word(slot).ne(lit(NOWHERE)) | other.len(slot).eq(lit(0))).handles()
            })
        })
    }

    /// How each string compares with `other`, as an `i32`: -1 if it comes first, 0, or 1.
    #[track_caller]
    pub fn text_cmp<'a>(&self, other: impl Into<Comparand<'a>>) -> Result<Self> {
        self.compare(other.into(), |own, other, at| {
            let (own, places) = own.first_difference(other, at, |_, _| lit(true))?;
            places.generate(at, |slot| {
                let place = places.word(slot);
                let [a, b] = place.eq(lit(NOWHERE)).if_else::<[u32; 2], _, _>(
                    || [&own, other].map(|strings| strings.len(slot)),
                    || [&own, other].map(|strings| strings.byte(slot, place).cast::<u32>()),
                );
                (a.gt(b).cast::<i32>() - a.lt(b).cast::<i32>()).handles()
            })
        })
    }
}
