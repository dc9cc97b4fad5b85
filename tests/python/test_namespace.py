"""The package's names as a whole, and the inspection API."""

import inspect
import pickle
import pydoc

import numpy as np
import outsize as oz
import pytest

OWN_CALLABLES = [
    name
    for name in oz.__all__
    if callable(getattr(oz, name)) and getattr(oz, name) is not getattr(np, name, None)
]


def test_every_function_has_a_docstring_and_pickles_by_name():
    assert len(OWN_CALLABLES) > 250
    for name in OWN_CALLABLES:
        function = getattr(oz, name)
        assert function.__doc__, name
        assert pickle.loads(pickle.dumps(function)) is function, name


def test_an_elementwise_function_describes_itself():
    assert "square root" in pydoc.render_doc(oz.sqrt)
    assert list(inspect.signature(oz.add).parameters)[:3] == ["x1", "x2", "out"]


def test_nothing_is_public_but_numpys_names_and_the_documented_ones():
    assert set(oz.__all__) - set(np.__all__) <= {
        *("Array", "DeviceError", "Kernel", "KernelFault", "config", "devices", "eval", "explain"),
        *("special", "stats", "timeit", "top_k"),
    }


def test_a_name_that_only_numpy_has_says_what_to_do():
    with pytest.raises(AttributeError, match=r"numpy\.busday_count\(numpy\.asarray\(x\)\)"):
        _ = oz.busday_count
    with pytest.raises(AttributeError, match="no attribute 'nonsense'$"):
        _ = oz.nonsense


def test_numpys_assertions_take_arrays():
    oz.testing.assert_allclose(oz.sqrt([1, 4]), oz.asarray([1, 2]))
    with pytest.raises(AssertionError):
        oz.testing.assert_array_equal(oz.arange(3), oz.ones(3))


def test_inspection_agrees_with_numpy_about_dtypes():
    ours, numpys = oz.__array_namespace_info__(), np.__array_namespace_info__()
    assert ours.default_dtypes() == numpys.default_dtypes()
    assert ours.capabilities() == numpys.capabilities()
    for kind in (None, "integral", ("bool", "complex floating")):
        assert ours.dtypes(device="cpu", kind=kind) == numpys.dtypes(kind=kind)
    with pytest.raises(ValueError, match="abacus"):
        ours.dtypes(device="abacus")


def test_inspection_lists_devices_that_can_be_named():
    info = oz.__array_namespace_info__()
    assert {"auto", "cpu", info.default_device()} <= set(info.devices())
    for device in info.devices():
        assert oz.zeros(1, device=device).device == device
