"""Sorting, searching, distinct values and quantiles, against NumPy."""

import numpy as np
import pytest
from compare import DTYPES, FLOATS, calls, check, refusal, sample, special, split

pytestmark = [
    pytest.mark.usefixtures("limits"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


def tied(dtype, size):
    """Many ties, and every special value."""
    return np.random.default_rng(1).choice(
        np.concatenate([special(dtype), sample(200, dtype)]), size
    )


def holed(shape, dtype):
    return np.where(np.random.default_rng(2).random(shape) < 0.1, np.nan, sample(shape, dtype))


def test_every_dtype_sorts_stably():
    arrays = {f"a_{dtype}": tied(dtype, 2500) for dtype in DTYPES}
    programs = """sort(A, kind='stable') | argsort(A, kind='stable') | unique(A, True, True, True)[1:]
        isin(A, A[:40]) | argsort(A[:2400].reshape(60, 40), axis=0, kind='stable')"""
    exact = [program.replace("A", name) for name in arrays for program in split(programs)]
    # NumPy keeps another of the complex NaNs.
    exact = [one for one in exact if not one.startswith("unique(a_complex")]
    real = [name for name in arrays if "complex" not in name]
    exact += [f"searchsorted(sort({a}), {a}, '{side}')" for a in real for side in ("left", "right")]
    check(exact, **arrays)


def test_axes_views_and_directions():
    programs = """sort(x) | sort(x, 0) | sort(x, axis=1) | sort(x, axis=None) | sort(x.T[::2, ::-1])
        sort(x[:0]) | argsort(x[:, :1], 1) | sort(v) | argsort(v, stable=True) | sort(v[::-3] + 1)
        sort(v.reshape(3, -1)) | argsort(v.reshape(-1, 2), 0, stable=True) | sort(v.reshape(-1, 2))
        sort(v, descending=True) => -sort(-v) | argsort(v, descending=True) => argsort(-v, stable=True)
        argsort(zeros(9000)) => arange(9000) | argsort(-arange(9000)) | sort(arange(9000) % 7)
        top_k(v, 5) => at = argsort(-v, stable=True)[:5]; v[at], at
        top_k(x, 2, axis=1, largest=False)[0] => sort(x, 1)[:, :2] | top_k(v, 0)[0] => v[:0]"""
    check(split(programs), x=holed((9, 50, 7), "float32"), v=holed(12000, "float32").round(2))


def test_searching_and_distinct_values():
    programs = """searchsorted(t, x) | searchsorted(t, x.T, side='right') | searchsorted(t, 1)
        searchsorted(t[:0], x) | searchsorted(t, x[:0]) | searchsorted(t[:1], x) | searchsorted(t, t)
        searchsorted(n, 7, sorter=argsort(n)) | searchsorted(sort(n), [-300, 2.5, 300])
        searchsorted(sort(n), 300) | searchsorted(t.astype(float32), 0.7) | searchsorted(t, nan)
        isin(x, t) | isin(n, [1, 300, -4], invert=True) | isin(n, []) | isin(n, 3) | isin(t[:0], t)
        isin(array([2**62 + 1, -1]), array([2**62, 2**64 - 1], dtype=uint64)) => array([False] * 2)
        unique(x) | unique(x, equal_nan=False) | unique(n, True, True, True) | unique(t[:0], 1, 1, 1)
        unique(x.T, return_inverse=True) | unique(3, return_counts=True) | unique_all(n) | unique(z)
        unique_counts(x).counts | unique_inverse(n) | unique_values(n) => unique(n) | unique(z, 1, 1, 1)"""
    x, t = holed((70, 80), "float64").round(2), np.sort(holed(9000, "float64").round(2))
    n = np.random.default_rng(3).integers(-100, 100, 5000).astype("int8")
    check(split(programs), x=x, t=t, n=n, z=sample(900, "complex64").round(1))


def test_quantiles_of_short_lines():
    arrays = {f"a_{dtype}": holed((5, 12, 31), dtype) for dtype in FLOATS[1:]}
    arrays |= {"clean": sample((5, 12, 31), "float32"), "whole": sample((5, 12, 31), "int16") // 4}
    exact, close = [], []
    for a in arrays:
        for axis in ("None", "0", "-1", "(0, 1)", "(2, 0), keepdims=True", "()"):
            exact += calls("median nanmedian", f"{a}, {axis}")
        for q in ("0.3", "array([[0, 0.25], [0.5, 1]])"):
            close += calls("quantile nanquantile", f"{a}, {q}, axis=1")
    for method in ("linear", "lower", "higher", "nearest", "midpoint"):
        close += [
            f"percentile({a}, [10, 50, 75], 2, method='{method}')" for a in ("clean", "whole")
        ]
    exact += split("""median(clean[:0]) | median(clean[:, :0], 0) | median(clean > 1) | median(3)
        nanmedian(clean * nan, 1) | median(array([1, inf, inf])) | median(clean.astype(float16), 1)
        median(array([2.0**1023, 1.5 * 2.0**1023])) => array(1.25 * 2.0**1023)
        quantile(array([-1e308, 1e308]), 0.5) => array(0.0)""")
    check(exact, close, **arrays)


@pytest.mark.parametrize("limits", ["whole", "budgeted"], indirect=True)
def test_long_lines_are_selected_from():
    programs = """median(v) | median(v[1:]) | median(h) | nanmedian(h) | median(n) | median(abs(v) * 0)
        median(v.reshape(600, -1).T) | nanmedian(h * nan) | median(arange(300001) % 19)
        quantile(v, [0, 1e-5, 0.3, 0.301, 1], method='lower') | nanquantile(h, 1, method='higher')
        top_k(h, 9) => at = argsort(-h, stable=True)[:9]; h[at], at
        top_k(n, 9000, largest=False)[1] => argsort(n, stable=True)[:9000]"""
    v, h = np.random.default_rng(4).standard_normal(300_000), holed(300_000, "float32")
    check(split(programs), v=v, h=h, n=sample(300_000, "uint8"))


@pytest.mark.parametrize("limits", ["whole"], indirect=True)
@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("sort(x, axis=2)", "axis 2 is out of bounds"),
        ("searchsorted(x, 1)", "looks in a vector, not in shape (2, 3)"),
        ("percentile(x, 101)", "(101.0%)"),
        ("searchsorted(x[0], 1, sorter=[0, 1])", "a sorter of shape (2,)"),
        ("histogram(x, [3, nan, 1])", "from edge 0 to edge 1"),
        ("uniform(0, inf, 3)", "no finite width"),
        ("quantile(x, 0.5, method='best')", "unknown method 'best'"),
        ("median(x * 1j)", "real numbers, not complex128"),
        ("top_k(x, 4)", "cannot take 4 from axis 1 of shape (2, 3)"),
    ],
)
def test_mistakes(program, message):
    assert message in refusal(program, x=np.ones((2, 3)))
