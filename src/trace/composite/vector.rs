//! Small vectors of numbers.

use std::array::from_fn;
use std::marker::PhantomData;
use std::ops::{Add, Deref, DerefMut, Index, IndexMut, Mul, Neg};

use super::family::{Family, Plain};
use crate::trace::traced::Visitor;
use crate::{Expr, Float, IntoExpr, Number, Signed, Traced, lit};

/// `N` numbers that a kernel sees as a [`Vector`]. On the host it is an array in all but name.
///
/// ```
/// use sprag::HostVector;
/// # let device = sprag::Device::auto()?;
/// let points = device.array(&[[1, 2], [30, 40]].map(HostVector))?;
/// let HostVector([x, y]) = points.reduce(sprag::Sum)?.read().wait()?;
/// assert_eq!((x, y), (31, 42));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct HostVector<T, const N: usize>(pub [T; N]);

impl<T, const N: usize> From<[T; N]> for HostVector<T, N> {
    fn from(components: [T; N]) -> Self {
        Self(components)
    }
}

impl<T, const N: usize> From<HostVector<T, N>> for [T; N] {
    fn from(vector: HostVector<T, N>) -> Self {
        vector.0
    }
}

impl<T, const N: usize> Deref for HostVector<T, N> {
    type Target = [T; N];

    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for HostVector<T, N> {
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

/// `N` numbers in a kernel: the traced twin of a [`HostVector`], or of one of glam's vectors, as
/// its [family](super::family) says.
///
/// `+`, `-`, `*`, `/` and `%` work on each component, with a vector or a scalar on either side,
/// traced or plain. [`Sum`](crate::Sum), [`Product`](crate::Product), [`Min`](crate::Min) and
/// [`Max`](crate::Max) do too.
///
/// ```
/// use sprag::Vector;
/// # let device = sprag::Device::auto()?;
/// let points = device.array(&[[1.0f32, 0.0, 0.0], [0.0, 3.0, 4.0]])?.map(Vector::from);
/// let turned = points.map(|p| (2.0 * p).cross([0.0, 0.0, 1.0]) + p.length_squared());
/// assert_eq!(turned.map(Vector::to_array).read().wait()?, [[1.0, -1.0, 1.0], [31.0, 25.0, 25.0]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Vector<T, const N: usize, F = Plain> {
    components: [Expr<T>; N],
    family: PhantomData<F>,
}

/// What can be used as `N` numbers of type `T`, traced or plain: a vector of any family, an array,
/// or one scalar for every component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as a vector of {N} `{T}` in a kernel",
    note = "types never convert by themselves: see `cast`, `extend` and `truncate`"
)]
pub trait IntoVector<T: Number, const N: usize> {
    /// The family of the vector, which for an array or a scalar is [`Plain`].
    type Family: Family;

    /// The traced vector.
    fn into_vector(self) -> Vector<T, N, Self::Family>;
}

impl<T: Number, const N: usize, F: Family> IntoVector<T, N> for Vector<T, N, F> {
    type Family = F;

    fn into_vector(self) -> Self {
        self
    }
}

impl<T: Number, X: IntoExpr<T>, const N: usize> IntoVector<T, N> for [X; N] {
    type Family = Plain;

    fn into_vector(self) -> Vector<T, N> {
        Vector::from_array(self)
    }
}

impl<T: Number, const N: usize> IntoVector<T, N> for Expr<T> {
    type Family = Plain;

    fn into_vector(self) -> Vector<T, N> {
        Vector::splat(self)
    }
}

impl<T: Number, const N: usize> IntoVector<T, N> for T {
    type Family = Plain;

    fn into_vector(self) -> Vector<T, N> {
        Vector::splat(self)
    }
}

impl<T: Number, const N: usize> Vector<T, N> {
    /// The vector with these components.
    pub fn from_array(components: [impl IntoExpr<T>; N]) -> Self {
        Self::new(components.map(IntoExpr::into_expr))
    }

    /// The vector with `value` in every component.
    pub fn splat(value: impl IntoExpr<T>) -> Self {
        Self::new([value.into_expr(); N])
    }
}

macro_rules! components {
    ($($(#[$doc:meta])* $name:ident: $index:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Expr<T> {
            const { assert!(N > $index, concat!("this vector has no `", stringify!($name), "`")) };
            self[$index]
        }
    )*};
}

impl<T: Number, const N: usize, F: Family> Vector<T, N, F> {
    pub(super) fn new(components: [Expr<T>; N]) -> Self {
        Self { components, family: PhantomData }
    }

    /// `value` in every component, baked into the kernel.
    pub(super) fn constant(value: T) -> Self {
        Self::new([lit(value); N])
    }

    components! {
        /// The first component.
        x: 0;
        /// The second component.
        y: 1;
        /// The third component.
        z: 2;
        /// The fourth component.
        w: 3;
    }

    /// The components, for a pattern or to be stored as `[T; N]`.
    pub fn to_array(self) -> [Expr<T>; N] {
        self.components
    }

