"""Complex numbers are ordered by their real parts and then their imaginary ones, as in NumPy."""

import itertools

import numpy as np
import outsize as oz
import pytest
from snippets import assert_alike, each_of

PARTS = [-np.inf, -1.0, 0.0, 2.0, np.inf, np.nan]
NUMBERS = np.array([complex(*parts) for parts in itertools.product(PARTS, PARTS)])


def assert_same_parts(got, want):
    got = np.array(got)
    np.testing.assert_array_equal(got.real, want.real, strict=True)
    np.testing.assert_array_equal(got.imag, want.imag, strict=True)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize(
    "name", ["less", "less_equal", "greater", "greater_equal", "maximum", "minimum", "fmax", "fmin"]
)
def test_every_pair(name, dtype):
    a, b = NUMBERS.astype(dtype)[:, None], NUMBERS.astype(dtype)
    with np.errstate(invalid="ignore"):
        assert_same_parts(getattr(oz, name)(a, b), getattr(np, name)(a, b))


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("pool", [NUMBERS, NUMBERS[~np.isnan(NUMBERS)]], ids=["nan", "no nan"])
def test_extremes(name, axis, pool):
    z = np.random.default_rng(0).choice(pool, (4, 200, 3))
    for keepdims in (False, True):
        want = getattr(np, name)(z, axis, keepdims=keepdims)
        assert_same_parts(getattr(oz, name)(z, axis, keepdims=keepdims), want)


@each_of("""
    z.max((0, 2)) | z.min(()) | z[:0].max() | z[:0].max(1) | z[0, 0, 0].max() | z > 0 | 1j <= z.real
    max(z[0, 0]) | z.clip(-1, 1j) | xp.ptp(z, 1) | xp.nanmax(z) | xp.nanargmin(z, 1)
    xp.maximum.accumulate(z) | z.max(initial=9) | xp.linalg.eigvals(z[0, :, :3] + 0.1j).max()
""")
def test_what_rests_on_the_order(snippet):
    real, imag = np.random.default_rng(1).integers(-2, 3, (2, 2, 3, 4))
    assert_alike(snippet, {"z": real + 1j * imag})


@pytest.mark.parametrize("count", [oz.digitize, oz.histogram])
def test_the_edges_of_bins_are_still_real(count):
    with pytest.raises(TypeError, match="real numbers"):
        count([1.0, 2.0], [1j, 3 + 1j])
