//! A radix sort as launches. Each pass counts digits, scans the counts, and scatters the items.

use super::Shape;
use super::fit::{element_bytes, unroll_limit, words};
use super::job::Job;
use super::launch::Launch;
use super::skeleton::{Role, Skeleton};
use crate::Result;
use crate::backend::{Allocate, Extent, Fold, Monoid, Sort, loader, radix, storer};
use crate::ir::{Builtin, Type};

/// How one sort divides its work.
struct Plan {
    by_ballot: bool,
    shape: Shape,
    digit_bits: u32,
    /// How many stretches of items have counts of their own.
    stretches: u32,
}

impl Job<'_> {
    pub(super) fn sort(&self, extent: &Extent, sort: &Sort) -> Result<()> {
        let plan = match self.subgroups {
            Some((smallest_team, _)) if self.tuning.sort_by_ballot => {
                self.plan_by_ballot(extent, sort, smallest_team)?
            }
            _ => self.plan_serial(extent, sort)?,
        };
        let entries = Extent::try_new(u64::from(plan.stretches) << plan.digit_bits)?;
        let tables = self.columns(&[Type::U32; 2], entries.capacity)?;
        let (counts, starts) = tables.split_at(1);
        let monoid = Monoid::from_zero(Builtin::Add, Type::U32);
        let find_starts = Fold { input: loader(counts), monoid, output: storer(starts, 2) };

        let digits = radix::digits(sort.bits.max(1), |_| plan.digit_bits);
        for pass in radix::passes(self.gpu, sort, extent.capacity, &digits)? {
            let launch = |skeleton, input| {
                let launch = Launch::new(skeleton, plan.shape, extent)
                    .constants([("DIGIT_BITS", plan.digit_bits), ("RADIX", 1 << plan.digit_bits)])
                    .function(input, &pass.input)
                    .function(Role::DIGIT, &pass.digit);
                if plan.by_ballot { launch } else { launch.threads(plan.stretches) }
            };
            let output = storer(&pass.output, 1);
            if !plan.by_ballot && plan.stretches <= plan.shape.threads {
                self.launch(
                    launch(Skeleton::SortSerialWhole, Role::INPUT).function(Role::OUTPUT, &output),
                )?;
                continue;
            }
            let (count, scatter) = if plan.by_ballot {
                (
                    launch(Skeleton::SortCount, Role::INPUT),
                    launch(Skeleton::SortScatter, Role::SINGLE_INPUT),
                )
            } else {
                (
                    launch(Skeleton::SortSerialCount, Role::INPUT),
                    launch(Skeleton::SortSerialScatter, Role::INPUT),
                )
            };
            self.launch(count.writes("table", &counts[0]))?;
            self.scan(&entries, &find_starts)?;
            self.launch(scatter.reads("table", &starts[0]).function(Role::OUTPUT, &output))?;
        }
        Ok(())
    }

    /// The widest digit that leaves `counters` of each no more than `bytes`.
    fn digit_bits(&self, counters: u32, bytes: u32) -> u32 {
        self.tuning.digit_bits.min((bytes / (4 * counters)).max(2).ilog2())
    }

    fn plan_by_ballot(&self, extent: &Extent, sort: &Sort, smallest_team: u32) -> Result<Plan> {
        let types = sort.input.function.result_types();
        let memory = self.limits.max_compute_workgroup_storage_size;
        // A thread looks after each digit, and holds all of its items at once.
        let digit_bits = |shape: Shape| {
            self.digit_bits(shape.threads / smallest_team, memory / 2).min(shape.threads.ilog2())
        };
        let limit = unroll_limit([&sort.input, &sort.key])
            .min(self.tuning.sort.thread_items() / words(&types).div_ceil(2));
        let shape = self
            .fit_run(self.tuning.sort, [&sort.input, &sort.key])
            .shrink_until(|shape| shape.thread_items() <= limit);
        let shape = self.fit_workgroup_memory(shape, |shape| {
            let teams = shape.threads / smallest_team;
            element_bytes(&types) * shape.tile()
                + ((4 * (teams + 1)) << digit_bits(shape))
                + 4 * teams
                + 64
        })?;
        Ok(Plan {
            by_ballot: true,
            shape,
            digit_bits: digit_bits(shape),
            stretches: shape.tiles(extent.capacity),
        })
    }

    fn plan_serial(&self, extent: &Extent, sort: &Sort) -> Result<Plan> {
        let shape = self.fit_run(self.tuning.sort, [&sort.input, &sort.key]);
        let digit_bits = self.digit_bits(
            shape.threads,
            self.limits.max_compute_workgroup_storage_size.saturating_sub(4 * shape.threads + 64),
        );
        self.check_workgroup_memory(4 * shape.threads * ((1 << digit_bits) + 1))?;
        let stretches = extent.capacity.div_ceil(shape.thread_items()).max(1);
        Ok(Plan { by_ballot: false, shape, digit_bits, stretches })
    }
}
