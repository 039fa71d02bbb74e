//! A tensor in plain Rust, its arrays in any format, and random ones of both.

use std::collections::BTreeMap;

use fastrand::Rng;
use sprag::{
    Array, Device, Element, Format, HostSparse, Indices, Level, LevelKind, Parts, Sparse, Width,
};

use crate::support::{Outcome, assert_same};

pub type Place = Vec<u32>;

#[derive(Clone, Debug)]
pub struct Model<T = i32> {
    pub shape: Vec<usize>,
    pub entries: BTreeMap<Place, T>,
}

/// Runs `round` on random numbers: hundreds of times on the CPU, and on a GPU, where each format
/// has kernels to compile, `few` times. `SPRAG_ALL_TUNINGS` makes that ten times as many.
pub fn rounds(device: &Device, few: u64, round: impl Fn(&mut Rng) -> Outcome) -> Outcome {
    let seeds = match device.name() == Device::cpu().name() {
        true => 0..400,
        false => {
            // The two GPU backends take different ones.
            let first = 1000 + 100 * u64::from(device.supports(sprag::Type::F64));
            first..first + few * if crate::tests_all_tunings() { 10 } else { 1 }
        }
    };
    seeds.into_iter().try_for_each(|seed| round(&mut Rng::with_seed(seed)))
}

/// Every place of a shape, in row-major order.
pub fn places(shape: &[usize]) -> Vec<Place> {
    shape.iter().fold(vec![vec![]], |outer, &size| {
        let refine = |place: &Place| {
            (0..size as u32).map(|k| [&place[..], &[k]].concat()).collect::<Vec<_>>()
        };
        outer.iter().flat_map(refine).collect()
    })
}

pub fn picked<T: Copy>(all: &[T], dimensions: &[usize]) -> Vec<T> {
    dimensions.iter().map(|&dimension| all[dimension]).collect()
}

pub fn permutation(rng: &mut Rng, len: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    rng.shuffle(&mut order);
    order
}

pub fn random_shape(rng: &mut Rng, ranks: std::ops::RangeInclusive<usize>) -> Vec<usize> {
    (0..rng.usize(ranks)).map(|_| if rng.u8(..20) == 0 { 0 } else { rng.usize(1..6) }).collect()
}

/// Any format, whose widths hold any tensor of a [`random_shape`].
pub fn random_format(rng: &mut Rng, rank: usize) -> Format {
    let mut levels: Vec<Level> = Vec::new();
    for dimension in permutation(rng, rank) {
        let above = levels.last_mut().filter(|above| above.kind != LevelKind::Dense);
        let mut level = match (rng.u8(..4), above) {
            (0, _) => Level::dense(dimension),
            (1 | 2, Some(above)) => {
                *above = above.non_unique();
                let kinds = [LevelKind::Singleton, LevelKind::InterleavedSingleton];
                let is_first = above.kind == LevelKind::Compressed;
                Level::new(if is_first { kinds[rng.usize(..2)] } else { above.kind }, dimension)
            }
            _ => Level::compressed(dimension),
        };
        (level.is_ordered, level.is_unique) = (rng.u8(..5) > 0, rng.u8(..5) > 0);
        levels.push(level);
    }
    let widths = [Width::U8, Width::U16, Width::U32, Width::U32, Width::U32, Width::U64];
    let positions = widths[rng.usize(usize::from(rank > 2)..6)];
    Format::new(levels).unwrap().with_widths(positions, widths[rng.usize(..6)])
}

pub fn random_items(rng: &mut Rng, len: usize) -> Vec<i32> {
    (0..len).map(|_| rng.i32(-4..5)).collect()
}

/// A tensor of this shape in any format, with what disorder and duplicates that allows.
pub fn random_tensor(device: &Device, rng: &mut Rng, shape: &[usize]) -> (Model, Sparse<i32>) {
    let (format, density) = (random_format(rng, shape.len()), rng.u8(..8));
    let entries = places(shape)
        .into_iter()
        .filter_map(|own| (rng.u8(..8) < density).then(|| (own, rng.i32(-3..9))));
    let model = Model { shape: shape.into(), entries: entries.collect() }.stored_in(&format);
    let (indices, values) = model.arrays(&format, Some(rng));
    let parts = upload(device, &format, &indices, &values);
    (model, Sparse::from_parts(shape, &format, &parts).unwrap())
}

pub fn upload<T: Element>(
    device: &Device,
    format: &Format,
    indices: &[Vec<u64>],
    values: &[T],
) -> Parts<T> {
    fn narrowed<I: Element + TryFrom<u64>>(device: &Device, list: &[u64]) -> Array<I> {
        device
            .array(&list.iter().map(|&k| I::try_from(k).ok().unwrap()).collect::<Vec<_>>())
            .unwrap()
    }
    let array = |(name, list): (String, &Vec<u64>)| {
        let is_positions = name.starts_with("positions");
        match if is_positions { format.position_width() } else { format.coordinate_width() } {
            Width::U8 => narrowed::<u8>(device, list).into(),
            Width::U16 => narrowed::<u16>(device, list).into(),
            Width::U32 => narrowed::<u32>(device, list).into(),
            Width::U64 => narrowed::<u64>(device, list).into(),
        }
    };
    let indices = format.part_names().into_iter().zip(indices).map(array).collect();
    Parts { indices, values: device.array(values).unwrap() }
}

pub fn download(indices: &Indices) -> Vec<u64> {
    fn widened<I: Element + Into<u64>>(array: &Array<I>) -> Vec<u64> {
        array.read().wait().unwrap().into_iter().map(Into::into).collect()
    }
    match indices {
        Indices::U8(array) => widened(array),
        Indices::U16(array) => widened(array),
        Indices::U32(array) => widened(array),
        Indices::U64(array) => widened(array),
    }
}

