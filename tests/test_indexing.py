"""Indexing by arrays and masks, to read and to assign, against NumPy."""

import numpy as np
import pytest
from compare import DTYPES, check, check_normwise, refusal, sample, split

pytestmark = pytest.mark.usefixtures("limits")

RNG = np.random.default_rng(5)
ARRAYS = {
    "x": sample((7, 30, 9, 6), "float32"),
    "v": sample(9000, "float64"),
    "i": RNG.integers(-7, 7, 11),
    "j": RNG.integers(-6, 6, (4, 1)).astype("int8"),
    "k": RNG.integers(0, 6, 11).astype("uint64"),
    "far": RNG.integers(-9000, 9000, (50, 60)).astype("int32"),
    "m": sample((30, 9), "bool"),
}
INDICES = """i | j | k | [1, 1, 0] | [] | [[0], [1]] | :, i | ..., j | i, k | j, i | i, :, k
    :, j, k | :, j, :, k | 2, :, k | :, 2, k | :, k, 2 | 2, i, ::-2 | i, None, k | :, i, ..., k
    None, i, 1:, None | j, j, k, k | ::-1, 3:20:4, i | :, i, ..., k, k | 1:1, i | :, m | 3, m
    :, m, 2 | :, m, ::2 | :, m[:, 0] | 2, :, m[0] | j, m[:, 0], :, 0 | x > 1 | x > 9 | x[..., 0] > 1
    x[:, 0, 0, 0] > 1, ..., 1 | True | False | :, True, 1 | i, True | array(3), i"""


def test_reading():
    check([f"x[{index}]" for index in split(INDICES)], **ARRAYS)


def test_assigning():
    programs = []
    for index in split(INDICES):
        counting = f"arange(x[{index}].size).reshape(x[{index}].shape)"
        programs += [f"y = x + 0; y[{index}] = {value}; y" for value in (7, counting)]
    check(programs, **ARRAYS)


def test_long_tables_and_assignments_that_read_their_target():
    programs = """v[far] | v[::-3][far // 3] | (v + 1)[far].sum(axis=0) > 0 | v[far][far > 0]
        v.reshape(90, 100)[far % 90, far % 100] | v.reshape(3000, 3)[far % 3000]
        v.reshape(3, 3000)[:, far % 3000] | v.reshape(9, 1000)[i] | arange(10**7)[far]
        take_along_axis(v[None], far, 1) | x.T[::-1][j, i, 2] | broadcast_to(v, (7, 9000))[i, k]
        tile(i, 2**50)[-15:] => tile(i, 2)[-15:] | repeat(m, 2**40, 1)[:, :: 2**39] => repeat(m, 2, 1)
        arange(2**44).reshape(2**20, -1)[:, [1, -1]][-1] => array([2**44 - 2**24 + 1, 2**44 - 1])
        v[broadcast_to(3, (2**50,))][:2] => v[[3, 3]]
        arange(10**12).reshape(-1, 10**6).T[[1, 2], [0, 1]] => array([1, 10**6 + 2])
        y = v + 0; y[far] = y[far.T].T; y | y = v + 0; y[far] += 1; y | y = v + 0; y[y > 1] *= 2; y
        y = v + 0; y[argsort(y)] = y + 0; y | y = v + 0; y[far] = far[0]; y
        y = x + 0; y[0][m] = 3; y | y = x + 0; y[:, m] = x[0, 0, 0]; y"""
    check(split(programs), **ARRAYS)


def test_every_dtype():
    arrays = {f"a_{dtype}": sample(700, dtype) for dtype in DTYPES}
    programs = "A[at] | A[at_mask] | y = A.copy(); y[at] = A[:300]; y | nonzero(A[:50])"
    exact = [program.replace("A", name) for name in arrays for program in split(programs)]
    added = "add_at(A, at, A[:300]) => y = A.copy(); np.add.at(y, at, A[:300]); y"
    added = [added.replace("A", name) for name in arrays]
    check(exact, added, at=sample(300, "uint16") % 100, at_mask=sample(700, "bool"), **arrays)


def test_adding_at_positions():
    programs = [
        f"add_at(x, {index}, 2) => np.add.at(x, {index}, 2); x"
        for index in ("i", "(j, i)", "x > 1", "3", "(1, m)")
    ]
    programs.append("add_at(v, far % 50, far) => np.add.at(v, far % 50, far); v")
    check_normwise(programs, 16, **ARRAYS)


def test_functions():
    programs = """take(x, i) | take(x, j, axis=-1) | take(x.T, i, 2) | x.take(3, axis=1) | take(v, [])
        take_along_axis(x, argsort(x, axis=1), axis=1) | take_along_axis(x, argsort(x)[:1, :, :1], -1)
        take_along_axis(x[:1], argsort(x, axis=2)[:, :, :2], 2) | take_along_axis(x, i, None)
        take_along_axis(v.reshape(3000, 3), far.reshape(1000, 3) % 3000, 0)
        nonzero(x > 1) | nonzero(m.T) | nonzero(v * nan) | nonzero(x[:0]) | where(m) | flatnonzero(m)
        argwhere(m) | compress(m[:, 0], x, axis=1) | compress([0, 1, 1], x) | compress(v > 1, v)
        repeat(m, 3) | repeat(x, 2, axis=1) | repeat(x, 0, axis=0) | repeat(i, k.astype(int))
        repeat(x, abs(i[:7]), 0) | repeat(v, (v * 3).astype(int)) | repeat(3, 2) | repeat(m, [2], 1)
        tile(m, 2) | tile(i, (2, 1, 3)) | tile(x, (2, 0)) | tile(4, 3) | tile(m.T, ())"""
    check(split(programs), **ARRAYS)


@pytest.mark.parametrize("limits", ["whole"], indirect=True)
@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("x[:, [0, 1, 30]]", "index 30 is out of bounds for axis 1 with size 30"),
        ("x[2, i, [-10]] = 1", "index -10 is out of bounds for axis 2 with size 9"),
        ("v[k - 1]", "index 18446744073709551615 is out of bounds"),
        ("v[:0][i]", "out of bounds for axis 0 with size 0"),
        ("v[v]", "indices must be integers, not float64"),
        ("x[m]", "a mask of shape (30, 9) does not match (7, 30)"),
        ("x[i, [0, 1]]", "indices of shapes (11,) and (2,) do not broadcast"),
        ("v[m]", "too many indices"),
        ("v[i] = k[:3]", "a value of shape (3,) cannot be assigned"),
        ("repeat(i, i)", "nothing can be repeated -"),
    ],
)
def test_mistakes(program, message):
    assert message in refusal(program, **ARRAYS)
