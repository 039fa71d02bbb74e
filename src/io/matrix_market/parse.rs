//! Reads a Matrix Market file into [`Triplets`].
//!
//! Line ends, blanks, letter case, comments and a byte-order mark make no difference to the
//! result. Anything that could be read in two ways is refused, with its line and its cause.
//!
//! The text is read once, in blocks of 4 MiB, which is also the limit on a line's length. Two
//! blocks are held at a time: one is parsed in parallel while the next is read and decompressed.

use std::io::Read;

use super::body::Body;
use super::cursor::Cursor;
use super::error::{ParseError, Problem};
use super::header::HeaderReader;
use super::number::Value;
use super::source::Source;
use super::triplets::Triplets;

/// Reads the file, plain or gzipped, that `reader` yields. The reader needs no buffering.
pub(super) fn parse<T: Value>(reader: impl Read) -> Result<Triplets<T>, ParseError> {
    let mut source = Source::new(reader)?;
    let mut block = Vec::new();
    let mut body = read_header(&mut source, &mut block)?;
    let mut next_block = Vec::new();
    loop {
        let mut parsed = Ok(());
        // The reader need not be `Send`, so it stays on this thread.
        let fetched = rayon::in_place_scope(|scope| {
            scope.spawn(|_| parsed = body.read(&block));
            source.read_block(&mut next_block)
        });
        parsed?;
        fetched.map_err(|error| error.in_block_at(body.line()))?;
        if next_block.is_empty() {
            return body.finish();
        }
        std::mem::swap(&mut block, &mut next_block);
    }
}

/// Reads the header, and leaves in `block` what follows it in the same block.
fn read_header<T: Value>(source: &mut Source, block: &mut Vec<u8>) -> Result<Body<T>, ParseError> {
    source.read_block(block).map_err(|e| e.in_block_at(1))?;
    let text = plain_text(block).map_err(|problem| problem.at(1))?;
    let mut cursor = Cursor::new(text, 1);
    let mut reader = HeaderReader::default();
    loop {
        let header = reader.read::<T>(&mut cursor)?;
        let (line, unread) = (cursor.line(), cursor.rest().len());
        if let Some(header) = header {
            block.drain(..block.len() - unread);
            return Ok(Body::new(header, line));
        }
        source.read_block(block).map_err(|e| e.in_block_at(line))?;
        if block.is_empty() {
            return Err(reader.cut_short(line));
        }
        cursor = Cursor::new(block, line);
    }
}

/// The first block without its byte-order mark. Two likely mix-ups are named here, because a
/// complaint about the banner would not tell anyone what to do about them.
fn plain_text(block: &[u8]) -> Result<&[u8], Problem> {
    match block {
        [0xef, 0xbb, 0xbf, text @ ..] => Ok(text),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 0, 0xfe, 0xff, ..] => Err(Problem::WideText),
        [b'%', 0, ..] | [0, b'%', ..] => Err(Problem::WideText),
        _ if matches!(block.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => {
            Err(Problem::TarArchive)
        }
        text => Ok(text),
    }
}
