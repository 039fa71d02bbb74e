"""The Python peers. The one argument names the package, and `worker.rs` describes the requests.

A peer is a class with a method per operation, which takes the input files and returns the call to time.
"""

import sys
import time
from pathlib import Path

import numpy as np


def floats(path):
    return np.fromfile(path, np.float32)


def indices(path):
    return np.fromfile(path, np.int32)


class Peer:
    def wait(self):
        """Returns when the calls so far are done."""

    def read(self, output):
        """The output as a list of NumPy arrays of 32-bit items."""
        return [np.asarray(output, np.float32)]


class Scipy(Peer):
    def __init__(self):
        import scipy.io
        import scipy.sparse.linalg

        self.io, self.sparse = scipy.io, scipy.sparse

    def matrix(self, values, columns, positions):
        positions = indices(positions)
        side = len(positions) - 1
        return self.sparse.csr_array((floats(values), indices(columns), positions), (side, side))

    def assemble(self, values, rows, columns, shape):
        shape = tuple(np.fromfile(shape, np.uintp).tolist())
        return self.sparse.coo_array((floats(values), (indices(rows), indices(columns))), shape).tocsr

    def matvec(self, values, columns, positions, x):
        matrix, x = self.matrix(values, columns, positions), floats(x)
        return lambda: matrix @ x

    def spmm(self, values, columns, positions, x):
        matrix = self.matrix(values, columns, positions)
        x = floats(x).reshape(matrix.shape[1], -1)
        return lambda: matrix @ x

    def transpose(self, *arrays):
        matrix = self.matrix(*arrays)
        return lambda: matrix.T.tocsr()

    def add(self, *arrays):
        first, second = self.matrix(*arrays[:3]), self.matrix(*arrays[3:])
        return lambda: first + second

    def square(self, *arrays):
        matrix = self.matrix(*arrays)
        return lambda: matrix @ matrix

    def cg(self, values, columns, positions, b, turns):
        matrix, b, turns = self.matrix(values, columns, positions), floats(b), indices(turns).item()
        linalg, inverse = self.sparse.linalg, 1 / matrix.diagonal()
        jacobi = linalg.LinearOperator(matrix.shape, lambda r: inverse * r, dtype=np.float32)
        return lambda: linalg.cg(matrix, b, rtol=0, maxiter=turns, M=jacobi)[0]

    def read_mtx(self, path):
        return lambda: self.io.mmread(path)

    def read(self, output):
        if not self.sparse.issparse(output):
            return super().read(output)
        if output.format == "coo":
            return [output.row.astype(np.int32), output.col.astype(np.int32), output.data.view(np.int32)]
        # A product's columns are in no order. They are sorted here, outside its time.
        output = output.sorted_indices()
        return [output.indptr.astype(np.int32), output.indices.astype(np.int32), output.data]


class Awkward(Peer):
    def __init__(self):
        import awkward

        self.ak = awkward

    def rows(self, values, offsets):
        ak = self.ak
        # Its kernels take 64-bit offsets, and would convert narrower ones on every call.
        offsets = ak.index.Index64(indices(offsets).astype(np.int64))
        return ak.Array(ak.contents.ListOffsetArray(offsets, ak.contents.NumpyArray(floats(values))))

    def sum_rows(self, values, offsets):
        rows = self.rows(values, offsets)
        return lambda: self.ak.sum(rows, axis=1)

    def softmax(self, values, offsets, _):
        rows = self.rows(values, offsets)
        return lambda: self.ak.softmax(rows, axis=-1)

    def sort_rows(self, values, offsets, _):
        rows = self.rows(values, offsets)
        return lambda: self.ak.sort(rows, axis=1)

    def pairs(self, values, offsets, _):
        rows = self.rows(values, offsets)
        return lambda: self.ak.combinations(rows, 2)

    def adl(self, met_pt, met_phi, *paths):
        ak = self.ak

        def objects(offsets, *columns, last):
            names = ["pt", "eta", "phi", "mass", last]
            return ak.zip({name: self.rows(column, offsets) for name, column in zip(names, columns)})

        met = ak.zip({"pt": floats(met_pt), "phi": floats(met_phi)})
        lasts = ["btag", "charge", "charge"]
        lists = [objects(*paths[6 * k : 6 * k + 6], last=last) for k, last in enumerate(lasts)]
        return lambda: adl(ak, met, *lists)

    def read(self, output):
        if isinstance(output, list):
            return [np.asarray(part, np.float32) for part in output]
        return [np.asarray(self.ak.ravel(part), np.float32) for part in self.ak.unzip(output)]


