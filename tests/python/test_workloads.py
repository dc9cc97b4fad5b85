"""The benchmark programs, against NumPy."""

import os

import numpy as np
import outsize as oz
import pytest
from more_workloads import MORE_WORKLOADS
from workloads import WORKLOADS

PROGRAMS = WORKLOADS | MORE_WORKLOADS
SIZE = os.environ.get("OUTSIZE_TEST_WORKLOADS", "tiny")


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_workload_matches_numpy(name, any_backend):
    if SIZE != "tiny" and (any_backend.is_tiled or any_backend.is_emulated):
        pytest.skip(f"the {SIZE} size is too large for {any_backend}")
    workload = PROGRAMS[name]
    inputs = workload.inputs(SIZE)
    with any_backend.working():
        got = workload.run(oz, *map(oz.asarray, inputs))
        assert all(isinstance(result, oz.Array) for result in got)
        got = [np.asarray(result) for result in got]
    assert workload.matches(got, workload.run(np, *inputs))
