//! The elements that have parts, against plain Rust, num-complex and glam.
//!
//! Most floats here are small whole numbers, so that the answers are exact on every device.

use std::array::from_fn;

use fastrand::Rng;
use sprag::half::f16;
use sprag::num_complex::{Complex, Complex32, c32, c64};
use sprag::{Array, ComplexExpr, Device, Element, HostMatrix, HostVector, Matrix, Maybe, Vector};
use sprag::{Max, Min, Operator, Product, Sum, Type, lit};

use self::declared::{Body, BodyExpr, Tag, TagExpr};
use crate::support::{Outcome, assert_array, compose, random, scan_plain};

tests![
    vectors,
    vector_geometry,
    matrices,
    inverses,
    options,
    none_cannot_fault,
    nones_sort_first,
    complex_numbers,
    complex_division_keeps_range,
    complex_functions,
    structs,
    operators,
    products_keep_order,
];

/// The macro needs no imports, and causes no warnings.
#[deny(warnings, missing_docs)]
#[no_implicit_prelude]
pub mod declared {
    ::sprag::element! {
        /// Fields that are packed.
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        pub struct Tag / TagExpr {
            /// A doc comment.
            pub kind: u8,
            #[doc = "An attribute."]
            pub(crate) is_fixed: bool
        }

        /// Fields that have parts.
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub(crate) struct Body / BodyExpr {
            pub tag: ::std::option::Option<Tag>,
            pub position: ::sprag::HostVector<i32, 2>,
            pub mass: f32,
        }

        #[derive(Clone, Copy, Debug)]
        struct Private / PrivateExpr { handles: u32, sink: (Tag, u32) }
    }

    const _: ::std::option::Option<Private> = ::std::option::Option::None;
}

/// Compares a kernel's results on `$inputs` with the plain Rust on the right of the arrow.
macro_rules! compare {
    ($assert:ident, $device:expr, $inputs:expr, |$arg:pat_param| $kernel:expr => $plain:expr) => {
        let expected: Vec<_> = $inputs.iter().map(|&$arg| $plain).collect();
        $assert(&$device.array(&$inputs)?.map(|$arg| $kernel), &expected);
    };
}

/// Compares with `==`, under which the two zeros are equal.
#[track_caller]
fn exactly<T: Element + PartialEq>(array: &Array<T>, expected: &[T]) {
    assert_each(array, expected, |found, wanted| found == wanted);
}

/// Compares groups of floats, each to within 1e-5 of the largest in its group.
#[track_caller]
fn closely<G: Element + Into<[f32; N]>, const N: usize, const GROUPS: usize>(
    array: &Array<[G; GROUPS]>,
    expected: &[[G; GROUPS]],
) {
    let is_near = |found: [f32; N], wanted: [f32; N]| {
        let size = wanted.iter().fold(0.0, |size, v| v.abs().max(size));
        found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= 1e-5 * size)
    };
    assert_each(array, expected, |found, wanted| {
        found.into_iter().zip(wanted).all(|(found, wanted)| is_near(found.into(), wanted.into()))
    });
}

#[track_caller]
fn assert_each<T: Element>(array: &Array<T>, expected: &[T], agree: impl Fn(T, T) -> bool) {
    let found = array.read().wait().expect("the kernel runs");
    assert_eq!(found.len(), expected.len());
    for (k, (&found, &wanted)) in found.iter().zip(expected).enumerate() {
        assert!(agree(found, wanted), "item {k} is {found:?}, expected {wanted:?}");
    }
}

fn whole(rng: &mut Rng) -> f32 {
    rng.i8(-9..10).into()
}

fn each<const N: usize>(component: impl FnMut(usize) -> i32) -> HostVector<i32, N> {
    HostVector(from_fn(component))
}

