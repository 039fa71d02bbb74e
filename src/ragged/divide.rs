//! Rows whose offsets a device works out: from lengths, from other offsets, or from row ids.

use super::rows::Rows;
use crate::array::{Flat, Scan, Word, store};
use crate::backend::{
    Allocate, Builder, Extent, FaultKind, Fold, Monoid, NO_ITEM, Primitive, Segments, Site, storer,
};
use crate::error::SourceLine;
use crate::ir::Builtin;
use crate::trace::monoid;
use crate::{Element, Error, Expr, Pending, Result, Traced, Type, lit, operator};

impl Rows {
    /// Rows of `lengths`, which are known to add up to `capacity` or less.
    pub fn within(lengths: &Flat, capacity: u32, longest: u32, at: SourceLine) -> Result<Self> {
        let capacity = capacity.min(lengths.extent.capacity.saturating_mul(longest));
        Self::add_up(lengths, capacity, longest, None, at)
    }

    /// Rows of `lengths`, with a fault if they add up to more than `capacity`.
    pub fn with_room_for(
        lengths: &Flat,
        capacity: u32,
        longest: u32,
        at: SourceLine,
    ) -> Result<Self> {
        Self::add_up(
            lengths,
            capacity,
            longest,
            Some((FaultKind::Capacity, &Extent::exactly(capacity))),
            at,
        )
    }

    /// Rows of `lengths`, once the host knows how many items they have.
    pub fn exact(lengths: &Flat, longest: u32, at: SourceLine) -> Pending<Self> {
        Pending::try_start(|| {
            let rows = Self::with_room_for(lengths, Extent::MAX, longest, at)?;
            Ok(rows.each_item().read_len(at).and_then(move |len| Ok(rows.totalling(len as u32))))
        })
    }

    /// The same rows, which are known to have this many items.
    pub fn totalling(&self, items: u32) -> Self {
        let segments =
            Segments::new(self.offsets.clone(), self.rows.clone(), Extent::exactly(items));
        Self::new(&self.device, segments, self.longest)
    }

    /// Rows of `lengths`, with a fault unless they add up to `items`.
    pub fn filling(lengths: &Flat, items: &Extent, at: SourceLine) -> Result<Self> {
        Self::add_up(lengths, items.capacity, items.capacity, Some((FaultKind::Length, items)), at)
    }

    /// One scan, whose total is the count of the items, and must pass any `check` against a limit.
    fn add_up(
        lengths: &Flat,
        capacity: u32,
        longest: u32,
        check: Option<(FaultKind, &Extent)>,
        at: SourceLine,
    ) -> Result<Self> {
        let (backend, rows) = (lengths.device.backend(), &lengths.extent);
        let offsets =
            backend.column(Type::U32, Extent::try_new(u64::from(rows.capacity) + 1)?.capacity)?;
        let count = backend.count()?;
        let is_trusted = check.is_none_or(|(kind, _)| {
            kind == FaultKind::Capacity && rows.capacity.checked_mul(longest).is_some()
        });
        let monoid = match is_trusted {
            true => Monoid::from_zero(Builtin::Add, Type::U32),
            false => monoid(&operator(0u32, Word::saturating_add), at)?,
        };
        let total = Builder::effect(|b| {
            let (total, len, first) = (b.arg(Type::U32), rows.emit(b), b.word(0));
            if let Some((kind, limit)) = check {
                let (item, limit) = (b.word(NO_ITEM), limit.emit(b));
                Site(kind, at).holds(b, item, total, limit);
            }
            b.store(&offsets, len, total);
            b.store(&count, first, total);
        });
        let fold = Fold {
            input: lengths.input(),
            monoid,
            output: storer(std::slice::from_ref(&offsets), 2),
        };
        lengths.device.run(Primitive::Scan(rows.clone(), fold, total), at)?;
        let items = Extent { capacity, count: Some(count) };
        Ok(Self::new(&lengths.device, Segments::new(offsets, rows.clone(), items), longest))
    }

