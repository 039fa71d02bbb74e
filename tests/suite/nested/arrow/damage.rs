//! Files that are damaged, are something else, or stand for far more than they hold.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use sprag::Error;
use sprag::io::arrow;
use sprag::io::arrow::arrow_array::*;
use sprag::io::arrow::arrow_buffer::Buffer;
use sprag::io::arrow::arrow_ipc::writer::IpcWriteOptions;
use sprag::io::arrow::arrow_ipc::{CompressionType, MetadataVersion};
use sprag::io::arrow::arrow_schema::{DataType, Field};

use super::arrays::{spellings, words};
use super::{NAMES, encode, single};
use crate::support::Outcome;

super::list_trials!(
    any_byte_of_a_file_may_be_wrong,
    any_byte_of_a_compressed_stream_may_be_wrong,
    a_file_may_stop_anywhere,
    other_files_are_named,
    a_damaged_batch_is_the_last_item,
    a_small_file_cannot_ask_for_gigabytes,
);

/// With as little padding as there can be.
fn compact() -> IpcWriteOptions {
    IpcWriteOptions::try_new(8, false, MetadataVersion::V5).unwrap()
}

/// The message of an error in reading, which must be one short line and not stem from a panic.
#[track_caller]
fn message(error: Error) -> String {
    let Error::Read { problem, .. } = error else { panic!("expected a bad file, found {error}") };
    let message = problem.to_string();
    assert!(message.len() < 300 && !message.contains('\n'), "{message}");
    assert!(!message.contains("panicked"), "{message}");
    message
}

#[track_caller]
fn assert_refused(folder: &Path, bytes: &[u8], words: &str) {
    let path = folder.join("bad");
    fs::write(&path, bytes).unwrap();
    let message = message(arrow::read_host(&path).map(|host| host.len()).unwrap_err());
    assert!(message.contains(words), "{message}");
}

/// What is still read after a byte has changed must be a sound batch.
fn flip_each_byte(path: &Path, bytes: &[u8]) -> Outcome {
    let (mut file, mut refused) = (File::create(path)?, 0);
    file.write_all(bytes)?;
    for (place, &byte) in bytes.iter().enumerate() {
        let mut put =
            |byte| file.seek(SeekFrom::Start(place as u64)).and_then(|_| file.write_all(&[byte]));
        for mask in [0x01, 0xff] {
            put(byte ^ mask)?;
            match arrow::read_host(path) {
                Ok(host) => assert_eq!(host.to_arrow()?.num_rows(), host.len()),
                Err(error) => refused += usize::from(!message(error).is_empty()),
            }
        }
        put(byte)?;
    }
    assert!(refused > bytes.len() / 2, "only {refused} were refused");
    Ok(())
}

/// Some columns of [`spellings`], without the metadata that would only make the file longer.
fn sample(columns: &[usize]) -> RecordBatch {
    let all = spellings();
    let column = |&place: &usize| (place.to_string(), all.column(place).clone(), true);
    RecordBatch::try_from_iter_with_nullable(columns.iter().map(column)).unwrap()
}

fn any_byte_of_a_file_may_be_wrong(folder: &Path) -> Outcome {
    flip_each_byte(&folder.join("a"), &encode("a.arrow", &[sample(&[10, 16, 17])], compact()))
}

fn any_byte_of_a_compressed_stream_may_be_wrong(folder: &Path) -> Outcome {
    let options = compact().try_with_compression(Some(CompressionType::LZ4_FRAME))?;
    let zeros = Arc::new(FixedSizeBinaryArray::new(40, Buffer::from(vec![0u8; 200]), None));
    let others = sample(&[11, 14]);
    let columns = [("a", others.column(0).clone()), ("b", others.column(1).clone()), ("c", zeros)];
    let bytes = encode("a.arrows", &[RecordBatch::try_from_iter(columns)?], options);
    flip_each_byte(&folder.join("a"), &bytes)
}

