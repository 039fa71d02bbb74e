//! The work of `nested/adl`, and its right answer.

#[path = "../../../tests/suite/nested/adl.rs"]
mod plain;

use std::f32::consts::PI;

use bytemuck::cast_slice;
use fastrand::Rng;

use crate::answer::Column;

/// Collision events, for the histograms of the eight ADL queries.
pub struct EventsWork {
    /// The `pt` and the `phi` of each.
    pub met: [Vec<f32>; 2],
    /// Jets, muons and electrons.
    pub objects: [Objects; 3],
}

pub struct Objects {
    pub offsets: Vec<u32>,
    /// `pt`, `eta`, `phi` and `mass`, and then a jet's `btag` or a lepton's `charge`.
    pub columns: [Vec<f32>; 5],
}

fn falling(rng: &mut Rng) -> f32 {
    -(1.0 - rng.f32()).ln()
}

fn spread(rng: &mut Rng, most: f32) -> f32 {
    (2.0 * rng.f32() - 1.0) * most
}

impl EventsWork {
    /// With about as many objects in each event as the CMS single-muon sample has.
    pub fn new(events: usize) -> Self {
        let rng = &mut Rng::with_seed(1);
        let met = (0..events).map(|_| (15.0 * (falling(rng) + falling(rng)), spread(rng, PI)));
        let met = <(Vec<_>, Vec<_>)>::from_iter(met).into();
        let kinds = [(0.0, 2.2, None), (1.0, 0.7, Some(0.106)), (0.0, 0.55, Some(0.0005))];
        let objects = kinds.map(|(least, scale, lepton_mass)| {
            let mut own = Objects { offsets: vec![0], columns: Default::default() };
            for _ in 0..events {
                for _ in 0..(least + scale * falling(rng).min(7.5)) as u32 {
                    let (pt, eta, phi) = (25.0 * falling(rng), spread(rng, 2.5), spread(rng, PI));
                    let object = match lepton_mass {
                        None => [15.0 + pt, eta, phi, 0.15 * pt, rng.f32()],
                        Some(mass) => [5.0 + pt, eta, phi, mass, spread(rng, 1.0).signum()],
                    };
                    own.columns
                        .iter_mut()
                        .zip(object)
                        .for_each(|(column, value)| column.push(value));
                }
                own.offsets.push(own.columns[0].len() as u32);
            }
            own
        });
        Self { met, objects }
    }

    pub fn describe(&self) -> (&'static str, Vec<&[u8]>) {
        let mut inputs: Vec<&[u8]> = self.met.iter().map(|column| cast_slice(column)).collect();
        for Objects { offsets, columns } in &self.objects {
            inputs.push(cast_slice(offsets));
            inputs.extend(columns.iter().map(|column| cast_slice(column)));
        }
        ("adl", inputs)
    }

    /// Rounding moves a few values to the next bin, or chooses another combination.
    pub fn expected(&self) -> Vec<Column> {
        let event = |event: usize| {
            let [jets, muons, electrons] =
                self.objects.each_ref().map(|Objects { offsets, columns }| {
                    let object =
                        |item: u32| columns.each_ref().map(|column| column[item as usize].into());
                    (offsets[event]..offsets[event + 1]).map(object).collect()
                });
            plain::Event {
                met: self.met.each_ref().map(|own| own[event].into()),
                jets,
                muons,
                electrons,
            }
        };
        let all = plain::queries(&Vec::from_iter((0..self.met[0].len()).map(event)));
        let counts =
            plain::NAMES.iter().zip(all).map(|(name, values)| plain::histogram(name, &values));
        counts
            .map(|counts| Column::Iterate(counts.into_iter().map(|own| own as f32).collect()))
            .collect()
    }
}
