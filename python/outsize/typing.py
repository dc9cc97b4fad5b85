"""NumPy's names for annotations."""

from numpy.typing import *
