//! The entries of each of SciPy's formats. Every index is checked before it is used.

use std::io::{self, Read, Seek};

use super::archive::Reader;
use crate::HostSparse;
use crate::io::Value;
use crate::io::entries::{self, MAX_COUNT, MAX_RANK, check_count};
use crate::io::npy::Header;
use crate::io::problem::{Problem, excerpt};
use crate::io::tasks::{self, task};

type InMemory<'a> = Reader<io::Cursor<&'a [u8]>>;

pub(super) fn parse_header(reader: impl Read + Seek) -> Result<Header, Problem> {
    let mut archive = Reader::new(reader)?;
    let shape = read_shape(&mut archive)?;
    Ok(Header { shape, value_type: archive.dictionary("data")?.value_type()? })
}

pub(super) fn parse<T: Value>(bytes: &[u8]) -> Result<HostSparse<T>, Problem> {
    let archive = &mut Reader::new(io::Cursor::new(bytes))?;
    let (format, shape) = (archive.word("format")?, read_shape(archive)?);
    let tensor = match (&format[..], &shape[..]) {
        (b"coo", _) => read_coo(archive, shape)?,
        (b"csr", &[length]) => {
            let mut row = read_compressed(archive, 1, [1, length])?;
            row.shape.remove(0);
            row.coordinates.remove(0);
            row
        }
        (b"csr", &[rows, columns]) => read_compressed(archive, 1, [rows, columns])?,
        (b"csc", &[rows, columns]) => {
            let mut transpose = read_compressed(archive, 1, [columns, rows])?;
            transpose.shape.reverse();
            transpose.coordinates.reverse();
            transpose
        }
        (b"bsr", &[rows, columns]) => read_compressed(archive, 3, [rows, columns])?,
        (b"dia", &[rows, columns]) => read_diagonals(archive, [rows, columns])?,
        _ => {
            let found = format!("`{}` of rank {}", excerpt(&format), shape.len());
            return Err(Problem::unexpected(
                "`coo`, or a `csr`, `csc`, `bsr` or `dia` matrix",
                found,
            ));
        }
    };
    entries::check(&tensor)?;
    Ok(tensor)
}

fn read_shape(archive: &mut Reader<impl Read + Seek>) -> Result<Vec<usize>, Problem> {
    let sizes = archive.list::<u64>("shape")?;
    check_count("rank", sizes.len() as u64, MAX_RANK)?;
    let check = |size| Ok(check_count("size of a dimension", size, MAX_COUNT)? as usize);
    sizes.into_iter().map(check).collect()
}

/// The array `data`, in row-major order.
struct Data<T> {
    shape: Vec<usize>,
    values: Vec<T>,
}

/// Reads the data, of this `rank`, on one thread, and has `read_indices` run on another.
fn with_data<T: Value, I>(
    archive: &mut InMemory,
    rank: usize,
    read_indices: impl Fn(&mut InMemory) -> Result<I, Problem>,
) -> Result<(Data<T>, I), Problem> {
    let mut twin = archive.clone();
    let (mut data, mut indices) = (Err(Problem::Empty), Err(Problem::Empty));
    let read_data = task(|| data = twin.array("data", rank));
    tasks::run_beside(vec![read_data], &mut || indices = read_indices(archive));
    let (shape, values) = data?;
    Ok((Data { shape, values }, indices?))
}

fn read_coo<T: Value>(archive: &mut InMemory, shape: Vec<usize>) -> Result<HostSparse<T>, Problem> {
    let (data, coordinates) = with_data(archive, 1, |archive| read_coords(archive, shape.len()))?;
    Ok(HostSparse { shape, coordinates, values: data.values })
}

fn read_coords(archive: &mut InMemory, rank: usize) -> Result<Vec<Vec<u32>>, Problem> {
    if !archive.has("coords") {
        return Ok(vec![archive.list("row")?, archive.list("col")?]);
    }
    let (shape, all) = archive.array("coords", 2)?;
    Problem::check_length("lists in `coords`", rank, shape[0])?;
    Ok((0..rank).map(|dimension| all[dimension * shape[1]..][..shape[1]].to_vec()).collect())
}

/// Reads compressed rows of blocks. With data of rank 1, each block is a single value.
fn read_compressed<T: Value>(
    archive: &mut InMemory,
    data_rank: usize,
    shape: [usize; 2],
) -> Result<HostSparse<T>, Problem> {
    let (data, (positions, columns)) = with_data(archive, data_rank, |archive| {
        Ok((archive.list::<u32>("indptr")?, archive.list::<u32>("indices")?))
    })?;
    let block = [1, 2].map(|axis| data.shape.get(axis).copied().unwrap_or(1));
    if (0..2).any(|axis| shape[axis].checked_rem(block[axis]) != Some(0)) {
        let expected = format!("blocks that divide the shape {shape:?}");
        return Err(Problem::unexpected(expected, format!("{block:?}")));
    }
    Problem::check_length("items in `indptr`", shape[0] / block[0] + 1, positions.len())?;
    Problem::check_length("items in `indices`", data.shape[0], columns.len())?;
    check_positions(&positions, columns.len())?;

    let mut matrix = entries::with_capacity(&shape, data.values.len())?;
    let mut values = data.values.into_iter();
    let [height, width] = block.map(|size| size as u32);
    for (block_row, span) in (0u32..).zip(positions.windows(2)) {
        for &block_column in &columns[span[0] as usize..span[1] as usize] {
            // A column that saturates is outside every shape, so the caller refuses it.
            let left = block_column.saturating_mul(width);
            for row in (block_row * height..).take(height as usize) {
                for (offset, value) in (0..width).zip(&mut values) {
                    entries::push(&mut matrix, [row, left.saturating_add(offset)], value);
                }
            }
        }
    }
    Ok(matrix)
}

/// As in SciPy, the positions may stop short of the `stored` entries, and the rest are unused.
fn check_positions(positions: &[u32], stored: usize) -> Result<(), Problem> {
    let is_wrong = |&index: &usize| match index {
        0 => positions[0] != 0,
        _ => positions[index] < positions[index - 1] || positions[index] as usize > stored,
    };
    (0..positions.len()).find(is_wrong).map_or(Ok(()), |index| {
        let expected = format!("`indptr` to rise from 0 to at most {stored}");
        Err(Problem::unexpected(expected, format!("{} at item {index}", positions[index])))
    })
}

/// Zeros are left out, as in SciPy, since a diagonal has no other way to skip a position.
fn read_diagonals<T: Value>(
    archive: &mut InMemory,
    shape: [usize; 2],
) -> Result<HostSparse<T>, Problem> {
    let (data, offsets) = with_data::<T, _>(archive, 2, |archive| archive.list::<i64>("offsets"))?;
    Problem::check_length("items in `offsets`", data.shape[0], offsets.len())?;
    let mut matrix = entries::with_capacity(&shape, data.values.len())?;
    for (diagonal, offset) in data.values.chunks(data.shape[1].max(1)).zip(offsets) {
        for (column, &value) in (0..shape[1] as u32).zip(diagonal) {
            let row = i64::from(column).saturating_sub(offset);
            if (0..shape[0] as i64).contains(&row) && value != T::default() {
                entries::push(&mut matrix, [row as u32, column], value);
            }
        }
    }
    Ok(matrix)
}
