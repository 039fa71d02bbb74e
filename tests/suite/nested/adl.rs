//! The ADL queries in plain Rust, in `f64`. The benchmarks check their answers by this too.

use std::f64::consts::{PI, TAU};

/// Its `pt`, `eta`, `phi` and `mass`, and then a jet's `btag` or a lepton's `charge`.
pub type Object = [f64; 5];

pub struct Event {
    /// Its `pt` and `phi`.
    pub met: [f64; 2],
    pub jets: Vec<Object>,
    pub muons: Vec<Object>,
    pub electrons: Vec<Object>,
}

pub const NAMES: [&str; 9] = ["q1", "q2", "q3", "q4", "q5", "q6_pt", "q6_btag", "q7", "q8"];

/// The values of each query.
pub fn queries(events: &[Event]) -> [Vec<f64>; 9] {
    let mut all = [const { Vec::new() }; 9];
    for event @ Event { met, jets, muons, electrons } in events {
        let [q1, q2, q3, q4, q5, q6_pt, q6_btag, q7, q8] = &mut all;
        q1.push(met[0]);
        q2.extend(jets.iter().map(|jet| jet[0]));
        q3.extend(jets.iter().filter(|jet| jet[1].abs() < 1.0).map(|jet| jet[0]));
        q4.extend((jets.iter().filter(|jet| jet[0] > 40.0).count() >= 2).then_some(met[0]));
        q5.extend(
            opposite_pairs(muons).any(|(_, mass)| 60.0 < mass && mass < 120.0).then_some(met[0]),
        );

        let triples = pairs(jets.len())
            .flat_map(|[i, j]| (j + 1..jets.len()).map(move |k| [jets[i], jets[j], jets[k]]));
        if let Some(top) = least(triples, |own| (combined(own).1 - 172.5).abs()) {
            q6_pt.push(combined(&top).0);
            q6_btag.push(top[0][4].max(top[1][4]).max(top[2][4]));
        }

        let is_near = |jet: &Object, lepton: &Object| {
            (jet[1] - lepton[1]).hypot((jet[2] - lepton[2] + PI).rem_euclid(TAU) - PI) < 0.4
        };
        let is_isolated =
            |jet| !muons.iter().chain(electrons).any(|own| own[0] > 10.0 && is_near(jet, own));
        q7.push(
            jets.iter().filter(|jet| jet[0] > 30.0 && is_isolated(jet)).map(|jet| jet[0]).sum(),
        );
        q8.extend(transverse_mass(event));
    }
    all
}

fn transverse_mass(Event { met, muons, electrons, .. }: &Event) -> Option<f64> {
    let of_electrons =
        opposite_pairs(electrons).map(|(pair, mass)| (pair.map(|k| k + muons.len()), mass));
    let (z, _) = least(opposite_pairs(muons).chain(of_electrons), |(_, mass)| (mass - 91.2).abs())?;
    let others = muons.iter().chain(electrons).enumerate().filter(|(place, _)| !z.contains(place));
    let (_, lepton) = least(others, |(_, own)| -own[0])?;
    Some((2.0 * lepton[0] * met[0] * (1.0 - (lepton[2] - met[1]).cos())).sqrt())
}

fn least<T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> f64) -> Option<T> {
    items.map(|item| (key(&item), item)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

fn pairs(len: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..len).flat_map(move |i| (i + 1..len).map(move |j| [i, j]))
}

/// The places and the mass of each pair with opposite charges.
fn opposite_pairs(leptons: &[Object]) -> impl Iterator<Item = ([usize; 2], f64)> {
    let opposite = pairs(leptons.len()).filter(|&[i, j]| leptons[i][4] != leptons[j][4]);
    opposite.map(|pair| (pair, combined(&pair.map(|k| leptons[k])).1))
}

/// The `pt` and the mass of some objects together.
fn combined(objects: &[Object]) -> (f64, f64) {
    let [x, y, z, energy] =
        objects.iter().fold([0.0; 4], |[x, y, z, energy], &[pt, eta, phi, mass, _]| {
            [
                x + pt * phi.cos(),
                y + pt * phi.sin(),
                z + pt * eta.sinh(),
                energy + (pt * eta.cosh()).hypot(mass),
            ]
        });
    (x.hypot(y), (energy * energy - x * x - y * y - z * z).max(0.0).sqrt())
}

/// The counts in 100 bins, of which none has its upper edge.
pub fn histogram(name: &str, values: &[f64]) -> Vec<u32> {
    let (end, mut counts) = (if name == "q6_btag" { 1.0 } else { 200.0 }, vec![0; 100]);
    for value in values.iter().filter(|value| (0.0..end).contains(*value)) {
        counts[(value * 100.0 / end) as usize] += 1;
    }
    counts
}
