"""The decorators that compile this project's kernels, and their cache on disk.

numba's own cache misses edits to the functions that a kernel calls, has no lock, and fails on a read-only
install. Here each module gets a locked folder, named after the CPU and all the sources that it imports.
"""

import functools
import hashlib
import inspect
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import platformdirs
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).resolve().parent.parent
# Compiled code never allocates: callers pass arrays in. That spares the reference counting, which would
# otherwise cost more than the work on a small genome.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    folder = _cache_folder(Path(inspect.getfile(function)).resolve())
    if folder is None:
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher: Any = numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = usual
    load_or_compile = dispatcher.compile

    def one_process_at_a_time(signature: object) -> object:
        with global_compiler_lock, FileLock(folder / "lock", is_singleton=True):
            return load_or_compile(signature)

    dispatcher.compile = one_process_at_a_time
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Let kernels call a function at no cost. Called from Python, it stays plain Python."""
    return cast(Function, register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Like `inline`, for a function too large to repeat at each call."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


@functools.cache
def _cache_folder(source: Path) -> Path | None:
    """Return a writable folder for the kernels of one source file, if there is any."""
    target = (numba.__version__, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    digest = hashlib.sha256(repr((target, os.environ.get("NUMBA_BOUNDSCHECK"))).encode())
    for path in sorted(_imported_sources(source)):
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("evocircuit")
    folder = Path(root, f"{source.stem}-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@functools.cache
def _imported_sources(source: Path) -> frozenset[Path]:
    """Return a file and all of our files that it imports, however indirectly."""
    found = {source}
    for module in re.findall(r"^from ([\w.]+) import", source.read_text(encoding="utf-8"), re.MULTILINE):
        path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
        if "." in module and path.is_file():
            found |= _imported_sources(path)
    return frozenset(found)
