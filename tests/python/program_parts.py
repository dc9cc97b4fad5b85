"""Random shapes, indices and operands, as text, that suit the arrays a program has so far."""

import math
from random import Random

import numpy as np
from compare import DTYPES
from twins import Line, arrays

# Under `auto`, up to 4096 elements are computed at once.
LARGE_SHAPES = [(4096,), (4097,), (9000,), (64, 64), (65, 64), (72, 90), (2, 2500), (6, 30, 32)]
MOST_ELEMENTS = 20_000
NUMBERS = ["True", "0", "1", "3", "(-2)", "0.5", "(-1.25)", "0.1", "2j"]


class Unsuited(Exception):
    """The program has no array that a step could use."""


def is_whole(x):
    """Whether sums and products of its elements are exact, and so alike in any order."""
    x = np.asarray(x)
    if x.dtype.kind in "biu":
        return True
    return x.dtype != np.float16 and bool(np.all((x == np.round(x)) & (np.abs(x) <= 500)))


def is_writeable(x):
    return isinstance(x, np.ndarray) and x.flags.writeable


def can_cast(x, dtype):
    """Whether NumPy defines the cast, and makes it without a warning."""
    x, dtype = np.asarray(x), np.dtype(dtype)
    if x.dtype.kind == "c":
        return dtype.kind == "c"
    if x.dtype.kind == "f" and dtype.kind in "iu":
        return bool(np.all((x >= (0 if dtype.kind == "u" else -127)) & (x <= 127)))
    return True


def tuple_of(parts):
    return ", ".join(parts) or "()"


