"""The errors and notices that users see."""

import contextlib
import difflib
import logging
from collections.abc import Callable, Iterable, Iterator

Notify = Callable[[str], None]

log: Notify = logging.getLogger("evoarena").info
"""Where notices go unless the caller takes them."""


class InputError(ValueError):
    """Something the user gave (a file, a setting, a folder) cannot be used. The message names the cause."""


@contextlib.contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around imports that only an optional extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}; in the evoarena folder, run: pip install ".[{extra}]"') from None


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    """Begin the message of any InputError in the block with where it arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Point from a mistyped name to the nearest valid one."""
    nearest = difflib.get_close_matches(name.lower(), list(valid), n=1, cutoff=0.0)
    return f"did you mean '{nearest[0]}'?" if nearest else "there is none to choose from"
