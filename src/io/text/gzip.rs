//! Gzip, which is known by its contents when reading and by the file's name when writing.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

/// How a gzip file starts.
pub const MAGIC: &[u8] = &[0x1f, 0x8b];

/// The contents of all of a file's members.
pub fn decoder(reader: impl Read) -> impl Read {
    MultiGzDecoder::new(reader)
}

pub fn is_asked_for(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// `bytes` compressed. Any number of members, one after another, make a file.
pub fn member(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
