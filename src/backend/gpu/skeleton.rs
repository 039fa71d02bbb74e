//! The skeletons in `shaders/`, and the roles that generated functions play in them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Skeleton {
    ForEach,
    Reduce,
    ScanCarried,
    ScanLookBack,
    PartitionItems,
    PartitionTiles,
    SegmentedReduce,
    SegmentedForEach,
    SortCount,
    SortScatter,
    SortSerialCount,
    SortSerialScatter,
    SortSerialWhole,
}

impl Skeleton {
    /// Its name, and the files that make it up.
    pub fn parts(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::ForEach => ("for_each", &shaders!("for_each")),
            Self::Reduce => ("reduce", &shaders!("team", "tile_totals", "reduce")),
            Self::ScanCarried => {
                ("scan_carried", &shaders!("team", "tile_totals", "scan_carried", "scan"))
            }
            Self::ScanLookBack => {
                ("scan_look_back", &shaders!("team", "tile_totals", "scan_look_back", "scan"))
            }
            Self::PartitionItems => ("partition_items", &shaders!("partition_items")),
            Self::PartitionTiles => ("partition_tiles", &shaders!("partition_tiles")),
            Self::SegmentedReduce => {
                ("segmented_reduce", &shaders!("team", "rows", "segmented_reduce"))
            }
            Self::SegmentedForEach => ("segmented_for_each", &shaders!("rows", "for_each")),
            Self::SortCount => ("sort_count", &shaders!("sort_count")),
            Self::SortScatter => ("sort_scatter", &shaders!("sort_scatter")),
            Self::SortSerialCount => (
                "sort_serial_count",
                &shaders!("sort_serial_count", "sort_serial", "sort_serial_half"),
            ),
            Self::SortSerialScatter => (
                "sort_serial_scatter",
                &shaders!("sort_serial_scatter", "sort_serial", "sort_serial_half"),
            ),
            Self::SortSerialWhole => {
                ("sort_serial_whole", &shaders!("sort_serial", "sort_serial_whole"))
            }
        }
    }

    /// Whether its threads work in teams.
    pub fn has_teams(self) -> bool {
        use Skeleton::{Reduce, ScanCarried, ScanLookBack, SegmentedReduce, SortScatter};
        matches!(self, Reduce | ScanCarried | ScanLookBack | SegmentedReduce | SortScatter)
    }
}

/// The signature that a skeleton expects of a generated function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Role {
    pub name: &'static str,
    /// What it is passed, before any elements, in its form for one item. `None` if it has no such form.
    pub single: Option<&'static [&'static str]>,
    /// Whether it has a form for a quad of items, whose name ends in 4.
    pub quad: bool,
    /// The names of the elements that it is passed.
    pub elements: &'static [&'static str],
    pub returns: Returns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Returns {
    Nothing,
    Element,
    Word,
}

impl Role {
    pub const BODY: Self = Self::on_quads("body", &[], Returns::Nothing);
    pub const INPUT: Self = Self::on_quads("input", &[], Returns::Element);
    pub const SCAN_OUTPUT: Self =
        Self::on_quads("output", &["exclusive", "inclusive"], Returns::Nothing);
    pub const ROW_INPUT: Self = Self { single: Some(&["i", "row"]), ..Self::INPUT };

    pub const IDENTITY: Self = Self::single("identity", &[], &[], Returns::Element);
    pub const COMBINE: Self = Self::single("combine", &[], &["a", "b"], Returns::Element);
    pub const DIGIT: Self = Self::single("digit", &[], &["element"], Returns::Word);
    pub const SINGLE_INPUT: Self = Self::single("input", &["i"], &[], Returns::Element);
    pub const CARRY: Self = Self { name: "carry", ..Self::SINGLE_INPUT };
    pub const OUTPUT: Self = Self::single("output", &["i"], &["element"], Returns::Nothing);
    pub const TOTAL: Self = Self { name: "grand_total", ..Self::OUTPUT };
    pub const HEAD: Self = Self { name: "head", ..Self::OUTPUT };
    pub const TAIL: Self = Self { name: "tail", ..Self::OUTPUT };

    const fn on_quads(
        name: &'static str,
        elements: &'static [&'static str],
        returns: Returns,
    ) -> Self {
        Self { name, single: None, quad: true, elements, returns }
    }

    const fn single(
        name: &'static str,
        places: &'static [&'static str],
        elements: &'static [&'static str],
        returns: Returns,
    ) -> Self {
        Self { name, single: Some(places), quad: false, elements, returns }
    }
}
