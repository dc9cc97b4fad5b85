"""NumPy's assertions, which take outsize arrays too."""

from numpy.testing import *
