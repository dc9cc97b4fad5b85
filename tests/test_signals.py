"""Functions of samples on a grid, against NumPy."""

import numpy as np
import pytest
from compare import calls, check, check_normwise, sample, split

pytestmark = pytest.mark.usefixtures("tiling")


def test_pad() -> None:
    programs = split("""
        pad(a, 2) | pad(a, (1, 0), constant_values=7) | pad(a, 1, constant_values=(1.5, -2))
        pad(a.T, ((1, 2), (3, 0)), constant_values=((1, 2), (3, 4))) | pad(a, [[1], [2]]) | pad(a, 0)
        pad(a[:0], 2) | pad(a[:0], ((0, 0), (2, 9)), 'wrap') | pad(v > 1, 2) | pad(v * 1j, [(1, 2)])
        pad(v, 1, constant_values=nan) | pad(a, array([[0, 1], [2, 3]])) | pad(a[0, 0], 3)
    """)
    shared = """
        v, (3, 700) | v[:5], (4, 5) | v[:5], (23, 6) | v[:1], 3 | v[:2], (0, 7) | a, 2
        a[::-9, :3].T, ((8, 1), (2, 11)) | a.reshape(2, 3, -1)[..., :4], 1
    """
    for mode in ("edge", "reflect", "symmetric", "wrap"):
        programs += [f"pad({arguments}, '{mode}')" for arguments in split(shared)]
    check(programs, a=sample((30, 41), "int32"), v=sample(900, "float64"))


def test_diff_and_meshgrid() -> None:
    programs = """
        diff(a) | diff(a, axis=0) | diff(a.T[::-2], 3) | diff(a, 0, prepend=1) | diff(a[0], 20)
        diff(a, 41) | diff(a, 99, 0) | diff(a[:0]) | diff(i) | diff(i > 99, 2) | diff([1, nan, inf, inf])
        diff(a, prepend=0) | diff(a, 2, 0, a[:2], float32(1)) | diff(i, append=[1, 2.5])
        meshgrid(i[:3], a[0]) | meshgrid(i[:2], i[:3], a[0, ::9], indexing='ij') | meshgrid(i)
        meshgrid(i[:2], i[:3], i[:4], sparse=True) | meshgrid(a[:2, :2].T, 5) | meshgrid(i[:0], i)
        meshgrid([1, 2], (3, 4, 5)) | meshgrid()
    """
    check(split(programs), a=sample((30, 41), "float32"), i=sample(50, "uint8"))


def test_gradient() -> None:
    shared = """
        a | a, 0.3 | a.T[::-2], 2, t[:30] | a, t, axis=-1 | a[0], t | a[0, :3], t[:3] | single, 0.1
        single, t[:30], axis=0 | i, axis=(1, 0) | i[0], arange(9) ** 2 | a[0] * (1 + 2j), t | a[:0], axis=1
        gaps | gaps, arange(7) / 2 | gaps, t[:7] | a[0] + 1e9, arange(41) * 3, axis=0
    """
    programs = [f"gradient({arguments})" for arguments in split(shared)]
    programs += [f"gradient({arguments}, edge_order=2)" for arguments in split(shared)[:-1]]
    programs += ["gradient([1, 4])", "gradient([1, 4], (0, 2))", "gradient(a[0].astype(float16))"]
    a, gaps = sample((30, 41), "float64"), np.array([1, 2, 4, np.nan, 3, 8, np.inf])
    t = sample(41, "float64", seed=1).cumsum()
    check_normwise(
        programs, 16, a=a, single=a.astype("float32"), i=sample((4, 9), "uint8"), t=t, gaps=gaps
    )


def test_convolve_and_correlate() -> None:
    shared = """
        x, x[:5] | x[::-3], x[:4] | x[:4], x[:9] | x[:3], x[:8] | x[:6], x[6:12] | x[:300], x[:200]
        x[:9], 2 | z, z[:4] | z[:4], z | i, i[:3] | i > 0, i[:2] > 0 | single, single[:7] | i, single[:3]
        single[:20].astype(float16), i[:3] | x[:6], [nan, 1, inf] | [1, 2, nan, 3, 4, 5, 6], [1, 0]
    """
    programs = calls("convolve correlate", "x[:9], x[:3]")
    for mode in ("full", "same", "valid"):
        for arguments in split(shared):
            programs += calls("convolve correlate", f"{arguments}, '{mode}'")
    programs = [p for p in programs if not p.startswith("correlate(x[:9], 2")]
    for mode in ("full", "same"):  # The ends of a long signal are summed apart.
        long = "tile(x, 33)"
        programs += [
            f"c = convolve({long}, x[:{k}], '{mode}'); c[:9], c[::999], c[-9:]" for k in (1, 2, 5)
        ]
        programs += [f"c = correlate(x[:4], {long}, '{mode}'); c[:9], c[::999], c[-9:]"]
    x = sample(2000, "float64")
    arrays = {"z": sample(11, "complex64"), "i": sample(40, "int8"), "single": x.astype("float32")}
    check_normwise(programs, 16, x=x, **arrays)


def test_interp() -> None:
    programs = """
        interp(x, t, y) | interp(x.reshape(40, 50).T, t, y, -1, 7) | interp(t, t, y) | interp(3, t, y)
        interp(x[:0], t, y) | interp(x, t[::7], y[::-7], right=nan) | interp(odd, t, y, left=0)
        interp(odd, [1], [5]) | interp(odd, [1], [5], 4, 6) | interp(odd, [0, 1, 1, 2], [0, 1, 5, 6])
        interp(odd, [0, 1, 2, 3], [inf, inf, 1, nan]) | interp(odd, [-inf, 0, 1, inf], [1, 2, -inf, 4])
        interp(odd, [-inf, inf], [3, 3]) | interp(arange(9, dtype=int8), [2, 6], [True, False])
        interp(x.astype(float32), t.astype(float32), y.astype(float32)) | interp(x, t, y * (1 - 2j), 1j)
        interp(x, t[::-1], y, period=17.5) | interp(odd, [190, -190, 350], [5, 10, 3], period=-360)
        interp(x, [1], [2], period=3)
    """
    t = sample(700, "float64").cumsum()
    odd = np.array([-np.inf, -1, 0, 0.5, 1, 1.5, 2, 2.5, 3, 1e9, np.inf, np.nan])
    x = (sample(2000, "float64", seed=2) - 0.6) * 900
    check_normwise(split(programs), 4, x=x, t=t, y=sample(700, "float64", seed=1), odd=odd)