class Parts(Random):
    """The choices of one step. Arrays named x… are outsize's, and those named a… NumPy's."""

    def __init__(self, seed, names, is_in_ram):
        super().__init__(seed)
        self.number, self.names, self.is_in_ram = seed, names, is_in_ram

    def value(self, expression):
        return eval(expression, self.names)

    def chance(self, probability):
        return self.random() < probability

    def array(self, suits=lambda x: True, prefix="x"):
        """A name and its value. Dropping an unrelated step leaves the choice, so failures shrink."""
        salt = self.random()
        found = [
            (name, x)
            for name, x in arrays(self.names).items()
            if name.startswith(prefix) and suits(x)
        ]
        if not found:
            raise Unsuited
        return min(found, key=lambda pair: Random(f"{salt}{pair[0]}").random())

    def result(self, expression, prefix="x"):
        """The line that names a new array."""
        name = f"{prefix}{self.number}"
        return Line(f"{name} = {expression}", f"{name} = fresh({expression})")

    def view(self, expression):
        return Line.alike(f"x{self.number} = {expression}")

    def dtype(self):
        return self.choice(DTYPES if self.chance(0.5) else ["float64", "float32", "int64"])

    def shape(self):
        if self.chance(0.45):
            return self.choice(LARGE_SHAPES)
        rank = self.choice([0, 1, 1, 2, 2, 2, 3, 3, 4])
        return tuple(self.choices(range(7), [1, 4, 6, 6, 6, 4, 4], k=rank))

    def shape_of_size(self, size):
        extents = []
        for _ in range(self.randrange(3)):
            extents.append(self.choice([n for n in range(1, 100) if size % n == 0][:12]))
            size //= extents[-1]
        extents.insert(self.randint(0, len(extents)), -1 if self.chance(0.3) else size)
        return tuple(extents)

    def data(self, shape, dtype=None):
        return f"data({shape}, '{dtype or self.dtype()}', {self.randrange(100)})"

    def any_slice(self, extent):
        near_start, near_end = [0, 1, 2, -extent - 1], [-1, -2, extent - 1, extent + 2]
        step = self.choice(["", "", "", 1, 2, 3, 7, -1, -1, -2, -5])
        ends = [near_end, near_start] if str(step).startswith("-") else [near_start, near_end]
        anywhere = self.randint(-extent, extent)
        start, stop = (self.choice(["", "", "", anywhere, *near]) for near in ends)
        return f"{start}:{stop}:{step}".removesuffix(":")

    def slice_of_length(self, extent, length):
        if length == 0:
            return ":0"
        step = self.choice([n for n in (1, 1, 2, 3) if (length - 1) * n < extent])
        first = self.randrange(extent - (length - 1) * step)
        last = first + (length - 1) * step
        if self.chance(0.25):
            return f"{last}:{first - 1 if first else ''}:{-step}"
        return f"{first}:{last + 1}:{step}"

    def one_index(self, extent):
        if extent and self.chance(0.25):
            return str(self.randrange(-extent, extent))
        return self.any_slice(extent)

    def basic_index(self, shape):
        parts = [self.one_index(extent) for extent in shape]
        if self.chance(0.3):
            start = self.randint(0, len(parts))
            parts[start : self.randint(start, len(parts))] = ["..."]
        if self.chance(0.15):
            parts.insert(self.randint(0, len(parts)), "None")
        return tuple_of(parts)

    def integer_index(self, shape):
        parts = [self.one_index(extent) for extent in shape]
        axes = self.sample(range(len(shape)), self.randint(1, min(2, len(shape))))
        is_long = len(axes) == len(shape) and self.chance(0.3)
        count = (5000,) if is_long else self.choice([(0,), (1,), (3,), (7,), (2, 3)])
        for axis in axes:
            parts[axis] = self.spelled(f"positions({count}, {shape[axis]}, {self.randrange(100)})")
        return tuple_of(parts)

    def mask_index(self, name, shape):
        if self.chance(0.4):
            return f"{name}.real > {self.randrange(4)}"
        start = self.randrange(len(shape))
        mask = self.data(shape[start : self.randint(start + 1, len(shape))], "bool")
        return tuple_of([*map(self.any_slice, shape[:start]), self.spelled(mask)])

    def array_index(self, name, shape):
        return self.integer_index(shape) if self.chance(0.5) else self.mask_index(name, shape)

    def spelled(self, numpy_array):
        """The array as NumPy's, as outsize's or as a list."""
        forms = [numpy_array, f"xp.array({numpy_array})"]
        is_short = 0 < self.value(numpy_array).size < 50
        return self.choice(forms + [f"{numpy_array}.tolist()"] * is_short)

    def window(self, shape, prefer=None):
        """A view with this shape of a live array: if it can be, of one that overlaps `prefer`."""

        def holds(x):
            ends = zip(x.shape[::-1], shape[::-1], strict=False)
            return x.ndim >= len(shape) and x.size and all(have >= need for have, need in ends)

        try:
            name, x = self.array(lambda x: holds(x) and np.may_share_memory(x, prefer))
        except Unsuited:
            name, x = self.array(holds)
        spare = x.ndim - len(shape)
        parts = [str(self.randrange(extent)) for extent in x.shape[:spare]]
        parts += map(self.slice_of_length, x.shape[spare:], shape)
        is_square = len(shape) == 2 and shape[0] == shape[1]
        return f"{name}[{tuple_of(parts)}]" + ".T" * (is_square and self.chance(0.5))

    def operand(self, shape, prefer=None):
        """Something that broadcasts to `shape`."""
        if self.chance(0.3):
            kept = shape[self.randint(0, len(shape)) :]
            shape = tuple(1 if self.chance(0.3) else extent for extent in kept)
        if math.prod(shape) > MOST_ELEMENTS:
            raise Unsuited
        kind = self.choices(["window", "number", "scalar", "data"], [6, 2, 1, 2])[0]
        if kind == "window":
            return self.window(shape, prefer)
        if kind == "number":
            return self.choice(NUMBERS)
        if kind == "scalar":
            return f"np.{self.dtype()}({self.randrange(1, 5)})"
        return self.spelled(self.data(shape))
