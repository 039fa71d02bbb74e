//! The rank, the entries and the shape of a file.

use std::io::Read;
use std::marker::PhantomData;

use rayon::prelude::*;

use super::{SHAPE_WORDS, implied_shape};
use crate::HostSparse;
use crate::io::entries::{MAX_COUNT, MAX_RANK, check_count};
use crate::io::file::Flaw;
use crate::io::part::Part;
use crate::io::text::{
    Body, Cursor, Grammar, Lines, Run, take_count, take_index, take_integer, take_real,
};
use crate::io::{Problem, Value};

const COMMENT_MARK: u8 = b'#';

/// What the top of a file tells of its dimensions.
enum Dimensions {
    /// A comment gives their sizes.
    Sized(Vec<u32>),
    /// The first entry gives their number.
    Counted(usize),
}

/// Reads the file, plain or gzipped, that `reader` yields.
pub(super) fn parse<T: Value>(reader: impl Read) -> Result<HostSparse<T>, Flaw> {
    let mut lines = Lines::new(reader, COMMENT_MARK)?;
    let grammar = EntryGrammar { dimensions: read_dimensions(&mut lines)?, value: PhantomData };
    let Body { mut coordinates, values, .. } = lines.read_body(&grammar)?;
    let shape = grammar.dimensions.settle(&mut coordinates);
    Ok(HostSparse { shape, coordinates, values })
}

impl Dimensions {
    /// Makes a whole file's coordinates count from 0, and gives its shape.
    fn settle(self, coordinates: &mut [Vec<u32>]) -> Vec<usize> {
        if let Self::Sized(sizes) = self {
            return sizes.into_iter().map(|size| size as usize).collect();
        }
        if !coordinates.par_iter().any(|list| list.contains(&0)) {
            coordinates.par_iter_mut().for_each(|list| list.iter_mut().for_each(|i| *i -= 1));
        }
        implied_shape(coordinates)
    }
}

/// Reads up to the comment that gives the shape, or else up to the first entry.
fn read_dimensions(lines: &mut Lines) -> Result<Dimensions, Flaw> {
    while lines.seek_text()? {
        match dimensions_in(lines.current()).map_err(|problem| problem.at(lines.number()))? {
            Some(dimensions) => return Ok(dimensions),
            None => lines.skip(),
        }
    }
    Err(Problem::Empty.at(lines.number()))
}

fn dimensions_in(line: &[u8]) -> Result<Option<Dimensions>, Problem> {
    let Some(comment) = line.strip_prefix(&[COMMENT_MARK]) else {
        // A lone number is more likely a broken line than a tensor of rank 0.
        let rank = count_tokens(Cursor::new(line, COMMENT_MARK)).max(2) - 1;
        return Ok(Some(Dimensions::Counted(check_count("rank", rank, MAX_RANK)? as usize)));
    };
    let mut words = Cursor::new(comment, COMMENT_MARK);
    if !SHAPE_WORDS.iter().all(|word| words.take_token().eq_ignore_ascii_case(word.as_bytes())) {
        return Ok(None);
    }
    let rank = check_count("rank", count_tokens(words), MAX_RANK)?;
    let sizes = (0..rank).map(|_| take_count(&mut words, "size of a dimension", MAX_COUNT));
    Ok(Some(Dimensions::Sized(sizes.collect::<Result<_, _>>()?)))
}

fn count_tokens(mut cursor: Cursor) -> u64 {
    std::iter::repeat_with(|| cursor.take_token()).take_while(|token| !token.is_empty()).count()
        as u64
}

struct EntryGrammar<T> {
    dimensions: Dimensions,
    value: PhantomData<T>,
}

impl<T: Value> Grammar for EntryGrammar<T> {
    type Value = T;

    const COMMENT_MARK: u8 = COMMENT_MARK;

    fn rank(&self) -> usize {
        match &self.dimensions {
            Dimensions::Sized(sizes) => sizes.len(),
            Dimensions::Counted(rank) => *rank,
        }
    }

    fn declared(&self) -> Option<u32> {
        None
    }

    #[inline(always)]
    fn take_line(&self, cursor: &mut Cursor, run: &mut Run<T>) -> Result<(), Problem> {
        match &self.dimensions {
            Dimensions::Sized(sizes) => {
                for &size in sizes {
                    run.coordinates.push(take_index(cursor, "index", size)?);
                }
            }
            // Whether these count from 0 or 1 is known only at the end of the file.
            Dimensions::Counted(rank) => {
                for _ in 0..*rank {
                    run.coordinates.push(take_count(cursor, "index", MAX_COUNT)?);
                }
            }
        }
        let re = if T::Part::IS_FLOAT { take_real(cursor, "value") } else { take_integer(cursor) };
        run.values.push(T::from_real_part(re?));
        cursor.expect_line_end(match self.dimensions {
            Dimensions::Sized(_) => "an index for each dimension and a value",
            Dimensions::Counted(_) => "as many numbers as the first entry has",
        })
    }
}