    /// The same vector, to be stored as the type of another [family](super::family).
    pub fn to_family<G: Family>(self) -> Vector<T, N, G> {
        Vector::new(self.components)
    }

    /// `function` of each component.
    pub fn map<U: Number>(self, function: impl FnMut(Expr<T>) -> Expr<U>) -> Vector<U, N, F> {
        Vector::new(self.components.map(function))
    }

    /// `function` of each component and the same one of `other`.
    pub fn zip_map<U: Number>(
        self,
        other: impl IntoVector<T, N>,
        mut function: impl FnMut(Expr<T>, Expr<T>) -> Expr<U>,
    ) -> Vector<U, N, F> {
        let other = other.into_vector();
        Vector::new(from_fn(|k| function(self[k], other[k])))
    }

    /// Each component [cast](Expr::cast) to `U`.
    pub fn cast<U: Number>(self) -> Vector<U, N, F> {
        self.map(Expr::cast)
    }

    /// Whether every component is equal.
    pub fn eq(self, other: impl IntoVector<T, N>) -> Expr<bool> {
        let other = other.into_vector();
        fold::<_, N>(from_fn(|k| self[k].eq(other[k])), |a, b| a & b)
    }

    /// Whether any component differs.
    pub fn ne(self, other: impl IntoVector<T, N>) -> Expr<bool> {
        !self.eq(other)
    }

    /// The [lesser](Expr::min) of each pair of components.
    pub fn min(self, other: impl IntoVector<T, N>) -> Self {
        self.zip_map(other, Expr::min)
    }

    /// The [greater](Expr::max) of each pair of components.
    pub fn max(self, other: impl IntoVector<T, N>) -> Self {
        self.zip_map(other, Expr::max)
    }

    /// `self.max(low).min(high)`.
    pub fn clamp(self, low: impl IntoVector<T, N>, high: impl IntoVector<T, N>) -> Self {
        self.max(low).min(high)
    }

    /// The sum of the components.
    pub fn element_sum(self) -> Expr<T> {
        fold(self.components, Add::add)
    }

    /// The product of the components.
    pub fn element_product(self) -> Expr<T> {
        fold(self.components, Mul::mul)
    }

    /// The least component.
    pub fn min_element(self) -> Expr<T> {
        fold(self.components, Expr::min)
    }

    /// The greatest component.
    pub fn max_element(self) -> Expr<T> {
        fold(self.components, Expr::max)
    }

    /// The dot product.
    pub fn dot(self, other: impl IntoVector<T, N>) -> Expr<T> {
        (self * other).element_sum()
    }

    /// The square of the length.
    pub fn length_squared(self) -> Expr<T> {
        self.dot(self)
    }

    /// The square of the distance to `other`.
    pub fn distance_squared(self, other: impl IntoVector<T, N>) -> Expr<T> {
        (self - other).length_squared()
    }
}

impl<T: Signed, const N: usize, F: Family> Vector<T, N, F> {
    /// The absolute value of each component.
    pub fn abs(self) -> Self {
        self.map(Expr::abs)
    }
}

impl<T: Float, const N: usize, F: Family> Vector<T, N, F> {
    /// The length. It is infinite if its square overflows.
    pub fn length(self) -> Expr<T> {
        self.length_squared().sqrt()
    }

    /// The distance to `other`.
    pub fn distance(self, other: impl IntoVector<T, N>) -> Expr<T> {
        (self - other).length()
    }

    /// The same direction with a length of one. The zero vector gives NaNs.
    pub fn normalize(self) -> Self {
        self / self.length()
    }

    /// Like [`normalize`](Self::normalize), but zero if the length is zero, infinite or NaN.
    pub fn normalize_or_zero(self) -> Self {
        let (length, zero) = (self.length(), lit(T::ZERO));
        let has_direction = length.gt(zero) & length.lt(lit(T::HIGHEST));
        self.normalize().map(|component| has_direction.select(component, zero))
    }

    /// The point that is `share` of the way to `other`: `self` at 0, and `other` at 1.
    pub fn lerp(self, other: impl IntoVector<T, N>, share: impl IntoExpr<T>) -> Self {
        let share = share.into_expr();
        self * (lit(T::ONE) - share) + other.into_vector() * share
    }

    /// This direction after a bounce off a surface, whose `normal` must have a length of one.
    pub fn reflect(self, normal: impl IntoVector<T, N>) -> Self {
        let normal = normal.into_vector();
        let along = self.dot(normal);
        self - normal * (along + along)
    }
}

impl<T: Number, F: Family> Vector<T, 2, F> {
    /// This with a third component.
    pub fn extend(self, z: impl IntoExpr<T>) -> Vector<T, 3, F> {
        Vector::new([self[0], self[1], z.into_expr()])
    }

    /// The cross product in the plane: the signed area that the two vectors span.
    pub fn perp_dot(self, other: impl IntoVector<T, 2>) -> Expr<T> {
        let other = other.into_vector();
        self[0] * other[1] - self[1] * other[0]
    }
}