fn vectors(device: &Device) -> Outcome {
    let mut inputs = random(1, 50, |rng| {
        (each::<3>(|_| rng.i32(-9..9)), each(|_| rng.i32(1..9)), rng.i32(1..9))
    });
    inputs.push((each(|_| 2), each(|_| 2), 2));
    let c = HostVector([7, -8, 9]);
    compare!(exactly, device, inputs, |(a, b, s)| (
        [(a + b) * c - a / b + a % s, (c - a) * 2 + (100 / b - s * -a), s * c + c / s + [s, lit(0), -s]],
        [a.min(b), a.max(c).abs(), a.clamp(-2, b), a.cross(b), a.map(|v| v * v) + Vector::splat(s)],
        [a.dot(b), a.distance_squared(b), a.element_sum(), a.element_product()],
        [a.min_element(), a.max_element(), a.truncate().perp_dot(b.truncate())],
        [a.x(), a.y(), a.z(), b[1], a.extend(s).w()],
        (a.eq(b), a.ne([2, 2, 2]), s.gt(4).select(a, c)),
        (a.cast::<u8>(), a.truncate().extend(5).extend(6).truncate().to_array()),
    ) => (
        [
            each(|k| (a[k] + b[k]) * c[k] - a[k] / b[k] + a[k] % s),
            each(|k| (c[k] - a[k]) * 2 + 100 / b[k] + s * a[k]),
            each(|k| s * c[k] + c[k] / s + [s, 0, -s][k]),
        ],
        [
            each(|k| a[k].min(b[k])),
            each(|k| a[k].max(c[k]).abs()),
            each(|k| a[k].clamp(-2, b[k])),
            each(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]),
            each(|k| a[k] * a[k] + s),
        ],
        [
            (0..3).map(|k| a[k] * b[k]).sum(),
            (0..3).map(|k| (a[k] - b[k]).pow(2)).sum(),
            a.iter().sum(),
            a.iter().product(),
        ],
        [a[0].min(a[1]).min(a[2]), a[0].max(a[1]).max(a[2]), a[0] * b[1] - a[1] * b[0]],
        [a[0], a[1], a[2], b[1], s],
        (a == b, *a != [2, 2, 2], if s > 4 { a } else { c }),
        (HostVector(a.map(|v| v as u8)), [a[0], a[1], 5]),
    ));
    Ok(())
}

fn vector_geometry(device: &Device) -> Outcome {
    let v = device.array(&[[3.0f32, -4.0]])?.map(Vector::from);
    let found = v.map(|v| {
        let lengths = Vector::from([v.length(), v.distance([-2.0, 8.0])]);
        let turned = v.reflect([0.0, 1.0]);
        [lengths, v.normalize(), v.normalize_or_zero(), v.lerp([7.0, 0.0], 0.25), turned]
    });
    let expected = [[5.0, 13.0], [0.6, -0.8], [0.6, -0.8], [4.0, -3.0], [3.0, 4.0]];
    closely(&found, &[expected.map(HostVector)]);

    let aimless = [[0.0, 0.0], [f32::NAN, 1.0], [f32::INFINITY, 1.0], [1e30, 1e30]].map(HostVector);
    compare!(exactly, device, aimless, |_v| _v.normalize_or_zero() => HostVector([0.0; 2]));
    Ok(())
}

fn matrix<T, const R: usize, const C: usize>(
    mut entry: impl FnMut(usize, usize) -> T,
) -> HostMatrix<T, R, C> {
    HostMatrix(from_fn(|col| from_fn(|row| entry(row, col))))
}

fn times<const R: usize, const K: usize, const C: usize>(
    a: HostMatrix<i32, R, K>,
    b: HostMatrix<i32, K, C>,
) -> HostMatrix<i32, R, C> {
    let term = |row: usize, k: usize, col: usize| a.0[k][row].wrapping_mul(b.0[col][k]);
    matrix(|row, col| (0..K).map(|k| term(row, k, col)).fold(0, i32::wrapping_add))
}

fn matrices(device: &Device) -> Outcome {
    let inputs = random(2, 50, |rng| {
        let mut small = || rng.i32(-9..9);
        (
            matrix::<_, 2, 3>(|_, _| small()),
            matrix::<_, 3, 2>(|_, _| small()),
            each::<3>(|_| small()),
        )
    });
    let c = HostMatrix::from_rows([[1, 2, 3], [4, 5, 6]]);
    assert_eq!(c.0, [[1, 4], [2, 5], [3, 6]]);
    compare!(exactly, device, inputs, |(a, b, v)| (
        [a * v, c * v, a.col(2), b.row(1)],
        [a * b, c * b, (a * b) * Matrix::identity()],
        [(2 * a - b.transpose() * v.x() + c) / 3, c - v.y() * -a, a.col(0).outer(v)],
        (Matrix::from_diagonal(v), Matrix::from_rows([v, -v]).to_cols_array_2d()),
        ((a * b).trace(), (a * b).determinant(), a[(1, 2)], a.eq(a), a.ne(a + c)),
    ) => {
        let (ab, apply) = (times(a, b), |m| HostVector(times(m, HostMatrix([*v])).0[0]));
        let [[p, q], [r, s]] = ab.0;
        (
            [apply(a), apply(c), HostVector(a.0[2]), each(|k| b.0[k][1])],
            [ab, times(c, b), ab],
            [
                matrix(|i, j| (2 * a.0[j][i] - b.0[i][j] * v[0] + c.0[j][i]) / 3),
                matrix(|i, j| c.0[j][i] + v[1] * a.0[j][i]),
                matrix(|i, j| a.0[0][i] * v[j]),
            ],
            (matrix(|i, j| if i == j { v[i] } else { 0 }), v.map(|x| [x, -x])),
            (p + s, p * s - q * r, a.0[2][1], true, true),
        )
    });
    Ok(())
}

