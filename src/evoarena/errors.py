"""The errors and notices that users see."""

import contextlib
import difflib
import logging
from collections.abc import Callable, Iterable, Iterator

_ALIKE, _FEW = 0.75, 12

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
    """The ending of a message about an unknown name: one that it may be a slip for, or else a few to choose from."""
    names = list(valid)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=_ALIKE):
        return f"; did you mean '{nearest[0]}'?"
    return f"; choose from {', '.join(names)}" if 0 < len(names) <= _FEW else ""