impl<T: Number, F: Family> Vector<T, 3, F> {
    /// This with a fourth component.
    pub fn extend(self, w: impl IntoExpr<T>) -> Vector<T, 4, F> {
        Vector::new([self[0], self[1], self[2], w.into_expr()])
    }

    /// This without its last component.
    pub fn truncate(self) -> Vector<T, 2, F> {
        Vector::new(from_fn(|k| self[k]))
    }

    /// The cross product.
    pub fn cross(self, other: impl IntoVector<T, 3>) -> Self {
        let other = other.into_vector();
        Self::new([(1, 2), (2, 0), (0, 1)].map(|(i, j)| self[i] * other[j] - self[j] * other[i]))
    }
}

impl<T: Number, F: Family> Vector<T, 4, F> {
    /// This without its last component.
    pub fn truncate(self) -> Vector<T, 3, F> {
        Vector::new(from_fn(|k| self[k]))
    }
}

/// Combines `parts` from the left.
pub(super) fn fold<X, const N: usize>(parts: [X; N], combine: impl FnMut(X, X) -> X) -> X {
    const { assert!(N > 0, "a vector cannot be empty") };
    parts.into_iter().reduce(combine).expect("there is a first part")
}

impl<T: Number, const N: usize> From<[Expr<T>; N]> for Vector<T, N> {
    fn from(components: [Expr<T>; N]) -> Self {
        Self::new(components)
    }
}

impl<T, const N: usize, F> From<Vector<T, N, F>> for [Expr<T>; N] {
    fn from(vector: Vector<T, N, F>) -> Self {
        vector.components
    }
}

impl<T, const N: usize, F> Index<usize> for Vector<T, N, F> {
    type Output = Expr<T>;

    fn index(&self, index: usize) -> &Expr<T> {
        &self.components[index]
    }
}

impl<T, const N: usize, F> IndexMut<usize> for Vector<T, N, F> {
    fn index_mut(&mut self, index: usize) -> &mut Expr<T> {
        &mut self.components[index]
    }
}

impl<T: Number, const N: usize, F: Family> Traced for Vector<T, N, F> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.components.visit(visitor);
    }
}

impl<T: Signed, const N: usize, F: Family> Neg for Vector<T, N, F> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

/// Calls `$macro` with the operators that vectors have after its other arguments.
macro_rules! with_vector_operators {
    ($macro:ident!($($arguments:tt)*)) => {
        $macro!($($arguments)*: Add add, Sub sub, Mul mul, Div div, Rem rem);
    };
}

macro_rules! componentwise {
    (vector first: $($trait:ident $method:ident),*) => {
        formulas! {$(
            [T: Number, const N: usize, F: Family, X: IntoVector<T, N>] $trait $method
            |a: Vector<T, N, F>, b: X| -> Self { a.zip_map(b, std::ops::$trait::$method) }
        )*}
    };
    ($t:ty: $($trait:ident $method:ident),*) => {
        formulas! {$(
            [const N: usize, F: Family] $trait $method
            |a: Expr<$t>, b: Vector<$t, N, F>| -> Vector<$t, N, F> {
                b.map(|b| std::ops::$trait::$method(a, b))
            }
        )*}
    };
}

macro_rules! scalars_first {
    ($($t:ty),*) => {$(
        with_vector_operators!(componentwise!($t));
        with_vector_operators!(mixed!([const N: usize, F: Family] (plain $t, Vector<$t, N, F>)));
        with_vector_operators!(mixed!([const N: usize] (Expr<$t>, plain HostVector<$t, N>)));
    )*};
}

with_vector_operators!(componentwise!(vector first));
for_numbers!(scalars_first);

/// Makes `$host`, which converts to and from `[$t; $n]`, an element and an operand.
macro_rules! vector_element {
    ([$($generics:tt)*] $host:ty => $t:ty, $n:tt, $family:ty) => {
        element_from_parts! {
            [$($generics)*] $host => Vector<$t, $n, $family>,
            parts: [$t; $n], split: Into::into, rebuild: Self::from, trace: Vector::new,
        }

        impl<$($generics)*> IntoVector<$t, $n> for $host {
            type Family = $family;

            fn into_vector(self) -> Vector<$t, $n, $family> {
                self.into_expr()
            }
        }

        with_vector_operators!(mixed!([F: Family, $($generics)*] (plain $host, Vector<$t, $n, F>)));
        with_vector_operators!(mixed!([$($generics)*] (plain $host, Expr<$t>)));
        mixed!([const R: usize, F: Family, $($generics)*]
            ($crate::Matrix<$t, R, $n, F>, plain $host): Mul mul);

        reductions!([$($generics)*] $host {
            Sum: Vector::constant(<$t as Number>::ZERO), std::ops::Add::add;
            Product: Vector::constant(<$t as Number>::ONE), std::ops::Mul::mul;
            Min: Vector::constant(<$t as Number>::HIGHEST), Vector::min;
            Max: Vector::constant(<$t as Number>::LOWEST), Vector::max;
        });
    };
}

vector_element!([T: Number, const N: usize] HostVector<T, N> => T, N, Plain);
