"""Views, of any library's matrix, with every kind of offset and stride."""

import numpy as np
import pytest

FORWARD = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "rows": lambda x: x[3:-2],
    "block": lambda x: x[1:-1, 2:-3],
    "stepped": lambda x: x[1::2, ::3],
    "column": lambda x: x[:, 5],
    "new axis": lambda x: x[2:4, None, 1:],
    "split": lambda x: x.reshape(8, 10, 90)[:, ::2].swapaxes(0, 2),
    "no axes": lambda x: x[4, 5, ...],
}
LAYOUTS = FORWARD | {
    "reversed": lambda x: x[::-1, ::-1],
    "backward steps": lambda x: x[-2::-3, 1::2].T,
    "empty": lambda x: x[:0],
}

each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
each_forward_layout = pytest.mark.parametrize("layout", FORWARD.values(), ids=FORWARD)


def grid():
    return np.arange(80 * 90, dtype="float32").reshape(80, 90)


def address(a):
    return a.__array_interface__["data"][0]
