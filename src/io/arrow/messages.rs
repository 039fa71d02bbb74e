//! Finding the messages of an IPC file or stream.
//!
//! arrow-ipc's own readers allocate whatever a length says, and panic on some. Here no length is
//! believed further than the file bears it out.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::vec;

use arrow_buffer::{Buffer, MutableBuffer};
use arrow_schema::Schema;
use flatbuffers::VerifierOptions;

use crate::io::Problem;
use crate::io::problem::excerpt;

/// What comes before the length of a message, since Arrow 0.15.
const CONTINUATION: [u8; 4] = [0xff; 4];
/// What a file starts and ends with.
const MAGIC: &[u8; 6] = b"ARROW1";

/// The messages that follow the schema. In a file, the dictionaries come first.
pub(super) struct Messages {
    source: BufReader<File>,
    /// The length of the file, which for a pipe is zero.
    size: u64,
    /// The bytes that have been read.
    taken: u64,
    /// Where the remaining messages start, unless this is a stream.
    starts: Option<vec::IntoIter<i64>>,
}

impl Messages {
    pub fn open(file: File) -> Result<(Self, Schema), Problem> {
        let size = file.metadata()?.len();
        let mut messages = Self { source: BufReader::new(file), size, taken: 0, starts: None };
        let mut start = Vec::new();
        messages.source.by_ref().take(4).read_to_end(&mut start)?;
        let schema = match &start[..] {
            [] => Err(Problem::Empty),
            start if start == CONTINUATION => messages.read_first(),
            b"ARRO" => messages.read_footer(),
            start => {
                let found = match start {
                    b"PAR1" => "a Parquet file".into(),
                    b"FEA1" => "a Feather file of version 1".into(),
                    _ => format!("a file that starts with `{}`", excerpt(start)),
                };
                Err(Problem::unexpected("an Arrow IPC file or stream", found))
            }
        }?;
        Ok((messages, schema))
    }

    fn read_first(&mut self) -> Result<Schema, Problem> {
        let header = self.header()?.ok_or_else(cut_short)?;
        convert_schema(parse(&header)?.header_as_schema())
    }

    fn read_footer(&mut self) -> Result<Schema, Problem> {
        let tail = (size_of::<i32>() + MAGIC.len()) as u64;
        let end = self.source.seek(SeekFrom::End(0))?.checked_sub(tail).ok_or_else(cut_short)?;
        self.source.seek(SeekFrom::Start(end))?;
        let len = u32::from_le_bytes(self.word()?);
        if self.bytes(MAGIC.len() as i64)?.as_slice() != MAGIC {
            return Err(cut_short());
        }
        let start = end.checked_sub(len.into()).ok_or_else(|| damaged("the footer is too long"))?;
        self.source.seek(SeekFrom::Start(start))?;
        let bytes = self.bytes(len.into())?;
        let footer =
            arrow_ipc::root_as_footer_with_opts(&limits(&bytes), &bytes).map_err(damaged)?;
        let blocks = [footer.dictionaries(), footer.recordBatches()].into_iter().flatten();
        self.starts = Some(Vec::from_iter(blocks.flatten().map(|own| own.offset())).into_iter());
        convert_schema(footer.schema())
    }

    /// The header of the next message. Its body is the next [`bytes`](Self::bytes).
    pub fn next(&mut self) -> Result<Option<Buffer>, Problem> {
        let Some(starts) = &mut self.starts else {
            // A stream may end with a marker, or just end.
            let header = if self.is_at_end()? { None } else { self.header()? };
            if header.is_none() && !self.is_at_end()? {
                return Err(damaged("there is more after the end of the stream"));
            }
            return Ok(header);
        };
        let Some(start) = starts.next() else { return Ok(None) };
        let start = u64::try_from(start).ok().filter(|&start| start < self.size);
        let start = start.ok_or_else(|| damaged("the footer lists a batch outside the file"))?;
        if self.taken > self.size {
            return Err(damaged("the footer lists batches that overlap"));
        }
        self.source.seek(SeekFrom::Start(start))?;
        self.header()?
            .ok_or_else(|| damaged("the footer lists a batch that is not there"))
            .map(Some)
    }

    fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.source.fill_buf()?.is_empty())
    }

    /// The header that starts here, unless the marker for the end does.
    fn header(&mut self) -> Result<Option<Buffer>, Problem> {
        let mut word = self.word()?;
        if word == CONTINUATION {
            word = self.word()?;
        }
        let len = i32::from_le_bytes(word);
        (len != 0).then(|| self.bytes(len.into())).transpose()
    }

    fn word(&mut self) -> Result<[u8; 4], Problem> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(4)?))
    }

    /// The next `len` bytes, aligned for any type.
    pub fn bytes(&mut self, len: i64) -> Result<Buffer, Problem> {
        let len = usize::try_from(len).map_err(|_| damaged(format!("a length is {len}")))?;
        let first = usize::try_from(self.size).unwrap_or(usize::MAX).max(1 << 16);
        let mut bytes = MutableBuffer::new(0);
        while bytes.len() < len {
            let done = bytes.len();
            bytes.resize(len.min(done + done.max(first)), 0);
            self.source.read_exact(&mut bytes[done..]).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => cut_short(),
                _ => error.into(),
            })?;
        }
        self.taken += len as u64;
        Ok(bytes.into())
    }
}

pub(super) fn parse(header: &[u8]) -> Result<arrow_ipc::Message<'_>, Problem> {
    arrow_ipc::root_as_message_with_opts(&limits(header), header).map_err(damaged)
}

fn limits(bytes: &[u8]) -> VerifierOptions {
    VerifierOptions {
        // A map is two of Arrow's levels, and there are a few tables around the fields.
        max_depth: 2 * crate::nested::Schema::DEEPEST + 8,
        // Parts may be shared, and each use of one is copied.
        max_apparent_size: bytes.len().saturating_mul(16).max(1 << 24),
        ..VerifierOptions::default()
    }
}

fn convert_schema(schema: Option<arrow_ipc::Schema<'_>>) -> Result<Schema, Problem> {
    let schema = schema.ok_or_else(|| damaged("there is no schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        let found = format!("{:?}-endian data", schema.endianness()).to_lowercase();
        return Err(Problem::unexpected("this machine's byte order", found));
    }
    arrow_ipc::convert::try_fb_to_schema(schema).map_err(damaged)
}

fn cut_short() -> Problem {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the Arrow data is cut short").into()
}

pub(super) fn damaged(cause: impl Display) -> Problem {
    invalid(format_args!("the Arrow data is damaged: {cause}"))
}

/// A problem that is one short line, though `message` may quote the file at any length.
pub(super) fn invalid(message: impl Display) -> Problem {
    const LENGTH: usize = 200;
    let message = message.to_string();
    let printable = |own: char| if own.is_control() { ' ' } else { own };
    let mut characters = message.trim_end().chars().map(printable);
    let mut line: String = characters.by_ref().take(LENGTH).collect();
    line.extend(characters.next().map(|_| "..."));
    io::Error::new(io::ErrorKind::InvalidData, line).into()
}
