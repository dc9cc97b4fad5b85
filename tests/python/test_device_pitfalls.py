"""Mistakes and mismatches that leave a device, or the interpreter, in working order."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import outsize as oz
import pytest
from backends import assert_same
from own_process import run_alone

STAND_IN_DRIVER = Path(__file__).parents[2] / "crates/outsize-cli/tests/cli/driver.c"


def test_a_bad_row_is_an_index_error_and_the_device_goes_on(backend):
    a = np.arange(30).reshape(10, 3)
    table, rows = oz.asarray(a), oz.asarray([0, 1, 20])
    with pytest.raises(IndexError, match="20"):
        table[rows]
    with pytest.raises(IndexError, match="20"):
        table[rows] = 0
    assert_same(table[rows[:2]] + table.sum(), a[:2] + a.sum())


def test_a_shape_whose_product_wraps_is_refused():
    wraps = (2**62 + 1, 4)
    four = oz.ones(4, dtype=bool)
    for make in (oz.zeros, four.reshape, lambda shape: oz.broadcast_to(four, shape)):
        with pytest.raises((ValueError, OverflowError), match=str(wraps[0])):
            make(wraps)


def test_indices_past_32_bits_reach_the_engine(backend):
    x = oz.arange(2**32 + 5)
    assert (len(x), int(x[2**32]), int(x[-1])) == (2**32 + 5, 2**32, 2**32 + 4)
    assert x[:: -(2**31)].tolist() == [2**32 + 4, 2**31 + 4, 4]


def meet_a_driver_for_cuda_12():
    (gpu,) = (one for one in oz.devices() if one.id == "cuda:0")
    if gpu.problem is None:
        assert "NVRTC 12" in gpu.driver
        return
    with pytest.raises(oz.DeviceError, match=r"CUDA 13\b.*CUDA 12\b"):
        oz.config(device="cuda")
    assert int(oz.arange(6000).max()) == 5999


@pytest.mark.skipif(sys.platform != "linux", reason="builds a stand-in for Linux's CUDA driver")
def test_an_nvrtc_newer_than_the_driver_is_passed_over_or_named(tmp_path):
    source = STAND_IN_DRIVER.read_text().replace("13000", "12040")
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=source, text=True, check=True)
    (tmp_path / "libcuda.so").symlink_to("libcuda.so.1")
    (tmp_path / "libnvrtc.so.13").touch()
    folders = dict.fromkeys(["LD_LIBRARY_PATH", "OUTSIZE_CUDA_PATH"], str(tmp_path))
    run_alone(meet_a_driver_for_cuda_12, OUTSIZE_DEVICE="cpu", **folders)
