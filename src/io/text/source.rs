//! A reader's text, decompressed and cut into blocks of whole lines.
//!
//! A block is a few megabytes at most, however long the file or its lines are. No cut falls
//! inside a line or between a CR and its LF, so blocks and their pieces parse independently.

use std::io::{self, Read};

use memchr::{memchr2, memrchr2};

use super::cursor::Cursor;
use super::gzip;
use crate::io::Problem;
use crate::io::file::Flaw;

/// The longest line that is always read, in bytes. The format itself allows only 1,024.
pub const MAX_LINE: usize = 4 << 20;

/// Room for the longest line and a CRLF.
const BLOCK: usize = MAX_LINE + 2;

/// Small enough to share a block among many cores, large enough to outweigh scheduling.
const PIECE: usize = 64 << 10;

/// Hands out a file's text one block at a time.
pub(super) struct Source<'a> {
    reader: Box<dyn Read + 'a>,
    /// The start of the line that the last block stopped before.
    carried: Vec<u8>,
}

/// A failure to read a block. Only the parser counts lines, so it supplies the block's first.
pub(super) struct BlockError {
    lines_read: u64,
    problem: Problem,
}

impl BlockError {
    pub(super) fn in_block_at(self, first_line: u64) -> Flaw {
        self.problem.at(first_line + self.lines_read)
    }
}

impl<'a> Source<'a> {
    /// Wraps `reader`, in a decoder if it starts as gzip does.
    pub(super) fn new(mut reader: impl Read + 'a) -> Result<Self, Flaw> {
        let mut magic = Vec::new();
        fill(&mut reader, &mut magic, gzip::MAGIC.len()).map_err(|e| Problem::from(e).at(1))?;
        let is_gzip = magic == gzip::MAGIC;
        let reader = io::Cursor::new(magic).chain(reader);
        Ok(Self {
            reader: if is_gzip { Box::new(gzip::decoder(reader)) } else { Box::new(reader) },
            carried: Vec::new(),
        })
    }

    /// Replaces `block` with the next lines. It is left empty at the end of the file.
    pub(super) fn read_block(&mut self, block: &mut Vec<u8>) -> Result<(), BlockError> {
        block.clear();
        block.append(&mut self.carried);
        fill(&mut self.reader, block, BLOCK).map_err(|error| BlockError {
            lines_read: count_line_ends(block),
            problem: error.into(),
        })?;
        if block.len() < BLOCK {
            return Ok(());
        }
        // A final CR may be half of a CRLF, so it waits for the next block.
        let settled = block.strip_suffix(b"\r").unwrap_or(block);
        let last_end = memrchr2(b'\n', b'\r', settled).ok_or(BlockError {
            lines_read: 0,
            problem: Problem::LineTooLong { limit: MAX_LINE },
        })?;
        self.carried.extend(block.drain(last_end + 1..));
        Ok(())
    }
}

/// Cuts a block into runs of whole lines, one for each parallel task.
pub(super) fn pieces(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let beyond = block.get(PIECE..).unwrap_or_default();
        let length = match memchr2(b'\n', b'\r', beyond) {
            Some(end) if beyond[end..].starts_with(b"\r\n") => PIECE + end + 2,
            Some(end) => PIECE + end + 1,
            None => block.len(),
        };
        block.split_off(..length).filter(|piece| !piece.is_empty())
    })
}

/// Reads until `buffer` holds `length` bytes or the input ends.
fn fill(reader: impl Read, buffer: &mut Vec<u8>, length: usize) -> io::Result<usize> {
    let wanted = length - buffer.len();
    reader.take(wanted as u64).read_to_end(buffer)
}

fn count_line_ends(text: &[u8]) -> u64 {
    let mut cursor = Cursor::new(text, b'#');
    while cursor.seek_text() {
        cursor.take_line();
    }
    cursor.line_ends()
}
