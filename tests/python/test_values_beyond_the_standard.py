"""The functions that NumPy has beyond the standard, against NumPy."""

import numpy as np
import outsize as oz
import pytest
from compare import DTYPES, FLOATS, differs, flattened, numpy, numpy_takes, sample, special, split


def evaluate(program, arrays):
    names = vars(oz) | {name: oz.asarray(x) for name, x in arrays.items()}
    return eval(program, names)


def assert_agree(programs, ulps, arrays, of_largest=False):
    for program in split(programs):
        if not numpy_takes(program, arrays):
            with pytest.raises((TypeError, OverflowError, ValueError)):
                evaluate(program, arrays)
            continue
        results = flattened(evaluate(program, arrays)), flattened(numpy(program, arrays))
        for got, want in zip(*results, strict=True):
            assert (got.dtype, got.shape) == (want.dtype, want.shape), program
            assert not differs(got, want, ulps, of_largest).any(), program


def data():
    rng = np.random.default_rng(5)
    return {
        "t": np.sort(rng.uniform(0, 3, 40)),
        "v": rng.normal(size=40),
        "m": rng.normal(size=(40, 3)),
        "f": sample((4, 5, 3), "float32"),
        "z": sample((4, 3), "complex128"),
        "i": rng.integers(0, 3, (60, 3)),
        "j": rng.integers(-9, 30, 25).astype("int16"),
        "gaps": np.array([[2, np.nan], [1, 3], [2, np.nan], [1, 3], [0.5, -np.inf]]),
    }


EXACT_FORMULAS = """
    deg2rad(x) | radians(x) | rad2deg(x) | degrees(x) | rint(x) | fabs(x) | modf(x)
    isposinf(x) | isneginf(x) | isreal(x) | iscomplex(x) | heaviside(x, 0.5) | heaviside(x, y)
    heaviside(0, x) | divmod(x, y) | divmod(7, x)
"""
ROUNDED_FORMULAS = "angle(x) | angle(x, deg=True) | cbrt(x) | exp2(w) | float_power(w, w.T)"
REAL_FORMULAS = """
    fmax(x, y) | fmin(x, y) | fmax(1, x) | fmin(x, nan) | exp2(x) | float_power(x, y) | fix(x)
"""
EXACT = """
    linspace(m[0], m[1], 7) | linspace(0, f, 4, axis=-1) | linspace(t[0], 2, 5, False)
    linspace(f.min(), f.max(), 9) | linspace(i[:2], [[5], [9]], 3, dtype=int, axis=1)
    geomspace(3, 7, 2) | geomspace(3, 7, 1) | geomspace(3, 7, 0) | logspace(0, 9, 10, base=2)
    polyval(v[:6], m) | polyval([1, -2, 3], j) | polyval([], t) | polyval(m[:4], t[:3])
    polyval(f[0, 0], 2.5) | vander(j, 4) | vander(f[0, 0], 2, increasing=True)
    vander(t, 0) | vander(t, 1) | ediff1d(i) | ediff1d(j, [1, 2], 7) | ediff1d(t[:0], to_end=1)
    unwrap(j, period=8) | unwrap(j, period=7) | unwrap(i * 2, axis=0, period=4) | unwrap(t[:1])
    digitize(m, t) | digitize(j, [0, 3, 3, 20], True) | digitize(gaps, [3, 2, 1]) | digitize(t, [])
    digitize(j, [20, 3, 0], right=True) | digitize(1.5, t) | hanning(1) | hamming(0)
    unravel_index(i * 11, (2, 3, 4)) | unravel_index(7, (3, 4)) | unravel_index(j[:0], 5)
    unravel_index(2**40 + 5, (2**20, 2**21)) | ravel_multi_index(i.T, (3, 4, 5))
    ravel_multi_index((i, 1), (3, 2)) | ravel_multi_index((1, 2), (2**30, 2**31))
    inner(i, i[:2]) | inner(2, i) | vdot(i, i.T) | cross(m, m[0]) | cross(i.T, i.T[::-1], axis=0)
    lexsort(i.T) | lexsort((t, v > 0)) | lexsort(gaps.T) | lexsort((i, i[::-1]), axis=0)
    partition(v, 7)[7] | partition(m, [2, -1], axis=0)[[2, -1]] | partition(f, 9, None)[9]
    sort(argpartition(v, 5)[:5]) | argpartition(m, -1)[:, -1] | unique(i, True, True, True, 0)
    unique(i[:9].T, True, True, True, axis=-1) | unique(gaps, return_counts=True, axis=0)
    unique(i.reshape(30, 2, 3) > 0, axis=0) | unique(gaps[:, 1], axis=0) | unique(i[:0], axis=0)
    unique(i[:, :0], return_counts=True, axis=0) | union1d(i, j) | union1d(gaps, gaps)
    intersect1d(j, i) | intersect1d(gaps, gaps) | intersect1d(j, gaps, return_indices=True)
    intersect1d(j, []) | setdiff1d(j, i) | setdiff1d(gaps, [1]) | setdiff1d(v, v[::2], True)
"""
ROUNDED = """
    logspace(-2, 3) | logspace(0, f, 4, False, axis=1) | logspace(0, 1, 3, dtype=float32)
    geomspace(1e-3, 50, 9) | geomspace(-1, -1000, 4, False) | geomspace(1, f, 5, axis=-1)
    geomspace(1j, 1000j, 4) | geomspace(-1, 1, 5, dtype=complex) | linspace(z, 1, 4)
    sinc(m) | sinc(f) | sinc(j) | sinc(z) | sinc(0) | vander(z[0]) | vander(t[:5])
    trapezoid(v) | trapezoid(v, t) | trapezoid(m, t, axis=0) | trapezoid(f, dx=0.1, axis=1)
    trapezoid(m, m * m) | trapezoid(j) | trapezoid(t[:1]) | trapezoid(v, dx=t[1] - t[0])
    unwrap(v * 5) | unwrap(m * 5, 5.0, 0) | unwrap(f * 900, period=360) | unwrap(j)
    hanning(12) | hamming(51) | blackman(9) | polyval(z[0], t) | inner(f, m) | vdot(z, z.T)
"""
FITS = """
    polyfit(t, v, 3) | polyfit(t, m, 2, w=t) | polyfit(j, j * j, 2) | polyfit(t, v, 0)
    polyfit(t, v, 2, full=True) | polyfit(t, v, 1, cov=True) | polyfit(t, m, 2, cov=True)
    polyfit(t, m, 1, w=t, cov='unscaled') | polyfit(f[0, :, 0], f[1], 1) | polyfit(t[:4], z, 1)
"""
MISTAKES = """
    geomspace(0, 1) | vander(m) | polyval(1, t) | polyfit(t, m.T, 1) | polyfit(t, v, 1, w=m)
    polyfit(t, v, -1) | polyfit(t[:2], v[:2], 1, cov=True) | ediff1d(j, 0.5) | digitize(t, v)
    digitize(z, t) | digitize(t, m) | trapezoid(v, t[:5]) | unravel_index(12, (3, 4))
    unravel_index(-1, 3) | unravel_index(t, 9) | ravel_multi_index(i.T, (3, 2, 3))
    ravel_multi_index(i.T, (3, 3)) | inner(m, t) | vdot(m, t) | cross(t, t) | lexsort(())
    lexsort((t, j)) | partition(v, 40) | argpartition(v, -41) | unique(i, axis=2)
"""


