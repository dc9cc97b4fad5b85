"""Arrays, and files of them as other libraries write them."""

import struct
import zlib

import h5py
import numpy as np
import scipy.io
import zarr

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
MATLAB_CLASSES = {"float64": "double", "float32": "single", "bool": "logical"}


def sample(shape, dtype="f8", seed=0):
    """Random values that use the whole range of an integer dtype."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, shape, dtype.name, endpoint=True)
    else:
        values = rng.normal(size=shape) + 1j * rng.normal(size=shape)
        values = {"b": values.real > 0, "f": values.real, "c": values}[dtype.kind]
    return np.asarray(values).astype(dtype)


def write_hdf5(path, x, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=x, **options)


def write_zarr(path, x, **options):
    zarr.create_array(path, shape=x.shape, dtype=x.dtype, overwrite=True, **options)[...] = x


def write_mat73(path, variables, **options):
    """As MATLAB lays it out: a dict is a struct, and the axes are reversed."""

    def add(group, name, x):
        if isinstance(x, dict):
            made, kind = group.create_group(name), "struct"
            for field, value in x.items():
                add(made, field, value)
        else:
            real = x.real.dtype
            kind, data = MATLAB_CLASSES.get(real.name, real.name), x.T.copy()
            if x.dtype.kind == "c":
                data = data.view([("real", real), ("imag", real)])
            if x.size == 0:
                made = group.create_dataset(name, data=np.array(x.shape, "u8"))
                made.attrs["MATLAB_empty"] = np.uint8(1)
            else:
                data = data.astype("u1") if kind == "logical" else data
                made = group.create_dataset(name, data=data, **options)
        made.attrs["MATLAB_class"] = np.bytes_(kind)

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, x in variables.items():
            add(file, name, x)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def mat_element(code, data, order="<"):
    return struct.pack(f"{order}II", code, len(data)) + data + bytes(-len(data) % 8)


def mat_matrix(name, flags, shape, *parts, order="<"):
    """A variable of version 6, for what SciPy does not write. Each part is a code and bytes."""
    description = [
        (6, struct.pack(f"{order}II", flags, 0)),
        (5, struct.pack(f"{order}{len(shape)}i", *shape)),
        (1, name.encode()),
    ]
    return mat_element(14, b"".join(mat_element(*e, order) for e in [*description, *parts]), order)


def mat_file(*variables, order="<"):
    mark = struct.pack(f"{order}HH", 0x100, 0x4D49)
    return b"MATLAB 5.0 MAT-file".ljust(124) + mark + b"".join(variables)


def mat_compressed(element):
    packed = zlib.compress(element)
    return struct.pack("<II", 15, len(packed)) + packed


# Each writes one array, which has at least two axes.
WRITERS = {
    "plain.npy": np.save,
    "fortran.npy": lambda path, x: np.save(path, np.asfortranarray(x)),
    "plain.npz": lambda path, x: np.savez(path, x=x),
    "packed.npz": lambda path, x: np.savez_compressed(path, x=x),
    "v6.mat": lambda path, x: scipy.io.savemat(path, {"x": x}),
    "v7.mat": lambda path, x: scipy.io.savemat(path, {"x": x}, do_compression=True),
    "v73.mat": lambda path, x: write_mat73(path, {"x": x}, compression="gzip"),
    "plain.h5": write_hdf5,
    "packed.h5": lambda path, x: write_hdf5(path, x, compression="gzip", shuffle=True),
    "v2.zarr": lambda path, x: write_zarr(path, x, zarr_format=2),
    "v3.zarr": write_zarr,
}
