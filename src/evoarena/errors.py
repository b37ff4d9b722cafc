"""The errors and notices that users see."""

import contextlib
import difflib
import logging
from collections.abc import Callable, Iterable, Iterator

_LEAST_SIMILARITY = 0.75
_MOST_LISTED = 12

Notify = Callable[[str], None]

log: Notify = logging.getLogger("evoarena").info
"""The default `notify`, which sends notices to Python's logging."""


class InputError(ValueError):
    """Something the user gave (a file, a setting, a folder) cannot be used. The message names the cause."""


@contextlib.contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a missing import in the block into an InputError that says which optional extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}; in the evoarena folder, run: pip install ".[{extra}]"') from None


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    """Put `source` in front of the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Return the end of a message about an unknown name: a similar valid name, or else a short list of them."""
    names = list(valid)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=_LEAST_SIMILARITY):
        return f"; did you mean '{nearest[0]}'?"
    return f"; choose from {', '.join(names)}" if 0 < len(names) <= _MOST_LISTED else ""