fn inverses(device: &Device) -> Outcome {
    /// A lower triangle of ones times an upper one, whose diagonal gives the determinant.
    fn check<const N: usize>(device: &Device) -> Outcome {
        let inputs = random(3, 20, |rng| {
            let mut triangle = |diagonal| {
                matrix::<_, N, N>(
                    |i, j| if i == j { diagonal } else { rng.i32(-3..4) * i32::from(i > j) },
                )
            };
            let (lower, upper) = (triangle(1), HostMatrix::from_rows(triangle(-2).0));
            HostMatrix(times(lower, upper).0.map(|col| col.map(|v| v as f32)))
        });
        compare!(exactly, device, inputs, |_m| (_m.determinant(), _m.inverse() * _m) => (
            (-2.0f32).powi(N as i32),
            matrix(|i, j| f32::from(i == j)),
        ));
        Ok(())
    }
    check::<2>(device)?;
    check::<3>(device)?;
    check::<4>(device)
}

fn options(device: &Device) -> Outcome {
    let inputs = random(4, 200, |rng| {
        (rng.bool().then(|| rng.u32(..9)), rng.bool().then(|| rng.u32(..9)), rng.u32(..9))
    });
    let (captured, nothing) = (Some(77), None::<u32>);
    compare!(exactly, device, inputs, |(a, b, x)| (
        [a.is_some(), a.is_none(), a.is_some_and(|v| v.lt(x))],
        [a.unwrap_or(x), a.unwrap_or(5), a.unwrap_or_else(|| x * 2)],
        [a.map(|v| v + x), a.and_then(|v| b.map(|w| v * w)), a.filter(|v| v.lt(x))],
        [a.or(b), a.or(captured), a.or(nothing), Maybe::some(x), Maybe::none()],
        [x.lt(4).then(|| x + 1), x.lt(4).then_some(x), x.lt(4).select(a, None)],
        (a.zip(b), a.map(|_| b)),
    ) => (
        [a.is_some(), a.is_none(), a.is_some_and(|v| v < x)],
        [a.unwrap_or(x), a.unwrap_or(5), a.unwrap_or(x * 2)],
        [a.map(|v| v + x), a.and_then(|v| b.map(|w| v * w)), a.filter(|&v| v < x)],
        [a.or(b), a.or(captured), a, Some(x), None],
        [(x < 4).then(|| x + 1), (x < 4).then_some(x), if x < 4 { a } else { None }],
        (a.zip(b), a.map(|_| b)),
    ));
    Ok(())
}

fn none_cannot_fault(device: &Device) -> Outcome {
    // A `None` holds the index 0, which is out of range only for an empty table.
    let table = device.array::<u32>(&[])?;
    let found = device.array(&[None::<u32>; 3])?.map(|i| {
        [
            i.map(|i| table.at(i)),
            i.and_then(|i| Maybe::some(table.at(i))),
            i.filter(|i| table.at(i).gt(0)),
            i.is_some().then(|| table.at(0)),
        ]
    });
    assert_array(&found, &[[None; 4]; 3]);
    Ok(())
}

/// Whatever a `None` was made from, a stable sort must find it equal to every other.
fn nones_sort_first(device: &Device) -> Outcome {
    let values = random(5, 3000, |rng| rng.i8(..));
    let keys = device.array(&values)?.map(|v| {
        let kept = (v % 3).ne(0).then_some(v).filter(|v| (v % 5).ne(0));
        kept.zip((v % 7).ne(0).then(|| v))
    });
    let key = |v: i8| [3, 5, 7].iter().all(|d| v % d != 0).then_some((v, v));
    let mut order: Vec<u32> = (0..3000).collect();
    order.sort_by_key(|&i| key(values[i as usize]));
    assert_array(&keys.argsort()?, &order);
    Ok(())
}

