"""The decorators of compiled functions, which are called kernels, and the disk cache behind them.

No kernel can allocate memory, since Numba's memory runtime is off. That also spares the atomic reference counts that
threads would otherwise fight over.
"""

import contextlib
import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "Compiling for this machine. That happens once for each world or game, in up to 30 s."

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from evoarena\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small kernel into each of its callers."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def widened(compiled: Function) -> Function:
    """Let a kernel take every whole number as an int64. Numba would compile it anew for each width and each literal."""
    dispatcher: Any = compiled
    template_for = dispatcher.get_call_template

    def widening(given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        return template_for(
            tuple(numba.int64 if isinstance(kind, numba.types.Integer) else kind for kind in given), named
        )

    dispatcher.get_call_template = widening
    return compiled


def routine(function: Function) -> Function:
    """Compile a small part of a search: `inlined` and `widened`."""
    return widened(inlined(function))


def stage(function: Function) -> Function:
    """Compile a large part of a search: a `widened` kernel that is not inlined, so that its callers share one copy."""
    return widened(kernel(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its machine code is kept on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    keep_on_disk(compiled, cache_folder() / source_digest(Path(function.__code__.co_filename)))
    return cast(Function, compiled)


def keep_on_disk(compiled: Any, folder: Path, key: str | None = None) -> None:
    """Cache a function's machine code in `folder`.

    A `key` replaces Numba's own hash of the function and its closure, so it must cover all that the code depends on.
    """
    # Numba reads its cache folder once, as a cache is made; other users of Numba keep theirs.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        with contextlib.suppress(RuntimeError):  # Numba has found nowhere to write
            compiled._cache = _ForgivingCache(compiled.py_func, key) if _is_writable(folder) else compiled._cache
    finally:
        numba.config.CACHE_DIR = theirs


class _ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    """A full disk or a damaged cache file costs a compilation, and nothing else."""

    def __init__(self, function: Callable[..., Any], key: str | None) -> None:
        super().__init__(function)
        self._key = key

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return (signature, codegen.magic_tuple(), self._key) if self._key else super()._index_key(signature, codegen)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(*arguments)


def cache_folder() -> Path:
    """Give the folder for compiled code. It lies outside the installation, which may be read-only."""
    return Path(os.environ.get("EVOARENA_CACHE_DIR") or platformdirs.user_cache_dir("evoarena")) / "kernels"


@functools.cache
def source_digest(source: Path) -> str:
    """Hash a module and all of evoarena that it imports. Numba alone misses a change to a callee in another file."""
    texts: dict[Path, bytes] = {}
    pending = [source]
    while pending:
        path = pending.pop()
        if path not in texts and path.is_file():
            texts[path] = path.read_bytes()
            for module, names in _IMPORT.findall(texts[path]):
                base = _PACKAGE.joinpath(*module.decode().split("."))
                pending.append(base.with_suffix(".py"))
                pending.extend(base / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
    options = f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode()
    return hashlib.sha256(b"\0".join([options, *sorted(texts.values())])).hexdigest()[:16]


def _is_writable(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = functools.cache(announce)

    def on_start(self, _: object) -> None:
        self._announce()

    def on_end(self, _: object) -> None:
        """Only the start is announced."""


@contextlib.contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if anything in the block has to be compiled rather than loaded."""
    with event.install_listener("numba:compile", _FirstCompile(announce)):
        yield


def is_compiling() -> bool:
    """Say whether another thread is compiling a kernel, or loading one."""
    if is_free := global_compiler_lock._lock.acquire(blocking=False):
        global_compiler_lock._lock.release()
    return not is_free


@contextlib.contextmanager
def timing_compilation(report: Callable[[float], None]) -> Iterator[None]:
    """After the block, call `report` with the seconds spent on compiling or loading kernels, if there were any."""
    with event.install_timer("numba:compiler_lock", report):
        yield
