//! glam's quaternions as elements.

use std::ops::{Add, Mul, Neg};

use glam::{DQuat, DVec3, Quat, Vec3, Vec3A};

use super::family::{Family, Glam};
use super::{IntoVector, Vector};
use crate::trace::traced::Visitor;
use crate::{Element, Expr, Float, Traced, lit};

/// A quaternion in a kernel: the traced twin of glam's `Quat` or `DQuat`.
///
/// `*` composes it with another, rotates a [`Vector`] if its length is one, or scales it by a
/// number on its right. `+` and `-` take another. Either side may be plain.
/// [`Product`](crate::Product) composes quaternions with the first on the left, and
/// [`Sum`](crate::Sum) adds them.
///
/// ```
/// use sprag::glam::{Quat, Vec3};
/// # let device = sprag::Device::auto()?;
/// let turns = device.array(&[Quat::from_rotation_z(std::f32::consts::FRAC_PI_4); 2])?;
/// let headings = turns.scan(sprag::Product)?.map(|turn| turn * Vec3::X);
/// assert!(headings.read().wait()?[1].abs_diff_eq(Vec3::Y, 1e-6));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct QuatExpr<T>(Vector<T, 4, Glam>);

impl<T: Float> QuatExpr<T> {
    /// The quaternion whose `x`, `y`, `z` and `w` are these.
    pub fn from_vec4(xyzw: impl IntoVector<T, 4>) -> Self {
        Self(xyzw.into_vector().to_glam())
    }

    /// Its `x`, `y`, `z` and `w`.
    pub fn to_vec4(self) -> Vector<T, 4, Glam> {
        self.0
    }

    /// The vector part.
    pub fn xyz(self) -> Vector<T, 3, Glam> {
        self.0.truncate()
    }

    /// The real part.
    pub fn w(self) -> Expr<T> {
        self.0.w()
    }

    /// This with its vector part negated. For a length of one, it is the opposite rotation.
    pub fn conjugate(self) -> Self {
        Self((-self.xyz()).extend(self.w()))
    }

    /// The length.
    pub fn length(self) -> Expr<T> {
        self.0.length()
    }

    /// This scaled to a length of one.
    pub fn normalize(self) -> Self {
        Self(self.0.normalize())
    }
}

impl<T: Float> Traced for QuatExpr<T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.0.visit(visitor);
    }
}

impl<T: Float> Neg for QuatExpr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

formulas! {
    [T: Float] Add add |a: QuatExpr<T>, b: Self| -> Self { Self(a.0 + b.0) }
    [T: Float] Sub sub |a: QuatExpr<T>, b: Self| -> Self { Self(a.0 - b.0) }
    [T: Float] Mul mul |q: QuatExpr<T>, factor: Expr<T>| -> Self { Self(q.0 * factor) }

    [T: Float] Mul mul |a: QuatExpr<T>, b: Self| -> Self {
        let xyz = b.xyz() * a.w() + a.xyz() * b.w() + a.xyz().cross(b.xyz());
        Self(xyz.extend(a.w() * b.w() - a.xyz().dot(b.xyz())))
    }

    [T: Float, F: Family] Mul mul |q: QuatExpr<T>, v: Vector<T, 3, F>| -> Vector<T, 3, F> {
        let sideways = q.xyz().cross(v) * lit(T::from_f64(2.0));
        v + sideways * q.w() + q.xyz().cross(sideways)
    }
}

mixed!([T: Float] (QuatExpr<T>, plain T): Mul mul);

macro_rules! quaternions {
    ($($host:ident: $t:ty, $($vector:ty),+;)*) => {$(
        element_from_parts! {
            [] $host => QuatExpr<$t>,
            parts: [$t; 4], split: Into::into, rebuild: Self::from_array, trace: QuatExpr::from_vec4,
        }

        mixed!([] (plain $host, QuatExpr<$t>): Add add, Sub sub, Mul mul);
        mixed!([] (QuatExpr<$t>, plain $host): Add add, Sub sub, Mul mul);
        mixed!([] (plain $host, Expr<$t>): Mul mul);
        mixed!([F: Family] (plain $host, Vector<$t, 3, F>): Mul mul);
        $(mixed!([] (QuatExpr<$t>, plain $vector): Mul mul);)+

        reductions!([] $host {
            Sum: $host::all_zeros().bake(), Add::add;
            Product: $host::IDENTITY.bake(), Mul::mul;
        });
    )*};
}

quaternions! {
    Quat: f32, Vec3, Vec3A;
    DQuat: f64, DVec3;
}