fn parts<const N: usize>(array: &Array<[Complex32; N]>) -> Array<[[f32; 2]; N]> {
    array.map(|numbers| numbers.map(|z| [z.re, z.im]))
}

#[track_caller]
fn closely_complex<const N: usize>(array: &Array<[Complex32; N]>, expected: &[[Complex32; N]]) {
    let expected: Vec<_> = expected.iter().map(|item| item.map(|z| [z.re, z.im])).collect();
    closely(&parts(array), &expected);
}

fn complex_numbers(device: &Device) -> Outcome {
    let mut inputs = random(6, 100, |rng| {
        (c32(whole(rng), whole(rng) + 0.5), c32(whole(rng) + 0.5, whole(rng)), whole(rng) + 0.5)
    });
    inputs.push((c32(1.0, 2.0), c32(1.0, 2.0), 1.0));
    let c = c32(2.0, -3.0);
    compare!(exactly, device, inputs, |(a, b, x)| (
        [a + b, a - c, c * a * b, -a.conj(), a.scale(x), a.powi(0), a.powi(1), a.powi(5)],
        [(a + x) * 2.0, 1.0 - (a - x), x * a + (x - b), x * c + (c - x), ComplexExpr::new(x, 1.0)],
        (a.norm_sqr(), a.eq(b), a.ne(c)),
    ) => (
        [a + b, a - c, c * a * b, -a.conj(), a.scale(x), a.powi(0), a.powi(1), a.powi(5)],
        [(a + x) * 2.0, 1.0 - (a - x), x * a + (x - b), x * c + (c - x), c32(x, 1.0)],
        (a.norm_sqr(), a == b, a != c),
    ));
    compare!(closely_complex, device, inputs, |(a, b, x)|
        [a / b, c / a, a / x, x / b, 3.0 / b, a.unscale(4.0), a.inv(), a.powi(-6)] =>
        [a / b, c / a, a / x, x / b, 3.0 / b, a.unscale(4.0), a.inv(), a.powi(-6)]
    );

    let halves = [Complex::new(f16::ONE, f16::from_f32(2.0))];
    compare!(exactly, device, halves, |z| z * z => Complex::new(z.re - z.im * z.im, z.im + z.im));
    if device.supports(Type::F64) {
        compare!(exactly, device, [c64(1.0 + 1e-12, 2.0)], |z| 2.0 * z / c64(0.0, 4.0) => c64(1.0, -z.re / 2.0));
    }
    Ok(())
}

fn complex_division_keeps_range(device: &Device) -> Outcome {
    let inputs =
        [1e-30, 1e-20, 1e20, 2e37].map(|size| (c32(3.0, -4.0) * size, c32(1.0, 2.0) * size));
    let found = device.array(&inputs)?.map(|(a, b)| [a / b, b / a]);
    closely_complex(&found, &[[c32(-1.0, -2.0), c32(-0.2, 0.4)]; 4]);
    Ok(())
}

/// One kernel for each costly function, since Mesa's time to compile grows faster than their size.
fn complex_functions(device: &Device) -> Outcome {
    let mut inputs = random(17, 100, |rng| c32(whole(rng) + 0.5, whole(rng)));
    inputs.extend([c32(-4.0, 0.0), c32(-4.0, -0.0), c32(0.0, 2.0)]);
    compare!(closely_complex, device, inputs, |z| [z.ln()] => [z.ln()]);

    let exp = |inputs: &[Complex32]| device.array(inputs).map(|z| z.map(|z| [z.exp()]));
    closely_complex(&exp(&inputs)?, &inputs.iter().map(|z| [z.exp()]).collect::<Vec<_>>());
    exactly(&exp(&[c32(200.0, 0.0)])?, &[[c32(f32::INFINITY, 0.0)]]);

    inputs.push(Complex::ZERO);
    let w = c32(0.5, -0.75);
    compare!(closely_complex, device, inputs, |z| [z.powf(1.5)] => [z.powf(1.5)]);
    compare!(closely_complex, device, inputs, |z| [z.powc(w)] => [z.powc(w)]);

    inputs.extend([c32(1e38, -2e38), c32(-1e-30, 1e-30), c32(-1e10, 1e-10)]);
    compare!(closely_complex, device, inputs, |z| [z.sqrt()] => [z.sqrt()]);
    compare!(exactly, device, [c32(1.0, f32::INFINITY)], |z| z.sqrt() => z.sqrt());
    Ok(())
}

