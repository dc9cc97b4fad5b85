"""The values of work that the engine does in another way than it was written, or only when large."""

import itertools

import numpy as np
import outsize as oz
import pytest
from backends import assert_same

FLOATS = ["float32", "float64"]


def integers(*shape, dtype="float32"):
    """Small enough that their sums are exact in any order."""
    return np.random.default_rng(9).integers(-4, 5, shape).astype(dtype)


def assert_agrees(program, *inputs):
    assert_same(program(oz, *map(oz.array, inputs)), program(np, *map(np.array, inputs)))


def ulps(got, exact):
    return np.abs(np.array(got) - exact) / np.spacing(np.abs(exact).astype(got.dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("exponent", "most_ulps"),
    [(3, 1), (7, 1), (63, 1), (-2, 1), (-33, 1), (-0.5, 2), (1.5, 2), (-1.5, 4)],
)
def test_a_power_by_a_number_is_accurate(backend, dtype, exponent, most_ulps):
    x = np.random.default_rng(1).uniform(0.4, 2.5, 20_000).astype(dtype)
    assert ulps(oz.array(x) ** exponent, x.astype(np.longdouble) ** exponent).max() <= most_ulps


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("exponent", [1, 3, 4, 63, -2, -3, -63, -0.5, 1.5, -1.5])
def test_a_power_by_a_number_has_the_special_values_of_pow(backend, dtype, exponent):
    limits = np.finfo(dtype)
    sizes = [0, 1, 4, np.inf, np.nan, 4 * limits.tiny, 1 / (4 * limits.tiny)]
    x = np.resize(np.array([*sizes, *np.negative(sizes)], dtype), 7000)
    with np.errstate(all="ignore"):
        want = (x.astype(np.longdouble) ** np.full(1, exponent)).astype(dtype)
    got = np.array(oz.array(x) ** exponent)
    assert_same(got, want)
    assert_same(np.signbit(got[~np.isnan(got)]), np.signbit(want[~np.isnan(want)]))


@pytest.mark.parametrize("dtype", FLOATS)
def test_hypot_neither_overflows_nor_underflows(backend, dtype):
    limits, rng = np.finfo(dtype), np.random.default_rng(2)
    scale = np.exp2(rng.integers(limits.minexp + 1, limits.maxexp - 2, 20_000))
    a, b = (scale * rng.uniform(0.5, 1, (2, scale.size))).astype(dtype)
    assert ulps(oz.hypot(a, b), np.hypot(a.astype(np.longdouble), b)).max() <= 3


@pytest.mark.parametrize("fold", ["sum", "prod", "min", "max", "any", "all", "mean"])
@pytest.mark.parametrize("dtype", ["float32", "int8", "complex64"])
def test_a_fold_of_a_short_axis(backend, fold, dtype):
    x = integers(4, 1100, 2, dtype=dtype)
    for axis in (0, 2):
        assert_agrees(lambda xp, x, axis=axis: getattr(xp, fold)(x + 1, axis=axis), x)


def test_a_fold_of_a_short_axis_keeps_nans_and_no_negative_zero(backend):
    x = np.full((2100, 3), -0.0)
    x[[5, 6, 7], [0, 1, 2]] = np.nan
    for fold in ("min", "max", "sum"):
        assert_agrees(lambda xp, x, fold=fold: getattr(xp, fold)(x, axis=1), x)
    assert not np.signbit(np.array(oz.array(x).sum(axis=1))[8:]).any()


@pytest.mark.parametrize("features", [2, 3, 16, 64, 65])
def test_folds_of_a_table_of_pairs(whole_backend, features):
    def program(xp, a, b):
        offset = a[:, None, :] - b[None, :, :]
        distance2 = (offset**2).sum(axis=2)
        pull = (distance2[:, :, None] * offset).sum(axis=1)
        return pull + distance2.argmin(axis=1)[:, None]

    points = integers(800, features, dtype="float64")
    assert_agrees(program, points[:350], points[350:])


@pytest.mark.parametrize(
    "box",
    [np.s_[1:-1, 1:-1, 1:-1], np.s_[2:, :, :-3], np.s_[:, :-1], np.s_[:], np.s_[::-1, 1:]],
    ids=str,
)
def test_a_slice_update_that_reads_its_own_array(backend, box):
    def program(xp, u):
        row, alias, pending = u[3], u[:, 2], u * 2
        for _ in range(3):
            u[box] += xp.flip(u[box], axis=1) - 1
        return xp.concatenate([part.ravel() for part in (u, row, alias, pending)])

    assert_agrees(program, integers(21, 23, 47))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
@pytest.mark.parametrize("columns", [95, 96, 257, 4099])
def test_rolls_in_every_direction(whole_backend, dtype, columns):
    def program(xp, x):
        moves = itertools.product((-1, 0, 3), (-2, 0, 1))
        return sum(xp.roll(x, move, axis=(0, 1)) * (1 + n) for n, move in enumerate(moves))

    assert_agrees(program, integers(53, columns).astype("int8").astype(dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_product_with_its_own_transpose(whole_backend, dtype):
    a = integers(1101, 1030, dtype=dtype) * (1 + 1j if dtype == "complex64" else 1)
    assert_agrees(lambda xp, a: a @ a.T, a)
    assert_agrees(lambda xp, a: a.T @ a, a)
    assert_agrees(lambda xp, a: a[1:] @ a[:-1].T, a)


@pytest.mark.parametrize("dtype", ["int8", "float32", "float64", "complex64"])
def test_a_long_running_total(whole_backend, dtype):
    assert_agrees(lambda xp, x: xp.cumsum(x[1:] * 2), integers(5_000_003, dtype=dtype))


def test_a_long_running_total_has_the_same_bits_every_time(whole_backend):
    x = oz.array(np.random.default_rng(3).random(1 << 23, dtype=np.float32))
    first = np.array(x.cumsum())
    np.testing.assert_allclose(first, np.array(x).cumsum(dtype=np.float64), rtol=1e-6)
    for _ in range(3):
        assert_same(x.cumsum(), first)


def test_a_matrix_that_changes_between_its_products_with_vectors(whole_backend):
    def program(xp, a, x):
        results = []
        for step in range(4):
            results.append(a @ (x + step) + x @ a)
            a[step] += 1
        return xp.stack(results)

    assert_agrees(program, integers(2100, 2100, dtype="float64"), integers(2100, dtype="float64"))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("columns", [15, 16, 17, 47, 100, 1031, 5000])
def test_products_with_a_vector_on_either_side(whole_backend, dtype, columns):
    def program(xp, a):
        row, column = a[3] + 0, a[:, 3] + 0
        sums = a @ row, row @ a.T, column @ a, a[:, 1:] @ row[1:], (a * a).sum(axis=1)
        return xp.concatenate([*sums, a.real.max(axis=1)])

    assert_agrees(program, integers(1003, columns, dtype=dtype))


def test_a_sum_of_up_to_four_terms_has_numpys_bits(whole_backend):
    x = np.random.default_rng(4).standard_normal((3000, 4), dtype=np.float32)
    x[0] = [-3e38, 0, 3e38, 3e38]
    assert_agrees(lambda xp, x: x.sum(axis=1), x)


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex64"])
def test_a_long_running_product(whole_backend, dtype):
    assert_agrees(
        lambda xp, x: xp.cumprod(x), np.where(integers(5_000_003) < 0, -1, 1).astype(dtype)
    )
