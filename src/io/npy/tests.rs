use half::f16;
use ndarray::{arr0, array};
use num_complex::Complex;

use super::*;

fn with_dictionary(dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = (dictionary.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\0", &length[..], dictionary.as_bytes(), data].concat()
}

fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    with_dictionary(
        &format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n"),
        data,
    )
}

fn read_array<T: Value>(mut bytes: &[u8]) -> Result<(Vec<usize>, Vec<T>), Problem> {
    items::read_array(&mut bytes)
}

#[track_caller]
fn assert_refused<T: Value>(bytes: &[u8], cause: &str) {
    let message = read_array::<T>(bytes).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn either_order_of_items_and_of_bytes() {
    let dictionary = r#"{"shape":(2L,3L),"fortran_order":True,"descr":">i2"}"#;
    let bytes = with_dictionary(dictionary, &[0, 1, 0, 2, 0, 3, 0, 4, 1, 0, 255, 255]);
    assert_eq!(read_array(&bytes), Ok((vec![2, 3], vec![1i16, 3, 256, 2, 4, -1])));
    let complex = npy(">c8", "()", &[1f32.to_be_bytes(), 2f32.to_be_bytes()].concat());
    assert_eq!(read_array(&complex), Ok((vec![], vec![Complex::new(1f64, 2.)])));
}

#[test]
fn what_is_written_reads_back() {
    fn check<T: Value, D: Dimension>(array: ndarray::Array<T, D>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        write_ndarray(&path, &array).unwrap();
        let header = Header { shape: array.shape().into(), value_type: T::VALUE_TYPE };
        assert_eq!(read_header(&path), Ok(header));
        assert!(read_ndarray::<T>(&path).unwrap() == array.into_dyn());
    }
    check(array![[true, false, true], [false, false, true]].reversed_axes());
    check(array![i64::MIN, i64::MAX]);
    check(arr0(f16::MAX));
    check(ndarray::Array3::<f32>::zeros((2, 0, 3)));
    check((0..50_000).map(|i| Complex::new(f64::from(i), 0.5)).collect());
}

#[test]
fn values_convert_as_in_text() {
    let integer = npy("<i2", "(1,)", &(-300i16).to_le_bytes());
    assert_eq!(read_array(&integer), Ok((vec![1], vec![-300f32])));
    assert_refused::<u64>(&integer, "-300 does not fit in u64");
    let real = npy("<f8", "(1,)", &1e39f64.to_le_bytes());
    assert_refused::<f32>(&real, "1e39 does not fit in f32");
    assert_refused::<i64>(&real, "holds real values");
    assert_refused::<f64>(&npy("<c8", "(1,)", &[0; 8]), "holds complex values");
}

#[test]
fn bad_files_are_explained() {
    for (bytes, cause) in [
        (b"PK\x03\x04 and so on".to_vec(), "expected a .npy file"),
        (b"\x93NUMPY\x04\0\0\0".to_vec(), "found 4.0"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(), "length of the header, 4294967295"),
        (npy("|O", "(1,)", &[0; 8]), "the dtype `|O`"),
        (npy("<f16", "(1,)", &[0; 16]), "the dtype `<f16`"),
        (with_dictionary("{'descr': [('x', '<f4')], 'shape': ()}", &[]), "plain numbers"),
        (npy("<f8", "(-1,)", &[]), "plain numbers"),
        (npy("<f8", &"(".repeat(60_000), &[]), "plain numbers"),
        (npy("<f8", &format!("({})", "1,".repeat(65)), &[0; 8]), "the rank, 65"),
        (npy("<f8", "(4000000000,)", &[0; 12]), "after 1 of the 4000000000"),
        (npy("<f8", "(4294967296, 4294967296)", &[]), "above the limit"),
        (npy("<f8", "(0, 4294967296, 4294967296)", &[]), "a shape that memory can hold"),
        (npy("<f8", "(1,)", &[0; 9]), "more entries than the 1"),
    ] {
        assert_refused::<f64>(&bytes, cause);
    }
}

#[test]
fn every_cut_is_refused() {
    let bytes = npy("<c8", "(2,)", &[0; 16]);
    assert!(read_array::<Complex<f32>>(&bytes).is_ok());
    assert!((0..bytes.len()).all(|length| read_array::<Complex<f32>>(&bytes[..length]).is_err()));
}
