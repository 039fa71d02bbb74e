//! A file's lines: one at a time for its header, and then all the rest at once.
//!
//! The text is read once, in blocks of 4 MiB, which is also the limit on a line's length. Two
//! blocks are held at a time: one is parsed in parallel while the next is read and decompressed.

use std::io::Read;

use super::body::{Body, BodyReader, Grammar};
use super::cursor::Cursor;
use super::source::Source;
use crate::io::Problem;
use crate::io::file::Flaw;
use crate::io::tasks::{self, task};

/// A position in a file, between two lines or within the indentation of one.
pub struct Lines<'a> {
    source: Source<'a>,
    block: Vec<u8>,
    /// How many bytes at the end of the block are still to be read.
    unread: usize,
    number: u64,
    comment_mark: u8,
}

impl<'a> Lines<'a> {
    /// The start of the file that `reader` yields. The reader needs no buffering.
    pub fn new(reader: impl Read + 'a, comment_mark: u8) -> Result<Self, Flaw> {
        let (mut source, mut block) = (Source::new(reader)?, Vec::new());
        source.read_block(&mut block).map_err(|error| error.in_block_at(1))?;
        let unread = plain_text(&block).map_err(|problem| problem.at(1))?.len();
        Ok(Self { source, block, unread, number: 1, comment_mark })
    }

    /// The number of the current line, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Moves to the next line that is not blank, and tells whether there is one.
    pub fn seek_text(&mut self) -> Result<bool, Flaw> {
        self.seek(|cursor| cursor.seek_text())
    }

    /// Moves past comments too.
    pub fn seek_data(&mut self) -> Result<bool, Flaw> {
        self.seek(|cursor| cursor.seek_data())
    }

    /// The text of the current line.
    pub fn current(&self) -> &[u8] {
        Cursor::new(self.rest(), self.comment_mark).take_line()
    }

    /// Moves past the text of the current line.
    pub fn skip(&mut self) {
        self.unread -= self.current().len();
    }

    /// Reads an entry from every line that is left.
    pub fn read_body<G: Grammar>(mut self, grammar: &G) -> Result<Body<G::Value>, Flaw> {
        let mut body = BodyReader::new(grammar, self.number);
        let mut next_block = Vec::new();
        loop {
            let text = &self.block[self.block.len() - self.unread..];
            let (mut parsed, mut fetched) = (Ok(()), Ok(()));
            // The reader need not be `Send`, so it stays on this thread.
            tasks::run_beside(vec![task(|| parsed = body.read(text))], &mut || {
                fetched = self.source.read_block(&mut next_block);
            });
            parsed?;
            fetched.map_err(|error| error.in_block_at(body.line()))?;
            if next_block.is_empty() {
                return Ok(body.finish());
            }
            self.unread = next_block.len();
            std::mem::swap(&mut self.block, &mut next_block);
        }
    }

    fn rest(&self) -> &[u8] {
        &self.block[self.block.len() - self.unread..]
    }

    fn seek(&mut self, seek_in_block: fn(&mut Cursor) -> bool) -> Result<bool, Flaw> {
        while !self.block.is_empty() {
            let mut cursor = Cursor::new(self.rest(), self.comment_mark);
            let is_found = seek_in_block(&mut cursor);
            (self.unread, self.number) = (cursor.rest().len(), self.number + cursor.line_ends());
            if is_found {
                return Ok(true);
            }
            let fetched = self.source.read_block(&mut self.block);
            fetched.map_err(|error| error.in_block_at(self.number))?;
            self.unread = self.block.len();
        }
        Ok(false)
    }
}

/// The first block without its byte-order mark. Two likely mix-ups are named here, because a
/// complaint about the first line would not tell anyone what to do about them.
fn plain_text(block: &[u8]) -> Result<&[u8], Problem> {
    match block {
        _ if matches!(block.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => {
            Err(Problem::TarArchive)
        }
        [0xef, 0xbb, 0xbf, text @ ..] => Ok(text),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 0, 0xfe, 0xff, ..] => Err(Problem::WideText),
        [b'\t'..=b'~', 0, ..] | [0, b'\t'..=b'~', ..] => Err(Problem::WideText),
        text => Ok(text),
    }
}
