//! Entries, their mirrors and their values.

use half::f16;
use num_complex::Complex;

use super::*;

#[test]
fn keeps_file_order_duplicates_and_zeros() {
    let text = file(INTEGER, "2 3 3\n2 3 5\n1 1 0\n2 3 -7\n");
    assert_eq!(parse::<i32>(text.as_bytes()).unwrap().shape, [2, 3]);
    assert_eq!(entries::<i32>(text), [(1, 2, 5), (0, 0, 0), (1, 2, -7)]);
}

#[test]
fn mirrors_entries_of_either_triangle() {
    for symmetry in ["symmetric", "hermitian"] {
        let kind = format!("coordinate real {symmetry}");
        assert_eq!(
            entries::<f32>(file(&kind, "2 2 3\n2 1 5\n2 2 6\n1 2 7\n")),
            [(1, 0, 5.), (0, 1, 5.), (1, 1, 6.), (0, 1, 7.), (1, 0, 7.)]
        );
    }
    let pattern = file("coordinate pattern symmetric", "3 3 1\n3 1\n");
    assert_eq!(entries::<u32>(pattern), [(2, 0, 1), (0, 2, 1)]);
}

#[test]
fn skew_mirrors_are_negated_and_the_diagonal_is_zero() {
    let kind = "coordinate integer skew-symmetric";
    let text = file(kind, "2 2 2\n2 1 5\n1 1 0\n");
    assert_eq!(entries::<i64>(text), [(1, 0, 5), (0, 1, -5), (0, 0, 0)]);
    assert_refused::<i64>(file(kind, "2 2 1\n2 2 3\n"), 3, "(2, 2) is on a skew");
    assert_refused::<u32>(one_value(kind, "5"), 3, "negative of 5 does not fit in u32");
    assert_refused::<i32>(one_value(kind, "-2147483648"), 3, "negative of");
    let array = file("array integer skew-symmetric", "3 3\n0\n1\n0\n");
    assert_refused::<u64>(array, 4, "negative of 1");
}

#[test]
fn arrays_give_every_position() {
    let general = file("array integer general", "2 3\n1\n2\n3\n0\n5\n6\n");
    assert_eq!(dense(general), [[1, 3, 5], [2, 0, 6]]);
    let symmetric = file("array integer symmetric", "3 3\n1\n2\n3\n4\n5\n6\n");
    assert_eq!(dense(symmetric), [[1, 2, 3], [2, 4, 5], [3, 5, 6]]);
    let skew = file("array integer skew-symmetric", "3 3\n4\n-7\n2\n");
    assert_eq!(dense(skew), [[0, -4, 7], [4, 0, -2], [-7, 2, 0]]);
    assert_eq!(dense(file("array integer skew-symmetric", "1 1")), [[0]]);
}

#[test]
fn matrices_may_be_empty() {
    assert_eq!(entries::<f32>(file(REAL, "4294967294 4294967294 0")), []);
    for size in ["0 0", "0 4294967294", "4294967294 0"] {
        assert_eq!(entries::<f32>(file("array real general", size)), []);
    }
}

#[test]
fn reals_in_every_spelling() {
    for (token, expected) in [
        ("-.27", -0.27),
        ("+1", 1.0),
        ("12.", 12.0),
        ("2E-3", 0.002),
        ("1.5D+02", 150.0),
        ("1d-1", 0.1),
        ("inf", f64::INFINITY),
        ("-Infinity", f64::NEG_INFINITY),
    ] {
        assert_eq!(value::<f64>(REAL, token), expected, "{token}");
    }
    assert!(value::<f32>(REAL, "NaN").is_nan());
    assert_eq!(value::<f64>("coordinate double general", "0.5"), 0.5);
    // Rounding to f64 first would land on a tie and give 1.
    let above_tie = value::<f32>(REAL, "1.00000005960464477539062501");
    assert_eq!(above_tie, 1f32.next_up());
}

#[test]
fn integers_are_exact() {
    assert_eq!(value::<i64>(INTEGER, "-9223372036854775808"), i64::MIN);
    assert_eq!(value::<i64>(INTEGER, "+9223372036854775807"), i64::MAX);
    let unsigned = "coordinate unsigned-integer general";
    assert_eq!(value::<u64>(unsigned, "18446744073709551615"), u64::MAX);
    assert_eq!(value::<u32>(INTEGER, "-0"), 0);
    assert_eq!(value::<f64>(INTEGER, "-0012"), -12.0);
}

