//! The entries that follow a header.
//!
//! The pieces of a block are parsed in parallel and joined in order, so the result and the first
//! error are those of reading line by line. Memory grows with the entries actually found.

use super::cursor::Cursor;
use super::source::pieces;
use crate::io::entries::{MAX_COUNT, check_entry_count, reserve};
use crate::io::file::Flaw;
use crate::io::tasks::{self, task};
use crate::io::{Problem, Value};

/// How a format spells an entry.
pub trait Grammar: Sync {
    type Value: Value;

    /// The byte that opens a comment.
    const COMMENT_MARK: u8;

    /// How many coordinates each entry has.
    fn rank(&self) -> usize;

    /// How many lines of data the header promises, if it says.
    fn declared(&self) -> Option<u32>;

    /// Takes a line, and adds the entries that it stands for.
    fn take_line(&self, cursor: &mut Cursor, run: &mut Run<Self::Value>) -> Result<(), Problem>;
}

/// The entries of some consecutive lines.
#[derive(Default)]
pub struct Run<T> {
    /// All of the first entry's coordinates, then all of the second's, and so on.
    pub coordinates: Vec<u32>,
    pub values: Vec<T>,
}

/// The entries of a whole file.
pub struct Body<T> {
    /// A list for each dimension.
    pub coordinates: Vec<Vec<u32>>,
    pub values: Vec<T>,
    /// The number of lines that held data.
    pub listed: u32,
    /// The line on which the text ends.
    pub last_line: u64,
}

/// A [`Body`] in the making.
pub(super) struct BodyReader<'a, G: Grammar> {
    grammar: &'a G,
    body: Body<G::Value>,
    /// Kept from block to block for their buffers.
    pieces: Vec<Piece<G::Value>>,
}

impl<'a, G: Grammar> BodyReader<'a, G> {
    /// An empty body that starts on `line`.
    pub(super) fn new(grammar: &'a G, line: u64) -> Self {
        let coordinates = vec![Vec::new(); grammar.rank()];
        let body = Body { coordinates, values: Vec::new(), listed: 0, last_line: line };
        Self { grammar, body, pieces: Vec::new() }
    }

    /// The number of the next block's first line.
    pub(super) fn line(&self) -> u64 {
        self.body.last_line
    }

    pub(super) fn finish(self) -> Body<G::Value> {
        self.body
    }

    /// Adds the entries of the next block.
    pub(super) fn read(&mut self, block: &[u8]) -> Result<(), Flaw> {
        let Self { grammar, body, .. } = self;
        let most = grammar.declared().unwrap_or(MAX_COUNT);
        let texts: Vec<&[u8]> = pieces(block).collect();
        self.pieces.resize_with(texts.len(), Piece::default);
        let (grammar, allowed) = (*grammar, most - body.listed);
        let all = self.pieces.iter_mut().zip(&texts);
        tasks::run(all.map(|(piece, text)| task(|| piece.read(text, grammar, allowed))).collect());

        for (piece, text) in self.pieces.iter_mut().zip(texts) {
            // Only now is it known how many lines came before this piece, and so which of its own
            // is the first too many.
            if piece.listed >= most - body.listed {
                piece.read(text, grammar, most - body.listed);
            }
            body.listed += piece.listed;
            body.last_line += piece.line_ends;
            if let Some(problem) = piece.problem.take() {
                return Err(problem.at(body.last_line));
            }
        }
        body.extend(&self.pieces).map_err(|problem| problem.at(body.last_line))
    }
}

impl<T: Value> Body<T> {
    /// Each list is a task of its own, since touching fresh memory is slow.
    fn extend(&mut self, pieces: &[Piece<T>]) -> Result<(), Problem> {
        let runs = || pieces.iter().map(|piece| &piece.run);
        let more = runs().map(|run| run.values.len()).sum();
        check_entry_count(self.values.len() as u64 + more as u64)?;
        reserve(&mut self.values, more)?;
        self.coordinates.iter_mut().try_for_each(|list| reserve(list, more))?;

        let rank = self.coordinates.len();
        let mut copies =
            vec![task(|| runs().for_each(|run| self.values.extend_from_slice(&run.values)))];
        for (dimension, list) in self.coordinates.iter_mut().enumerate() {
            copies.push(task(move || {
                for run in runs() {
                    list.extend(run.coordinates.chunks_exact(rank).map(|all| all[dimension]));
                }
            }));
        }
        tasks::run(copies);
        Ok(())
    }
}

/// What one task found, up to its first problem.
#[derive(Default)]
struct Piece<T> {
    run: Run<T>,
    listed: u32,
    line_ends: u64,
    problem: Option<Problem>,
}

impl<T: Value> Piece<T> {
    /// Replaces the contents with those of `text`, which may have up to `allowed` lines of data.
    #[inline(never)]
    fn read<G: Grammar<Value = T>>(&mut self, text: &[u8], grammar: &G, allowed: u32) {
        // Neighbouring pieces share cache lines, so the loop works on a local.
        let mut run = std::mem::take(&mut self.run);
        run.coordinates.clear();
        run.values.clear();
        let mut cursor = Cursor::new(text, G::COMMENT_MARK);
        let mut listed = 0;
        let outcome = loop {
            if !cursor.seek_data() {
                break Ok(());
            }
            if listed == allowed {
                break match grammar.declared() {
                    Some(declared) => Err(Problem::TooManyEntries { declared }),
                    None => check_entry_count(u64::from(MAX_COUNT) + 1).map(drop),
                };
            }
            if let Err(problem) = grammar.take_line(&mut cursor, &mut run) {
                break Err(problem);
            }
            listed += 1;
        };
        *self = Self { run, listed, line_ends: cursor.line_ends(), problem: outcome.err() };
    }
}
