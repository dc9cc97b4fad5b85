"""Arrays print as NumPy's do."""

import numpy as np
import outsize as oz
import pytest
from backends import counting
from snippets import assert_alike, each_of
from twins import data

SHAPES = [(), (0,), (2, 0), (5,), (3, 4), (1001,), (7, 200), (8, 6, 30), (2, 600, 1)]
OPTIONS = [
    {},
    {"precision": 2, "suppress": True, "sign": "+"},
    {"threshold": 5, "edgeitems": 1},
    {"threshold": 0, "edgeitems": 4, "linewidth": 30},
    {"formatter": {"all": "<{}>".format}},
]


@pytest.mark.parametrize("options", OPTIONS, ids=" ".join)
@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float32", "float64", "complex128"])
def test_text_is_numpys(dtype, options):
    for shape in SHAPES:
        want = np.asarray(data(shape, dtype, 0) * 1.37).astype(dtype)
        got = oz.asarray(want)
        with np.printoptions(**options):
            assert (str(got), repr(got), f"{got}") == (str(want), repr(want), f"{want}")


def test_every_line_width():
    want = np.arange(2000, dtype="int16")
    for width in range(20, 90):
        with np.printoptions(linewidth=width):
            assert repr(oz.asarray(want)) == repr(want)


def test_hidden_elements_do_not_widen_the_rest():
    want = np.ones(2000)
    want[3:-3] = -1e30
    assert str(oz.asarray(want)) == str(want)


@each_of("""
    str(s[0]), repr(s[0]), f"{s[0]}" | str([s[0], s[0] > 0, s.argmax(), s[0] * 1j])
    f"{s[0]:8.3f} {s.argmax():03d} {s[0] > 0} {s[0, ...]:e}" | f"{s:.2f}" | f"{s[0]:d}"
    "%d %.2f %s" % (s.argmax(), s[0], s[0]) | repr(xp.array(xp.nan)[()])
""")
def test_scalars_and_formats(snippet):
    assert_alike(snippet, {"s": np.array([0.1, 2.5], "float32")})


def test_only_corners_are_computed(backend):
    want = np.arange(4000)[:, None] * np.arange(3000)
    got = oz.arange(4000)[:, None] * oz.arange(3000)
    assert repr(got) == repr(want)
    assert got._is_pending


def test_a_huge_pending_array_is_described():
    huge = oz.ones((10**6, 10**7), "float32").cumsum(0)
    with counting() as counts:
        shown = {str(huge), repr(huge), f"{huge}"}
    assert shown == {
        "<outsize.Array shape=(1000000, 10000000) dtype=float32, 36.4 TiB, not computed yet>"
    }
    assert counts["launches"] == 0


def test_repr_starts_no_long_job_for_a_moderate_array():
    sums = oz.sin(oz.arange(2000)[:, None] + oz.arange(10**14)).sum(1)
    assert repr(sums) == "<outsize.Array shape=(2000,) dtype=float64, 15.6 KiB, not computed yet>"


def test_a_small_part_of_a_huge_array_is_shown():
    assert str((oz.arange(10**13) * 2)[-2:]) == "[19999999999996 19999999999998]"
