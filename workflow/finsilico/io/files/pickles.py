"""Plain data out of a pickle, with no way to run code.

No name in a pickle is ever imported. The few that are allowed map to the inert stand-ins below, NumPy's included: its
own constructors can be made to treat bytes as pointers.
"""

import pickle
import pickletools
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from finsilico.errors import UnusableRecording

MAX_OPERATIONS = 5_000_000


class _Recorded:
    """A stand-in that remembers how an object was to be built, and builds nothing."""

    def __new__(cls, *arguments: Any) -> "_Recorded":
        made = super().__new__(cls)
        made.arguments, made.state = arguments, ()
        return made

    arguments: tuple[Any, ...]
    state: Any

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Array(_Recorded): ...


class _Buffer(_Recorded): ...


class _Scalar(_Recorded): ...


def _latin1(text: str, encoding: str) -> bytes:
    return text.encode("latin-1")


ALLOWED: dict[str, Any] = {
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _Scalar,
    "numpy.core.numeric._frombuffer": _Buffer,
    "_codecs.encode": _latin1,
    **dict.fromkeys(["numpy.ndarray", "numpy.dtype", "builtins.set", "__builtin__.set"], _Recorded),
    **dict.fromkeys(["pathlib.PosixPath", "pathlib.WindowsPath"], _Recorded),
}


class _Unpickler(pickle.Unpickler):
    path: Path

    def find_class(self, module: str, name: str) -> Any:
        """Return the stand-in for an allowed name, and refuse any other."""
        full = f"{module}.{name}".replace("numpy._core.", "numpy.core.").replace("pathlib._local.", "pathlib.")
        if full not in ALLOWED:
            raise UnusableRecording(
                f"{self.path}: it holds a Python object ({full[:80]}), and loading that could run code. "
                "Use the tracker's CSV export instead."
            )
        return ALLOWED[full]


def unpickle(path: Path, file: BinaryIO) -> Any:
    """Load lists, tuples, dicts, text and numbers as they are. Pass a value that may be NumPy's to `revived`."""
    start = file.tell()
    for count, (operation, argument, _) in enumerate(pickletools.genops(file)):
        if count > MAX_OPERATIONS or ("PUT" in operation.name and int(argument or 0) > MAX_OPERATIONS):
            raise UnusableRecording(f"{path}: the pickle is too intricate to be tracks. Use the CSV export instead.")
    file.seek(start)
    unpickler = _Unpickler(file, encoding="latin-1")
    unpickler.path = path
    return unpickler.load()


def revived(value: Any) -> Any:
    """Build a stand-in's array or number, or a list for an array of objects. Leave anything else unchanged."""
    if isinstance(value, _Scalar):
        dtype, data = value.arguments
        return _numbers(data, dtype, (), "C").item()
    if isinstance(value, _Buffer):
        data, dtype, shape, order, *axes = value.arguments
        return (
            _numbers(data, dtype, shape, "C").transpose(*axes) if order == "K" else _numbers(data, dtype, shape, order)
        )
    if isinstance(value, _Array):
        _, shape, dtype, fortran, data = value.state
        return data if isinstance(data, list) else _numbers(data, dtype, shape, "F" if fortran else "C")
    return value


def _numbers(data: bytes | str, dtype: _Recorded, shape: tuple[int, ...], order: Any) -> np.ndarray:
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|=][biufU]\d+", code):
        raise ValueError(f"an array of type {code!r}")
    return np.frombuffer(_latin1(data, "") if isinstance(data, str) else data, code).reshape(shape, order=order)