@pytest.mark.parametrize("dtype", DTYPES)
def test_formulas_on_special_values(dtype):
    x = special(dtype)
    arrays = {"x": x, "y": x[:, None], "w": sample((5, 5), dtype) if x.dtype.kind in "fc" else x}
    assert_agree(EXACT_FORMULAS, 0, arrays)
    assert_agree(ROUNDED_FORMULAS, 4, arrays)
    if x.dtype.kind != "c":
        assert_agree(REAL_FORMULAS, 4, arrays)


@pytest.mark.parametrize("dtype", FLOATS)
def test_cube_roots_and_powers_of_two_are_exact(dtype, backend):
    info = np.finfo(dtype)
    roots = np.arange(-(2 ** ((info.nmant + 1) // 3)), 2 ** ((info.nmant + 1) // 3), dtype=dtype)
    np.testing.assert_array_equal(oz.cbrt(roots * roots * roots), roots)
    exponents = np.arange(info.minexp, info.maxexp)
    np.testing.assert_array_equal(oz.exp2(exponents.astype(dtype)), np.ldexp(1.0, exponents))


@pytest.mark.parametrize(
    ("programs", "ulps"),
    [(EXACT, 0), (ROUNDED, 32), (FITS, 1000)],
    ids=["exact", "rounded", "fits"],
)
def test_values(programs, ulps, backend):
    arrays = data()
    assert all(numpy_takes(program, arrays) for program in split(programs))
    assert_agree(programs, ulps, arrays, of_largest=True)


@pytest.mark.parametrize("program", split(MISTAKES))
def test_mistakes_raise_what_numpy_raises(program):
    with pytest.raises((TypeError, ValueError)) as numpys:
        numpy(program, data())
    with pytest.raises(numpys.type):
        evaluate(program, data())


def test_parameters_of_python_alone():
    programs = """
        unravel_index(i * 11, (2, 3, 4), order='F') | ravel_multi_index(i.T, (3, 4, 5), order='F')
        cross(m.T, m[::-1], 0, 1, 0) | hanning(-3)
    """
    assert_agree(programs, 0, data())
    with pytest.raises(ValueError, match="mode='wrap'"):
        oz.ravel_multi_index((1, 1), (2, 2), mode="wrap")


def test_formulas_are_lazy_at_any_size():
    count = 2**40 + 1
    assert float(oz.hanning(count)[count // 2]) == 1
    assert float(oz.logspace(0, 4, count)[count // 2]) == pytest.approx(100)
    assert float(oz.cbrt(oz.arange(count))[10**12]) == 10**4
