//! A zip archive of named `.npy` files.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::io::npy::header::{Dictionary, write_dictionary};
use crate::io::npy::items::{read_array, write_array};
use crate::io::{Problem, Value};

/// An archive to read. Clones of one in memory can decompress different arrays at once.
#[derive(Clone)]
pub(super) struct Reader<R>(ZipArchive<R>);

impl<R: Read + Seek> Reader<R> {
    pub(super) fn new(reader: R) -> Result<Self, Problem> {
        ZipArchive::new(reader).map(Self).map_err(|error| match error {
            ZipError::Io(error) => error.into(),
            _ => Problem::unexpected("a zip archive", "another kind of file, or a damaged one"),
        })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.index_for_name(&member(name)).is_some()
    }

    pub(super) fn dictionary(&mut self, name: &'static str) -> Result<Dictionary, Problem> {
        self.read(name, Dictionary::read)
    }

    /// The shape and the row-major items of an array that must have this rank.
    pub(super) fn array<T: Value>(
        &mut self,
        name: &'static str,
        rank: usize,
    ) -> Result<(Vec<usize>, Vec<T>), Problem> {
        self.read(name, |reader| match read_array(reader)? {
            (shape, items) if shape.len() == rank => Ok((shape, items)),
            (shape, _) => Err(Problem::unexpected(format!("a rank of {rank}"), shape.len())),
        })
    }

    pub(super) fn list<T: Value>(&mut self, name: &'static str) -> Result<Vec<T>, Problem> {
        Ok(self.array(name, 1)?.1)
    }

    /// The start of an ASCII string, which NumPy stores in one byte or four for each letter.
    pub(super) fn word(&mut self, name: &'static str) -> Result<Vec<u8>, Problem> {
        self.read(name, |reader| {
            Dictionary::read(reader)?;
            let mut bytes = Vec::new();
            reader.take(64).read_to_end(&mut bytes)?;
            bytes.retain(|&byte| byte != 0);
            Ok(bytes)
        })
    }

    fn read<T>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&mut dyn Read) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let parsed = match self.0.by_name(&member(name)) {
            Ok(mut reader) => parse(&mut reader),
            Err(ZipError::FileNotFound) => {
                let found = format!("one with no array `{name}`");
                return Err(Problem::unexpected("a file from scipy.sparse.save_npz", found));
            }
            Err(error) => Err(io::Error::from(error).into()),
        };
        parsed.map_err(|problem| Problem::InArray { name, problem: Box::new(problem) })
    }
}

/// An archive being written, compressed.
pub(super) struct Writer<'a>(ZipWriter<&'a mut File>);

impl<'a> Writer<'a> {
    pub(super) fn new(file: &'a mut File) -> Self {
        Self(ZipWriter::new(file))
    }

    pub(super) fn array<T: Value>(
        &mut self,
        name: &str,
        shape: &[usize],
        items: &[T],
    ) -> io::Result<()> {
        self.start(name)?;
        write_array(&mut self.0, shape, items)
    }

    pub(super) fn word(&mut self, name: &str, word: &str) -> io::Result<()> {
        self.start(name)?;
        write_dictionary(&mut self.0, &format!("|S{}", word.len()), &[])?;
        self.0.write_all(word.as_bytes())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.0.finish()?;
        Ok(())
    }

    fn start(&mut self, name: &str) -> io::Result<()> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        Ok(self.0.start_file(member(name), options.large_file(true))?)
    }
}

fn member(name: &str) -> String {
    format!("{name}.npy")
}
