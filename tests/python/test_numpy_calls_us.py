"""NumPy's own functions and operators, given outsize arrays."""

import numpy as np
import outsize as oz
import pytest
from backends import assert_same
from snippets import assert_alike, each_of, run
from twins import data

INPUTS = {"a": data((3, 4), "float64", 0) / 4, "s": data((3,), "float32", 1)}


@each_of("""
    np.ones(4) * a | np.float32(2) * s | np.float64(2) - s | np.int8(1) < a | np.eye(3) @ a
    np.exp(a) | np.arctan2(a, 1) | np.add(a, [1, 2, 3, 4]) | np.isnan(a.sum()) | np.ones(5) + a
    np.multiply(a, 2, out=a) is a, a | np.sum(a) | np.sum(a, 0, keepdims=True) | np.prod(a, 1)
    np.mean(a) | np.std(a, ddof=1) | np.var(a, 0) | np.max(a) | np.min(a, 1) | np.any(a) | np.all(a)
    np.argmax(a) | np.argmin(a, 1, keepdims=True) | np.argsort(s, stable=True) | np.cumsum(a)
    np.reshape(a, (2, 6)) | np.transpose(a) | np.squeeze(a[:1]) | np.swapaxes(a, 0, 1)
    np.moveaxis(a, 0, 1) | np.clip(a, 0, 1) | np.round(a, 1) | np.take(a, [1, 2], 1) | np.real(a)
    np.repeat(a, 2) | np.nonzero(a) | np.put(a, [1], 7); a | np.shape(a), np.ndim(a), np.size(a)
    np.allclose(a, a + 1e-12), np.array_equal(a, a + 1) | np.iscomplexobj(a)
""")
def test_what_stays_an_outsize_array(snippet):
    assert_alike(snippet, INPUTS)


@each_of("""
    np.concatenate([a, a]) | np.array([a.sum(), a.max()]) | np.array([a, a]) | np.add.reduce(a)
    np.multiply.outer(s, s) | np.spacing(s) | np.add(a, 1, dtype="float32") | np.frexp(a)[1]
    n = np.ones(4); m = n; n += a[0]; m | n = np.ones(4); np.add(n, 1, out=n, where=a[0] > 0)
    n = np.zeros(3); n[:] = s; n[0] = a.sum(); n | np.arange(4)[a[0] > 0] | np.sort(a)
    np.arange(3)[s.argsort()] | np.arange(3)[s.argmax()] | np.zeros(a.argmax() + 1)
    np.sum(a, 0, out=np.zeros(4)) | np.timedelta64(4, "s") * s.astype(int) | np.median(a)
    np.ones(3, np.longdouble) * s | np.linalg.norm(a) | np.histogram(a)[0]
""")
def test_what_numpy_computes(snippet):
    got = run(snippet, oz, INPUTS)
    assert isinstance(got, np.ndarray | np.generic)
    np.testing.assert_array_equal(got, run(snippet, np, INPUTS), strict=True)


@each_of("""
    np.add.at(s, [0, 0], 1); s | np.spacing(s, out=s) is s, s | np.modf(s / 4, out=(s, None))[0]
    np.add(a, 1, out=a, where=a > 0); a | np.add.accumulate(s, out=s)
""")
def test_what_numpy_writes_back(snippet):
    assert_alike(snippet, INPUTS)


def test_a_mask_is_kept():
    masked = np.ma.array([1.0, 2.0], mask=[True, False])
    for product in (masked * oz.ones(2), oz.ones(2) * masked, np.multiply(oz.ones(2), masked)):
        assert product.tolist() == [None, 2.0]


def test_a_ufunc_stays_lazy():
    assert_same(np.negative(oz.arange(10**13))[-2:], np.array([2, 1]) - 10**13)


def test_numpys_assertions():
    x = oz.asarray(INPUTS["a"])
    np.testing.assert_allclose(x, INPUTS["a"])
    np.testing.assert_array_equal(x, x)
    np.testing.assert_almost_equal(x.sum(), INPUTS["a"].sum())
    with pytest.raises(AssertionError, match="Mismatched"):
        np.testing.assert_allclose(x, x + 1)
