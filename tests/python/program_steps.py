"""The kinds of line in a random program, and the program that a list of seeded steps makes.

Every result that is used again has NumPy's very bits, so a difference is never rounding.
"""

import warnings

import numpy as np
from program_parts import MOST_ELEMENTS, Parts, Unsuited, can_cast, is_whole, is_writeable, tuple_of
from twins import ROUNDED, Line, execute, namespace

OPERATORS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "//": "floor_divide",
    "%": "remainder",
    "&": "bitwise_and",
    "^": "bitwise_xor",
}
COMPARISONS = {"==": "equal", "!=": "not_equal", "<": "less", ">=": "greater_equal"}


def require(condition):
    if not condition:
        raise Unsuited


def operator(p, left, right, table):
    """One that is exact on these operands, and that most often takes their dtypes."""
    operands = [np.asarray(p.value(one)) for one in (left, right)]
    kinds = {x.dtype.kind for x in operands}
    if "c" in kinds:
        are_small = all(is_whole(x.astype(complex)) for x in operands)
        exact = ["+", "-", "==", "!="] + ["*"] * are_small
        return p.choice([sign for sign in exact if sign in table])
    unlikely = ("&", "^") if "f" in kinds else ("/",)
    return p.choice([sign for sign in ["+", "-", *table] if sign not in unlikely or p.chance(0.2)])


def create(p):
    shape, dtype = p.shape(), p.dtype()
    values = f"xp.asarray({p.data(shape, dtype)})"
    lazy = [
        f"xp.zeros({shape}, dtype='{dtype}')",
        f"xp.full({shape}, 3, dtype=np.{dtype})",
        f"(xp.arange({np.prod(shape, dtype=int)}) % 11).reshape({shape})",
        f"xp.eye({p.choice([3, 70])}, k={p.randint(-1, 1)}, dtype='{dtype}')",
    ]
    return p.result(p.choice([values] * 6 + lazy))


def exchange(p):
    """Copies or borrows an array of NumPy's, which later steps may write."""
    source = ""
    try:
        require(p.chance(0.5))
        name, a = p.array(is_writeable, prefix="a")
        shape = a.shape
    except Unsuited:
        name, shape = f"a{p.number}", p.shape()
        source = f"{name} = {p.data(shape)}; "
    sliced = f"{name}[{tuple_of([*map(p.any_slice, shape), '...'])}]"
    part = p.choice([name, f"{name}.T", sliced])
    start = f"{source}x{p.number} = "
    if p.chance(0.5):
        return Line.alike(f"{start}xp.asarray({part}, copy=False)")
    return Line(f"{start}xp.asarray({part})", f"{start}{part}.copy()")


def write_in_numpy(p):
    name, a = p.array(is_writeable, prefix="a")
    return Line.alike(f"{name}[{p.basic_index(a.shape)}] = {p.randrange(20, 30)}")


def read(p):
    name, x = p.array()
    if p.is_in_ram and isinstance(x, np.ndarray) and p.chance(0.3):
        return Line.alike(f"a{p.number} = np.asarray({name})")
    if p.chance(0.5):
        return Line(f"xp.eval({name})", "pass")
    return Line(f"a{p.number} = np.array({name})", f"a{p.number} = np.array({name}, order='C')")


def forget(p):
    return Line.alike(f"del {p.array(prefix=p.choice('xxa'))[0]}")


def one_view(p, of, x):
    order = tuple(p.sample(range(x.ndim), x.ndim))
    sliced = f"{of}[{p.basic_index(x.shape)}]"
    views = [sliced] * 5 + [
        f"{of}.T",
        f"xp.permute_dims({of}, {order})",
        f"{of}.reshape({p.shape_of_size(x.size)})",
        f"xp.reshape({of}, {p.shape_of_size(x.size)})",
        f"{of}.ravel()",
        f"xp.squeeze({of})",
        f"xp.expand_dims({of}, {p.randint(0, x.ndim)})",
        f"{of}.real",
    ]
    if x.dtype.kind == "c":
        views += [f"{of}.real", f"{of}.imag", f"xp.imag({of})"]
    if 2 * x.size <= MOST_ELEMENTS:
        views += [f"xp.broadcast_to({of}, {(2, *x.shape)})"]
    if x.ndim >= 1:
        views += [f"xp.flip({of})", f"xp.flip({of}, axis={order[0]})"]
    if x.ndim >= 2:
        views += [f"{of}.mT", f"xp.moveaxis({of}, {order[0]}, {order[1]})"]
        views += [f"{of}.diagonal({p.randint(-1, 1)}, {order[0]}, {order[1]})"]
    return p.choice(views)


def view(p):
    chain, x = p.array(lambda x: isinstance(x, np.ndarray))
    for _ in range(p.choice([1, 1, 2, 3])):
        if isinstance(x, np.ndarray):
            chain = one_view(p, chain, x)
            x = p.value(chain)
    return p.view(chain)


def unary(p):
    name, x = p.array()
    dtype = p.dtype()
    forms = [f"-{name}", f"~{name}", f"{name}.copy()", f"xp.conj({name})", f"xp.isnan({name})"]
    forms += [f"{name}.astype('{dtype}')"] * (3 * can_cast(x, dtype))
    if x.dtype.kind != "c":
        forms += [f"abs({name})", f"xp.floor({name})", f"xp.sqrt(abs({name}))"]
    return p.result(p.choice(forms))


