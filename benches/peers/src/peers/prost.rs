//! prost, decoding each record of a TFRecord file into a message, whose values go into columns.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use prost::Message;
use tempfile::NamedTempFile;

use crate::records::{Columns, Example, checksum};
use crate::trial::{self, Entered};
use crate::work::Work;

pub fn enter(work: &Work) -> Entered<'_> {
    let Work::ReadRecords(work) = work else { return Ok(None) };
    let file = NamedTempFile::new()?;
    std::fs::write(&file, &work.file)?;
    trial::returning(move || read(file.path()), || Ok(()), |columns| Ok(columns.answer()))
}

fn read(path: &Path) -> Result<Columns> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    let (mut columns, mut len, mut payload) = (Columns::default(), [0; 8], Vec::new());
    while !file.fill_buf()?.is_empty() {
        read_checked(&mut file, &mut len)?;
        payload.resize(u64::from_le_bytes(len) as usize, 0);
        read_checked(&mut file, &mut payload)?;
        columns.push(&Example::decode(&payload[..])?);
    }
    Ok(columns)
}

fn read_checked(file: &mut impl Read, part: &mut [u8]) -> Result<()> {
    let mut expected = [0; 4];
    file.read_exact(part)?;
    file.read_exact(&mut expected)?;
    ensure!(checksum(part) == expected, "a checksum is wrong");
    Ok(())
}