#[test]
fn integers_of_every_length() {
    for digits in ["9999999999999999999", "1234567890123456789"] {
        for token in (1..=digits.len()).map(|length| &digits[..length]) {
            // Digits are read eight bytes at a time only where that many are left.
            for padding in ["", " % 12345678"] {
                let read = value::<u64>(INTEGER, &format!("{token}{padding}"));
                assert_eq!(read.to_string(), token);
            }
            for neighbour in ['/', ':', '\u{b0}'] {
                let text = one_value(INTEGER, &format!("{token}{neighbour}12345678"));
                assert_refused::<u64>(text, 3, "expected an integer");
            }
        }
    }
}

#[test]
fn values_must_fit_the_type() {
    assert_refused::<i32>(one_value(INTEGER, "2147483648"), 3, "not fit in i32");
    assert_refused::<u32>(one_value(INTEGER, "-1"), 3, "-1 does not fit in u32");
    assert_refused::<u64>(one_value(INTEGER, "18446744073709551616"), 3, "not fit");
    assert_refused::<f32>(one_value(INTEGER, &"9".repeat(40)), 3, "not fit in f32");
    assert_refused::<f32>(one_value(REAL, "1e39"), 3, "1e39 does not fit in f32");
    assert_refused::<f64>(one_value(REAL, "-1D999"), 3, "not fit in f64");
    assert_refused::<i64>(one_value(REAL, "1"), 1, "read it as f32 or f64");
}

#[test]
fn small_types_have_their_own_ranges() {
    assert_eq!(value::<i8>(INTEGER, "-128"), i8::MIN);
    assert_refused::<u16>(one_value(INTEGER, "65536"), 3, "not fit in u16");
    assert!(value::<bool>(INTEGER, "1") && value::<bool>("coordinate pattern general", ""));
    assert_refused::<bool>(one_value(INTEGER, "2"), 3, "2 does not fit in bool");
    assert_eq!(value::<f16>(REAL, "65519"), f16::MAX);
    assert_refused::<f16>(one_value(REAL, "65520"), 3, "not fit in f16");
    // Rounding to f32 first would land on a tie and give 1.
    assert_eq!(value::<f16>(REAL, "1.000488281251"), f16::ONE + f16::EPSILON);
}

#[test]
fn complex_values() {
    let z = Complex::<f32>::new;
    assert_eq!(value::<Complex<f32>>(COMPLEX, "1.5D+02 -2"), z(150., -2.));
    assert_eq!(value::<Complex<f32>>(REAL, "0.5"), z(0.5, 0.));
    assert_eq!(value::<Complex<f32>>(INTEGER, "3"), z(3., 0.));
    assert_refused::<Complex<f32>>(one_value(COMPLEX, "1"), 3, "before the imaginary part");
    assert_refused::<Complex<f32>>(one_value(COMPLEX, "1 1e39"), 3, "not fit in f32");
    for (symmetry, mirror) in
        [("symmetric", z(1., 2.)), ("skew-symmetric", z(-1., -2.)), ("hermitian", z(1., -2.))]
    {
        let text = one_value(&format!("coordinate complex {symmetry}"), "1 2");
        assert_eq!(entries(text), [(1, 0, z(1., 2.)), (0, 1, mirror)]);
    }
    let array = file("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n");
    assert_eq!(entries(&array)[1..3], [(1, 0, z(2., 3.)), (0, 1, z(2., -3.))]);
    let message = error::<Complex<f32>>(array.replace("4 0", "4 1")).problem.to_string();
    assert_eq!(message, "entry (2, 2) is on a hermitian matrix's diagonal, so it must be real");
    let coordinate = file("coordinate complex hermitian", "1 1 1\n1 1 1 1\n");
    assert_refused::<Complex<f32>>(coordinate, 3, "must be real");
}

#[test]
fn no_token_is_half_read() {
    for token in ["1.5x", "1e", "1.2.3", "-", ".", "0x10", "50%", "1.5+3", "1\0"] {
        assert_refused::<f64>(one_value(REAL, token), 3, "expected a number");
    }
    for token in ["1.5", "1e3", "nan", "-+1", "-"] {
        assert_refused::<i32>(one_value(INTEGER, token), 3, "expected an integer");
        assert_refused::<f32>(one_value(INTEGER, token), 3, "expected an integer");
    }
}
