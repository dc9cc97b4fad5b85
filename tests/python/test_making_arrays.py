"""Arrays from shapes, formulas, grids and host data, and questions about dtypes."""

import io

import numpy as np
import outsize as oz
import pytest
from expressions import assert_agrees, assert_refused_alike, assert_same, table


@table("""
    zeros(3) | zeros((2, 3), int) | ones([2, 1], dtype='f4') | zeros(()) | empty((2, 0), bool)
    full((2, 3), 7) | full(3, 1.5, float32) | full((2, 7), v) | full((), True) | zeros(k[:3] + 1)
    x = zeros((2, 3), order='F'); x.T.reshape(-1)[1] = 5; x | x = full(3, v[0]); x[0] = 1; x
    zeros_like(n) | ones_like(f, int) | full_like(n, 2.7) | zeros_like([1.5]) | ones_like(b)
    zeros_like(m, shape=(2,)) | empty_like(u).dtype | zeros_like(m.sum()) | full_like(m, nan)
    eye(3) | eye(2, 4, 1, int) | eye(N=3, k=-1) | identity(2, bool) | tri(3) | tri(2, 4, 1, int)
    arange(5) | arange(2, 9, 3) | arange(0, 1, 0.25) | arange(stop=3) | arange(5, 0, -1, float32)
    eye(2, k=2**63) | eye(3, 2, -(2**70)) | eye(0, k=2**64)
    arange(k.max()) | arange(start=1, stop=3, step=None) | arange(v.min(), v.max(), 0.5)
    linspace(0, 1) | linspace(0, 1, 4, endpoint=False) | linspace(0, 10, 4, dtype=int)
    linspace(0, 1, 5, retstep=True) | linspace(0, 1j, 3) | linspace(f.min(), f.max(), 5)
    linspace(v, w, 3) | linspace(0, [1, 2], 4, axis=1) | linspace(v[0], 2, 1) | linspace(v, 1, 0)
    linspace(-n[0], 9, 4, dtype=int) | linspace(v, w, 4, False, True) | linspace(k[0], k[1], 3)
    copy(m)[0] = 1; m | asanyarray(m) is m | ascontiguousarray(m) is m | ascontiguousarray(3)
    ascontiguousarray(m.T)[0] = 1; m | asfortranarray(m, float32) | astype(m, int)
    asfortranarray(m).strides | asfortranarray(3) | copy(m, 'F').strides | m.copy('F').strides
    ones((2, 3), order='F').strides | eye(2, 3, order='F').strides | m.astype('f4', 'F').strides
    asfortranarray(m.T)[0] = 1; m | ascontiguousarray(m.T).strides | m.T.copy().strides
    astype(m, float, copy=False) is m | astype(m, float) is m | astype(zeros(()), int)
""")
def test_creation(program):
    assert_agrees(program)


@table("""
    meshgrid(v, k) | meshgrid(v, k, w, indexing='ij') | meshgrid([1, 2], k, sparse=True)
    meshgrid([1, 2]) | meshgrid() | x, y = meshgrid(v, w); x[0] = 1; x
    indices((2, 3)) | indices((2, 3), float32, sparse=True) | indices(())
    m[ix_([0, 2], k)] | ix_(b[0], [1]) | ix_([], k)
    fromfunction(lambda i, j, c: c * i + j, (2, 3), c=10) | fromfunction(lambda i, j: i, (2, 3))
    mgrid[0:3, 1:5:2] | mgrid[-1:1:5j] | mgrid[:4] | mgrid[0:1:0.3, 0:2] | ogrid[0:3, 0:1:3j]
    mgrid[v.min():v.max():4j, :2] | ogrid[2:5] | x, y = mgrid[:2, :3]; x[0] = 7; x
    r_[v, 0, w] | r_[1:4, 9] | r_[0:1:3j] | r_[f[0], 0.5] | r_[m, m] | r_[True, b[0]] | r_[[1, 2]]
    r_[v[0], k] | c_[v, w] | c_[m, ones(4)] | c_[1:3, [5, 6]] | c_[v] | m[s_[1:, ::2]]
""")
def test_grids(program):
    assert_agrees(program)


