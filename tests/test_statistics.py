"""Special functions, summaries and histograms against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.special
from compare import FLOATS, Array, calls, check, check_normwise, sample, special, split

pytestmark = [
    pytest.mark.usefixtures("tiling"),
    # NumPy warns of the empty and all-NaN input that is given on purpose.
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


@pytest.fixture(autouse=True)
def scipy_functions(monkeypatch: pytest.MonkeyPatch) -> None:
    """Programs find their functions among NumPy's names."""
    for name in ("erf", "erfc", "expit", "gammaln", "logsumexp"):
        monkeypatch.setattr(np, name, getattr(scipy.special, name), raising=False)


def with_gaps(shape: tuple[int, ...], dtype: str) -> Array:
    """Values with many ties, of which a fifth are NaN."""
    return np.where(sample(shape, "uint8", seed=1) < 51, np.nan, sample(shape, dtype).round(1))


def test_special_functions() -> None:
    arrays: dict[str, Array] = {"i": np.arange(-3, 9, dtype="int8"), "b": special("bool")}
    programs = calls("erf erfc expit gammaln", "i") + ["erf(b)", "erfc(x_float16[:0])"]
    # SciPy's versions differ on the dtype for narrow input.
    programs = [f"{one} => {one[:-1]}.astype(float))" for one in programs]
    for dtype in FLOATS:
        # SciPy gives up on subnormal numbers, both in and out.
        edges = special(dtype)
        edges = edges[~((edges != 0) & (abs(edges) <= np.finfo(dtype).tiny))]
        arrays[x := f"x_{dtype}"] = np.concatenate([edges, np.linspace(-9, 9, 1201, dtype=dtype)])
        x += ".astype(float)" * (dtype == "float16")
        programs += calls("erf erfc expit", f"{x}[::-1]")
        # Beside its zeros, gammaln is accurate only against 1.
        programs += [f"abs(gammaln({x})) + 8"]
    programs += ["expit(array([-700, -40, 40, 800.]))", "erfc(array([15, 26.]))"]
    check([], programs, ulps=64, **arrays)


def test_nan_reductions() -> None:
    exact, close = [], []
    for x, axis in [("a", ""), ("a", "axis=0"), ("a.T[::-2]", "axis=-1, keepdims=True")]:
        exact += calls("nanmin nanmax nanargmin nanargmax", f"{x}, {axis}")
        close += calls("nansum nanmean nanvar nanstd", f"{x}, {axis}")
    for x in ("single", "half", "i", "i > 0"):
        exact += calls("nanmax nanargmin", f"{x}, 1")
        close += calls("nansum nanmean nanstd", f"{x}, 1") + [f"nancumsum(({x})[:, :9], 1)"]
    close += calls("nansum nanprod nanmean nanvar nancumsum", "z, 0")
    close += calls("nanprod nancumprod nancumsum", "a[:3, :2, ::9]")
    close += calls("nansum nanprod nanmean nanvar nanmin nanmax nancumprod", "odd, 1")
    close += calls("nansum nanprod nanmean nanvar nancumsum", "a[:0], 0")
    close += split("""
        nanvar(a, (0, 2), ddof=1) | nanstd(odd, 1, correction=2) | nanmean(single, dtype=float64)
        nansum(a[0], dtype=float32) | nanmean(a[0, 0, 0]) | nanmin(a[:0], 1) | nanargmax(a[:0], 1)
        nanstd(single + 1000, 1) => nanstd((single + 1000).astype(float), 1).astype(float32)
    """)
    exact += ["nanargmax(odd[1:], 1)", "nanargmin(odd[1:], 1)"]
    nan, inf = np.nan, np.inf
    check(
        exact,
        close,
        ulps=32,
        a=with_gaps((12, 13, 40), "float64"),
        single=with_gaps((30, 70), "float32"),
        half=with_gaps((5, 20), "float16"),
        z=with_gaps((6, 5), "complex128"),
        i=sample((5, 20), "int8"),
        odd=np.array([[nan, nan, nan], [nan, 2, nan], [inf, 1, nan], [-inf, nan, inf], [1, 2, 4]]),
    )


def test_comparisons_and_replacements() -> None:
    programs = """
        nan_to_num(s) | nan_to_num(s.astype(float32)) | nan_to_num(s.astype(float16)) | nan_to_num(z)
        nan_to_num(s[::-2], nan=-1, posinf=5, neginf=nan) | nan_to_num(i) | nan_to_num(s[:0])
        isclose(s[:, None], s) | isclose(s[:, None], s, equal_nan=True) | isclose(z[::7, None], z)
        isclose(a, a * (1 + a * 1e-5)) | isclose(a, 1, rtol=0.1) | isclose(a, 1, 0, a / 4)
        isclose(a.astype(float32), 1.1, atol=0.1) | isclose(i[:, None], i, atol=1) | isclose(i, 300)
        isclose(1, 2, 0.5) | isclose(2, 1, 0.5) | isclose(i > 0, i > 1) | isclose(s, inf)
        allclose(a, a + 1e-9) | allclose(a, a + 1e-3) | allclose(s, s) | allclose(s[:0], 1)
        allclose(s, s, equal_nan=True) | array_equal(a, a) | array_equal(a, a[::-1])
        array_equal(a, a[1:]) | array_equal(s, s) | array_equal(s, s, equal_nan=True)
        array_equal(z, z, True) | array_equal(i, i * 1.0) | array_equal(s[:0], i[:0])
    """
    s, z, i = special("float64"), special("complex64"), special("int8")
    check(split(programs), a=sample(2000, "float64"), s=s, z=z, i=i)


