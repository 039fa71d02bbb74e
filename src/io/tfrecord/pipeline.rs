//! Decoding a file's chunks in parallel, and handing on the results in order.

use std::fs::File;

use super::Outcome;
use super::blame::Place;
use super::record::{Chunk, Record, Source};
use crate::io::tasks::{run_beside, task};
use crate::nested::HostBatch;

/// One way in which records become rows.
pub trait Decoder: Send + Sync + 'static {
    /// Rows to which more can be added.
    type Rows: Send;

    fn empty(&self) -> Self::Rows;

    fn decode<'a>(
        &'a self,
        records: impl Iterator<Item = Outcome<Record<'a>>>,
    ) -> Outcome<Self::Rows>;

    fn append(&self, rows: &mut Self::Rows, more: Self::Rows) -> Outcome;

    fn finish(&self, rows: Self::Rows) -> Outcome<HostBatch>;
}

/// What one chunk has become.
struct Piece<R> {
    first: Place,
    len: u64,
    rows: Option<Outcome<R>>,
}

/// Works in rounds. While rayon's threads decode some chunks, the caller's thread hands on the rows
/// of the round before and reads the chunks of the next. So only three rounds are ever in memory.
pub struct Pipeline<R> {
    source: Source,
    rows_per_batch: u64,
    read: Vec<Chunk>,
    spare: Vec<Chunk>,
    decoded: Vec<Piece<R>>,
}

impl<R: Send> Pipeline<R> {
    /// No chunk will have records from two batches of the given size.
    pub fn new(file: File, rows_per_batch: u64) -> Outcome<Self> {
        let chunks = || (0..4 * rayon::current_num_threads()).map(|_| Chunk::default()).collect();
        let source = Source::new(file)?;
        Ok(Self { source, rows_per_batch, read: chunks(), spare: chunks(), decoded: Vec::new() })
    }

    /// Runs a round, and says whether there is more to come. `take` is given the rows of each chunk
    /// that is ready, and whether they fill a batch.
    pub fn advance(
        &mut self,
        decoder: &impl Decoder<Rows = R>,
        mut take: impl FnMut(R, bool) -> Outcome,
    ) -> Outcome<bool> {
        let Self { source, rows_per_batch, read, spare, decoded } = self;
        let chunks = read.iter().filter(|chunk| !chunk.is_empty());
        let blank = |chunk: &Chunk| Piece { first: chunk.first, len: chunk.len(), rows: None };
        let mut pieces: Vec<_> = chunks.clone().map(blank).collect();
        let tasks = chunks
            .zip(&mut pieces)
            .map(|(chunk, piece)| task(move || piece.rows = Some(decoder.decode(chunk.records()))));
        let mut taken = Ok(());
        run_beside(tasks.collect(), &mut || {
            taken = decoded.drain(..).try_for_each(|Piece { first, len, rows }| {
                let fills_batch = (first.record + len).is_multiple_of(*rows_per_batch);
                take(rows.expect("its task has run")?, fills_batch)
                    .map_err(|problem| problem.in_record(first))
            });
            spare.iter_mut().for_each(|chunk| source.read_chunk(chunk, *rows_per_batch));
        });
        std::mem::swap(read, spare);
        *decoded = pieces;
        taken.map(|()| !decoded.is_empty() || !read[0].is_empty())
    }
}

/// Gives `take` the rows of each chunk of a file.
pub fn run<D: Decoder>(
    file: File,
    decoder: &D,
    mut take: impl FnMut(D::Rows) -> Outcome,
) -> Outcome {
    let mut pipeline = Pipeline::new(file, u64::MAX)?;
    while pipeline.advance(decoder, |rows, _| take(rows))? {}
    Ok(())
}
