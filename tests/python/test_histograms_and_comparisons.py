"""Histograms, covariances and comparisons of whole arrays, with NumPy's parameters."""

from expressions import assert_agrees, assert_refused_alike, table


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
    bincount(n) | histogram(v, 'auto', weights=w)
""")
def test_refusals(program):
    assert_refused_alike(program)
