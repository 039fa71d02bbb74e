use std::io::Seek;

use half::f16;

use super::archive::Writer;
use super::parse::parse;
use super::*;

/// A name, a shape and items.
type Member<'a> = (&'a str, &'a [usize], &'a [i64]);

fn npz(format: &str, shape: &[i64], members: &[Member]) -> Vec<u8> {
    let (mut file, mut bytes) = (tempfile::tempfile().unwrap(), Vec::new());
    let mut archive = Writer::new(&mut file);
    archive.word("format", format).unwrap();
    for (name, shape, items) in [("shape", &[shape.len()][..], shape)].iter().chain(members) {
        archive.array(name, shape, items).unwrap();
    }
    archive.finish().unwrap();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    bytes
}

fn compressed(format: &str, shape: &[i64], indptr: &[i64], indices: &[i64]) -> Vec<u8> {
    let data = ("data", &[2][..], &[5, 6][..]);
    let lengths = [[indptr.len()], [indices.len()]];
    npz(format, shape, &[data, ("indptr", &lengths[0], indptr), ("indices", &lengths[1], indices)])
}

fn blocks(shape: &[i64], column: i64) -> Vec<u8> {
    let data = ("data", &[1, 2, 2][..], &[1, 2, 0, 4][..]);
    npz("bsr", shape, &[data, ("indptr", &[2], &[0, 1]), ("indices", &[1], &[column])])
}

#[track_caller]
fn assert_reads(bytes: Vec<u8>, shape: &[usize], coordinates: &[&[u32]], values: &[i32]) {
    let coordinates = coordinates.iter().map(|list| list.to_vec()).collect();
    assert_eq!(
        parse(&bytes),
        Ok(HostSparse { shape: shape.into(), coordinates, values: values.into() })
    );
}

#[test]
fn every_format_gives_its_entries() {
    let (indptr, indices) = ([0, 0, 2], [2, 0]);
    assert_reads(
        compressed("csr", &[2, 3], &indptr, &indices),
        &[2, 3],
        &[&[1, 1], &[2, 0]],
        &[5, 6],
    );
    assert_reads(
        compressed("csc", &[3, 2], &indptr, &indices),
        &[3, 2],
        &[&[2, 0], &[1, 1]],
        &[5, 6],
    );
    assert_reads(compressed("csr", &[3], &[0, 1], &[2, 99]), &[3], &[&[2]], &[5]);
    assert_reads(blocks(&[2, 4], 1), &[2, 4], &[&[0, 0, 1, 1], &[2, 3, 2, 3]], &[1, 2, 0, 4]);
    let data = ("data", &[3, 3][..], &[1, 2, 0, 4, 5, 6, 7, 8, 9][..]);
    let diagonals = npz("dia", &[2, 4], &[data, ("offsets", &[3], &[1, -1, i64::MIN])]);
    assert_reads(diagonals, &[2, 4], &[&[0, 1], &[1, 0]], &[2, 4]);
}

#[test]
fn bad_structure_is_explained() {
    let data = ("data", &[1][..], &[5][..]);
    for (bytes, cause) in [
        (b"text".to_vec(), "expected a zip archive"),
        (npz("csr", &[2, 2], &[data]), "no array `indptr`"),
        (npz("lil", &[2, 2], &[]), "found `lil` of rank 2"),
        (npz("coo", &[2, -2], &[]), "array `shape`: value -2"),
        (npz("coo", &[1 << 40], &[]), "above the limit"),
        (npz("coo", &[2], &[data, ("coords", &[1, 1], &[2])]), "at 2 in dimension 0"),
        (npz("coo", &[2], &[data, ("coords", &[1, 2], &[0, 0])]), "1 coordinates in each list"),
        (npz("coo", &[2], &[data, ("coords", &[1 << 30, 0], &[])]), "1 lists in `coords`"),
        (npz("dia", &[2, 2], &[data, ("offsets", &[1], &[0])]), "a rank of 2, found 1"),
        (compressed("csr", &[4_000_000_000, 2], &[0, 2], &[0, 1]), "4000000001 items in `indptr`"),
        (compressed("csr", &[1, 2], &[1, 2], &[0, 1]), "found 1 at item 0"),
        (compressed("csr", &[2, 2], &[0, 2, 1], &[0, 1]), "found 1 at item 2"),
        (compressed("csr", &[1, 2], &[0, 3], &[0, 1]), "at most 2, found 3"),
        (compressed("csr", &[1, 2], &[0, 2], &[0]), "2 items in `indices`"),
        (compressed("csr", &[1, 2], &[0, 2], &[0, -1]), "array `indices`: value -1"),
        (compressed("csc", &[2, 1], &[0, 2], &[0, 2]), "at 2 in dimension 0"),
        (blocks(&[2, 3], 0), "blocks that divide"),
        (blocks(&[2, 4], 1 << 31), "in dimension 1"),
    ] {
        let message = parse::<i32>(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damage_is_refused_or_harmless() {
    let bytes = blocks(&[2, 4], 1);
    let original = parse::<i32>(&bytes).unwrap();
    for position in 0..bytes.len() {
        assert!(parse::<i32>(&bytes[..position]).is_err());
        for mask in [1, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[position] ^= mask;
            assert!(parse(&damaged).ok().is_none_or(|read| read == original), "byte {position}");
        }
    }
}

#[test]
fn what_is_written_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npz");
    for rank in 0..4 {
        let (shape, coordinates) = (vec![4_000_000_000; rank], vec![vec![3_999_999_999, 0]; rank]);
        let original = HostSparse { shape, coordinates, values: vec![f16::MAX, f16::EPSILON] };
        assert_eq!(write_triplets(&path, &original).is_ok(), rank > 0);
        if rank > 0 {
            let Header { shape, value_type } = read_header(&path).unwrap();
            assert_eq!((&shape, value_type), (&original.shape, f32::VALUE_TYPE));
            assert_eq!(read_triplets(&path), Ok(original));
        }
    }
}