    /// Rows that end at `ends`, which never fall, and of which the last is the length of `items`.
    pub fn from_ends(ends: &Flat, items: Extent, longest: u32, at: SourceLine) -> Result<Self> {
        let all = Flat::blank(&ends.device, &Extent::try_new(u64::from(ends.extent.capacity) + 1)?);
        let offsets = all.generate_words(at, |index| {
            let row = index - lit(1);
            let is_row = row.lt(ends.extent.len());
            is_row.select::<u32>(u32::join(&mut ends.get_if(Some(is_row), row, None)), lit(0))
        })?;
        let segments = Segments::new(offsets.copy(at)?.remove(0), ends.extent.clone(), items);
        Ok(Self::new(&ends.device, segments, longest))
    }

    /// A row of `len` for each of `rows`, which makes as many as `items`.
    pub fn even(rows: &Flat, len: u32, items: &Extent, at: SourceLine) -> Result<Self> {
        Self::from_ends(
            &rows.generate_words(at, |row| (row + lit(1)) * len)?,
            items.clone(),
            len,
            at,
        )
    }

    /// The rows between `offsets`, which are checked against `items` and counted from the first.
    pub fn between(offsets: &Flat, items: &Extent, at: SourceLine) -> Result<Self> {
        if offsets.extent.capacity == 0 || offsets.extent.count.is_some() {
            return Error::invalid(
                "expected one more offset than there are rows, in a number that the host knows",
                at,
            );
        }
        let rows = offsets.extent.capacity - 1;
        let (own, count) = (offsets.allocate(&[Type::U32])?, offsets.device.backend().count()?);
        offsets.for_each_index(at, |index| {
            let (offset, is_last) = (offsets.word(index), index.eq(rows));
            let limit =
                is_last.select::<u32>(items.len(), offsets.word((index + lit(1)).min(rows)));
            Site(FaultKind::Range, at).passes(index, offset, limit);
            let relative = offset - offsets.word(lit(0));
            store(&own, index, relative.handles());
            is_last.when(|| store(std::slice::from_ref(&count), lit(0), relative.handles()));
        })?;
        let items = Extent { count: Some(count), ..items.clone() };
        let segments = Segments::new(own[0].clone(), Extent::exactly(rows), items);
        Ok(Self::new(&offsets.device, segments, u32::MAX))
    }

    /// The rows of items with these `ids`, with a fault if one falls or is not below `rows`.
    pub fn of_sorted_ids(ids: &Flat, rows: &Extent, at: SourceLine) -> Result<Self> {
        Self::of_ids(ids, rows, at, |item, id, next_id| {
            Site(FaultKind::Index, at).passes(item, id, rows.len())
                & Site(FaultKind::Order, at).passes(item + lit(1), id, next_id)
        })
    }

    /// The same, where `is_sound` tells from an item, its id and the next one that neither happens.
    pub fn of_ids(
        ids: &Flat,
        rows: &Extent,
        at: SourceLine,
        is_sound: impl FnOnce(Word, Word, Word) -> Expr<bool>,
    ) -> Result<Self> {
        let all = Flat::blank(&ids.device, &Extent::try_new(u64::from(rows.capacity) + 1)?);
        let marks = all.generate_words(at, |_| lit(0))?.collect(at)?;
        let ends = [marks.columns(at)?[0].view(1, 1)];
        ids.for_each_index(at, |item| {
            let (id, next) = (ids.word(item), item + lit(1));
            let is_last = next.eq(ids.extent.len());
            let next_id = ids.word(is_last.select::<u32>(item, next));
            let is_end = is_sound(item, id, next_id) & (is_last | id.ne(next_id));
            is_end.when(|| store(&ends, id, next.handles()));
        })?;
        drop(ends);
        // An empty row ends where the one before it does.
        let offsets = Scan::new(marks, Monoid::from_zero(Builtin::Max, Type::U32)).inclusive(at)?;
        let segments =
            Segments::new(offsets.columns(at)?[0].clone(), rows.clone(), ids.extent.clone());
        Ok(Self::new(&ids.device, segments, u32::MAX))
    }

    /// The first of each run of equal `keys`, of which there are at most `most`, and a row for each.
    pub fn of_runs(keys: &Flat, most: u64, at: SourceLine) -> Result<(Flat, Self)> {
        let [firsts, _, ends] = keys.runs(at)?.map(|runs| runs.at_most(most));
        Ok((firsts, Self::from_ends(&ends, keys.extent.clone(), u32::MAX, at)?))
    }
}
