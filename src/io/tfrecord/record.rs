//! The framing of a file. A record is a 64-bit length, that length's checksum, the data, and the
//! data's checksum, all little-endian.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use flate2::read::ZlibDecoder;

use super::Outcome;
use super::blame::Place;
use crate::io::Problem;
use crate::io::entries::check_count;
use crate::io::text::gzip;

const HEADER: usize = 12;
const FOOTER: usize = 4;

/// The most that protobuf allows in a message.
const LONGEST: u32 = i32::MAX as u32;

/// The bytes of one task: few enough to stay in a core's cache, with the columns that they become.
pub const CHUNK: usize = 256 << 10;

/// A record's data, whose checksums are right.
pub struct Record<'a> {
    pub place: Place,
    pub data: &'a [u8],
}

/// CRC-32C, masked so that data with checksums in it does not weaken its own.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

/// The length in a header, if it has the right checksum.
fn checked_length(header: &[u8]) -> Option<u64> {
    let (length, sum) = header.split_first_chunk()?;
    (checksum(length) == sum).then_some(u64::from_le_bytes(*length))
}

fn check_length(length: u64) -> Outcome {
    check_count("length of a record", length, LONGEST).map(drop)
}

/// Adds a record whose data is what `fill` adds.
pub fn put(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> Outcome) -> Outcome {
    let start = out.len();
    out.extend([0; HEADER]);
    fill(out)?;
    let (header, data) = out[start..].split_at_mut(HEADER);
    check_length(data.len() as u64)?;
    let (length, footer) = ((data.len() as u64).to_le_bytes(), checksum(data));
    let (own, sum) = header.split_at_mut(length.len());
    own.copy_from_slice(&length);
    sum.copy_from_slice(&checksum(&length));
    out.extend(footer);
    Ok(())
}

/// Some whole records in a row.
#[derive(Default)]
pub struct Chunk {
    pub first: Place,
    /// Each record's data and footer.
    bytes: Vec<u8>,
    lengths: Vec<usize>,
    /// Why the record after these could not be read. It waits its turn behind their own problems.
    problem: Option<Problem>,
}

impl Chunk {
    pub fn len(&self) -> u64 {
        self.lengths.len() as u64
    }

    /// Whether it has nothing to tell, as at the end of the file.
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty() && self.problem.is_none()
    }

    pub fn records(&self) -> impl Iterator<Item = Outcome<Record<'_>>> {
        let (mut next, mut rest) = (self.first, &self.bytes[..]);
        let records = self.lengths.iter().map(move |&length| {
            let (place, (data, after)) = (next, rest.split_at(length));
            (next, rest) = (place.next(HEADER + length + FOOTER), &after[FOOTER..]);
            match checksum(data) == after[..FOOTER] {
                true => Ok(Record { place, data }),
                false => Err(Problem::WrongChecksum { part: "data" }.in_record(place)),
            }
        });
        records.chain(self.problem.clone().map(Err))
    }
}

/// Hands out a file's records one chunk at a time.
pub struct Source {
    reader: BufReader<Box<dyn Read + Send>>,
    next: Place,
    has_ended: bool,
}

impl Source {
    /// Wraps `file`, in a decoder if it is compressed.
    pub fn new(mut file: File) -> Outcome<Self> {
        let mut start = Vec::new();
        file.by_ref().take(HEADER as u64).read_to_end(&mut start)?;
        let whole = io::Cursor::new(start.clone()).chain(file);
        let reader: Box<dyn Read + Send> = match start[..] {
            // A length can begin as any other format does.
            _ if checked_length(&start).is_some() => Box::new(whole),
            _ if start.starts_with(gzip::MAGIC) => Box::new(gzip::decoder(whole)),
            [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Box::new(ZlibDecoder::new(whole)),
            _ => Box::new(whole),
        };
        let reader = BufReader::with_capacity(CHUNK / 4, reader);
        Ok(Self { reader, next: Place::default(), has_ended: false })
    }

    /// Replaces `chunk` with the next records, all from one batch of the given size.
    pub fn read_chunk(&mut self, chunk: &mut Chunk, rows_per_batch: u64) {
        chunk.bytes.clear();
        chunk.lengths.clear();
        (chunk.first, chunk.problem) = (self.next, None);
        let room = rows_per_batch - self.next.record % rows_per_batch;
        let end = self.next.offset + CHUNK as u64;
        while !self.has_ended && chunk.len() < room && self.next.offset < end {
            match self.read_record(&mut chunk.bytes) {
                Ok(Some(length)) => {
                    chunk.lengths.push(length);
                    self.next = self.next.next(HEADER + length + FOOTER);
                }
                ending => {
                    chunk.problem = ending.err().map(|problem| problem.in_record(self.next));
                    self.has_ended = true;
                }
            }
        }
    }

    /// Adds the data and footer of the next record, if there is one, and gives its length.
    fn read_record(&mut self, out: &mut Vec<u8>) -> Outcome<Option<usize>> {
        let start = out.len();
        match self.copy(HEADER, out) {
            Err(Problem::TruncatedRecord) if out.len() == start => return Ok(None),
            copied => copied?,
        }
        let Some(length) = checked_length(&out[start..]) else {
            return Err(Problem::WrongChecksum { part: "length" });
        };
        check_length(length)?;
        out.truncate(start);
        self.copy(length as usize + FOOTER, out)?;
        Ok(Some(length as usize))
    }

    /// Adds `count` bytes, and takes room for them only as they come.
    fn copy(&mut self, mut count: usize, out: &mut Vec<u8>) -> Outcome {
        while count > 0 {
            let ready = match self.reader.fill_buf() {
                Ok([]) => return Err(Problem::TruncatedRecord),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                ready => ready?,
            };
            let taken = ready.len().min(count);
            out.extend_from_slice(&ready[..taken]);
            self.reader.consume(taken);
            count -= taken;
        }
        Ok(())
    }
}
