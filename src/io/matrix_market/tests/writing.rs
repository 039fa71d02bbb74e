//! The text that is written, and that it reads back.

use half::f16;
use num_complex::Complex;

use super::*;
use crate::HostSparse;
use crate::io::matrix_market::*;

fn matrix<T: Copy>(shape: [usize; 2], entries: &[(u32, u32, T)]) -> HostSparse<T> {
    let (rows, columns, values) = entries.iter().copied().collect();
    HostSparse { shape: shape.into(), coordinates: vec![rows, columns], values }
}

fn options(layout: Layout, symmetry: Symmetry) -> Options {
    Options { layout, symmetry, pattern: false }
}

/// The file's text, or else the error's.
fn written<T: Value>(matrix: &HostSparse<T>, options: Options) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mtx");
    let outcome = write_triplets(&path, matrix, options);
    assert_eq!(path.exists(), outcome.is_ok());
    outcome.map_or_else(|error| error.to_string(), |()| std::fs::read_to_string(path).unwrap())
}

#[track_caller]
fn assert_unwritable<T: Value>(matrix: &HostSparse<T>, options: Options, cause: &str) {
    let message = written(matrix, options);
    assert!(message.starts_with("cannot write") && message.contains(cause), "{message}");
}

#[track_caller]
fn assert_round_trip<T: Value>(values: impl IntoIterator<Item = T>) {
    let entries: Vec<_> = values.into_iter().map(|value| (1, 0, value)).collect();
    let original = matrix([2, 1], &entries);
    let read = parse::<T>(written(&original, Options::default()).as_bytes()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{original:?}"));
}

#[test]
fn the_field_follows_from_the_values() {
    fn text<T: Value>(value: T) -> String {
        written(&matrix([2, 2], &[(1, 0, value)]), Options::default())
    }
    assert_eq!(text(0.1f32), one_value(REAL, "0.1"));
    assert_eq!(text(true), one_value(INTEGER, "1"));
    assert_eq!(text(7u64), one_value(INTEGER, "7"));
    assert_eq!(
        text(1u64 << 63),
        one_value("coordinate unsigned-integer general", "9223372036854775808")
    );
    assert_eq!(text(Complex::new(1.0, -2.5f64)), one_value(COMPLEX, "1.0 -2.5"));
}

#[test]
fn every_value_reads_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    assert_round_trip((0..=u16::MAX).map(f16::from_bits));
    assert_round_trip((0..20_000).map(|_| f32::from_bits(rng.u32(..))));
    assert_round_trip((0..20_000).map(|_| f64::from_bits(rng.u64(..))));
    assert_round_trip([-0.0, 5e-324, f64::MAX, f64::NEG_INFINITY, f64::NAN]);
    assert_round_trip([i64::MIN, i64::MAX]);
    assert_round_trip([Complex::new(f32::MIN, -0.0)]);
    assert_round_trip::<u8>([]);
}

#[test]
fn a_symmetry_keeps_the_lower_triangle() {
    let a = matrix([2, 2], &[(0, 1, 5), (1, 1, 7), (1, 0, 2), (1, 0, 3)]);
    let skew = matrix([3, 3], &[(0, 2, 4), (2, 0, -4), (1, 1, 0), (0, 1, 0)]);
    for (matrix, layout, symmetry, kind, rest) in [
        (
            &a,
            Layout::Coordinate,
            Symmetry::Symmetric,
            "coordinate integer symmetric",
            "2 2 2\n2 1 5\n2 2 7\n",
        ),
        (&a, Layout::Array, Symmetry::Hermitian, "array integer symmetric", "2 2\n0\n5\n7\n"),
        (&a, Layout::Array, Symmetry::General, "array integer general", "2 2\n0\n5\n5\n7\n"),
        (
            &skew,
            Layout::Coordinate,
            Symmetry::Skew,
            "coordinate integer skew-symmetric",
            "3 3 1\n3 1 -4\n",
        ),
        (&skew, Layout::Array, Symmetry::Skew, "array integer skew-symmetric", "3 3\n0\n-4\n0\n"),
    ] {
        assert_eq!(written(matrix, options(layout, symmetry)), file(kind, rest));
    }
    let z = Complex::new(f32::NAN, 2.0);
    assert_eq!(
        written(
            &matrix([2, 2], &[(0, 1, z.conj()), (1, 0, z)]),
            options(Layout::Coordinate, Symmetry::Hermitian)
        ),
        one_value("coordinate complex hermitian", "NaN 2.0")
    );
}

