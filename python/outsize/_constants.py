"""Constants, dtypes and the other names that are NumPy's own, since they compute on no array."""

# isort: off
from numpy import (
    False_, True_, base_repr, binary_repr, bool, bool_, broadcast_shapes, byte, cdouble, complex64,
    complex128, complexfloating, csingle, double, dtype, dtypes, e, euler_gamma, exceptions,
    float16, float32, float64, floating, format_float_positional, format_float_scientific, generic,
    get_printoptions, geterr, half, index_exp, inexact, inf, int8, int16, int32, int64, int_, intc,
    integer, intp, isdtype, issubdtype, iterable, long, longlong, nan, ndindex, newaxis, number, pi,
    printoptions, promote_types, s_, set_printoptions, short, signedinteger, single, ubyte, uint,
    uint8, uint16, uint32, uint64, uintc, uintp, ulong, ulonglong, unsignedinteger, ushort,
)  # fmt: skip

__all__ = [
    "False_", "True_", "base_repr", "binary_repr", "bool", "bool_", "broadcast_shapes", "byte",
    "cdouble", "complex64", "complex128", "complexfloating", "csingle", "double", "dtype", "dtypes",
    "e", "euler_gamma", "exceptions", "float16", "float32", "float64", "floating",
    "format_float_positional", "format_float_scientific", "generic", "get_printoptions", "geterr",
    "half", "index_exp", "inexact", "inf", "int8", "int16", "int32", "int64", "int_", "intc",
    "integer", "intp", "isdtype", "issubdtype", "iterable", "long", "longlong", "nan", "ndindex",
    "newaxis", "number", "pi", "printoptions", "promote_types", "s_", "set_printoptions", "short",
    "signedinteger", "single", "ubyte", "uint", "uint8", "uint16", "uint32", "uint64", "uintc",
    "uintp", "ulong", "ulonglong", "unsignedinteger", "ushort",
]  # fmt: skip
