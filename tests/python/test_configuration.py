"""`oz.config`: when, where and for how long settings hold."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import outsize as oz
import pytest
from backends import LAZY, assert_same, counting, first_device
from own_process import run_alone


@pytest.fixture(autouse=True)
def under_auto():
    with oz.config(device="auto"):
        yield


def device_in_force():
    return oz.zeros(3).device


def in_a_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def tiles_in_a_mebibyte():
    with counting() as counts:
        oz.eval(oz.arange(1 << 17) + 1)
    return counts["tiles"]


def test_settings_apply_at_the_call():
    oz.config(device="cpu")
    assert device_in_force() == "cpu"


def test_blocks_nest_and_restore_what_was_before():
    whole = tiles_in_a_mebibyte()
    with oz.config(device="cpu"):
        with oz.config(tile_limit="16KiB"):
            assert device_in_force() == "cpu"
            assert tiles_in_a_mebibyte() >= 64 > whole
        assert (device_in_force(), tiles_in_a_mebibyte()) == ("cpu", whole)
    assert device_in_force() == "auto"


def test_an_exception_restores_them_too():
    with pytest.raises(ZeroDivisionError), oz.config(device="cpu"):
        raise ZeroDivisionError
    assert device_in_force() == "auto"


def test_other_threads_start_from_the_main_threads_settings():
    with oz.config(device="cpu", tile_limit="16KiB"):
        assert in_a_thread(device_in_force) == "cpu"
        assert in_a_thread(tiles_in_a_mebibyte) >= 64
    assert in_a_thread(device_in_force) == "auto"


def test_a_threads_own_settings_reach_no_other():
    def configure():
        oz.config(device="cpu")
        return device_in_force(), in_a_thread(device_in_force)

    assert in_a_thread(configure) == ("cpu", "auto")
    assert device_in_force() == "auto"


@pytest.mark.parametrize("size", ["16KiB", "16k", "16384", np.int64(16384)])
def test_a_size_is_bytes_or_has_a_unit(size):
    with oz.config(tile_limit=16384):
        want = tiles_in_a_mebibyte()
    with oz.config(tile_limit=size):
        assert tiles_in_a_mebibyte() == want >= 64


@pytest.mark.parametrize("setting", ["memory", "device_memory", "tile_limit"])
@pytest.mark.parametrize("size", ["lots", "", "12 parsecs", "-1GB", 0, -5])
def test_a_bad_size_is_refused_and_changes_nothing(setting, size):
    with pytest.raises(ValueError):
        oz.config(device="cpu", **{setting: size})
    assert device_in_force() == "auto"


def test_other_bad_settings_are_named(tmp_path):
    with pytest.raises(ValueError, match="abacus"):
        oz.config(device="abacus")
    with pytest.raises((OSError, ValueError), match="absent"):
        oz.config(spill_dir=tmp_path / "absent")
    with pytest.raises(TypeError, match="colour"):
        oz.config(colour="red")


@pytest.mark.parametrize("absent", ["cuda:99", "opencl:99"])
def test_an_absent_device_is_never_replaced(absent):
    for use in (
        lambda: oz.config(device=absent),
        lambda: oz.zeros(3, device=absent),
        lambda: oz.asarray([1], device=absent),
        lambda: oz.zeros(3).to_device(absent),
    ):
        with pytest.raises(oz.DeviceError, match=absent.split(":")[0]):
            use()
    assert device_in_force() == "auto"


def leave_the_block(gpu):
    with oz.config(device=gpu):
        x = oz.asarray(np.arange(float(LAZY))) + 1
    assert x.device == x[1:].device == (x * 2).device == gpu
    with counting() as counts:
        oz.eval(x)
    assert counts["gpu_launches"] > 0
    assert_same(x, np.arange(float(LAZY)) + 1)


def test_a_result_remembers_the_device_of_its_block():
    run_alone(leave_the_block, first_device("cuda", "opencl"), OUTSIZE_DEVICE="auto")


def spill_past_the_budget(folder):
    with oz.config(device="cpu", memory="4MiB", spill_dir=folder):
        x = oz.arange(2 << 20) * 2
        oz.eval(x)
        assert int(x.max()) == (4 << 20) - 2
    counts = oz.stats()
    assert counts["peak_host_bytes"] <= 4 << 20
    assert counts["bytes_written"] >= 12 << 20


def test_a_budget_is_kept(tmp_path):
    run_alone(spill_past_the_budget, str(tmp_path))


def override_the_environment():
    assert device_in_force() == "cpu"
    assert tiles_in_a_mebibyte() >= 64
    with oz.config(device="auto", tile_limit="512MiB"):
        assert device_in_force() == "auto"
        assert tiles_in_a_mebibyte() < 64


def test_variables_are_the_defaults():
    run_alone(override_the_environment, OUTSIZE_DEVICE="cpu", OUTSIZE_TILE_LIMIT="16KiB")