@table("""
    fromiter((x * x for x in range(4)), float) | fromiter(v, float32, 3)
    frombuffer(bytes(range(8)), uint8, 3, 2) | frombuffer(bytes(range(9)), 'i4', offset=1)
    r = bytearray(4); frombuffer(r, uint8)[1] = 7; r | array2string(m, precision=2)
    [(i, float(x)) for i, x in ndenumerate(t)] | list(ndindex(2, 2))
    vectorize(lambda x, y: x if x > y else y)(m, 0.5) | vectorize(lambda x: (x, x > 0))(v)
    vectorize(otypes=[float32])(lambda x, y: x + y)(k, y=w) | vectorize(lambda x: exp(x))(v)
""")
def test_work_on_the_host(program):
    assert_agrees(program)


@table("""
    result_type(f, 1.5) | result_type(u, int8) | result_type(f, n.sum()) | can_cast(u, int16)
    can_cast(float, 'f4') | can_cast(m, float32, 'same_kind') | iinfo(uint8).max
    isscalar(m.sum()) | isscalar(m) | isscalar(zeros(())) | isscalar(1.5) | isscalar([1])
    iscomplexobj(z) | iscomplexobj([1j]) | isrealobj(m) | isrealobj(1j) | repr(finfo(float32))
    issubdtype(f.dtype, floating) | isinstance(m, ndarray) | iterable(m) | iterable(m.sum())
""")
def test_dtypes(program):
    assert_agrees(program)


@table("""
    zeros(-1) | zeros(2.5) | zeros(3, 4) | zeros(3, order='Z') | full(3, [1, 2]) | arange()
    linspace(0, 1, -1) | linspace(v, 1, -1) | linspace(0, 1, 2.5) | ix_(m) | finfo(int)
    meshgrid(v, indexing='yx') | iinfo(float)
""")
def test_refusals(program):
    assert_refused_alike(program)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_finfo_gives_numpys_limits_as_python_numbers(dtype):
    limits = vars(oz.finfo(oz.zeros(1, dtype)))
    assert limits == {name: getattr(np.finfo(dtype), name) for name in limits}
    assert type(limits["eps"]) is float


def test_text_and_raw_files_are_read_back(tmp_path):
    table, text = np.arange(6.0).reshape(2, 3), io.StringIO()
    oz.savetxt(text, oz.asarray(table), delimiter=",")
    for read in (oz.loadtxt, oz.genfromtxt):
        assert_same(read(io.StringIO(text.getvalue()), delimiter=","), table)
    table.tofile(tmp_path / "raw")
    assert_same(oz.fromfile(tmp_path / "raw", count=4), table.ravel()[:4])


@pytest.mark.parametrize("save", [oz.savez, oz.savez_compressed])
def test_archives_are_read_by_numpy(save, tmp_path):
    save(tmp_path / "both.npz", oz.arange(3), square=oz.eye(2))
    with np.load(tmp_path / "both.npz") as archive:
        saved = {name: x.tolist() for name, x in archive.items()}
    assert saved == {"arr_0": [0, 1, 2], "square": [[1, 0], [0, 1]]}


def test_like_keeps_the_device():
    assert oz.ones_like(oz.zeros(3, device="cpu")).device == "cpu"


def test_huge_arrays_are_described_without_being_computed():
    launches, huge = oz.stats()["launches"], oz.ones((2**20, 2**20), "float32") + 1
    assert oz.shape(oz.zeros_like(huge)) == (2**20, 2**20)
    assert (oz.size(huge), oz.result_type(huge, 1), oz.isrealobj(huge)) == (2**40, "float32", True)
    assert oz.may_share_memory(huge[1:], huge.T)
    assert oz.stats()["launches"] == launches
