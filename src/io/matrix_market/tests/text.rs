//! Layout, damage, compression and size.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;
use crate::io::Problem;
use crate::io::text::MAX_LINE;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn layout_makes_no_difference() {
    for text in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', " \t\n\n  "),
        CLEAN.replace('\n', "\n% note\n"),
        CLEAN.replace('\n', " % note\n"),
        CLEAN.replace(' ', "\t "),
        CLEAN.replace("%%", "%"),
        CLEAN.to_uppercase(),
        CLEAN.to_lowercase(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("\n% MatrixMarket export\n  {CLEAN}"),
    ] {
        assert_eq!(entries::<f64>(&text), CLEAN_ENTRIES, "{text:?}");
    }
    let latin1 = [CLEAN.as_bytes(), b"% caf\xe9"].concat();
    assert_eq!(entries::<f64>(latin1), CLEAN_ENTRIES);
}

#[test]
fn bad_banners_are_explained() {
    for (kind, cause) in [
        ("coordinate complex hermitian", "holds complex values, which f64 cannot"),
        ("sparse real general", "found `sparse`"),
        ("coordinate real upper", "found `upper`"),
        ("coordinate real", "ends before the symmetry"),
        ("coordinate real skew symmetric", "found `skew`"),
        ("coordinate real general symmetric", "`symmetric` follows"),
        ("array pattern general", "cannot be `array`"),
        ("coordinate pattern skew-symmetric", "cannot be `skew"),
    ] {
        assert_refused::<f64>(file(kind, "1 1 0\n"), 1, cause);
    }
    assert_refused::<f64>("%%Matrix\n% note\n1 1 0\n", 1, "found `%%Matrix`");
    assert_refused::<f64>("\n1 1 0\n", 2, "expected a banner");
    assert_refused::<f64>(" \n", 1, "empty");
    assert_refused::<f64>("", 1, "empty");
}

#[test]
fn bad_lines_are_explained() {
    for (rest, line, cause) in [
        ("% note\n", 3, "ends before the line that gives"),
        ("2 2\n1 1 1\n", 2, "ends before the number of entries"),
        ("2 -2 0\n", 2, "number of columns, found `-2`"),
        ("2 2 1 1\n", 2, "`1` follows"),
        ("7 7 1\n5000 1 1\n", 3, "row index 5000 is outside 1..=7"),
        ("7 3 1\n1 0 1\n", 3, "column index 0 is outside 1..=3"),
        ("7 7 1\n4294967297 1 1\n", 3, "4294967297 is outside"),
        ("2 2 1\n1.0 1 1\n", 3, "row index, found `1.0`"),
        ("2 2 1\n1 1\n5\n", 3, "ends before the value"),
        ("2 2 1\n1 1 2 3\n", 3, "`3` follows"),
        ("2 2 1\n1 1 2,5\n", 3, "`2,5` has a comma"),
        ("2 2 1\n1 1 1\n\n2 2 2\nx\n", 5, "more entries than the 1"),
        ("2 2 3\n1 1 1\n", 4, "after 1 of the 3 entries"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_refused::<f64>(file(REAL, rest).replace('\n', line_end), line, cause);
        }
    }
    assert_refused::<f64>(file("array real symmetric", "2 3\n"), 2, "must be square");
    assert_refused::<f64>(file("array real general", "1 2\n1 2\n"), 3, "one value");
    assert_refused::<f64>(one_value("coordinate pattern general", "8"), 3, "pattern");
}

#[test]
fn other_kinds_of_file_are_named() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            assert_refused::<f64>(bytes, 1, "UTF-16");
        }
    }
    let mut tar = [0; 512];
    tar[257..265].copy_from_slice(b"ustar\x0000");
    assert_refused::<f64>(gzip(&tar), 1, "tar archive");
}

#[test]
fn messages_are_one_short_line() {
    let message = error::<f64>(one_value(REAL, &"\u{1b}\u{2028}".repeat(999))).problem.to_string();
    assert!(message.len() < 130, "{message}");
    assert!(message.chars().all(|c| matches!(c, ' '..='~')), "{message}");
}

