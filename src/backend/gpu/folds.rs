//! The flat primitives as launches: `for_each`, `reduce` and `scan`.

use super::Shape;
use super::fit::{unroll_limit, words};
use super::job::Job;
use super::launch::Launch;
use super::skeleton::{Role, Skeleton};
use crate::Result;
use crate::backend::{Allocate, Closure, Column, Extent, Fold, ignorer, loader, storer};
use crate::ir::Type;

/// Words between the ticket counter and the first notice on the board of a single-pass scan.
const BOARD_START: u32 = 32;

impl Job<'_> {
    /// Columns for `len` elements, side by side in one buffer so that they take one binding.
    pub(super) fn interleaved(&self, types: &[Type], len: u32) -> Result<Vec<Column>> {
        let field = types.iter().map(|ty| ty.lane_size()).max().unwrap_or(4);
        let buffer = self.buffer((field * types.len()) as u64 * u64::from(len))?;
        let column = |(k, &ty): (usize, &Type)| {
            let per_field = field / ty.size();
            Column::new(buffer.clone(), ty)
                .view((k * per_field) as u32, (types.len() * per_field) as u32)
        };
        Ok(types.iter().enumerate().map(column).collect())
    }

    pub(super) fn for_each(&self, extent: &Extent, body: &Closure) -> Result<()> {
        let shape = self.fit_run(self.tuning.for_each, [body]);
        self.launch(Launch::new(Skeleton::ForEach, shape, extent).function(Role::BODY, body))
    }

    pub(super) fn reduce(&self, extent: &Extent, fold: &Fold) -> Result<()> {
        let shape = self.fit_run(self.tuning.reduce, [&fold.input, &fold.monoid.combine]);
        if shape.tiles(extent.capacity) == 1 {
            return self.reduce_tiles(shape, extent, fold, &fold.output);
        }
        let (tiles, input) = self.tile_totals(shape, extent, fold)?;
        self.reduce(&tiles, &Fold { input, ..fold.clone() })
    }

    /// Reduces each tile. Returns how many there are, and the function that reads their totals.
    fn tile_totals(&self, shape: Shape, extent: &Extent, fold: &Fold) -> Result<(Extent, Closure)> {
        let tiles = shape.tiles(extent.capacity);
        let totals = self.interleaved(&fold.monoid.types(), tiles)?;
        self.reduce_tiles(shape, extent, fold, &storer(&totals, 1))?;
        Ok((Extent::exactly(tiles), loader(&totals)))
    }

    fn reduce_tiles(
        &self,
        shape: Shape,
        extent: &Extent,
        fold: &Fold,
        output: &Closure,
    ) -> Result<()> {
        let launch = Launch::new(Skeleton::Reduce, shape, extent).monoid(&fold.monoid);
        self.launch(launch.function(Role::INPUT, &fold.input).function(Role::OUTPUT, output))
    }

    pub(super) fn scan(&self, extent: &Extent, fold: &Fold) -> Result<()> {
        self.scan_with_total(extent, fold, &ignorer(&fold.monoid.types()))
    }

    pub(super) fn scan_with_total(
        &self,
        extent: &Extent,
        fold: &Fold,
        total: &Closure,
    ) -> Result<()> {
        let types = fold.monoid.types();
        // A thread holds all of its items at once.
        let closures = [&fold.input, &fold.monoid.combine, &fold.output];
        let limit = unroll_limit(closures).min(self.tuning.scan.thread_items() / words(&types));
        let shape = self
            .fit_run(self.tuning.scan, closures)
            .shrink_until(|shape| shape.thread_items() <= limit);
        let launch = |skeleton| {
            let launch = Launch::new(skeleton, shape, extent).monoid(&fold.monoid);
            let launch = launch.function(Role::INPUT, &fold.input).function(Role::TOTAL, total);
            launch.function(Role::SCAN_OUTPUT, &fold.output)
        };

        let written = || fold.output.accesses().filter(|&(_, written)| written);
        let is_written = |read: &Column| written().any(|(column, _)| column.buffer == read.buffer);
        let is_in_place = fold.input.columns.iter().any(is_written);
        let tiles = shape.tiles(extent.capacity);
        if tiles == 1 {
            self.launch(launch(Skeleton::ScanCarried).function(Role::CARRY, &fold.monoid.identity))
        } else if is_in_place || types.iter().any(|ty| ty.is_float()) {
            // Looking back may read a tile that has been overwritten, and groups additions by timing.
            let (tiles, input) = self.tile_totals(shape, extent, fold)?;
            let carries = self.interleaved(&types, tiles.capacity)?;
            self.scan(
                &tiles,
                &Fold { input, monoid: fold.monoid.clone(), output: storer(&carries, 2) },
            )?;
            self.launch(launch(Skeleton::ScanCarried).function(Role::CARRY, &loader(&carries)))
        } else {
            // Notices that share a cache line slow each other down.
            let stride = (2 * words(&types)).max(BOARD_START.min(shape.tile() / 128));
            let board =
                self.buffer(4 * (u64::from(BOARD_START) + u64::from(tiles) * u64::from(stride)))?;
            let launch = launch(Skeleton::ScanLookBack).constants([
                ("PATIENCE", self.tuning.patience),
                ("TICKETS", self.tuning.tickets.into()),
                ("BOARD_START", BOARD_START),
                ("BOARD_STRIDE", stride),
            ]);
            self.launch(Launch { board: Some(&board), ..launch })
        }
    }
}
