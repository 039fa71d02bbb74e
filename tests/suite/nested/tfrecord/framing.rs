//! Lengths, checksums and compression.

use std::fs;
use std::path::Path;

use sprag::io::Problem;
use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::HostBatch;

use super::fault;
use super::messages::{example, framed, header, ints, strings};
use crate::support::Outcome;

bodies!(
    a_cut_names_its_record,
    a_flipped_byte_names_its_record,
    a_length_that_lies,
    no_rows,
    gzip_is_known_by_its_contents,
    damaged_gzip,
    zlib,
    a_length_can_look_compressed,
);

fn payloads() -> Vec<Vec<u8>> {
    vec![example(&[("n", ints(&[1, -1]))]), Vec::new(), example(&[("s", strings(&["ab"]))])]
}

fn expected(payloads: &[Vec<u8>]) -> sprag::Result<HostBatch> {
    Encoding::features().decode_rows(payloads)
}

fn read(folder: &Path, bytes: &[u8]) -> sprag::Result<HostBatch> {
    fs::write(folder.join("file"), bytes).unwrap();
    tfrecord::read_host(folder.join("file"), &Encoding::features())
}

/// The record that a byte of the file is in, and where that starts.
fn record_at(byte: usize) -> (u64, u64) {
    let starts = (0..=3).map(|record| (record as u64, framed(&payloads()[..record]).len() as u64));
    starts.take_while(|&(_, start)| start <= byte as u64).last().unwrap()
}

fn gzipped(folder: &Path, batch: &HostBatch) -> Vec<u8> {
    tfrecord::write_host(folder.join("a.gz"), batch, &Encoding::features()).unwrap();
    fs::read(folder.join("a.gz")).unwrap()
}

fn a_cut_names_its_record(folder: &Path) -> Outcome {
    let file = framed(&payloads());
    for len in 0..=file.len() {
        let ((record, start), result) = (record_at(len), read(folder, &file[..len]));
        match start == len as u64 {
            true => assert_eq!(result?, expected(&payloads()[..record as usize])?),
            false => assert_eq!(fault(result), (record, start, Problem::TruncatedRecord)),
        }
    }
    let message = read(folder, &file[..file.len() - 1]).unwrap_err().to_string();
    assert!(message.ends_with("file: record 2, at byte 56: the file ends inside it"), "{message}");
    Ok(())
}

fn a_flipped_byte_names_its_record(folder: &Path) -> Outcome {
    for byte in 0..framed(&payloads()).len() {
        let (mut file, (record, start)) = (framed(&payloads()), record_at(byte));
        file[byte] ^= 1 << (byte % 8);
        let part = if (byte as u64) < start + 12 { "length" } else { "data" };
        assert_eq!(fault(read(folder, &file)), (record, start, Problem::WrongChecksum { part }));
    }
    Ok(())
}

fn a_length_that_lies(folder: &Path) -> Outcome {
    for length in [1 << 31, 1 << 60, u64::MAX] {
        assert!(matches!(fault(read(folder, &header(length))), (0, 0, Problem::TooLarge { .. })));
    }
    assert_eq!(fault(read(folder, &header((1 << 31) - 1))), (0, 0, Problem::TruncatedRecord));
    Ok(())
}

fn no_rows(folder: &Path) -> Outcome {
    let empty = read(folder, &[])?;
    assert_eq!((empty.len(), empty.schema().to_string()), (0, "{}".into()));
    assert_eq!(tfrecord::open(folder.join("file"), &Encoding::features(), 5)?.count(), 0);
    let file = gzipped(folder, &empty);
    assert!(file.starts_with(&[0x1f, 0x8b]));
    assert_eq!(read(folder, &file)?, empty);
    Ok(())
}

fn gzip_is_known_by_its_contents(folder: &Path) -> Outcome {
    let member = gzipped(folder, &expected(&payloads())?);
    assert_eq!(read(folder, &member.repeat(2))?, expected(&[payloads(), payloads()].concat())?);

    fs::write(folder.join("plain.gz"), framed(&payloads()))?;
    let plain = tfrecord::read_host(folder.join("plain.gz"), &Encoding::features())?;
    assert_eq!(plain, expected(&payloads())?);
    Ok(())
}

fn damaged_gzip(folder: &Path) -> Outcome {
    let batch = expected(&payloads())?;
    let file = gzipped(folder, &batch);
    for byte in 1..file.len() {
        assert!(fault(read(folder, &file[..byte])).0 <= 3);
        let mut flipped = file.clone();
        flipped[byte] ^= 0x10;
        // Some bytes of a gzip header mean nothing.
        assert!(read(folder, &flipped).ok().is_none_or(|read| read == batch));
    }
    Ok(())
}

fn zlib(folder: &Path) -> Outcome {
    let plain = framed(&payloads());
    let step = |(a, b): (u32, u32), &byte| (a + u32::from(byte), b + a + u32::from(byte));
    let (a, b) = plain.iter().fold((1, 0), step);
    let (len, adler) = (plain.len() as u8, (b % 65521) << 16 | (a % 65521));
    let file = [&[0x78, 0x01, 1, len, 0, !len, 0xff], &plain[..], &adler.to_be_bytes()].concat();
    assert_eq!(read(folder, &file)?, expected(&payloads())?);
    for len in 1..file.len() {
        assert!(read(folder, &file[..len]).is_err(), "cut to {len}");
    }
    Ok(())
}

fn a_length_can_look_compressed(folder: &Path) -> Outcome {
    for magic in [[0x1f, 0x8b], [0x78, 0x9c]] {
        let padded = |len| example(&[("s", strings(&[vec![7; len]]))]);
        let length = usize::from(u16::from_le_bytes(magic));
        let payloads = [padded(2 * length - padded(length).len())];
        assert!(framed(&payloads).starts_with(&magic));
        assert_eq!(read(folder, &framed(&payloads))?, expected(&payloads)?);
    }
    Ok(())
}