fn a_file_may_stop_anywhere(folder: &Path) -> Outcome {
    // A stream may end after any message: here its schema, its dictionary or its batch.
    for (name, expected) in NAMES.into_iter().zip([&[][..], &[2, 0, 0]]) {
        let (path, bytes) =
            (folder.join(name), encode(name, &[words([Some("a"), None])], compact()));
        fs::write(&path, &bytes)?;
        let (file, mut lens) = (File::options().write(true).open(&path)?, Vec::new());
        for len in (0..bytes.len()).rev() {
            file.set_len(len as u64)?;
            match arrow::read_host(&path) {
                Ok(host) => lens.push(host.len()),
                Err(error) => assert_eq!(message(error).contains("cut short"), len >= 4),
            }
        }
        assert_eq!(lens, expected);
    }
    Ok(())
}

fn other_files_are_named(folder: &Path) -> Outcome {
    assert_refused(folder, b"", "the file is empty");
    assert_refused(folder, b"PAR1\x15\x04PAR1", "found a Parquet file");
    assert_refused(folder, b"a,b\n1,2\n", r"starts with `a,b\n`");
    assert_refused(folder, b"\xff\xff\xff\xff\xf8\xff\xff\x7f", "cut short");
    assert_refused(folder, b"ARROW1\0\0\xff\xff\xff\x7fARROW1", "the footer is too long");
    assert_refused(folder, &encode("a.arrows", &[words([])], compact()).repeat(2), "more after");
    assert_refused(folder, &big_endian_stream(), "big-endian");
    assert!(matches!(arrow::open(folder.join("absent")), Err(Error::Open { .. })));
    Ok(())
}

/// No library writes one of these on a little-endian machine.
fn big_endian_stream() -> Vec<u8> {
    let words: [&[u16]; _] = [
        &[0xffff, 0xffff, 48, 0], // a header of 48 bytes,
        &[16, 0],                 // whose message is at 16
        &[10, 12, 4, 6, 8, 0],    // the message's vtable
        &[12, 0, 4, 1, 12, 0],    // version 5, and a schema 12 bytes on
        &[6, 8, 4, 0],            // the schema's vtable
        &[8, 0, 1, 0, 0, 0],      // big-endian
    ];
    words.concat().into_iter().flat_map(u16::to_le_bytes).collect()
}

fn a_damaged_batch_is_the_last_item(folder: &Path) -> Outcome {
    let bytes = encode("a.arrows", &[sample(&[0]), sample(&[0])], compact());
    fs::write(folder.join("a"), &bytes[..bytes.len() - 16])?;
    let items = Vec::from_iter(arrow::open(folder.join("a"))?);
    assert!(matches!(items[..], [Ok(_), Err(Error::Read { .. })]));
    Ok(())
}

fn a_small_file_cannot_ask_for_gigabytes(folder: &Path) -> Outcome {
    let refused = |columns: &[ArrayRef], words| {
        let batches = Vec::from_iter(columns.iter().cloned().map(single));
        assert_refused(folder, &encode("a.arrows", &batches, compact()), words);
    };
    let nulls = |len| Arc::new(NullArray::new(len)) as ArrayRef;
    refused(&[nulls(1 << 31)], "above the limit of 2147483647");
    refused(&[nulls(1 << 30), nulls(1 << 30)], "past the limit of 2147483647");
    let entries = DictionaryArray::new(Int8Array::from(vec![0]), nulls(1 << 30));
    refused(&[Arc::new(entries)], "may expand to");

    const SIZE: usize = 1 << 18;
    for (count, words) in [(1 << 13, "past the limit of 2147483647"), (1 << 12, "may expand to")] {
        let (item, bytes) = (Field::new("item", DataType::UInt8, false), vec![0; SIZE]);
        let (starts, sizes) = (vec![0; count].into(), vec![SIZE as i32; count].into());
        let items = Arc::new(UInt8Array::from(bytes.clone()));
        refused(&[Arc::new(ListViewArray::new(item.into(), starts, sizes, items, None))], words);
        let views = vec![builder::make_view(&bytes, 0, 0); count].into();
        refused(&[Arc::new(BinaryViewArray::new(views, vec![Buffer::from(bytes)], None))], words);
    }
    Ok(())
}
