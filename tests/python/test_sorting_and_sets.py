"""Sorts, searches and distinct values, with NumPy's parameters."""

import outsize as oz
from expressions import assert_agrees, assert_refused_alike, table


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
    sort(m, 2) | sort(m, kind='bogo') | unique(m, axis=2)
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