def adl(ak, met, jets, muons, electrons):
    """The histograms of the eight queries. Four-vectors are worked out before objects are combined."""

    def vectors(own, **rest):
        z = own.pt * np.sinh(own.eta)
        energy = np.sqrt(own.pt**2 + z**2 + own.mass**2)
        return ak.zip({"x": own.pt * np.cos(own.phi), "y": own.pt * np.sin(own.phi), "z": z, "e": energy, **rest})

    def combined(*parts):
        x, y, z, energy = (sum((part[axis] for part in parts[1:]), parts[0][axis]) for axis in "xyze")
        return x, y, np.sqrt(np.maximum(energy**2 - x**2 - y**2 - z**2, 0))

    a, b = ak.unzip(ak.combinations(vectors(muons, charge=muons.charge), 2))
    mass = combined(a, b)[2]
    q5 = met.pt[ak.any((a.charge != b.charge) & (mass > 60) & (mass < 120), axis=1)]

    many = jets[ak.num(jets) >= 3]
    a, b, c = ak.unzip(ak.combinations(vectors(many, btag=many.btag), 3))
    x, y, mass = combined(a, b, c)
    top = ak.argmin(abs(mass - 172.5), axis=1, keepdims=True)
    q6_pt, q6_btag = np.hypot(x[top], y[top]), np.maximum(np.maximum(a.btag[top], b.btag[top]), c.btag[top])

    leptons = ak.concatenate([ak.with_field(muons, 0, "flavour"), ak.with_field(electrons, 1, "flavour")], axis=1)
    hard = jets[jets.pt > 30]
    jet, lepton = ak.unzip(ak.cartesian([hard, leptons[leptons.pt > 10]], nested=True))
    phi = (jet.phi - lepton.phi + np.pi) % (2 * np.pi) - np.pi
    q7 = ak.sum(hard.pt[~ak.any((jet.eta - lepton.eta) ** 2 + phi**2 < 0.16, axis=2)], axis=1)

    three = ak.num(leptons) >= 3
    leptons, missing = leptons[three], met[three]
    place = ak.local_index(leptons)
    a, b = ak.unzip(ak.combinations(vectors(leptons, charge=leptons.charge, flavour=leptons.flavour, place=place), 2))
    fits = (a.charge != b.charge) & (a.flavour == b.flavour)
    has_z = ak.any(fits, axis=1)
    a, b, leptons, place, missing = a[fits][has_z], b[fits][has_z], leptons[has_z], place[has_z], missing[has_z]
    z = ak.argmin(abs(combined(a, b)[2] - 91.2), axis=1, keepdims=True)
    others = leptons[(place != ak.ravel(a.place[z])) & (place != ak.ravel(b.place[z]))]
    hardest = ak.firsts(others[ak.argmax(others.pt, axis=1, keepdims=True)])
    q8 = np.sqrt(2 * hardest.pt * missing.pt * (1 - np.cos(hardest.phi - missing.phi)))

    q3, q4 = jets.pt[abs(jets.eta) < 1], met.pt[ak.sum(jets.pt > 40, axis=1) >= 2]
    queries = [met.pt, jets.pt, q3, q4, q5, q6_pt, q6_btag, q7, q8]
    return [np.histogram(np.asarray(ak.ravel(own)), 100, (0, 1 if own is q6_btag else 200))[0] for own in queries]


class Torch(Peer):
    def __init__(self):
        import torch

        self.torch = torch

    def upload(self, *paths):
        return [self.torch.from_numpy(floats(path)).cuda() for path in paths]

    def axpy(self, x, y):
        x, y = self.upload(x, y)
        return lambda: y.add(x, alpha=2.5)

    def fused(self, x, y):
        x, y = self.upload(x, y)
        return lambda: y.addcmul(x, x).sqrt() * y.exp()

    def wait(self):
        self.torch.cuda.synchronize()

    def read(self, output):
        return [output.cpu().numpy()]


def serve(peer):
    for line in sys.stdin:
        request, *arguments = line.rstrip("\n").split(" ", 2)
        if request == "load":
            folder = Path(arguments[1])
            inputs = sorted(folder.glob("in*"), key=lambda path: int(path.name[2:]))
            call = getattr(peer, arguments[0])(*inputs)
            reply = 0
        elif request == "time":
            calls, read_back = map(int, arguments)
            start = time.perf_counter()
            for _ in range(calls):
                output = None  # Frees its memory for the call to use again.
                output = call()
                if read_back:
                    peer.read(output)
            peer.wait()
            reply = time.perf_counter() - start
        else:
            arrays = peer.read(output)
            for index, array in enumerate(arrays):
                array.tofile(folder / f"out{index}")
            reply = len(arrays)
        print(reply, flush=True)


serve({"scipy": Scipy, "awkward": Awkward, "torch": Torch}[sys.argv[1]]())
