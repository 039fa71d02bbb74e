use num_complex::Complex;

use super::parse::parse;
use super::*;

const CLEAN: &str = "2 1 3 1.5\n1 4 1 -4\n";

fn tensor<T: Clone>(shape: &[usize], coordinates: &[&[u32]], values: &[T]) -> HostSparse<T> {
    let coordinates = coordinates.iter().map(|list| list.to_vec()).collect();
    HostSparse { shape: shape.into(), coordinates, values: values.into() }
}

#[test]
fn layout_and_index_base_make_no_difference() {
    let expected = tensor(&[2, 4, 3], &[&[1, 0], &[0, 3], &[2, 0]], &[1.5, -4.0]);
    for text in [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n\r\n "),
        CLEAN.replace('\n', " # 1 2\r"),
        CLEAN.replace(' ', "\t"),
        CLEAN.replace("1.5", "15D-1"),
        format!("\u{feff}# shape: 9 9\n\n{}", CLEAN.trim_end()),
        format!("# a title\n#SPRAG  Shape: 2 4 3\r\n{CLEAN}"),
        "1 0 2 1.5\n0 3 0 -4\n".into(),
    ] {
        assert_eq!(parse::<f64>(text.as_bytes()).as_ref(), Ok(&expected), "{text:?}");
    }
}

#[test]
fn one_late_zero_sets_the_base_of_every_dimension() {
    let text = "1 1 1\n".repeat(1 << 20) + "1 0 1\n";
    let read = parse::<u8>(text.as_bytes()).unwrap();
    assert_eq!((&read.shape[..], read.coordinates[0][0]), (&[2, 2][..], 1));
}

#[test]
fn bad_lines_are_explained() {
    for (text, line, cause) in [
        ("# nothing\n", 2, "empty"),
        ("7\n", 1, "ends before the value"),
        ("1 1 1\n1 1\n", 2, "ends before the value"),
        ("1 1 1\n\n1 1 1 9\n", 3, "as the first entry has on this line, but `9` follows"),
        ("i j value\n", 1, "found `i`"),
        ("1,2,3\n", 1, "has a comma"),
        ("1 -1 1\n", 1, "found `-1`"),
        ("1.0 1 1\n", 1, "found `1.0`"),
        ("1 4294967296 1\n", 1, "above the limit"),
        ("1 1 1.5\n", 1, "expected an integer for the value"),
        ("# sprag shape: 2 x\n", 1, "found `x`"),
        ("# sprag shape: 2 2\n1 3 1\n", 2, "index 3 is outside 1..=2"),
        ("# sprag shape: 2 2\n0 1 1\n", 2, "index 0 is outside"),
        (&"1 ".repeat(100_000), 1, "the rank, 99999, is above the limit of 64"),
    ] {
        let flaw = parse::<i32>(text.as_bytes()).unwrap_err();
        assert!(flaw.problem.to_string().contains(cause), "{}", flaw.problem);
        assert_eq!(flaw.line, Some(line), "{}", flaw.problem);
    }
}

#[test]
fn the_shape_is_written_only_if_it_would_be_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tns");
    for (original, text) in [
        (tensor(&[2, 3], &[&[1], &[2]], &[5]), "2 3 5\n"),
        (tensor(&[2, 4], &[&[1], &[2]], &[5]), "# sprag shape: 2 4\n2 3 5\n"),
        (tensor(&[0, 0], &[&[], &[]], &[]), "# sprag shape: 0 0\n"),
        (tensor(&[], &[], &[5]), "# sprag shape:\n5\n"),
    ] {
        write_triplets(&path, &original).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        assert_eq!(read_triplets(&path), Ok(original));
    }
    let complex = write_triplets(&path, &tensor(&[1], &[&[0]], &[Complex::<f32>::I]));
    assert!(complex.unwrap_err().to_string().contains("expected real values"));
}

#[test]
fn the_value_type_is_the_first_that_reads_every_value() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tns");
    for (text, part) in [
        ("1 5\n2 -9223372036854775808\n", Type::I64),
        ("1 5\n2 18446744073709551615\n", Type::U64),
        ("1 5\n2 5.0\n", Type::F64),
        ("# sprag shape: 1\n", Type::F64),
    ] {
        std::fs::write(&path, text).unwrap();
        assert_eq!(value_type(&path), Ok(ValueType::Scalar(part)), "{text}");
    }
}