fn structs(device: &Device) -> Outcome {
    let bodies = random(7, 2000, |rng| Body {
        tag: rng.bool().then(|| Tag { kind: rng.u8(..3), is_fixed: rng.bool() }),
        position: each(|_| rng.i32(-2..2)),
        mass: whole(rng),
    });
    let x = device.array(&bodies)?;
    assert_array(&x, &bodies);

    let anchor = Body { tag: Some(Tag::default()), position: HostVector([5, 6]), mass: 0.5 };
    compare!(exactly, device, bodies, |body| body.position[0].lt(0).if_else(
        || anchor,
        || BodyExpr { tag: body.tag.map(|tag| TagExpr { kind: tag.kind + 1, ..tag }), ..body },
    ) => if body.position[0] < 0 {
        anchor
    } else {
        Body { tag: body.tag.map(|tag| Tag { kind: tag.kind + 1, ..tag }), ..body }
    });

    // A GPU takes long to compile these on many columns, so they get the smallest struct.
    let mut tags: Vec<Option<Tag>> = bodies.iter().map(|body| body.tag).collect();
    tags.retain(|tag| !tag.is_some_and(|tag| tag.kind == 1));
    tags.sort_by(|a, b| a.partial_cmp(b).expect("tags are ordered"));
    let kept = x.map(|body| body.tag).filter(|tag| !tag.is_some_and(|tag| tag.kind.eq(1)))?;
    assert_array(&kept.sort()?, &tags);
    Ok(())
}

/// What a reduction makes of two items. A map compiles much sooner than a wide reduction does.
fn reduce_two<T: Element>(device: &Device, operator: impl Operator<T>, a: T, b: T) -> T {
    let pair = device.array(&[(a, b)]).expect("there is room");
    let total = pair.map(|(a, b)| operator.combine(operator.combine(operator.identity(), a), b));
    total.read().wait().expect("the kernel runs")[0]
}

fn operators(device: &Device) -> Outcome {
    let items = random(8, 5000, |rng| (each::<2>(|_| rng.i32(-999..999)), rng.u32(..)));
    let expected = items.iter().copied().reduce(|a, b| (each(|k| a.0[k] + b.0[k]), a.1.max(b.1)));
    assert_eq!(Some(device.array(&items)?.reduce((Sum, Max))?.read().wait()?), expected);

    let item = |v, z, map| {
        let vector = HostVector(v);
        (vector, vector, vector, v, z, z, HostMatrix([v]), map)
    };
    let all = (Min, Max, Product, Max, Sum, Product, Sum, compose());
    let (a, b) = (item([2, -3], c32(1.0, 2.0), (2, 1)), item([5, -7], c32(3.0, -1.0), (3, 4)));
    let [least, greatest, product] = [[2, -7], [5, -3], [10, 21]].map(HostVector);
    let sum = HostMatrix([[7, -10]]);
    let expected = (least, greatest, product, *greatest, a.4 + b.4, a.4 * b.4, sum, (6, 7));
    assert_eq!(reduce_two(device, all, a, b), expected);
    Ok(())
}

fn products_keep_order(device: &Device) -> Outcome {
    // Their determinants are one, so that no part of a product is ever multiplied away.
    let shears = random(9, 3000, |rng| {
        let (a, b) = (rng.i32(-99..99), rng.i32(-99..99));
        HostMatrix([[1, a], [b, 1 + a * b]])
    });
    let products = scan_plain(&shears, HostMatrix([[1, 0], [0, 1]]), times);
    assert_array(&device.array(&shears)?.scan(Product)?, &products);
    Ok(())
}

#[cfg(feature = "glam")]
pub mod with_glam {
    //! Where it can be, the same code is the kernel and the reference.

    use sprag::IntoExpr;
    use sprag::glam::*;

    use super::*;

    tests![round_trips, vectors, matrices, quaternions];

    macro_rules! same_code {
        ($assert:ident, $device:expr, $inputs:expr, |$arg:pat_param| $code:expr) => {
            compare!($assert, $device, $inputs, |$arg| $code => $code);
        };
    }

    fn vec3(rng: &mut Rng) -> Vec3 {
        Vec3::from_array(from_fn(|_| whole(rng) + 0.5))
    }

