"""Arrays in HDF5 and NumPy files. Their declared size is checked before anything is unpacked."""

import math
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import signature
from finsilico.io.files.limits import MAX_BYTES, MAX_VALUES, check_limit


def is_hdf5(path: Path) -> bool:
    """Say whether a file is HDF5, by its first bytes."""
    return signature(path).startswith(b"\x89HDF")


def open_hdf5(path: Path) -> Any:
    """Open an HDF5 file for reading, without locking it."""
    import h5py

    return h5py.File(path, "r", locking=False)


def dataset(path: Path, group: Any, name: str, most: int = MAX_BYTES) -> Any:
    """Return a dataset, unread, that lies in this very file and unpacks to at most `most` bytes."""
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink) or group[name].external or group[name].is_virtual:
        raise UnusableRecording(f"{path}: the file has no array {name!r} of its own. Check `format`.")
    found = group[name]
    size = max(math.prod(found.shape), math.prod(found.chunks or ())) * found.dtype.itemsize
    check_limit(path, size, most, f"unpacked bytes in {name!r}")
    return found


def names_in(path: Path, group: Any, name: str) -> list[str]:
    """Read a small dataset of strings."""
    return [text(value) for value in np.ravel(dataset(path, group, name, 10**6)[()])]


def text(value: Any) -> str:
    """Decode an HDF5 string, which may be stored as bytes."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def read_npy(path: Path, file: IO[bytes]) -> np.ndarray | None:
    """Read the array in an .npy stream. For Python objects, return None and leave the stream at their pickle."""
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        return None
    check_limit(path, math.prod(shape) * math.ceil(dtype.itemsize / 8), MAX_VALUES, "values in one array")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