#[test]
fn a_pattern_has_only_positions() {
    let pattern = |symmetry| Options { pattern: true, symmetry, ..Options::default() };
    let a = matrix([2, 2], &[(0, 1, 5), (1, 0, 6)]);
    let general = file("coordinate pattern general", "2 2 2\n1 2\n2 1\n");
    assert_eq!(written(&a, pattern(Symmetry::General)), general);
    let symmetric = file("coordinate pattern symmetric", "2 2 1\n2 1\n");
    assert_eq!(written(&a, pattern(Symmetry::Symmetric)), symmetric);
    assert_unwritable(&a, pattern(Symmetry::Skew), "has no values");
    assert_unwritable(&matrix([2, 2], &[(0, 1, 0)]), pattern(Symmetry::Symmetric), "not symmetric");
}

#[test]
fn a_matrix_must_have_the_symmetry() {
    let [symmetric, skew, hermitian] = [Symmetry::Symmetric, Symmetry::Skew, Symmetry::Hermitian]
        .map(|symmetry| options(Layout::Coordinate, symmetry));
    assert_unwritable(&matrix([2, 2], &[(0, 1, 5)]), symmetric, "compare (0, 1) and (1, 0)");
    assert_unwritable(&matrix([2, 3], &[(0, 0, 5)]), symmetric, "must be square");
    assert_unwritable(&matrix([2, 2], &[(0, 1, -128i8), (1, 0, -128)]), skew, "not skew");
    assert_unwritable(&matrix([2, 2], &[(0, 0, f32::NAN)]), skew, "must be 0");
    let i = Complex::<f64>::I;
    assert_unwritable(&matrix([2, 2], &[(0, 1, i), (1, 0, i)]), hermitian, "not hermitian");
    assert_unwritable(&matrix([1, 1], &[(0, 0, 200u8); 2]), symmetric, "200 + 200 does not fit");
}

#[test]
fn a_matrix_must_be_consistent() {
    let (good, plain) = (matrix([2, 2], &[(1, 1, 5)]), Options::default());
    assert_unwritable(&matrix([2, 2], &[(1, 2, 5)]), plain, "at 2 in dimension 1");
    assert_unwritable(&HostSparse { values: vec![1, 2], ..good.clone() }, plain, "2 coordinates");
    assert_unwritable(&HostSparse { shape: vec![2; 3], ..good }, plain, "3 lists");
    let vector = HostSparse { shape: vec![1], coordinates: vec![vec![0]], values: vec![1] };
    assert_unwritable(&vector, plain, "2 dimensions for Matrix Market, found 1");
    let array = options(Layout::Array, Symmetry::General);
    assert_unwritable(&matrix::<u8>([1 << 20; 2], &[]), array, "above the limit");
}

#[test]
fn a_long_file_keeps_its_order_with_and_without_gzip() {
    let entries: Vec<_> = (0..300_000).map(|i| (i % 7, i % 5, i % 3)).collect();
    let (original, folder) = (matrix([7, 5], &entries), tempfile::tempdir().unwrap());
    for (name, first_byte) in [("a.mtx", b'%'), ("a.MTX.GZ", 0x1f)] {
        let path = folder.path().join(name);
        write_triplets(&path, &original, Options::default()).unwrap();
        assert_eq!(std::fs::read(&path).unwrap()[0], first_byte);
        assert!(read_triplets::<u32>(&path).unwrap() == original);
        let Header { field, shape, listed, .. } = read_header(&path).unwrap();
        assert_eq!((field, shape, listed), (Field::Integer, [7, 5], 300_000));
    }
}
