//! Made-up events, with about as many objects in each as the CMS single-muon sample has.

use std::f32::consts::PI;

use sprag::{Batch, Device, Element, Expr, IntoExpr, Ragged, Random, Result, lit};

use crate::physics::{JetExpr, LeptonExpr, MetExpr};

pub fn events(device: &Device, count: usize) -> Result<Batch> {
    let met = device.tabulate(count, |event| {
        let random = &mut Random::new(1, event);
        MetExpr { pt: 15.0 * (falling(random) + falling(random)), phi: spread(random, PI) }
    });
    let jets = lists(device, count, 2, [0.0, 2.2], |random| {
        let (pt, eta, phi) =
            (15.0 + 20.0 * falling(random), spread(random, 3.0), spread(random, PI));
        JetExpr { pt, eta, phi, mass: 0.15 * pt, btag: random.uniform() }
    })?;
    let lepton = |mass: f32| {
        move |random: &mut Random| LeptonExpr {
            pt: 5.0 + 25.0 * falling(random),
            eta: spread(random, 2.4),
            phi: spread(random, PI),
            mass: mass.into_expr(),
            charge: random.chance(0.5).select(1, -1),
        }
    };
    let muons = lists(device, count, 3, [1.0, 0.7], lepton(0.106))?;
    let electrons = lists(device, count, 4, [0.0, 0.55], lepton(0.0005))?;
    let fields =
        [("MET", Batch::new(met)?), ("Jet", jets), ("Muon", muons), ("Electron", electrons)];
    Batch::record(fields)?.shrink_to_fit().wait()
}

/// For each event, at `least` so many objects, and a number more that falls off with this `scale`.
fn lists<T: Element, R: IntoExpr<T>>(
    device: &Device,
    count: usize,
    seed: u64,
    [least, scale]: [f32; 2],
    object: impl FnOnce(&mut Random) -> R,
) -> Result<Batch> {
    let lengths = device.tabulate(count, |event| {
        (least + scale * falling(&mut Random::new(seed, event)).min(7.5)).cast::<u32>()
    });
    let places = Ragged::ranges(&lengths.collect()?).exact().wait()?;
    Batch::new(places.map_indexed(|_, at| object(&mut Random::new(seed, at.item).split(1))))
}

/// An exponential distribution with a mean of one.
fn falling(random: &mut Random) -> Expr<f32> {
    -(lit(1.0) - random.uniform::<f32>()).ln()
}

/// An even distribution from `-most` to `most`.
fn spread(random: &mut Random, most: f32) -> Expr<f32> {
    (2.0 * random.uniform::<f32>() - 1.0) * most
}
