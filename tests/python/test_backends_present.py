"""Names the devices on which the Python package goes untested."""

import numpy as np
import outsize as oz
import pytest
from backends import Backend, assert_same, first_device, quick


@pytest.mark.parametrize("family", ["cuda", "opencl"])
def test_the_python_package_has_a_device_to_test(family):
    backend = Backend(first_device(family))
    with backend.in_force(), backend.working():
        assert_same(oz.arange(6000) + 1, np.arange(6000) + 1)
    if backend.device not in [one.device for one in quick()]:
        pytest.skip(
            f"most tests on {backend}, which compiles slowly, unless OUTSIZE_DEVICE names it"
        )
