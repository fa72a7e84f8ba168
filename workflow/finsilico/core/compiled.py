"""Compiles a function with numba once per kind of processor, and again whenever any code that it can reach changes."""

import hashlib
import inspect
import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from filelock import FileLock
from numba.core.caching import UserProvidedCacheLocator
from numba.core.registry import cpu_target
from platformdirs import user_cache_path

from finsilico.core.fingerprint import fingerprint

P = ParamSpec("P")
R = TypeVar("R")

OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}

_preparing = threading.Lock()

# numba otherwise imports most of itself at the first call, which every job that forks after this import would repeat.
cpu_target.target_context.refresh()


def _platform() -> str:
    """Hash what machine code depends on, so that unlike nodes never write to one folder, even without locks."""
    traits = cpu_target.target_context.codegen().magic_tuple(), numba.__version__, sys.version
    return hashlib.sha256(repr(traits).encode()).hexdigest()[:8]


class _Locator(UserProvidedCacheLocator):
    """Lets every copy of the library share compiled code. The folder's name already says which code it is."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""

    def get_source_stamp(self) -> None:
        return None


def _dispatcher(function: Callable[..., Any], code: str) -> Any:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("finsilico")) / _platform() / code
    lock = FileLock(folder / f"{function.__name__}.lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "used").touch()
    except OSError as error:
        warnings.warn(f"Every job compiles anew ({error}). Set NUMBA_CACHE_DIR to a writable folder.", stacklevel=1)
        return numba.njit(**OPTIONS)(function)

    config: Any = numba.config
    usual = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.{_Locator.__name__}"
    try:
        dispatcher = numba.njit(cache=True, **OPTIONS)(function)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = usual
    dispatcher.compile = lock(dispatcher.compile)  # numba calls this to load or compile each new set of argument types
    return dispatcher


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls. Functions that only compiled code calls take `register_jitable`.

    numba's own cache notices edits to the function's file alone, so the cache's folder is named by the fingerprint of
    everything that the file imports. Jobs that start together wait for the first to compile.
    """
    # Taken now: after a later edit, the files would no longer describe the code that this process has imported.
    code, dispatcher = fingerprint(Path(inspect.getfile(function))), None

    @wraps(function)
    def call(*arguments: Any) -> R:
        nonlocal dispatcher
        with _preparing:
            dispatcher = dispatcher or _dispatcher(function, code)
        return dispatcher(*arguments)

    return call  # type: ignore[return-value]