    fn round_trips(device: &Device) -> Outcome {
        let items = random(11, 9, |rng| {
            let v = vec3(rng);
            (v.truncate(), v.to_vec3a(), v.as_ivec3().truncate(), v.abs().as_uvec3().extend(7))
        });
        assert_array(&device.array(&items)?, &items);
        same_code!(exactly, device, items, |(a, b, _, _)| (a.extend(1.0), -b, b.truncate()));
        compare!(exactly, device, items, |(_, _, c, d)|
            (c.cast::<f32>(), Vector::from([d.w(), d.x()]).to_glam()) => (c.as_vec2(), d.wx())
        );
        let aligned = [Mat3A::from_cols_array(&from_fn(|k| k as f32))];
        same_code!(exactly, device, aligned, |m| m * m.col(1));
        if device.supports(Type::F64) {
            let wide = [DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5)];
            same_code!(exactly, device, wide, |q| DMat3::IDENTITY
                * (q * DVec3::new(1.0, 2.0, 3.0)));
        }
        Ok(())
    }

    fn vectors(device: &Device) -> Outcome {
        let inputs = random(12, 500, |rng| (vec3(rng), vec3(rng), whole(rng)));
        let gravity = Vec3::new(0.0, -9.75, 0.25);
        same_code!(closely, device, inputs, |(a, b, s)| [
            a + gravity * s - s * gravity / b,
            (gravity - a).cross(b) * a.distance(gravity),
            a.normalize() * b.length(),
            a.lerp(b, s).clamp(Vec3::NEG_ONE, b.abs()),
            a.reflect(b.normalize_or_zero()),
        ]);

        let points: Vec<Vec3> = inputs.iter().map(|input| input.0).collect();
        assert_eq!(device.array(&points)?.reduce(Sum)?.read().wait()?, points.iter().sum());
        Ok(())
    }

    fn matrices(device: &Device) -> Outcome {
        let inputs =
            random(13, 50, |rng| (Mat4::from_cols_array(&from_fn(|_| whole(rng))), vec3(rng)));
        let view = Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0));
        same_code!(exactly, device, inputs, |(m, v)| (
            (view * m * 2.0 - m * view, m.determinant()),
            (m * v.extend(1.0), view * v.extend(1.0), m * Vec4::ONE),
        ));

        let inputs = random(14, 50, |rng| {
            let turn = Quat::from_scaled_axis(vec3(rng));
            (Mat4::from_scale_rotation_translation(Vec3::splat(2.0), turn, vec3(rng)), vec3(rng))
        });
        same_code!(closely, device, inputs, |(m, v)| [
            m.transform_point3(v),
            m.transform_vector3(Vec3::ONE),
            m.inverse().transform_vector3(v),
            (m * 3.0).project_point3(v),
        ]);
        let plane = Mat3::from_scale_angle_translation(Vec2::new(2.0, 3.0), 0.5, Vec2::ONE);
        compare!(closely, device, [Vec2::new(4.0, 5.0)], |v|
            [plane.into_expr().transform_point2(v), plane.into_expr().transform_vector2(v)] =>
            [plane.transform_point2(v), plane.transform_vector2(v)]
        );

        let (a, b) = (Mat2::from_cols(Vec2::ONE, Vec2::Y), Mat2::from_cols(Vec2::X, Vec2::ONE));
        assert_eq!(reduce_two(device, (Sum, Product), (a, a), (b, b)), (a + b, a * b));
        Ok(())
    }

    fn quaternions(device: &Device) -> Outcome {
        let turn = |rng: &mut Rng| Quat::from_scaled_axis(vec3(rng));
        let inputs = random(15, 50, |rng| (turn(rng), turn(rng), vec3(rng)));
        let tilt = Quat::from_rotation_x(0.3);
        same_code!(closely, device, inputs, |(a, b, _)| [
            a * b,
            tilt * a.conjugate() * tilt,
            (a * 3.0 + b - tilt).normalize(),
            -a * b.length(),
        ]);
        same_code!(closely, device, inputs, |(a, _, v)| [a * v, tilt * v, a * Vec3::Z, a.xyz()]);

        let (a, b) = (Quat::from_xyzw(0.5, 0.5, -0.5, 0.5), Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
        assert_eq!(reduce_two(device, (Sum, Product), (a, a), (b, b)), (a + b, a * b));
        Ok(())
    }
}