def test_summaries() -> None:
    exact = """
        ptp(a) | ptp(a.T, 1, keepdims=True) | ptp(i, axis=0) | ptp(gaps, 1) | ptp(a[:0], 1)
        average(i, 0, returned=True)[1] | logsumexp(a[:0], 0) | logsumexp(a[:0], 1)
    """
    close = """
        average(a) | average(a, (0, 2), returned=True) | average(a, weights=a[::-1]) | average(a[:0])
        average(a, 1, a[0, :, 0], True) | average(a, (2, 0), a[:, 0].T, keepdims=True)
        average(i // 4 + 40, 1, arange(20)) | average(single, 0, single[:, 0]) | average(z, weights=z)
        average(gaps, 1, gaps[::-1]) | average(single, weights=i[0, 0] * ones_like(single, int16))
        logsumexp(a) | logsumexp(a * 1000, 1) | logsumexp(a.T * -1000, (0, 2), keepdims=True)
        logsumexp(single * 100, 1) | logsumexp(i, 0) | logsumexp(z, 0) | logsumexp(3.0)
        logsumexp([0, -40.0]) | logsumexp([5, 5, 5]) | logsumexp(gaps[:, :3], 1) | logsumexp(odd, 1)
        logsumexp(a, 2, a[0, 0]) | logsumexp(odd[:3], 1, [1, 0]) | logsumexp([1, 2], b=[1, -1])
        logsumexp([1, 2], b=[1, -1], return_sign=True) | logsumexp([1, 1], None, [1, -1], False, True)
        logsumexp(a, -1, -2, return_sign=True) | logsumexp(z, 0, return_sign=True)
    """
    nan, inf = np.nan, np.inf
    check(
        split(exact),
        split(close),
        ulps=32,
        a=sample((6, 7, 40), "float64"),
        single=sample((30, 70), "float32"),
        z=sample((6, 5), "complex128"),
        i=sample((5, 20), "int8"),
        gaps=with_gaps((9, 4), "float64"),
        odd=np.array([[-inf, -inf], [-inf, 1], [1, inf], [inf, inf], [inf, -inf], [1, nan]]),
    )


def test_covariance() -> None:
    shared = """
        a | a.T, rowvar=False | a[0] | a[0], a[1] | a[::2, ::-3], a[1, ::3] | a[:, :1] | a[:, :0]
        a.T, a[0], False | a.T[:, :1], rowvar=False | a[:0] | single | i | z | gaps | a[:2] * [[0], [1]]
        single, dtype=float32 | a[0], z[0, 0] * a[1]
    """
    programs = [call for arguments in split(shared) for call in calls("cov corrcoef", arguments)]
    programs += ["cov(a, bias=True)", "cov(a, bias=True, ddof=3)", "cov(a[:, :2], ddof=5)"]
    a, gaps = sample((5, 300), "float64"), sample((3, 8), "float64")
    gaps[1, 2] = np.nan
    arrays = {"single": a.astype("float32"), "i": sample((4, 9), "int16")}
    check_normwise(programs, 64, a=a, gaps=gaps, z=sample((3, 20), "complex128"), **arrays)


def test_histograms() -> None:
    # The weights are whole numbers, so that no order of adding them rounds.
    exact = """
        bincount(i, w) | bincount(i % 3, weights=i, minlength=8) | bincount(i[::-3] > 9, w[::3])
        bincount(i.astype(uint64), w.astype(float32)) | bincount([0, 2, 2], [1, inf, nan], 4)
        histogram(x, 7, weights=w) | histogram(x, 5, (0.6, 1.2), weights=i.astype(int32))
        histogram(single.T, 30, weights=w.astype(float32).reshape(50, 60)) | histogram(x, weights=w * 1j)
        histogram(x[:0], 3, weights=w[:0]) | histogram(gaps, 4, (0.5, 1.5), weights=w)
        histogram(x, edges) | histogram(gaps, edges) | histogram(single, edges) | histogram(x[:0], edges)
        histogram(i, [0, 1, 7, 7, 200, 255]) | histogram(gaps[::-2], edges, weights=w[::2])
        histogram(i, [3, 9, 9]) | histogram(x, [-inf, 1, inf]) | histogram(x, [1]) | histogram(i, arange(300))
        histogram2d(x, x[::-1]) | histogram2d(x, i, (3, 5)) | histogram2d(x, gaps, edges)
        histogram2d(gaps, i, [edges, 4], weights=w) | histogram2d(x[:0], x[:0], 2, weights=w[:0])
        histogram2d(gaps, x, 5, [[0.6, 1.1], [1, 2]]) | histogram2d(x, i, 40, (None, (10, 90)), weights=i)
        histogram2d(single.ravel(), single.T.ravel(), 7) | histogram2d(x, i, [[0, 1], [0, 9, 99]])
        histogram2d(single[0], single[1], 3, [(0.6, 1.3), None]) | histogram2d(ones(3), zeros(3), 2)
    """
    close = """
        histogram(x, 7, density=True) | histogram(single, 7, density=True) | histogram(x, weights=x)
        histogram(x, edges, density=True, weights=w + 9) | histogram(x[:0], 2, density=True)
        histogram2d(x, i, [[0.5, 0.6, 1.4], 3], density=True, weights=x) | bincount(i, x)
    """
    x = sample(3000, "float64")
    check(
        split(exact),
        split(close),
        ulps=64,
        x=x,
        single=x.astype("float32").reshape(60, 50),
        gaps=with_gaps((3000,), "float64"),
        i=sample(3000, "uint8"),
        w=(sample(3000, "int8", seed=2) // 16).astype(float),
        edges=np.array([0.6, 0.7, 0.75, 1, 1, 1.3]),
    )