def binary(p):
    name, x = p.array()
    operands = [name, p.operand(x.shape)]
    if x.ndim and x.size * 3 <= MOST_ELEMENTS and p.chance(0.15):
        operands[1] = f"xp.array({p.data((3,) + (1,) * x.ndim)})"
    p.shuffle(operands)
    left, right = operands
    # Beside a NumPy scalar, a list is a Python sequence.
    require(x.ndim or not any(isinstance(p.value(one), list) for one in operands))
    table = OPERATORS | COMPARISONS
    sign = operator(p, left, right, table)
    forms = [f"{left} {sign} {right}"] * 4 + [f"xp.{table[sign]}({left}, {right})"]
    # NumPy's `where` wraps a number that does not fit the dtype.
    if x.dtype.kind != "u" or "(-2)" not in operands:
        forms += [f"xp.where({name}.real > 1, {left}, {right})"]
    return p.result(p.choice(forms))


def reduce(p):
    name, x = p.array(is_whole)
    axis = p.choice([None, *range(-x.ndim, x.ndim)])
    axes = p.choice([axis, axis, tuple(p.sample(range(x.ndim), p.randint(0, x.ndim)))])
    keep = ", keepdims=True" * p.chance(0.3)
    forms = [f"{name}.{fold}(axis={axes}{keep})" for fold in ("sum", "sum", "any", "all")]
    forms += [f"xp.count_nonzero({name}, axis={axes}, keepdims=True)"]
    forms += [f"xp.cumsum({name}, axis={axis})"]
    if x.dtype.kind != "c":
        forms += [f"xp.{fold}({name}, axis={axes}{keep})" for fold in ("min", "max")]
        forms += [f"{name}.{fold}(axis={axis}{keep})" for fold in ("argmin", "argmax")]
    return p.result(p.choice(forms))


def rounded(p):
    name, x = p.array(lambda x: x.size and x.dtype.itemsize > 2 and is_whole(x + 0j))
    axis = p.choice([None, *range(x.ndim)])
    forms = [f"{name}.mean(axis={axis})", f"xp.exp({name} / 100)", f"{name} / (3 + 1j)"]
    return p.result(p.choice(forms), prefix=ROUNDED)


def gather(p):
    name, x = p.array(lambda x: x.ndim and x.size)
    selection = f"{name}[{p.array_index(name, x.shape)}]"
    require(p.value(selection).size <= MOST_ELEMENTS)
    return p.result(selection)


def target(p):
    """An array to write, and an index of any kind into it."""
    name, x = p.array(is_writeable)
    by_arrays = x.ndim and x.size and p.chance(0.4)
    return f"{name}[{p.array_index(name, x.shape) if by_arrays else p.basic_index(x.shape)}]", x


def assign(p):
    place, x = target(p)
    value = p.operand(p.value(place).shape, prefer=x)
    require(can_cast(p.value(value), x.dtype))
    is_array = isinstance(p.value(value), np.ndarray)
    # NumPy may wrap a negative number, refuse it, or refuse it after writing those before it.
    require(is_array or x.dtype.kind != "u" or np.min(p.value(value), initial=0) >= 0)
    # NumPy misses some overlaps, such as that of two vectors with different steps.
    old = f"{value}.copy()" if is_array else value
    return Line(f"{place} = {value}", f"{place} = {old}")


def update(p):
    place, x = target(p) if p.chance(0.5) else p.array(lambda x: np.isscalar(x) or is_writeable(x))
    value = p.operand(p.value(place).shape, prefer=x)
    if np.isscalar(p.value(place)):
        require(np.result_type(x, p.value(value)) == x.dtype or place in p.names)
    return Line.alike(f"{place} {operator(p, place, value, OPERATORS)}= {value}")


def write_out(p):
    name, x = p.array(lambda x: x.ndim and is_writeable(x))
    place = p.choice([name, f"{name}[{tuple_of(map(p.any_slice, x.shape))}]"])
    left, right = (p.operand(p.value(place).shape, prefer=x) for _ in range(2))
    function = OPERATORS[operator(p, left, right, OPERATORS)]
    return p.view(f"xp.{function}({left}, {right}, out={place})")


def mistake(p):
    """A line that NumPy refuses, and that must change nothing."""
    name, x = p.array(lambda x: x.ndim and x.size > 1)
    wrong = f"xp.ones({(*x.shape[:-1], x.shape[-1] + 2)}, dtype=bool)"
    lines = [
        f"{name}[{len(x)}]",
        f"{name}[{'0, ' * x.ndim}0]",
        f"{name}[::0]",
        f"{name}[0.5]",
        f"{name}[[0, {-len(x) - 1}]]",
        f"{name}[{wrong}]",
        f"{name}.reshape({x.size + 1})",
        f"{name}.sum(axis={x.ndim})",
        f"{name}.astype('int8') + 300",
        f"bool({name})",
        f"float({name})",
    ]
    if is_writeable(x):
        lines += [f"{name}[...] = {wrong}", f"{name} += {wrong}", f"{name}[[0, {len(x)}]] = 1"]
    else:
        lines = [f"{name}[0] = 1", f"{name} += True", f"xp.add({name}, True, out={name})"]
    return Line.alike(p.choice(lines))


def nothing(p):
    """What a step shrinks to."""


STEPS = [nothing, create, forget, mistake, unary, reduce, rounded, gather]
STEPS += [exchange, write_in_numpy, read, write_out] * 2 + [view, binary, assign, update] * 4


def write_program(steps, is_in_ram):
    """The lines that suit the steps, less any at which NumPy warns or meets an undefined value."""
    program, names = [], namespace(np)
    for step, seed in steps:
        parts = Parts(seed, names, is_in_ram)
        try:
            line = step(parts)
        except Unsuited:
            line = create(parts)
        if line is None:
            continue
        try:
            with np.errstate(all="raise"), warnings.catch_warnings(action="error"):
                execute(line.numpys, names)
            program.append(line)
        except (FloatingPointError, Warning):
            # It may have written something first.
            names = namespace(np)
            for kept in program:
                execute(kept.numpys, names)
    return program
