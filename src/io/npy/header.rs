//! The start of a `.npy` file: a magic string, a version, and a Python dictionary.
//!
//! The dictionary of a plain array is flat, so it is read without recursion, and nothing in it is
//! evaluated.

use std::io::{self, Read, Write};

use crate::io::entries::{MAX_RANK, check_count};
use crate::io::problem::{Problem, excerpt};

const MAGIC: &[u8; 6] = b"\x93NUMPY";

/// The longest dictionary, in bytes. NumPy itself stops at 10,000.
const MAX_DICTIONARY: u32 = u16::MAX as u32;

/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

/// What a file says of its array.
pub(in crate::io) struct Dictionary {
    /// NumPy's name for the type of an item, such as `<f8`.
    pub(in crate::io) descr: String,
    /// Whether the first index changes fastest.
    pub(in crate::io) fortran_order: bool,
    pub(in crate::io) shape: Vec<usize>,
}

impl Dictionary {
    /// Reads up to the first item.
    pub(in crate::io) fn read(reader: &mut dyn Read) -> Result<Self, Problem> {
        let magic = take(reader, MAGIC.len())?;
        if magic != MAGIC {
            let found = format!("one that starts with `{}`", excerpt(&magic));
            return Err(Problem::unexpected("a .npy file", found));
        }
        let length = match take(reader, 4)?[..] {
            [1, 0, a, b] => u32::from_le_bytes([a, b, 0, 0]),
            [2 | 3, 0, a, b] => {
                let high = take(reader, 2)?;
                u32::from_le_bytes([a, b, high[0], high[1]])
            }
            ref other => {
                let found = format!("{}.{}", other[0], other[1]);
                return Err(Problem::unexpected("version 1.0, 2.0 or 3.0 of .npy", found));
            }
        };
        let length = check_count("length of the header", length.into(), MAX_DICTIONARY)?;
        let text = take(reader, length as usize)?;
        let dictionary = Self::parse(&String::from_utf8_lossy(&text)).ok_or_else(|| {
            let found = format!("`{}`", excerpt(text.trim_ascii()));
            Problem::unexpected("the header of an array of plain numbers", found)
        })?;
        check_count("rank", dictionary.shape.len() as u64, MAX_RANK)?;
        Ok(dictionary)
    }

    /// Parses the like of `{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }`.
    fn parse(text: &str) -> Option<Self> {
        let text: String = text.split_whitespace().collect::<String>().replace('"', "'");
        let mut rest = text.strip_prefix('{')?.strip_suffix('}')?;
        let (mut descr, mut fortran_order, mut shape) = (None, None, None);
        while !rest.is_empty() {
            let (key, tail) = rest.split_once(':')?;
            let length = if tail.starts_with('(') {
                tail.find(')')? + 1
            } else {
                tail.find(',').unwrap_or(tail.len())
            };
            let (value, tail) = tail.split_at(length);
            match (key, value) {
                ("'descr'", _) => descr = value.strip_prefix('\'')?.strip_suffix('\''),
                ("'fortran_order'", "True" | "False") => fortran_order = Some(value == "True"),
                ("'shape'", _) => shape = parse_tuple(value),
                _ => return None,
            }
            rest = tail.strip_prefix(',').unwrap_or(tail);
        }
        Some(Self { descr: descr?.into(), fortran_order: fortran_order?, shape: shape? })
    }
}

/// Writes the start of a file whose items follow in row-major order.
pub(in crate::io) fn write_dictionary(
    writer: &mut dyn Write,
    descr: &str,
    shape: &[usize],
) -> io::Result<()> {
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let text = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
    let text = format!("{text:width$}\n", width = length - 1);
    writer
        .write_all(&[MAGIC, &[1, 0][..], &(length as u16).to_le_bytes(), text.as_bytes()].concat())
}

fn parse_tuple(text: &str) -> Option<Vec<usize>> {
    let sizes = text.strip_prefix('(')?.strip_suffix(')')?.split_terminator(',');
    // Python 2 wrote `3L`.
    sizes.map(|size| size.strip_suffix('L').unwrap_or(size).parse().ok()).collect()
}

fn take(reader: &mut dyn Read, length: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    if reader.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(Problem::unexpected("a .npy header", "the end of the file"));
    }
    Ok(bytes)
}
