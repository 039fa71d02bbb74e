//! The segmented primitives as launches, and the partitions of segments that they work from.

use super::Shape;
use super::job::Job;
use super::launch::Launch;
use super::skeleton::{Role, Skeleton};
use crate::Result;
use crate::backend::{Allocate, Builder, Closure, Column, Extent, Fold, Segments, storer};
use crate::ir::{Builtin, Place, Type};

/// The partitions of one set of segments, by the shape of their tiles.
#[derive(Default)]
pub(crate) struct Partitions(Vec<(Shape, Partition)>);

/// What `shaders/partition_items.wgsl` and `partition_tiles.wgsl` write.
#[derive(Clone)]
struct Partition {
    tiles: u32,
    row_ends: Column,
    block_row: Column,
    ending_row: Column,
    tile_row: Column,
    tile_item: Column,
    tile_kind: Column,
}

impl Partition {
    /// Gives a launch what `shaders/rows.wgsl` needs.
    fn index<'a>(&'a self, launch: Launch<'a>, segments: &'a Segments) -> Launch<'a> {
        launch
            .reads("offset", &segments.offsets)
            .reads("row_ends", &self.row_ends)
            .reads("block_row", &self.block_row)
            .reads("ending_row", &self.ending_row)
    }
}

impl Job<'_> {
    pub(super) fn segmented_for_each(&self, segments: &Segments, body: &Closure) -> Result<()> {
        // Any partition has the index by item, and this is the one that reductions most often share.
        let partition = self.partition(segments, self.fit_threads(self.tuning.segmented))?;
        let shape = self.fit_run(self.tuning.for_each, [body]);
        let launch = Launch::new(Skeleton::SegmentedForEach, shape, &segments.items);
        self.launch(partition.index(launch, segments).function(Role::BODY, body))
    }

    pub(super) fn segmented_reduce(&self, segments: &Segments, fold: &Fold) -> Result<()> {
        let types = fold.monoid.types();
        let shape =
            self.fit_run(self.tuning.segmented, [&fold.input, &fold.monoid.combine, &fold.output]);
        let partition = self.partition(segments, shape)?;
        let parts = self.interleaved(&types.repeat(2), partition.tiles)?;
        let (heads, tails) = parts.split_at(types.len());
        let (head, tail) = (storer(heads, 1), storer(tails, 1));

        let launch = Launch {
            groups: partition.tiles,
            items: segments.items.capacity.max(segments.rows.capacity),
            ..Launch::new(Skeleton::SegmentedReduce, shape, &segments.rows)
        };
        let launch = partition
            .index(launch, segments)
            .reads("tile_row", &partition.tile_row)
            .reads("tile_item", &partition.tile_item)
            .reads("tile_kind", &partition.tile_kind)
            .constants(self.tile_kinds())
            .monoid(&fold.monoid)
            .function(Role::ROW_INPUT, &fold.input)
            .function(Role::OUTPUT, &fold.output)
            .function(Role::HEAD, &head)
            .function(Role::TAIL, &tail);
        self.launch(launch)?;
        if partition.tiles > 1 {
            self.scan(
                &Extent::exactly(partition.tiles),
                &join_tiles(fold, &partition.tile_row, heads, tails),
            )?;
        }
        Ok(())
    }

    fn tile_kinds(&self) -> [(&'static str, u32); 3] {
        [("SHORT_ROWS", self.tuning.short_rows), ("IS_SHORT", 1), ("HAS_EMPTY_ROWS", 2)]
    }

    fn partition(&self, segments: &Segments, shape: Shape) -> Result<Partition> {
        let Partitions(known) = &mut *segments.partitions.lock();
        if let Some((_, partition)) = known.iter().find(|(known, _)| *known == shape) {
            return Ok(partition.clone());
        }
        // Offsets that a plan does not change are cut once, now, and not in each replay.
        let job = if segments.is_recorded { self } else { &Job::now(self.gpu, self.at) };
        let steps = shape.tile() - 4 * shape.quads;
        let tiles = (segments.rows.capacity + segments.items.capacity).div_ceil(steps).max(1);
        let (blocks, cuts) = (segments.items.capacity / 32 + 2, tiles + 1);
        // One buffer takes one binding, unless there are too many rows for that.
        let (words, slots) = (2 * blocks + 3 * cuts, segments.rows.capacity + 1);
        let (all, ending_row) = match self.column(Type::U32, words.saturating_add(slots)) {
            Ok(all) => (all.clone(), all.view(words, 1)),
            Err(_) => (self.column(Type::U32, words)?, self.column(Type::U32, slots)?),
        };
        let partition = Partition {
            tiles,
            row_ends: all.view(0, 1),
            block_row: all.view(blocks, 1),
            ending_row,
            tile_row: all.view(2 * blocks, 3),
            tile_item: all.view(2 * blocks + 1, 3),
            tile_kind: all.view(2 * blocks + 2, 3),
        };

        let launch = |skeleton, threads| {
            Launch::new(skeleton, shape, &segments.rows)
                .threads(threads)
                .reads("offset", &segments.offsets)
        };
        let items = Launch {
            setting: blocks,
            ..launch(Skeleton::PartitionItems, blocks.div_ceil(shape.quads))
        };
        job.launch(
            items
                .writes("row_ends", &partition.row_ends)
                .writes("block_row", &partition.block_row)
                .writes("ending_row", &partition.ending_row),
        )?;
        let cut = launch(Skeleton::PartitionTiles, cuts)
            .constants(self.tile_kinds())
            .reads("row_ends", &partition.row_ends)
            .writes("tile_row", &partition.tile_row)
            .writes("tile_item", &partition.tile_item)
            .writes("tile_kind", &partition.tile_kind);
        job.launch(cut)?;
        known.push((shape, partition.clone()));
        Ok(partition)
    }
}

/// The scan over tiles that finishes each one's first row: the tails since the last tile to finish
/// a row, and then its own head.
fn join_tiles(fold: &Fold, tile_row: &Column, heads: &[Column], tails: &[Column]) -> Fold {
    let first_row = |b: &mut Builder| {
        let tile = b.index();
        let (first, end) = (b.load(tile_row, tile), b.load(&tile_row.view(1, 1), tile));
        (tile, first, b.apply(Builtin::Lt, &[first, end]))
    };
    let input = Builder::build(|b| {
        let (tile, _, finishes) = first_row(b);
        [b.load_all(tails, tile), vec![finishes]].concat()
    });
    let monoid = fold.monoid.restarting(Type::Bool);
    let output = Builder::effect(|b| {
        let prefixes = b.args(&monoid.types().repeat(2));
        let (tile, row, finishes) = first_row(b);
        let zero = b.constant(Type::U32, 0);
        let is_later = b.apply(Builtin::Lt, &[zero, tile]);
        let has_head = b.apply(Builtin::And, &[finishes, is_later]);
        b.when(has_head, |b| {
            let head = b.load_all(heads, tile);
            let total = fold.monoid.emit_combine(b, &prefixes[..heads.len()], &head);
            b.inline(&fold.output, Place::Index(row), &total);
        });
    });
    Fold { input, monoid, output }
}
