//! Lines, tokens and comments: the one place that knows how the text is laid out.
//!
//! A line ends at LF, CRLF or a lone CR. Blanks separate tokens, and a token that starts with the
//! format's mark opens a comment, which runs to the end of the line. The text is bytes throughout,
//! so a comment may be in any encoding that extends ASCII.

use memchr::memchr2;

use crate::io::problem::{Problem, excerpt};

/// A position in a run of whole lines.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    line_ends: u64,
    comment_mark: u8,
}

impl<'a> Cursor<'a> {
    /// The start of `text`.
    #[inline(always)]
    pub fn new(text: &'a [u8], comment_mark: u8) -> Self {
        Self { rest: text, line_ends: 0, comment_mark }
    }

    /// The number of line ends passed so far.
    pub fn line_ends(&self) -> u64 {
        self.line_ends
    }

    /// The text that is still to be read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Moves past blanks and line ends, and tells whether any text is left.
    #[inline(always)]
    pub fn seek_text(&mut self) -> bool {
        loop {
            match self.rest {
                [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                    self.rest = rest;
                    self.line_ends += 1;
                }
                [byte, rest @ ..] if is_blank(*byte) => self.rest = rest,
                rest => return !rest.is_empty(),
            }
        }
    }

    /// Moves past comments too, and tells whether any data is left.
    #[inline(always)]
    pub fn seek_data(&mut self) -> bool {
        while self.seek_text() {
            if !self.rest.starts_with(&[self.comment_mark]) {
                return true;
            }
            self.take_line();
        }
        false
    }

    /// Takes the rest of this line, without its line end.
    #[inline(always)]
    pub fn take_line(&mut self) -> &'a [u8] {
        self.take(memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()))
    }

    /// Takes the next token of this line, which is empty if there is none.
    #[inline(always)]
    pub fn take_token(&mut self) -> &'a [u8] {
        if self.skip_blanks().starts_with(&[self.comment_mark]) {
            return &[];
        }
        self.take(self.rest.iter().take_while(|&&b| !ends_token(b)).count())
    }

    /// Takes the token at the cursor if `parsed`, a value and the number of bytes that it used,
    /// accounts for exactly that token. Parsing first saves a pass to find where the token ends.
    #[inline(always)]
    pub fn take_parsed<T>(&mut self, parsed: Option<(T, usize)>) -> Option<T> {
        let (value, length) = parsed?;
        if self.rest.get(length).is_some_and(|&b| !ends_token(b)) {
            return None;
        }
        self.take(length);
        Some(value)
    }

    /// Checks that this line has no more tokens, now that the `expected` ones are taken.
    #[inline(always)]
    pub fn expect_line_end(&mut self, expected: &'static str) -> Result<(), Problem> {
        match self.take_token() {
            [] => Ok(()),
            extra => Err(Problem::ExtraToken { found: excerpt(extra), expected }),
        }
    }

    /// Moves past blanks, and returns all the text from there on.
    #[inline(always)]
    pub fn skip_blanks(&mut self) -> &'a [u8] {
        while let [byte, rest @ ..] = self.rest
            && is_blank(*byte)
        {
            self.rest = rest;
        }
        self.rest
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c')
}

#[inline(always)]
fn ends_token(byte: u8) -> bool {
    is_blank(byte) || matches!(byte, b'\n' | b'\r')
}