#[test]
fn a_header_that_lies_is_refused_quickly() {
    let above = "is above the limit of 4294967294";
    assert_refused::<f64>(file(REAL, "9 9 1000000000000\n"), 2, above);
    assert_refused::<f64>(file(REAL, "4294967295 1 0\n"), 2, above);
    assert_refused::<f64>(file(REAL, &format!("1 {} 0", "9".repeat(30))), 2, above);
    assert_refused::<f64>(file("array real general", "65536 65536\n"), 2, above);
    let coordinate = file(REAL, "9 9 4000000000\n1 1 1\n");
    assert_refused::<f64>(coordinate, 4, "after 1 of the 4000000000");
    let array = file("array real symmetric", "65535 65535\n");
    assert_refused::<f64>(array, 3, "after 0 of the 2147450880");
}

#[test]
fn line_length_is_limited() {
    let longest = format!("{}\r\n{CLEAN}", "%".repeat(MAX_LINE));
    assert_eq!(entries::<f64>(longest), CLEAN_ENTRIES);
    let endless = CLEAN.as_bytes().chain(io::repeat(b'%'));
    let too_long = Problem::LineTooLong { limit: MAX_LINE };
    assert_eq!(parse::<f64>(endless), Err(too_long.at(5)));
}

#[test]
fn gzip_may_have_several_members() {
    let (first, second) = CLEAN.as_bytes().split_at(55);
    let members = [gzip(first), gzip(second)].concat();
    assert_eq!(entries::<f64>(&members), CLEAN_ENTRIES);
    // A pipe may deliver the magic bytes one at a time.
    let trickle = members[..1].chain(&members[1..]);
    assert_eq!(parse::<f64>(trickle), parse(CLEAN.as_bytes()));
}

#[test]
fn damaged_gzip_is_refused() {
    let mut bytes = gzip(CLEAN.as_bytes());
    for length in 2..bytes.len() {
        let problem = error::<f64>(&bytes[..length]).problem;
        assert!(matches!(problem, Problem::Io { .. }), "{problem}");
    }
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert_refused::<f64>(bytes, 5, "checksum");
}

#[test]
fn a_failing_reader_keeps_its_error() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::new(io::ErrorKind::TimedOut, "too slow"))
        }
    }
    let problem = Problem::Io { kind: io::ErrorKind::TimedOut, message: "too slow".into() };
    let reader = CLEAN.as_bytes().chain(Failing);
    assert_eq!(parse::<f64>(reader), Err(problem.at(5)));
}

#[test]
fn order_and_line_numbers_hold_across_blocks() {
    const COUNT: u32 = 600_000;
    let lines: String = (1..=COUNT).map(|i| format!("{i} 1 {i}\r\n")).collect();
    assert!(lines.len() > 2 * MAX_LINE);
    let text = |declared, tail| file(INTEGER, &format!("{COUNT} 1 {declared}\n{lines}{tail}"));
    let expected = (0..COUNT).map(|i| (i, 0, i + 1));
    assert!(entries::<u32>(text(COUNT, "")).into_iter().eq(expected));
    assert_refused::<u32>(text(COUNT + 1, "1 2 1"), 600_003, "column index 2");
    assert_refused::<u32>(text(COUNT - 9, "bad"), 599_994, "more entries");
    assert_refused::<u32>(text(400_000, "bad"), 400_003, "more entries");
}

#[test]
fn a_crlf_on_a_cut_is_one_line_end() {
    let blank_lines = "\r\n".repeat(MAX_LINE / 2);
    for shift in ["", " "] {
        let rest = format!("{shift}{blank_lines}1 1 1\n{blank_lines}x");
        assert_refused::<f64>(file(REAL, &rest), MAX_LINE as u64 + 3, "found `x`");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let array = file("array integer skew-symmetric", "3 3\n4\n-7\n2\n");
    for text in [CLEAN.as_bytes(), array.as_bytes()] {
        for position in 0..text.len() {
            let _ = parse::<f32>(&text[..position]);
            for &byte in b"\0\n\r %-+.09De\xff" {
                let mut damaged = text.to_vec();
                damaged[position] = byte;
                let _ = parse::<f32>(&damaged[..]);
                let _ = parse::<i32>(&damaged[..]);
            }
        }
    }
}
