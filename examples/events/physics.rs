//! The objects in a collision, and the formulas on them. Momenta are across the beam, in GeV.

use std::f32::consts::TAU;

use sprag::{Expr, Vector};

sprag::element! {
    /// The momentum that is missing from an event.
    #[derive(Clone, Copy, Debug)]
    pub struct Met / MetExpr { pub pt: f32, pub phi: f32 }

    #[derive(Clone, Copy, Debug)]
    pub struct Jet / JetExpr { pub pt: f32, pub eta: f32, pub phi: f32, pub mass: f32, pub btag: f32 }

    /// A muon or an electron.
    #[derive(Clone, Copy, Debug)]
    pub struct Lepton / LeptonExpr { pub pt: f32, pub eta: f32, pub phi: f32, pub mass: f32, pub charge: i32 }
}

/// Three components of momentum, and then the energy.
pub type FourVector = Vector<f32, 4>;

impl JetExpr {
    pub fn momentum(self) -> FourVector {
        four_vector([self.pt, self.eta, self.phi, self.mass])
    }
}

impl LeptonExpr {
    pub fn momentum(self) -> FourVector {
        four_vector([self.pt, self.eta, self.phi, self.mass])
    }
}

fn four_vector([pt, eta, phi, mass]: [Expr<f32>; 4]) -> FourVector {
    let ((sin, cos), growth) = (phi.sin_cos(), eta.exp());
    let along = pt * (growth - growth.recip()) * 0.5;
    Vector::from_array([pt * cos, pt * sin, along, (pt * pt + along * along + mass * mass).sqrt()])
}

pub fn mass(sum: FourVector) -> Expr<f32> {
    (sum.w() * sum.w() - sum.truncate().length_squared()).max(0.0).sqrt()
}

/// The square of Delta R.
pub fn separation_squared(jet: JetExpr, lepton: LeptonExpr) -> Expr<f32> {
    let (eta, phi) = (jet.eta - lepton.eta, jet.phi - lepton.phi);
    let phi = phi - TAU * (phi / TAU).round_ties_even();
    eta * eta + phi * phi
}

pub fn transverse_mass(lepton: LeptonExpr, met: MetExpr) -> Expr<f32> {
    2.0 * (lepton.pt * met.pt).sqrt() * ((lepton.phi - met.phi) * 0.5).sin().abs()
}
