"""`errstate` and `seterr` reach NumPy, and refuse to promise exceptions."""

import numpy as np
import outsize as oz
import pytest


@pytest.mark.parametrize("setter", [oz.errstate, oz.seterr])
@pytest.mark.parametrize("error", ["all", "divide", "over", "under", "invalid"])
@pytest.mark.parametrize("handling", ["raise", "call", "log"])
def test_traps_are_refused(setter, error, handling):
    before = np.geterr()
    with pytest.raises(ValueError, match=f"'{handling}' is not supported"):
        setter(**{error: handling})
    assert np.geterr() == before


@pytest.mark.parametrize("handling", ["ignore", "warn", "print"])
def test_the_rest_reach_numpy(handling):
    before = np.geterr()
    with oz.errstate(under=handling):
        assert np.geterr() == before | {"under": handling}
        assert oz.seterr(handling) == before | {"under": handling}
        assert set(np.geterr().values()) == {handling}
    assert np.geterr() == before
