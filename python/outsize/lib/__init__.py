"""The part of `numpy.lib` that outsize has."""

from . import stride_tricks

__all__ = ["stride_tricks"]
