//! The tuning table: how each class of adapter divides work among threads.

/// How a primitive divides a tile of `threads * rounds * quads * 4` items. All are powers of two.
///
/// These are upper bounds. Wide elements, long kernels and the device's limits shrink them, and a
/// workgroup is never smaller than a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Threads in a workgroup.
    pub threads: u32,
    /// Adjacent 16-byte accesses that a thread makes in a round.
    pub quads: u32,
    /// Rounds in a tile.
    pub rounds: u32,
}

impl Shape {
    /// A shape from its fields, in order.
    pub const fn new(threads: u32, quads: u32, rounds: u32) -> Self {
        Self { threads, quads, rounds }
    }

    /// The items in a tile.
    pub const fn tile(self) -> u32 {
        self.threads * self.thread_items()
    }

    pub(super) const fn thread_items(self) -> u32 {
        4 * self.quads * self.rounds
    }

    /// The tiles that cover `len` items. There is always one, to pass on faults.
    pub(super) fn tiles(self, len: u32) -> u32 {
        len.div_ceil(self.tile()).max(1)
    }

    /// Halves the rounds, and then the quads, until `fits` or there is one of each.
    pub(super) fn shrink_until(mut self, fits: impl Fn(Self) -> bool) -> Self {
        while !fits(self) && self.thread_items() > 4 {
            *(if self.rounds > 1 { &mut self.rounds } else { &mut self.quads }) /= 2;
        }
        self
    }
}

/// How the GPU backend runs its kernels. Results are the same under every tuning, except for the
/// rounding of floats.
///
/// A device picks one of the constants by its adapter. To measure another, change a field of one
/// and pass it to [`Device::from_wgpu_tuned`](crate::Device::from_wgpu_tuned).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tuning {
    /// Whether to use subgroup operations, if the device has them.
    pub subgroups: bool,
    /// For elementwise work, flat or in rows.
    pub for_each: Shape,
    /// For reductions.
    pub reduce: Shape,
    /// For scans.
    pub scan: Shape,
    /// Whether a single-pass scan hands out tiles by ticket. Cards start workgroups in order anyway.
    pub tickets: bool,
    /// How many times a single-pass scan looks for a tile before it reduces that tile itself.
    pub patience: u32,
    /// Whether a filter stores the items that it drops too, out of the way. That saves a branch
    /// for each item, which is what a software driver makes of a store that some lanes skip.
    pub stores_dropped: bool,
    /// For reductions of rows. It has at most 8 quads.
    pub segmented: Shape,
    /// In a tile whose rows are about this long or shorter, a thread takes a whole row.
    pub short_rows: u32,
    /// For sorts.
    pub sort: Shape,
    /// The most bits that a sort takes in a pass, from 1 to 8.
    pub digit_bits: u32,
    /// Whether subgroups rank a sort's items together, rather than each thread its own.
    pub sort_by_ballot: bool,
}

impl Tuning {
    /// For graphics cards with subgroups: coalesced accesses, and many threads.
    pub const HARDWARE: Self = Self {
        subgroups: true,
        for_each: Shape::new(256, 1, 1),
        reduce: Shape::new(256, 2, 8),
        scan: Shape::new(256, 1, 8),
        tickets: false,
        patience: 256,
        stores_dropped: false,
        segmented: Shape::new(256, 2, 4),
        short_rows: 8,
        sort: Shape::new(256, 1, 8),
        digit_bits: 8,
        sort_by_ballot: true,
    };

    /// For graphics cards without subgroups, where threads meet only at barriers.
    pub const PORTABLE: Self = Self {
        subgroups: false,
        tickets: true,
        reduce: Shape::new(128, 4, 2),
        scan: Shape::new(128, 4, 1),
        segmented: Shape::new(128, 4, 1),
        sort: Shape::new(64, 1, 16),
        digit_bits: 4,
        sort_by_ballot: false,
        ..Self::HARDWARE
    };

    /// For software Vulkan: a workgroup is one vector, and each lane takes many adjacent items.
    pub const SOFTWARE: Self = Self {
        subgroups: true,
        for_each: Shape::new(8, 4, 16),
        reduce: Shape::new(8, 4, 64),
        scan: Shape::new(8, 8, 4),
        tickets: true,
        patience: 64,
        stores_dropped: true,
        segmented: Shape::new(8, 4, 16),
        short_rows: 8,
        sort: Shape::new(8, 1, 1024),
        digit_bits: 8,
        sort_by_ballot: false,
    };

    /// The row of the table for a device.
    pub fn for_device(device: &wgpu::Device) -> Self {
        if device.adapter_info().device_type == wgpu::DeviceType::Cpu {
            Self::SOFTWARE
        } else if device.features().contains(wgpu::Features::SUBGROUP) {
            Self::HARDWARE
        } else {
            Self::PORTABLE
        }
    }

    /// What is wrong with this tuning, if anything. The bounds keep every loop in a shader short.
    pub(crate) fn problem(&self) -> Option<String> {
        let shapes = [
            ("for_each", self.for_each, 16, 256),
            ("reduce", self.reduce, 16, 256),
            ("scan", self.scan, 32, 16),
            ("segmented", self.segmented, 8, 64),
            ("sort", self.sort, 16, 2048),
        ];
        let within = |n: u32, most: u32| n.is_power_of_two() && n <= most;
        for (name, shape @ Shape { threads, quads, rounds }, most_quads, most_rounds) in shapes {
            let quads_fit =
                within(quads, most_quads) && within(rounds, most_rounds) && quads * rounds <= 2048;
            if threads < 2 || !within(threads, 1024) || !quads_fit {
                return Some(format!(
                    "the {name} tuning is {shape:?}, expected powers of two: 2 to 1024 threads, at most \
                     {most_quads} quads and {most_rounds} rounds, and at most 2048 quads in all rounds"
                ));
            }
        }
        let is_valid =
            (1..=8).contains(&self.digit_bits) && self.short_rows <= 32 && self.patience <= 1024;
        (!is_valid).then(|| {
            "a tuning needs 1 to 8 digit_bits, short_rows up to 32 and patience up to 1024".into()
        })
    }
}