impl<T: Element + Default + PartialEq> Model<T> {
    pub fn new(shape: &[usize], entries: impl IntoIterator<Item = (Place, T)>) -> Self {
        Self { shape: shape.into(), entries: entries.into_iter().collect() }
    }

    /// With the `terms` at each place combined in their order.
    pub fn folding(
        shape: &[usize],
        terms: impl IntoIterator<Item = (Place, T)>,
        combine: impl Fn(T, T) -> T,
    ) -> Self {
        let mut model = Self::new(shape, []);
        for (place, term) in terms {
            model.entries.entry(place).and_modify(|sum| *sum = combine(*sum, term)).or_insert(term);
        }
        model
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, T)> + Clone {
        self.entries.iter().map(|(place, &value)| (place.clone(), value))
    }

    pub fn at(&self, place: &[u32]) -> T {
        self.entries.get(place).copied().unwrap_or_default()
    }

    pub fn dense(&self) -> Vec<T> {
        places(&self.shape).iter().map(|place| self.at(place)).collect()
    }

    /// With the zeros that the dense levels at the end of `format` store.
    pub fn stored_in(&self, format: &Format) -> Self {
        let sparse = format.levels().iter().rposition(|level| level.kind != LevelKind::Dense);
        let outer = &format.order()[..sparse.map_or(0, |last| last + 1)];
        if outer.len() == format.rank() && !outer.is_empty() {
            return self.clone();
        }
        let stored: Vec<Place> = self.entries.keys().map(|place| picked(place, outer)).collect();
        let is_stored = |place: &Place| outer.is_empty() || stored.contains(&picked(place, outer));
        let all = places(&self.shape).into_iter().filter(is_stored);
        Self::new(&self.shape, all.map(|place| (place.clone(), self.at(&place))))
    }

    pub fn upload(&self, device: &Device, format: &Format) -> sprag::Result<Sparse<T>> {
        let coordinates =
            (0..self.shape.len()).map(|k| self.entries.keys().map(|place| place[k]).collect());
        let values = self.entries.values().copied().collect();
        let host =
            HostSparse { shape: self.shape.clone(), coordinates: coordinates.collect(), values };
        Sparse::from_host(device, &host, format)
    }

    /// Requires `tensor` to have these entries, and the zeros of its dense levels, in its own order.
    #[track_caller]
    pub fn assert(&self, tensor: &Sparse<T>) {
        let (format, found) = (tensor.format(), tensor.read().wait().unwrap());
        assert_eq!(found.shape, self.shape, "{format}");
        let mut expected: Vec<_> = self.stored_in(format).iter().collect();
        expected.sort_by_key(|(place, _)| picked(place, &format.order()));
        let entry = |(k, &value)| {
            (found.coordinates.iter().map(|list: &Vec<u32>| list[k]).collect(), value)
        };
        assert_same(&found.values.iter().enumerate().map(entry).collect::<Vec<_>>(), &expected);
    }
}

impl Model {
    /// Its arrays of indices, and its values. With `rng`, they are as untidy as the format allows.
    pub fn arrays(&self, format: &Format, mut rng: Option<&mut Rng>) -> (Vec<Vec<u64>>, Vec<i32>) {
        let (mut nodes, mut arrays) = (vec![self.iter().collect::<Vec<_>>()], Vec::new());
        let is_singleton = |kind| !matches!(kind, LevelKind::Dense | LevelKind::Compressed);
        for run in format.levels().chunk_by(|_, next| is_singleton(next.kind)) {
            let (last, own) =
                (run[run.len() - 1], run.iter().map(|l| l.dimension).collect::<Vec<_>>());
            let (mut positions, mut children) = (vec![0], Vec::new());
            for node in nodes {
                let mut groups: BTreeMap<Place, Vec<(Place, i32)>> = BTreeMap::new();
                if last.kind == LevelKind::Dense {
                    groups.extend(
                        places(&picked(&self.shape, &own)).into_iter().map(|k| (k, vec![])),
                    );
                }
                node.into_iter().for_each(|entry| {
                    groups.entry(picked(&entry.0, &own)).or_default().push(entry)
                });
                let mut groups: Vec<_> = groups.into_iter().collect();
                if let Some(rng) = rng.as_mut().filter(|_| last.kind != LevelKind::Dense) {
                    if !last.is_unique && !groups.is_empty() {
                        let k = rng.usize(..groups.len());
                        let twin =
                            groups[k].1.iter().map(|(place, _)| (place.clone(), 20)).collect();
                        groups[k].1.iter_mut().for_each(|(_, value)| *value -= 20);
                        groups.insert(k, (groups[k].0.clone(), twin));
                    }
                    let ordered = run.iter().take_while(|level| level.is_ordered).count();
                    rng.shuffle(&mut groups);
                    groups.sort_by(|a, b| a.0[..ordered].cmp(&b.0[..ordered]));
                }
                children.extend(groups);
                positions.push(children.len() as u64);
            }
            let keys = || children.iter().map(|(key, _)| key.iter().map(|&k| u64::from(k)));
            let lists = (0..run.len()).map(|k| keys().flat_map(|mut key| key.nth(k)).collect());
            match last.kind {
                LevelKind::Dense => {}
                LevelKind::InterleavedSingleton => {
                    arrays.extend([positions, keys().flatten().collect()])
                }
                _ => arrays.extend([positions].into_iter().chain(lists)),
            }
            nodes = children.into_iter().map(|(_, entries)| entries).collect();
        }
        (arrays, nodes.iter().map(|node| node.iter().map(|(_, value)| value).sum()).collect())
    }
}
