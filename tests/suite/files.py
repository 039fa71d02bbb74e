"""SciPy's side of `files::scipy`. Usage: files.py CONVERT FOLDER

`convert` reads what SciPy and NumPy write, and they read what it writes. FOLDER starts with a
subfolder for each of some matrices, in which sprag has written that matrix in several ways.
"""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

program, folder = sys.argv[1], Path(sys.argv[2])
rng = np.random.default_rng(1)
DTYPES = [np.dtype(code) for code in "? u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 c8 c16".split()]


def load(path):
    if path.suffix == ".npy":
        return np.load(path)
    read = sp.load_npz(path) if path.suffix == ".npz" else scipy.io.mmread(path)
    return read.toarray() if sp.issparse(read) else read


def convert(source, extension):
    target = folder / f"out.{extension}"
    subprocess.run([program, source, target], check=True, stdout=subprocess.DEVNULL)
    return target


def check(source, extension, expected):
    found = load(convert(source, extension))
    if extension.startswith("mtx"):
        # Text has no widths, but it tells integers, reals and complex numbers apart.
        assert found.dtype.kind in {"f": "f", "c": "c"}.get(expected.dtype.kind, "iu"), found.dtype
        found = found.astype(expected.dtype)
    elif extension == "npz" and expected.dtype == "f2":
        expected = expected.astype("f4")
    np.testing.assert_array_equal(found, expected, f"{source} to {extension}", strict=True)


def sample(shape, dtype):
    """Half zeros, with the ends of an integer type's range."""
    values = rng.normal(size=shape) + 1j * rng.normal(size=shape)
    if dtype.kind in "iu":
        values = rng.choice(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 3], dtype), shape)
    values = np.asarray(values if dtype.kind == "c" else values.real).astype(dtype)
    return np.where(rng.random(shape) < 0.5, values, dtype.type(0))


for ways in list(folder.iterdir()):
    first, *others = (load(path) for path in ways.iterdir())
    assert others and first.any()
    for other in others:
        np.testing.assert_array_equal(other, first, ways.name)

npy, npz, mtx = (folder / f"in.{extension}" for extension in ["npy", "npz", "mtx"])
for dtype in DTYPES:
    a = sample((4, 6), dtype)
    np.save(npy, np.asfortranarray(a.astype(dtype.newbyteorder())))
    for extension in ["npy", "npz", "mtx", "mtx.gz"]:
        check(npy, extension, a)
    if dtype != "f2":
        sp.save_npz(npz, sp.csr_array(a))
        check(npz, "npy", a)

a = sample((4, 6), np.dtype("f8"))
formats = [sp.csr_matrix(a), sp.csc_array(a), sp.coo_array(a), sp.dia_array(a)]
formats.append(sp.bsr_array(a, blocksize=(2, 3)))
for matrix, index_type, compressed in itertools.product(formats, ["i4", "i8"], [False, True]):
    sp.save_npz(npz, matrix, compressed=compressed)
    arrays = dict(np.load(npz))
    for name in arrays.keys() & {"indptr", "indices", "row", "col", "offsets"}:
        arrays[name] = arrays[name].astype(index_type)
    (np.savez_compressed if compressed else np.savez)(npz, **arrays)
    check(npz, "npz", a)

for shape in [(), (5,), (0, 3), (2, 3, 4), (2, 1, 3, 2)]:
    a = sample(shape, np.dtype("f4"))
    np.save(npy, a.copy(order="F"))
    check(npy, "npy", a)
    if shape:
        sp.save_npz(npz, sp.coo_array(a))
        check(npz, "npz", a)

a = np.triu(sample((5, 5), np.dtype("c16")), 1)
matrices = {"general": a.real, "symmetric": a + a.T, "skew-symmetric": a - a.T}
matrices["hermitian"] = a + a.conj().T + np.eye(5)
for (symmetry, a), layout in itertools.product(matrices.items(), [np.array, sp.coo_array]):
    scipy.io.mmwrite(mtx, layout(a), symmetry=symmetry)
    check(mtx, "npy", a)

# Enough lines that the gzip file has several members.
a = sample((300, 300), np.dtype("i8"))
np.save(npy, a)
check(npy, "mtx.gz", a)
lines = np.loadtxt(convert(npy, "tns.gz"), dtype="i8")
np.testing.assert_array_equal(lines, np.column_stack([np.argwhere(a) + 1, a[a != 0]]))
