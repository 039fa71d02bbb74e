//! The eight queries of the ADL benchmark. Each gives the values that go into its histogram.

use sprag::{Array, Batch, Ragged, Result};

use super::physics::{Jet, Lepton, Met, mass, separation_squared, transverse_mass};

const TOP_MASS: f32 = 172.5;
const Z_MASS: f32 = 91.2;

pub struct Events {
    pub met: Array<Met>,
    pub jets: Ragged<Jet>,
    pub muons: Ragged<Lepton>,
    pub electrons: Ragged<Lepton>,
}

impl Events {
    /// This copies nothing, and each query reads only the columns that it uses.
    pub fn of(batch: &Batch) -> Result<Self> {
        Ok(Self {
            met: batch.field("MET")?.array()?,
            jets: batch.field("Jet")?.ragged()?,
            muons: batch.field("Muon")?.ragged()?,
            electrons: batch.field("Electron")?.ragged()?,
        })
    }

    /// The values of each query, under its name, and the end of its histogram's range.
    pub fn queries(&self) -> Result<[(&'static str, Array<f32>, f32); 9]> {
        let (q6_pt, q6_btag) = self.q6()?.unzip();
        Ok([
            ("q1", self.q1(), 200.0),
            ("q2", self.q2(), 200.0),
            ("q3", self.q3()?, 200.0),
            ("q4", self.q4()?, 200.0),
            ("q5", self.q5()?, 200.0),
            ("q6_pt", q6_pt, 200.0),
            ("q6_btag", q6_btag, 1.0),
            ("q7", self.q7()?, 200.0),
            ("q8", self.q8()?, 200.0),
        ])
    }

    /// The missing momentum of every event.
    fn q1(&self) -> Array<f32> {
        self.met.map(|met| met.pt)
    }

    /// The momentum of every jet.
    fn q2(&self) -> Array<f32> {
        self.jets.flatten().map(|jet| jet.pt)
    }

    /// The momentum of the central jets.
    fn q3(&self) -> Result<Array<f32>> {
        self.jets.flatten().filter_map(|jet| jet.eta.abs().lt(1.0).then_some(jet.pt))
    }

    /// The missing momentum of events with two hard jets.
    fn q4(&self) -> Result<Array<f32>> {
        self.q1().filter_by(&self.jets.count_rows(|jet| jet.pt.gt(40.0))?.map(|hard| hard.ge(2)))
    }

    /// The missing momentum of events with a pair of muons that could come from a Z.
    fn q5(&self) -> Result<Array<f32>> {
        let pairs = self.muons.map(|muon| (muon.momentum(), muon.charge)).pairs().exact().wait()?;
        self.q1().filter_by(&pairs.any_rows(|((a, a_charge), (b, b_charge))| {
            a_charge.ne(b_charge) & mass(a + b).gt(60.0) & mass(a + b).lt(120.0)
        })?)
    }

    /// The momentum and the best b-tag of the three jets that come nearest to making a top quark.
    fn q6(&self) -> Result<Array<(f32, f32)>> {
        let triples = self.jets.map(|jet| (jet.momentum(), jet.btag)).triples().exact().wait()?;
        let trijets = triples.map(|(a, b, c)| (a.0 + b.0 + c.0, a.1.max(b.1).max(c.1)));
        let nearest = trijets.map(|(sum, _)| (mass(sum) - TOP_MASS).abs()).argmin_rows()?;
        trijets
            .pick(&nearest)
            .filter_map(|top| top.map(|(sum, btag)| (sum.x().hypot(sum.y()), btag)))
    }

    /// For each event, the total momentum of the hard jets that have no hard lepton near them.
    fn q7(&self) -> Result<Array<f32>> {
        let leptons = Ragged::concat_items([&self.muons, &self.electrons])?.windows();
        let isolated = self.jets.map_indexed(|jet, at| {
            let near = leptons.at(at.row).fold(false, |near, lepton| {
                near | lepton.pt.gt(10.0) & separation_squared(jet, lepton).lt(0.4 * 0.4)
            });
            (jet.pt.gt(30.0) & !near).select(jet.pt, 0.0)
        });
        isolated.sum_rows()
    }

    /// The transverse mass of the missing momentum and the hardest lepton that is not in the best Z.
    fn q8(&self) -> Result<Array<f32>> {
        let flavoured = [self.muons.map(|own| (own, true)), self.electrons.map(|own| (own, false))];
        let leptons = Ragged::concat_items(&flavoured)?;
        let three = leptons.lengths().map(|len| len.ge(3));
        let (leptons, met) = (leptons.filter_rows(&three)?, self.met.filter_by(&three)?);

        let placed = leptons
            .map_indexed(|(own, flavour), at| (own.momentum(), own.charge, flavour, at.place));
        let pairs = placed.pairs().exact().wait()?;
        let pairs = pairs.filter(|(a, b)| a.1.ne(b.1) & a.2.eq(b.2))?;
        let z = pairs.pick(&pairs.map(|(a, b)| (mass(a.0 + b.0) - Z_MASS).abs()).argmin_rows()?);

        let others = leptons.zip_rows(&z.map(|z| z.map(|(a, b)| (a.3, b.3)))).map_indexed(
            |((own, _), z), at| {
                z.is_some_and(|(a, b)| at.place.ne(a) & at.place.ne(b)).select(own.pt, -1.0)
            },
        );
        let hardest = leptons.pick(&others.argmax_rows()?).zip(&z).zip(&met);
        hardest
            .filter_map(|((own, z), met)| own.zip(z).map(|((own, _), _)| transverse_mass(own, met)))
    }
}
