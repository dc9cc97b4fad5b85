"""Reductions, sorts, statistics, products and signals, with NumPy's parameters."""

import outsize as oz
import pytest
from expressions import assert_agrees, assert_refused_alike, table

PLAIN = "sum prod min max amin amax all any argmin argmax count_nonzero ptp mean var std median"
SKIPPING_NAN = "nansum nanprod nanmean nanmin nanmax nanargmin nanargmax nanvar nanstd nanmedian"


@pytest.mark.parametrize("name", f"{PLAIN} {SKIPPING_NAN}".split())
def test_each_reduction(name):
    x = "gaps" if name.startswith("nan") else "n"
    assert_agrees(f"{name}({x}), {name}({x}, 1), {name}(a={x}, axis=0, keepdims=True)")
    if name != "count_nonzero":
        assert_agrees(f"o = {name}({x}, 0); o[...] = 0; {name}({x}, 0, out=o) is o, o")


@table("""
    sum([1, 2]) | sum(b) | sum(t, (0, -1)) | sum(u, None, uint8) | sum(f, dtype=float) | sum([])
    sum([v, w], 0) | sum(m, initial=5) | sum(m, 0, where=b) | sum(u, where=b[0], initial=1)
    sum(b, where=b[::-1]) | prod(n, 1, where=n != 0, initial=2) | sum(m[:0], 0, initial=1)
    max(m, 1, initial=1) | max(v[:0], initial=0) | min(m[:0], 0, keepdims=True, initial=3)
    min(m, 0, where=b, initial=inf) | max(m[:, :0], 0, initial=0) | max(u, initial=0)
    all(m > 0, 0, where=b) | any(m, where=False) | sum(m, 0, out=f[0], where=b)
    mean(f, 0, where=b) | mean(n, where=b) | mean(z, 1, where=b, keepdims=True)
    mean(f, dtype=float)
    var(m, 1, ddof=1) | std(m, correction=1) | std(m, 0, None, None, 1) | var(z, where=b)
    std(n, 1, ddof=1, where=b) | nanstd(gaps, 1, ddof=1) | nanvar(gaps, correction=1)
    cumsum(m) | cumsum(u, 1) | cumprod(n, 0, float) | cumsum(m, 1, out=m) is m | cumsum(3)
    cumulative_sum(v, include_initial=True) | cumulative_prod(m, axis=1) | nancumsum(gaps, 1)
    nancumprod(gaps) | quantile(m, 0.3) | quantile(m, [0.1, 0.9], 1, keepdims=True)
    percentile(n, q=(25, 75), axis=0, method='lower') | nanquantile(gaps, 0.5, 1)
    nanpercentile(gaps, 40) | percentile(f, 50)
""")
def test_reductions(program):
    assert_agrees(program)


@table("""
    sort(m) | sort(m, 0, 'stable') | sort(m, axis=None) | argsort(n, kind='stable') | argsort(v)
    argsort(n, None, stable=True) | searchsorted(sort(v), w) | searchsorted([0, 1, 2], 1, 'right')
    searchsorted(v, w, sorter=argsort(v)) | isin(n, k) | isin(n, [1, 2], invert=True) | isin(1, k)
    unique(n) | unique(n, True, True, True) | unique(gaps, return_counts=True)
    unique(gaps, equal_nan=False) | unique(b[:, :2], axis=0) | unique(n % 2, True, True, True, 1)
    unique(sign(t), return_counts=True, axis=-1) | unique(k, axis=0) | sort(unique_values(n))
    unique_counts(n) | unique_inverse(n) | unique_all(n)
""")
def test_sorting(program):
    assert_agrees(program)


@table("""
    bincount(k) | bincount(k, w, 6) | histogram(m) | histogram(m, 4, (-1, 1), True)
    histogram(v, bins=[-2, 0, 3], weights=w) | histogram(m, 'auto')
    histogram(n, 'sturges', (0, 5))
    histogram(m, 3, (m.min(), m.max())) | histogram2d(v, w, 3) | histogram2d(v, w, [2, [0, 1, 2]])
    average(m) | average(v, weights=w, returned=True) | average(m, 1, w[:6], keepdims=True)
    cov(m) | cov(v) | cov(v, w, ddof=0) | cov(m, rowvar=False, bias=True) | corrcoef(v, w)
    corrcoef(v) | isclose(m, f) | isclose(1, 1.1, atol=0.2) | allclose(m, f) | allclose(m, f, 0, 0)
    allclose(gaps, gaps, equal_nan=True) | array_equal(m, m) | array_equal(m, v)
    array_equiv([k, k], k) | array_equiv(m, v) | histogram_bin_edges(m, 3)
""")
def test_statistics(program):
    assert_agrees(program)


@table("""
    matmul(s, m) | matmul(v, w) | matmul(s, s, s) is s | matmul(u, u.T, dtype=int) | dot(v, w)
    dot(t, s) | dot(2, v) | dot(s, s, out=s) | vecdot(z, m) | vecdot(m, m, axis=0) | outer(v, m)
    kron(s, [1, 2]) | tensordot(t, m, 1) | tensordot(m, m) | tensordot(s, t, axes=([0], [2]))
    einsum('ij,jk', s, m, optimize=True) | einsum('ii', s) | einsum('i->', [1, 2])
    einsum('ij,ij->i', u, u, dtype=int) | einsum('ij->j', m, out=v[:6])
    diff(v) | diff(m, 2, 0) | diff(k, prepend=0, append=[1, 2]) | diff(b) | gradient(v)
    gradient(m) | gradient(m, 0.5, axis=1) | gradient(v, cumsum(w), edge_order=2)
    gradient(v[:3], [0, 1, 3]) | gradient(m, 2, w[0]) | gradient(f, 0.1, 2) | pad(v, 2)
    pad(m, ((1, 0), (0, 2)), constant_values=7) | pad(m, 1, mode='wrap') | convolve(v, [1, 2])
    convolve(v, w[:3], 'same') | correlate(v, w[:3]) | correlate(v, w, mode='full')
    interp(v, [-1, 0, 1], [3, 5, 4]) | interp(0.5, [0, 1], [2, 4])
    interp(v, [0, 1], [2, 4], -1, 9)
""")
def test_products_and_signals(program):
    assert_agrees(program)


@table("""
    sum(m, 2) | sum(m, (0, 0)) | max(v[:0]) | min(m, where=b) | sum(m, where=v > 0)
    sum(m, 0, out=v)
    sum(m, 0, out=v, initial=1) | std(m, ddof=1, correction=1) | cumulative_sum(m) | argmax(v[:0])
    quantile(m, 2) | sort(m, 2) | sort(m, kind='bogo') | unique(m, axis=2) | bincount(n)
    histogram(v, 'auto', weights=w) | matmul(m, m) | einsum('i,i', v, v, dtype=int) | pad(v, -1)
""")
def test_refusals(program):
    assert_refused_alike(program)


def test_descending_order():
    x = oz.asarray([2, 7, 2, 5])
    assert oz.sort(x, descending=True).tolist() == [7, 5, 2, 2]
    assert oz.argsort(x, descending=True).tolist() == [1, 3, 0, 2]
    largest = oz.top_k(x, 2)
    assert (largest.values.tolist(), largest.indices.tolist()) == ([7, 5], [1, 3])
    assert oz.top_k(x, 1, largest=False).values.tolist() == [2]
