"""The exception for each kind of the engine's errors."""

import numpy as np

__all__ = ["DeviceError", "KernelFault"]


class DeviceError(RuntimeError):
    """A device is absent, has failed, or cannot be used in this process."""

    __module__ = "outsize"


class KernelFault(RuntimeError):
    """A user's kernel went wrong as it ran, or did not finish. `Kernel.check` may say why."""

    __module__ = "outsize"


_CLASSES: dict[str, type[BaseException]] = {
    "Shape": ValueError,
    "Axis": np.exceptions.AxisError,
    "Index": IndexError,
    "Type": TypeError,
    "Value": ValueError,
    "Overflow": OverflowError,
    "LinAlg": np.linalg.LinAlgError,
    "Memory": MemoryError,
    "Capacity": MemoryError,
    "Device": DeviceError,
    "Fault": KernelFault,
    "Io": OSError,
}


def exception(kind: str, message: str) -> BaseException:
    """What the native module raises for an error of this kind."""
    return _CLASSES.get(kind, RuntimeError)(message)
