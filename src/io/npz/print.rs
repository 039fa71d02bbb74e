//! The arrays that `scipy.sparse.load_npz` looks for.

use std::io;
use std::path::Path;

use super::archive::Writer;
use crate::io::part::Part;
use crate::io::{Problem, Value, ValueType, entries, file};
use crate::{HostCsr, HostSparse, Result, Type};

pub(super) fn print_coo<T: Value>(path: &Path, tensor: &HostSparse<T>) -> Result<()> {
    entries::check(tensor).map_err(|problem| problem.writing(path))?;
    let HostSparse { shape, coordinates, values } = tensor;
    if shape.is_empty() {
        return Err(Problem::unexpected("a rank of 1 or more for SciPy", 0).writing(path));
    }
    print(path, "coo", shape, values, &|archive| match &coordinates[..] {
        // Versions of SciPy that have only matrices know only these names.
        [rows, columns] => {
            print_indices(archive, "row", &[rows.len()], rows)?;
            print_indices(archive, "col", &[columns.len()], columns)
        }
        lists => print_indices(archive, "coords", &[lists.len(), values.len()], &lists.concat()),
    })
}

/// Writes `csr` as it is, or `csc` from the rows of the transpose.
pub(super) fn print_compressed<T: Value>(
    path: &Path,
    format: &str,
    shape: &[usize],
    HostCsr { positions, columns, values, .. }: &HostCsr<T>,
) -> Result<()> {
    print(path, format, shape, values, &|archive| {
        print_indices(archive, "indptr", &[positions.len()], positions)?;
        print_indices(archive, "indices", &[columns.len()], columns)
    })
}

fn print<T: Value>(
    path: &Path,
    format: &str,
    shape: &[usize],
    values: &[T],
    print_structure: &dyn Fn(&mut Writer) -> io::Result<()>,
) -> Result<()> {
    file::write(path, &mut |file| {
        let mut archive = Writer::new(file);
        print_kind(&mut archive, format, shape)?;
        print_structure(&mut archive)?;
        if const { matches!(T::VALUE_TYPE, ValueType::Scalar(Type::F16)) } {
            let widen = |value: &T| f32::narrow(value.into_parts()[0].widen()).unwrap_or_default();
            archive.array("data", &[values.len()], &Vec::from_iter(values.iter().map(widen)))?;
        } else {
            archive.array("data", &[values.len()], values)?;
        }
        archive.finish()
    })
}

fn print_kind(archive: &mut Writer, format: &str, shape: &[usize]) -> io::Result<()> {
    let sizes: Vec<_> = shape.iter().map(|&size| size as i64).collect();
    archive.word("format", format)?;
    archive.array("shape", &[sizes.len()], &sizes)?;
    archive.array("_is_array", &[], &[true])
}

/// SciPy's indices are signed, and take 64 bits only if they must.
fn print_indices(
    archive: &mut Writer,
    name: &str,
    shape: &[usize],
    indices: &[u32],
) -> io::Result<()> {
    if indices.iter().all(|&index| i32::try_from(index).is_ok()) {
        archive.array::<i32>(name, shape, bytemuck::cast_slice(indices))
    } else {
        archive.array(name, shape, &Vec::from_iter(indices.iter().map(|&index| i64::from(index))))
    }
}
